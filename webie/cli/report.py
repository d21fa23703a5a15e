"""`webie report`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from webie.cli.filters import query_options
from webie.cli.search import analysed_store, harmless
from webie.opinion.wording import LANGUAGES, shown_time

if TYPE_CHECKING:
    from webie.opinion.report.periods import Period
    from webie.store import Store
    from webie.store.queries import PostFilter


@click.command("report")
@query_options
@click.option("--topic", "topics", multiple=True, help="Only this saved topic. It may be repeated.")
@click.option("--period", type=click.Choice(["day", "week", "month"]), help="By default a day, or what --since gives.")
@click.option("--story", type=int, metavar="ID", help="Write about this story or event alone.")
@click.option(
    "--language", "--lang", default="zh", show_default=True, type=click.Choice(LANGUAGES, case_sensitive=False)
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="NAME.docx or NAME.html. By default brief-DATE.html; - is standard output.",
)
@click.option("--title", help="Store this title for the brief. Like the next two, it stays until it is replaced.")
@click.option("--assessment", help="Store this 研判.")
@click.option("--advice", help="Store this 建议.")
@click.option(
    "--schedule", type=(str, str), metavar="NAME HH:MM", help="Send this brief every period, and write no file."
)
@click.option("--channel", "channels", multiple=True, help="With --schedule, only to this channel. It may be repeated.")
@click.option("--unschedule", metavar="NAME", help="Stop sending a brief.")
@click.option("--schedules", "lists", is_flag=True, help="List the briefs that are sent.")
def command(
    query: str,
    where: PostFilter,
    threads: bool,
    topics: tuple[str, ...],
    period: Period | None,
    story: int | None,
    language: str,
    output: Path | None,
    schedule: tuple[str, str] | None,
    channels: tuple[str, ...],
    unschedule: str | None,
    lists: bool,
    **notes: str | None,
) -> None:
    """Write a brief as Word or HTML: on QUERY or a story, or else on each saved topic, or on all posts.

    Example: webie report --period week -o week.docx
    """
    from webie.opinion.report import daily_brief, render_brief, render_docx
    from webie.opinion.report.notes import read_notes, save_notes
    from webie.sheets import open_target

    suffix = output.suffix.lower() if output else ""
    if suffix in (".doc", ".pdf", ".wps", ".xlsx"):
        raise click.UsageError(f"A brief cannot be a {suffix} file. End its name with .docx or .html.")
    if (channels and not schedule) or (schedule and (query or story or output or where.conditions())):
        raise click.UsageError("--channel goes with --schedule, which takes only it, --period and --topic.")
    with analysed_store(where) as store:
        if schedule or unschedule or lists:
            _manage_schedules(store, schedule, unschedule, period or "day", channels, topics)
            return
        brief = daily_brief(store, query, where, topics=topics, threads=threads, period=period, story=story)
        if written := {name: text for name, text in notes.items() if text is not None}:
            save_notes(store, brief.key, replace(brief.notes, **written))
            brief = replace(brief, notes=read_notes(store, brief.key))
    data = render_docx(brief, language) if suffix == ".docx" else render_brief(brief, language).encode(errors="replace")
    output = output or Path(f"{brief.file_stem}.html")
    with open_target(sys.stdout.buffer if str(output) == "-" else output) as stream:
        stream.write(data)
    is_empty = not any(section.posts.total for section in brief.sections)
    remark = " No posts match in its period; --since sets another." if is_empty else ""
    click.echo(f"The brief was written to {output}.{remark}", err=True)


def _manage_schedules(
    store: Store,
    added: tuple[str, str] | None,
    removed: str | None,
    period: Period,
    channels: tuple[str, ...],
    topics: tuple[str, ...],
) -> None:
    from webie.opinion.report.schedule import Schedule, list_schedules, remove_schedule, save_schedule

    if added:
        save_schedule(store, Schedule(added[0], period, added[1], channels, topics))
    if removed:
        remove_schedule(store, removed)
    for each in list_schedules(store):
        what = f"{', '.join(each.topics) or 'all topics'} to {', '.join(each.channels) or 'all channels'}"
        state = each.problem or f"Last sent: {shown_time(each.sent_at) or 'never'}"
        click.echo(harmless(f"{each.name}: every {each.period} at {each.at}, {what}. {state}"))
