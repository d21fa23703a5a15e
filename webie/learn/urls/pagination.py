"""Pagination: how the later pages of a thread, article or list are addressed, as sampled pagers show."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from webie.learn.urls.clusters import UrlCluster
from webie.learn.urls.links import Link
from webie.learn.urls.patterns import NUMBER, Part, UrlPattern, numbered
from webie.learn.urls.sampled import FetchedPage

LONGEST_PAGE = 200  # posts or rows, for telling an offset from an id


class PagerLink(NamedTuple):
    """One link of a pager, with the values in its page's URL and in its own."""

    page: FetchedPage
    link: Link
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass
class PaginationRule:
    """The pattern of a cluster's later pages, with the pager links that showed it."""

    pattern: UrlPattern
    page: int  # the slot of the page's number or offset
    kept: dict[int, int]  # each slot that repeats one of the cluster's, and which
    first: int | None  # what the first page would have in the slot
    steps: list[PagerLink]

    def number(self, step: PagerLink) -> int:
        return int(step.after[self.page])

    @property
    def to_first(self) -> list[PagerLink]:
        return [step for step in self.steps if self.number(step) == self.first]

    @property
    def onward(self) -> list[PagerLink]:
        return sorted((step for step in self.steps if self.number(step) != self.first), key=self.number)


def id_slot(cluster: UrlCluster, *, last: bool = False) -> int | None:
    """The slot that differs most among the members; a number before a title."""
    rows = [values for address in cluster.addresses if (values := cluster.pattern.values(address.path))]
    slots = [index for index, slot in enumerate(cluster.pattern.slots) if not slot.optional]

    def rank(index: int) -> tuple[int, bool, int]:
        values = {row[index] for row in rows}
        return (
            len(values),
            cluster.pattern.slots[index] == NUMBER,
            max(map(len, values)) * 100 + (index if last else -index),
        )

    return max(slots, key=rank, default=None) if rows else None


def pagers_of(cluster: UrlCluster, *, content: bool) -> list[PaginationRule]:
    """The pager of a post has to keep its id: that tells a next page from a next article."""
    key = id_slot(cluster) if content else None
    steps: dict[UrlPattern, list[PagerLink]] = defaultdict(list)
    for page in cluster.fetched:
        if (before := cluster.pattern.values(page.address.path)) is None:
            continue
        for link in page.pager:
            if cluster.sample.filter.covers(link.address) and not cluster.sample.filter.says(link.address, "action"):
                pattern = _pattern_after(cluster.pattern, before, link.address.path)
                after = pattern.values(link.address.path)
                if after and (key is None or before[key] in after):
                    steps[pattern].append(PagerLink(page, link, before, after))
    pagers = (
        _pagination_rule(pattern, found, pattern == cluster.pattern, content=content)
        for pattern, found in steps.items()
    )
    return [pager for pager in pagers if pager and (key is None or key in pager.kept.values())]


def _pattern_after(pattern: UrlPattern, before: tuple[str, ...], url: str) -> UrlPattern:
    """The URL with slots for the titles of the page that links to it, and for its numbers."""
    after = pattern.values(url)
    changed = [slot for slot, old, new in zip(pattern.slots, before, after or (), strict=False) if old != new]
    if after is not None and all(slot == NUMBER for slot in changed):
        return pattern
    stem, stem_parts = _stem(pattern, before) if pattern.slots else ("", ())
    if url.startswith(stem) and not url[len(stem) :][:1].isdigit():
        return UrlPattern.of([*stem_parts, *numbered(url[len(stem) :])])
    parts: list[Part] = []
    for slot, value in zip(pattern.slots, before, strict=True):
        if slot != NUMBER and value and value in url:
            head, _, url = url.partition(value)
            parts += [*numbered(head), slot]
    return UrlPattern.of([*parts, *numbered(url)])


def _stem(pattern: UrlPattern, values: tuple[str, ...]) -> tuple[str, tuple[Part, ...]]:
    """The URL as far as its last slot, as text and as parts."""
    end = max(index for index, part in enumerate(pattern.parts) if not isinstance(part, str)) + 1
    filling = iter(values)
    return "".join(part if isinstance(part, str) else next(filling) for part in pattern.parts[:end]), pattern.parts[
        :end
    ]


def _pagination_rule(
    pattern: UrlPattern, steps: list[PagerLink], same_pattern: bool, *, content: bool
) -> PaginationRule | None:
    kept = _kept_slots(steps, len(pattern.slots), same_pattern)
    numbers = [index for index, slot in enumerate(pattern.slots) if slot == NUMBER and index not in kept]
    if not numbers:
        return None
    fits = {index: _first_value(steps, index) for index in numbers}
    page = max(numbers, key=lambda index: (fits[index] is not None, len({step.after[index] for step in steps}), index))
    shown = {step.link.number for step in steps if step.link.number}
    # Some lists count their files backwards; lone numbers that fit nothing are counts of replies or votes.
    is_pager = not shown or any(number + 1 in shown for number in shown) or 2 in shown
    if fits[page] is None and (content or not is_pager):
        return None
    return PaginationRule(pattern, page, kept, fits[page], steps)


def _kept_slots(steps: list[PagerLink], slots: int, same_pattern: bool) -> dict[int, int]:
    kept: dict[int, int] = {}
    for new in range(slots):
        for old in [new] if same_pattern else range(len(steps[0].before)):
            if old not in kept.values() and sum(step.before[old] == step.after[new] for step in steps) >= 0.9 * len(
                steps
            ):
                kept[new] = old
                break
    return kept


def _first_value(steps: list[PagerLink], slot: int) -> int | None:
    """1 where the slot counts pages as the pager does, 0 where it counts from zero or by rows; else None."""
    shown = [(step.link.number, int(step.after[slot])) for step in steps if step.link.number]
    if not shown:
        lowest = min(int(step.after[slot]) for step in steps)
        forward = any(step.link.leads_forward or step.link.leads_to_end for step in steps)
        return None if lowest > LONGEST_PAGE else 1 if lowest == 2 or (lowest == 1 and not forward) else 0
    if sum(number == value for number, value in shown) >= 0.7 * len(shown):
        return 1
    sizes = Counter(value / (number - 1) for number, value in shown if number > 1)
    size, count = sizes.most_common(1)[0] if sizes else (0.0, 0)
    regular = count >= 0.7 * sizes.total() and size.is_integer() and 0 < size <= LONGEST_PAGE
    return 0 if regular else None
