"""One page in the browser: answering its requests through the crawl, and waiting until its scripts are done."""

import asyncio
import re
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Browser, BrowserContext, Error, Page, Route
from playwright.async_api import Request as Asked
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK, VerboseCookie
from w3lib.encoding import html_to_unicode

from webie.crawl.download.guard import place_of
from webie.crawl.download.handler import TooLargeError
from webie.crawl.download.recording import Recording
from webie.crawl.download.scheduler import scheduler_of
from webie.model import Call
from webie.page.dynamic.calls import is_action, only_reads
from webie.page.dynamic.words import pattern

Download = Callable[[Request], Coroutine[Any, Any, Response]]
_QUIET = 0.5  # seconds with no request and no change, after which a page is done
_PATIENCE = 3.0  # seconds for which a page's timers are waited for
_RESTLESS = 20.0  # seconds after which a page that never rests is taken as it stands
_REQUESTS = 200  # for one page
_AT_ONCE = 6
_KEPT_BYTES, _KEPT_SECONDS = 64 * 2**20, 3600
# The crawl sets these itself.
_NOT_SENT = ("host", "cookie", "user-agent", "accept-encoding", "accept-language", "content-length", "sec-", ":")
_NOT_SHOWN = {"content-length", "content-encoding", "transfer-encoding", "content-disposition", "link"}
_COUNT_TIMERS = """(() => {
  const waiting = new Set(), set = setTimeout, clear = clearTimeout;
  Object.defineProperty(window, "__webieTimers", {value: waiting});
  window.setTimeout = (work, delay, ...rest) => {
    const id = set(work, delay, ...rest);
    if (!(delay > 2500)) { waiting.add(id); set(() => waiting.delete(id), delay); }
    return id;
  };
  window.clearTimeout = id => { waiting.delete(id); clear(id); };
})()"""
_STATE = "[document.documentElement?.textContent.length, document.all.length, window.__webieTimers?.size]"
_SOURCE = """limit => {
  document.querySelectorAll("noscript").forEach(element => element.remove());
  const source = "<!DOCTYPE html>" + document.documentElement.outerHTML;
  return limit && source.length > limit ? null : source;
}"""

# Only a control that says no more than "load more", "next page" or "2" is clicked, and none in a form for writing.
_TURN_PAGE = """labels => {
  window.scrollTo(0, document.documentElement.scrollHeight);
  const label = element => (element.innerText || element.value || element.title || element.ariaLabel || "").trim();
  const isInPager = element => /^.{0,60}(?:1\\W*2|2\\W*3).{0,150}$/s.test(  // a count of likes may be 2 as well
    element.closest(":is([class*=pag i], [id*=pag i]):has(> :nth-child(2))")?.innerText ?? "");
  const controls = [...document.querySelectorAll("a, button, span, li, div, p, input")].filter(
    element => element.offsetParent && !element.closest("form:has(textarea, [type=password])"));
  for (const words of [...labels.map(words => words.replaceAll("\\\\W", "[\\\\s>»›.…+]")), "2"]) {
    const says = new RegExp(`^(?:${words.replaceAll("\\\\w", "\\\\S")})$`, "i");
    const found = controls.filter(element => says.test(label(element))).filter(
      element => words != "2" || isInPager(element)).pop();
    if (found) return found.click();
  }
}"""


class Memory:
    """What lasts from page to page: each site's scripts, and the cookies that they can see."""

    def __init__(self) -> None:
        self.cookies: dict[str, list[Any]] = defaultdict(list)
        self._scripts: OrderedDict[tuple[str, str], tuple[float, Response]] = OrderedDict()
        self._size = 0

    def script(self, site: str, url: str) -> Response | None:
        until, response = self._scripts.get((site, url), (0, None))
        return response if until > time.monotonic() else None

    def keep(self, site: str, url: str, response: Response) -> None:
        if old := self._scripts.pop((site, url), None):
            self._size -= len(old[1].body)
        copy = Response(url, headers=response.headers, body=response.body)
        copy.headers.pop("Set-Cookie", None)
        self._scripts[site, url] = time.monotonic() + _KEPT_SECONDS, copy
        self._size += len(response.body)
        while self._size > _KEPT_BYTES or len(self._scripts) > 2000:
            self._size -= len(self._scripts.popitem(last=False)[1][1].body)


class Tab:
    """Renders one page in the browser."""

    def __init__(
        self,
        crawler: Crawler,
        download: Download,
        memory: Memory,
        request: Request,
        source: Response,
        recording: Recording | None,
    ):
        self._crawler, self._download, self._memory = crawler, download, memory
        self._request, self._source = request, source
        self._site: str = request.meta["cookiejar"]
        self._host = scheduler_of(crawler).host(request.url)
        self._room, self._turn, self._asking_robots = asyncio.Semaphore(_AT_ONCE), asyncio.Lock(), asyncio.Lock()
        self._under_way: set[asyncio.Task[Any] | None] = set()
        self._asked = 0
        self._is_shown = self._has_clicked = False
        self._recording = recording
        self._leaves_for: str | None = None
        self._cookies_passed = set(map(_cookie_key, memory.cookies[self._site]))

    async def render(self, browser: Browser) -> Response:
        settings = self._crawler.settings
        context = await browser.new_context(
            user_agent=(self._request.headers.get("User-Agent") or b"").decode(errors="replace")
            or settings["USER_AGENT"],
            locale="zh-CN",
            accept_downloads=False,
            service_workers="block",
        )
        try:
            async with asyncio.timeout(settings.getfloat("DOWNLOAD_TIMEOUT")):
                return await self._render(context, settings.getint("DOWNLOAD_MAXSIZE"))
        except TimeoutError:
            raise IgnoreRequest("its scripts did not finish in time") from None
        finally:
            for task in filter(None, self._under_way):
                task.cancel()
            await context.close()

    async def _render(self, context: BrowserContext, limit: int) -> Response:
        await context.add_cookies(self._memory.cookies[self._site])
        await context.add_init_script(_COUNT_TIMERS)
        page = await context.new_page()
        await context.route("**", lambda route: self._answer(route, page))
        await page.goto(self._source.url, wait_until="commit", timeout=0)
        await self._settle(page)
        cookies = await self._new_cookies(context, self._source.url)
        self._memory.cookies[self._site] = await context.cookies()
        # The shell's ETag and date say nothing about what its scripts fetch, so they are left out.
        headers = {"Set-Cookie": [*self._source.headers.getlist("Set-Cookie"), *map(_cookie_line, cookies)]}
        if self._leaves_for:  # as a redirect, it waits its turn and passes the guards
            return Response(self._source.url, status=302, headers=headers | {"Location": [self._leaves_for]})
        source: str | None = await page.evaluate(_SOURCE, limit)
        if source is None or len(body := source.encode(errors="replace")) > limit > 0:
            raise TooLargeError(limit)
        if self._recording and self._recording.clicks:
            self._has_clicked = True
            with suppress(Error):  # the click may leave the page
                await page.evaluate(_TURN_PAGE, [pattern("gap", name).pattern for name in ("load_more", "next")])
                await self._settle(page)
        headers["Content-Type"] = [b"text/html; charset=utf-8"]
        return HtmlResponse(self._source.url, headers=headers, body=body, flags=["rendered"])

    async def _settle(self, page: Page) -> None:
        began = changed = time.monotonic()
        before = None
        while not self._leaves_for and (now := time.monotonic()) - changed < _QUIET and now - began < _RESTLESS:
            await asyncio.sleep(0.1)
            try:
                *shown, timers = await page.evaluate(_STATE)
            except Error:
                if page.is_closed():
                    raise
                shown, timers = None, 0  # it is between documents
            if self._under_way or (shown, self._asked) != before or (timers and now - began < _PATIENCE):
                before, changed = (shown, self._asked), time.monotonic()

    async def _answer(self, route: Route, page: Page) -> None:
        task = asyncio.current_task()
        self._under_way.add(task)
        try:
            with suppress(Error):  # the page may have closed meanwhile
                if response := await self._response_to(route.request, page):
                    await route.fulfill(status=response.status, headers=_shown_headers(response), body=response.body)
                else:
                    await route.abort("aborted")
        finally:
            self._under_way.discard(task)

    async def _response_to(self, asked: Asked, page: Page) -> Response | None:
        body = (asked.post_data_buffer or b"").decode(errors="replace") if asked.method == "POST" else None
        call = Call(re.sub(r"[?&]_=\d+$", "", asked.url), body)
        # Any other script may be JSONP, which is data.
        is_code = asked.resource_type == "script" and asked.url.partition("?")[0].endswith((".js", ".mjs"))
        if self._is_shown and not is_code and (not only_reads(call) if self._has_clicked else is_action(call)):
            return None
        if asked.is_navigation_request():
            if self._has_clicked and asked.frame is page.main_frame:
                self._record(call, None)
            if asked.frame is not page.main_frame or asked.method != "GET":
                return None
            if self._is_shown:
                self._leaves_for = asked.url
                return None
            self._is_shown = True
            return self._source
        if asked.resource_type == "stylesheet":  # some loaders give up if theirs fails
            return Response(asked.url, headers={"Content-Type": "text/css"})
        if asked.resource_type not in ("script", "xhr", "fetch") or asked.method not in ("GET", "POST"):
            return None
        if is_code and (known := self._memory.script(self._site, asked.url)):
            return known
        self._asked += 1
        if self._asked > _REQUESTS:
            return None
        response = await self._fetch(asked, page, is_code=is_code)
        if is_code and response and response.status == 200 and _may_be_kept(response):
            self._memory.keep(self._site, asked.url, response)
        if response and response.status == 200 and not is_code:
            self._record(call, response)
        return response

    def _record(self, call: Call, response: Response | None) -> None:
        if self._recording:
            text = html_to_unicode(None, response.body)[1] if response else ""
            noted = self._recording.after if self._has_clicked else self._recording.before
            noted.append((call, text))

    async def _fetch(self, asked: Asked, page: Page, *, is_code: bool) -> Response | None:
        cookies = await self._new_cookies(page.context, asked.url)
        is_paced = not is_code and bool(self._host.pace) and place_of(asked.url) == place_of(self._source.url)
        try:
            answer: Request | Response = self._crawl_request(asked, cookies)
            async with self._turn if is_paced else self._room:
                while isinstance(answer, Request):
                    if not await self._is_allowed(answer.url, is_code=is_code):
                        return None
                    await asyncio.sleep(self._host.pace if is_paced else 0)
                    if report := answer.meta.get("report"):
                        report.requests += 1
                    answer = await self._crawler.engine.downloader.middleware.download_async(self._download, answer)
        except Exception:  # whatever stopped it, the page sees a failed request
            return None
        return answer

    async def _is_allowed(self, url: str, *, is_code: bool) -> bool:
        """Another host's robots.txt is asked about its data, and not about the libraries that it serves."""
        host, settings = scheduler_of(self._crawler).host(url), self._crawler.settings
        if host is not self._host and not is_code and settings.getbool("ROBOTSTXT_OBEY"):
            async with self._asking_robots:
                if host.robots_until <= time.monotonic():
                    answer = self._request.meta["requester"].request(urljoin(url, "/robots.txt"), is_foreign=True)
                    while isinstance(answer, Request):
                        answer = await self._crawler.engine.downloader.middleware.download_async(self._download, answer)
                    if answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
                        return False
                    host.read_robots(answer.body * (answer.status == HTTPStatus.OK), settings["ROBOTSTXT_USER_AGENT"])
        return host.robots is None or host.robots.can_fetch(url, settings["ROBOTSTXT_USER_AGENT"])

    def _crawl_request(self, asked: Asked, cookies: list[VerboseCookie]) -> Request:
        requests = self._request.meta["requester"]
        request: Request = requests.request(
            asked.url, NO_CALLBACK, None, dont_retry=True, is_foreign=not requests.is_own(asked.url)
        )
        for name, value in asked.headers.items():
            if not name.startswith(_NOT_SENT):
                request.headers.setdefault(name, value)
        cookies += request.cookies if isinstance(request.cookies, list) else []
        return request.replace(method=asked.method, body=asked.post_data_buffer, cookies=cookies)

    async def _new_cookies(self, context: BrowserContext, url: str) -> list[VerboseCookie]:
        """Those that scripts have set, for the crawl's jar. The user's own are never shown to scripts."""
        fresh = [cookie for cookie in await context.cookies(url) if _cookie_key(cookie) not in self._cookies_passed]
        self._cookies_passed.update(map(_cookie_key, fresh))
        cookies = []
        for cookie in fresh:
            cookies.append(VerboseCookie(name=cookie["name"], value=cookie["value"], path=cookie["path"]))
            if cookie["domain"].startswith("."):
                cookies[-1]["domain"] = cookie["domain"]
            if cookie["secure"]:
                cookies[-1]["secure"] = True
        return cookies


def _cookie_key(cookie: Any) -> tuple[str, ...]:
    return cookie["domain"], cookie["path"], cookie["name"], cookie["value"]


def _cookie_line(cookie: VerboseCookie) -> bytes:
    marks = "".join(f"; {name}={value!s}" for name, value in cookie.items() if name not in ("name", "value"))
    return f"{cookie['name']!s}={cookie['value']!s}{marks}".encode()


def _may_be_kept(response: Response) -> bool:
    return b"no-store" not in (response.headers.get("Cache-Control") or b"")


def _shown_headers(response: Response) -> dict[str, str]:
    shown = {name.decode("latin-1").lower(): values for name, values in response.headers.items()}
    return {
        name: (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        for name, values in shown.items()
        if name not in _NOT_SHOWN
    }
