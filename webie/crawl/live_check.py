"""Tries a template on its live site, part by part, to tell which part has gone stale. Nothing is stored or learned."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scrapy.crawler import Crawler

from webie.crawl.failures import OBSTACLES, FetchFailure
from webie.crawl.fetch import requests_for, run_job
from webie.crawl.parsing import is_error_object
from webie.crawl.parts import PartLoader
from webie.crawl.requests import RequestFactory, html_of
from webie.extraction import find_obstacle, read_page
from webie.model import Page, Route
from webie.page import Html
from webie.store.schema import utc_now
from webie.templates import Site, UrlTemplate, load_library

Verdict = Literal["ok", "stale", "failed", "untested"]
Links = list[tuple[str, Route]]
_BEST_FIRST = ("ok", "stale", "failed", "untested")
_TRIES = 3  # lists or pages: one may be deleted, a video, or without comments
_HOLDS_RECORDS = re.compile(r"\[\s*\{")


@dataclass(frozen=True)
class Finding:
    """What became of one part of a template. "failed" means that the site gave nothing to judge it by."""

    part: str
    verdict: Verdict
    url: str
    detail: str


def is_live(template: UrlTemplate) -> bool:
    """False where `checked` says that the site has closed, or that the template is for saved pages only."""
    return not re.search("closed|saved pages only", template.checked)


def check_live(starts: Sequence[str], delay: float | None = None) -> list[list[Finding]]:
    """The findings for each start URL. Call it from the main thread."""
    library = load_library()

    async def check(crawler: Crawler, url: str) -> list[Finding]:
        requests, site = requests_for(crawler, url), library.site_for_url(url)
        if site is None:  # an engine is known by its page
            if isinstance(answer := await requests.fetch(url), FetchFailure):
                return [Finding("list", "failed", url, answer.detail)]
            if (site := library.site_for_page(html_of(answer))) is None:
                return [Finding("template", "failed", url, "none is for this site; `webie try` reads it without one")]
            requests.use(site.template)
        return await LiveCheck(site, requests).run(url)

    return run_job(lambda crawler: asyncio.gather(*(check(crawler, url) for url in starts)), delay)


class LiveCheck:
    """Walks from a start to a list, its endpoints, a page and its comments, as a crawl would."""

    def __init__(self, site: Site, requests: RequestFactory) -> None:
        self._site, self._requests = site, requests
        self._findings: dict[str, Finding] = {}

    async def run(self, start: str) -> list[Finding]:
        route = self._site.route(start) or Route("list", start, start)
        pages = [(start, route)] if route.role == "content" else await self._list(start, route)
        for url, route in list({route.series: (url, route) for url, route in pages}.values())[:_TRIES]:
            await self._page(url, route)
            if all(self._findings[part].verdict == "ok" for part in ("page", "comments") if part in self._findings):
                break
        return list(self._findings.values())

    def _note(self, part: str, verdict: Verdict, url: str, detail: str) -> None:
        """Of several tries at one part, the best counts."""
        found = Finding(part, verdict, url, detail)
        self._findings[part] = min(self._findings.get(part, found), found, key=lambda x: _BEST_FIRST.index(x.verdict))

    def _fail(self, part: str, url: str, failure: FetchFailure) -> None:
        if failure.is_gone and part == "list paging":  # a short list may end so
            self._note(part, "untested", url, failure.detail)
        else:
            self._note(part, "stale" if failure.is_gone or failure.cause == "shell" else "failed", url, failure.detail)

    async def _fetch(self, part: str, url: str, route: Route, origin: str | None = None) -> Html | None:
        answer = await self._requests.fetch(url, route.render, body=route.body, referer=origin)
        if isinstance(answer, FetchFailure):
            self._fail(part, url, answer)
            return None
        html = html_of(answer)
        if origin or self._site.template.is_engine:
            return html
        calls, is_list = self._site.parts(html, route), route.role == "list"
        return (await PartLoader(self._requests).completed(html, calls, is_list=is_list))[0]

    def _follow_ups(self, part: str, html: Html, page: Page, route: Route) -> Links:
        found = self._site.follow_ups(html, page, route)
        layouts = [x for x in self._site.layouts(route.module or "") if x.is_for(html) and not x.parts.when]
        follows = [f for x in layouts if page.layout_key in (None, x.key) for f in x.parts.follows if f.role != "part"]
        if follows and not found:
            self._note(part, "stale", html.url or "", f"{follows[0].place}: the page lacks a value for <follow>")
        return found

    def _listed(self, html: Html, route: Route) -> Links:
        """The posts that a list's rows lead to."""
        routes = ((row.href, self._site.route(row.href)) for row in self._site.rows(html, utc_now(), route))
        return [(url, to) for url, to in routes if to and to.role == "content"]

    async def _list(self, url: str, route: Route, may_descend: bool = True) -> Links:
        if not (html := await self._fetch("list", url, route)):
            return []
        links = self._site.links(html)
        pages = self._listed(html, route) or [link for link in links if link[1].role == "content"]
        endpoints = self._follow_ups("list endpoint", html, Page(url=url, kind="list"), route)
        rows = [block for layout in self._site.layouts(route.module or "") for block in layout.parts.rows]
        if pages and rows and not self._site.rows(html, utc_now(), route):
            self._note("list rows", "stale", url, f"{rows[0].place}: <rows> found nothing")
        if pages or endpoints:
            self._note("list", "ok", url, f"links to posts: {len(pages)}, endpoints: {len(endpoints)}")
            return (await self._list_endpoint(*endpoints[0], html.url or url) if endpoints else []) + pages
        if obstacle := find_obstacle(html):
            self._fail("list", url, OBSTACLES[obstacle])
            return []
        boards = [link for link in links if link[1].role == "list" and link[1].series != route.series]
        if not (boards and may_descend):
            self._note("list", "stale", url, f"no link to a post matches a rule of {self._site.template.path}")
        for board in boards[:_TRIES] if may_descend else ():
            if pages := await self._list(*board, may_descend=False):
                break
        return pages

    async def _list_endpoint(self, url: str, route: Route, origin: str) -> Links:
        if not (html := await self._fetch("list endpoint", url, route, origin)):
            return []
        if not (pages := self._listed(replace(html, url=origin), route)):
            self._note("list endpoint", "stale", url, f"{route.module} finds no row that leads to a post")
            return []
        self._note("list endpoint", "ok", url, f"rows: {len(pages)}")
        if second := self._site.follow_ups(html, Page(url=url, kind="list"), route):
            await self._second_page(*second[0], origin, pages)
        return pages

    async def _second_page(self, url: str, route: Route, origin: str, first: Links) -> None:
        if html := await self._fetch("list paging", url, route, origin):
            pages = dict(self._listed(replace(html, url=origin), route))
            new = pages.keys() - dict(first)
            self._note("list paging", "ok" if new else "stale" if pages else "untested", url, f"new rows: {len(new)}")

    def _read(self, part: str, html: Html, route: Route) -> Page | None:
        page, url = read_page(html, now=utc_now(), site=self._site, route=route), html.url or ""
        if page.obstacle:
            self._fail(part, url, OBSTACLES[page.obstacle])
        elif page.drift:
            self._note(part, "stale", url, page.drift)
        elif page.posts:
            self._note(part, "ok", url, f"posts: {len(page.posts)}")
            return page
        elif part == "page" or _HOLDS_RECORDS.search(html.source) or is_error_object(html.source.encode()):
            self._note(part, "stale", url, f"{route.module or 'webie'} finds no post in the answer")
        else:
            self._note(part, "untested", url, "the pages that were tried have no comments")
        return None

    async def _page(self, url: str, route: Route) -> None:
        if (html := await self._fetch("page", url, route)) and (page := self._read("page", html, route)):
            for endpoint, to in self._follow_ups("comments", html, page, route)[:1]:
                if answer := await self._fetch("comments", endpoint, to, html.url):
                    self._read("comments", answer, to)
