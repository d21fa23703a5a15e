"""How the later pages of a thread, article or list are addressed, as the pagers of its sampled pages show."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from webie.learn.urls.clusters import Family
from webie.learn.urls.patterns import NUMBER, Part, Shape, numbered
from webie.learn.urls.visits import Link, Visit
from webie.learn.urls.vocabulary import pattern

LONGEST_PAGE = 200  # posts or rows, for telling an offset from an id


class Step(NamedTuple):
    """One link of a pager, with the values in its page's URL and in its own."""

    visit: Visit
    link: Link
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass
class Turn:
    shape: Shape
    page: int  # the slot of the page's number or offset
    kept: dict[int, int]  # each slot that repeats one of the family's, and which
    first: int | None  # what the first page would have in the slot
    steps: list[Step]

    def number(self, step: Step) -> int:
        return int(step.after[self.page])

    @property
    def to_first(self) -> list[Step]:
        return [step for step in self.steps if self.number(step) == self.first]

    @property
    def onward(self) -> list[Step]:
        return sorted((step for step in self.steps if self.number(step) != self.first), key=self.number)


def id_slot(family: Family, *, last: bool = False) -> int | None:
    """The slot that differs most among the members; a number before a title."""
    rows = [values for address in family.addresses if (values := family.shape.values(address.path))]
    slots = [index for index, slot in enumerate(family.shape.slots) if not slot.optional]

    def rank(index: int) -> tuple[int, bool, int]:
        values = {row[index] for row in rows}
        return (
            len(values),
            family.shape.slots[index] == NUMBER,
            max(map(len, values)) * 100 + (index if last else -index),
        )

    return max(slots, key=rank, default=None) if rows else None


def turns_of(family: Family, *, content: bool) -> list[Turn]:
    """The pager of a post has to keep its id: that tells a next page from a next article."""
    key = id_slot(family) if content else None
    steps: dict[Shape, list[Step]] = defaultdict(list)
    for visit in family.visits:
        if (before := family.shape.values(visit.address.path)) is None:
            continue
        for link in visit.pager:
            if family.sample.covers(link.address) and not family.sample.says(link.address, "action"):
                shape = _shape_after(family.shape, before, link.address.path)
                after = shape.values(link.address.path)
                if after and (key is None or before[key] in after):
                    steps[shape].append(Step(visit, link, before, after))
    turns = (_turn(shape, found, shape == family.shape, content=content) for shape, found in steps.items())
    return [turn for turn in turns if turn and (key is None or key in turn.kept.values())]


def _shape_after(shape: Shape, before: tuple[str, ...], url: str) -> Shape:
    """The URL with slots for the titles of the page that links to it, and for its numbers."""
    after = shape.values(url)
    changed = [slot for slot, old, new in zip(shape.slots, before, after or (), strict=False) if old != new]
    if after is not None and all(slot == NUMBER for slot in changed):
        return shape
    stem, stem_parts = _stem(shape, before) if shape.slots else ("", ())
    if url.startswith(stem) and not url[len(stem) :][:1].isdigit():
        return Shape.of([*stem_parts, *numbered(url[len(stem) :])])
    parts: list[Part] = []
    for slot, value in zip(shape.slots, before, strict=True):
        if slot != NUMBER and value and value in url:
            head, _, url = url.partition(value)
            parts += [*numbered(head), slot]
    return Shape.of([*parts, *numbered(url)])


def _stem(shape: Shape, values: tuple[str, ...]) -> tuple[str, tuple[Part, ...]]:
    """The URL as far as its last slot, as text and as parts."""
    end = max(index for index, part in enumerate(shape.parts) if not isinstance(part, str)) + 1
    filling = iter(values)
    return "".join(part if isinstance(part, str) else next(filling) for part in shape.parts[:end]), shape.parts[:end]


def _turn(shape: Shape, steps: list[Step], same_shape: bool, *, content: bool) -> Turn | None:
    kept = _kept_slots(steps, len(shape.slots), same_shape)
    numbers = [index for index, slot in enumerate(shape.slots) if slot == NUMBER and index not in kept]
    if not numbers:
        return None
    fits = {index: _first_value(steps, index) for index in numbers}
    page = max(numbers, key=lambda index: (fits[index] is not None, len({step.after[index] for step in steps}), index))
    shown = {step.link.number for step in steps if step.link.number}
    # Some lists count their files backwards; lone numbers that fit nothing are counts of replies or votes.
    is_pager = not shown or any(number + 1 in shown for number in shown) or 2 in shown
    if fits[page] is None and (content or not is_pager):
        return None
    return Turn(shape, page, kept, fits[page], steps)


def _kept_slots(steps: list[Step], slots: int, same_shape: bool) -> dict[int, int]:
    kept: dict[int, int] = {}
    for new in range(slots):
        for old in [new] if same_shape else range(len(steps[0].before)):
            if old not in kept.values() and sum(step.before[old] == step.after[new] for step in steps) >= 0.9 * len(
                steps
            ):
                kept[new] = old
                break
    return kept


def _first_value(steps: list[Step], slot: int) -> int | None:
    """1 where the slot counts pages as the pager does, 0 where it counts from zero or by rows; else None."""
    shown = [(step.link.number, int(step.after[slot])) for step in steps if step.link.number]
    if not shown:
        lowest = min(int(step.after[slot]) for step in steps)
        forward = any(map(_is_forward, steps))
        return None if lowest > LONGEST_PAGE else 1 if lowest == 2 or (lowest == 1 and not forward) else 0
    if sum(number == value for number, value in shown) >= 0.7 * len(shown):
        return 1
    sizes = Counter(value / (number - 1) for number, value in shown if number > 1)
    size, count = sizes.most_common(1)[0] if sizes else (0.0, 0)
    regular = count >= 0.7 * sizes.total() and size.is_integer() and 0 < size <= LONGEST_PAGE
    return 0 if regular else None


def _is_forward(step: Step) -> bool:
    return bool(pattern("link", "forward").search(step.link.text.lower()))
