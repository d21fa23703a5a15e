"""The pages sampled so far, and the links on them that may lead further."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from webie.learn.urls.patterns import segments_of
from webie.learn.urls.sampled import Address, FetchedPage, Link, address_of, says
from webie.learn.urls.vocabulary import vocabulary
from webie.text.times import looks_like_time


@dataclass
class Sample:
    start: FetchedPage
    folder: str = "/"  # links that leave it are not followed
    fetched: dict[Address, FetchedPage | None] = field(default_factory=dict)  # by the address asked; None: failed
    first_pages: dict[Address, Address] = field(default_factory=dict)  # for a page reached by a pager
    headlines: dict[Address, Link] = field(default_factory=dict)
    menus: dict[Address, Link] = field(default_factory=dict)
    linked: Counter[Address] = field(default_factory=Counter)  # from how many pages

    def __post_init__(self) -> None:
        self.folder = self._folder()
        url = self.start.html.url or ""
        self.menus[self.start.address] = Link(url, self.start.address, "", "menu")
        self.fetched[self.start.address] = self.start
        self.add(self.start.asked, self.start)
        if not is_index(self.start.address.path, self.folder):
            front = "/".join(url.split("/")[:3]) + self.folder
            self.menus[address_of(front)] = Link(front, address_of(front), "", "menu")

    @cached_property
    def entries(self) -> list[Address]:
        """The lists to begin at: the folder's front page, and the start itself unless it is a post."""
        start = self.start.address
        front = [] if is_index(start.path, self.folder) else [Address(start.host, self.folder)]
        return front if self.starts_at_post else [*front, start]

    @property
    def starts_at_post(self) -> bool:
        start = self.start
        return start.kind in ("article", "thread") and not is_index(start.address.path, self.folder)

    def add(self, asked: Address, page: FetchedPage | None) -> None:
        self.fetched[asked] = page
        if page is None:
            return
        self.fetched.setdefault(page.address, page)
        self.linked.update({link.address for link in page.links})
        first = self.first_pages.get(asked, asked)
        # The links of a post are mostly things to do with it, but a page that a menu led to may be a list misjudged.
        if page is self.start or page.kind == "list" or first not in self.headlines:
            for link in page.links:
                self._note(link, page)

    def _note(self, link: Link, page: FetchedPage) -> None:
        if not self.covers(link.address) or link.role == "pager":
            return
        if link.role == "headline":
            known = self.headlines.get(link.address)
            if not self._acts_on_post(link) and (known is None or known.fragment):
                self.headlines[link.address] = link
        elif not (link.fragment or self.is_tool(link.address) or self._is_view(link, page) or _is_count(link)):
            self.menus.setdefault(link.address, link)

    def covers(self, address: Address) -> bool:
        """On the start's host or one of its channels, and in its folder."""
        home = self.start.address.host
        if address.host == home:
            return (address.path + "/").startswith(self.folder)
        return self.folder == "/" and address.host.endswith(f".{home}")

    def is_on_every_page(self, address: Address) -> bool:
        """Part of the site's menus, and so no article, whatever its URL looks like."""
        pages = len(set(filter(None, self.fetched.values())))
        return address not in self.headlines and self.linked[address] > max(2, pages / 2)

    def is_tool(self, address: Address) -> bool:
        return self.says(address, "action") or self.says(address, "tool")

    def says(self, address: Address, meaning: str) -> bool:
        """A word that the user's own URL has is no reason to leave a link out."""
        below = address.path[len(self.folder) - 1 :]
        return says(below, meaning) and not says(self.start.address.path[len(self.folder) - 1 :], meaning)

    def _acts_on_post(self, link: Link) -> bool:
        """A headline may lie in a section called "feed"; a jump to the last post is told by what follows the id."""
        path, _, query = link.address.path.partition("?")
        folder, _, name = path.rstrip("/").rpartition("/")
        is_script = segments_of(path)[-1].extension and f"{folder}/" == self.folder
        if is_script and self.says(link.address._replace(path=path), "tool"):
            return True
        return says(f"?{query}", "action") or (any(map(str.isdigit, folder)) and says(f"/{name}", "action"))

    def _is_view(self, link: Link, page: FetchedPage) -> bool:
        """The page's own URL with something added: sorted, filtered or for print."""
        here = page.address.path
        added = link.address.path.removeprefix(here)
        if added in ("", link.address.path) or is_index(here, self.folder):
            return False
        return added[0] in "?&;" or (page is self.start and self.starts_at_post and not added[0].isalnum())

    def _folder(self) -> str:
        """The deepest folder of the start URL that holds most of what it links to."""
        start = self.start
        links = [link for link in start.links if link.address.host == start.address.host]
        headlines = [link for link in links if link.role == "headline"]
        paths = {link.address.path for link in (headlines if start.kind == "list" and headlines else links)}
        folder = "/"
        for segment in segments_of(start.address.path):
            inside = sum(path.startswith(deeper := f"{folder}{segment.value}/") for path in paths)
            if segment.in_query or segment.extension or not segment.value or segment.value.isdigit():
                break
            if not paths or inside < 0.8 * len(paths) or (start.kind != "list" and deeper == start.address.path):
                break
            folder = deeper
        return folder


def is_index(path: str, folder: str) -> bool:
    return bool(vocabulary("url", "index").fullmatch(path[len(folder) - 1 :] or "/"))


def _is_count(link: Link) -> bool:
    """In a row, an icon, a number or a time leads to the row's own thread."""
    return link.role == "detail" and (not link.text or link.text.isdigit() or looks_like_time(link.text))
