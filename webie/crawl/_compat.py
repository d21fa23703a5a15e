"""Every use of another library's private names. `tests/crawl/test_compat.py` has a test for each."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from aiohttp import BaseConnector, ClientSession
from aiohttp.client_proto import ResponseHandler
from pydispatch import dispatcher  # type: ignore[import-untyped]
from scrapy import Request, signals
from scrapy.core.downloader import _DELAY_DEADLINE_META_KEY, _STAMPED_SLOT_META_KEY, Downloader
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from tldextract import TLDExtract


def requests_in_progress(engine: ExecutionEngine) -> set[Request]:
    """Those that have left the scheduler and are not yet through the downloader, the spider and the pipelines."""
    return engine._slot.inprogress if engine._slot else set()


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether the engine waits for its pipelines to finish, and sends no more requests."""
    return engine._slot is None or engine._slot.closing is not None


def wake_engine(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now, not at its next heartbeat."""
    if engine._slot:
        engine._slot.nextcall.schedule()


def use_bundled_suffix_list() -> None:
    """Scrapy's cookie middleware would download its list of public suffixes, from hosts that the user never named."""
    cookies._split_domain = TLDExtract(include_psl_private_domains=True, suffix_list_urls=(), cache_dir=None)


def disable_reconnect(session: ClientSession) -> None:
    """aiohttp would repeat a dropped request at once; Scrapy's retry waits for the host's turn."""
    session._retry_connection = False


def use_protocol(connector: BaseConnector, protocol: type[ResponseHandler]) -> None:
    """aiohttp has no option for the class that reads a connection."""
    connector._factory = partial(protocol, loop=connector._loop)


class QuietSignals(SignalManager):
    """Sends no signal that nobody listens to. A page has eight."""

    def _is_heard(self, signal: object) -> bool:
        heard = dispatcher.connections.get(id(self.sender), ())
        return signal in heard or dispatcher.Any in heard or id(dispatcher.Any) in dispatcher.connections

    def send_catch_log(self, signal: object, **kwargs: Any) -> list[tuple[Callable[..., Any], Any]]:
        return super().send_catch_log(signal, **kwargs) if self._is_heard(signal) else []

    async def send_catch_log_async(self, signal: object, **kwargs: Any) -> list[tuple[Callable[..., Any], Any]]:
        return await super().send_catch_log_async(signal, **kwargs) if self._is_heard(signal) else []


class DirectDownloader(Downloader):
    """Spares a request that need not wait in its slot the queue's task, two Deferreds and two turns of the loop."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._direct: dict[Request, asyncio.Task[object] | None] = {}

    async def _enqueue_request(self, request: Request) -> Response:
        meta, (key, slot), now = request.meta, self._get_slot(request), time.monotonic()
        is_free = not (slot.queue or slot.jitter) and slot.free_transfer_slots() and now >= slot.lastseen + slot.delay
        is_plain = meta.keys().isdisjoint(("delay", _DELAY_DEADLINE_META_KEY, self.DOWNLOAD_SLOT))
        if not (is_free and is_plain and self._accepting_requests) or request in self.middleware._unscheduled_requests:
            return await super()._enqueue_request(request)
        meta[self.DOWNLOAD_SLOT] = meta[_STAMPED_SLOT_META_KEY] = key
        slot.active.add(request)
        slot.transferring.add(request)
        slot.lastseen, self._direct[request] = now, asyncio.current_task()
        self.signals.send_catch_log(signals.request_reached_downloader, request=request, spider=self.crawler.spider)
        try:
            return await self._download(slot, request)
        except asyncio.CancelledError:
            raise DownloadCancelledError("the crawl was stopped") from None
        finally:
            slot.active.remove(request)
            del self._direct[request]

    async def stop(self) -> int:
        cancelled = sum(task.cancel() for task in self._direct.values() if task)
        return cancelled + await super().stop()


class RedirectHook(BaseRedirectMiddleware):
    """Calls `redirected` for each request that a redirect makes, and sends no Referer."""

    def redirected(self, request: Request, response: Response) -> None:
        raise NotImplementedError

    def handle_referer(self, request: Request, response: Response) -> None:
        self.redirected(request, response)

    def _spider_opened(self) -> None:
        """Scrapy would warn that its Referer middleware is off."""
