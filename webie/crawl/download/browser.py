"""Scrapy's download handler for pages that need JavaScript.

Chromium only runs the scripts. It has no network: the crawl's own handler fetches the page and all that the page asks
for, so every guard holds. (scrapy-playwright needs a Twisted reactor, and lets the browser follow redirects unseen.)
"""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings

from webie.crawl.download.handler import GuardedHandler
from webie.crawl.download.recording import RECORDING
from webie.crawl.failures import HostDownError
from webie.errors import CrawlError, WebieError, needs_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser

    from webie.crawl.download.rendering import Memory

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_PLAYWRIGHT_CACHES = ("~/.cache/ms-playwright", "~/Library/Caches/ms-playwright", "~/AppData/Local/ms-playwright")
_TABS = 4
_IDLE_SECONDS = 60  # after which the browser is closed, since it holds more memory than the crawl
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]


def _setting(settings: BaseSettings, name: str) -> str:
    return str(settings.get(name, os.environ.get(name, "")))


def has_browser(settings: BaseSettings) -> bool:
    """Whether Playwright and a Chromium seem to be installed, without the cost of starting either."""
    named = _setting(settings, "WEBIE_BROWSER")
    caches = (os.environ.get("PLAYWRIGHT_BROWSERS_PATH"), *_PLAYWRIGHT_CACHES)
    has_own = not named and any(any(Path(cache).expanduser().glob("chromium*")) for cache in caches if cache)
    return find_spec("playwright") is not None and (has_own or any(map(shutil.which, [named] if named else _PROGRAMS)))


class BrowserHandler(GuardedHandler):
    """Downloads a page and gives it as Chromium has rendered it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tabs = asyncio.Semaphore(_TABS)
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._browser: Browser | None = None
        self._memory: Memory | None = None
        self._users = 0
        self._closing: asyncio.Task[None] | None = None

    async def download_request(self, request: Request) -> Response:
        self._users += 1
        if self._closing:
            self._closing.cancel()
        try:
            return await self._render(request)
        finally:
            self._users -= 1
            if not self._users:
                self._closing = asyncio.create_task(self._stop_later())

    async def _stop_later(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        self._closing = None  # too late to cancel
        async with self._starting:
            await self._stop()

    async def _render(self, request: Request) -> Response:
        try:
            await self._started()
        except WebieError as error:  # it ends the site's run, since every other page would fail alike
            raise HostDownError(str(error), request.url) from None
        source = await super().download_request(request)
        if source.status != 200 or not isinstance(source, HtmlResponse):
            return source
        from playwright.async_api import Error

        from webie.crawl.download.rendering import Memory, Tab

        self._memory = self._memory or Memory()
        async with self._tabs:
            tab = Tab(
                self.crawler, super().download_request, self._memory, request, source, request.meta.get(RECORDING)
            )
            try:
                return await tab.render(await self._started())
            except Error as error:
                raise DownloadFailedError(f"the browser failed: {_first_line(error)}") from None

    async def _started(self) -> "Browser":
        """The browser, started when it is first needed and again after a crash."""
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                await self._stop()
                self._browser = await self._launch()
            return self._browser

    async def _launch(self) -> "Browser":
        with needs_extra("browser", "Rendering a page"):
            from playwright.async_api import Error, async_playwright
        playwright = await self._running.enter_async_context(async_playwright())
        named = _setting(self.crawler.settings, "WEBIE_BROWSER")
        programs = [named] if named else [*_PROGRAMS, playwright.chromium.executable_path]
        path = next(filter(None, map(shutil.which, programs)), None)
        if path is None:
            raise CrawlError(
                f"{f'WEBIE_BROWSER={named} is not a program' if named else 'Chromium was not found'}. Install it "
                "(apt install chromium, or playwright install chromium), or give its path in WEBIE_BROWSER"
            )
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
        try:
            return await playwright.chromium.launch(
                executable_path=path,
                args=_NO_NETWORK,
                chromium_sandbox=not is_root and _setting(self.crawler.settings, "WEBIE_BROWSER_SANDBOX") != "0",
                handle_sigint=False,
                handle_sigterm=False,
            )
        except Error as error:
            advice = ". Where it can have no sandbox, set WEBIE_BROWSER_SANDBOX=0" * ("sandboxing" in str(error))
            raise CrawlError(f"{path} did not start ({_first_line(error)}){advice}") from None

    async def _stop(self) -> None:
        with suppress(Exception):  # Ctrl-C reaches Playwright's own process first
            if self._browser:
                await self._browser.close()
        await self._running.aclose()
        self._browser = None

    async def close(self) -> None:
        if self._closing:
            self._closing.cancel()
        async with self._starting:
            await self._stop()
        await super().close()


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
