"""`webie report`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

import webie
from webie.cli.filters import query_options
from webie.cli.search import analysed_store, show_progress
from webie.opinion.wording import LANGUAGES

if TYPE_CHECKING:
    from webie.opinion.report.periods import Period
    from webie.store.queries import PostFilter

language_option = click.option(
    "--language", "--lang", default="zh", show_default=True, type=click.Choice(LANGUAGES, case_sensitive=False)
)


@click.command("report")
@query_options
@click.option("--topic", "topics", multiple=True, help="Only this saved topic. It may be repeated.")
@click.option("--period", type=click.Choice(["day", "week", "month"]), help="By default a day, or what --since gives.")
@click.option("--story", type=int, metavar="ID", help="Write about this story or event alone.")
@language_option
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
def command(
    query: str,
    where: PostFilter,
    threads: bool,
    topics: tuple[str, ...],
    period: Period | None,
    story: int | None,
    language: str,
    output: Path | None,
    **notes: str | None,
) -> None:
    """Write a brief as Word or HTML: on QUERY or a story, or else on each saved topic, or on all posts.

    Example: webie report --period week -o week.docx
    """
    from webie.opinion.events import catch_up_events
    from webie.opinion.report.notes import read_notes, save_notes
    from webie.sheets import open_target

    suffix = output.suffix.lower() if output else ""
    if suffix in (".doc", ".pdf", ".wps", ".xlsx"):
        raise click.UsageError(f"A brief cannot be a {suffix} file. End its name with .docx or .html.")
    with analysed_store(where) as store:
        catch_up_events(store, show_progress)
        brief = webie.daily_brief(store, query, where, topics=topics, threads=threads, period=period, story=story)
        if written := {name: text for name, text in notes.items() if text is not None}:
            save_notes(store, brief.key, replace(brief.notes, **written))
            brief = replace(brief, notes=read_notes(store, brief.key))
    data = (
        webie.render_docx(brief, language)
        if suffix == ".docx"
        else webie.render_brief(brief, language).encode(errors="replace")
    )
    output = output or Path(f"{brief.file_stem}.html")
    with open_target(sys.stdout.buffer if str(output) == "-" else output) as stream:
        stream.write(data)
    is_empty = not any(section.posts.total for section in brief.sections)
    remark = " No posts match in its period; --since sets another." if is_empty else ""
    click.echo(f"The brief was written to {output}.{remark}", err=True)
