"""A fetched page as learning sees it: its type, its links and its lines."""

import re
from dataclasses import dataclass
from functools import cached_property

from webie.auto.classify import has_date, page_kind
from webie.learn.urls.addresses import Address, address_of
from webie.learn.urls.links import Link, read_links
from webie.model import PageKind
from webie.page import Html
from webie.page.blocks import Line, PageBlocks, read_blocks
from webie.text.normalize import is_sentence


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
    def _blocks(self) -> PageBlocks:
        """Kept, since its lines forget their links once it is freed."""
        return read_blocks(self.html.body, skim=False)

    @property
    def lines(self) -> list[Line]:
        return self._blocks.lines

    @cached_property
    def wording(self) -> set[str]:
        """Its lines without their numbers and times, which differ from one request to the next."""
        lines = (line.unlinked_text for line in self.lines if not has_date(line) or is_sentence(line.unlinked_text))
        return {re.sub(r"\d+", "", line) for line in lines}

    @cached_property
    def pager(self) -> list[Link]:
        return [link for link in self.links if link.role == "pager" and link.address != self.address]
