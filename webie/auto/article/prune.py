"""Which parts of the body's block are not the article."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from operator import attrgetter

from webie.auto.article.people import HAS_HAN
from webie.auto.article.prose import DOUBTED, PARAGRAPHS, TextDensity
from webie.page.blocks import Block
from webie.page.roles import AUTHOR, BOILERPLATE, CAPTION, COMMENT, HIDDEN, PICTURE, TIME

_ADDRESS = re.compile(r"https?://|www\.|pic\.twitter|^[@#]")
_QUOTED = "blockquote, table, pre"
_WIDGET = "input, button, textarea, select, h2 > a, h3 > a, h4 > a, a > h2, a > h3, a > h4"
_LARGEST_WIDGET = 250  # blocks
_LARGEST_TEASER = 500
_SMALLEST_CARD, _MOSTLY_CARDS = 200, 0.35
_LONGEST_CAPTION, _LONGEST_BYLINE = 350, 120
_OPENING = 90  # a line with this much prose is no byline


@dataclass(slots=True)
class Body:
    block: Block
    dropped: list[Block]
    span: range  # from its first line of running text to its last


class Pruner:
    def __init__(self, prose: TextDensity, body: Block, core: Block) -> None:
        self.prose = prose
        self.body = body
        self.core = core
        self.total = prose.between(body.first_line, body.end_line)
        self.mostly_links = prose.link_share(body) > 0.4
        self.spine = self._spine()
        self._carded = 0.0  # the prose dropped for its linked heading or its button
        self._keeps_cards = False

    def _spine(self) -> set[Block]:
        """The core, the blocks like it that hold text, and all that lead to them."""
        prose, shape = self.prose, self.prose.shape(self.core)
        numbers = range(max(self.body.first_line, prose.top + 1), self.body.end_line) if shape[-1] else ()
        containers = {prose.containers[prose.lines[n].block.start] for n in numbers if prose.values[n]}
        alike = [block for block in containers if prose.shape(block) == shape and prose.trust[block.start] > 0.02]
        spine: set[Block] = set()
        for part in (self.core, *alike):
            block: Block | None = part
            while block and block not in spine and self.body.holds(block):
                spine.add(block)
                block = block.parent
        return spine

    def prune(self) -> Body:
        body = self._pruned()
        if self._carded > _MOSTLY_CARDS * self.total:  # a list of products or places: the cards are the article
            self._keeps_cards = True
            return self._pruned()
        return body

    def _pruned(self) -> Body:
        blocks, body = self.prose.page.blocks, self.body
        dropped = []
        gone: set[int] = set()
        index = body.start + 1
        figure_end = 0  # up to here the blocks are in a wrapper of pictures and their captions
        while index < body.end:
            block = blocks[index]
            if not block.tag:
                index += 1
                continue
            captioned = block.roles & DOUBTED == CAPTION or index < figure_end or self._is_figure(block)
            if captioned and block not in self.spine and not block.roles & BOILERPLATE and self._holds_picture(block):
                figure_end = max(figure_end, block.end) if self.prose.size(block) < self.total / 2 else figure_end
                index += 1
            elif block not in self.spine and (index < figure_end or self._is_aside(block)):
                dropped.append(block)
                gone.update(
                    n for n in range(block.first_line, block.end_line) if block.holds(self.prose.lines[n].block)
                )
                index = block.end
            else:
                index += 1
        values = self.prose.values
        kept = [number for number in range(body.first_line, body.end_line) if values[number] and number not in gone]
        if not kept:
            return Body(body, dropped, range(body.first_line, body.end_line))
        return Body(body, dropped, range(next((n for n in kept[:8] if values[n] > _OPENING), kept[0]), kept[-1] + 1))

    def _holds_picture(self, block: Block) -> bool:
        images = self.prose.page.images
        at = bisect_left(images, block.start, key=attrgetter("start"))
        return at < len(images) and block.holds(images[at])

    def _is_aside(self, block: Block) -> bool:
        prose, roles = self.prose, block.roles
        if block.first_line == block.end_line:
            return bool(roles & (BOILERPLATE | COMMENT))
        if roles & COMMENT and block.element.closest("pre, code"):
            return False
        if not block.breaks_line and not block.holds(prose.lines[block.first_line].block):
            return self._is_inline_aside(block)
        share = prose.between(block.first_line, block.end_line) / (self.total or 1)
        if roles & (COMMENT | HIDDEN) or (block.first_line >= prose.responses and share < 0.3):
            return True
        if share > 0.5:
            return False
        if (
            block.tag == "header"
            and block.has_line(prose.top)
            and prose.between(block.first_line, block.end_line) < _OPENING
        ):
            return True
        if block.end_line <= prose.top + 1 and prose.between(self.body.first_line, prose.top) < 0.3 * self.total:
            return True
        if roles & (DOUBTED | AUTHOR) or (roles & TIME and prose.size(block) < 100) or self._is_byline(block):
            return not self._is_quotation(block)
        return block.breaks_line and self._points_away(block, share)

    def _is_byline(self, block: Block) -> bool:
        """The line under the headline, with a time among its fields."""
        if (
            not 0 <= self.prose.top == block.first_line - 1 == block.end_line - 2
            or self.prose.size(block) > _LONGEST_BYLINE
        ):
            return False
        return block.tag != "p" and any(part.roles & TIME for part in self.prose.page.blocks[block.start : block.end])

    def _is_figure(self, block: Block) -> bool:
        """A picture and a line or two, in a block named for the picture. Chinese articles count captions as text."""
        if not block.roles & PICTURE or not 0 < block.height <= 3 or block.tag in PARAGRAPHS:
            return False
        text = self.prose.lines[block.first_line].text
        return self.prose.size(block) < _LONGEST_CAPTION and not HAS_HAN.search(text) and self._holds_picture(block)

    def _is_inline_aside(self, block: Block) -> bool:
        """Part of a line: a credit, a button or a card that opens under the pointer."""
        if block.roles & BOILERPLATE and block.tag != "a":
            inner = [child for child in block.children if child.tag]
            wraps_card = len(inner) > 1 and inner[0].tag == "a" and inner[1].roles & BOILERPLATE
            return not wraps_card  # a card's wrapper holds the words that open it as well
        return bool(block.roles & (CAPTION | HIDDEN))

    def _is_quotation(self, block: Block) -> bool:
        """An embedded post, whatever its wrapper is called."""
        inner = self.prose.page.blocks[block.start : min(block.end, block.start + 4)]
        return block.tag != "aside" and any(b.tag == "blockquote" and b.element.select_one("a[href]") for b in inner)

    def _is_section(self, block: Block) -> bool:
        """A part of the article under a linked heading, as in a list of products, is in plain paragraphs."""
        return sum(len(p.text) for p in block.element.select("p")) > _LARGEST_TEASER * max(
            1, len(block.element.select("h2, h3, h4"))
        ) and not block.element.select_one("input, textarea, iframe")

    def _points_away(self, block: Block, share: float) -> bool:
        """A list of links, a teaser or a form."""
        links = self.prose.link_share(block)
        if block.tag in ("li", "td", "tr", "table") or self.mostly_links:
            return False
        if block.height == 1 and links > 0.6:
            line = self.prose.lines[block.first_line]
            if block.tag in PARAGRAPHS and block.tag not in ("ul", "ol"):
                return links > 0.85 and line.size > 24 and not _ADDRESS.search(line.text)
            return not _ADDRESS.search(line.text)
        if links > 0.6:
            return True
        if block.tag in PARAGRAPHS or share > 0.2 or block.end - block.start > _LARGEST_WIDGET:
            return False
        if self.prose.between(block.first_line, block.end_line) > _LARGEST_TEASER and self._is_section(block):
            return False
        if block.element.select_one(_QUOTED):
            return False
        if links > 0.35 and block.height > 1:
            return True
        if block.element.select_one(_WIDGET) is None:
            return False
        held = self.prose.between(block.first_line, block.end_line)
        if held < _SMALLEST_CARD:
            return True
        self._carded += held
        return not self._keeps_cards
