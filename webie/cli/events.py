"""`webie events`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from webie.cli.filters import query_options
from webie.cli.search import analysed_store, echo_json, harmless, post_id, time_of

if TYPE_CHECKING:
    from webie.opinion.events import Event, Events
    from webie.opinion.reposts.spread import Spread
    from webie.opinion.search import Hit
    from webie.store.queries import PostFilter

_HEIGHTS = " ▁▂▃▄▅▆▇█"


@click.command("events")
@query_options
@click.option("--reposts", is_flag=True, help="List the most reposted texts instead.")
@click.option("--post", type=post_id, metavar="ID", help="Trace this post: its earliest copy and all the others.")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 1000), help="Events or texts to list.")
@click.option("--json", "as_json", is_flag=True, help="One JSON object an event or text.")
def command(
    query: str, where: PostFilter, threads: bool, reposts: bool, post: int | None, limit: int, as_json: bool
) -> None:
    """Group the posts that match QUERY, or all posts, into events, the largest first.

    Example: webie events 地铁 --since 7d
    """
    from webie.opinion.events import Event, find_events
    from webie.opinion.reposts.spread import copies_of, most_reposted

    if post is not None and (query or where.conditions()):
        raise click.UsageError("--post takes no query and no filter.")
    with analysed_store(where) as store:
        found: Sequence[Event | Spread]
        if post is not None:
            found = [spread] if (spread := copies_of(store, post, limit=10_000)) else []
            summary = "" if found else "No other post has this text."
        elif reposts:
            found = most_reposted(store, query, where, limit=limit, threads=threads)
            summary = "" if found else "No reposts found."
        else:
            events = find_events(store, query, where, limit=limit, threads=threads)
            found, summary = events.events, _summary(events)
    for each in found:
        if as_json:
            echo_json(each)
        elif isinstance(each, Event):
            _show_event(each)
        else:
            _show_spread(each)
    if summary:
        click.echo(summary, err=True)


def _summary(found: Events) -> str:
    summary = f"Events listed: {len(found.events):,}. Threads: {found.threads:,}"
    if found.grouped < found.threads:
        summary += f", of which the busiest {found.grouped:,} were grouped. Narrow the query or the period for all"
    return summary + "."


def _show_event(event: Event) -> None:
    click.secho(harmless(event.label), bold=True)
    sites = ", ".join(f"{site} {count:,}" for site, count in list(event.sites.items())[:5])
    lines = [f"{event.size:,} posts in {event.threads:,} threads, {event.negative:,} negative: {sites}"]
    lines += [f"first: {_place(event.first)}", f"terms: {' '.join(event.terms)}"]
    if points := event.timeline:
        most = max(point.total for point in points)
        bars = "".join(_HEIGHTS[-(-8 * point.total // most)] for point in points)
        lines.append(f"by {event.step} from {points[0].start:%Y-%m-%d %H:%M}: {bars}")
    click.echo("".join(f"  {harmless(line)}\n" for line in lines))


def _show_spread(spread: Spread) -> None:
    click.secho(harmless(spread.original.title.text or spread.original.snippet.text), bold=True)
    lines = [f"first: {_place(spread.original)}", *(f"copy:  {_place(hit)}" for hit in spread.copies)]
    if more := spread.total - len(spread.copies):
        lines.append(f"and {more:,} more")
    click.echo("".join(f"  {harmless(line)}\n" for line in lines))


def _place(hit: Hit) -> str:
    return f"#{hit.id}  {time_of(hit)}  {hit.site}  {hit.url or ''}".rstrip()
