"""Reading one site's pages in a crawl: their posts, and the links that are in the visit's scope."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property, lru_cache, partial
from urllib.parse import urljoin, urlsplit

from scrapy.http import Response

from webie.config import default_zone
from webie.crawl.failures import OBSTACLES, PAST_THE_END, FetchFailure
from webie.crawl.items import PageItem
from webie.crawl.repair import Repairer
from webie.crawl.requests import html_of
from webie.crawl.syndication import announced_feeds, read_entries
from webie.extraction import find_obstacle, find_record, find_rows
from webie.learn.audit import Audit
from webie.model import ListRow, Page, Route
from webie.page import Html, parse_html
from webie.store.crawl.frontier import PageState
from webie.store.crawl.recrawl import Link
from webie.store.crawl.stale import URL_RULES
from webie.store.posts.identity import key_of
from webie.store.records import StoredRecord
from webie.templates import Site
from webie.templates.library import is_the_users
from webie.templates.rules import naming_groups
from webie.text.urls import host_of

_REMEMBERED_LINKS = 5000
_FRONT_FILE = re.compile(r"/(?:index|default|main|home)\d*\.\w+")
_ERROR_FIELD = re.compile(
    r'"(?:err\w*|msg|message|code)"\s*:\s*(?!0|200|null|false|"(?:0|200|ok|success|成功|)")\S'.encode(), re.I
)
_key_of = lru_cache(8192)(key_of)


def link_to(url: str, route: Route, row: ListRow | None = None, context: str | None = None) -> Link:
    return Link(url, route, _key_of(route.series), _key_of(route.identity), row, context)


def feed_route(url: str) -> Route:
    identity = f"feed {url.partition('://')[2]}"
    return Route("feed", identity, identity)


def origin_of(state: PageState) -> str | None:
    """For a comment endpoint, the article that it belongs to."""
    return str(json.loads(state.context)["origin"]) if state.context else None


def is_front(site: Site, route: Route) -> bool:
    starts = [url for url in site.template.starts if not _is_learned_board(site, url)]
    fronts = (site.route(url) for url in (site.base, f"{site.base}index.php", *starts))
    is_named_front = re.split("[: ]", route.series)[-1] in ("index", "home")
    return route.role == "list" and (is_named_front or any(front and front.series == route.series for front in fronts))


def _is_learned_board(site: Site, start: str) -> bool:
    """A learned template starts where the user did, which may be one board of many."""
    if not (site.template.learned and (match := site.match(start))):
        return False
    if _FRONT_FILE.fullmatch(urlsplit(start).path) and "?" not in start:
        return False
    is_below_another = any(start != other and start.startswith(other) for other in site.template.starts)
    return is_below_another or bool(naming_groups(match.groups))


def layout_keys(site: Site) -> dict[str, list[int]]:
    """For each module that reads posts, the keys of the layouts that are tried on this site, in order."""
    rules = site.template.tag.children("url")
    keys = {URL_RULES: [key_of(repr([rule.text for rule in rules]))]} if is_the_users(site.template) else {}
    modules, host = list(site.template.modules), host_of(site.base)
    for module in modules:
        layouts = [x for x in site.layouts(module) if not x.hosts or x.names_host(host) or site.template.hosts]
        copied = {layout.key for layout in layouts if layout.hosts and ".repair." not in layout.tag.file}
        layouts = [layout for layout in layouts if layout.hosts or not (copied and site.template.is_engine)]
        keys[module] = [_with_zone(layout.key, site) for layout in layouts]
        follows = (tag for layout in layouts for tag in layout.tag.children("follow") if tag.get("role") != "list")
        modules += sorted({tag.get("module") or module for tag in follows}.difference(modules))
    return keys


def _with_zone(layout_key: int, site: Site) -> int:
    return layout_key ^ _key_of(str(site.zone))


def _is_error_object(body: bytes) -> bool:
    """Whether an endpoint's answer is JSON with a code or a message, and with no list, not even an empty one."""
    return b"[" not in body and b"</" not in body and bool(_ERROR_FIELD.search(body))


class PageParser:
    """Fills in the items of one visit: their posts, records and links."""

    def __init__(self, site: Site, scope: set[str] | None) -> None:
        """`scope` holds the series of a visit that began at a board or a thread; None takes in the whole site."""
        self.site = site
        self.folder = urlsplit(site.base).path if site.template.is_engine else "/"
        self.repairer = Repairer(site)
        self.audit = Audit(is_strict=is_the_users(site.template) or site.template.learned)
        self.sitemaps: list[str] | None = None  # set for a run that also goes by feeds
        self._scope = scope
        self._zone = site.zone or default_zone()
        self._offered: set[int] = set()

    def route(self, state: PageState) -> Route | None:
        if state.context:
            return Route(**json.loads(state.context)["route"])
        if state.role == "feed":
            return feed_route(state.url)
        if route := self.site.route(state.url):
            return route
        # A start need not match a rule.
        return Route("list", state.url, state.url) if state.role == "list" else self._moved_post(state.url)

    def _moved_post(self, url: str) -> Route | None:
        """An engine's lists know their own rows, whatever rewriting of URLs the site has switched on."""
        return self._catch_all.route(url) if self.site.template.is_engine else None

    @cached_property
    def _catch_all(self) -> Site:
        from webie.learn.urls.growth import catch_all

        return catch_all(self.site)

    def route_of_answer(self, response: Response, page: PageState, asked: Route) -> Route | FetchFailure:
        """The route of the page that a redirect led to, if that can stand for the one asked for."""
        if "redirect_urls" not in response.meta or page.context or page.role == "feed":
            return asked
        landed = self._route_of_target(response.url, page)
        if landed is None and host_of(response.url) == host_of(page.url):
            return asked
        if landed and landed.role == asked.role:
            is_back = landed.series == asked.series and landed.page is not None and landed.page < (asked.page or 0)
            return PAST_THE_END if is_back else landed
        if obstacle := find_obstacle(html_of(response)):
            return OBSTACLES[obstacle]
        # A site sends readers of a deleted thread to its lists. Another host may be a sign-in or a check of visitors.
        is_gone = bool(landed) or page.thread_key is None
        return FetchFailure("no-content", f"it leads to {response.url}", is_gone)

    def _route_of_target(self, url: str, asked: PageState) -> Route | None:
        return self.site.route(url)

    def read(self, item: PageItem) -> None:
        if item.route.role == "feed":
            item.links = self._feed_links(item)
            return
        html = self._parse(item)
        if item.route.role == "list":
            self._read_list(item, html)
        else:
            self._read_content(item, html)

    def _parse(self, item: PageItem) -> Html:
        return parse_html(item.body, item.url, item.headers.get("content-type"))

    def _read_content(self, item: PageItem, html: Html) -> None:
        self._read_posts(item, html)
        self._follow_post(item, html)

    def _read_posts(self, item: PageItem, html: Html) -> Page | None:
        """None for a page that is read for tables or a record."""
        route = item.route
        if route.extractor == "posts":
            page = self.repairer.read(html, route, item.fetched_at)
            item.posts, item.obstacle = page.posts, page.obstacle
            item.is_postless = page.drift is None and (page.template is not None or page.kind != "other")
            item.drift, item.layout_key = page.drift, page.layout_key and _with_zone(page.layout_key, self.site)
            self.audit.note_posts(route.series, page.posts)
            if item.state.context and not item.posts and _is_error_object(item.body):
                item.obstacle = "missing"
            self._follow_endpoints(item, html, page)
            return page
        item.records, item.is_postless = self._records(item, html), True
        item.obstacle = None if item.records else find_obstacle(html)
        return None

    def _follow_post(self, item: PageItem, html: Html) -> None:
        route = item.route
        if not item.obstacle:
            links = self.site.links(html)
            if self._scope is not None:
                # A link to one post names no thread, but its page does.
                thread = route.thread or (item.posts[0].thread if item.posts else None)
                links = [(url, to) for url, to in links if to.series == route.series or (to.thread or "") == thread]
            item.links += self._not_yet_offered(links)

    def _records(self, item: PageItem, html: Html) -> list[StoredRecord]:
        """For a page whose URL rule names the table or the record extractor."""
        route, page = item.route, f"{host_of(item.url)} {item.route.identity}"
        record_of = partial(StoredRecord, self.site.label, item.url)
        if route.extractor == "tables":
            from webie.table import Query, read_tables

            tables = read_tables(html, Query.parse(route.keywords or "", scope=route.scope or "table"))
            return [record_of(f"{page} {t.number}", "table", None, t.caption or None, t.to_dict()) for t in tables]
        notice = find_record(html, now=item.fetched_at, zone=self._zone)
        return [record_of(page, "notice", notice.domain, notice.title, notice.to_dict())] if notice.domain else []

    def _follow_endpoints(self, item: PageItem, html: Html, page: Page) -> None:
        came_by = json.loads(item.state.context or "{}")
        origin = came_by.get("origin", item.url)
        if came_by:
            for post in item.posts:
                post.url = origin
        if endpoints := self.site.follow_ups(html, page, item.route):
            # An endpoint may answer every page past its last with the last.
            shown = key_of(repr([(post.post_id, post.text) for post in item.posts]))
            if shown != came_by.get("after"):
                contexts = ({"route": asdict(route), "origin": origin, "after": shown} for _, route in endpoints)
                item.links = [link_to(*to, context=json.dumps(x)) for to, x in zip(endpoints, contexts, strict=True)]
                item.has_endpoints = True

    def _not_yet_offered(self, links: Iterable[tuple[str, Route]]) -> list[Link]:
        """Most of a page's links are on its neighbours too; the store need hear of each only once."""
        if len(self._offered) > _REMEMBERED_LINKS:
            self._offered.clear()
        fresh = [link_to(url, route) for url, route in links if _key_of(route.identity) not in self._offered]
        self._offered.update(link.page_key for link in fresh)
        return fresh

    def _read_list(self, item: PageItem, html: Html) -> None:
        rows = self.site.rows(html, item.fetched_at)
        links = self._list_links(item, html, rows)
        has_content = any(route.role == "content" for _, route in links)
        if self._scope is not None:
            if not has_content and item.route.series in self._scope and (item.route.page or 0) <= 1:
                # A section that only holds boards.
                self._scope |= {route.series for _, route in links if not is_front(self.site, route)}
            links = [(url, route) for url, route in links if self._is_in_scope(url, route)]
        if not has_content:
            item.obstacle = find_obstacle(html)
        rows = rows or find_rows(html, links, now=item.fetched_at, zone=self._zone)
        if has_content:
            self.repairer.note_list(html, rows, links, item.fetched_at)
        item.links = self._with_rows(links, rows)
        if self.sitemaps is not None:
            item.links += [link_to(url, feed_route(url)) for url in self._feeds(html, self.sitemaps)]
            self.sitemaps = None

    def _list_links(self, item: PageItem, html: Html, rows: list[ListRow]) -> list[tuple[str, Route]]:
        links = self.site.links(html)
        unmatched = (row.href for row in rows if not self.site.route(row.href))
        links += [(url, route) for url in unmatched if (route := self._moved_post(url))]
        followed = {url for url, _ in links}
        if rows:
            self.audit.note_rows(self.site, rows, followed)
        elif (item.route.page or 0) <= 1:
            from webie.learn.urls.sampled import FetchedPage

            headlines = [(link.url, link.row_text) for link in FetchedPage.of(html).headlines if link.promises_post]
            self.audit.note_headlines(self.site, headlines, followed)
        return links

    def _is_in_scope(self, url: str, route: Route) -> bool:
        return self._scope is None or route.role == "content" or route.series in self._scope

    def _feeds(self, front: Html, sitemaps: list[str]) -> list[str]:
        """Those that the site names, and those of its template that are not the same under another URL."""
        named = [url for url in announced_feeds(front) if host_of(url) == host_of(front.url)] or sitemaps
        feeds: dict[str, str] = {}
        for url in (*named[:3], *(urljoin(self.site.base, feed) for feed in self.site.template.feeds)):
            feeds.setdefault((self.site.route(url) or feed_route(url)).identity, url)
        return list(feeds.values())

    def _with_rows(self, links: list[tuple[str, Route]], rows: list[ListRow]) -> list[Link]:
        """The links in the order of their rows, each with what its row says."""
        by_series: dict[str, ListRow] = {}
        routes = dict(links)
        for row in rows:
            if (route := routes.get(row.href) or self.site.route(row.href)) and (
                row.last_post or row.reply_count is not None
            ):
                known = by_series.setdefault(route.series, row)
                if known.last_post and row.last_post and row.last_post > known.last_post:
                    by_series[route.series] = row
        order = {series: at for at, series in enumerate(by_series)}
        found = [link_to(url, route, by_series.get(route.series)) for url, route in links]
        self._offered.update(link.page_key for link in found if link.route.role == "content")
        for link in found:
            if link.route.role == "content" and link.row and link.row.reply_count:
                self.audit.note_reply_count(link.route.series, link.url, link.row.reply_count)
        return sorted(found, key=lambda link: order.get(link.route.series, -1))

    def _feed_links(self, item: PageItem) -> list[Link]:
        rows, sitemaps = read_entries(item.body, item.url, item.fetched_at, self._zone)
        routes = ((row.href.partition("#")[0], self.site.route(row.href)) for row in rows)
        links = self._with_rows([(url, route) for url, route in routes if route and route.role == "content"], rows)
        own = (row for row in sitemaps if host_of(row.href) == host_of(item.url))
        return links + [link_to(row.href, feed_route(row.href), row) for row in own]
