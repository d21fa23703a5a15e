"""A notice's lines and table cells, as a view of the page model."""

from collections import Counter
from dataclasses import dataclass

from webie.notice.language import pattern
from webie.page import Element, Node, clean_text, text_of
from webie.page.blocks import Block, PageBlocks, read_blocks
from webie.page.blocks import Line as PageLine
from webie.text.garbage import collecting_later

_LONGEST_ASIDE_HEADING = 24
_TALLEST_ROW, _TALLEST_DRESSING = 6, 3  # lines: a longer row is page layout, and a smaller table only dresses a cell
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


@dataclass(slots=True)
class Line:
    """A line or a table cell of a notice."""

    text: str  # "" once it is dropped
    leaves: list[str]  # the text nodes that it is made of
    element: Element
    linked: bool  # nothing but links
    row: int  # shared by the lines of one table row


@dataclass(slots=True)
class Lines:
    """A notice's lines, and the tables that they stand in."""

    lines: list[Line]
    cells: dict[Element, range]  # the lines of each table cell
    tables: list[Element]  # those that are not layout around another
    panels: list[Element]  # hidden boxes that hold a table


@collecting_later()
def read_lines(body: Element) -> Lines:
    page = read_blocks(body)
    lines: list[Line] = []
    starts = []  # by line of the page model
    for shown in page.lines:
        starts.append(len(lines))
        lines += _lines_of(shown, len(lines))
    starts.append(len(lines))
    found = Lines(lines, {}, [], [box.element for box in page.hidden if box.element.select_one("table") is not None])
    _note_boxes(page, found, starts)
    return found


def _lines_of(shown: PageLine, number: int) -> list[Line]:
    """Preformatted text has lines of its own, and a menu or a button has none."""
    if not shown or (shown[0].link and shown[0].link.tag == "button"):
        return []
    paragraph = shown.block.paragraph
    if paragraph.tag == "pre" and paragraph.height == 1:
        texts = [clean_text(" ".join(text.split())) for text in text_of(paragraph.node).split("\n")]
        return [Line(text, [text], paragraph.element, False, at) for at, text in enumerate(texts, number)]
    is_linked = shown.linked > 0 and len(shown.text) > 1 and all(leaf.link or len(leaf.text) == 1 for leaf in shown)
    return [Line(shown.text, [leaf.text for leaf in shown], paragraph.element, is_linked, number)]


def _note_boxes(page: PageBlocks, found: Lines, starts: list[int]) -> None:
    """Note the rows, cells and tables, and empty each box of other notices, which is known by its heading."""
    lines = found.lines
    short = (at for at, line in enumerate(lines) if at and len(line.text) <= _LONGEST_ASIDE_HEADING)
    asides = {at for at in short if pattern("{aside}").fullmatch(lines[at].text)}
    boxes: dict[int, range] = {}
    tables: dict[Block, range] = {}
    for block in page.blocks:
        if not block.tag or not block.breaks_line:
            continue
        span = range(starts[block.first_line], starts[block.end_line])
        if block.tag in ("td", "th"):
            found.cells[block.element] = span
        elif block.tag == "tr":
            for at in span:
                lines[at].row = span.start if at < span.start + _TALLEST_ROW else at
        elif block.tag == "table":
            tables[block] = span
        if span.start in asides and len(span) > 1:
            boxes[span.start] = span  # the innermost comes last
    for span in boxes.values():
        for at in span:
            lines[at].text = ""
    inner = (table for table, span in tables.items() if len(span) > _TALLEST_DRESSING and table.parent)
    layout = {above for table in inner for above in table.ancestors() if above is not table}
    found.tables += [table.element for table, span in tables.items() if len(span) > 1 and table not in layout]


class Paths:
    """XPaths of elements. Each parent's children are counted once, so a long table costs no more a row."""

    def __init__(self) -> None:
        self._steps: dict[Node, str] = {}

    def of(self, element: Element) -> str:
        steps = []
        node: Node = element
        while (parent := node.parent) is not None:
            if node not in self._steps:
                self._count(parent)
            steps.append(self._steps[node])
            node = parent
        return "/" + "/".join(reversed(steps))

    def _count(self, parent: Node) -> None:
        seen = Counter[str]()
        for position, child in enumerate((each for each in parent.children if isinstance(each, Element)), 1):
            seen[child.tag] += 1
            self._steps[child] = f"{child.tag}[{seen[child.tag]}]" if child.tag.isalnum() else f"*[{position}]"
