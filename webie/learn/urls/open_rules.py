"""Open rules: a crawl follows the headlines, pagers and new menu links that no URL rule matches."""

import logging
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from webie.learn.urls import growth
from webie.learn.urls.link_filter import LinkFilter
from webie.learn.urls.patterns import UrlPattern, numbered, patterns_of
from webie.learn.urls.roles import Boilerplate, PageRole, headline_key, own_rows, role_of
from webie.learn.urls.sampled import LONGEST_LABEL, Address, FetchedPage, Link, address_of
from webie.learn.urls.vocabulary import vocabulary
from webie.model import Page, Route
from webie.templates import Site, Template
from webie.templates.patterns import Pattern
from webie.text.normalize import size_of
from webie.text.times import looks_like_time

logger = logging.getLogger(__name__)
MOST_RULES = 400
_REMEMBERED_LINKS = 20_000
_ID = re.compile(r"\d\d|=\d|%|-\w+-")
_PROBES = 30  # menu links of one pattern on one page


class LaterPage(NamedTuple):
    """A link of a list's pager."""

    url: str
    number: int


@dataclass
class ListLinks:
    """Where a list page leads."""

    routed: list[tuple[str, Route]]
    later_pages: list[LaterPage] = field(default_factory=list)  # those that no rule for lists matches


class OpenRules:
    """The rules of a learned site during one visit. `xml`, its URL template, is saved under `home` as it grows."""

    def __init__(self, site: Site, xml: str, home: Path | None = None, boilerplate: Boilerplate | None = None) -> None:
        self.site, self._xml, self._home = site, xml, home
        self.boilerplate = boilerplate or Boilerplate()
        self._came_by: dict[Address, Link] = {}
        self._patterns: dict[Address, UrlPattern] = {}  # of the headlines that no rule matches
        self._paged: set[Address] = set()
        self._listed: set[str] = set()
        self._spellings: dict[Address, Address] = {}
        self._ignored = [(tag.get("in"), Pattern(tag.text, tag)) for tag in site.template.tag.children("ignore")]
        starts = [address_of(url) for url in site.template.starts or [site.base]]
        folders = (start.path.partition("?")[0].rpartition("/")[0] + "/" for start in starts)
        self._filter = LinkFilter(starts[0], min(folders, key=len))

    @cached_property
    def _catch_all(self) -> Site:
        return growth.catch_all(self.site)

    def post_route(self, url: str) -> Route | None:
        """The route of a URL that is taken for a post's, whether or not a rule says so."""
        route = self.site.route(url)
        return route if route and route.role == "content" else self._catch_all.route(url)

    def links(self, page: FetchedPage, here: Route) -> ListLinks:
        """What to follow from a list page."""
        self.boilerplate.add(page)
        self._remember(page)
        is_first = (here.page or 0) <= 1
        routed = dict(self.site.links(page.html)) | self._unmatched_posts(page, is_first)
        posts = {route.series for route in routed.values() if route.role == "content"}
        later = self._later_pages(page, here) if is_first or posts - self._listed else []
        self._listed |= posts
        if posts:
            self._spellings.setdefault(page.address.folder_form, page.address)
        routed |= self._probes(page) if is_first else {}
        for url, _ in later:
            routed.pop(url, None)
        return ListLinks([link for link in routed.items() if not self._is_respelled(*link)], later)

    def _is_respelled(self, url: str, route: Route) -> bool:
        """Whether it is /news/index.html where /news/ has been read, or the like."""
        address = address_of(url)
        return route.role != "content" and self._spellings.get(address.folder_form, address) != address

    def _remember(self, page: FetchedPage) -> None:
        if len(self._came_by) > _REMEMBERED_LINKS:
            for known in (self._came_by, self._patterns, self._paged, self._listed):
                known.clear()
        for link in page.links:
            best = self._came_by.setdefault(link.address, link)
            if _weight(link) > _weight(best):
                self._came_by[link.address] = link

    def _unmatched_posts(self, page: FetchedPage, with_pictures: bool) -> dict[str, Route]:
        """The headlines that no rule for posts matches, and linked pictures such as those of a slide show."""
        is_forum = self.site.kind == "forum"
        routes = {link: self.site.route(link.url) for link in page.headlines if self._filter.may_be_post(link)}
        titles = {headline_key(link.text) for link, route in routes.items() if route and route.role == "content"}
        links = [
            link
            for link, route in routes.items()
            if route is None or (route.role == "list" and self._is_surely_a_post(link))
            if not (is_forum and link.fragment) and not (link.text and headline_key(link.text) in titles)
        ]
        if with_pictures and not is_forum:
            links += [link for link in self._menu_links(page) if not link.text and _has_id(link.address)]
        found = {link.address: link for link in links if self._is_open(link)}
        by_path = {path: form for form, paths in patterns_of(a.path for a in found).items() for path in paths}
        self._patterns |= {address: by_path[address.path] for address in found}
        return {link.url: route for link in found.values() if (route := self._catch_all.route(link.url))}

    def _is_surely_a_post(self, link: Link) -> bool:
        """A wide rule for lists may match the posts of a redesign. A forum's boards have dated rows too."""
        return self.site.kind != "forum" and size_of(link.text) > LONGEST_LABEL and looks_like_time(link.row_text)

    def _is_open(self, link: Link) -> bool:
        """Whether nothing says to leave an unmatched link alone."""
        ignored = (pattern for place, pattern in self._ignored if not place or link.role != "headline")
        return not (
            any(skip.search(link.url) for skip in self.site.template.skip)
            or any(pattern.fullmatch(link.address.path) for pattern in ignored)
            or (
                not link.promises_post
                and (self._filter.is_secondary(link.address) or self._filter.is_tool(link.address))
            )
        )

    def _later_pages(self, page: FetchedPage, here: Route) -> list[LaterPage]:
        """The pager's numbers above this page's; with none, its one link that leads on."""
        self._paged.update((page.address, page.asked))
        number = max(here.page or 0, 1)
        # The buttons of a slide show are numbered too, and lead to posts.
        posts = {numbered(link.address.path) for link in page.headlines if link.promises_post}
        pager = [link for link in page.pager if self._filter.covers(link.address)]
        pager = [link for link in pager if numbered(link.address.path) not in posts or not link.number]
        pager = [link for link in pager if not self._filter.says(link.address, "action")]
        pager = [link for link in pager if link.address not in {headline.address for headline in page.headlines}]
        numbers = {link.number for link in pager}
        onward = [link for link in pager if link.number and link.number > number and number + 1 in numbers]
        if not onward:
            worded = [link for link in pager if not link.number and link.address not in self._paged]
            worded = [link for link in worded if not vocabulary("link", "start").search(link.text.lower())]
            worded.sort(key=lambda link: link.leads_to_end)
            onward = [link for link in worded if link.leads_forward][:1] or worded[: not any(numbers)]
        later = []
        for link in onward:
            if link.address not in self._paged and not self._has_list_rule(link, here):
                later.append(LaterPage(link.url, link.number or number + 1))
            self._paged.add(link.address)
        return later

    def _has_list_rule(self, onward: Link, here: Route) -> bool:
        """A rule that takes a later page for the first was a wrong guess: some pagers count from zero, or backwards."""
        match = self.site.match(onward.url)
        if match is None or match.route.role != "list":
            return False
        return match.route.series != here.series or match.route.page != match.rule.first_page

    def _menu_links(self, page: FetchedPage) -> list[Link]:
        """Those that no rule matches, and that no list has shown to be anything more."""
        return [
            link
            for link in page.links
            if link.role == "menu" and link.address != page.address and self._filter.may_be_list(link, page)
            if self._came_by.get(link.address, link).role not in ("headline", "pager") and not self.site.route(link.url)
        ]

    def _probes(self, page: FetchedPage) -> dict[str, Route]:
        """Any new menu link may lead to a section."""
        by_form = defaultdict(list)
        for link in self._menu_links(page):
            if link.address not in self._patterns and self._is_open(link) and self._catch_all.route(link.url):
                by_form[numbered(link.address.path)].append(link.url)
        return {url: probe_route(url) for urls in by_form.values() for url in list(dict.fromkeys(urls))[:_PROBES]}

    def role_before_reading(self, page: FetchedPage, route: Route) -> PageRole:
        """What a probed page, or one that was taken for a post, is. Most posts need no look."""
        link = self._came_by.get(page.asked)
        if route.role == "probe":
            role = self._role(page, link or Link(page.html.url or "", page.asked, "menu", "menu"))
            return "list" if role == "list" or (role == "other" and len(self._own_posts(page)) > 1) else "other"
        has_rule = self._is_post(page.html.url or "")
        if (route.page or 0) > 1 or (has_rule and (link is None or link.role == "detail" or link.promises_post)):
            return "post"
        role = self._role(page, link)
        if role == "post" and not (has_rule or link is None or link.promises_post or _has_id(page.asked)):
            return "other"
        return "post" if role == "other" and self.site.kind == "forum" and has_rule else role

    def role_after_reading(self, page: FetchedPage, route: Route, read: Page) -> PageRole:
        """A second look, at a page that no row vouched for and that gave no dated post."""
        link = self._came_by.get(page.asked)
        is_sound = read.posts and read.posts[0].published and not read.drift
        if (
            is_sound
            or read.obstacle
            or (route.page or 0) > 1
            or self.site.kind == "forum"
            or (link and link.promises_post)
        ):
            return "post"
        return self._role(page, link)

    def _role(self, page: FetchedPage, link: Link | None) -> PageRole:
        self.boilerplate.add(page)
        role = role_of(page, link, self.boilerplate)
        return "other" if role == "list" and not self._has_rows_of_posts(page) else role

    def _is_post(self, url: str) -> bool:
        return (route := self.site.route(url)) is not None and route.role == "content"

    def _own_posts(self, page: FetchedPage) -> set[Address]:
        """The posts that the page links to, as not every page does, and that no list has named."""
        links = (link for link in page.links if link not in self.boilerplate and link.address not in self._came_by)
        return {link.address for link in links if self._is_post(link.url)}

    def _has_rows_of_posts(self, page: FetchedPage) -> bool:
        """As against rows of further menus."""
        return any(
            self._is_post(link.url) or looks_like_time(link.row_text) or size_of(link.text) > 2 * LONGEST_LABEL
            for link in own_rows(page, self.boilerplate)
        )

    def add_post(self, page: FetchedPage) -> None:
        """Grow a rule for the headlines that looked like the one which led to this post."""
        url, pattern = page.html.url or "", self._patterns.pop(page.asked, None)
        if pattern and pattern.slots and pattern.matches(page.address.path) and not self.site.route(url):
            self._grow(growth.with_post_rule(self._xml, pattern, url, growth.topic_module(self.site)))

    def add_list(self, page: FetchedPage) -> Route:
        """Grow a rule for a page that proved to be a list, and give its route."""
        url = page.html.url or ""
        if not ((route := self.site.route(url)) and route.role == "list"):
            self._grow(growth.with_list_rule(self._xml, page.address, url))
            route = self.site.route(url)
        return route if route and route.role == "list" else Route("list", url, url)

    def _grow(self, xml: str) -> None:
        if len(self.site.template.rules) >= MOST_RULES:
            return
        template = Template(self.site.template.name, url_xml=xml)
        assert template.url_template
        template.url_template.learned = True
        self.site, self._xml = Site(template.url_template, self.site.base, self.site.layouts), xml
        if self._home:
            try:
                template.save(self._home, learned=True)
            except OSError as error:
                logger.warning("%s: a new URL rule could not be saved: %s", self.site.label, error)


def probe_route(url: str) -> Route:
    """The route of a menu link, which is fetched to see whether it leads to a list."""
    address = address_of(url).folder_form
    identity = f"probe:{address.host}{address.path}"
    return Route("probe", identity, identity)


def _has_id(address: Address) -> bool:
    """Whether the URL ends in a number or a title, as that of a post does."""
    return _ID.search(address.folder_form.path.rpartition("/")[2]) is not None


def _weight(link: Link) -> int:
    """How much a link says for its target being a post."""
    return 3 if link.promises_post else {"headline": 2, "pager": 1, "menu": bool(link.text)}.get(link.role, 0)
