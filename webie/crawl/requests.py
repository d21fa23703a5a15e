"""Making a site's requests, and reading the answers."""

import asyncio
import json
import re
from collections.abc import Callable, Coroutine, Iterable
from functools import partial
from http import HTTPStatus
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import VerboseCookie
from twisted.python.failure import Failure
from w3lib.url import safe_url_string

from webie.crawl._compat import is_closing
from webie.crawl.download.guard import place_of
from webie.crawl.download.handler import NAMED
from webie.crawl.download.middlewares import OWN_HEADERS
from webie.crawl.download.scheduler import ON_END, scheduler_of
from webie.crawl.failures import INTERCEPTED, FetchFailure
from webie.learn.spool import Spooled
from webie.model import Route
from webie.page import Html, Resolver, parse_html
from webie.store.crawl.frontier import PageState
from webie.store.crawl.health import RunReport
from webie.templates import Site, UrlTemplate
from webie.templates.endpoints import is_json
from webie.text.urls import host_of

T = TypeVar("T")
_SECONDS_BETWEEN_LOOKS = 0.2
# One that Scrapy's escaping would leave as it is.
_PLAIN_URL = re.compile(r"https?://(?:[a-z\d-]{1,63}\.)+[a-z]{2,63}/(?:[\w-][\w.,-]*+/?)*+(?:\?[\w.,=&/-]+)?", re.ASCII)


class RequestFactory:
    """Makes the requests of one visit, with its site's headers, cookies and proxy."""

    def __init__(self, crawler: Crawler, named: Iterable[str], report: RunReport | None = None) -> None:
        self._crawler, self.settings, self.report = crawler, crawler.settings, report
        self._named = set(map(place_of, named))
        self._meta: dict[str, Any] = {NAMED: self._named, "report": report, "requester": self}
        self._meta["cookiejar"] = min(self._named)
        self._template: UrlTemplate | None = None
        self._headers: dict[str, str] = {}
        self._cookies: dict[str, str] = {}
        self._hosts_with_cookies: set[str] = set()

    def use(self, template: UrlTemplate) -> None:
        self._template, self._headers, self._cookies = template, template.headers(), template.cookies()
        self._meta[OWN_HEADERS] = list(self._headers)
        if proxy := template.proxy():
            self._meta["proxy"] = self._meta["own_proxy"] = proxy

    def request(
        self,
        url: str,
        callback: Callable[..., Any] | None = None,
        errback: Callable[[Failure], Any] | None = None,
        headers: dict[str, str] | None = None,
        body: str | None = None,
        referer: str | None = None,
        is_foreign: bool = False,
        **meta: Any,
    ) -> Request:
        """One with a `body` is a POST. One with a `referer` is asked as that page's script would ask it.

        A foreign one goes to a host that only a page has named, which gets none of the template's headers.
        """
        usual = {"Referer": safe_url_string(referer), "X-Requested-With": "XMLHttpRequest"} if referer else {}
        if body is not None:
            usual["Content-Type"] = "application/json" if is_json(body) else "application/x-www-form-urlencoded"
        if _PLAIN_URL.fullmatch(url):
            meta["verbatim_url"] = True
        request = Request(
            url,
            callback,
            errback=errback,
            method="GET" if body is None else "POST",
            body=body,
            headers=usual | ({} if is_foreign else self._headers) | (headers or {}),
            cookies=self.first_cookies(url),
            meta=self._meta | meta,
            dont_filter=True,
        )
        request.meta.pop("verbatim_url", None)  # a redirect's target may need escaping
        return request

    def for_page(self, state: PageState, route: Route, *, if_changed: bool) -> Request:
        """The request for a page of the frontier. The spider's `parse` gets the answer."""
        known = {"If-None-Match": state.etag, "If-Modified-Since": state.last_modified} if if_changed else {}
        headers = {name: value for name, value in known.items() if value}
        request = self.request(state.url, headers=headers, body=route.body, referer=origin_of(state))
        if route.render:
            request.meta["download_handler"] = "browser"
        return request

    def first_cookies(self, url: str) -> list[VerboseCookie]:
        """The user's cookies go to the site's own hosts, and once, so that the site can renew them."""
        if not self._cookies or (place := place_of(url)) in self._hosts_with_cookies:
            return []
        self._hosts_with_cookies.add(place)
        cookies = self._cookies if self.is_own(url) else {}
        return [{"name": name, "value": value, "path": "/"} for name, value in cookies.items()]

    def is_own(self, url: str) -> bool:
        place = place_of(url)
        return place in self._named or bool(self._template and self._template.serves(host_of(f"http://{place}")))

    @property
    def archive(self) -> Path | None:
        folder = self._crawler.settings.get("WEBIE_ARCHIVE")
        return Path(folder).expanduser() if folder else None

    def sitemaps(self, url: str) -> list[str]:
        """Those that the host's robots.txt names."""
        robots = scheduler_of(self._crawler).host(url).robots
        return [Resolver(url)(sitemap) for sitemap in robots.sitemaps] if robots else []

    async def unless_closing(self, work: Coroutine[Any, Any, T]) -> T | None:
        """For a pipeline that waits on `fetch`: None if the crawl is stopped meanwhile, since no answer would come."""
        task = asyncio.create_task(work)
        while not (await asyncio.wait([task], timeout=_SECONDS_BETWEEN_LOOKS))[0]:
            if is_closing(self._crawler.engine):
                task.cancel()
                return None
        return task.result()

    def withdraw(self) -> None:
        scheduler_of(self._crawler).withdraw(self)

    async def fetch(self, url: str, render: bool = False, **options: Any) -> Response | FetchFailure:
        """One page, outside the pipelines. `options` are those of `request`."""
        try:
            request = self.request(url, **options)
        except ValueError:
            return FetchFailure("unreachable", "not a usable URL")
        if render:
            request.meta["download_handler"] = "browser"
        return await self.send(request)

    async def send(self, request: Request) -> Response | FetchFailure:
        outcome: asyncio.Future[Response | FetchFailure] = asyncio.get_running_loop().create_future()

        def settle(result: Response | FetchFailure) -> None:
            if not outcome.done():
                outcome.set_result(result)

        request.callback = lambda answer: settle(answer if is_page(answer) else FetchFailure.of_status(answer.status))
        request.errback = lambda failure: settle(FetchFailure.of_error(failure.value))
        request.meta[ON_END] = partial(settle, INTERCEPTED)
        if not is_closing(self._crawler.engine):  # or else the visit is about to be cancelled
            self._crawler.engine.crawl(request)
            scheduler_of(self._crawler).end_if_unseen(request)
        return await outcome


def origin_of(state: PageState) -> str | None:
    """For an endpoint, the page that led to it."""
    return json.loads(state.context).get("origin") if state.context else None


def is_page(response: Response) -> bool:
    return response.status == HTTPStatus.OK


def headers_of(response: Response) -> dict[str, str]:
    return {name.decode().lower(): values[0].decode("latin-1") for name, values in response.headers.items() if values}


def needs_browser(site: Site | None, url: str) -> bool:
    return bool(site and (route := site.route(url)) and route.render)


def content_type_of(response: Response) -> str | None:
    header = response.headers.get(b"Content-Type")
    return header.decode("latin-1") if header else None


def spooled(response: Response) -> Spooled[Response]:
    """A copy to keep for later. Scrapy stops downloading while too many of its own responses are alive."""
    build = partial(type(response), response.url, response.status, response.headers, flags=response.flags)
    return Spooled(build(response.body), len(response.body), attrgetter("body"), build)


def html_of(response: Response) -> Html:
    html = parse_html(response.body, response.url, content_type_of(response))
    html.rendered = "rendered" in response.flags
    return html
