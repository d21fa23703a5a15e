"""A URL template bound to one install: filters its links and finds its parse templates."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from w3lib.url import safe_url_string

from webie.model import Call, ListRow, Page, Route, SiteKind
from webie.page import Html, Resolver, bare_host
from webie.templates.endpoints import follow_ups, parts_of
from webie.templates.link_filter import LinkFilter
from webie.templates.parse_template import ParseTemplate
from webie.templates.posts import PagePosition
from webie.templates.rows import read_rows
from webie.templates.rules import UrlParts, UrlRule
from webie.templates.scope import PageContext
from webie.templates.url_template import UrlTemplate
from webie.text.urls import host_and_folder, host_of

MAX_URL_LENGTH = 2083
_REMEMBERED_URLS = 512
_URL = re.compile(r"(https?://[^/?#]+)([^?#;]*(?:;(?!jsessionid=)[^?#;]*)*)[^?#]*\??([^#]*)", re.IGNORECASE)


class Match(NamedTuple):
    """A URL, the rule that matched it, and the route that this gives."""

    url: str
    route: Route
    rule: UrlRule
    groups: dict[str, str]


class Site:
    """A URL template applied to one site, or to one install of an engine."""

    def __init__(self, template: UrlTemplate, base: str, layouts: Callable[[str], list[ParseTemplate]]) -> None:
        self.template, self.base, self.layouts = template, base, layouts
        self.kind, self.zone = template.kind, template.zone
        self.label = (bare_host(base) or "") if template.is_engine or template.learned else template.name
        origin = Resolver(base).origin
        self._host = host_of(origin)
        self._folder = base[len(origin) :].rstrip("/") if template.is_engine else ""
        self._many_hosts = len(template.hosts) > 1 or any("*" in host for host in template.hosts)
        self._has_sections = any(rule.kind for rule in template.rules)
        self._counts_from_one = all(rule.first_page in (None, 1) for rule in template.rules)
        self._link_filter = LinkFilter(template.rules, self._address)
        self._links: dict[str, Match | None] = {}

    @property
    def place(self) -> str | None:
        """The host and folder of a site that is labelled by its host, which it may share with others."""
        if self.template.learned:
            return min(map(host_and_folder, self.template.starts or [self.base]), key=len)
        return host_and_folder(self.base) if self.template.is_engine else None

    def route(self, url: str) -> Route | None:
        """What the rules say of a URL; None if it is not to be fetched."""
        match = self.match(url)
        return match.route if match else None

    def match(self, url: str) -> Match | None:
        return self._link(url.partition("#")[0])

    def matches(self, urls: Iterable[str]) -> dict[str, Match]:
        """For those of many absolute URLs that a rule matches."""
        candidates = self._link_filter.candidates(urls, str, "")
        return {url: match for url in candidates if (match := self.match(url))}

    def _link(self, url: str) -> Match | None:
        if url not in self._links:
            # Skipped links, such as those to one member's posts, are many and seldom come again.
            for skip in self.template.skip:
                if skip.search(url):
                    return None
            if len(self._links) >= _REMEMBERED_URLS:
                self._links.clear()
            self._links[url] = self._match(url)
        return self._links[url]

    def _match(self, url: str) -> Match | None:
        address = self._address(url)
        if address is not None:
            for rule in self.template.rules:
                if found := rule.match(address):
                    return Match(url.partition("#")[0], found[0], rule, found[1])
        return None

    def _address(self, url: str) -> UrlParts | None:
        parts = _URL.match(url) if len(url) <= MAX_URL_LENGTH else None
        if parts is None:
            return None
        origin, path, query = parts.groups()
        host = host_of(origin)
        if not (self.template.serves(host) if self.template.hosts else host == self._host):
            return None
        below = path[len(self._folder) :] or "/"
        if not path.startswith(self._folder) or below[0] != "/":
            return None
        return UrlParts(origin.lower(), host if self._many_hosts else "", below, query, path or "/")

    def links(self, html: Html) -> list[tuple[str, Route]]:
        """The links to follow from a page, as the site wrote them, one for each identity."""
        matches = list(filter(None, map(self._link, self._link_filter.links(html))))
        here = self.route(html.url) if html.url else None
        dead_end = _is_dead_end(here, matches)
        return _one_each(
            (
                match
                for match in matches
                if (follow := match.rule.follow) == "always"
                or (follow != "start" and here and _belong_together(match.route, here))
                or (follow == "fallback" and dead_end)
            ),
            html.encoding,
        )

    def rows(self, html: Html, now: datetime, route: Route | None = None) -> list[ListRow]:
        """What a list page says of each thread or board. An endpoint's `route` is not told by its URL."""
        route = route or (self.route(html.url) if html.url else None)
        layouts = [x for x in self._layouts_for(route) if x.is_for(html)] if route else []
        return read_rows(layouts, PageContext(html, now, self.zone))

    def follow_ups(self, html: Html, page: Page, route: Route) -> list[tuple[str, Route]]:
        """The list and comment endpoints that a page leads to, or the next page of one."""
        layouts = self._with_requests(html, route)
        return follow_ups(layouts, html, page, route, self._groups(html)) if layouts else []

    def parts(self, html: Html, route: Route) -> list[Call]:
        """The requests whose answers the template puts into a page before it is read."""
        layouts = self._with_requests(html, route)
        return parts_of(layouts, html, route, self._groups(html)) if layouts else []

    def _layouts_for(self, route: Route) -> list[ParseTemplate]:
        if route.module or not self.template.learned:
            return self.layouts(route.module or "")
        return self.layouts(f"{self.template.name}_{'list' if route.role == 'list' else 'topic'}")

    def _with_requests(self, html: Html, route: Route) -> list[ParseTemplate]:
        return [x for x in self._layouts_for(route) if (x.parts.follows or x.parts.next) and x.is_for(html)]

    def _groups(self, html: Html) -> dict[str, str]:
        match = self.match(html.url or "")
        return match.groups if match else {}

    def kind_of(self, url: str | None) -> SiteKind:
        match = self.match(url) if url and self._has_sections else None
        return (match.rule.kind if match else None) or self.kind

    def position(self, url: str | None, route: Route | None) -> PagePosition:
        if route is None:
            return PagePosition(kind=self.kind)
        if route.page is None:
            return PagePosition(route, True if route.thread else None, self.kind_of(url))
        match = self.match(url) if url and not self._counts_from_one else None
        first_page = match.rule.first_page if match else None
        return PagePosition(route, route.page <= (1 if first_page is None else first_page), self.kind_of(url))


def _is_dead_end(here: Route | None, matches: list[Match]) -> bool:
    """Whether a page opens a list but has no pager, so that other lists must lead to the older posts."""
    if here is None:
        return True
    if here.role != "list" or (here.page or 0) > 1:
        return False
    return not any(match.route.series == here.series and match.route.identity != here.identity for match in matches)


def _belong_together(one: Route, other: Route) -> bool:
    return one.series == other.series or (one.thread is not None and one.thread == other.thread)


def _one_each(matches: Iterable[Match], encoding: str) -> list[tuple[str, Route]]:
    links: dict[str, tuple[str, Route]] = {}
    for url, route, _, _ in matches:
        known = links.get(route.identity)
        if known is None or len(url) < len(known[0]):  # the shortest has the fewest options that change the view
            try:
                links[route.identity] = (url if url.isascii() else safe_url_string(url, encoding), route)
            except ValueError:
                continue
    return list(links.values())
