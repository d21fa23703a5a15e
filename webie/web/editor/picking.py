"""Selectors for what was clicked, written as the learner writes them."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from webie.errors import InputError
from webie.learn.selectors.paths import ancestors, paths_to, selectors_to
from webie.learn.selectors.rules import find
from webie.page import Element, Node, text_of
from webie.web.editor.pages import OpenPage

_TRIED = 60  # selectors
_COMPARED = 30  # posts
_ROWS = 6  # nodes, with the blank texts between rows
_LEVELS = 12  # above a click
_NEVER_A_POST = frozenset("p span a td th b i em strong font".split())


def box_around(clicked: Element, boxes: Sequence[Node]) -> Node:
    """The post that was clicked in. In a table, a post may go on in the rows after its box."""
    known, around = set(boxes), [clicked, *clicked.ancestors]
    before = (row for node in around for row in islice(node.previous_siblings, _ROWS) if _is_row(row))
    if (box := next((node for node in (*around, *before) if node in known), None)) is None:
        raise InputError("That is outside the posts. Click inside a dashed box, or first pick the box of a post.")
    return box


def _is_row(node: Node) -> bool:
    return isinstance(node, Element) and node.tag == "tr"


def field_selector(target: Element, box: Node, boxes: Sequence[Node], hint: str) -> str:
    """Of those that find the element first, the sturdiest that also finds something in the other posts."""
    others, text = boxes[:_COMPARED], text_of(target)
    # A wrapper that shows nothing more often has the better name.
    wrappers = takewhile(lambda above: text_of(above) == text, islice(ancestors(target, box), 3 * (target != box)))
    scored = [
        (cost + 6 * sum(not find(selector, other) for other in others) / len(others) + 0.5 * (len(hits) > 1), selector)
        for element in (target, *wrappers)
        for selector, cost in selectors_to(element, box, hint)[:_TRIED]
        if (hits := find(selector, box)) and hits[0] == element
    ]
    if not scored:
        raise InputError("No selector tells that element from the others. Click beside it, or type an XPath.")
    return min(scored)[1]


def boxes_selector(page: OpenPage, clicked: Element, current: Sequence[Node]) -> str:
    """For the posts, one of which was clicked. The same click again gives the next guess."""
    root = page.html.root
    guesses: dict[frozenset[object], str] = {}
    around = {clicked, *clicked.ancestors}
    learned = sorted(
        page.learned_boxes, key=lambda selector: -len(find(selector, root))
    )  # a topic may hold its replies
    for selector in (*learned, *_repeating(clicked, root)):
        if not around.isdisjoint(hits := frozenset(find(selector, root))):
            guesses.setdefault(hits, selector)
    if not guesses:
        return f"css:{clicked.css_path()}"
    order = list(guesses)
    now = frozenset(current)
    return guesses[order[(order.index(now) + 1) % len(order) if now in guesses else 0]]


def _repeating(clicked: Element, root: Node) -> Iterator[str]:
    """For each box around the click that repeats, nearest first; then for the nearest, which may be a lone post."""
    around = [each for each in islice((clicked, *ancestors(clicked, root)), _LEVELS) if each.tag not in _NEVER_A_POST]
    for box in [*(each for each in around if _children(each) and len(_alike(each)) > 1), *around[:1]]:
        wanted = set(_alike(box))
        scored = [
            (4 * len(wanted ^ hits) / len(wanted | hits) + way.cost, way.css)
            for way in paths_to(box, root, "body")[:_TRIED]
            if box in (hits := set(root.select(way.css)))
        ]
        if scored:
            yield f"css:{min(scored)[1]}"


def _children(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def _alike(element: Element) -> list[Element]:
    """The element and those beside it that are built as it is."""

    def build(each: Element) -> tuple[object, ...]:
        return each.tag, (each.attr("class") or "").split()[:1], [child.tag for child in _children(each)[:2]]

    own = build(element)
    return [each for each in _children(element.parent or element) if build(each) == own]
