"""Which of the times in a post is the post's own, and not that of an edit or of the writer's joining."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean

from webie.auto.thread.slots import Slot
from webie.auto.thread.stamps import Stamp

Column = dict[int, Stamp]


def choose_stamps(stamps: list[Stamp], slots: list[Slot]) -> Column:
    """The time of each box, by its number."""
    count = len(slots[0].blocks)
    columns = [column for column in _columns(stamps, slots) if len(column) * 2 >= count]
    best = max(columns, key=lambda column: _score(column, columns, count), default={})
    # Where the only time shown is that of the last edit, it is still the post's.
    return best if best and (fmean(stamp.score for stamp in best.values()) > -2.5 or _is_in_link(best)) else {}


def _is_in_link(column: Column) -> bool:
    return all(stamp.block.link for stamp in column.values())


def _columns(stamps: list[Stamp], slots: list[Slot]) -> list[Column]:
    """Times are compared by the block they are in, since a recent one often has a wrapper that an old one lacks."""
    places = {block: (slot, number) for slot in slots if slot.tag for number, block in slot.blocks.items()}
    columns: dict[tuple[Slot, int], Column] = defaultdict(dict)
    seen: Counter[tuple[Slot, int]] = Counter()
    for stamp in stamps:
        block = stamp.block.paragraph
        # The boxes themselves may be inline, or made up of several rows.
        place = places.get(block) or next(
            (
                places[block]
                for block in reversed(list(stamp.block.ancestors(6)))
                if block in places and block.holds(block)
            ),
            None,
        )
        if place:
            columns[place[0], seen[place]][place[1]] = stamp
            seen[place] += 1
    return [dict(sorted(column.items())) for column in columns.values()]


def _score(column: Column, columns: list[Column], count: int) -> float:
    times = [stamp.moment.time for stamp in column.values()]
    score = fmean(stamp.score for stamp in column.values()) + 3 * len(column) / count
    if len(times) > 2:
        rising = fmean(before <= after for before, after in pairwise(times))
        score += 3 * abs(rising - 0.5)
    # A member joins before posting.
    for other in columns[:8]:
        if other is not column and len(other) >= len(column) and (shared := list(column.keys() & other.keys())[:10]):
            gaps = [(other[number].moment.time - column[number].moment.time).days for number in shared]
            score -= 0.8 * (min(gaps) >= 0 and max(gaps) > 1)
    return score
