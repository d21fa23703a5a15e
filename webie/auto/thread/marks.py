"""A post's id and floor."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from webie.auto.thread.groups import Record
from webie.auto.thread_words import ADDRESSES, floor_in
from webie.page import Element
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import (
    ICON,
    USER_FACT,
    roles_of,
)

_NUMBERED = re.compile(r"(\D{0,40})(\d{1,20})(?:[_-][a-z]+)?")
_ID_ATTRIBUTES = ("id", "name", "data-post-id", "data-pid", "data-comment-id", "data-cid", "data-id")


@dataclass(frozen=True, slots=True)
class Mark:
    value: str
    block: Block
    attribute: str | None = None


def post_ids(page: PageBlocks, records: list[Record]) -> dict[Record, Mark]:
    """The number that each box's ids repeat most, if it differs from box to box."""
    columns: dict[tuple[str, str], dict[Record, Mark]] = defaultdict(dict)
    for record in records:
        for block, attribute in _carriers(page, record):
            if (match := _NUMBERED.fullmatch(block.attr(attribute))) and not roles_of(match[1]) & (ICON | USER_FACT):
                columns[attribute, match[1]].setdefault(record, Mark(match[2], block, attribute))
    usable = [
        column
        for column in columns.values()
        if len(column) > 0.7 * len(records) and len({mark.value for mark in column.values()}) > 0.7 * len(column)
    ]
    support = Counter((record, mark.value) for column in usable for record, mark in column.items())

    def merit(column: dict[Record, Mark]) -> tuple[bool, int]:
        record, mark = next(reversed(column.items()))
        return not _counts_places(column), support[record, mark.value]

    # Taken for an id, a place on the page would make one post of two.
    best = max(usable, key=merit, default={})
    return best if best and merit(best) >= (False, 2) else {}


def _counts_places(column: dict[Record, Mark]) -> bool:
    numbers = [int(mark.value) for mark in column.values()]
    return numbers[0] < 2 or (len(numbers) > 2 and numbers[0] < 2000 and all(b - a == 1 for a, b in pairwise(numbers)))


def _carriers(page: PageBlocks, record: Record) -> list[tuple[Block, str]]:
    box = record.box
    opening = page.blocks[box.start : min(box.start + 4, box.end)]
    spine = [block for block in record.body.block.ancestors(12) if box.holds(block)]
    elements = [(block, block.node) for block in opening if isinstance(block.node, Element) and block.tag != "img"]
    found = [(block, name) for block, element in elements for name in _ID_ATTRIBUTES if element.attr(name)]
    return found + [(block, "id") for block in reversed(spine) if block.id]


def floor_of(page: PageBlocks, record: Record) -> Mark | None:
    body = record.body
    before = page.blocks[record.box.start : body.block.start][-200:]
    after = page.blocks[body.block.end : min(record.box.end, body.block.end + 60)]
    named = None
    for leaf in before + after:
        if leaf.text and leaf.size < 16 and leaf.parent:
            block = leaf.link if leaf.link and leaf.link.size < 16 else leaf.parent
            text = page.text(block) if block.size < 16 else leaf.text
            if text.isdecimal() and leaf is not leaf.line[-1]:  # the unit may stand outside the number's element
                text += leaf.line[leaf.line.index(leaf) + 1].text
            if (floor := floor_in(text)) is not None:
                if any(map(str.isdigit, text)):
                    return Mark(str(floor), block)
                if leaf.link and not named:  # the same word, unlinked, badges all of the starter's posts
                    named = Mark(str(floor), block)
    return named


def quoted_post(page: PageBlocks, record: Record) -> Mark | None:
    """The id of the post that the first quote links to."""
    for quote in record.body.quotes[:1]:
        for block in page.blocks[quote.start : min(quote.end, quote.start + 20)]:
            if block.tag == "a" and (match := ADDRESSES["quoted_post"].search(block.attr("href"))):
                return Mark(match[1], block, "href")
    return None
