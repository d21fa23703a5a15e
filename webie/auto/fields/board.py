"""The board field: the last step of the breadcrumbs, else a category link, the metadata or a label."""

from collections.abc import Iterator
from itertools import pairwise

from webie.auto.fields.author.names import up_to_next_label
from webie.auto.fields.metadata import SEPARATOR
from webie.auto.fields.surroundings import Surroundings, links_in
from webie.auto.fields.title import ARROWS
from webie.auto.weights import tables
from webie.auto.words import is_phrase, mentions, trimmed
from webie.page import Element, Html, text_of
from webie.page.blocks import Block, Line, PageBlocks
from webie.page.links import is_profile_url, leads_home
from webie.page.roles import COMMENT, CONTROL, CRUMBS, WRITER
from webie.text.normalize import squeeze
from webie.text.times import looks_like_time

W, L = tables("board")
Board = tuple[str, Element | None]  # its name, and the node that shows it


def board_in_trail(html: Html, page: PageBlocks, title: str | None, end_line: int) -> Board | None:
    """The last link of the nearest trail above a line."""
    for line in reversed(page.lines[max(0, end_line - L.lines_above) : end_line]):
        steps = _steps(page, trail) if (trail := _trail_around(line)) else []
        for link in reversed(steps[bool(steps) and leads_home(steps[0].attr("href"), html) :]):
            if (
                _may_be_board(name := text_of(link.node).strip(f" /{ARROWS}"), title or "\n")
                and link.attr("href") != "#"
            ):
                return name, link.element
    return None


def _steps(page: PageBlocks, trail: Block) -> list[Block]:
    """A trail's links, without the buttons beside it and the menus that drop from it."""
    leaves = [leaf for leaf in page.within(trail) if leaf.text]
    links = list(dict.fromkeys(leaf.link for leaf in leaves if leaf.link and leaf.link.tag == "a"))
    after_arrow = [
        leaf.link for before, leaf in pairwise(leaves) if leaf.link and not before.link and before.text[-1] in ARROWS
    ]
    if after_arrow:
        return links[:1] + after_arrow
    depths = {link: sum(1 for _ in link.ancestors()) for link in links[: 2 * L.longest_trail]}
    return [link for link, depth in depths.items() if depth <= depths[links[0]] + 1]


def _trail_around(line: Line) -> Block | None:
    if line.block.within(CRUMBS, L.trail_levels):
        around = line.block.ancestors(L.trail_levels)
        if marked := [block for block in around if block.roles & CRUMBS and block.height <= 2 * L.longest_trail]:
            return marked[-1]
    if not line.linked or len(line) <= 1 or line.size > L.longest_trail_line:
        return None
    has_arrow = (
        any(leaf.text.strip("- ")[:1] in tuple(ARROWS) and not leaf.link for leaf in line[1:-1])
        or line[-1].text.strip(f"{ARROWS} ") == "正文"
    )
    is_trail = has_arrow and not (line[0].text[-1] in ":：" or line.block.within(CONTROL | WRITER | COMMENT))
    return line.block if is_trail or mentions("trail", line[0].text) else None


def _may_be_board(name: str, title: str) -> bool:
    if not 1 < len(name) <= L.longest or name.isdigit() or is_phrase("no_board", name) or looks_like_time(name):
        return False
    is_cut_title = len(name) >= L.shortest_cut_title and squeeze(title).startswith(squeeze(name))
    return not is_cut_title and title not in name and not is_phrase("previous_page", name)


def board_in_title(html: Html, page: PageBlocks, title: str | None, end: int) -> Board | None:
    """A link that the <title> names between the thread and the site."""
    parts = {trimmed(part) for part in SEPARATOR.split(html.title)[:-1]}
    for leaf in page.blocks[:end]:
        if leaf.text and leaf.text in parts and leaf.link and _may_be_board(leaf.text, title or "\n"):
            return None if is_profile_url(leaf.link.attr("href")) else (leaf.text, leaf.element)
    return None


def board_of_article(html: Html, around: Surroundings, stated: list[str], body: Block) -> Board | None:
    found = board_in_trail(html, around.page, around.title, around.top.start + 2)
    return found or next((board for board in _filed(around, stated, body) if 1 < len(board[0]) <= L.longest), None)


def _filed(around: Surroundings, stated: list[str], body: Block) -> Iterator[Board]:
    """A blog's link to the entry's category, the metadata, or a label or link in the byline."""
    for block in body.ancestors(L.entry_levels):
        if (link := block.element.select_one("a[rel~=category]")) is not None:
            yield text_of(link), link
        if block.tag == "article":
            break
    yield from ((name, None) for name in stated)
    top, text = around.top, around.text
    for number in (*range(top.stop, min(text.start, top.stop + L.byline_lines)), text.stop):
        if number in around.nearness and not around.is_prose(number):
            line = around.page.lines[number]
            if label := mentions("filed", line.text):
                yield up_to_next_label(line.text[label.end() :]), line.block.element
            for anchor in links_in(line) if number < text.start else ():
                if mentions("category_address", anchor.attr("href")):
                    yield text_of(anchor.node), anchor.element
