"""The pages sampled so far, and the links on them that may lead further."""

from collections import Counter
from functools import cached_property
from hashlib import blake2b

from webie.learn.urls.addresses import Address, address_of, is_index
from webie.learn.urls.link_filter import LinkFilter
from webie.learn.urls.links import Link
from webie.learn.urls.patterns import segments_of
from webie.learn.urls.roles import Boilerplate, PageRole, role_of
from webie.learn.urls.sampled import FetchedPage

_MOST_INSIDE = 0.8  # the share of the start's links that must stay in a folder for the crawl to keep to it


class Sample:
    """The fetched pages of one site, by the address asked for, and their headlines and menu links."""

    def __init__(self, start: FetchedPage) -> None:
        self.start = start
        self.fetched: dict[Address, FetchedPage | None] = {start.address: start}  # None: it could not be had
        self.first_pages: dict[Address, Address] = {}  # for a page reached by a pager
        self.headlines: dict[Address, Link] = {}
        url = start.url
        self.menus = {start.address: Link(url, start.address, "", "menu")}
        self.linked: Counter[Address] = Counter()  # from how many pages
        self.boilerplate = Boilerplate()
        self._shared: dict[object, object] = {}
        self._roles: dict[FetchedPage, PageRole] = {}
        self._is_list = role_of(start, self.menus[start.address], self.boilerplate) == "list"
        self.folder = self._folder()  # links that leave it are not followed
        self.filter = LinkFilter(start.address, self.folder)
        self.add(start.asked, start)
        if not is_index(start.address.path, self.folder):
            front = "/".join(url.split("/")[:3]) + self.folder
            self.menus[address_of(front)] = Link(front, address_of(front), "", "menu")

    @cached_property
    def entries(self) -> list[Address]:
        """The lists to begin at: the folder's front page, and the start itself unless it is a post."""
        start = self.start.address
        front = [] if is_index(start.path, self.folder) else [Address(start.host, self.folder)]
        return front if self.starts_at_post else [*front, start]

    @cached_property
    def theme(self) -> str:
        """A key for the scripts and style sheets that the start loads, which sites of one make share."""
        loaded = self.start.html.root.select("script[src], link[rel=stylesheet i][href]")
        names = {(each.attr("src") or each.attr("href") or "").partition("?")[0].rpartition("/")[2] for each in loaded}
        return blake2b(repr(sorted(names)).encode(), digest_size=6).hexdigest() if names else ""

    @property
    def pages(self) -> list[FetchedPage]:
        """Those that could be had, the start first."""
        return list(dict.fromkeys(filter(None, self.fetched.values())))

    @cached_property
    def starts_at_post(self) -> bool:
        start = self.start
        is_front = is_index(start.address.path, self.folder)
        return start.kind in ("article", "thread") and not (is_front or self._is_list)

    def add(self, asked: Address, page: FetchedPage | None) -> None:
        self.fetched[asked] = page
        if page is None:
            return
        self.fetched.setdefault(page.address, page)
        page.set_aside(self._shared)
        self.linked.update({link.address for link in page.links})
        self.boilerplate.add(page)
        if len(self.boilerplate).bit_count() == 1:  # each time the evidence has doubled
            self._roles.clear()
        # The links of a post are mostly things to do with it, but a page that a menu led to may be a list misjudged.
        first = self.first_pages.get(asked, asked)
        if page is self.start or first not in self.headlines or self.role(page) == "list":
            for link in page.links:
                self._note(link, page)

    def role(self, page: FetchedPage) -> PageRole:
        if page not in self._roles:
            first = self.first_pages.get(page.asked, page.asked)
            came_by = self.headlines.get(first) or self.menus.get(first)
            self._roles[page] = role_of(page, came_by, self.boilerplate)
        return self._roles[page]

    def _note(self, link: Link, page: FetchedPage) -> None:
        if (
            link.address != self.start.address
            and link.address.folder_form == self.start.address.folder_form
            and self.start.headlines
        ):
            return
        if self.filter.may_be_post(link):
            known = self.headlines.get(link.address)
            if known is None or known.fragment or (link.weight > known.weight and not link.fragment):
                self.headlines[link.address] = link
        elif self.filter.may_be_list(link, page) and not (page is self.start and self._is_below_start(link)):
            self.menus.setdefault(link.address, link)

    def _is_below_start(self, link: Link) -> bool:
        """Whether it is another view of the post that the sample starts at."""
        added = link.address.path.removeprefix(self.start.address.path)
        return self.starts_at_post and added not in ("", link.address.path) and not added[0].isalnum()

    def is_on_every_page(self, address: Address) -> bool:
        """Part of the site's menus, and so no article, whatever its URL looks like."""
        return address not in self.headlines and self.linked[address] > max(2, len(self.pages) / 2)

    def _folder(self) -> str:
        """The deepest folder of the start URL that holds most of what it links to."""
        start = self.start
        links = [link for link in start.links if link.address.host == start.address.host]
        headlines = [link for link in links if link.role == "headline"]
        paths = {link.address.path for link in (headlines if self._is_list and headlines else links)}
        folder = "/"
        for segment in segments_of(start.address.path):
            inside = sum(path.startswith(deeper := f"{folder}{segment.value}/") for path in paths)
            if segment.in_query or segment.extension or not segment.value or segment.value.replace("-", "").isdigit():
                break
            if not paths or inside < _MOST_INSIDE * len(paths) or (not self._is_list and deeper == start.address.path):
                break
            folder = deeper
        return folder
