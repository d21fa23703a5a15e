"""A page as lines of text, each split into what is linked and what is not."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from webie.auto.classify.vocabulary import pattern
from webie.page import Element, Html, Node, Text
from webie.page.render import BLOCKS, UNSEEN, is_hidden
from webie.text.normalize import size_of
from webie.text.times import looks_like_time

SENTENCE = 40  # the width from which a line is prose rather than a label
# Script-built forums put a plain copy of the page in <noscript>.
_SKIPPED = (UNSEEN | {"button"}) - {"noscript"}
_BREAKS = BLOCKS | {"td", "th", "body", "noscript"}
_NO_DIGITS = str.maketrans("", "", "0123456789")


class Line(NamedTuple):
    holder: Node  # the parent of the line's first text
    text: str
    plain: str  # the text outside links


def is_stamp(line: Line) -> bool:
    """Whether the line may date a post: it is short and has a time, but is not the page's own clock."""
    text = line.text
    return len(text) < 150 and looks_like_time(text) and not pattern("words", "clock").search(text.lower())


def post_stamps(lines: list[Line], title: str) -> list[Line]:
    """The lines that date posts: those that repeat, or stand by the headline or a paragraph. A clock does neither."""
    places = [index for index, line in enumerate(lines) if is_stamp(line)]
    holders = Counter(look(holder) for holder in {lines[index].holder for index in places})
    return [
        lines[index]
        for index in places
        if holders[look(lines[index].holder)] > 1
        or any(_is_headline(line, title) for line in lines[max(index - 25, 0) : index + 3])
        or any(size_of(line.plain) >= 2 * SENTENCE for line in lines[max(index - 3, 0) : index + 4])
    ]


def _is_headline(line: Line, title: str) -> bool:
    if line.holder.closest("a[href]") and not line.holder.closest("h1, h2, h3, h4"):
        return False
    named = len(line.text) > 3 and line.text in title
    return (named or line.holder.closest("h1") is not None) and (bool(line.plain) or size_of(line.text) > 14)


def look(node: Node | None, levels: int = 3) -> tuple[str, ...]:
    """How a node is marked up, such that its like in the next row is equal."""
    marks: list[str] = []
    while isinstance(node, Element) and len(marks) < levels:
        name = (node.attr("class") or "").partition(" ")[0] if len(marks) < 2 else ""
        marks.append(node.tag + name.translate(_NO_DIGITS))
        node = node.parent
    return tuple(marks)


def lines_of(html: Html) -> Iterator[Line]:
    """The visible lines in page order, made one by one so that a caller can stop early."""
    texts: list[str] = []
    plain: list[str] = []
    holder: Node = html.root
    stack: list[tuple[Iterator[Node], Node, bool, bool]] = [(iter(html.root.children), html.root, False, True)]
    while stack:
        children, parent, linked, breaks = stack[-1]
        for child in children:
            if isinstance(child, Text):
                if not (data := child.data).isspace():
                    holder = holder if texts else parent
                    texts.append(data)
                    if not linked:
                        plain.append(data)
            elif isinstance(child, Element) and (tag := child.tag) not in _SKIPPED and not is_hidden(child):
                breaks = tag in _BREAKS
                in_link = linked or (tag == "a" and child.attr("href") is not None)
                stack.append((iter(child.children), child, in_link, breaks))
                break
        else:
            stack.pop()
        if breaks and texts:
            yield Line(holder, " ".join(" ".join(texts).split()), " ".join(" ".join(plain).split()))
            texts, plain = [], []
