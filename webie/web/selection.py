"""The posts that some search parameters select. Every count and every list is taken from here, so they agree."""

from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any, get_args

from fastapi import Depends
from sqlalchemy import select

from webie.errors import InputError
from webie.model import PostKind
from webie.opinion.index import Index
from webie.opinion.matching import EVERYTHING, Matches, match, searching
from webie.opinion.query import And, Query, list_separator, literal, parse_query
from webie.opinion.sentiment.examples import parse_label
from webie.opinion.subsets import in_both
from webie.opinion.topics import Topic, list_topics
from webie.opinion.trends import Point
from webie.store import Store
from webie.store.crawl.watchlist import WATCHED_SITE
from webie.store.queries import UNLABELLED, PostFilter
from webie.store.schema import utc_now, watched
from webie.text.times import parse_since
from webie.web.params import ALL_TIME, CurrentStore, Params, SearchParams, blaming, format_time

_CLOCK_ERROR = timedelta(days=1)  # a post dated further ahead is in no period that runs up to now
_NO_LIMIT = ("", ALL_TIME, "全部时间", "All time")


class Selection:
    """Search parameters, checked and resolved against a store."""

    def __init__(self, store: CurrentStore, params: Params) -> None:
        self.store, self.params = store, params
        with blaming("q"):
            self.query = parse_query(params.q)
        with blaming("topic"):
            self.topic = list_topics(store, [params.topic])[0] if params.topic else None
        self.word = term if (term := literal(params.word)).keys else None
        self.where = _filter_of(store, params)
        self._bars: dict[Point, str] = {}  # their query strings

    def changed(self, **changes: Any) -> "Selection":
        return Selection(self.store, replace(self.params, **changes))

    @property
    def highlighted(self) -> Query:
        return And(tuple(filter(None, (self.query, self.word, parse_query(self.topic.query) if self.topic else None))))

    @property
    def separator(self) -> str | None:
        return list_separator(self.params.q)

    def match(self, index: Index, where: PostFilter | None = None, *, any_words: bool = False) -> Matches:
        """With `any_words` the query is left out, for a ranking that finds near matches itself."""
        where = up_to_now(where or self.where)
        query = EVERYTHING if any_words else self.query
        matches = self.topic.match(index, where) if self.topic else None
        if matches is None or query != EVERYTHING:
            found = match(index, query, where, threads=self.params.threads)
            matches = found if matches is None else in_both(matches, found)
        return in_both(matches, match(index, self.word, where)) if self.word else matches

    def find(self) -> Matches:
        with searching(self.store) as index:
            return self.match(index)

    def undated(self, index: Index) -> int:
        """How many posts would match but for the period, which no post without a time is in."""
        return len(self.match(index, self.where.left_out())) if self.where.since or self.where.until else 0

    def recent(self) -> "Selection":
        """With no period given: the last week, or all time if that week is empty."""
        if self.params.since or self.params.until:
            return self
        week = self.changed(since="7d")
        return week if len(week.find()) else self.changed(since=ALL_TIME)

    def as_topic(self) -> Topic:
        """The words and the sites of the question, as a topic with no name."""
        params, within = self.params, self.topic
        parts = list(
            filter(None, (within.query if within else "", params.q.strip(), params.word and f'"{params.word}"'))
        )
        query = " ".join(f"({part})" if len(parts) > 1 and len(part.split()) > 1 else part for part in parts)
        return Topic("", query, tuple(filter(None, (within.within(self.where) if within else self.where).sites)))

    def point_link(self, point: Point, sentiment: str | None, path: str = "/search") -> str:
        """To the posts behind one piece of a bar."""
        if point not in self._bars:
            part = self.where.part(point.start, point.end)
            period = {name: format_time(getattr(part, name)) for name in ("since", "until")}
            self._bars[point] = self.params.link("", **period, midnight=part.midnight, sentiment="")
        return f"{path}{self._bars[point]}&sentiment={sentiment or UNLABELLED}"


Selected = Annotated[Selection, Depends()]


def up_to_now(where: PostFilter) -> PostFilter:
    return replace(where, until=where.until or max(where.since, utc_now() + _CLOCK_ERROR)) if where.since else where


def _filter_of(store: Store, params: SearchParams) -> PostFilter:
    kinds: list[Any] = [kind for kind in params.kind if kind]
    if unknown := [kind for kind in kinds if kind not in get_args(PostKind)]:
        raise InputError(f"kind={unknown[0]} is not known. Use article, topic or reply.", field="kind")
    with blaming("sentiment"):
        labels = [label if label == UNLABELLED else parse_label(label) for label in params.sentiment if label]
    with blaming("since"):
        since = parse_since(params.since) if params.since.strip() not in _NO_LIMIT else None
    with blaming("until"):
        until = parse_since(params.until) if params.until.strip() else None
    if since and until and since > until:
        raise InputError(
            f"The period starts ({format_time(since)}) after it ends. Swap since and until.", field="since"
        )
    return PostFilter(
        sites=_sites_of(store, params),
        boards=[board for board in params.board if board],
        kinds=kinds,
        sentiments=labels,
        spam={"": None, "without": False, "only": True}[params.spam],
        since=since,
        until=until,
        midnight=params.midnight,
    )


def _sites_of(store: Store, params: SearchParams) -> list[str]:
    sites, groups = [site for site in params.site if site], set(filter(None, params.group))
    if not groups:
        return sites
    with store.reading() as connection:
        named = select(WATCHED_SITE).where(watched.c.group_name.in_(groups))
        grouped = set(connection.scalars(named))
    # No site has an empty name, whereas an empty list would take them all.
    return sorted(grouped.intersection(sites or grouped)) or [""]
