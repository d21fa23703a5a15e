"""What the daily brief says. Each figure is the size of a set of posts, and keeps that set."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

import numpy as np
from sqlalchemy import select

from webie.errors import InputError, LimitError
from webie.opinion.alerts.records import Alert, recent_alerts
from webie.opinion.events import Event, events_in
from webie.opinion.index import Index
from webie.opinion.matching import Matches, match, searching
from webie.opinion.query import Query, any_of, literal, parse_query
from webie.opinion.report.outages import Outage, outages
from webie.opinion.reposts.spread import Spread, count_copies, spread_of
from webie.opinion.search import Hit, read_hits
from webie.opinion.sentiment import LABELS
from webie.opinion.subsets import during, having, in_both
from webie.opinion.terms import hot_terms
from webie.opinion.topics import Topic, list_topics
from webie.opinion.trends import Trend, trend_of
from webie.store import Store
from webie.store.queries import PostFilter
from webie.store.schema import posts, utc_now

MAX_TOPICS = 100
_ENTRIES = 8000  # in all lists together, which keeps the file to a few megabytes
_SHORTEST_LIST, _LONGEST_LIST = 1, 50
_SITES, _TERMS, _EVENTS, _QUOTED, _REPOSTED = 8, 16, 5, 4, 3
_BY_THE_HOUR = timedelta(days=4)
_RANKED = 2000  # of the newest negative posts, among which the most negative are sought


@dataclass(slots=True, eq=False)
class Count:
    """A number of posts, the newest of them, and where possible a command that shows them all."""

    total: int
    command: str | None = None
    hits: list[Hit] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    name: str  # empty for all posts
    query: str
    posts: Count
    before: Count  # in the period of the same length before
    sentiments: dict[str | None, Count]
    trend: Trend
    bars: dict[tuple[float, str | None], Count]  # by a point's starting second and the sentiment
    sites: dict[str, Count]  # the largest
    terms: dict[str, Count]
    events: list[tuple[Event, Count]]
    threads: int
    grouped: int
    worst: list[Hit]
    reposted: list[tuple[Spread, Count]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    since: datetime
    until: datetime
    sections: list[Section]
    alerts: list[tuple[Alert, Count]]
    outages: list[Outage]


def daily_brief(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    topics: Sequence[str] = (),
    threads: bool = False,
) -> Brief:
    """One section for the query, or for each topic (by default all), or with neither, for all posts.

    The period is the filter's; by default it ends now and lasts a day.
    """
    if query and topics:
        raise InputError("Give a query or topics, not both.")
    where = where or PostFilter()
    until = where.until or utc_now() + timedelta(seconds=1)
    since = where.since or until - timedelta(days=1)
    saved = [] if query else list_topics(store, topics)
    if len(saved) > MAX_TOPICS:
        raise LimitError(
            f"A brief holds at most {MAX_TOPICS} topics, and there are {len(saved)}. Name some with --topic."
        )
    names = {topic.name for topic in saved}
    raised = [alert for alert in recent_alerts(store, since, until, limit=200) if alert.topic in names]
    chosen, threads = saved or [Topic(query, query)], threads or bool(saved)
    wheres = [topic.within(replace(where, since=since, until=until)) for topic in chosen]
    words = [
        [term.text for term in hot_terms(store, topic.query, own, limit=_TERMS, threads=threads)]
        for topic, own in zip(chosen, wheres, strict=True)
    ]
    with searching(store) as index:
        counter = _Counter(index, threads)
        sections = [counter.section(*parts) for parts in zip(chosen, wheres, words, strict=True)]
        alerts = [(alert, counter.listed(alert.posts, alert.ids, marked=any_of(alert.words))) for alert in raised]
        counter.read_posts()
    down = [outage for outage in outages(store, since, until) if outage.site in where.sites or not where.sites]
    if not topics:  # those that were named keep their order
        sections.sort(key=lambda section: -section.posts.total)
    return Brief(since=since, until=until, sections=sections, alerts=alerts, outages=down)


class _Counter:
    """Makes the counts of one state of the store, and reads their posts once it is known how many lists there are."""

    def __init__(self, index: Index, threads: bool) -> None:
        self._index, self._threads = index, threads
        self._lists: list[tuple[Count, list[int], Query]] = []
        self._marked = parse_query("")

    def section(self, topic: Topic, where: PostFilter, words: list[str]) -> Section:
        assert where.since and where.until
        self._marked = query = parse_query(topic.query)
        connection = self._index.connection
        matches = match(self._index, query, where, threads=self._threads)
        start = datetime.fromtimestamp(
            max(0, 2 * where.since.timestamp() - where.until.timestamp()), where.since.tzinfo
        )
        earlier = replace(where, since=min(start, where.since), until=where.since)
        trend = trend_of(matches, where, step="hour" if where.until - where.since <= _BY_THE_HOUR else None)
        periods = {point.start.timestamp(): where.part(point.start, point.end) for point in trend.points}
        labelled = {label: having(matches, "sentiment", label) for label in (*LABELS, None)}
        events, threads, grouped = events_in(self._index, matches, query, where, _EVENTS)
        copied = count_copies(connection, matches).most_common(_REPOSTED)

        def count(own: Matches, narrowed: PostFilter) -> Count:
            return self._count(own, _command(topic.query, narrowed, self._threads))

        def labelled_as(label: str | None, own: Matches, period: PostFilter) -> Count:
            return count(own, replace(period, sentiments=[label])) if label else self._count(own)

        return Section(
            name=topic.name,
            query=topic.query,
            posts=count(matches, where),
            before=count(match(self._index, query, earlier, threads=self._threads), earlier),
            sentiments={label: labelled_as(label, own, where) for label, own in labelled.items()},
            trend=trend,
            bars={
                (second, label): labelled_as(label, part, period)
                for label, own in labelled.items()
                for second, period in periods.items()
                if len(part := during(own, period))
            },
            sites={
                site: count(having(matches, "site", site), replace(where, sites=[site]))
                for site in list(trend.sites)[:_SITES]
            },
            terms={word: self._holding(word, matches, where) for word in words},
            events=[(event, self._count(own)) for event, own in events],
            threads=threads,
            grouped=grouped,
            worst=self._most_negative(labelled["negative"]),
            reposted=[self._spread(original) for original, _ in copied],
        )

    def _count(self, matches: Matches, command: str | None = None) -> Count:
        return self.listed(len(matches), matches.first_ids(_LONGEST_LIST), command)

    def listed(self, total: int, ids: list[int], command: str | None = None, marked: Query | None = None) -> Count:
        self._lists.append((Count(total, command), ids, marked or self._marked))
        return self._lists[-1][0]

    def _spread(self, original: int) -> tuple[Spread, Count]:
        spread = spread_of(self._index.connection, original, self._marked, _LONGEST_LIST)
        return spread, self.listed(spread.total, [hit.id for hit in spread.copies], f"webie events --post {original}")

    def _holding(self, word: str, matches: Matches, where: PostFilter) -> Count:
        own = in_both(matches, match(self._index, literal(word), where))
        return self.listed(len(own), own.first_ids(_LONGEST_LIST), marked=literal(word))

    def _most_negative(self, negative: Matches) -> list[Hit]:
        """One a thread, so that a single quarrel does not fill the list."""
        query = select(posts.c.id, posts.c.host_id, posts.c.thread_key).where(
            posts.c.id.in_(negative.first_ids(_RANKED))
        )
        by_thread: dict[tuple[int, int], int] = {}
        for post, host, thread in self._index.connection.execute(query.order_by(posts.c.sentiment_score, posts.c.id)):
            by_thread.setdefault((host, thread), post)
        return read_hits(self._index.connection, list(by_thread.values())[:_QUOTED], self._marked)

    def read_posts(self) -> None:
        sizes = np.array([len(ids) for _, ids, _ in self._lists])
        fitting = (size for size in range(_LONGEST_LIST, 0, -1) if np.minimum(sizes, size).sum() <= _ENTRIES)
        limit = next(fitting, _SHORTEST_LIST)
        known: dict[tuple[Query, int], Hit] = {}
        for count, ids, query in self._lists:
            unread = [post for post in ids[:limit] if (query, post) not in known]
            known |= {
                (query, hit.id): hit for hit in (read_hits(self._index.connection, unread, query) if unread else ())
            }
            count.hits = [known[query, post] for post in ids[:limit] if (query, post) in known]


def _command(query: str, where: PostFilter, threads: bool) -> str:
    words = ["webie", "search", *["--threads"] * threads, *["--midnight"] * where.midnight]
    for option, values in (
        ("site", where.sites),
        ("board", where.boards),
        ("kind", where.kinds),
        ("sentiment", where.sentiments),
    ):
        words += [f"--{option}={value}" for value in values]
    words += [
        f"--{option}={time.isoformat()}" for option, time in (("since", where.since), ("until", where.until)) if time
    ]
    return shlex.join(words + ["--", query] * bool(query))
