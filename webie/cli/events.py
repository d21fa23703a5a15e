"""`webie events`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import webie
from webie.cli.filters import query_options
from webie.cli.options import json_option, offset_option
from webie.cli.output import echo_json, harmless
from webie.cli.search import analysed_store, post_id, show_progress, time_of

if TYPE_CHECKING:
    from webie.opinion.events.listing import Event, Kind, Sort
    from webie.opinion.reposts.spread import Spread
    from webie.opinion.search import Hit
    from webie.store import Store
    from webie.store.queries import PostFilter

_HEIGHTS = " ▁▂▃▄▅▆▇█"


@click.command("events")
@query_options
@click.option("--stories", is_flag=True, help="List stories, each of which is the events of one affair.")
@click.option("--sort", default="heat", show_default=True, type=click.Choice(["heat", "size", "newest"]))
@click.option("--dropped", is_flag=True, help="List those that were dropped.")
@click.option("--show", type=int, metavar="ID", help="Show this event, or this story and its events.")
@click.option("--reposts", is_flag=True, help="List the most reposted texts instead.")
@click.option("--post", type=post_id, metavar="ID", help="Trace this post: its earliest copy and all the others.")
@click.option("--limit", default=20, show_default=True, type=click.IntRange(1, 1000), help="Events or texts to list.")
@offset_option
@click.option("--rename", type=(int, str), metavar="ID TITLE", help="Give an event or a story a title.")
@click.option("--merge", type=(int, int), metavar="ID OTHER", help="Merge another event or story into this one.")
@click.option("--split", type=(int, str), metavar="ID PARTS", help="Split off these events or posts, as in 12,15.")
@click.option("--drop", type=int, metavar="ID", help="Keep an event or a story out of lists and briefs.")
@click.option("--restore", type=int, metavar="ID", help="Undo --drop.")
@json_option
def command(
    query: str,
    where: PostFilter,
    threads: bool,
    stories: bool,
    sort: Sort,
    dropped: bool,
    show: int | None,
    reposts: bool,
    post: int | None,
    limit: int,
    offset: int,
    as_json: bool,
    **edits: Any,
) -> None:
    """List the events of the posts that match QUERY, or of all posts, the hottest first.

    Example: webie events 地铁 --since 7d
    """
    from webie.opinion.events import Event, catch_up_events, find_events, get_event, story_events

    by_id = [name for name, value in ({"post": post, "show": show} | edits).items() if value is not None]
    if by_id and (len(by_id) > 1 or query or where.conditions()):
        raise click.UsageError(f"--{by_id[0]} takes no query, no filter and no other action.")
    with analysed_store(where) as store:
        catch_up_events(store, show_progress)
        found: Sequence[Event | Spread]
        if post is not None:
            found = [spread] if (spread := webie.copies_of(store, post, limit=10_000)) else []
            summary = "" if found else "No other post has this text."
        elif by_id:
            event = get_event(store, _edit(store, **edits) if show is None else show)
            found, summary = [event, *(story_events(store, event.id) if show and event.kind == "story" else ())], ""
        elif reposts:
            found = webie.most_reposted(store, query, where, limit=limit, threads=threads)
            summary = "" if found else "No reposts found."
        else:
            kind: Kind = "story" if stories else "event"
            page = find_events(
                store, query, where, limit=limit, offset=offset, threads=threads, kind=kind, sort=sort, dropped=dropped
            )
            found = page.events
            summary = (
                f"Listed: {len(found):,} of {page.total:,}. Threads: {page.threads:,}. Spam left out: {page.spam:,}."
            )
    for each in found:
        if as_json:
            echo_json(each)
        elif isinstance(each, Event):
            _show_event(each)
        else:
            _show_spread(each)
    if summary:
        click.echo(summary, err=True)


def _edit(
    store: Store,
    rename: tuple[int, str] | None,
    merge: tuple[int, int] | None,
    split: tuple[int, str] | None,
    drop: int | None,
    restore: int | None,
) -> int:
    """Make the one change that was asked for. Gives the id to show."""
    from webie.opinion.events import drop_event, merge_events, rename_event, split_event

    if rename:
        rename_event(store, *rename)
        return rename[0]
    if merge:
        return merge_events(store, merge)
    if split:
        return split_event(store, split[0], [int(part) for part in re.findall(r"\d{1,18}", split[1])])
    number = drop or restore or 0
    drop_event(store, number, dropped=bool(drop))
    return number


def _show_event(event: Event) -> None:
    click.secho(harmless(f"{event.kind} {event.id}{' (dropped)' * event.dropped}: {event.label}"), bold=True)
    sites = ", ".join(f"{site} {count:,}" for site, count in list(event.sites.items())[:5])
    lines = [
        f"heat {event.heat:,}, {event.size:,} posts in {event.threads:,} threads, {event.negative:,} negative: {sites}"
    ]
    lines += [f"first: {_place(event.first)}", f"terms: {' '.join(event.terms)}"]
    lines += [f"story: {event.story}"] * (event.kind == "event")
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
