"""The query, filters, order and period: one value that every view takes and every link carries."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import Depends, Path, Query, Request
from pydantic import Field

from webie.config import default_zone
from webie.errors import InputError
from webie.opinion.trends import Step
from webie.store import Store

Label = Literal["negative", "neutral", "positive"]
Order = Literal["", "newest", "oldest", "relevance", "hottest", "risk", "size"]  # a view takes those that it has
ALL_TIME = "all"
# JSON can hold half of a surrogate pair, which a string with a limit refuses.
Text = Annotated[str, Field(max_length=1 << 20)]
RowId = Annotated[int, Path(ge=1, lt=2**63)]
RowIds = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]], Field(max_length=100_000)]


def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


CurrentStore = Annotated[Store, Depends(_store)]


@dataclass(frozen=True)
class SearchParams:
    """As typed. An empty value is a filter that a form left unset."""

    q: Annotated[str, Query(description='Words, OR, NOT, "phrases" and brackets; empty for all posts')] = ""
    topic: Annotated[str, Query(description="Only the posts of this saved topic")] = ""
    word: Annotated[str, Query(max_length=100, description="Only posts that themselves hold this term")] = ""
    group: Annotated[tuple[str, ...], Query(max_length=1000, description="A group of watched sites")] = ()
    site: Annotated[tuple[str, ...], Query(max_length=1000)] = ()
    board: Annotated[tuple[str, ...], Query(max_length=1000)] = ()
    kind: Annotated[tuple[str, ...], Query(description="article, topic or reply")] = ()
    sentiment: Annotated[tuple[str, ...], Query(description="negative, neutral, positive or unlabelled")] = ()
    spam: Annotated[Literal["", "without", "only"], Query()] = ""
    since: Annotated[str, Query(max_length=100, description="7d, 24h, 2026-03-01, an ISO time, or all")] = ""
    until: Annotated[str, Query(max_length=100, description="Before this time")] = ""
    threads: Annotated[bool, Query(description="A reply also matches through its thread")] = False
    midnight: Annotated[bool, Query(description="A post with only a date counts at 00:00, not all day")] = False
    sort: Annotated[Order, Query()] = ""
    oldest: Annotated[bool, Query(description="The same as sort=oldest")] = False
    step: Annotated[Step | None, Query(description="Of a chart")] = None

    @property
    def order(self) -> Order:
        return self.sort or ("oldest" if self.oldest else "")

    @property
    def is_narrowed(self) -> bool:
        """By more than the period."""
        return bool(self.pairs(since="", until="", midnight=False, sort="", oldest=False, step=None))

    def pairs(self, **changes: Any) -> list[tuple[str, Any]]:
        """The values that are set, as a query string has them."""
        return [
            (name, "true" if one is True else one)
            for name, value in (vars(self) | changes).items()
            for one in (value if isinstance(value, tuple) else [value])
            if one
        ]

    def link(self, path: str, **changes: Any) -> str:
        pairs = self.pairs(**changes)
        return f"{path}?{urlencode(pairs)}" if pairs else path


Params = Annotated[SearchParams, Depends()]


def params_in(request: Request) -> SearchParams:
    """Unchecked, for a page that only carries them on or shows their error."""
    given, values = request.query_params, dict[str, Any]()
    for each in fields(SearchParams):
        if each.name in given:
            values[each.name] = tuple(given.getlist(each.name)) if each.default == () else given[each.name]
    return SearchParams(**values)


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Show an InputError of this block beside that field of the form."""
    try:
        yield
    except InputError as error:
        error.field = field
        raise


def format_time(moment: datetime) -> str:
    """As a person would type it, unless the clocks going back make that ambiguous."""
    local = moment.astimezone(default_zone())
    if local.replace(fold=0).utcoffset() != local.replace(fold=1).utcoffset():
        return local.isoformat(timespec="seconds")
    return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
