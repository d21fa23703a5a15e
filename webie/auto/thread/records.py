"""Guesses at which boxes of a page are its posts: boxes that repeat around a time, a user's link or a numbered id."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise
from math import sqrt

from webie.auto.thread.outline import flows, is_profile
from webie.auto.thread.stamps import Stamp
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import (
    WRITER,
)

_HIGHEST_CLIMB = 22
_MOST_ROWS = 6


def guesses_by_time(stamps: list[Stamp]) -> list[list[Block]]:
    return _guesses(stamp.block.paragraph for stamp in stamps if stamp.score > -2)


def guesses_without_time(page: PageBlocks) -> list[list[Block]]:
    return _guesses(
        block.paragraph
        for block in page.blocks
        if block.roles & WRITER or (block.tag == "a" and block.size and is_profile(block)) or block.id[-2:].isdecimal()
    )


def _guesses(anchors: Iterable[Block]) -> list[list[Block]]:
    """Lists of like boxes, the most promising first."""
    groups: dict[Hashable, list[Block]] = defaultdict(list)
    for anchor in dict.fromkeys(anchors):
        path = tuple([block.tag for block in anchor.ancestors(40)])
        groups[path[:2], anchor.family or (anchor.parent and anchor.parent.family)].append(anchor)
        groups[path].append(anchor)
        if anchor.is_numbered:
            groups[anchor.tag, anchor.id_stem].append(anchor)
        groups[path, bool(anchor.parent and anchor.parent.children[0] is anchor), anchor.classes.count(" ")].append(
            anchor
        )
    found: dict[tuple[Block, ...], None] = {}
    for group in dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1):
        for boxes in _climb(list(group)):
            found.update(dict.fromkeys(map(tuple, _with_likes(_of_one_kind(boxes)))))
    guesses = [list(boxes) for boxes in found if len(boxes) > 1]
    guesses += [rows for boxes in guesses if (rows := _with_rows(boxes))]
    return sorted((boxes for boxes in guesses if any(box.unlinked_size for box in boxes)), key=promise, reverse=True)


def promise(boxes: list[Block]) -> float:
    return sum(sqrt(min(box.unlinked_size, 600)) for box in boxes)


def _kind(block: Block) -> tuple[str, str]:
    return block.tag, block.family


def _agreement(boxes: list[Block]) -> int:
    return max(Counter(map(_kind, boxes)).values())


def _climb(boxes: list[Block]) -> Iterator[list[Block]]:
    """Rise from all anchors in step, and give each level above which the boxes merge or stop being alike."""
    for _ in range(_HIGHEST_CLIMB):
        parents = list(dict.fromkeys(box.parent for box in boxes if box.parent))
        if len(parents) < len(boxes) or _agreement(parents) < _agreement(boxes):
            yield boxes
        if len(parents) < 2:
            return
        boxes = parents


def _of_one_kind(boxes: list[Block]) -> list[Block]:
    """Without a stray that holds the others, as a list of replies does."""
    boxes = sorted(boxes, key=lambda box: box.start)
    counts = Counter(map(_kind, boxes))
    holders = {box for box, after in pairwise(boxes) if box.holds(after)}
    tag = Counter(box.tag for box in boxes).most_common(1)[0][0]
    return [box for box in boxes if counts[_kind(box)] > 1 or box not in holders or (box.tag == tag == "li")]


def _with_likes(boxes: list[Block]) -> list[list[Block]]:
    """With and without the siblings that look the same but lack the anchor: posts, strays, or the rest of each post."""
    looks = {(box.tag, box.classes, box.id_stem) for box in boxes if box.label}
    parents = {box.parent for box in boxes if box.parent}
    likes = {
        child
        for parent in parents
        for child in parent.children
        if child.size and (child.tag, child.classes, child.id_stem) in looks
    }
    widened = sorted(likes.union(boxes), key=lambda box: box.start)
    return [boxes] if len(likes) >= 2 * len(boxes) - 1 and len(boxes) > 2 else [widened, boxes]


def _with_rows(boxes: list[Block]) -> list[Block] | None:
    """Where each post is spread over several siblings, a made-up box around each run of them."""
    parent, count = Counter(box.parent for box in boxes).most_common(1)[0]
    if parent is None or count < 2:
        return None
    rows = [child for child in parent.children if child.size or child.unlinked_size]
    wanted = set(boxes)
    places = [place for place, row in enumerate(rows) if row in wanted]
    gaps = sorted(after - before - 1 for before, after in pairwise(places))
    if not gaps or not (gap := gaps[len(gaps) // 3]):
        return None
    trail = _matching(rows, places[0], places[-1], 1, gap)
    lead = _matching(rows, places[-1], places[0], -1, gap - trail)
    starts = [max(place - lead, before + 1) for before, place in zip([-1, *places], places, strict=False)]
    ends = [*starts[1:], min(len(rows), places[-1] + 1 + (trail if lead else max(trail, gaps[-1])))]
    return [_around(rows[start:end], parent) for start, end in zip(starts, ends, strict=True)]


def _matching(rows: list[Block], inner: int, outer: int, step: int, limit: int) -> int:
    """How many rows beyond the outermost post are like those beside an inner one."""
    for count in range(min(limit, _MOST_ROWS)):
        offset = step * (count + 1)
        if not 0 <= outer + offset < len(rows) or rows[inner + offset].tag != rows[outer + offset].tag:
            return count
    return min(limit, _MOST_ROWS)


def _around(rows: list[Block], parent: Block) -> Block:
    box = Block(rows[0].node, parent.element, "rows", parent, rows[0].start, rows[0].first_line)
    box.children, box.end = rows, rows[-1].end
    box.size = sum(row.size for row in rows)
    box.unlinked_size = sum(row.unlinked_size for row in rows)
    box.direct_size = sum(row.direct_size for row in rows if flows(row))
    return box
