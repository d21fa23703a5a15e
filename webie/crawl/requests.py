"""Making a site's requests, and saying what a failed one means."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import VerboseCookie
from twisted.python.failure import Failure

from webie.crawl.download.guard import place_of
from webie.crawl.download.handler import NAMED
from webie.crawl.download.middlewares import OWN_HEADERS
from webie.crawl.download.scheduler import scheduler_of
from webie.crawl.download.slots import DisallowedError, HostDownError
from webie.page import Html, parse_html
from webie.store.crawl.health import Cause, RunReport
from webie.templates import Site, UrlTemplate
from webie.text.urls import host_of

_CAUSES: dict[int, Cause] = {
    401: "login",
    403: "blocked",
    412: "blocked",
    418: "blocked",
    429: "blocked",
    451: "blocked",
}


@dataclass(frozen=True)
class FetchFailure:
    """Why a request gave no page."""

    cause: Cause
    detail: str
    is_gone: bool = False  # the site says that there is no such page
    down_host: str | None = None  # set if its whole host is given up

    @classmethod
    def of_status(cls, status: int) -> "FetchFailure":
        return cls(_CAUSES.get(status, "unreachable"), f"it answers {status}", is_gone=status in (404, 410))

    @classmethod
    def of_failure(cls, failure: Failure) -> "FetchFailure":
        detail = failure.getErrorMessage() or type(failure.value).__name__
        if isinstance(failure.value, DisallowedError):
            return cls("robots", detail)
        if isinstance(failure.value, HostDownError):
            return cls("blocked" if "429" in detail else "unreachable", detail, down_host=host_of(failure.value.url))
        return cls("unreachable", detail)


class RequestFactory:
    """Makes the requests of one run, with its site's headers, cookies and proxy."""

    def __init__(self, crawler: Crawler, named: Iterable[str], report: RunReport | None = None) -> None:
        self._crawler = crawler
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
        callback: Callable[..., Any],
        errback: Callable[[Failure], Any],
        headers: dict[str, str] | None = None,
        **meta: Any,
    ) -> Request:
        return Request(
            url,
            callback,
            errback=errback,
            headers=self._headers | (headers or {}),
            cookies=self.first_cookies(url),
            meta=self._meta | meta,
            dont_filter=True,
        )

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

    def withdraw(self) -> int:
        return scheduler_of(self._crawler).withdraw(self)

    async def fetch(self, url: str, render: bool = False) -> Response | FetchFailure:
        """One page, outside the pipelines."""
        outcome: asyncio.Future[Response | FetchFailure] = asyncio.get_running_loop().create_future()

        def settle(result: Response | FetchFailure) -> None:
            if not outcome.done():
                outcome.set_result(result)

        try:
            request = self.request(
                url,
                lambda response: settle(
                    response if response.status == 200 else FetchFailure.of_status(response.status)
                ),
                lambda failure: settle(FetchFailure.of_failure(failure)),
            )
        except ValueError:
            return FetchFailure("unreachable", "not a usable URL")
        if render:
            request.meta["download_handler"] = "browser"
        self._crawler.engine.crawl(request)
        return await outcome


def needs_browser(site: Site | None, url: str) -> bool:
    return bool(site and (route := site.route(url)) and route.render)


def content_type_of(response: Response) -> str | None:
    header = response.headers.get(b"Content-Type")
    return header.decode("latin-1") if header else None


def html_of(response: Response) -> Html:
    return parse_html(response.body, response.url, content_type_of(response))
