"""Which link to try next: what its words promise, and how its like have turned out."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import NamedTuple, Self

from webie.store.crawl.frontier import PageState

_STEPS = 10_000
_FARTHEST = 15  # pages in a row that are off the subject, before a path is given up
_NAMED, _AROUND, _PARENT, _INHERITED = 0.75, 0.4, 0.45, 0.25
_SECTION = 0.3
_HUB = 1.5  # a list is worth more than a relevant page, which counts 1
_HINT = 0.3
_BARREN = 0.1  # the gain a page, under which a kind of URL loses its promise
_LABEL = 4  # characters that like links begin with
_DIGITS = re.compile(r"\d+")
_SECTION_NAME = re.compile(r"\W*(?:\d{1,4}|[^\W\d]{1,6}|[A-Za-z]+(?:[ &]+[A-Za-z]+)?)\W*")
_COST_OF_A_STEP = 0.01
_HOPE = 0.8
_LINKS_OF_A_HUB = 4
_VARYING = re.compile(r"[\w%-]*[\d%][\w%-]*|(?<==)[^&]{13,}|(?<=/)[^/?.]+(?=(?:\.\w+)?/?$)")


class Rank(NamedTuple):
    """Kept in the store as a page's priority, so that a crawl goes on as it would have."""

    promise: float  # from 0 to 1
    distance: int  # from the last relevant page

    @classmethod
    def of(cls, priority: int) -> Self:
        steps, distance = divmod(priority, _FARTHEST + 1)
        return cls(1 - (steps - 1) / _STEPS if priority else 0, distance)

    @property
    def priority(self) -> int:
        return (1 + round((1 - self.promise) * _STEPS)) * (_FARTHEST + 1) + self.distance


class Signs(NamedTuple):
    """What can be told of a link before it is followed. The first three are relevances."""

    named: float  # of its own words
    around: float  # of the words around it
    page: float  # of the page that it is on
    is_section: bool


def rank_of(signs: Signs, parent: Rank, *, is_on_subject: bool) -> Rank | None:
    """None if the link is not worth a request."""
    distance = 0 if is_on_subject or signs.named > _HINT else parent.distance + 1
    chances = (
        _NAMED * signs.named,
        _AROUND * signs.around,
        max(_PARENT * signs.page, _INHERITED * parent.promise),
        _SECTION * signs.is_section,
    )
    return Rank(1 - prod(1 - chance for chance in chances), distance) if distance <= _FARTHEST else None


def names_a_section(label: str) -> bool:
    """A word or two, as in a menu or a pager. One such page shows the headlines of many."""
    return bool(_SECTION_NAME.fullmatch(label))


@dataclass(slots=True)
class _Tally:
    tries: int = 0
    gain: float = 0

    def add(self, gain: float) -> None:
        self.tries += 1
        self.gain += gain

    @property
    def rate(self) -> float:
        """It starts high, so that each kind of link is tried before it is passed over."""
        return (self.gain + _HOPE) / (self.tries + 1)


class Prospects:
    """What this run has learned of pages with like URLs, with like links, and from the same page."""

    def __init__(self) -> None:
        self._by_shape: dict[str, _Tally] = defaultdict(_Tally)
        self._by_label: dict[str, _Tally] = defaultdict(_Tally)
        self._kin: dict[int, tuple[_Tally, _Tally]] = {}

    def learn(self, page: PageState, labels: dict[int, str], *, is_relevant: bool, is_new: bool) -> None:
        """`labels` has the page's links. A page off the subject is worth something if it opens up more of the site."""
        tallies = self._tallies(page)
        fresh, siblings = [key for key in labels if key not in self._kin], _Tally()
        for tally in tallies:
            tally.add(1 if is_relevant else _HUB * is_new * min(1, len(fresh) / _LINKS_OF_A_HUB) ** 2)
        for key in fresh:
            self._kin[key] = siblings, self._by_label[_DIGITS.sub("#", labels[key])[:_LABEL]]

    def worth(self, page: PageState) -> float:
        if not page.priority:
            return float("inf")  # a start
        promise, distance = Rank.of(page.priority)
        shape, *_ = tallies = self._tallies(page)
        # Profiles and the like are linked from the best pages, and never give anything.
        trust = min(1, shape.rate / _BARREN)
        return trust * (promise + sum(tally.rate for tally in tallies) / 2) - _COST_OF_A_STEP * distance

    def _tallies(self, page: PageState) -> tuple[_Tally, ...]:
        if page.page_key not in self._kin:  # from an earlier run
            self._kin[page.page_key] = _Tally(), _Tally()
        return self._by_shape[_shape(page.url)], *self._kin[page.page_key]


@lru_cache(maxsize=8192)
def _shape(url: str) -> str:
    """The URL without its numbers, long values and last name."""
    return _VARYING.sub("#", "/" + url.split("/", 3)[-1])
