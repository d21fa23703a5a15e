"""A web page, or the HTML inside a message or a feed, taken whole."""

from functools import cache

from webie.documents.model import Anchor, Document, Source, one_line
from webie.page.links import Resolver
from webie.page.render import text_of
from webie.page.tree import Element, Html, Node, Text, parse_html

_CONTEXT = 120  # characters
_LEVELS = 3


def read(source: Source) -> Document:
    return whole_page(parse_html(source.body, source.url, source.content_type))


def whole_page(html: Html) -> Document:
    title = html.root.select_one("head > title")
    return Document(
        format="html",
        url=html.url,
        title=one_line(title.text) if title is not None else None,
        body=text_of(html.root),
        links=anchors(html),
    )


def anchors(html: Html) -> list[Anchor]:
    resolve = Resolver(html.base_url)

    @cache
    def own_text(node: Node) -> str | None:
        """The text of a row or a paragraph that has few links, and so speaks of them."""
        return node.text[: 4 * _CONTEXT] if len(node.select("a[href]")) <= 2 else None

    def context(link: Element) -> str:
        beside = (link.previous_sibling, link.next_sibling)
        before, after = (node.data if isinstance(node, Text) else "" for node in beside)
        found, node = f"{before[-_CONTEXT // 2 :]} {after[: _CONTEXT // 2]}", link.parent
        for _ in range(_LEVELS):
            if node is None or (text := own_text(node)) is None or len(text := " ".join(text.split())) > _CONTEXT:
                break
            found, node = text, node.parent
        return one_line(found) or ""

    found = []
    for link in html.root.select("a[href], area[href], frame[src], iframe[src]"):
        href = link.attr("href") or link.attr("src") or "#"
        if href[0] != "#" and (url := resolve(href)):
            found.append(Anchor(url, _label(link), context(link)))
    return found


def _label(link: Element) -> str:
    shown, picture = one_line(link.text[: 10 * _CONTEXT]) or "", link.select_one("img[alt]")
    hidden = one_line(link.attr("title") or (picture.attr("alt") if picture is not None else "")) or ""
    return max(shown, hidden, key=len)  # a list cuts long headlines short, and keeps them whole in `title`
