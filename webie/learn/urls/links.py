"""Link classification: each link of a page as a headline, a pager's link, a detail of a row or a menu entry."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from w3lib.url import safe_url_string

from webie.auto.records.teasers import find_teasers, look
from webie.learn.evidence import text_nodes
from webie.learn.urls.addresses import Address, address_of, says
from webie.learn.urls.patterns import USUAL, numbered
from webie.learn.urls.vocabulary import vocabulary
from webie.page import Element, Html, Node, Resolver
from webie.page.blocks import blocks_of
from webie.page.dynamic.words import pattern
from webie.text.normalize import size_of, squeeze
from webie.text.times import looks_like_time

MOST_LINKS = 3000  # of one page
LONGEST_URL = 1000
LONGEST_LABEL = 24  # the size of a menu's longest usual entry: eight Chinese characters
_LONGEST_DATE = 24
_BOX_LEVELS = 4
_LINKS = "a[href], link[rel=next][href]"
_DIGITS = re.compile(r"\d+")
_NOT_WORD = re.compile(r"[\W_]+")
_RANGE = re.compile(r"(\d{1,6}) ?[-–~] ?(\d{1,6})")
_ARROWS = frozenset("<>«»‹›←→≪≫⟨⟩⟪⟫〈〉❮❯◀▶◄►")
_PAGER_CLASS = re.compile(r"next|prev|nxt|older|newer", re.IGNORECASE)
_COUNT_LINK = re.compile(r"comment|repl|评论|回复", re.IGNORECASE)


class Link(NamedTuple):
    """One link of a page."""

    url: str  # as a browser would ask for it
    address: Address
    text: str
    role: Literal["headline", "pager", "detail", "menu"]  # a detail stands beside a headline, in its row
    number: int | None = None  # what a pager's link shows
    fragment: str = ""
    column: tuple[str, ...] = ()  # its markup, which the like link of the next row shares
    row_text: str = ""  # for a headline, all that its row says
    is_marked: bool = False  # the page's own data says that it leads to a post

    @property
    def is_label(self) -> bool:
        return 0 < size_of(self.text) <= LONGEST_LABEL

    @property
    def is_in_menu(self) -> bool:
        """Whether its markup is named as the site's navigation."""
        return bool(vocabulary("link", "menu").search(" ".join(self.column).lower()))

    @property
    def names_section(self) -> bool:
        """Whether its label says "news" or the like."""
        return bool(vocabulary("link", "section").search(self.text.lower()))

    @property
    def leads_forward(self) -> bool:
        """For a pager's link, whether it says "next" or the like."""
        return bool(vocabulary("link", "forward").search(self.text.lower()))

    @property
    def leads_to_end(self) -> bool:
        return bool(vocabulary("link", "end").search(self.text.lower()))

    @property
    def promises_post(self) -> bool:
        """Whether it is a headline beyond doubt. A short one with nothing beside it may be a section's name."""
        if self.role != "headline" or self.is_marked or size_of(self.text) > LONGEST_LABEL:
            return self.role == "headline"
        return len(self.row_text) <= len(self.text) + 2 * _LONGEST_DATE and self.is_dated

    @property
    def has_card(self) -> bool:
        """Whether its row has a summary or a byline."""
        return len(self.row_text) > len(self.text) + LONGEST_LABEL

    @property
    def weight(self) -> tuple[bool, ...]:
        """How much it says for its target being a post, to choose among the links to one page."""
        is_headline, is_named = self.role == "headline", self.role != "detail" and bool(self.text)
        return self.promises_post, self.is_dated, self.has_card, is_headline, self.role == "pager", is_named

    @property
    def is_dated(self) -> bool:
        return looks_like_time(self.row_text)


def read_links(html: Html) -> tuple[list[Link], set[Address]]:
    """A page's links to other pages, and the headlines among them whose row tells of replies or further pages."""
    teasers = find_teasers(blocks_of(html).links(), html)
    row_of = {teaser.link.element: teaser.row.node for teaser in teasers}
    if jumps := {anchor: name for anchor in row_of if (name := (anchor.attr("href") or "").partition("#")[2])}:
        # The subject of a reply links to that reply, on this very page.
        here = {node.attr("id") or node.attr("name") for node in html.root.select("[id], a[name]")}
        row_of = {a: row for a, row in row_of.items() if not (_DIGITS.search(jumps.get(a, "")) and jumps[a] in here)}
    headline_of = {row: anchor for anchor, row in row_of.items()}
    inner_last = sorted(headline_of, key=lambda row: sum(1 for _ in row.ancestors))
    beside = {anchor: headline_of[row] for row in inner_last for anchor in row.select(_LINKS)}
    links: dict[Element, Link] = {}
    multi_page = set()
    resolve = Resolver(html.base_url)
    for anchor in html.root.select(_LINKS)[:MOST_LINKS]:
        headline = beside.get(anchor)
        row = row_of.get(anchor) or (None if headline else _dated_row(anchor))
        if link := read_link(anchor, resolve, html.encoding, row, in_row=headline is not None):
            links[anchor] = link
            if headline and link.role == "detail" and _tells_of_more(link):
                multi_page.add(headline)
    links |= _plain_headlines(links)
    return list(links.values()), {links[headline].address for headline in multi_page if headline in links}


def _plain_headlines(links: dict[Element, Link]) -> dict[Element, Link]:
    """Long links of one markup to numbered pages, even where most say the same, as in a mailing list's archive."""
    columns = defaultdict(list)
    for anchor, link in links.items():
        is_title = size_of(link.text) > LONGEST_LABEL and not looks_like_time(link.text)
        if link.role == "menu" and is_title and not link.fragment:
            columns[link.column, numbered(link.address.path)].append(anchor)
    rows = (column for column in columns.values() if len({links[anchor].address for anchor in column}) >= USUAL)
    return {a: links[a]._replace(role="headline", row_text=links[a].text) for column in rows for a in column}


def _dated_row(anchor: Element) -> Node | None:
    """A row of one link and its date, which makes a headline of a title however short, and however short the list."""
    if anchor.attr("data-entry") is not None:
        return anchor
    row = anchor.closest("li, tr, dd")
    if row is None or len({other.attr("href") for other in row.select("a[href]")}) > 1:
        return None
    text = anchor.text.strip()
    beside = row.text.replace(text, "").strip() or next((part.text for part in anchor.select("span, time, em, i")), "")
    beside = " ".join(beside.split())
    return row if text != beside and len(beside) <= _LONGEST_DATE and looks_like_time(beside) else None


def _tells_of_more(link: Link) -> bool:
    return link.text == "2" or bool(_COUNT_LINK.search(link.text) and re.search(r"[1-9]\d", link.text))


def read_link(
    anchor: Element, resolve: Resolver, encoding: str, row: Node | None = None, *, in_row: bool = False
) -> Link | None:
    """None for a vote or a link to no page. `row` is the one that it heads; `in_row` says that it stands in any."""
    href, _, fragment = (anchor.attr("href") or "").strip().partition("#")
    if not href or (target := _target(resolve(href), encoding)) is None:
        return None
    url, address, is_document = target
    if is_document and row is None:  # a row may lead to a notice in a PDF or Word file
        return None
    text = " ".join(anchor.text.split())
    if page := page_of_range(anchor, text):
        return Link(url, address, text, "pager", page, fragment)
    word = _NOT_WORD.sub("", text.lower())
    if not word and vocabulary("link", "turn").fullmatch(label := _tooltip(anchor)):
        text = word = label
    # A floor's number and a member called "2008" lead to one post or person.
    if (number := vocabulary("link", "numbered").fullmatch(word)) and (
        "#" in text or any(map(str.isdigit, fragment)) or looks_like_time(text) or says(address.path, "person")
    ):
        number = None
    # A row may link to the pages of its own thread, but never to "the next".
    is_apart = row is not None or not in_row or vocabulary("link", "next").fullmatch(word)
    if (number and not in_row) or (not number and is_apart and _turns_page(anchor, text, word)):
        return Link(url, address, text, "pager", int(number["number"]) if number else None, fragment)
    link = Link(url, address, text, "detail" if in_row else "menu", None, fragment, _column(anchor))
    if row is None:
        is_read_more = not in_row and vocabulary("link", "read_more").fullmatch(word)  # where the title is not linked
        return link._replace(role="headline", text="") if is_read_more else link
    is_marked = anchor.attr("data-entry") is not None
    headline = link._replace(role="headline", row_text=" ".join(row.text.split()), is_marked=is_marked)
    # A menu's links may be marked up as the rows beside it are.
    return link._replace(role="menu") if link.is_in_menu and not headline.promises_post else headline


@lru_cache(4096)
def _target(url: str, encoding: str) -> tuple[str, Address, bool] | None:
    """A link's URL as a browser asks for it, its address, and whether it is a document. None if it is no page."""
    if not url.startswith(("http://", "https://")):
        return None
    try:
        address = address_of(url := url if url.isascii() and " " not in url else safe_url_string(url, encoding))
    except ValueError:
        return None
    is_file = vocabulary("url", "file").fullmatch(address.path.partition("?")[0].rpartition(".")[2].lower())
    if (is_file and not pattern("file", "document").search(address.path)) or len(url) > LONGEST_URL:
        return None
    return None if pattern("request", "vote_link").search(address.path) else (url, address, bool(is_file))


def page_of_range(anchor: Element, text: str) -> int | None:
    """The page that a label such as "11-20" stands for, where the labels beside it carry on the count."""
    if not (own := _RANGE.fullmatch(text.strip("[]() "))):
        return None
    for box in islice(anchor.ancestors, 2):
        labels = (_RANGE.finditer(node.data) for node in text_nodes(box))
        ranges = [(int(found[1]), int(found[2])) for label in labels for found in label]
        for (first, last), (following, _) in pairwise(ranges):
            if first < last == following - 1:
                return int(own[1]) // (following - first) + 1
    return None


def _column(anchor: Element) -> tuple[str, ...]:
    """A link's markup, and the name of the nearest box further out."""
    name = ""
    for box in islice(anchor.ancestors, 1, _BOX_LEVELS):
        if type(box) is Element and (name := "nav" if box.tag == "nav" else box.attr("class") or box.attr("id") or ""):
            break
    return *look(anchor), _DIGITS.sub("", name.partition(" ")[0])


def _tooltip(anchor: Element) -> str:
    """What a link that only shows a picture or an arrow says of itself."""
    picture = anchor.select_one("img[alt]")
    return squeeze(anchor.attr("title") or anchor.attr("aria-label") or (picture and picture.attr("alt")) or "")


def _turns_page(anchor: Element, text: str, word: str) -> bool:
    if vocabulary("link", "turn").fullmatch(word) or (not word and not _ARROWS.isdisjoint(text)):
        return True
    # A link to the next article has the same marks, but shows that article's title.
    marks = f"{anchor.attr('rel')} {anchor.attr('class')} {anchor.attr('aria-label')}"
    return len(word) < 3 and bool(_PAGER_CLASS.search(marks))
