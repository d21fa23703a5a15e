"""The section that an article is filed under: the last step of its breadcrumbs, its category link, or its metadata."""

from webie.auto.article.metadata import Metadata
from webie.auto.article.people import up_to_next_label
from webie.auto.article.surroundings import Surroundings, links_in
from webie.auto.article.vocabulary import any_of, pattern
from webie.page import Element, text_of
from webie.page.blocks import Block
from webie.page.roles import CRUMBS
from webie.text.normalize import squeeze

_TRAIL = pattern(rf"\W*{any_of('trail')}\s?[:：]")
_NO_BOARD = pattern(any_of("no_board"))
_FROM_HOME = pattern(rf"{any_of('no_board')}\s?[-/>»›→＞]")
FILED = pattern(rf"(?<!\w){any_of('filed')}")
_CATEGORY_PAGE = pattern(any_of("category_address"))
_LINES_ABOVE = 60
_LONGEST = 40


def find_board(around: Surroundings, metadata: Metadata, body: Block) -> tuple[str | None, Element | None]:
    """The board and the node that shows it."""
    page, top = around.page, around.top.start
    not_boards = {squeeze(name) for name in (around.title, *metadata.site)}
    for line in reversed(page.lines[max(0, top - _LINES_ABOVE) : top + 2]):
        trail = [block for block in line.block.ancestors(5) if block.roles & CRUMBS and block.height < 9]
        if not trail and line.linked and (_TRAIL.match(line.text) or _FROM_HOME.match(line.text)):
            trail = [line.block]
        if not trail:
            continue
        links = trail[-1].element.select("a")
        for link in reversed(links[1:8]):
            name = text_of(link).strip(" >»›/")
            if 1 < len(name) <= _LONGEST and squeeze(name) not in not_boards and not _NO_BOARD.fullmatch(name):
                return name, link
    if (category := _category_link(body)) is not None:
        return text_of(category)[:_LONGEST] or None, category
    stated = next((name for name in metadata.board if len(name) <= _LONGEST), None)
    return (stated, None) if stated else _in_byline(around)


def _in_byline(around: Surroundings) -> tuple[str | None, Element | None]:
    """A labelled category, or a link to a category's page, under the headline or straight after the text."""
    top, text = around.top, around.text
    for number in (*range(top.stop, min(text.start, top.stop + 5)), text.stop):
        if number not in around.nearness or around.is_prose(number):
            continue
        line = around.page.lines[number]
        element = line.block.element
        if label := FILED.search(line.text):
            name = up_to_next_label(line.text[label.end() :])
            if 1 < len(name) <= _LONGEST:
                return name, element
        for link in links_in(line) if number < text.start else ():
            if _CATEGORY_PAGE.search(link.attr("href") or ""):
                return text_of(link)[:_LONGEST] or None, link
    return None, None


def _category_link(body: Block) -> Element | None:
    """A blog's link to the entry's category, looked for no further out than the entry itself."""
    for block in body.ancestors(4):
        link = block.element.select_one("a[rel~=category]")
        if link is not None or block.tag == "article":
            return link
    return None
