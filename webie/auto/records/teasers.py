"""Teasers: the rows and cards by which a page points to other pages."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from webie.auto.records.find import own_boxes
from webie.auto.weights import tables
from webie.page import Element, Html, Node
from webie.page.blocks import Block
from webie.page.links import is_profile_url
from webie.page.roles import TITLE, WRITER, roles_of
from webie.text.normalize import size_of, squash
from webie.text.times import looks_like_time

W, L = tables("teasers")
_NO_DIGITS = str.maketrans("", "", "0123456789")
_HEADINGS = "h1, h2, h3"


class Teaser(NamedTuple):
    """A headline that links to another page, with the row or card that it opens."""

    link: Block
    row: Block


def look(node: Node | None) -> tuple[str, ...]:
    """How a node is marked up, such that its like in the next row is equal."""
    if not isinstance(node, Element):
        return ()
    parent = node.parent if isinstance(node.parent, Element) else node
    return _marks(node.tag, node.attr("class"), parent.tag, parent.attr("class"), getattr(parent.parent, "tag", ""))


@lru_cache(maxsize=4096)
def _marks(tag: str, classes: str | None, parent: str, parent_classes: str | None, above: str) -> tuple[str, ...]:
    named = (f"{tag} {(names or '').partition(' ')[0]}" for tag, names in ((tag, classes), (parent, parent_classes)))
    return *(mark.translate(_NO_DIGITS) for mark in named), above


def find_teasers(links: Iterable[Block], html: Html) -> list[Teaser]:
    """Those of a page's links that stand in a column of like headlines."""
    columns: dict[tuple[str, ...], dict[str, tuple[Block, str]]] = defaultdict(dict)
    teasers = []
    for link in links:
        target, text = link.attr("href").strip().partition("#")[0], " ".join(link.node.text.split())
        if link.element.attr("data-entry") is not None:  # made from an image map or a feed, it may have no text
            teasers.append(Teaser(link, link.closest("li") or link))
        elif text and _leads_away(target, text, html):
            columns[look(link.node)].setdefault(target, (link, text))
    teasers += [teaser for marks, column in columns.items() for teaser in _teasers_in(marks, dict(column.values()))]
    # The page's own headline is in no teaser, though a link beside it may look like one.
    headlines = [node for node in html.root.select(_HEADINGS) if _is_own_headline(node, html.title)]
    around = {node for headline in headlines for node in headline.ancestors}
    return [Teaser(link, link if row.node in around else row) for link, row in teasers]


def _leads_away(target: str, text: str, html: Html) -> bool:
    if target in ("", html.url) or target.startswith(("javascript:", "mailto:")) or _names_page(text, html.title):
        return False
    return size_of(text) > L.longest_name or not is_profile_url(target)


def _is_own_headline(node: Element, title: str) -> bool:
    return (node.tag == "h1" and not node.select_one("a")) or _names_page(" ".join(node.text.split()), title)


def _names_page(text: str, title: str) -> bool:
    """A headline may link to its own page, and a reply's subject repeats it after "Re:"."""
    subject = text[len("Re: ") :].strip()
    return len(text) >= L.shortest_title and (
        title.startswith(text) or (len(subject) >= L.shortest_subject and subject in title)
    )


def _teasers_in(marks: tuple[str, ...], column: dict[Block, str]) -> list[Teaser]:
    first, texts = next(iter(column)), list(column.values())
    is_heading = (first.node.closest(_HEADINGS) or first.node.select_one(_HEADINGS)) is not None
    if (len(texts) == 1 and not is_heading) or len(set(texts)) * 2 <= len(texts):
        return []
    classes = " ".join(mark.partition(" ")[2] for mark in marks)
    is_long = median(map(size_of, texts)) >= L.usual_headline
    if not (is_long or is_heading or roles_of(classes) & TITLE or "forum" in classes):
        return []
    labels = sum(
        text.startswith(("http", "www.", "#")) or (len(text) < L.longest_date and is_mostly_time(text))
        for text in texts
    )
    if labels * 2 > len(texts) or (roles_of(classes) & WRITER and not roles_of(classes) & TITLE and not is_heading):
        return []
    if len(texts) == 1:
        row = first.closest("article", "li", "tr")
        return [Teaser(first, row)] if row and _opens(first.element, row) and is_long else []
    rows = own_boxes({link: link for link in column})
    are_alike = len({row.tag for row in rows.values()}) < len(rows)  # two links may look alike by chance
    return [Teaser(link, row if are_alike and _opens(link.element, row) else link) for link, row in rows.items()]


def is_mostly_time(text: str) -> bool:
    """A headline may hold a date too."""
    return sum(not character.isascii() for character in text) < L.most_han_in_date and looks_like_time(text)


def _opens(link: Element, row: Block) -> bool:
    """A link in the body or signature of a post has much of its row before it."""
    text = squash(row.node.text)
    if size_of(text[: text.find(squash(link.text))]) < L.most_before_headline:
        return True
    # A board's row starts with its name and description, and ends with its last post.
    first = next((other for other in row.node.select("a[href]") if other.text.strip()), link)
    by_board = first != link and not is_profile_url(first.attr("href") or "") and text.startswith(squash(first.text))
    return by_board and len(text) < L.longest_board_row and row.element.tag in ("tr", "li")
