"""Downloader middlewares: one that reports to the scheduler, and Scrapy's own, spared needless work."""

import re
from collections.abc import Callable
from functools import lru_cache
from http import HTTPStatus
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies, httpproxy, redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.python import global_object_name
from w3lib.url import safe_url_string

from webie.crawl._compat import RedirectHook
from webie.crawl.download.guard import place_of
from webie.crawl.download.scheduler import ANSWER, scheduler_of
from webie.crawl.download.slots import seconds_to_wait
from webie.crawl.failures import FetchFailure
from webie.page.dynamic.scripts import script_redirect

OWN_HEADERS = "own_headers"  # in a request's meta: the names of the headers that its site's template set
_OVERLOADED = frozenset({429, 502, 503, 504})
_SENDS_ON = re.compile(rb"refresh|location", re.IGNORECASE)
_LONGEST_STUB = 8192
_RELOADS, _RELOAD_SECONDS = 2, 1.1


class PolitenessMiddleware:
    """Tells a host's slot how each request went, frees the slot, and keeps the downloader's stats."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> Response | None:
        answer: Response | Exception | None = request.meta.pop(ANSWER, None)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def process_response(self, request: Request, response: Response) -> Response:
        if host := scheduler_of(self._crawler).turns.get(request):
            if response.status in _OVERLOADED:
                wait = seconds_to_wait(response.headers.get("Retry-After"))
                host.record_failure(FetchFailure.of_status(response.status), answered=True, retry_after=wait)
            else:
                host.record_success()
            self._crawler.stats.inc_value("downloader/response_bytes", len(response.body))
            self._end_turn(request, "response_count", f"response_status_count/{response.status}")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if host := scheduler_of(self._crawler).turns.get(request):
            if not isinstance(exception, IgnoreRequest):
                host.record_failure(FetchFailure.of_error(exception), answered=False)
            self._end_turn(request, "exception_count", f"exception_type_count/{global_object_name(type(exception))}")

    def _end_turn(self, request: Request, *counts: str) -> None:
        for count in ("request_count", f"request_method_count/{request.method}", *counts):
            self._crawler.stats.inc_value(f"downloader/{count}")
        if report := request.meta.get("report"):
            report.requests += 1
        scheduler_of(self._crawler).end_turn(request)


class _KeepsSecrets(RedirectHook):
    def redirected(self, request: Request, response: Response) -> None:
        """The headers that the user gave one site are not for another."""
        if place_of(request.url).removeprefix("www.") != place_of(response.url).removeprefix("www."):
            for name in request.meta.get(OWN_HEADERS, ()):
                request.headers.pop(name, None)
        if requests := request.meta.get("requester"):
            request.cookies = requests.first_cookies(request.url)


class RedirectMiddleware(_KeepsSecrets, redirect.RedirectMiddleware):
    """Scrapy's, run only for an answer that redirects."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        return super().process_response(request, response) if 300 <= response.status < 400 else response


class MetaRefreshMiddleware(_KeepsSecrets, redirect.MetaRefreshMiddleware):
    """Follows a page that only sends its reader on, by a <meta> or by a script."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        # Scrapy would decode every page to look. Such a page is short.
        if len(response.body) >= _LONGEST_STUB or not _SENDS_ON.search(response.body):
            return response
        if (answer := super().process_response(request, response)) is not response:
            return answer
        if not isinstance(response, HtmlResponse) or response.status != HTTPStatus.OK or "rendered" in response.flags:
            return response
        found = script_redirect(response.body, response.url, f"text/html; charset={response.encoding}")
        if not found or request.meta.get("redirect_urls", []).count(found.url) >= _RELOADS:
            return response
        if found.url == response.url:  # as Discuz! asks of a visitor who is new or too quick
            scheduler_of(self.crawler).host(request.url).delay_for(_RELOAD_SECONDS)
        # As an HTTP redirect, it passes the same guards, and its cookies reach the jar.
        headers = {"Location": safe_url_string(found.url, response.encoding), "Set-Cookie": found.cookies}
        moved = Response(response.url, status=HTTPStatus.FOUND, headers=headers)
        if found.cookies and (jar := self.crawler.get_downloader_middleware(cookies.CookiesMiddleware)):
            jar.process_response(request, moved)
        redirects = self.crawler.get_downloader_middleware(RedirectMiddleware)
        return redirects.process_response(request, moved) if redirects else response


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Scrapy's, run only where there is a cookie to send or keep."""

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if request.cookies or request.meta.get("cookiejar") in self.jars:
            return super().process_request(request)
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        return super().process_response(request, response) if b"Set-Cookie" in response.headers else response


class ProxyMiddleware(httpproxy.HttpProxyMiddleware):
    """Scrapy reads the whole environment for `no_proxy` on each request; here that is once for each host."""

    def __init__(self, auth_encoding: str | None = "latin-1") -> None:
        super().__init__(auth_encoding)
        self._for_origin: Callable[[str], Request] = lru_cache(4096)(self._probe)

    def _probe(self, origin: str) -> Request:
        probe = Request(origin)
        super().process_request(probe)
        return probe

    def process_request(self, request: Request) -> Any:  # type: ignore[override]
        if "proxy" in request.meta:
            return super().process_request(request)
        if self.proxies:
            probe = self._for_origin("/".join(request.url.split("/", 3)[:3]))
            request.meta.update(probe.meta)
            if probe.headers:
                request.headers.update(probe.headers)
        return None
