"""Boilerplate removal: which blocks inside the body are not the article."""

import re
from dataclasses import dataclass

from webie.auto.article.body import FILE
from webie.auto.article.density import DOUBTED, PARAGRAPHS, TextDensity
from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import AUTHOR, BOILERPLATE, CAPTION, CODE, COMMENT, HIDDEN, PICTURE, TIME
from webie.text.normalize import HAS_HAN

W, L = tables("boilerplate")
_ADDRESS = re.compile(r"https?://|www\.|pic\.twitter|^[@#]")
_WIDGET = "input, button, textarea, select, h2 > a, h3 > a, h4 > a, a > h2, a > h3, a > h4"


@dataclass(slots=True)
class Body:
    """The block of an article's text, and what in it is left out."""

    block: Block
    dropped: list[Block]
    span: range  # from its first line of running text to its last


class Pruner:
    """Finds the boilerplate in one body. `core` is the block of its main text."""

    def __init__(self, density: TextDensity, body: Block, core: Block) -> None:
        self.density, self.body = density, body
        self.total = density.of(body)
        self.is_mostly_links = density.link_share(body) > W.linked_body
        self.spine = self._spine(core)

    def _spine(self, core: Block) -> set[Block]:
        """The core, the blocks like it that hold text, and all that lead to them."""
        density, shape = self.density, self.density.shape(core)
        numbers = range(max(self.body.first_line, density.top + 1), self.body.end_line) if shape[-1] else ()
        containers = {density.containers[density.lines[n].block.start] for n in numbers if density.values[n]}
        alike = [each for each in containers if density.shape(each) == shape]
        return {above for block in (core, *alike) for above in block.ancestors() if self.body.holds(above)}

    def prune(self) -> Body:
        density, body = self.density, self.body
        dropped = []
        gone: set[int] = set()
        skip_to = figure_end = 0  # up to the latter, the blocks are in a wrapper of pictures and their captions
        for block in density.page.within(body):
            if not block.tag or block.start < skip_to or block in self.spine:
                continue
            is_captioned = block.roles & DOUBTED == CAPTION or block.start < figure_end or self._is_figure(block)
            if block.roles & CODE:
                skip_to = block.end
            elif (
                is_captioned
                and not block.roles & BOILERPLATE
                and (block.tag == "img" or block.node.select_one("img") is not None)
            ):
                figure_end = max(figure_end, block.end) if density.size(block) < self.total / 2 else figure_end
            elif block.start < figure_end or self._is_boilerplate(block):
                dropped.append(block)
                gone.update(n for n in range(block.first_line, block.end_line) if block.holds(density.lines[n].block))
                skip_to = block.end
        kept = [
            number for number in range(body.first_line, body.end_line) if density.values[number] and number not in gone
        ]
        if not kept:
            return Body(body, dropped, range(body.first_line, body.end_line))
        first = next((n for n in kept[: L.most_opening_lines] if density.values[n] > L.longest_label), kept[0])
        return Body(body, dropped, range(first, kept[-1] + 1))

    def _is_boilerplate(self, block: Block) -> bool:
        density, roles, top = self.density, block.roles, self.density.top
        if not block.height:
            return bool(roles & (BOILERPLATE | COMMENT))
        if not block.breaks_line and not block.holds(density.lines[block.first_line].block):
            return self._is_inline_boilerplate(block)
        share = density.of(block) / (self.total or 1)
        if roles & (COMMENT | HIDDEN) or (block.first_line >= density.responses and share < W.most_in_responses):
            return True
        if share > W.most_in_boilerplate:
            return False
        if (
            block.end_line <= top + 1
            and density.between(self.body.first_line, top) < W.most_above_headline * self.total
        ):
            return True
        if (
            roles & (DOUBTED | AUTHOR)
            or (roles & TIME and density.size(block) < L.longest_date)
            or self._is_byline(block)
        ):
            return not self._is_quotation(block)
        return block.breaks_line and self._points_away(block, share)

    def _is_byline(self, block: Block) -> bool:
        """The line under the headline, with a time among its fields."""
        if block.height != 1 or not 0 <= self.density.top == block.first_line - 1 or block.size > L.longest_byline:
            return False
        return block.tag != "p" and any(part.roles & TIME for part in self.density.page.within(block))

    def _is_figure(self, block: Block) -> bool:
        """A line or two in a block named for a picture. Chinese articles count captions as text."""
        if not block.roles & PICTURE or not 0 < block.height <= L.tallest_caption:
            return False
        return block.size < L.longest_caption and not HAS_HAN.search(self.density.lines[block.first_line].text)

    def _is_inline_boilerplate(self, block: Block) -> bool:
        """Part of a line: a credit, a button or a card that opens under the pointer."""
        if block.roles & BOILERPLATE and block.tag != "a":
            inner = [child for child in block.children if child.tag]
            # A card's wrapper holds the words that open it as well.
            return not (len(inner) > 1 and inner[0].tag == "a" and inner[1].roles & BOILERPLATE)
        return bool(block.roles & (CAPTION | HIDDEN))

    def _is_quotation(self, block: Block) -> bool:
        """An embedded post, whatever its wrapper is called."""
        inner = self.density.page.within(block)[: L.wrappers_of_quote]
        return block.tag != "aside" and any(
            each.tag == "blockquote" and each.node.select_one("a[href]") for each in inner
        )

    def _points_away(self, block: Block, share: float) -> bool:
        """A list of links, a teaser or a form."""
        linked, node = self.density.link_share(block), block.node
        if block.tag in ("li", "td", "tr", "table") or self.is_mostly_links:
            return False
        if linked > W.mostly_linked:
            line = self.density.lines[block.first_line]
            is_paragraph = block.tag in PARAGRAPHS and block.tag not in ("ul", "ol")
            is_headline = linked > W.wholly_linked and line.size > L.shortest_headline
            if line and (link := line[-1].link) and FILE.search(f"{link.attr('href')} {line[-1].text}"):
                return False  # an attachment
            return block.height > 1 or ((is_headline or not is_paragraph) and not _ADDRESS.search(line.text))
        if block.tag in PARAGRAPHS or share > W.most_in_widget:
            return False
        if node.select_one("blockquote, table, pre"):
            return False
        if linked > W.linked_widget and block.height > 1:
            return True
        # A part of the article may stand under a linked heading, as in a list of products.
        return self.density.of(block) <= L.largest_teaser and node.select_one(_WIDGET) is not None
