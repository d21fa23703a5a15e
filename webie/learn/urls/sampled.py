"""A fetched page as learning sees it: its type, and its links classed as headline, pager, detail or menu."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from webie.auto.classify import page_kind
from webie.auto.classify.lines import is_stamp, lines_of
from webie.auto.classify.teasers import teasers_of
from webie.learn.urls.patterns import segments_of
from webie.learn.urls.vocabulary import vocabulary
from webie.model import PageKind
from webie.page import Element, Html, Node, Resolver
from webie.text.times import looks_like_time
from webie.text.urls import host_of

MOST_LINKS = 3000  # of one page
LONGEST_URL = 1000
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


@dataclass(frozen=True, slots=True)
class Link:
    url: str  # as the site wrote it
    address: Address
    text: str
    role: Literal["headline", "pager", "detail", "menu"]  # a detail stands beside a headline, in its row
    number: int | None = None  # what a pager's link shows
    fragment: str = ""


@dataclass(eq=False)
class FetchedPage:
    asked: Address
    address: Address  # where the redirects ended
    html: Html
    kind: PageKind
    title: str
    links: list[Link]
    multi_page: set[Address] = field(default_factory=set)  # headlines whose row tells of replies or further pages

    @cached_property
    def dated(self) -> bool:
        return any(map(is_stamp, lines_of(self.html))) or self.html.root.select_one("time") is not None

    @cached_property
    def wording(self) -> set[str]:
        """Its lines without their numbers, which differ from one request to the next."""
        return {re.sub(r"\d+", "", line.plain) for line in lines_of(self.html) if not is_stamp(line)}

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


def read_fetched(asked: str, html: Html) -> FetchedPage:
    title = html.title
    seen = FetchedPage(address_of(asked), address_of(html.url or asked), html, page_kind(html), title, [])
    teasers = teasers_of(html, title)
    headlines = {teaser.link for teaser in teasers}
    rows = {teaser.row: teaser.link for teaser in teasers}
    targets: dict[Element, Address] = {}
    multi_page = set()
    resolve = Resolver(html.base_url)
    for anchor in html.root.select("a[href], link[rel=next][href]")[:MOST_LINKS]:
        headline = _headline_beside(anchor, rows)
        if link := _link(anchor, resolve, is_headline=anchor in headlines, in_row=headline is not None):
            seen.links.append(link)
            targets[anchor] = link.address
            if headline and link.role == "detail" and _tells_of_more(link):
                multi_page.add(headline)
    seen.multi_page = {targets[headline] for headline in multi_page if headline in targets}
    return seen


def _headline_beside(anchor: Element, rows: dict[Node, Element]) -> Element | None:
    return next((rows[node] for node in anchor.ancestors if node in rows), None)


def _tells_of_more(link: Link) -> bool:
    return link.text == "2" or bool(_COUNT_LINK.search(link.text) and re.search(r"[1-9]\d", link.text))


def _link(anchor: Element, resolve: Resolver, *, is_headline: bool, in_row: bool) -> Link | None:
    href, _, fragment = (anchor.attr("href") or "").strip().partition("#")
    try:
        address = address_of(url := resolve(href))
    except ValueError:
        return None
    is_file = vocabulary("url", "file").fullmatch(address.path.partition("?")[0].rpartition(".")[2].lower())
    if not href or is_file or len(url) > LONGEST_URL or not url.startswith(("http://", "https://")):
        return None
    text = " ".join(anchor.text.split())
    word = re.sub(r"[\W_]", "", text.lower())
    # A floor's number and a member called "2008" lead to one post or person.
    is_single = "#" in text or any(map(str.isdigit, fragment)) or looks_like_time(text) or says(address.path, "person")
    number = None if is_single else vocabulary("link", "numbered").fullmatch(word)
    if (number and not in_row) or (not number and _turns_page(anchor, text, word) and (is_headline or not in_row)):
        return Link(url, address, text, "pager", int(number["number"]) if number else None, fragment)
    return Link(url, address, text, "headline" if is_headline else "detail" if in_row else "menu", None, fragment)


def _turns_page(anchor: Element, text: str, word: str) -> bool:
    if vocabulary("link", "turn").fullmatch(word) or (not word and not _ARROWS.isdisjoint(text)):
        return True
    # A link to the next article has the same marks, but shows that article's title.
    marks = f"{anchor.attr('rel')} {anchor.attr('class')} {anchor.attr('aria-label')}"
    return len(word) < 3 and bool(_PAGER_CLASS.search(marks))
