"""A page as a reader sees it: a list of lines, and the nested boxes that hold them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from webie.auto.article.vocabulary import (
    AUTHOR,
    COLUMN,
    HEADING,
    HIDDEN,
    NOISE,
    SOURCE,
    TAG_MARKS,
    TIME,
    TITLE,
    marks_of,
)
from webie.auto.measures import menu_size
from webie.page import Element, Html, Node, Text, clean_text
from webie.page.render import BLOCKS, UNSEEN, is_hidden
from webie.text.normalize import size_of

# Some sites hide the whole article until a script shows it. Hidden text shorter than this is never that.
_HIDDEN_ARTICLE = 200
_FIELDS = AUTHOR | HEADING | SOURCE | TIME | TITLE
_MOST_HIDDEN = 100
# Attributes that few elements have, which the parser finds faster than the walk would.
_RARE = "[id], [itemprop], [role], a[rel~=author], [style*=none i], [style*=hidden i], [hidden]"
_TELLING_WHEN_EMPTY = frozenset(("img", "time"))
_LISTS = frozenset(("ul", "ol", "dl"))
_MENU_LIKE = NOISE | COLUMN
_LIST_DEPTH = 3
_FEWEST_IN_MENU = 5
_SITE_WIDE = frozenset(("nav", "footer"))  # with many links, these are menus whatever else they say
_FEWEST_SITE_WIDE = 12
_USUAL_LINK = 15
MENU = "≡"  # the text of the one line that stands for a whole list of links


class Box:
    """An element that holds `lines[start:end]`. An inline one may share those lines with its neighbours."""

    __slots__ = ("block", "element", "end", "index", "last", "marks", "parent", "start", "tag")

    def __init__(
        self, element: Element, tag: str, parent: "Box | None", marks: int, index: int, start: int, block: bool
    ) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.marks = marks
        self.index = index  # its descendants are boxes[index + 1 : last]
        self.last = index + 1
        self.start = start
        self.end = start
        self.block = block

    def holds(self, line: int) -> bool:
        return self.start <= line < self.end

    def contains(self, other: "Box") -> bool:
        return self.index <= other.index < self.last

    def within(self, marks: int, steps: int = 3) -> bool:
        """Whether this box or a near ancestor has any of the marks."""
        return any(near.marks & marks for near in self.lineage(steps))

    def lineage(self, steps: int) -> Iterator["Box"]:
        """This box and its nearest ancestors."""
        box: Box | None = self
        while box and steps:
            yield box
            box, steps = box.parent, steps - 1


@dataclass(slots=True)
class Line:
    text: str
    size: int
    linked: float  # the share of the text that is inside links
    box: Box  # the innermost box around all of it


@dataclass(slots=True)
class Layout:
    lines: list[Line] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # in page order
    fields: list[Box] = field(default_factory=list)  # those whose names suggest a title, author, time or source
    images: list[Box] = field(default_factory=list)


def lay_out(html: Html) -> Layout:
    """One walk over the page. It is the hot path, so it is one function, with its state in local names."""
    layout = Layout()
    body = html.root.select_one("body")
    if body is None:
        return layout
    lines, boxes = layout.lines, layout.boxes
    rare = set(body.select(_RARE))
    box = Box(body, "body", None, 0, 0, 0, True)
    boxes.append(box)
    holder = box  # the innermost box around the text in `parts`
    lowest = box  # the outermost box visited since that text
    parts: list[str] = []
    linked = links_open = lists_open = revealed = 0

    def end_line() -> None:
        nonlocal linked
        text = " ".join("".join(parts).split())
        if not text.isprintable():
            text = clean_text(text) or " "  # the line stays, since boxes have counted it
        lines.append(Line(text, size_of(text), min(linked / len(text), 1.0) if linked else 0.0, holder))
        parts.clear()
        linked = 0

    stack: list[Iterator[Node]] = []
    children: Iterator[Node] = iter(body)
    while True:
        for node in children:
            if type(node) is Text:
                data = node.data
                if data.isspace() or not data:
                    if parts:
                        parts.append(data)
                    continue
                if not parts:
                    holder = box
                elif lowest.index < holder.index:
                    holder = lowest
                lowest = box
                parts.append(data)
                if links_open:
                    linked += len(data.strip())
            elif type(node) is Element:
                tag = node.tag
                if tag in UNSEEN:
                    continue
                marks = 0
                if (is_rare := node in rare) and is_hidden(node):
                    if revealed >= _MOST_HIDDEN or len(node.text) < _HIDDEN_ARTICLE:
                        continue
                    marks, revealed = HIDDEN, revealed + 1
                block = tag in BLOCKS
                if parts:
                    if block:
                        end_line()
                    elif tag in ("td", "th"):
                        parts.append(" ")
                if not len(node) and tag not in _TELLING_WHEN_EMPTY:
                    continue
                if is_rare:
                    marks |= _rare_marks(node)
                if names := node.attr("class"):
                    marks |= marks_of(names)
                if tag in TAG_MARKS:
                    marks |= TAG_MARKS[tag]
                box = Box(node, tag, box, marks, len(boxes), len(lines), block)
                boxes.append(box)
                if marks & _FIELDS:
                    layout.fields.append(box)
                stack.append(children)
                children = iter(node)
                if tag == "a":
                    links_open += node.attr("href") is not None
                elif tag == "img":
                    layout.images.append(box)
                elif tag in _LISTS or marks & _MENU_LIKE:
                    lists_open += 1
                    if (
                        block
                        and lists_open <= _LIST_DEPTH
                        and (size := _menu_size(node, 0.7 if marks & _MENU_LIKE else 0.9))
                    ):
                        lines.append(Line(MENU, size, 1.0, box))
                        children = iter(())
                break
        else:
            if parts and (box.block or (box.start < len(lines) and holder.index >= box.index)):
                end_line()
            box.end = len(lines) + 1 if parts else len(lines)
            box.last = len(boxes)
            if box.parent is None:
                return layout
            if box.tag == "a":
                links_open -= box.element.attr("href") is not None
            elif box.tag != "img" and (box.tag in _LISTS or box.marks & _MENU_LIKE):
                lists_open -= 1
            box, children = box.parent, stack.pop()
            if box.index < lowest.index:
                lowest = box


def _rare_marks(element: Element) -> int:
    marks = AUTHOR if "author" in (element.attr("rel") or "") else 0
    for name in ("id", "itemprop", "role"):
        if value := element.attr(name):
            marks |= marks_of(value.rstrip("0123456789"))
    return marks


def _menu_size(element: Element, share: float) -> int:
    """The size of a box that is mostly links, else 0. It needs no walking."""
    links = element.select("a[href]")
    if (
        len(links) < _FEWEST_IN_MENU
        or element.select_one("h1, time, [rel~=author]" if len(links) < 12 else "h1") is not None
    ):
        return 0
    if element.tag in _SITE_WIDE and len(links) >= _FEWEST_SITE_WIDE and not element.closest("article"):
        return 0 if element.select_one("article, main") else _USUAL_LINK * len(links)
    return menu_size(element, links, share)


def links_in(line: Line) -> list[Element]:
    """The first few links of a line that is no menu."""
    if not line.linked or line.text == MENU:
        return []
    element = line.box.element
    return [link for link in (element.closest("a"), *element.select("a[href]")[:4]) if link is not None]
