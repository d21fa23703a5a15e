"""Open rules: a crawl follows the headlines, pagers and new menu links that no URL rule matches."""

import logging
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from webie.learn.urls import growth
from webie.learn.urls.addresses import Address, address_of
from webie.learn.urls.classifier import PageClassifier
from webie.learn.urls.link_filter import LinkFilter
from webie.learn.urls.links import LONGEST_LABEL, Link
from webie.learn.urls.patterns import UrlPattern, numbered, patterns_of
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.shown_pagers import next_page_of_post, onward_links
from webie.model import Route
from webie.page import Html
from webie.templates import Site, Template
from webie.templates.patterns import Pattern
from webie.text.normalize import size_of

logger = logging.getLogger(__name__)
MOST_RULES = 400
_PROBES = 100  # menu links of one pattern on one page
_TRUSTED_PAGERS = 20  # of posts, that the rules must match before a visit stops looking for others
_REMEMBERED_LINKS = 20_000


class OpenRules:
    """The rules of a learned site during one visit. `xml`, its URL template, is saved under `home` as it grows."""

    def __init__(self, classifier: PageClassifier, xml: str, home: Path | None) -> None:
        self.classifier, self._xml, self._home = classifier, xml, home
        template = self.site.template
        self._ignored = [(tag.get("in"), Pattern(tag.text, tag)) for tag in template.tag.children("ignore")]
        starts = [address_of(url) for url in template.starts or [self.site.base]]
        folders = (start.path.partition("?")[0].rpartition("/")[0] + "/" for start in starts)
        self._filter = LinkFilter(starts[0], min(folders, key=len))
        self._patterns: dict[Address, UrlPattern] = {}  # of the headlines that no rule matches
        self._paged: set[Address] = set()  # the pages of lists that have been read or offered
        self._spellings: dict[Address, Address] = {}  # by its folder form, the address at which a list was read
        self._right_pagers = 0
        self._hubs: dict[Address, str] = {}  # for a menu link of a probed page, that page

    @property
    def site(self) -> Site:
        return self.classifier.site

    @cached_property
    def _catch_all(self) -> Site:
        return growth.catch_all(self.site)

    @cached_property
    def _subdomains(self) -> Site:
        return growth.catch_all(self.site, subdomains=True)

    def post_route(self, url: str) -> Route | None:
        """The route of a post that no rule matches. It may lie on a subdomain that the template does not name."""
        address = address_of(url)
        is_below = address.host != self._filter.start.host and self._filter.covers(address)
        return self._catch_all.route(url) or (self._subdomains.route(url) if is_below else None)

    def links(self, page: FetchedPage, *, is_first: bool) -> dict[str, Route]:
        """The posts and other lists to follow from a page of a list."""
        if len(self._patterns) + len(self._paged) > _REMEMBERED_LINKS:
            self._patterns.clear()
            self._paged.clear()
        self.classifier.add_list(page)
        routed = dict(self.site.links(page.html)) | self._unmatched_posts(page, with_lone=is_first)
        if page.headlines:
            self._spellings.setdefault(page.address.folder_form, page.address)
        routed |= self._probes(page) if is_first else {}
        return {url: route for url, route in routed.items() if route.role == "content" or not self._is_respelled(url)}

    def _is_respelled(self, url: str) -> bool:
        """Whether it is /news/index.html where /news/ has been read, or the like."""
        address = address_of(url)
        return self._spellings.get(address.folder_form, address) != address

    def _unmatched_posts(self, page: FetchedPage, *, with_lone: bool) -> dict[str, Route]:
        """The headlines that no rule for posts matches, and lone titles or pictures, as in a slide show."""
        is_forum = self.site.kind == "forum"
        routes = {link: self.site.route(link.url) for link in page.headlines if self._filter.may_be_post(link)}
        titles = {link.text for link, route in routes.items() if route and route.role == "content"}
        links = [
            link
            for link, route in routes.items()
            if route is None or (route.role == "list" and not is_forum and _is_surely_a_post(link))
            if not (is_forum and (link.fragment or link.text in titles))  # other ways into a thread
        ]
        if with_lone and not is_forum:
            links += [link for link in self._menu_links(page) if link.address.has_id and not link.is_label]
        found = {link.address: link for link in links if self._is_open(link)}
        by_path = {path: form for form, paths in patterns_of(a.path for a in found).items() for path in paths}
        self._patterns |= {address: by_path[address.path] for address in found}
        return {link.url: route for link in found.values() if (route := self.post_route(link.url))}

    def _is_open(self, link: Link) -> bool:
        """Whether nothing says to leave an unmatched link alone."""
        if any(skip.search(link.url) for skip in self.site.template.skip):
            return False
        ignored = (pattern for place, pattern in self._ignored if not (place and link.promises_post))
        if any(pattern.fullmatch(link.address.path) for pattern in ignored):
            return False
        if self.site.kind == "forum" and self._filter.says(link.address, "ranking"):
            return link.promises_post
        is_tool = link.role == "headline" and self._filter.is_tool(link.address) and not link.names_section
        return link.promises_post or not (is_tool or self._filter.is_secondary(link.address))

    def _menu_links(self, page: FetchedPage) -> list[Link]:
        """Those that no rule matches, and that no list has shown to be anything more."""
        came_by = self.classifier.came_by
        return [
            link
            for link in page.links
            if link.role in ("menu", "detail") and link.address != page.address
            if came_by.get(link.address, link).role in ("menu", "detail") and not self.site.route(link.url)
            if self._filter.may_be_list(link, page) and (link.role == "menu" or self.site.kind == "news")
        ]

    def _probes(self, page: FetchedPage) -> dict[str, Route]:
        """Any new menu link may lead to a section."""
        by_form: dict[object, dict[str, Route]] = defaultdict(dict)
        for link in self._menu_links(page):
            if link.address not in self._patterns and self._is_open(link) and self._catch_all.route(link.url):
                alike = by_form[numbered(link.address.path)]
                if len(alike) < _PROBES and not self._is_respelled(link.url):
                    alike[link.url] = probe_route(link.url)
        return {url: route for alike in by_form.values() for url, route in alike.items()}

    def probes_of_hub(self, page: FetchedPage) -> dict[str, Route]:
        """A section's own page may show nothing but the menu of its lists. One such page is looked past."""
        came_by = self.classifier.came_by
        if page.asked not in came_by or came_by[page.asked].promises_post or self.site.kind == "forum":
            return {}
        probes = {url: route for url, route in self._probes(page).items() if address_of(url) not in came_by}
        self._hubs |= dict.fromkeys(map(address_of, probes), page.url)
        return probes

    def later_pages(self, page: FetchedPage, here: Route) -> dict[str, int]:
        """The numbers of the pages that a list's pager shows, and that the rules for lists miss."""
        self._paged.update((page.address, page.asked))
        number, later = max(here.page or 0, 1), {}
        for link in onward_links(page, number, self._filter, self._paged):
            if link.address not in self._paged and not self._has_rule(link.url, here):
                later[link.url] = link.number or number + 1
            self._paged.add(link.address)
        return later

    def next_page(self, html: Html, here: Route) -> str | None:
        """The next page of a post, if its pager shows one that the rules miss or take for another post."""
        is_open = here.thread and self._right_pagers < _TRUSTED_PAGERS
        link = next_page_of_post(html, here.thread or "", max(here.page or 0, 1)) if is_open else None
        if link is None or self._filter.is_tool(link.address) or not self._catch_all.route(link.url):
            return None
        route = self.site.route(link.url)
        has_rule = route is not None and route.series == here.series and self._has_rule(link.url, here)
        self._right_pagers += 1 if has_rule else -_TRUSTED_PAGERS
        return None if has_rule else link.url

    def _has_rule(self, later_url: str, here: Route) -> bool:
        """A rule that takes a later page for the first was a wrong guess: some pagers count from zero, or backwards."""
        match = self.site.match(later_url)
        if match is None or match.route.role != here.role:
            return False
        return match.route.series != here.series or match.route.page != match.rule.first_page

    def add_post(self, page: FetchedPage) -> None:
        """Grow a rule for the headlines that looked like the one which led to this post."""
        url, pattern = page.url, self._patterns.pop(page.asked, None)
        if pattern and pattern.slots and pattern.matches(page.address.path) and not self.site.route(url):
            self._grow(growth.with_post_rule(self._xml, pattern, url, growth.topic_module(self.site)), url)

    def add_list(self, url: str) -> Route:
        """Grow a rule for a page that proved to be a list, and give its route."""
        if hub := self._hubs.pop(address_of(url), None):
            self.add_list(hub)
        if not ((route := self.site.route(url)) and route.role == "list"):
            self._grow(growth.with_list_rule(self._xml, address_of(url), url, is_forum=self.site.kind == "forum"), url)
            route = self.site.route(url)
        return route if route and route.role == "list" else Route("list", url, url)

    def _grow(self, xml: str, url: str) -> None:
        site = self.site
        if len(site.template.rules) >= MOST_RULES or not self._catch_all.route(url):
            return
        template = Template(site.template.name, url_xml=xml)
        assert template.url_template
        template.url_template.learned = True
        self.classifier.site, self._xml = Site(template.url_template, site.base, site.layouts), xml
        try:
            if self._home:
                template.save(self._home, learned=True)
        except OSError as error:
            logger.warning("%s: a new URL rule could not be saved: %s", site.label, error)


def probe_route(url: str) -> Route:
    """The route of a menu link, which is fetched to see whether it leads to a list."""
    address = address_of(url).folder_form
    identity = f"probe:{address.host}{address.path}"
    return Route("probe", identity, identity)


def _is_surely_a_post(link: Link) -> bool:
    """A wide rule for lists may match the posts of a redesign."""
    return size_of(link.text) > LONGEST_LABEL and link.is_dated
