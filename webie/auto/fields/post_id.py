"""The post id and floor fields."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from webie.auto.weights import tables
from webie.auto.words import floor_in, mentions
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import ICON, USER_FACT, roles_of

W, L = tables("post_id")
_NUMBERED = re.compile(r"(\D{0,40})(\d{1,20})(?:[_-][a-z]+)?")
_ENTRY_ID = re.compile(r"(?:post|entry|article|node)-(\d{1,20})")
_ID_ATTRIBUTES = ("id", "name", "data-post-id", "data-pid", "data-comment-id", "data-cid", "data-id")


@dataclass(slots=True)
class Number:
    """An id or a floor, and where it was read."""

    value: str
    block: Block
    attribute: str | None = None


def entry_id(body: Block) -> str | None:
    """The number that a blog engine puts in the id of the element around an entry."""
    return next(
        (found[1] for block in body.ancestors(L.entry_levels) if (found := _ENTRY_ID.fullmatch(block.id))), None
    )


def post_ids(page: PageBlocks, bodies: dict[Block, Block]) -> dict[Block, Number]:
    """For the box of each post, given its body: the number that its ids repeat most, if it differs from box to box."""
    columns: dict[tuple[str, str], dict[Block, Number]] = defaultdict(dict)
    for box, body in bodies.items():
        opening = [block for block in page.within(box)[: L.opening_blocks] if block.tag not in ("", "img")]
        spine = [block for block in body.ancestors(L.body_levels) if box.holds(block) and block.id]
        places = [(block, name) for block in opening for name in _ID_ATTRIBUTES if block.element.attr(name)]
        for block, name in places + [(block, "id") for block in reversed(spine)]:
            if (match := _NUMBERED.fullmatch(block.attr(name))) and not roles_of(match[1]) & (ICON | USER_FACT):
                columns[name, match[1]].setdefault(box, Number(match[2], block, name))
    usable = [
        column
        for column in columns.values()
        if len(column) > W.most * len(bodies) and len({each.value for each in column.values()}) > W.most * len(column)
    ]
    support = Counter((box, number.value) for column in usable for box, number in column.items())

    def merit(column: dict[Block, Number]) -> tuple[bool, int]:
        box, number = next(reversed(column.items()))
        return not _counts_places(column), support[box, number.value]

    # Taken for an id, a place on the page would make one post of two.
    best = max(usable, key=merit, default={})
    return best if best and merit(best) > (False, 1) else {}


def _counts_places(column: dict[Block, Number]) -> bool:
    numbers = [int(number.value) for number in column.values()]
    steps = [after - before for before, after in pairwise(numbers)]
    return numbers[0] <= 1 or (len(steps) > 1 and numbers[0] < L.highest_place and set(steps) == {1})


def floor_of(page: PageBlocks, box: Block, body: Block) -> Number | None:
    before = page.blocks[max(box.start, body.start - L.before_body) : body.start]
    named = None
    for leaf in before + page.blocks[body.end : min(box.end, body.end + L.after_body)]:
        if leaf.text and leaf.size < L.longest_floor and leaf.parent:
            block = leaf.link if leaf.link and leaf.link.size < L.longest_floor else leaf.parent
            text = page.text(block) if block.size < L.longest_floor else leaf.text
            if text.isdecimal() and leaf is not leaf.line[-1]:  # the unit may stand outside the number's element
                text += leaf.line[leaf.line.index(leaf) + 1].text
            if (floor := floor_in(text)) is not None:
                if any(map(str.isdigit, text)):
                    return Number(str(floor), block)
                if leaf.link and not named:  # the same word, unlinked, badges all of the starter's posts
                    named = Number(str(floor), block)
    return named


def quoted_post(page: PageBlocks, quote: Block) -> Number | None:
    """The id of the post that a quote links to."""
    links = (block for block in page.within(quote)[: L.quote_head] if block.tag == "a")
    return next(
        (Number(found[1], link, "href") for link in links if (found := mentions("quoted_post", link.attr("href")))),
        None,
    )
