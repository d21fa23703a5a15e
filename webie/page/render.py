"""Tree to text, as a reader sees it."""

import re
from collections.abc import Container

from webie.page.links import Resolver
from webie.page.tree import Element, Node, Text
from webie.text.normalize import INVISIBLE, clean_text

BLOCKS = frozenset(
    "address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tr ul".split()
)
UNSEEN = frozenset(
    "audio canvas head iframe noembed noframes noscript object rp script select style svg template textarea title "
    "video".split()
)
_EDGES = dict.fromkeys(BLOCKS, "\n") | {"td": " ", "th": " "}
# The line numbers beside highlighted code.
_GUTTERS = frozenset(("gutter", "gutter gl", "rouge-gutter gl", "lineno", "linenos", "lnt", "line-numbers-rows"))
_GUTTER_TAGS = frozenset(("td", "span", "pre"))
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# Without these below a node, the parser's own renderer gives the same lines as the walk does.
_NEEDS_WALK = ":not(br,p,div,a,b,strong,span,font,em,i,u,img,sup,sub,small,time,cite), [style], [hidden]"
_PLAIN_ROOTS = frozenset("a b cite dd div em font h1 h2 h3 p section span strong td time".split())
# Lazy loaders keep the real picture in one of these, and a placeholder in `src`.
_IMAGE_SOURCES = ("zoomfile", "file", "data-original", "data-actualsrc", "data-lazy-src", "data-src", "real_src", "src")
MAY_BE_HIDDEN = "[style*=none i], [style*=hidden i], [hidden]"


def is_hidden(element: Element) -> bool:
    style = element.attr("style")
    return bool(style and _HIDING_STYLE.search(style)) or element.attr("hidden") is not None


def text_of(node: Node, drop: Container[Node] = ()) -> str:
    """The visible text under a node, one paragraph a line, without the subtrees in `drop`."""
    if type(node) is Element:
        tag = node.tag
        if not drop and tag in _PLAIN_ROOTS and node.select_one(_NEEDS_WALK) is None:
            return clean_text(node.to_text())
        if tag == "pre":
            return _preformatted(node, drop)
    finished: list[str] = []
    parts: list[str] = []
    _walk(node, drop, parts, finished)
    finished.append(clean_text("".join(parts)))
    return "\n".join(filter(None, finished))


def _walk(node: Node, drop: Container[Node], parts: list[str], finished: list[str] | None) -> None:
    """Add a node's text to `parts`. Each <pre> moves them to `finished`, which is None inside one."""
    hidden = {*filter(is_hidden, node.select(MAY_BE_HIDDEN))}
    stack: list[Node | str] = list(reversed(node.children))
    while stack:
        child = stack.pop()
        if type(child) is Text:
            if not (drop and child in drop):
                parts.append(child.data if finished is None else child.data.replace("\n", " "))
        elif type(child) is str:
            parts.append(child)
        elif type(child) is Element:
            tag = child.tag
            if tag in UNSEEN or (drop and child in drop) or (hidden and child in hidden):
                continue
            if tag in _GUTTER_TAGS and child.attr("class") in _GUTTERS:
                continue
            if tag == "pre" and finished is not None:
                finished += clean_text("".join(parts)), _preformatted(child, drop)
                parts.clear()
                continue
            if edge := _EDGES.get(tag):
                parts.append(edge)
                stack.append(edge)
            stack.extend(reversed(child.children))


def _preformatted(pre: Element, drop: Container[Node]) -> str:
    parts: list[str] = []
    _walk(pre, drop, parts, None)
    lines = INVISIBLE.sub("", "".join(parts)).replace("\xa0", " ").replace("\x1f", " ").splitlines()
    return "\n".join(filter(None, map(str.rstrip, lines)))


def content_of(node: Node, base_url: str, drop: Container[Node] = ()) -> tuple[str, list[str], list[str]]:
    """A post's text, and the absolute URLs of its pictures and of its links."""
    text = text_of(node, drop)
    elements = node.select("img, a[href]")
    if not elements:
        return text, [], []
    resolve = Resolver(base_url)
    images: dict[str, None] = {}
    links: dict[str, None] = {}
    shown = {node: True}
    for element in elements:
        if not _is_shown(element, drop, shown):
            continue
        if element.tag == "img":
            images[image_url(element, resolve)] = None
        elif (href := element.attr("href")) and href[0] != "#":
            links[clean_text(resolve(href))] = None
    return text, list(filter(None, images)), list(filter(None, links))


def image_url(image: Element, resolve: Resolver) -> str:
    for name in _IMAGE_SOURCES:
        if (source := image.attr(name)) and (url := resolve(source)):
            return clean_text(url)
    return ""


def _is_shown(element: Element, drop: Container[Node], known: dict[Node, bool]) -> bool:
    path = []
    node: Node | None = element
    while isinstance(node, Element) and node not in known:
        path.append(node)
        node = node.parent
    shown = node is None or known.get(node, True)
    for step in reversed(path):
        known[step] = shown = shown and step.tag not in UNSEEN and step not in drop and not is_hidden(step)
    return shown
