"""A page's lines, shared out among its teasers, its navigation and what is its own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from webie.auto.records.teasers import find_teasers, look
from webie.auto.weights import tables
from webie.auto.words import mentions
from webie.page import Html
from webie.page.blocks import PROSE_LINE, Block, Line, PageBlocks, blocks_of
from webie.page.roles import COLUMN, HEADING, LEGAL, NAVIGATION
from webie.text.times import looks_like_time

W, L = tables("outline")
Zone = Literal["own", "teaser", "navigation"]


@dataclass
class Outline:
    """How a page's text is shared out."""

    title: str
    zones: list[Zone]  # by line
    own: list[Line]
    teased: list[Line]
    teasers: int

    @property
    def teaser_size(self) -> int:
        return sum(line.size for line in self.teased)

    @property
    def dated_teasers(self) -> int:
        return self._listed.total()

    @cached_property
    def dates(self) -> list[Line]:
        """Its own lines that may date a post."""
        dates = post_dates(self.own, self.title)
        # A row with an unusual headline is missed as a teaser, but its time looks like those of the others.
        looks = Counter(look(line[0].element) for line in dates)
        missed = {mark for mark, count in looks.items() if self._listed[mark] > L.rows_per_missed_row * count + 1}
        return [line for line in dates if look(line[0].element) not in missed]

    @cached_property
    def _listed(self) -> Counter[tuple[str, ...]]:
        return Counter(look(line[0].element) for line in self.teased if has_date(line))


def unlinked_size(line: Line) -> float:
    return line.size * (1 - line.linked)


def prose_size(lines: Iterable[Line]) -> float:
    return sum(size for line in lines if (size := line.size * (1 - line.linked)) >= PROSE_LINE)


def has_date(line: Line) -> bool:
    """Whether the line may date a post: it is short and has a time, but is not the page's own clock."""
    return len(line.text) < L.longest_date and looks_like_time(line.text) and not mentions("clock", line.text)


def post_dates(lines: list[Line], title: str) -> list[Line]:
    """The lines that date posts: those that repeat, or stand by the headline or a paragraph. A clock does neither."""
    places = [at for at, line in enumerate(lines) if has_date(line)]
    holders = Counter(look(holder) for holder in {lines[at][0].element for at in places})
    return [
        lines[at]
        for at in places
        if holders[look(lines[at][0].element)] > 1
        or any(_is_headline(line, title) for line in lines[max(at - L.lines_to_headline, 0) : at + L.near])
        or any(unlinked_size(line) >= 2 * PROSE_LINE for line in lines[max(at - L.near, 0) : at + L.near + 1])
    ]


def _is_headline(line: Line, title: str) -> bool:
    if not line or (line[0].link and not line[0].within(HEADING, L.heading_levels)):
        return False
    is_named = (len(line.text) > L.near and line.text in title) or line[0].element.closest("h1") is not None
    return is_named and (line.linked < 1 or line.size > L.shortest_linked_headline)


@lru_cache(maxsize=1)
def outline_of(html: Html) -> Outline:
    page = blocks_of(html)
    navigation = _navigation(page, html.title)
    outside = {block.node for block in navigation}
    teasers = find_teasers(page.links(lambda block: not outside.isdisjoint((block.node, *block.node.ancestors))), html)
    rows = {teaser.row.node for teaser in teasers if outside.isdisjoint(teaser.row.node.ancestors)}
    around = {above for row in rows for above in row.ancestors}
    zones: list[Zone] = ["teaser" if not line and line.block.node in around else "own" for line in page.lines]
    for block in page.blocks:
        if block.tag and block.node in rows:
            first = block.first_line + (
                block.height > 0
                and bool(line := page.lines[block.first_line])
                and not block.holds(line[0])
                and line.linked < W.linked_row
            )
            zones[first : block.end_line] = ["teaser"] * (block.end_line - first)
    for block in navigation:
        zones[block.first_line : block.end_line] = ["navigation"] * block.height
    own, teased = (
        [line for line, zone in zip(page.lines, zones, strict=True) if zone == name] for name in ("own", "teaser")
    )
    return Outline(html.title, zones, own, teased, len(rows))


def _navigation(page: PageBlocks, title: str) -> list[Block]:
    """Menus, sidebars and footers; but a wrapper of the whole page may be named so too."""
    headings = [
        block for block in page.fields if block.tag == "h1" or (block.tag == "h2" and _opens_title(page, block, title))
    ]
    return [
        block
        for block in page.blocks
        if (block.roles & (NAVIGATION | COLUMN | LEGAL) or block.tag == "aside") and block.breaks_line
        if block.size * 2 < page.blocks[0].size or not block.size
        if not any(map(block.holds, headings))
        and not block.node.closest("article")
        and not block.node.select_one("main")
    ]


def _opens_title(page: PageBlocks, heading: Block, title: str) -> bool:
    is_linked = heading.node.select_one("a") is not None
    return heading.size > L.shortest_headline and not is_linked and title.startswith(page.text(heading))
