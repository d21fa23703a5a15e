"""How much running text each line and each block of a page holds, and how far the markup lets it count."""

import re
from collections import defaultdict
from itertools import accumulate

from webie.auto.article.headline import Headline
from webie.auto.article.trim import is_legal
from webie.auto.article.vocabulary import any_of, pattern
from webie.page.blocks import Block, Line, PageBlocks
from webie.page.roles import (
    AUTHOR,
    BODY,
    BOILERPLATE,
    CAPTION,
    COLUMN,
    COMMENT,
    CONTENT,
    CRUMBS,
    HEADING,
    HIDDEN,
    LEGAL,
    TIME,
    TITLE,
)

DOUBTED = BOILERPLATE | COLUMN | COMMENT | CRUMBS | CAPTION | HIDDEN
PARAGRAPHS = frozenset("p li ul ol dl dd dt blockquote pre h1 h2 h3 h4 h5 h6 tr tbody".split())
_RESPONSES = pattern(rf"\W*{any_of('responses')}\W*")
_STAMP = re.compile(r"\d:\d\d|\d{4}[-/.年]\d|\d,? 20\d\d|\d \w+ ago|\d\s?\w\w?前")
_LOOSE_STAMP = pattern(
    rf"{_STAMP.pattern}|\d[-/.月]\d|\d\s?[dhmwy]\b|\bago\b|\b(?:19|20)\d\d\b|刚刚|[昨前今]天|yesterday"
)
_SENTENCE = re.compile(r"[，。！？；、…।،]|[.,!?;](?:\s|$|[\"”’)])")


def prose_in(line: Line) -> float:
    """The size of a line's running text: nothing for a link or a label, little for words with no punctuation."""
    if line.linked > 0.6 or (line.size < 12 and line.block.tag != "td"):
        return 0.0
    size = line.size * (1 - line.linked)
    if line.block.roles & HEADING:
        return size * 0.3
    return size if _SENTENCE.search(line.text) else size * (0.3 if size < 150 else 0.7)


def in_named_body(block: Block) -> bool:
    """Whether a block, or one close around it, has a name kept for an article's text."""
    return block.within(BODY)


class TextDensity:
    def __init__(self, page: PageBlocks, headline: Headline | None, *, live: bool) -> None:
        self.page = page
        self.lines = page.lines
        self.top = headline.start if headline else -1
        self.trust: list[float] = []  # by block
        self.containers: list[Block] = []  # by block: the nearest one around it that is more than a paragraph
        self.values = [prose_in(line) for line in self.lines]
        if headline:
            self.values[headline.start : headline.end] = [0.0] * (headline.end - headline.start)
        self._sums = [0.0, *accumulate(self.values)]
        self._shapes: dict[Block, tuple[str, ...]] = {}
        self._judge_boxes()
        self._sizes = [0, *accumulate(line.size for line in self.lines)]
        self._linked = [0.0, *accumulate(line.size * line.linked for line in self.lines)]
        self._discount_notices()
        self.responses = self._find_responses()  # the line where the readers' comments start
        self._records: set[int] = set()  # the lines of blocks that repeat, each with a time
        if not live:
            self._discount_responses()
        self._sums = [0.0, *accumulate(self.values)]
        trusted = (value * self.trust[line.block.start] for value, line in zip(self.values, self.lines, strict=True))
        self._trusted = [0.0, *accumulate(trusted)]

    def _judge_boxes(self) -> None:
        trust, containers = self.trust, self.containers
        for block in self.page.blocks:
            parent, roles = block.parent, block.roles
            if parent is None or not block.tag:
                trust.append(1.0)
                containers.append(block)
                continue
            # A name such as "with-sidebar-layout" on a block around the headline says nothing against it.
            doubted = (roles & DOUBTED or (roles & AUTHOR and block.height < 6)) and not block.has_line(self.top)
            trust.append(trust[parent.start] * self._doubt(block) if doubted else trust[parent.start])
            paragraph = block.tag in PARAGRAPHS or (block.height <= 1 and not roles & BODY)
            containers.append(containers[parent.start] if paragraph else block)

    def _doubt(self, block: Block) -> float:
        if block.roles & COMMENT:
            return 0.1 if block.roles & BODY else 0.02
        if block.roles & LEGAL:
            return 0.05
        if block.tag in ("aside", "footer"):
            return 0.15
        if (
            block.roles & DOUBTED == COLUMN
            and self.between(block.first_line, block.end_line) > 0.4 * self._sums[-1] > 400
        ):
            return 0.9
        if (
            block.roles & DOUBTED == BOILERPLATE
            and self.between(block.first_line, block.end_line) > 0.6 * self._sums[-1] > 2400
        ):
            return 0.6
        return 0.8 if block.roles & BODY else 0.4 if block.roles & (CONTENT | HIDDEN) else 0.15

    def _discount_notices(self) -> None:
        """A legal notice is no text, and nor is the rest of a small block that opens with one or is mostly one."""
        for number, line in enumerate(self.lines):
            if not self.values[number] or self.trust[line.block.start] < 0.1:
                continue
            block = self.containers[line.block.start]
            large = block.height > 8
            if (not large or block.has_line(self.top) or block.parent is None) and is_legal(line.text):
                self.values[number] = 0.0
                if large or block.has_line(self.top) or block.roles & BODY:
                    continue
                if number == block.first_line or (self.size(block) < 3 * line.size and not block.roles & CONTENT):
                    self.values[block.first_line : block.end_line] = [
                        value * 0.05 for value in self.values[block.first_line : block.end_line]
                    ]

    def _find_responses(self) -> int:
        for number in range(self.top + 1, len(self.lines)):
            line = self.lines[number]
            if len(line.text) < 120 and not line.linked and _RESPONSES.fullmatch(line.text):
                heading = line.block.within(HEADING | TITLE, 2)
                if heading and not in_named_body(line.block) and self.between(self.top + 1, number) > 30:
                    return number
        return len(self.lines)

    def _discount_responses(self) -> None:
        """Comments whose markup does not name them: what follows their heading, and like blocks with a time each."""
        records: dict[tuple[str, ...], set[Block]] = defaultdict(set)
        for number in range(self.top + 1, len(self.lines)):
            line = self.lines[number]
            if len(line.text) < 60 and self.trust[line.block.start] > 0.1 and _STAMP.search(line.text):
                near = (
                    block for block in self.containers[line.block.start].ancestors(3) if block.first_line > self.top
                )
                block = next(
                    (block for block in near if self.between(block.first_line, block.end_line) > line.size), None
                )
                if block and self.between(self.top + 1, block.first_line) > 30 and not in_named_body(block):
                    records[self.shape(block)].add(block)
        numbers = {
            n
            for n in range(self.responses, len(self.lines))
            if self.values[n] and not in_named_body(self.lines[n].block)
        }
        reached = 0
        for block in sorted(
            (block for like in records.values() if len(like) > 1 for block in like), key=lambda b: b.start
        ):
            self._records.update(range(max(block.first_line, reached), block.end_line))
            reached = max(reached, block.end_line)
        for number in numbers | self._records:
            self.values[number] *= 0.03

    def is_response(self, number: int) -> bool:
        return number >= self.responses or number in self._records

    def hints_at_comments(self, start: int) -> bool:
        """Whether anything from this line on may be a comment."""
        return any(map(self._may_be_comment, range(start, len(self.lines))))

    def _may_be_comment(self, number: int) -> bool:
        line = self.lines[number]
        if number in self._records and self.values[number]:
            # A teaser has a time and a summary too, but its headline is a link.
            return self.link_share(self.containers[line.block.start]) < 0.3
        doubted = self.trust[line.block.start] <= 0.1
        named = [block for block in line.block.ancestors(12) if block.roles & COMMENT] if doubted else []
        if not line.linked and any(block.tag in ("li", "article") and block.height > 1 for block in named):
            return True
        placed = bool(named) or 0 < number - self.responses < 12
        return placed and len(line.text) < 120 and bool(line.block.roles & TIME or _LOOSE_STAMP.search(line.text))

    def size(self, block: Block) -> int:
        return self._sizes[block.end_line] - self._sizes[block.first_line]

    def link_share(self, block: Block) -> float:
        size = self.size(block)
        return (self._linked[block.end_line] - self._linked[block.first_line]) / size if size else 0.0

    def between(self, start: int, end: int) -> float:
        return self._sums[end] - self._sums[start]

    def trusted_between(self, start: int, end: int) -> float:
        return self._trusted[end] - self._trusted[start]

    def paragraph_class(self, number: int) -> str | None:
        """The class of the paragraph that a line is in."""
        block = next((block for block in self.lines[number].block.ancestors(3) if block.breaks_line), None)
        return block.element.attr("class") if block and block.end - block.start == 1 else None

    def shape(self, block: Block) -> tuple[str, ...]:
        """What the blocks of one split body share: their tags, up to and with the nearest class."""
        if block not in self._shapes:
            tags, name = [], ""
            for near in block.ancestors(3):
                tags.append(near.tag)
                if name := (near.element.attr("class") or "").strip():
                    break
            self._shapes[block] = (*tags, name)
        return self._shapes[block]
