"""Text density: how much running text each line and block holds, and how far the markup lets it count."""

import re
from collections import defaultdict
from itertools import accumulate

from webie.auto.article.trim import is_furniture, is_legal
from webie.auto.fields.title import Headline
from webie.auto.records.find import own_boxes
from webie.auto.weights import tables
from webie.auto.words import any_of, pattern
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
from webie.text.times import looks_like_time

W, L = tables("density")
DOUBTED = BOILERPLATE | COLUMN | COMMENT | CRUMBS | CAPTION | HIDDEN
PARAGRAPHS = frozenset("p li ul ol dl dd dt blockquote pre h1 h2 h3 h4 h5 h6 tr tbody".split())
_RESPONSES = pattern(rf"\W*{any_of('responses')}\W*")
_DIGIT = re.compile(r"\d")
_PUNCTUATION = re.compile(r"[，。！？；、…।،.,!?;](?:(?<![.,!?;])|[\s\"”’)]|$)")


def prose_in(line: Line) -> float:
    """The size of a line's running text: nothing for a link or a label, little for words with no punctuation."""
    if line.linked > W.mostly_linked or (line.size < L.shortest_prose and line.block.tag != "td"):
        return 0.0
    size = line.size * (1 - line.linked)
    if line.block.roles & HEADING:
        return size * W.heading
    if _PUNCTUATION.search(line.text):
        return size
    return size * (W.unpunctuated if size < L.long_line else W.long_unpunctuated)


class TextDensity:
    """The prose of each line (`values`) and the trust in each block, given the headline."""

    def __init__(self, page: PageBlocks, headline: Headline | None) -> None:
        self.page, self.lines = page, page.lines
        self.top = headline.lines.start if headline else -1
        self.values = [prose_in(line) for line in self.lines]
        for number in (*headline.lines, *_byline_lines(page, headline)) if headline else ():
            self.values[number] = 0.0
        self._sums = [0.0, *accumulate(self.values)]
        self._sizes = [0, *accumulate([line.size for line in self.lines])]
        self._linked = [0.0, *accumulate([line.size * line.linked for line in self.lines])]
        self._shapes: dict[Block, tuple[str, ...]] = {}
        self.trust = [1.0] * len(page.blocks)
        self.containers = [page.blocks[0]] * len(page.blocks)  # the nearest block around each that is no mere paragraph
        self._judge_blocks()
        self._discount_notices()
        self.responses = self._find_responses()  # the line where the readers' comments start
        self._records: set[int] = set()  # the lines of blocks that repeat, each with a time
        self._discount_responses()
        self._sums = [0.0, *accumulate(self.values)]
        trusted = [value * self.trust[line.block.start] for value, line in zip(self.values, self.lines, strict=True)]
        self._trusted = [0.0, *accumulate(trusted)]

    def _judge_blocks(self) -> None:
        trust, containers = self.trust, self.containers
        for block in self.page.blocks:
            if not block.tag or (parent := block.parent) is None:
                continue
            roles, height, at = block.roles, block.end_line - block.first_line, block.start
            trust[at] = trust[parent.start]
            # A name such as "with-sidebar-layout" on a block around the headline says nothing against it.
            is_doubted = roles and (roles & DOUBTED or (roles & AUTHOR and height < L.tallest_byline))
            if is_doubted and not block.has_line(self.top):
                trust[at] *= self._trust_in(block)
            is_paragraph = (height <= 1 and not roles & BODY) or block.tag in PARAGRAPHS
            containers[at] = containers[parent.start] if is_paragraph else block

    def _trust_in(self, block: Block) -> float:
        roles, total = block.roles, self._sums[-1]
        if roles & COMMENT:
            return W.comment_named_body if roles & BODY else W.comment
        if roles & LEGAL:
            return W.legal
        if block.tag in ("aside", "footer"):
            return W.boilerplate
        if roles & DOUBTED == COLUMN and self.of(block) > W.main_column_share * total > L.main_column:
            return W.main_column
        return W.named_body if roles & BODY else W.named_content if roles & (CONTENT | HIDDEN) else W.boilerplate

    def _discount_notices(self) -> None:
        """A button or a legal notice is no text, nor is the rest of a small block that opens with a notice."""
        for number, line in enumerate(self.lines):
            if not self.values[number] or self.trust[line.block.start] < W.distrusted:
                continue
            block = self.containers[line.block.start]
            is_wide = block.has_line(self.top) or block.parent is None
            if block.height > L.tallest_notice and not is_wide:
                continue
            if is_furniture(line.text):
                self.values[number] = 0.0
            elif is_legal(line.text):
                self.values[number] = 0.0
                is_mostly = line.size > W.notice_share * self.size(block)
                if not is_wide and (number == block.first_line or is_mostly):
                    for other in range(block.first_line, block.end_line):
                        self.values[other] *= W.legal

    def _find_responses(self) -> int:
        for number, line in enumerate(self.lines[self.top + 1 :], self.top + 1):
            is_heading = not line.linked and len(line.text) < L.longest_byline and line.block.within(HEADING | TITLE, 2)
            is_responses = is_heading and _RESPONSES.fullmatch(line.text) and not line.block.within(BODY)
            if is_responses and self.between(self.top + 1, number) > L.least_text:
                return number
        return len(self.lines)

    def _discount_responses(self) -> None:
        """Comments whose markup does not name them: what follows their heading, and like blocks with a time each."""
        columns: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, line in enumerate(self.lines[self.top + 1 :], self.top + 1):
            is_short = len(line.text) < L.longest_date
            if is_short and self.trust[line.block.start] > W.distrusted and _DIGIT.search(line.text):
                columns[self.shape(line.block)].append(number)
        for numbers in (numbers for numbers in columns.values() if len(numbers) > 1):
            column = {self.lines[n].block: n for n in numbers if looks_like_time(self.lines[n].text)}
            boxes = [
                box
                for anchor, box in own_boxes(column).items()
                if self.of(box) > self.values[column[anchor]] and box.height > 1 and not box.within(BODY)
                if box.first_line > self.top and self.between(self.top + 1, box.first_line) > L.least_text
            ]
            for box in boxes if len(boxes) > 1 else ():
                self._records.update(range(box.first_line, box.end_line))
        below = range(self.responses, len(self.lines))
        for number in self._records.union(n for n in below if self.values[n] and not self.lines[n].block.within(BODY)):
            self.values[number] *= W.response

    def is_comment(self, number: int, text: range) -> bool:
        block = self.lines[number].block
        around = block.ancestors(L.comment_levels) if self.trust[block.start] < 1 else ()
        is_named = any(above.roles & COMMENT and not above.has_line(text.start) for above in around)
        return is_named or number >= self.responses or number in self._records

    def may_be_comment(self, number: int) -> bool:
        line = self.lines[number]
        if number in self._records and self.values[number]:
            # A teaser has a time and a summary too, but its headline is a link.
            return self.link_share(self.containers[line.block.start]) < W.linked_in_comment
        around = line.block.ancestors(L.comment_levels) if self.trust[line.block.start] <= W.distrusted else ()
        named = [block for block in around if block.roles & COMMENT]
        if not line.linked and any(block.tag in ("li", "article") for block in named):
            return True
        is_placed = bool(named) or 0 < number - self.responses < L.first_comment_lines
        return (
            is_placed
            and len(line.text) < L.longest_byline
            and bool(line.block.roles & TIME or looks_like_time(line.text))
        )

    def size(self, block: Block) -> int:
        return self._sizes[block.end_line] - self._sizes[block.first_line]

    def link_share(self, block: Block) -> float:
        size = self.size(block)
        return (self._linked[block.end_line] - self._linked[block.first_line]) / size if size else 0.0

    def of(self, block: Block) -> float:
        return self._sums[block.end_line] - self._sums[block.first_line]

    def between(self, start: int, end: int) -> float:
        return self._sums[end] - self._sums[start]

    def trusted_between(self, start: int, end: int) -> float:
        return self._trusted[end] - self._trusted[start]

    def shape(self, block: Block) -> tuple[str, ...]:
        """What the blocks of one split body share: their tags, up to and with the nearest class."""
        if block not in self._shapes:
            tags = []
            for near in block.ancestors(L.shape_levels):
                tags.append(near.tag)
                if near.classes:
                    break
            self._shapes[block] = (*tags, near.classes)
        return self._shapes[block]


def _byline_lines(page: PageBlocks, headline: Headline) -> range:
    """The line that dates the headline, unless that is the first paragraph of the text."""
    if headline.byline is None or page.lines[headline.byline].block.within(BODY):
        return range(0)
    return range(headline.byline, headline.byline + 1)
