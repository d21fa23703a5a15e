"""The query and filters that every view takes, and the links that carry them on."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlencode

from fastapi import Depends, Query, Request
from pydantic import Field

from webie.config import default_zone
from webie.errors import InputError
from webie.model import PostKind
from webie.opinion.matching import find, undated_left_out
from webie.opinion.query import list_separator
from webie.opinion.sentiment.examples import parse_label
from webie.opinion.topics import Topic, list_topics
from webie.opinion.trends import Point
from webie.store import Store
from webie.store.queries import PostFilter
from webie.text.times import parse_since

Label = Literal["negative", "neutral", "positive"]
ALL_TIME = "all"
PAGE_SIZE = 20
# JSON can hold half of a surrogate pair, which a string with a limit refuses.
Text = Annotated[str, Field(max_length=1 << 20)]
PageNumber = Annotated[int, Query(ge=1, le=10**7)]


def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


CurrentStore = Annotated[Store, Depends(_store)]


@dataclass(frozen=True)
class SearchParams:
    """As typed. An empty value is a filter that a form left unset."""

    q: Annotated[str, Query(description='Words, OR, NOT, "phrases" and brackets; empty for all posts')] = ""
    site: Annotated[tuple[str, ...], Query(max_length=1000)] = ()
    board: Annotated[tuple[str, ...], Query(max_length=1000)] = ()
    kind: Annotated[tuple[str, ...], Query(description="article, topic or reply")] = ()
    sentiment: Annotated[tuple[str, ...], Query(description="negative, neutral or positive")] = ()
    since: Annotated[str, Query(max_length=100, description="7d, 24h, 2026-03-01, an ISO time, or all")] = ""
    until: Annotated[str, Query(max_length=100, description="Before this time")] = ""
    threads: Annotated[bool, Query(description="A reply also matches through its thread")] = False
    midnight: Annotated[bool, Query(description="A post with only a date counts at 00:00, not all day")] = False

    @cached_property
    def where(self) -> PostFilter:
        kinds: list[Any] = [kind for kind in self.kind if kind]
        if unknown := [kind for kind in kinds if kind not in get_args(PostKind)]:
            raise InputError(f"kind={unknown[0]} is not known. Use article, topic or reply.")
        return PostFilter(
            sites=[site for site in self.site if site],
            boards=[board for board in self.board if board],
            kinds=kinds,
            sentiments=[parse_label(label) for label in self.sentiment if label],
            since=None if self.since == ALL_TIME else parse_limit(self.since),
            until=parse_limit(self.until),
            midnight=self.midnight,
        )

    def link(self, path: str, **changes: object) -> str:
        values = asdict(self) | changes
        pairs = [
            (name, "true" if one is True else one)
            for name, value in values.items()
            for one in (value if isinstance(value, tuple) else [value])
            if one
        ]
        return f"{path}?{urlencode(pairs)}" if pairs else path

    def point_link(self, point: Point, sentiment: str | None = None) -> str:
        part = self.where.part(point.start, point.end)
        period = {name: format_time(getattr(part, name)) for name in ("since", "until")}
        return self.link("/search", **period, midnight=part.midnight, sentiment=sentiment or self.sentiment)

    @property
    def separator(self) -> str | None:
        return list_separator(self.q)

    def left_out(self, store: Store) -> int:
        return undated_left_out(store, self.q, self.where, threads=self.threads)

    def recent(self, store: Store) -> "SearchParams":
        """With no period given: the last week, or all time if that week is empty."""
        if self.since or self.until:
            return self
        week = replace(self, since="7d")
        return week if len(find(store, self.q, week.where, threads=self.threads)) else replace(self, since=ALL_TIME)


Params = Annotated[SearchParams, Depends()]


def topic_params(topic: Topic, since: str) -> SearchParams:
    return SearchParams(q=topic.query, site=topic.sites, since=since, threads=True)


def parse_limit(text: str) -> datetime | None:
    return parse_since(text) if text.strip() else None


def format_time(moment: datetime) -> str:
    """As a person would type it, unless the clocks going back make that ambiguous."""
    local = moment.astimezone(default_zone())
    if local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset():
        return local.isoformat(timespec="seconds")
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")


def choices(store: Store) -> dict[str, list[Any]]:
    """What the filter form offers."""
    everything = find(store)
    facets = {facet: [name for name in everything.count_by(facet) if name][:500] for facet in ("site", "board")}
    return {**facets, "topics": [(topic.name, topic_params(topic, "")) for topic in list_topics(store)]}
