"""Record alignment: lays like boxes over one another, to compare what stands in the same place in each."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import TEXT

W, L = tables("align")
_Names = tuple[str, ...]  # those of one block


@dataclass(slots=True, eq=False)
class Slot:
    """One place in a post's markup, with what each box (by number) has there."""

    blocks: dict[int, Block]
    tag: str
    parent: "Slot | None" = None


def align(boxes: list[Block], apart: Container[Block]) -> list[Slot]:
    """All slots, parents first. Boxes in `apart`, which are posts of their own, are not entered."""
    slots = [Slot(dict(enumerate(boxes)), boxes[0].tag)]
    rare = int(len(boxes) * W.rare_slot)
    for slot in slots:
        if not slot.tag or len(slot.blocks) <= rare or _is_plain(slot):
            continue
        if {len(block.children) for block in slot.blocks.values()} == {1} and (only := _only_child(slot, apart)):
            slots.append(only)
            continue
        by_tag: dict[str, dict[int, list[Block]]] = defaultdict(dict)
        for number, block in slot.blocks.items():
            for child in _ends(block.children):
                if (
                    child.size or child.unlinked_size or child.id or child.has_time or child.roles & TEXT
                ) and child not in apart:
                    by_tag[child.tag].setdefault(number, []).append(child)
        for tag, rows in by_tag.items():
            slots += [Slot(blocks, tag, slot) for blocks in _columns(rows)]
    return slots


def _only_child(slot: Slot, apart: Container[Block]) -> Slot | None:
    """The quick way through a mere wrapper, which most slots are."""
    children = {number: block.children[0] for number, block in slot.blocks.items()}
    tags = {"?" if child in apart else child.tag for child in children.values()}
    return Slot(children, tags.pop(), slot) if len(tags) == 1 and "?" not in tags else None


def _is_plain(slot: Slot) -> bool:
    """Whether there is no field to find below: no text at all, or only a writer's paragraphs."""
    blocks = slot.blocks.values()
    if slot.tag in ("p", "pre") and slot.parent and all(block.direct_size > L.plain_paragraph for block in blocks):
        return True
    return not any(block.size or block.unlinked_size or block.has_time for block in blocks)


def _ends(children: Sequence[Block]) -> Sequence[Block]:
    """The middle of a long list of children is a writer's paragraphs."""
    return (
        children
        if len(children) <= 2 * L.edge_children
        else [*children[: L.edge_children], *children[-L.edge_children :]]
    )


def _columns(rows: dict[int, list[Block]]) -> list[dict[int, Block]]:
    """Match up the children of one tag: by position if every box has as many, else by class and id."""
    if len(set(map(len, rows.values()))) == 1:
        return [dict(zip(rows, column, strict=True)) for column in zip(*rows.values(), strict=True)]
    named = {
        number: tuple([_names(child.classes, child.id_stem) for child in children]) for number, children in rows.items()
    }
    layouts = Counter(named.values())  # most posts have one of a few
    spread: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    for layout, count in layouts.items():
        for name, times in Counter(chain.from_iterable(layout)).items():
            spread[name] += count
            repeats[name] += count * times
    keys = {layout: _column_keys(layout, spread, repeats) for layout in layouts}
    columns: dict[Hashable, dict[int, Block]] = defaultdict(dict)
    for number, children in rows.items():
        for child, key in zip(children, keys[named[number]], strict=True):
            columns[key][number] = child
    return list(columns.values())


def _column_keys(layout: Sequence[_Names], spread: Counter[str], repeats: Counter[str]) -> list[Hashable]:
    """For each child of a box, the name that most boxes share, and its place among those of that name."""
    names = [max(own, key=lambda name: (spread[name], -repeats[name]), default="") for own in layout]
    return [(name, names[:place].count(name)) for place, name in enumerate(names)]


@lru_cache(maxsize=1024)
def _names(classes: str, id_stem: str) -> _Names:
    """Posts take turns at row1 and row2, so a class also counts without its number."""
    names = classes.split()
    names += [name[:-1] for name in names if name[-1] in "012"]
    return (*names, f"#{id_stem}") if id_stem else tuple(names)
