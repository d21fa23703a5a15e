"""Reading one site's pages in a crawl: their posts, and the links that are in the visit's scope."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from functools import cached_property, lru_cache, partial
from urllib.parse import urljoin, urlsplit

from scrapy.http import Response

from webie.config import default_zone
from webie.crawl.epaper import earlier_issues, is_sheet, issue_date
from webie.crawl.failures import OBSTACLES, PAST_THE_END, FetchFailure
from webie.crawl.items import PageItem
from webie.crawl.parts import document_page
from webie.crawl.repair import Repairer
from webie.crawl.requests import html_of, origin_of
from webie.crawl.syndication import announced_feeds, is_feed, read_entries
from webie.documents import Source
from webie.extraction import find_obstacle, find_record, find_rows, read_page
from webie.learn.audit import Audit
from webie.learn.endpoints import Answer, EndpointRules
from webie.model import Call, ListRow, Page, Post, Route
from webie.page import Html, hrefs, parse_html
from webie.page.dynamic.parts import file_text
from webie.page.dynamic.state import list_markup, markup_in
from webie.page.dynamic.words import pattern
from webie.store.crawl.frontier import PageState
from webie.store.crawl.recrawl import Link
from webie.store.crawl.stale import URL_RULES
from webie.store.posts.identity import key_of
from webie.store.records import StoredRecord
from webie.templates import Site
from webie.templates.endpoints import MAX_ENDPOINT_PAGES
from webie.templates.library import is_the_users
from webie.templates.rules import naming_groups
from webie.text.urls import host_of

_REMEMBERED_LINKS = 5000
_MOST_INDEXES = 20  # so that an index which always names further ones comes to an end
_MOST_FEEDS = 3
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


def is_error_object(body: bytes) -> bool:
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
        self.wants_news = False  # feeds tell what is new; a first visit needs them only past a list's end
        self.since: datetime | None = None
        self.endpoint_rules: EndpointRules | None = None  # of a learned site
        self._files: dict[str, ListRow] = {}  # the rows that link to documents
        self._indexes = 0  # of sitemaps, read in this visit
        self._newest_issue = date.min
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

    def note_failure(self, page: PageState, failure: FetchFailure) -> None:
        """Tell the audit of the failures that a visit does not count."""
        if page.role == "probe" and host_of(page.url) == host_of(self.site.base):
            self.audit.note_probe(page.url, has_failed=failure.cause == "unreachable" and not failure.is_gone)
        elif failure.is_gone and page.thread_key is None:  # not a post that was read and then removed
            self.audit.note_gone(page.url)
            if (page.number or 0) > 1 and failure is not PAST_THE_END and (route := self.route(page)):
                self.audit.note_unfollowed_pager(route.series)

    def read(self, item: PageItem) -> None:
        if item.route.role == "feed" or (item.route.role == "list" and is_feed(item.body)):
            item.links = self._feed_links(item)
        elif item.route.role == "list":
            self._read_list_and_endpoints(item)
        else:
            self._read_content(item, self._parse(item))

    def parse(self, item: PageItem) -> Html:
        """An engine's scripts add nothing that its template needs."""
        source = Source(item.body, item.url, item.headers.get("content-type"))
        if self.site.template.is_engine:
            item.needs_no_parts = True
            return parse_html(source.body, source.url, source.content_type, dynamic=False)
        return document_page(source) or parse_html(source.body, source.url, source.content_type)

    def _parse(self, item: PageItem) -> Html:
        return item.html or self.parse(item)

    @property
    def with_endpoints(self) -> Site:
        return self.endpoint_rules.site if self.endpoint_rules else self.site

    def _read_content(self, item: PageItem, html: Html) -> None:
        self._read_posts(item, html)
        self._follow_post(item, html)

    def _read_posts(self, item: PageItem, html: Html) -> Page | None:
        """None for a page that is read for tables or a record."""
        route = item.route
        if route.extractor == "posts":
            page = self._page_of(item, html)
            item.posts, item.obstacle = page.posts, page.obstacle
            item.is_postless = page.drift is None and (page.template is not None or page.kind != "other")
            item.drift, item.layout_key = page.drift, page.layout_key and _with_zone(page.layout_key, self.site)
            if item.state.context and not item.posts and is_error_object(item.body):
                item.obstacle = "missing"
            self._follow_endpoints(item, html, page, [(post.post_id, post.text) for post in page.posts])
            return page
        item.records, item.is_postless = self._records(item, html), True
        item.obstacle = None if item.records else find_obstacle(html)
        return None

    def _page_of(self, item: PageItem, html: Html) -> Page:
        route, now = item.route, item.fetched_at
        if html.is_document:
            return Page(url=item.url, kind="article", posts=[self._post_of_document(item, html)], template="document")
        if self.endpoint_rules and item.state.context and not (route.module or "").endswith("_topic"):
            if self.endpoint_rules.learn_layout(route.module or "", Answer(Call(item.url, route.body), html.source)):
                return read_page(html, now=now, site=self.with_endpoints, route=route)
            if not html.source.lstrip().startswith("<"):
                return Page(url=item.url, kind="thread")
        return self.repairer.read(html, route, now)

    def _post_of_document(self, item: PageItem, html: Html) -> Post:
        """A list knows a file's headline and date better than the file does."""
        lines = file_text(html)
        row = self._row_of_file(item)
        title = row.headline if row.headline and not row.headline.endswith(("…", "...")) else html.title or row.headline
        published = row.published or row.last_post
        post = Post(kind="article", site=self.site.label, url=item.url, title=title, thread=item.route.thread)
        post.published, post.precision = published, (row.published_precision or row.precision) if published else None
        post.text, post.links = "\n".join(lines[lines[:1] == [title] :]), [item.url]
        return post

    def _row_of_file(self, item: PageItem) -> ListRow:
        stored = ListRow(item.url, last_post=item.state.last_post, precision="day", headline=item.state.headline)
        return self._files.pop(item.url, None) or stored

    def _follow_post(self, item: PageItem, html: Html) -> None:
        route = item.route
        if not item.obstacle:
            links = self.site.links(html)
            if self._scope is not None:
                # A link to one post names no thread, but its page does.
                thread = route.thread or (item.posts[0].thread if item.posts else None)
                links = [(url, to) for url, to in links if to.series == route.series or (to.thread or "") == thread]
            item.links += self._not_yet_offered(links)
            is_paged = any(to.series == route.series and to.identity != route.identity for _, to in links)
            if self.audit.note_posts(route.series, route.identity, item.posts) and route.thread and not is_paged:
                from webie.learn.urls.shown_pagers import may_go_on

                if may_go_on(html, route.thread, max(route.page or 0, 1)):
                    self.audit.note_unfollowed_pager(route.series)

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

    def _follow_endpoints(self, item: PageItem, html: Html, page: Page, shown: Sequence[object]) -> None:
        came_by = json.loads(item.state.context) if item.state.context else {}
        origin = came_by.get("origin", item.url)
        if came_by:
            for post in item.posts:
                post.url = origin
            if shown and item.route.page == MAX_ENDPOINT_PAGES:
                self.audit.note_paging_limit(item.url)
        if not (endpoints := self.with_endpoints.follow_ups(html, page, item.route)):
            return
        # An endpoint may answer every page past its last with the last.
        after = key_of(repr(shown))
        for url, route in endpoints:
            is_next = route.series == item.route.series
            if is_next and (not shown or after == came_by.get("after")):
                continue
            context = {"route": asdict(route), "origin": origin if is_next or page.posts else item.url}
            item.links.append(
                link_to(url, route, context=json.dumps(context | {"after": after} if is_next else context))
            )
            item.has_endpoints = True
        if item.has_endpoints and item.obstacle == "shell":
            item.obstacle, item.is_postless = None, True

    def _read_list_and_endpoints(self, item: PageItem) -> None:
        """An endpoint's rows are read as a list on the page that asked for them, which their links are relative to."""
        answer = item.html or self.parse(item)
        if origin := origin_of(item.state):
            item.rows = self.with_endpoints.rows(replace(answer, url=origin), item.fetched_at, item.route)
            if item.rows or "<html" not in answer.source[:2048].lower():
                item.html = parse_html(list_markup(item.rows) or markup_in(answer.source), origin)
        html = self._parse(item)
        self._follow_endpoints(item, answer, Page(url=item.url, kind="list"), hrefs(html))
        self._read_list(item, html)
        if item.obstacle == "shell" and (origin or item.has_endpoints or item.links):
            item.obstacle = None  # its rows are elsewhere, or it is past the last of them
        if self.since and is_sheet(answer):
            self._follow_issues(item, self.since.astimezone(self._zone).date())

    def _follow_issues(self, item: PageItem, since: date) -> None:
        """An e-paper's first sheet leads to its earlier issues, and no sheet to one before the date limit."""
        item.links = [link for link in item.links if (issue_date(link.url) or since) >= since]
        if (day := issue_date(item.url)) and day > self._newest_issue:
            self._newest_issue = day
            issues = ((url, self.site.route(url)) for url in earlier_issues(item.url, since))
            item.links += [link_to(url, route or Route("list", url, url)) for url, route in issues]

    def _not_yet_offered(self, links: Iterable[tuple[str, Route]]) -> list[Link]:
        """Most of a page's links are on its neighbours too; the store need hear of each only once."""
        if len(self._offered) > _REMEMBERED_LINKS:
            self._offered.clear()
        fresh = [link_to(url, route) for url, route in links if _key_of(route.identity) not in self._offered]
        self._offered.update(link.page_key for link in fresh)
        return fresh

    def _read_list(self, item: PageItem, html: Html) -> None:
        rows = item.rows or self.site.rows(html, item.fetched_at)
        links, item.list_title = self._list_links(item, html, rows), html.title
        has_content = any(route.role == "content" for _, route in links)
        if self._scope is not None:
            has_posts = has_content or item.has_endpoints
            if not has_posts and item.route.series in self._scope and (item.route.page or 0) <= 1:
                # A section that only holds boards.
                self._scope |= {route.series for _, route in links if not is_front(self.site, route)}
            links = [(url, route) for url, route in links if self._is_in_scope(url, route)]
        if not has_content:
            item.obstacle = find_obstacle(html)
        rows = rows or find_rows(html, links, now=item.fetched_at, zone=self._zone, day_first=self.repairer.day_first)
        if has_content:
            self.repairer.note_list(html, rows, links, item.fetched_at)
        item.links += self._with_rows(links, rows)
        if (item.route.page or 0) <= 1:
            self.audit.note_first_page({row.href for row in rows if row.last_post})
        if len(self._files) > _REMEMBERED_LINKS:
            self._files.clear()
        self._files |= {row.href: row for row in rows if pattern("file", "link").search(row.href)}
        for link in item.links if self._files else ():
            link.headline = self._files[link.url].headline if link.url in self._files else None
        if self.sitemaps is not None:
            is_paged = any(route.series == item.route.series and (route.page or 0) > 1 for _, route in links)
            item.links += [link_to(url, feed_route(url)) for url in self._feeds(html, self.sitemaps, is_paged)]
            self.sitemaps = None

    def _list_links(self, item: PageItem, html: Html, rows: list[ListRow]) -> list[tuple[str, Route]]:
        links = self.site.links(html)
        linked = {route.series for _, route in links}
        routes = ((row.href, self.site.route(row.href) or self._moved_post(row.href)) for row in rows)
        # Rows that are JSON have no link on the page.
        links += [
            (url, route) for url, route in routes if route and route.role == "content" and route.series not in linked
        ]
        followed = {url for url, _ in links}
        if rows:
            self.audit.note_rows(self.site, rows, followed)
        elif (item.route.page or 0) <= 1:
            from webie.learn.urls.sampled import FetchedPage

            headlines = [(link.url, link.row_text) for link in FetchedPage(html).headlines if link.promises_post]
            self.audit.note_headlines(self.site, headlines, followed)
        return links

    def _is_in_scope(self, url: str, route: Route) -> bool:
        return self._scope is None or route.role == "content" or route.series in self._scope

    def _feeds(self, front: Html, sitemaps: list[str], is_paged: bool) -> list[str]:
        """Those that the site names, and those of its template that are not the same under another URL."""
        named = [url for url in announced_feeds(front) if host_of(url) == host_of(front.url)][:_MOST_FEEDS]
        named = (named or sitemaps) if self.wants_news else (sitemaps or named * (not is_paged))
        feeds: dict[str, str] = {}
        for url in (*named, *(urljoin(self.site.base, feed) for feed in self.site.template.feeds)):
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
        source = Source(item.body, item.url, item.headers.get("content-type"))
        rows, sitemaps = read_entries(source, item.fetched_at, self._zone)
        routes = ((row.href.partition("#")[0], self._route_of_entry(row)) for row in rows)
        links = self._with_rows([(url, route) for url, route in routes if route and route.role == "content"], rows)
        self._indexes += bool(sitemaps)
        own = (row for row in sitemaps if host_of(row.href) == host_of(item.url) and self._indexes <= _MOST_INDEXES)
        return links + [link_to(row.href, feed_route(row.href), row) for row in own]

    def _route_of_entry(self, row: ListRow) -> Route | None:
        return self.site.route(row.href)
