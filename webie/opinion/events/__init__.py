"""Posts grouped by what they are about, with where each story started and how it grew."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, func, select

from webie.model import PostKind
from webie.opinion.events.grouping import NEVER, SILENCE, Group, Story, group_stories
from webie.opinion.index import Index
from webie.opinion.matching import Matches, match, searching
from webie.opinion.query import Query, parse_query
from webie.opinion.reposts.linking import oldest_first
from webie.opinion.reposts.spread import originals_of
from webie.opinion.search import Hit, read_hits
from webie.opinion.segments import UNDATED
from webie.opinion.subsets import in_threads
from webie.opinion.trends import Point, Step, trend_of
from webie.store import Store
from webie.store.queries import PostFilter
from webie.store.schema import posts

MAX_THREADS = 2000
_FORERUNNERS = 300  # threads read from before the period
_OPENING = 500  # characters read of each thread
_OPENERS: tuple[PostKind, ...] = ("article", "topic")
_LEAST_POSTS = 2
_LISTED = 1000
_LABEL = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    label: str  # the title of its most typical thread
    terms: list[str]
    size: int  # posts
    threads: int
    negative: int
    sites: dict[str, int]  # the largest first
    first: Hit  # where it started, which may be before the period
    step: Step
    timeline: list[Point]
    ids: list[int]  # of its oldest posts


@dataclass(frozen=True, slots=True)
class Events:
    events: list[Event]  # the largest first
    threads: int  # that have a matching post
    grouped: int  # fewer than `threads` when only the busiest were read


def find_events(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    limit: int = 20,
    threads: bool = False,
    zone: tzinfo | None = None,
) -> Events:
    """Group the matching posts, thread by thread. The texts read are bounded, however many posts match."""
    parsed = parse_query(query)
    with searching(store) as index:
        matches = match(index, parsed, where, threads=threads)
        found, total, grouped = events_in(index, matches, parsed, where or PostFilter(), limit, zone)
    return Events([event for event, _ in found], total, grouped)


def events_in(
    index: Index, matches: Matches, query: Query, where: PostFilter, limit: int, zone: tzinfo | None = None
) -> tuple[list[tuple[Event, Matches]], int, int]:
    """The largest events with all their posts, then the number of threads and how many of them were grouped."""
    keys, firsts, times, sizes = _threads(matches)
    # Among threads of one size, the order of a hash is a fair sample that stays the same from call to call.
    chosen = np.lexsort((keys * np.int64(0x2545F4914F6CDD1D), -sizes))[:MAX_THREADS].tolist()
    # A thread's opening post speaks for it if it matches the query, even from before the period.
    openings = in_threads(match(index, query, PostFilter(kinds=_OPENERS)), keys[chosen])
    opening_of = dict(zip(openings.column("thread").tolist(), openings.column("id").tolist(), strict=True))
    place = {opening_of.get(int(keys[at]), int(firsts[at])): at for at in chosen}
    started = _forerunners(index, query, where) if place else {}
    stories = _read_stories(index.connection, started | {post: int(times[at]) for post, at in place.items()})
    groups = [(group, {s.id: place[s.id] for s in group.stories if s.id in place}) for group in group_stories(stories)]
    events = []
    for group, places in sorted(groups, key=lambda pair: -sum(sizes[at] for at in pair[1].values()))[:limit]:
        if places and len(own := in_threads(matches, keys[list(places.values())])) >= _LEAST_POSTS:
            events.append((_event(index.connection, group, set(places), own, query, zone), own))
    return events, len(keys), len(chosen)


def _forerunners(index: Index, query: Query, where: PostFilter) -> dict[int, int]:
    """The times of the threads that opened just before the period, in one of which its events may have started."""
    if where.since is None or where.since.timestamp() < SILENCE:
        return {}
    since = datetime.fromtimestamp(where.since.timestamp() - SILENCE, UTC)
    earlier = match(index, query, replace(where, since=since, until=where.since, kinds=_OPENERS, sentiments=()))
    times = dict(zip(earlier.column("id").tolist(), earlier.column("time").tolist(), strict=True))
    return {post: times[post] for post in earlier.first_ids(_FORERUNNERS)}


def _threads(matches: Matches) -> tuple[NDArray[np.int64], ...]:
    """Each thread's key, the id and the time of its earliest matching post, and its number of matching posts."""
    order = matches.column("thread").argsort()
    keys, ids, times = (matches.column(name)[order] for name in ("thread", "id", "time"))
    if not len(keys):
        return keys, ids, times, keys
    times = np.where(times == UNDATED, NEVER, times)
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    sizes = np.diff(np.append(starts, len(keys)))
    earliest = np.minimum.reduceat(times, starts)
    firsts = np.minimum.reduceat(np.where(times == earliest.repeat(sizes), ids, ids.max()), starts)
    return keys[starts], firsts, earliest, sizes


def _read_stories(connection: Connection, times: dict[int, int]) -> list[Story]:
    query = select(posts.c.id, posts.c.title, func.substr(posts.c.text, 1, _OPENING)).where(posts.c.id.in_(times))
    originals = originals_of(connection, list(times))
    return [
        Story(post, title or "", text, times[post], originals.get(post, post))
        for post, title, text in connection.execute(query)
    ]


def _event(
    connection: Connection, group: Group, active: set[int], own: Matches, query: Query, zone: tzinfo | None
) -> Event:
    counted = trend_of(own, PostFilter(), zone=zone)
    typical = group.typical(active)
    return Event(
        label=" ".join((typical.title or typical.text).split())[:_LABEL],
        terms=group.terms(),
        size=len(own),
        threads=len(active),
        negative=own.count_by("sentiment").get("negative", 0),
        sites=counted.sites,
        first=read_hits(connection, oldest_first(connection, {story.original for story in group.stories})[:1], query)[
            0
        ],
        step=counted.step,
        timeline=counted.points,
        ids=own.first_ids(_LISTED, oldest=True),
    )
