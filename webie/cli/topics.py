"""`webie topics`: saved queries, their channels and their alerts."""

from __future__ import annotations

import sys
from dataclasses import replace as changed
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

import webie
from webie import config
from webie.cli.options import EXISTING_FILE, json_option
from webie.cli.output import echo_json, harmless
from webie.cli.report import language_option
from webie.cli.search import analysed_store, post_id
from webie.opinion.wording import shown_time

if TYPE_CHECKING:
    from webie.opinion.alerts import Alert
    from webie.opinion.alerts.channels import Kind
    from webie.opinion.inbox import Show, Sort

_SHOWN = ("new", "all", "starred", "spam", "irrelevant")
_CHANNEL_KINDS = ("webhook", "dingtalk", "wecom", "feishu", "mail")

replace_option = click.option("--replace", is_flag=True, help="Change the one of this name, if there is one.")


@click.group("topics", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Save queries, and be told when one meets a risk, spikes or turns negative.

    Example: webie topics add 地铁 '地铁 OR 轨道交通'
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command()
@click.argument("name", required=False)
@click.argument("words", nargs=-1, metavar="[QUERY]...")
@click.option("--file", type=EXISTING_FILE, help="A name and query a line.")
@click.option("--subject", default="", help="Whose risks to watch. By default, whatever the query finds.")
@click.option("--alias", "aliases", multiple=True, help="Another name of the subject. It may be repeated.")
@click.option("--site", "sites", multiple=True, help="Only this site. It may be repeated, as may --channel.")
@click.option("--channel", "channels", multiple=True, help="Send its alerts here only, not to every channel.")
@replace_option
def add(
    name: str | None,
    words: tuple[str, ...],
    file: Path | None,
    subject: str,
    aliases: tuple[str, ...],
    sites: tuple[str, ...],
    channels: tuple[str, ...],
    replace: bool,
) -> None:
    """Save a topic. With no QUERY, it is the posts that hold NAME, or the subject, or an alias.

    Example: webie topics add 特斯拉 --alias Tesla --alias 'Model Y'
    """
    from webie.opinion.topics import add_topic, make_topic, site_warnings, topics_in_file

    if file and (subject or aliases):
        raise click.UsageError("With --file, give subjects and aliases in its columns subject and aliases.")
    if file and name is None:
        topics = topics_in_file(file)
    elif name is not None and not file:
        topics = [make_topic(name, " ".join(words), subject, aliases)]
    else:
        raise click.UsageError("Give either a NAME or --file.")
    with webie.open_store() as store:
        add_topic(store, *(changed(topic, sites=sites, channels=channels) for topic in topics), replace=replace)
        for warning in site_warnings(store, sites):
            click.echo(warning, err=True)
    click.echo(f"{len(topics)} {'topic' if len(topics) == 1 else 'topics'} saved.", err=True)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the topics with their posts of the last 24 hours, and the channels."""
    from webie.opinion.alerts.channels import list_channels
    from webie.opinion.topics import list_topics
    from webie.store.schema import utc_now

    with analysed_store() as store:
        topics, channels = list_topics(store), list_channels(store)
        today = webie.PostFilter(since=utc_now() - timedelta(days=1))
        for topic in topics:
            if as_json:
                echo_json(topic)
                continue
            count = len(topic.find(store, today))
            limits = [
                f"{word} {', '.join(names)}"
                for word, names in (("for", topic.names), ("on", topic.sites), ("to", topic.channels))
                if names
            ]
            click.echo(harmless(f"{topic.name}: {topic.query}  ({'; '.join([f'{count:,} posts in 24 h', *limits])})"))
    for each in () if as_json else channels:
        host = each.host or "? (this machine lacks its key)"
        click.echo(f"channel {each.name}: {each.kind} at {host} {' '.join(each.recipients)}".rstrip())
    if not topics:
        click.echo("No topics yet. Save one with `webie topics add NAME QUERY`.", err=True)
    elif not channels:
        click.echo("No channel yet, so alerts are only recorded. See `webie topics channel add --help`.", err=True)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a topic."""
    from webie.opinion.topics import remove_topic

    with webie.open_store() as store:
        remove_topic(store, name)


@command.command()
@json_option
def check(as_json: bool) -> None:
    """Check all topics and send their alerts, as `webie watch` does by itself. Exits 1 if a delivery failed."""
    with analysed_store() as store:
        done = webie.send_alerts(store)
    for alert in done.raised:
        (echo_json if as_json else _show)(alert)
    sent = sum(attempt.sent for attempt in done.attempts)
    failed = (
        f", {len(done.attempts) - sent} failed and will be tried again for a day" if sent < len(done.attempts) else ""
    )
    click.echo(f"New alerts: {len(done.raised)}. Messages: {sent} sent{failed}.", err=True)
    sys.exit(bool(failed))


@command.command("alerts")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 1000))
@json_option
def past_alerts(limit: int, as_json: bool) -> None:
    """Show the latest alerts, and whether each was delivered."""
    from webie.opinion.alerts import recent_alerts

    with webie.open_store() as store:
        alerts = recent_alerts(store, limit=limit)
    for alert in alerts:
        (echo_json if as_json else _show)(alert)
    if not alerts:
        click.echo("No alerts yet.", err=True)


def _show(alert: Alert) -> None:
    from webie.opinion.alerts.wording import headline

    states = "".join(f"  [{name}: {state}]" for name, state in alert.deliveries.items())
    click.echo(harmless(f"{shown_time(alert.raised_at)}  {headline(alert, 'en')}{states}"))
    for problem in alert.problems.values():
        click.echo(f"  {harmless(problem)}")


@command.command("inbox")
@click.argument("name")
@click.option("--show", default="new", show_default=True, type=click.Choice(_SHOWN))
@click.option("--sort", default="risk", show_default=True, type=click.Choice(("risk", "heat", "newest")))
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 10_000))
@click.option("--skip", default=0, type=click.IntRange(0, 10**9), help="Pass over this many of the newest posts.")
@json_option
def show_inbox(name: str, show: Show, sort: Sort, limit: int, skip: int, as_json: bool) -> None:
    """Show a topic's unread posts, the riskiest first, with copies folded and spam aside."""
    from webie.opinion.inbox import inbox

    with analysed_store() as store:
        found = inbox(store, name, show=show, sort=sort, limit=limit, skip=skip)
    for item in found.items:
        if as_json:
            echo_json(item)
            continue
        facts = [f"{item.risk.score:.2f}", item.risk.grade, *item.risk.reasons, *item.risk.words]
        copies = f"  (copies: {len(item.copies)})" if item.copies else ""
        click.echo(harmless(f"#{item.hit.id}  {' '.join(filter(None, facts))}{copies}"))
        click.echo(harmless(f"  {item.hit.title.text} {item.hit.snippet.text}"))
    click.echo(f"{len(found.items):,} of {found.total:,} shown. Set aside as spam: {found.spam:,}.", err=True)
    if found.unranked:
        click.echo(f"{found.unranked:,} older posts were not ranked. Add --skip {found.next_skip} for them.", err=True)


@command.command()
@click.argument("mark", type=click.Choice(("read", "starred", "irrelevant", "spam"), case_sensitive=False))
@click.argument("ids", nargs=-1, required=True, type=post_id)
@click.option("--topic", help="The topic that they are irrelevant to.")
@click.option("--not", "undo", is_flag=True, help="Say that they are not so.")
def mark(mark: str, ids: tuple[int, ...], topic: str | None, undo: bool) -> None:
    """Mark the posts with these IDS. Posts like them then count as more or less risky, or as spam.

    Example: webie topics mark spam 12 15
    """
    from webie.opinion.marks import set_marks

    with webie.open_store() as store:
        set_marks(store, ids, topic, **{mark: not undo})


@command.group()
def channel() -> None:
    """Add, test and remove the places that alerts go to."""


@channel.command("add")
@click.argument("name")
@click.argument("address", required=False)
@click.option("--kind", type=click.Choice(_CHANNEL_KINDS, case_sensitive=False), help="By default, told by ADDRESS.")
@click.option(
    "--secret", is_flag=True, help="Ask for the signing secret or mail password, or take WEBIE_CHANNEL_SECRET."
)
@click.option("--to", "recipients", multiple=True, metavar="MAILBOX", help="Who gets the mail. It may be repeated.")
@click.option("--from", "sender", default="", metavar="MAILBOX", help="By default the mail user.")
@language_option
@replace_option
def channel_add(
    name: str,
    address: str | None,
    kind: Kind | None,
    secret: bool,
    recipients: tuple[str, ...],
    sender: str,
    language: str,
    replace: bool,
) -> None:
    """Add a webhook, a DingTalk, WeCom or Feishu robot, or a mail server.

    Leave ADDRESS out to be asked for it, which keeps its token out of the shell's history.

    Example: webie topics channel add ops smtps://bot@example.com@smtp.example.com --secret --to ops@example.com
    """
    from webie.opinion.alerts.channels import Channel, add_channel, kind_of

    if "://" in name:
        raise click.UsageError("Give a NAME before the address.")
    url = (address or _ask("Address")).strip()
    kind = kind or kind_of(url)
    key = (config.setting("WEBIE_CHANNEL_SECRET") or _ask("Secret")).strip() if secret else ""
    mailboxes = tuple(box for each in recipients for box in each.replace(",", " ").replace(";", " ").split())
    with webie.open_store() as store:
        add_channel(store, Channel(name, kind, url, key, mailboxes, sender, language), replace=replace)
    click.echo(f"The {kind} channel is saved. Try it with `webie topics channel test {name}`.", err=True)


def _ask(what: str) -> str:
    return str(click.prompt(what, hide_input=sys.stdin.isatty(), err=True))


@channel.command("test")
@click.argument("name")
def channel_test(name: str) -> None:
    """Send a test message."""
    from webie.opinion.alerts import try_channel

    with webie.open_store() as store:
        try_channel(store, name)
    click.echo("The test message was accepted.", err=True)


@channel.command("remove")
@click.argument("name")
def channel_remove(name: str) -> None:
    """Remove a channel."""
    from webie.opinion.alerts.channels import remove_channel

    with webie.open_store() as store:
        remove_channel(store, name)
