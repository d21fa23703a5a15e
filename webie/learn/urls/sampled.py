"""A fetched page as learning sees it: its type, and its links classed as headline, pager, detail or menu."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from webie.auto.classify import has_date, page_kind
from webie.auto.records.teasers import look, teasers_of
from webie.learn.urls.patterns import USUAL, numbered, segments_of
from webie.learn.urls.vocabulary import vocabulary
from webie.model import PageKind
from webie.page import Element, Html, Node, Resolver
from webie.page.blocks import Line, read_blocks
from webie.page.dynamic.words import pattern
from webie.text.normalize import is_sentence, size_of, squeeze
from webie.text.times import looks_like_time
from webie.text.urls import host_of

MOST_LINKS = 3000  # of one page
LONGEST_URL = 1000
LONGEST_LABEL = 24  # the size of a menu's longest usual entry: eight Chinese characters
INDEX_FILE = r"(?:index|default)\.\w+"
_FOLDER_END = re.compile(rf"/(?:{INDEX_FILE})?$")
_ID = re.compile(r"\d\d|^\d|=\d|%|-\w+-")
_LONGEST_DATE = 24
_BOX_LEVELS = 4
_DIGITS = re.compile(r"\d+")
_SESSION = re.compile(r"[0-9a-f]{26,40}")
_PARAMETER = re.compile(r"([?&;])([\w.-]+)=([^?&;]*)")
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.IGNORECASE)
_ARROWS = frozenset("<>«»‹›←→≪≫⟨⟩⟪⟫〈〉❮❯◀▶◄►")
_PAGER_CLASS = re.compile(r"next|prev|nxt|older|newer", re.IGNORECASE)
_COUNT_LINK = re.compile(r"comment|repl|评论|回复", re.IGNORECASE)


class Address(NamedTuple):
    """A URL without its scheme, fragment and session id."""

    host: str
    path: str  # with the query

    @property
    def has_id(self) -> bool:
        """Whether it ends in a number or a title, as that of a post does."""
        return _ID.search(self.folder_form.path.rpartition("/")[2]) is not None

    @property
    def folder_form(self) -> "Address":
        """One address for /news, /news/ and /news/index.html."""
        return Address(self.host, _FOLDER_END.sub("", self.path))


@dataclass(frozen=True, slots=True)
class Link:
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
    def is_dated(self) -> bool:
        return looks_like_time(self.row_text)


@dataclass(eq=False)
class FetchedPage:
    """A page and what is worked out from it, each part when it is first needed."""

    html: Html
    asked: Address

    @classmethod
    def of(cls, html: Html, asked: str | None = None) -> "FetchedPage":
        return cls(html, address_of(asked or html.url or ""))

    @cached_property
    def address(self) -> Address:
        """Where the redirects ended."""
        return address_of(self.html.url) if self.html.url else self.asked

    @cached_property
    def title(self) -> str:
        return self.html.title

    @cached_property
    def kind(self) -> PageKind:
        return page_kind(self.html)

    @cached_property
    def links(self) -> list[Link]:
        return self._read[0]

    @cached_property
    def headlines(self) -> list[Link]:
        """But for its own, which may link to itself."""
        here = (self.address, self.asked)
        return [link for link in self.links if link.role == "headline" and link.address not in here]

    @cached_property
    def multi_page(self) -> set[Address]:
        """The headlines whose row tells of replies or further pages."""
        return self._read[1]

    @cached_property
    def _read(self) -> tuple[list[Link], set[Address]]:
        return read_links(self.html)

    @cached_property
    def lines(self) -> list[Line]:
        return read_blocks(self.html.body, skim=False).lines

    @cached_property
    def wording(self) -> set[str]:
        """Its lines without their numbers and times, which differ from one request to the next."""
        lines = (line.unlinked_text for line in self.lines if not has_date(line) or is_sentence(line.unlinked_text))
        return {re.sub(r"\d+", "", line) for line in lines}

    @cached_property
    def pager(self) -> list[Link]:
        return [link for link in self.links if link.role == "pager" and link.address != self.address]


@lru_cache(maxsize=50_000)
def address_of(url: str) -> Address:
    parts = urlsplit(url)
    path = without_session((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    return Address(host_of(f"http://{parts.netloc}"), _ESCAPE.sub(lambda code: code[0].upper(), path))


def without_session(url: str) -> str:
    while noise := next(filter(_is_noise, _PARAMETER.finditer(url)), None):
        rest = url[noise.end() :]
        url = url[: noise.start()] + (f"?{rest[1:]}" if noise[1] == "?" and rest else rest)
    return url


def _is_noise(parameter: re.Match[str]) -> bool:
    key = parameter[2].lower()
    return bool(vocabulary("url", "noise").fullmatch(key) or (key in ("s", "sid") and _SESSION.fullmatch(parameter[3])))


@lru_cache(maxsize=50_000)
def says(path: str, meaning: str) -> bool:
    """Whether a word of the URL has this meaning in the vocabulary. The words of a title do not count."""
    words = []
    for segment in segments_of(path):
        value = segment.value.lower()
        words += [segment.lead[1:].lower(), segment.lead[1:-1].lower(), value]
        if re.fullmatch(r"[a-z]+(?:[-_](?:[a-z]*id|[a-z]*name))?[-_.](?:[\d_-]+|%.*)|[a-z]+-[a-z]*name-.*", value):
            words.append(re.split(r"[-_.]", value)[0])
    return any(map(vocabulary("url", meaning).fullmatch, words))


def is_index(path: str, folder: str = "/") -> bool:
    """Whether a path is that of the folder's front page."""
    return bool(vocabulary("url", "index").fullmatch(path[len(folder) - 1 :] or "/"))


def read_links(html: Html) -> tuple[list[Link], set[Address]]:
    """A page's links to other pages, and the headlines among them whose row tells of replies or further pages."""
    row_of = {teaser.link: teaser.row for teaser in teasers_of(html)}
    headline_of = {row: anchor for anchor, row in row_of.items()}
    links: dict[Element, Link] = {}
    multi_page = set()
    resolve = Resolver(html.base_url)
    for anchor in html.root.select("a[href], link[rel=next][href]")[:MOST_LINKS]:
        headline = _headline_beside(anchor, headline_of)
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
        if link.role == "menu" and size_of(link.text) > LONGEST_LABEL and not looks_like_time(link.text):
            columns[link.column, numbered(link.address.path)].append(anchor)
    rows = (column for column in columns.values() if len({links[anchor].address for anchor in column}) >= USUAL)
    return {a: replace(links[a], role="headline", row_text=links[a].text) for column in rows for a in column}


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


def _headline_beside(anchor: Element, rows: dict[Node, Element]) -> Element | None:
    return next((rows[node] for node in anchor.ancestors if node in rows), None)


def _tells_of_more(link: Link) -> bool:
    return link.text == "2" or bool(_COUNT_LINK.search(link.text) and re.search(r"[1-9]\d", link.text))


def read_link(
    anchor: Element, resolve: Resolver, encoding: str, row: Node | None = None, *, in_row: bool = False
) -> Link | None:
    """None for a link to no web page. `row` is the one that it heads; `in_row` says that it stands in any."""
    href, _, fragment = (anchor.attr("href") or "").strip().partition("#")
    try:
        url = resolve(href)
        address = address_of(url := url if url.isascii() and " " not in url else safe_url_string(url, encoding))
    except ValueError:
        return None
    is_file = vocabulary("url", "file").fullmatch(address.path.partition("?")[0].rpartition(".")[2].lower())
    if row is not None and pattern("file", "document").search(address.path):
        is_file = None  # a notice may be a PDF or Word file
    if not href or is_file or len(url) > LONGEST_URL or not url.startswith(("http://", "https://")):
        return None
    text = " ".join(anchor.text.split())
    word = re.sub(r"[\W_]", "", text.lower())
    if not word and vocabulary("link", "turn").fullmatch(label := _tooltip(anchor)):
        text = word = label
    # A floor's number and a member called "2008" lead to one post or person.
    is_single = "#" in text or any(map(str.isdigit, fragment)) or looks_like_time(text) or says(address.path, "person")
    number = None if is_single else vocabulary("link", "numbered").fullmatch(word)
    if (number and not in_row) or (not number and _turns_page(anchor, text, word) and (row is not None or not in_row)):
        return Link(url, address, text, "pager", int(number["number"]) if number else None, fragment)
    link = Link(url, address, text, "detail" if in_row else "menu", None, fragment, _column(anchor))
    if row is None:
        is_read_more = not in_row and vocabulary("link", "read_more").fullmatch(word)  # where the title is not linked
        return replace(link, role="headline", text="") if is_read_more else link
    is_marked = anchor.attr("data-entry") is not None
    headline = replace(link, role="headline", row_text=" ".join(row.text.split()), is_marked=is_marked)
    # A menu's links may be marked up as the rows beside it are.
    return replace(link, role="menu") if link.is_in_menu and not headline.promises_post else headline


def _column(anchor: Element) -> tuple[str, ...]:
    """A link's markup, and the name of the nearest box further out."""
    boxes = (node for node in islice(anchor.ancestors, 1, _BOX_LEVELS) if isinstance(node, Element))
    names = ("nav" if box.tag == "nav" else box.attr("class") or box.attr("id") for box in boxes)
    return *look(anchor), _DIGITS.sub("", next(filter(None, names), "").partition(" ")[0])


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
