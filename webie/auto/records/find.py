"""Record detection: from anchors that repeat (a time, a name, a headline) to the box of each record."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import pairwise
from math import sqrt
from statistics import median_low

from webie.auto.records.measures import flows
from webie.auto.weights import tables
from webie.page.blocks import Block

W, L = tables("records")


def own_boxes(anchors: Mapping[Block, Hashable], *, alike: bool = True) -> dict[Block, Block]:
    """For each anchor, the largest box around it that holds no anchor with another key."""
    chains = {anchor: list(anchor.ancestors(L.tallest_row)) for anchor in anchors}
    keys: dict[Block, set[Hashable]] = defaultdict(set)
    for anchor, key in anchors.items():
        for box in chains[anchor][1:]:
            keys[box].add(key)
    heights = {anchor: sum([len(keys[box]) == 1 for box in chain[1:]]) for anchor, chain in chains.items()}
    # Among like anchors, a row that is alone in its list must not take the list.
    usual = median_low(heights.values()) if heights and alike else L.tallest_row - 2
    return {anchor: chain[min(heights[anchor], usual)] for anchor, chain in chains.items()}


def guess_records(anchors: Iterable[Block]) -> list[list[Block]]:
    """Where it is not known which anchors belong together: lists of like boxes, the most promising first."""
    groups: dict[Hashable, list[Block]] = defaultdict(list)
    for anchor in dict.fromkeys(anchor.paragraph for anchor in anchors):
        path, parent = tuple([block.tag for block in anchor.ancestors(L.longest_path)]), anchor.parent
        groups[path[:2], anchor.family or (parent and parent.family)].append(anchor)
        groups[path].append(anchor)
        if anchor.is_numbered:
            groups[anchor.tag, anchor.id_stem].append(anchor)
        groups[path, bool(parent and parent.children[0] is anchor), anchor.classes.count(" ")].append(anchor)
    found: dict[tuple[Block, ...], None] = {}
    for group in dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1):
        for boxes in _climb(list(group)):
            found.update(dict.fromkeys(map(tuple, _with_likes(_of_one_kind(boxes)))))
    guesses = [list(boxes) for boxes in found if len(boxes) > 1]
    guesses += [rows for boxes in guesses if (rows := _with_rows(boxes))]
    return sorted((boxes for boxes in guesses if any(box.unlinked_size for box in boxes)), key=promise, reverse=True)


def worth(size: int) -> float:
    """What a record's text adds to its group: many short posts outweigh a long one."""
    return sqrt(min(size, L.full_size))


def promise(boxes: list[Block]) -> float:
    return sum(worth(box.unlinked_size) for box in boxes)


def _kind(block: Block) -> tuple[str, str]:
    return block.tag, block.family


def _agreement(boxes: list[Block]) -> int:
    return max(Counter(map(_kind, boxes)).values())


def _climb(boxes: list[Block]) -> Iterator[list[Block]]:
    """Rise from all anchors in step, and give each level above which the boxes merge or stop being alike."""
    for _ in range(L.highest_climb):
        parents = list(dict.fromkeys(box.parent for box in boxes if box.parent))
        if len(parents) < len(boxes) or _agreement(parents) < _agreement(boxes):
            yield boxes
        if len(parents) <= 1:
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
    siblings = (child for parent in {box.parent for box in boxes if box.parent} for child in parent.children)
    likes = {box for box in siblings if box.size and (box.tag, box.classes, box.id_stem) in looks}
    if len(likes) >= 2 * len(boxes) - 1 and len(boxes) >= L.fewest_alternating:
        return [boxes]
    return [sorted(likes.union(boxes), key=lambda box: box.start), boxes]


def _with_rows(boxes: list[Block]) -> list[Block] | None:
    """Where each post is spread over several siblings, a made-up box around each run of them."""
    parent = Counter(box.parent for box in boxes).most_common(1)[0][0]
    rows = [child for child in parent.children if child.size or child.unlinked_size] if parent else []
    wanted = set(boxes)
    places = [place for place, row in enumerate(rows) if row in wanted]
    gaps = sorted(after - before - 1 for before, after in pairwise(places))
    if parent is None or not gaps or not (gap := gaps[int(len(gaps) * W.usual_gap_quantile)]):
        return None
    trail = _matching(rows, places[0], places[-1], 1, gap)
    lead = _matching(rows, places[-1], places[0], -1, gap - trail)
    starts = [max(place - lead, before + 1) for before, place in zip([-1, *places], places, strict=False)]
    ends = [*starts[1:], min(len(rows), places[-1] + 1 + (trail if lead else max(trail, gaps[-1])))]
    return [_around(rows[start:end], parent) for start, end in zip(starts, ends, strict=True)]


def _matching(rows: list[Block], inner: int, outer: int, step: int, limit: int) -> int:
    """How many rows beyond the outermost post are like those beside an inner one."""
    limit = min(limit, L.most_rows)
    for count in range(limit):
        offset = step * (count + 1)
        if not 0 <= outer + offset < len(rows) or rows[inner + offset].tag != rows[outer + offset].tag:
            return count
    return limit


def _around(rows: list[Block], parent: Block) -> Block:
    box = Block(rows[0].node, parent.element, "rows", parent, rows[0].start, rows[0].first_line)
    box.children, box.end, box.end_line = rows, rows[-1].end, rows[-1].end_line
    box.size = sum(row.size for row in rows)
    box.unlinked_size = sum(row.unlinked_size for row in rows)
    box.direct_size = sum(row.direct_size for row in rows if flows(row))
    return box
