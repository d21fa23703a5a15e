"""The page model: a page's visible elements and texts as a tree of blocks, and the lines that they make."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from webie.page.links import is_profile_url
from webie.page.render import BLOCKS, MAY_BE_HIDDEN, UNSEEN, is_hidden, text_of
from webie.page.roles import (
    ASIDE,
    AUTHOR,
    BODY,
    BOILERPLATE,
    CODE,
    COLUMN,
    COMMENT,
    CRUMBS,
    HEADING,
    HIDDEN,
    NAVIGATION,
    SOURCE,
    TAG_ROLES,
    TIME,
    TITLE,
    roles_of,
)
from webie.page.tree import Element, Html, Node, Text
from webie.text.normalize import clean_text, size_of, squash

MENU = "≡"  # the text of the one line that stands for a whole box of links
PROSE_LINE = 40  # the size from which a line is prose rather than a label

_LINE_ENDS = BLOCKS | {"td", "th", "body", "legend", "noscript"}
_SKIPPED = UNSEEN | {"input", "link", "meta", "option"}
_TELLING_WHEN_EMPTY = frozenset("a abbr div img relative-time span td th time".split())
_CLICKABLE = frozenset(("a", "button", "label"))
_FORMATTING = frozenset("b big em font i s small strike strong u".split())
_BOXES = frozenset("article div dl li section table ul".split())
_LISTS = frozenset(("ul", "ol", "dl"))
_MENU_ROLES = BOILERPLATE | COLUMN
_FIELDS = AUTHOR | HEADING | SOURCE | TIME | TITLE
# Attributes that few elements have, which the parser finds faster than the walk would.
_RARE = f"[id], [itemprop], [role], a[rel~=author], {MAY_BE_HIDDEN}"
# A trail, or a post that happens to be mostly links.
_NOT_IN_MENU = "h1, [class*=crumb], [class*=navlinks], [itemprop], [id^=post], [id^=comment], [class*=entry-content]"
_TRAIL = re.compile("[›»>].+[›»>].")
_DIGITS = re.compile(r"\d+")
_SHORTEST_HIDDEN_TEXT, _MOST_HIDDEN = 200, 100
_MENU_DEPTH, _FEWEST_IN_MENU, _MOST_IN_TRAIL, _USUAL_LINK = 3, 5, 11, 15
_LINKED_IN_LIST, _LINKED_IN_BOILERPLATE, _LINKED_IN_NAVIGATION = 0.9, 0.7, 0.5


class Block:
    """An element, or (with an empty tag) a piece of text.

    It and its descendants are `blocks[start:end]` of its page, and it lies on `lines[first_line:end_line]`.
    An inline block may share those lines with its neighbours.
    """

    __slots__ = tuple(
        """children classes direct_size element end end_line first_line has_time id line link node parent
        roles size start tag text unlinked_size""".split()
    )

    def __init__(self, node: Node, element: Element, tag: str, parent: "Block | None", start: int, line: int) -> None:
        self.node = node
        self.element = element  # the node, or the element around a text
        self.tag = tag
        self.parent = parent
        self.start = start
        self.end = start + 1
        self.first_line = self.end_line = line
        self.link: Block | None = parent.link if parent else None  # the link or button that this is, or is in
        self.children: Sequence[Block] = ()
        self.line: Sequence[Block] = ()  # of a text: all the texts of its line
        self.text = self.classes = self.id = ""
        self.roles = self.size = 0
        # The thread reader fills in these three.
        self.unlinked_size = 0  # the size without links and labels
        self.direct_size = 0  # the same again, without boxes that have a class or id of their own
        self.has_time = False  # it holds a time that only an attribute gives

    def attr(self, name: str) -> str:
        return (self.element.attr(name) or "") if self.node is self.element else ""

    def holds(self, other: "Block") -> bool:
        return self.start <= other.start < self.end

    def has_line(self, number: int) -> bool:
        return self.first_line <= number < self.end_line

    def ancestors(self, levels: int = 1000) -> Iterator["Block"]:
        """This block, then those around it."""
        block: Block | None = self
        while block and levels:
            yield block
            block, levels = block.parent, levels - 1

    def descendants(self, is_left_out: "Callable[[Block], bool] | None" = None) -> Iterator["Block"]:
        """The blocks inside this one, in page order."""
        stack = list(reversed(self.children))
        while stack:
            block = stack.pop()
            if not (is_left_out and is_left_out(block)):
                yield block
                if block.children:
                    stack += reversed(block.children)

    def closest(self, *tags: str) -> "Block | None":
        """This block or the nearest one around it that has one of the tags."""
        return next((block for block in self.ancestors() if block.tag in tags), None)

    def within(self, roles: int, levels: int = 3) -> bool:
        """Whether this block or a near ancestor has any of the roles."""
        block: Block | None = self
        while block and levels and not block.roles & roles:
            block, levels = block.parent, levels - 1
        return bool(block and levels)

    @property
    def height(self) -> int:
        return self.end_line - self.first_line

    @property
    def breaks_line(self) -> bool:
        return self.tag in _LINE_ENDS

    @property
    def paragraph(self) -> "Block":
        """The nearest block, from this one up, that breaks the line."""
        block = self
        while block.tag not in _LINE_ENDS and block.parent:
            block = block.parent
        return block

    @property
    def is_numbered(self) -> bool:
        return self.id[-1:].isdecimal()

    @property
    def id_stem(self) -> str:
        return _DIGITS.sub("0", self.id) if self.id else ""

    @property
    def label(self) -> str:
        """What this shares with its likes in other records."""
        return self.classes.split(None, 1)[0] if self.classes else self.id_stem

    @property
    def family(self) -> str:
        """The label without the number by which rows take turns, as in bg1 and bg2."""
        return self.label.rstrip("0123456789")


class Line(list[Block]):
    """The texts that a reader sees on one line, or in one table cell."""

    __slots__ = ("block", "linked", "size", "text")
    block: Block  # the innermost element around all of it
    linked: float  # the share of its text that is inside links
    size: int
    text: str

    @property
    def unlinked_text(self) -> str:
        return (
            line_text([leaf for leaf in self if not (leaf.link and leaf.link.tag == "a")]) if self.linked else self.text
        )


@dataclass(slots=True)
class PageBlocks:
    """A page as its reader sees it."""

    blocks: list[Block] = field(default_factory=list)  # in page order
    lines: list[Line] = field(default_factory=list)
    fields: list[Block] = field(default_factory=list)  # those whose roles suggest a title, author, time or source
    images: list[Block] = field(default_factory=list)
    hidden: list[Block] = field(default_factory=list)  # what is not shown; these are empty, and no block's children
    _opened: dict[Block, "PageBlocks"] = field(default_factory=dict)

    def __del__(self) -> None:
        """Without their cycles the blocks are freed at once, which is far cheaper than collecting them.

        A line or block that outlives its page keeps its text, link and ancestors, but not its children or neighbours.
        """
        for block in self.blocks:
            block.children = block.line = ()
            if block.link is block:
                block.link = None

    def within(self, block: Block) -> list[Block]:
        return self.blocks[block.start : block.end]

    def text(self, block: Block) -> str:
        return line_text([leaf for leaf in self.blocks[block.start : block.end] if leaf.text])

    def text_above(self, number: int) -> str:
        return self.lines[number - 1].text if number else ""

    def all_lines(self) -> list[Line]:
        """With the lines of each menu in place of the one that stands for it."""
        return [each for line in self.lines for each in ([line] if line else self._open(line.block).lines)]

    def links(self, is_passed_over: Callable[[Block], bool] | None = None) -> Iterator[Block]:
        """Every link in page order, also those in menus and hidden boxes."""
        menus = {line.block for line in self.lines if not line}
        shown = [block for block in self.blocks if block.tag == "a" or block in menus]
        for block in sorted(self.hidden + shown, key=lambda block: block.start):
            if block.tag == "a":
                yield block
            elif block.node.select_one("a") is not None and not (is_passed_over and is_passed_over(block)):
                yield from self._open(block).links()

    def _open(self, box: Block) -> "PageBlocks":
        """What is in a menu or a hidden box, which is read only when it is asked for."""
        if box not in self._opened:
            revealed = () if box.height else set(box.node.select(f"noscript, {MAY_BE_HIDDEN}"))
            inside = self._opened[box] = read_blocks(box.element, revealed=revealed, skim=False)
            inside.blocks[0].parent = box.parent
        return self._opened[box]


def line_text(leaves: Sequence[Block]) -> str:
    """Texts with a space between each two, since often only a style sheet parts them."""
    return " ".join([leaf.text for leaf in leaves])


@lru_cache(maxsize=1)
def blocks_of(html: Html) -> PageBlocks:
    """The model of a page, which all its readers share."""
    body = html.body
    page = read_blocks(body)
    # Some sites hide the whole text until a script has run, or give it only in a <noscript>.
    long = [box.element for box in page.hidden[:_MOST_HIDDEN] if len(box.element.text) >= _SHORTEST_HIDDEN_TEXT]
    shown = sum(line.size * (1 - line.linked) for line in page.lines if line.size >= PROSE_LINE) if long else 0
    revealed = {
        element
        for element in long
        if roles_of(element.attr("class") or "") & BODY
        or (size_of(element.text) > shown and size_of(text_of(element)) > max(shown, _SHORTEST_HIDDEN_TEXT))
    }
    return read_blocks(body, revealed=revealed) if revealed else page


def read_blocks(
    root: Element, left_out: Collection[Node] = (), revealed: Collection[Node] = (), *, skim: bool = True
) -> PageBlocks:
    """One walk over a tree. It is the hot path, so it is one function, with its state in local names.

    With `skim`, a box of links is one line with no texts.
    """
    page = PageBlocks()
    blocks, lines = page.blocks, page.lines
    rare = {*root.select(_RARE), *left_out}
    block = Block(root, root, root.tag, None, 0, 0)
    blocks.append(block)
    line, pieces = Line(), list[str]()
    holder = block  # the innermost block around the line so far
    lowest = block  # the outermost block visited since its last text
    linked = lists_open = total = 0

    def end_line() -> None:
        nonlocal line, linked
        if len(line) == 1:
            line.text, line.size = line[0].text, line[0].size
        else:
            line.text = text = clean_text(" ".join("".join(pieces).split()))
            line.size = size_of(text)
        line.block, line.linked = holder, min(linked / len(line.text), 1.0) if linked else 0.0
        lines.append(line)
        line, linked = Line(), 0
        pieces.clear()

    stack: list[tuple[Iterator[Node], list[Block]]] = []
    nodes: Iterator[Node] = iter(root)
    children: list[Block] = []
    while True:
        for node in nodes:
            if type(node) is Text:
                if not (text := (data := node.data).strip()) or (
                    ("  " in text or not text.isprintable()) and not (text := clean_text(" ".join(text.split())))
                ):
                    if line:
                        pieces.append(data)
                    continue
                if not line:
                    holder = block
                elif lowest.start < holder.start:
                    holder = lowest
                lowest = block
                leaf = Block(node, block.element, "", block, len(blocks), len(lines))
                leaf.text, leaf.line = text, line
                leaf.size = size = len(text) if text.isascii() else size_of(text)
                total += size
                if leaf.link and leaf.link.tag == "a":
                    linked += len(text)
                pieces.append(data)
                line.append(leaf)
                blocks.append(leaf)
                children.append(leaf)
            elif type(node) is Element:
                tag, roles = node.tag, 0
                if (is_rare := node in rare) and node in left_out:
                    continue
                if tag == "noscript" or (is_rare and is_hidden(node)):
                    if node not in revealed:
                        if tag == "noscript" or tag not in _SKIPPED:
                            page.hidden.append(Block(node, node, tag, block, len(blocks), len(lines)))
                        continue
                    roles = HIDDEN
                elif tag in _SKIPPED:
                    continue
                if line and tag in _LINE_ENDS:
                    end_line()
                if not len(node) and not is_rare and tag not in _TELLING_WHEN_EMPTY:
                    continue
                parent, block = block, Block(node, node, tag, block, len(blocks), len(lines))
                if names := node.attr("class"):
                    block.classes = names.strip()
                    roles |= roles_of(names)
                if is_rare:
                    roles |= _read_rare(block)
                if tag in TAG_ROLES:
                    roles |= TAG_ROLES[tag]
                block.roles = roles = CODE if parent.roles & CODE else roles
                block.size = total
                blocks.append(block)
                children.append(block)
                stack.append((nodes, children))
                nodes, children = iter(node), []
                if roles & _FIELDS:
                    page.fields.append(block)
                if tag in _CLICKABLE and (tag != "a" or node.attr("href") is not None):
                    block.link = block
                elif tag == "img":
                    page.images.append(block)
                if tag in _LISTS or roles & _MENU_ROLES:
                    lists_open += 1
                    if skim and lists_open <= _MENU_DEPTH and tag in _LINE_ENDS and (size := _menu_size(block)):
                        lines.append(menu := Line())
                        menu.text, menu.size, menu.linked, menu.block = MENU, size, 1.0, block
                        nodes = iter(())
                break
        else:
            tag = block.tag
            if line and (
                tag in _LINE_ENDS or not stack or (block.first_line < len(lines) and holder.start >= block.start)
            ):
                end_line()
            block.end, block.end_line = len(blocks), len(lines) + 1 if line else len(lines)
            block.children, block.size = children, total - block.size
            if block.parent is None:
                return page
            if tag in _LISTS or block.roles & _MENU_ROLES:
                lists_open -= 1
            closed, block, (nodes, children) = block, block.parent, stack.pop()
            if block.start < lowest.start:
                lowest = block
            if tag in _FORMATTING and closed.height > 1 and any(child.tag in _BOXES for child in closed.children):
                children[-1:] = _unwrapped(closed)


def _read_rare(block: Block) -> int:
    element = block.element
    block.id = element.attr("id") or ""
    roles = AUTHOR if block.tag == "a" and "author" in (element.attr("rel") or "") else 0
    for value in (block.id, element.attr("itemprop"), element.attr("role")):
        if value:
            roles |= roles_of(value.rstrip("0123456789"))
    return roles


def _menu_size(block: Block) -> int:
    """The size of a box that is mostly links and holds no field, else 0. Much of a page is such boxes."""
    element = block.element
    links = element.select("a[href]")
    if len(links) < _FEWEST_IN_MENU or element.select_one(_NOT_IN_MENU) is not None:
        return 0
    if len(links) <= _MOST_IN_TRAIL:
        if block.within(CRUMBS | COMMENT) or element.select_one("time, [rel~=author]") is not None:
            return 0
    elif block.tag in ("nav", "footer") and not element.closest("article"):
        return 0 if element.select_one("article, main") else _USUAL_LINK * len(links)
    # Cards that lead to other pages have dates and counts beside their headlines. Comments may be called "hot" too.
    may_be_cards = block.roles & ASIDE and not block.within(COMMENT)
    are_cards = may_be_cards and any(size_of(squash(link.text)) >= PROSE_LINE for link in links)
    if are_cards or (block.roles & NAVIGATION and len(links) > _MOST_IN_TRAIL):
        share = _LINKED_IN_NAVIGATION
    else:
        share = _LINKED_IN_BOILERPLATE if block.roles & _MENU_ROLES else _LINKED_IN_LIST
    text = squash(element.text)
    if len(squash("".join([link.text for link in links]))) < share * len(text):
        return 0
    is_byline = len(links) <= _MOST_IN_TRAIL and any(is_profile_url(link.attr("href") or "") for link in links[:3])
    return 0 if is_byline or (len(links) <= _MOST_IN_TRAIL and _TRAIL.search(text)) else size_of(text)


def _unwrapped(wrapper: Block) -> Sequence[Block]:
    """A <b> that one post leaves open is reopened by the parser around the boxes of later posts."""
    children, wrapper.children = wrapper.children, ()
    wrapper.end, wrapper.end_line, wrapper.size = wrapper.start + 1, wrapper.first_line, 0
    for child in children:
        child.parent = wrapper.parent
    return children
