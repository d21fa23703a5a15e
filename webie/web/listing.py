"""Pagination, and posts as a list shows them: with their marks, and their risk where there is a topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, get_args

from fastapi import Depends, Query

from webie.model import Sort
from webie.opinion.index import Index
from webie.opinion.marks import Marks, marks_of
from webie.opinion.matching import Matches
from webie.opinion.risk import Risk, risks_of
from webie.opinion.search import Hit, page_of
from webie.store import Store
from webie.web.selection import Selection

PAGE_SIZE = 20
FACETS = ("sentiment", "site", "board", "kind")


def _offset(page: Annotated[int, Query(ge=1, le=10**7)] = 1, offset: Annotated[int, Query(ge=0, le=10**9)] = 0) -> int:
    return offset or (page - 1) * PAGE_SIZE


Offset = Annotated[int, Depends(_offset)]


@dataclass(frozen=True)
class Window:
    """The part of a list that one page shows."""

    total: int
    offset: int
    size: int

    @classmethod
    def of(cls, total: int, offset: int, size: int = PAGE_SIZE) -> "Window":
        """An offset past the end gives the last page."""
        return cls(total, offset if offset < total else max(total - 1, 0) // size * size, size)

    @property
    def rows(self) -> slice:
        return slice(self.offset, self.offset + self.size)


@dataclass(frozen=True)
class Listed:
    """A post in a list."""

    hit: Hit
    marks: Marks
    risk: Risk | None = None
    copies: Sequence[int] = ()


def listed(store: Store, hits: Sequence[Hit], topic: str = "") -> list[Listed]:
    ids = [hit.id for hit in hits]
    marks, risks = marks_of(store, ids, topic), risks_of(store, topic, ids) if topic else {}
    return [Listed(hit, marks[hit.id], risks.get(hit.id)) for hit in hits]


def sort_of(selection: Selection, default: Sort = "newest") -> Sort:
    return next((sort for sort in get_args(Sort) if sort == selection.params.order), default)


def post_list(index: Index, selection: Selection, matches: Matches, offset: int, sort: Sort) -> dict[str, Any]:
    """One page of these posts with the counts of all of them, for a template."""
    window, threads = Window.of(len(matches), offset), selection.params.threads or bool(selection.topic)
    found = page_of(index, matches, selection.highlighted, sort, window.size, window.offset, threads=threads)
    facets = {facet: matches.count_by(facet) for facet in FACETS}
    return {"hits": found.hits, "window": window, "sort": sort, "facets": facets, "coarse": found.coarse}
