"""Record alignment: lays like boxes over one another, to compare what stands in the same place in each."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass

from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import (
    TEXT,
)

W, L = tables("align")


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
    widths = set(map(len, rows.values()))
    if widths == {1}:
        return [{number: children[0] for number, children in rows.items()}]
    if len(widths) == 1 and not _shifted(rows):
        return [dict(zip(rows, column, strict=True)) for column in zip(*rows.values(), strict=True)]
    spread = Counter(
        name for children in rows.values() for name in {name for child in children for name in _names(child)}
    )
    repeats = Counter(name for children in rows.values() for child in children for name in _names(child))
    columns: dict[Hashable, dict[int, Block]] = defaultdict(dict)
    for number, children in rows.items():
        seen: dict[str, int] = {}
        names = [max(_names(child), key=lambda name: (spread[name], -repeats[name]), default="") for child in children]
        if (
            len(own := set(names) - {""}) == 1
            and names.count(turn := own.pop()) > 1
            and spread[turn] < W.most_rows * len(rows)
        ):
            names = [name and "*" for name in names]  # one class on all rows only tells odd posts from even ones
        for child, name in zip(children, names, strict=True):
            seen[name] = place = seen.get(name, 0) + 1
            columns[name, place][number] = child
    return list(columns.values())


def _names(block: Block) -> list[str]:
    """Posts take turns at row1 and row2, so a class also counts without its number."""
    names = block.classes.split()
    names += [name[:-1] for name in names if name[-1] in "012"]
    return [*names, f"#{block.id_stem}"] if block.id else names


def _shifted(rows: dict[int, list[Block]]) -> bool:
    """Whether some class stands at different positions in different boxes."""
    layouts = {tuple(child.classes for child in children) for children in rows.values()}
    places: dict[str, list[int]] = {}
    for layout in layouts:
        for name in set(layout):
            here = [place for place, other in enumerate(layout) if other == name]
            if places.setdefault(name, here) != here:
                return True
    return False
