"""Counting one section of a brief, on one state of the store."""

import shlex
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np
from sqlalchemy import select

from webie.opinion.event_threads import events_of, thread_keys
from webie.opinion.events import Event, event_matches, events_among
from webie.opinion.events.listing import timeline_among
from webie.opinion.index import Index
from webie.opinion.matching import EVERYTHING, Matches, highest, match
from webie.opinion.query import Query, literal, parse_query
from webie.opinion.report.contents import Count, Item, Section
from webie.opinion.reposts.spread import count_copies, originals_of, spread_of
from webie.opinion.risk import GRADES, Risk
from webie.opinion.search import Hit, read_hits
from webie.opinion.sentiment import LABELS
from webie.opinion.subsets import among_ids, during, having, in_both
from webie.opinion.terms import hot_terms_among
from webie.opinion.topics import Topic
from webie.opinion.trends import trend_of
from webie.store.bulk import chunks, select_in
from webie.store.queries import PostFilter
from webie.store.schema import posts

_ENTRIES = 8000  # in all lists together, which keeps the file to a few megabytes
_SHORTEST_LIST, _LONGEST_LIST = 1, 50
_SITES, _TERMS, _STORIES, _STORY_EVENTS, _FADED, _RISKS, _QUOTED, _REPOSTED = 8, 16, 6, 15, 3, 6, 4, 3
_READ_AT_ONCE = 500  # posts
_BY_THE_HOUR = timedelta(days=4)
_RANKED = 2000  # of the hottest negative posts, among which the most negative are sought


@dataclass(frozen=True, slots=True)
class Scope:
    """What a section is about, whatever the period."""

    topic: Topic
    threads: bool
    story: Event | None = None
    is_saved: bool = False

    def match(self, index: Index, where: PostFilter, after: int = 0) -> Matches:
        if self.is_saved:
            found = self.topic.match(index, where, after=after)
        else:
            found = match(index, parse_query(self.topic.query), where, threads=self.threads, after=after)
        return event_matches(index, self.story.id, found) if self.story else found


class PostLists:
    """Makes the counts, and reads their posts once it is known how many lists there are."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._lists: list[tuple[Count, list[int], Query]] = []

    def of(self, matches: Matches, command: str | None = None, marked: Query = EVERYTHING) -> Count:
        return self.of_ids(len(matches), _hottest(matches, _LONGEST_LIST), command, marked)

    def of_ids(self, total: int, ids: list[int], command: str | None = None, marked: Query = EVERYTHING) -> Count:
        self._lists.append((Count(total, command), ids, marked))
        return self._lists[-1][0]

    def read_posts(self) -> None:
        sizes = np.array([len(ids) for _, ids, _ in self._lists])
        fitting = (size for size in range(_LONGEST_LIST, 0, -1) if np.minimum(sizes, size).sum() <= _ENTRIES)
        limit = next(fitting, _SHORTEST_LIST)
        wanted: dict[Query, set[int]] = defaultdict(set)
        for _, ids, query in self._lists:
            wanted[query].update(ids[:limit])
        known = {
            (query, hit.id): hit
            for query, ids in wanted.items()
            for some in chunks(sorted(ids), _READ_AT_ONCE)
            for hit in read_hits(self.index.connection, some, query)
        }
        for count, ids, query in self._lists:
            count.hits = [known[query, post] for post in ids[:limit] if (query, post) in known]


def make_section(lists: PostLists, scope: Scope, where: PostFilter, risks: dict[int, Risk] | None) -> Section:
    assert where.since and where.until
    index, query = lists.index, parse_query(scope.topic.query)
    start = datetime.fromtimestamp(max(0, 2 * where.since.timestamp() - where.until.timestamp()), where.since.tzinfo)
    earlier = replace(where, since=min(start, where.since), until=where.since)
    matches, before = scope.match(index, where), scope.match(index, earlier)
    trend = trend_of(matches, where, step="hour" if where.until - where.since <= _BY_THE_HOUR else None)
    periods = {point.start.timestamp(): where.part(point.start, point.end) for point in trend.points}
    peak = max(trend.points, key=lambda point: point.total, default=None)
    labelled = {label: having(matches, "sentiment", label) for label in (*LABELS, None)}
    events, events_in_all = _events(lists, scope, matches, before)
    graded = {post: risk for post in matches.column("id").tolist() if (risk := (risks or {}).get(post)) and risk.grade}
    riskiest = sorted(graded, key=lambda post: -graded[post].score)

    def count(own: Matches, narrowed: PostFilter) -> Count:
        return lists.of(own, _command(scope, narrowed))

    def labelled_as(label: str | None, own: Matches, period: PostFilter) -> Count:
        return count(own, replace(period, sentiments=[label or "unlabelled"]))

    def of_grade(grade: str) -> Count:
        ids = [post for post in riskiest if graded[post].grade == grade]
        return lists.of_ids(len(ids), ids[:_LONGEST_LIST])

    def holding(word: str) -> Count:
        return lists.of(in_both(matches, match(index, literal(word), where)), marked=literal(word))

    copied = count_copies(index.connection, matches).most_common(_REPOSTED)
    spreads = [spread_of(index.connection, original, EVERYTHING, _LONGEST_LIST) for original, _ in copied]
    return Section(
        name=scope.story.label if scope.story else scope.topic.name,
        query="" if scope.story else scope.topic.query,
        posts=count(matches, where),
        spam=lists.of(scope.match(index, replace(where, spam=True))),
        sentiments={label: labelled_as(label, own, where) for label, own in labelled.items()},
        before=None if scope.story else count(before, earlier),
        negative_before=before.count_by("sentiment").get("negative", 0),
        sites_before=len(before.count_by("site")),
        trend=trend,
        peak=(peak, lists.of(during(matches, periods[peak.start.timestamp()]))) if peak and peak.total else None,
        bars={
            (second, label): labelled_as(label, part, period)
            for label, own in labelled.items()
            for second, period in periods.items()
            if len(part := during(own, period))
        },
        sites={
            site: count(having(matches, "site", site), replace(where, sites=[site])) for site in [*trend.sites][:_SITES]
        },
        outlets=_outlets(lists, matches),
        terms={term.text: holding(term.text) for term in hot_terms_among(index, matches, query, _TERMS)},
        events=events,
        events_in_all=events_in_all,
        faded=[] if scope.story else _faded(index, matches, before),
        grades=None if risks is None else {grade: of_grade(grade) for grade in GRADES},
        risks=[(hit, graded[hit.id]) for hit in _distinct(index, riskiest[:_RANKED], _RISKS)],
        worst=[] if riskiest else _most_negative(index, labelled["negative"]),
        reposted=[
            (own, lists.of_ids(own.total, [hit.id for hit in own.copies], f"webie events --post {own.original.id}"))
            for own in spreads
        ],
    )


def _hottest(matches: Matches, count: int) -> list[int]:
    return [-post for post in highest(count, matches.column("heat"), -matches.column("time"), -matches.column("id"))]


def _events(lists: PostLists, scope: Scope, matches: Matches, before: Matches) -> tuple[list[Item], int]:
    index = lists.index
    if scope.story:
        events, total = timeline_among(index, matches, limit=_STORY_EVENTS)
    else:
        page = events_among(index, matches, EVERYTHING, kind="story", limit=_STORIES)
        events, total = page.events, page.total
    return [
        Item(event, lists.of(event_matches(index, event.id, matches)), len(event_matches(index, event.id, before)))
        for event in events
    ], total


def _faded(index: Index, matches: Matches, before: Matches) -> list[Event]:
    earlier = events_among(index, before, EVERYTHING, kind="story", limit=_FADED).events
    return [story for story in earlier if not len(event_matches(index, story.id, matches))]


def _outlets(lists: PostLists, matches: Matches) -> dict[str, Count]:
    credited = select(posts.c.source, posts.c.id).where(posts.c.source.is_not(None))
    by_outlet = defaultdict(list)
    articles = having(matches, "kind", "article").column("id").tolist()
    for outlet, post in select_in(lists.index.connection, credited, posts.c.id, articles):
        by_outlet[outlet].append(post)
    largest = sorted(by_outlet, key=lambda outlet: (-len(by_outlet[outlet]), outlet))[:_SITES]
    return {outlet: lists.of(among_ids(matches, by_outlet[outlet])) for outlet in largest}


def _most_negative(index: Index, negative: Matches) -> list[Hit]:
    query = select(posts.c.id).where(posts.c.id.in_(_hottest(negative, _RANKED)))
    ranked = index.connection.execute(query.order_by(posts.c.sentiment_score, posts.c.id)).scalars().all()
    return _distinct(index, list(ranked), _QUOTED)


def _distinct(index: Index, ranked: list[int], limit: int) -> list[Hit]:
    """The first of these posts, one of each event, thread and text, so that a single quarrel does not fill the list."""
    connection = index.connection
    threads, originals, events = (read(connection, ranked) for read in (thread_keys, originals_of, events_of))
    seen: set[object] = set()
    chosen = []
    for post in ranked:
        keys = {("text", originals.get(post, post)), events.get(post, threads.get(post))}
        if not seen & keys:
            chosen.append(post)
        seen |= keys
    return read_hits(connection, chosen[:limit], EVERYTHING)


def _command(scope: Scope, where: PostFilter) -> str | None:
    if scope.story:
        return None
    where, query = scope.topic.within(where), scope.topic.query
    words = ["webie", "search", "--no-spam", *["--threads"] * scope.threads, *["--midnight"] * where.midnight]
    lists = {"site": where.sites, "board": where.boards, "kind": where.kinds, "sentiment": where.sentiments}
    words += [f"--{option}={value}" for option, values in lists.items() for value in values]
    times = {"since": where.since, "until": where.until}
    words += [f"--{option}={time.isoformat()}" for option, time in times.items() if time]
    return shlex.join(words + ["--", query] * bool(query))
