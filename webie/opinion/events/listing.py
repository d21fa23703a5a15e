"""Events and stories as a reader sees them: ranked by heat, each with its title, first post and timeline."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from heapq import nlargest
from itertools import chain
from math import log1p
from operator import attrgetter
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from sqlalchemy import ColumnElement, Connection, select, true

from webie.errors import InputError
from webie.opinion.event_threads import IS_DROPPED, THREADS, stories
from webie.opinion.events.assignment import OPENINGS, update_events
from webie.opinion.events.clusters import Cluster, find_cluster, of_cluster, read_clusters
from webie.opinion.fingerprints.linking import oldest_first
from webie.opinion.headlines import headline_of
from webie.opinion.heat import spread_heat
from webie.opinion.index import Index
from webie.opinion.indexer import Progress, catch_up
from webie.opinion.keysets import KeySet
from webie.opinion.matching import EVERYTHING, Matches, highest, match, searching
from webie.opinion.query import Query, parse_query
from webie.opinion.reposts.spread import originals_of
from webie.opinion.search import Hit, read_hits
from webie.opinion.segments import UNDATED
from webie.opinion.subsets import having, in_threads
from webie.opinion.trends import Point, Step, trend_of
from webie.opinion.vocabulary import user_words
from webie.store import Store
from webie.store.bulk import chunks, select_in
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.store.schema.events import event_threads, events
from webie.workers import shared_workers

Kind = Literal["event", "story"]
Sort = Literal["heat", "size", "newest"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LISTED = 1000  # ids
_SAMPLE = 1200  # posts taken in each of three ways, whose threads name the candidates for a page of a long list
_CANDIDATES = 50  # of them are counted in full, or a multiple of that for a later page
_LONG_THREAD = 25  # posts; a list that would need longer threads to have few of them is sampled uncounted
_TERMS = 5
_MAIN_THREADS = 100  # the hottest, among which the title is chosen
_EARLIEST = 20  # threads among which the first post is sought, since a bare date may be any hour
_SHORT_TITLE = 16  # characters; a title gains nothing by being shorter
_UNTITLED = 0.6  # a line from a text, against a title


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """An event or a story. The counts are of the posts that were asked for; `first` is the first of all its posts."""

    id: int
    kind: Kind
    story: int  # a story's own id
    label: str  # the user's title, or else that of its most typical main thread
    terms: list[str]
    heat: int
    size: int  # posts
    threads: int
    copies: int  # posts that repeat an earlier text
    negative: int
    sites: dict[str, int]  # the largest first
    first: Hit
    outlet: str  # that `first` credits, or else its site
    last: datetime | None
    step: Step
    timeline: list[Point]
    ids: list[int]  # of its oldest posts
    dropped: bool


@dataclass(frozen=True, slots=True)
class Events:
    """One page of a list of events or stories."""

    events: list[Event]
    total: int  # on all pages
    threads: int  # that have a matching post
    spam: int = 0  # matching posts that were left out
    sampled: bool = False  # the list and those two counts come from some of the threads; each event's counts are whole


class _Thread(NamedTuple):
    """The matching posts of one thread."""

    key: int
    site: int  # its code
    size: int
    heat: float
    latest: int


def find_events(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    limit: int = 20,
    offset: int = 0,
    threads: bool = False,
    zone: tzinfo | None = None,
    kind: Kind = "event",
    sort: Sort = "heat",
    dropped: bool = False,
) -> Events:
    """The events or stories that have matching posts, without spam. With `dropped`, those that the user dropped."""
    parsed, where = parse_query(query), where or PostFilter()
    catch_up_events(store)
    with searching(store) as index:
        matches, spam = (match(index, parsed, replace(where, spam=own), threads=threads) for own in (False, True))
        found = events_among(
            index, matches, parsed, kind=kind, sort=sort, limit=limit, offset=offset, zone=zone, dropped=dropped
        )
    return replace(found, spam=len(spam))


def catch_up_events(store: Store, progress: Progress | None = None) -> None:
    """Index and assign the new posts, unless this store's readers leave that to a watcher."""
    if store.waits_for_index:
        with shared_workers():
            catch_up(store, progress)
            update_events(store, progress)


def events_among(
    index: Index,
    matches: Matches,
    query: Query,
    *,
    kind: Kind = "event",
    sort: Sort = "heat",
    limit: int = 20,
    offset: int = 0,
    zone: tzinfo | None = None,
    dropped: bool = False,
    sample: bool = False,
) -> Events:
    """The same, for posts already found. A post that stands alone is no event.

    With `sample`, the work does not grow with the number of threads, but a small event among very many may be missed.
    """
    if kind not in get_args(Kind) or sort not in get_args(Sort) or min(limit, offset) < 0:
        raise InputError("List events or stories by heat, size or newest, with no negative limit or offset.")
    connection, table, rank = index.connection, events if kind == "event" else stories, _RANKS[sort]

    def group(own: Matches) -> tuple[dict[int, list[_Thread]], int]:
        grouped = defaultdict(list)
        found, count = _threads(connection, own, table.c.id, table.c.threads, IS_DROPPED)
        for thread, (number, all_threads, is_dropped) in found:
            if bool(is_dropped) == dropped and max(all_threads, thread.size) > 1:
                grouped[number].append(thread)
        return grouped, count

    def threads_of(*conditions: ColumnElement[bool]) -> Matches:
        query = select(event_threads.c.thread).select_from(THREADS)
        return in_threads(matches, [key for each in conditions for key in connection.scalars(query.where(each))])

    if dropped:
        matches = threads_of(events.c.dropped == true(), stories.c.dropped == true())
    depth = 1 + (offset + limit) // _CANDIDATES
    some = _sample_threads(matches, _SAMPLE * depth, sort) if sample and not dropped else matches
    grouped, count = group(some)
    total = len(grouped)
    if sampled := some is not matches:
        ranked = ([(by(own), number) for number, own in grouped.items()] for by in (rank, len))
        matches = threads_of(
            table.c.id.in_({number for own in ranked for _, number in nlargest(_CANDIDATES * depth, own)})
        )
        grouped, _ = group(matches)
    page = sorted(grouped, key=lambda number: (-rank(grouped[number]), number))[offset : offset + limit]
    listed = _describe(connection, {number: grouped[number] for number in page}, matches, query, zone)
    return Events(listed, total, count, sampled=sampled)


def _sample_threads(matches: Matches, size: int, sort: Sort) -> Matches:
    """The posts of the leading threads, and of two lots at random: one drawn by thread, the other by post."""
    if len(matches) <= _LONG_THREAD * (few := 4 * size) and len(np.unique(matches.column("thread"))) <= few:
        return matches
    openings = having(matches, "kind", "article", "topic")
    leading = matches if sort == "newest" else openings
    best = highest(size, leading.column("time" if sort == "newest" else "heat"), leading.column("thread"))
    drawn = (own.sample(size).column("thread") for own in (openings, matches))
    return in_threads(matches, [*best, *chain(*drawn)])


def get_event(store: Store, number: int, *, zone: tzinfo | None = None) -> Event:
    """The event or story with this id, with all its posts. The id of a merged one gives what it became."""
    catch_up_events(store)
    with searching(store) as index:
        return event_among(index, number, event_matches(index, number), zone)


def event_among(index: Index, number: int, own: Matches, zone: tzinfo | None = None) -> Event:
    """The same, counting only these of its posts."""
    threads = [thread for thread, _ in _threads(index.connection, own)[0]]
    return _describe(index.connection, {find_cluster(index.connection, number).id: threads}, own, EVERYTHING, zone)[0]


def story_events(store: Store, number: int, *, zone: tzinfo | None = None) -> list[Event]:
    """A story's timeline: its events, those of one post too, the oldest first."""
    catch_up_events(store)
    with searching(store) as index:
        return timeline_among(index, event_matches(index, number), zone)[0]


def timeline_among(
    index: Index, own: Matches, zone: tzinfo | None = None, limit: int | None = None
) -> tuple[list[Event], int]:
    """The same for a story's posts already found, or its `limit` hottest events; and the number of all."""
    grouped: dict[int, list[_Thread]] = defaultdict(list)
    for thread, (event, is_dropped) in _threads(index.connection, own, events.c.id, events.c.dropped)[0]:
        if not is_dropped:
            grouped[event].append(thread)
    hottest = sorted(grouped, key=lambda event: -_heat(grouped[event]))[:limit]
    in_order = sorted(read_clusters(index.connection, hottest).values(), key=attrgetter("first_time", "id"))
    listed = _describe(index.connection, {event.id: grouped[event.id] for event in in_order}, own, EVERYTHING, zone)
    return listed, len(grouped)


def event_matches(index: Index, number: int, among: Matches | None = None) -> Matches:
    """The posts of an event or a story: of those given, or else all but spam. A story leaves out its dropped events."""
    cluster = find_cluster(index.connection, number)
    query = select(event_threads.c.thread).select_from(THREADS).where(of_cluster(cluster))
    keys = index.connection.execute(query if cluster.story else query.where(~events.c.dropped)).scalars().all()
    if among is None:
        return having(in_threads(match(index, EVERYTHING), keys), "spam", False, None)
    return in_threads(among, keys)


def _threads(connection: Connection, matches: Matches, *columns: Any) -> tuple[list[tuple[_Thread, Any]], int]:
    """The assigned threads of these posts, each with those columns of its event; and the number of all threads."""
    keys, firsts, inverse, sizes = np.unique(matches.column("thread"), True, True, True)
    latest = np.full(len(keys), UNDATED)
    np.maximum.at(latest, inverse, matches.column("time"))
    # A reply that is stored is also in the count that its thread shows.
    twice = np.minimum(np.bincount(inverse, matches.column("replies")), sizes - 1)
    heats = np.bincount(inverse, matches.column("heat")) - twice
    facts = keys, matches.column("site")[firsts], sizes, heats, latest
    threads = {own[0]: _Thread(*own) for own in zip(*(column.tolist() for column in facts), strict=True)}
    query = select(event_threads.c.thread, *columns).select_from(THREADS)
    rows = select_in(connection, query, event_threads.c.thread, threads)
    return [(threads[row[0]], row[1:]) for row in rows], len(keys)


def _heat(threads: list[_Thread]) -> int:
    return spread_heat(sum(thread.heat for thread in threads), len(threads), len({thread.site for thread in threads}))


_RANKS: dict[Sort, Callable[[list[_Thread]], int]] = {
    "heat": _heat,
    "size": lambda own: sum(thread.size for thread in own),
    "newest": lambda own: max(thread.latest for thread in own),
}


def _describe(
    connection: Connection, grouped: dict[int, list[_Thread]], matches: Matches, query: Query, zone: tzinfo | None
) -> list[Event]:
    """These events or stories with these of their threads. What they all need is read together."""
    matches = in_threads(matches, [thread.key for threads in grouped.values() for thread in threads])
    own = {number: in_threads(matches, [thread.key for thread in threads]) for number, threads in grouped.items()}
    clusters = read_clusters(connection, grouped)
    firsts = _first_posts(connection, [(clusters[number], own[number]) for number in grouped], query)
    main = {number: nlargest(_MAIN_THREADS, threads, attrgetter("heat")) for number, threads in grouped.items()}
    keys = [thread.key for threads in main.values() for thread in threads]
    openings = {row.thread: row for row in select_in(connection, OPENINGS, event_threads.c.thread, keys)}
    copies = KeySet(list(originals_of(connection, matches.column("id").tolist())))

    def event(cluster: Cluster, threads: list[_Thread], own: Matches, first: Hit, outlet: str) -> Event:
        trend = trend_of(own, PostFilter(), zone=zone)
        latest = max((thread.latest for thread in threads), default=UNDATED)
        lines = [(openings[thread.key], thread.heat) for thread in main[cluster.id] if thread.key in openings]
        return Event(
            id=cluster.id,
            kind="event" if cluster.story else "story",
            story=cluster.story or cluster.id,
            label=cluster.title or _title(cluster, lines) or headline_of(first.title.text, first.snippet.text),
            terms=list(cluster.heaviest(_TERMS)),
            heat=_heat(threads),
            size=len(own),
            threads=len(threads),
            copies=int(copies.holds(own.column("id")).sum()),
            negative=own.count_by("sentiment").get("negative", 0),
            sites=trend.sites,
            first=first,
            outlet=outlet,
            last=_EPOCH + timedelta(seconds=latest) if latest != UNDATED else None,
            step=trend.step,
            timeline=trend.points,
            ids=own.first_ids(_LISTED, oldest=True),
            dropped=cluster.dropped,
        )

    return [event(clusters[number], threads, own[number], *firsts[number]) for number, threads in grouped.items()]


def _first_posts(
    connection: Connection, clusters: list[tuple[Cluster, Matches]], query: Query
) -> dict[int, tuple[Hit, str]]:
    """Each one's first post and its outlet."""
    earliest = select(posts.c.id).select_from(event_threads.join(posts, posts.c.id == event_threads.c.post))
    earliest = earliest.where(posts.c.spam.is_not(True)).order_by(event_threads.c.time).limit(_EARLIEST)
    early = {
        cluster.id: [*connection.scalars(earliest.where(of_cluster(cluster))), *own.first_ids(1, oldest=True)]
        for cluster, own in clusters
    }
    ranks = {post: rank for rank, post in enumerate(oldest_first(connection, {*chain(*early.values())}))}
    firsts = {}
    for number, ids in early.items():
        if not (stored := ranks.keys() & ids):
            raise InputError(f"All the posts of event {number} are spam, or have been deleted.")
        firsts[number] = min(stored, key=ranks.__getitem__)
    hits = {hit.id: hit for some in chunks([*firsts.values()]) for hit in read_hits(connection, some, query)}
    outlets = dict(select_in(connection, select(posts.c.id, posts.c.source), posts.c.id, hits))
    return {number: (hits[post], outlets[post] or hits[post].site) for number, post in firsts.items()}


def _title(cluster: Cluster, openings: list[tuple[Any, float]]) -> str:
    """Of the main threads' headlines, the one nearest to the centroid. Attention counts too, and copies add theirs."""
    heats: dict[tuple[str, bool], float] = defaultdict(float)
    for row, heat in openings:
        heats[headline_of(row.title, row.text), bool(row.title)] += heat
    keywords = user_words().keywords

    def score(line: tuple[str, bool]) -> float:
        terms = set(keywords(line[0]))
        likeness = sum(cluster.centroid.get(term, 0) for term in terms) ** 2 / max(len(line[0]), _SHORT_TITLE)
        return likeness * (1 + log1p(heats[line])) * (1 if line[1] else _UNTITLED)

    return max(sorted(heats), key=score, default=("", False))[0]
