"""A fetched page as learning sees it: its type, its links and its lines."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from webie.auto.classify import has_date, is_evident_list, page_kind
from webie.auto.records.teasers import look
from webie.learn.spool import Spooled, spooled_html
from webie.learn.urls.addresses import Address, address_of
from webie.learn.urls.links import Link, read_links
from webie.model import PageKind
from webie.page import Html, declared_url
from webie.page.blocks import Line, blocks_of
from webie.text.normalize import is_sentence, squash

_TALLEST_ROW = 12  # lines


class PageLine(NamedTuple):
    """What is kept of a line of the page model."""

    text: str
    unlinked_text: str
    has_date: bool
    is_in_row: bool  # with a headline, as its date or summary is


class FetchedPage:
    """A page and what is worked out from it, each part when it is first needed."""

    def __init__(self, html: Html, asked: str | None = None) -> None:
        self._html: Html | Spooled[Html] = html
        self.url, self.is_document, self.rendered = html.url or "", html.is_document, html.rendered
        self.asked = address_of(asked or self.url)

    @property
    def html(self) -> Html:
        return self._html.get() if isinstance(self._html, Spooled) else self._html

    def set_aside(self, shared: dict[Any, Any]) -> None:
        """Work out all that sampling asks again and again, so that the tree may leave memory.

        Most links and lines are on a site's other pages too, and `shared` holds one copy of each.
        """
        _ = self.title, self.kind, self.is_evident_list, self.declared_address, self.has_time, self.is_marked_as_post
        self.links[:] = [shared.setdefault(link, link) for link in self.links]
        self.lines[:] = [shared.setdefault(line, line) for line in self.lines]
        vars(self).pop("headlines", None)
        self._html = spooled_html(self.html)

    @cached_property
    def address(self) -> Address:
        """Where the redirects ended."""
        return address_of(self.url) if self.url else self.asked

    @cached_property
    def declared_address(self) -> Address:
        return address_of(declared_url(self.html) or "")

    @cached_property
    def title(self) -> str:
        return self.html.title

    @cached_property
    def kind(self) -> PageKind:
        return page_kind(self.html)

    @cached_property
    def is_evident_list(self) -> bool:
        return is_evident_list(self.html)

    @cached_property
    def has_time(self) -> bool:
        return self.html.root.select_one("time") is not None

    @cached_property
    def is_marked_as_post(self) -> bool:
        return self.html.root.select_one("time[datetime], meta[property='article:published_time']") is not None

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
    def lines(self) -> list[PageLine]:
        model = blocks_of(self.html)  # its lines forget their links once it is freed
        lines = model.all_lines()
        in_rows = _in_rows(lines, self.headlines)
        return [PageLine(x.text, x.unlinked_text, has_date(x), at in in_rows) for at, x in enumerate(lines)]

    @cached_property
    def wording(self) -> set[str]:
        """Its lines without their numbers and times, which differ from one request to the next."""
        lines = (line.unlinked_text for line in self.lines if not line.has_date or is_sentence(line.unlinked_text))
        return {re.sub(r"\d+", "", line) for line in lines}

    @cached_property
    def pager(self) -> list[Link]:
        return [link for link in self.links if link.role == "pager" and link.address != self.address]


def _in_rows(lines: list[Line], headlines: list[Link]) -> set[int]:
    """The numbers of the lines that make up the headlines' rows."""
    if not headlines:
        return set()
    columns = {squash(link.text): link.column for link in headlines if link.text}
    places = defaultdict(list)
    for place, line in enumerate(lines):
        texts = (squash(leaf.link.element.text) for leaf in line if leaf.link)
        if column := next(filter(None, map(columns.get, texts)), None):
            places[column].append(place)
    taken: set[int] = set()
    for tops in places.values():
        spans = [range(top, end) for top, end in pairwise(tops) if end - top <= _TALLEST_ROW]
        last = range(tops[-1], tops[-1] + min(map(len, spans), default=1))
        taken.update(tops, last, *spans)
    row_texts = "\n".join(squash(link.row_text) for link in headlines)
    taken |= {place for place, line in enumerate(lines) if place not in taken and squash(line.text) in row_texts}
    # A row whose link has been taken away still looks like the others.
    looks = [look(line[0].element) for line in lines]
    counts = Counter(looks[place] for place in taken if place < len(lines))
    return taken | {place for place, mark in enumerate(looks) if counts[mark] > 1}
