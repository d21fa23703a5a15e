"""Holds each request, redirects and retries too, until its host may be asked.

A request that waits here holds no download slot, so a slow or resting host delays no other, nor a shutdown.
The scheduler also notices when Scrapy has finished with a request, whichever component ended it.
"""

import asyncio
import logging
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Self, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from webie.crawl._compat import DirectDownloader, requests_in_progress, wake_engine
from webie.crawl.download.guard import place_of
from webie.crawl.download.handler import NAMED
from webie.crawl.download.slots import HostSlot
from webie.crawl.failures import INTERCEPTED, DisallowedError, FetchFailure, HostDownError, WithdrawnError
from webie.errors import InputError

logger = logging.getLogger(__name__)
_NOTABLE_DELAY = 10  # seconds; unexplained, a crawl this slow would seem to hang
_LONGEST_GATHERING = 5  # seconds; a spider middleware may take its time over start(), or leave it unfinished

# Keys of a request's meta.
ANSWER = "known_answer"  # a response that is already at hand, or the reason to fetch none
ON_END = "on_end"  # called once Scrapy has finished with the request and with its redirects and retries
_ROBOTS_OF = "robots_of"


class PoliteScheduler(BaseScheduler):
    """A queue for each host, paced by its delay, its robots.txt and its Retry-After."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        settings = crawler.settings
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._obeys_robots = settings.getbool("ROBOTSTXT_OBEY")
        self._agent: str = settings["ROBOTSTXT_USER_AGENT"]
        self._duplicates = build_from_crawler(load_object(settings["DUPEFILTER_CLASS"]), crawler)
        self._hosts: dict[str, HostSlot] = {}
        self._ready: deque[Request] = deque()
        self.is_gathering = False
        self._handed_out: set[Request] = set()
        self._unended: Counter[Callable[[], None]] = Counter()  # the requests that share each ON_END
        self.turns: dict[Request, HostSlot] = {}  # the requests that hold a place in their host's slot

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def host(self, url: str) -> HostSlot:
        place = place_of(url)
        if place not in self._hosts:
            self._hosts[place] = HostSlot(self._delay, self._concurrency)
        return self._hosts[place]

    def reset_failed_hosts(self) -> None:
        """Before a new visit: hosts that were given up get another chance once they have rested."""
        for host in self._hosts.values():
            if host.down and not host.waiting and host.ready_at <= time.monotonic():
                host.down, host.failures, host.has_answered = None, 0, False

    def has_pending_requests(self) -> bool:
        return bool(self._ready) or any(host.waiting for host in self._hosts.values())

    @property
    def in_progress(self) -> int:
        return len(self._handed_out) + len(self._ready)

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Hold requests back meanwhile, so that they go out together.

        A group that passes each step together finds that step's code in the processor's cache, and takes half the
        time to download.
        """
        self.is_gathering = True
        timer = asyncio.get_running_loop().call_later(_LONGEST_GATHERING, self._end_gathering)
        try:
            yield
        finally:
            timer.cancel()
            self._end_gathering()

    def _end_gathering(self) -> None:
        self.is_gathering = False
        wake_engine(self._crawler.engine)

    def next_request(self) -> Request | None:
        if self.is_gathering:
            return None
        # The engine asks whenever it has finished with a request.
        if not self._ready:
            for request in self._handed_out - requests_in_progress(self._crawler.engine):
                self._ended(request)
        if not self._ready:
            return None
        self._handed_out.add(request := self._ready.popleft())
        self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _ended(self, request: Request) -> None:
        self._handed_out.remove(request)
        self.end_turn(request)
        if on_end := request.meta.get(ON_END):
            self._unended[on_end] -= 1
            self.end_if_unseen(request)

    def end_if_unseen(self, request: Request) -> None:
        """End a request that nothing is left of, as when a component stopped it on its way here."""
        if self._unended[on_end := request.meta[ON_END]] <= 0:
            self._unended.pop(on_end, None)
            on_end()

    def enqueue_request(self, request: Request) -> bool:
        meta = request.meta
        is_filtered = not (meta.pop("skip_dupefilter_once", False) or request.dont_filter)
        if is_filtered and self._duplicates.request_seen(request):
            return False
        self._crawler.stats.inc_value("scheduler/enqueued")
        if ON_END in meta:
            self._unended[meta[ON_END]] += 1
        if ANSWER in meta:
            self._ready.append(request)
            return True
        host = self.host(request.url)
        if _ROBOTS_OF in meta:
            host.waiting.appendleft(request)
        elif "redirect_urls" in meta:  # ahead of the other pages, but not of the robots.txt that it may need
            host.waiting.insert(sum(_ROBOTS_OF in other.meta for other in host.waiting), request)
        else:
            host.waiting.append(request)
        self._advance(host)
        return True

    def end_turn(self, request: Request) -> None:
        if host := self.turns.pop(request, None):
            host.active -= 1
            host.delay_for(host.pace)  # counted from the answer, so that the server never sees a shorter gap
            self._advance(host)

    def _advance(self, host: HostSlot) -> None:
        """Let through as many of a host's requests as it may have now."""
        while host.waiting:
            request = host.waiting[0]
            if host.down:
                request.meta[ANSWER] = HostDownError(host.down.detail, request.url, host.down.cause)
            elif not self._has_rules_for(host, request):
                return
            elif not self._allows(host, request):
                request.meta[ANSWER] = DisallowedError()
            elif not host.has_room():
                return
            elif (wait := host.ready_at - time.monotonic()) > 0:
                self._wake(host, wait)
                return
            else:
                host.active += 1
                self.turns[request] = host
            self._release(host.waiting.popleft())

    def _release(self, request: Request) -> None:
        self._ready.append(request)
        wake_engine(self._crawler.engine)

    def withdraw(self, requests: object) -> None:
        """Fail the waiting requests of one RequestFactory."""
        for host in self._hosts.values():
            for request in [request for request in host.waiting if request.meta.get("requester") is requests]:
                host.waiting.remove(request)
                request.meta[ANSWER] = WithdrawnError()
                self._release(request)

    def _wake(self, host: HostSlot, wait: float) -> None:
        def ring() -> None:
            host.has_timer = False
            self._advance(host)

        if not host.has_timer:
            host.has_timer = True
            asyncio.get_running_loop().call_later(wait + 0.001, ring)

    def _allows(self, host: HostSlot, request: Request) -> bool:
        return host.robots is None or _ROBOTS_OF in request.meta or host.robots.can_fetch(request.url, self._agent)

    def _has_rules_for(self, host: HostSlot, request: Request) -> bool:
        if not self._obeys_robots or _ROBOTS_OF in request.meta or host.robots_until > time.monotonic():
            return True
        if not host.awaits_robots:
            host.awaits_robots = True
            url = urlparse_cached(request)
            meta = {key: request.meta[key] for key in (NAMED, "report") if key in request.meta}
            meta |= {"proxy": request.meta["own_proxy"]} if "own_proxy" in request.meta else {}
            meta |= {_ROBOTS_OF: host, "max_retry_times": 4, ON_END: partial(self._settle, host, INTERCEPTED)}
            address = f"{url.scheme}://{url.netloc}/robots.txt"
            self.enqueue_request(Request(address, self._robots, errback=self._no_robots, meta=meta, dont_filter=True))
        return False

    def _robots(self, response: Response) -> None:
        host, status = response.meta[_ROBOTS_OF], response.status
        # A server error says nothing about what is allowed, so nothing is; any other error means there are no rules.
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
            self._settle(host, FetchFailure(FetchFailure.of_status(status).cause, f"its robots.txt answers {status}"))
        else:
            self._settle(host, response.body if status == HTTPStatus.OK else b"")
            if host.crawl_delay >= _NOTABLE_DELAY and not host.down:
                logger.warning("%s asks for %g s between requests.", response.url, host.crawl_delay)

    def _no_robots(self, failure: Failure) -> None:
        meta = failure.request.meta  # type: ignore[attr-defined]
        # A redirect that leads nowhere is a site with no robots.txt; the guard still stops its pages.
        self._settle(meta[_ROBOTS_OF], b"" if "redirect_urls" in meta else FetchFailure.of_error(failure.value))

    def _settle(self, host: HostSlot, rules: bytes | FetchFailure) -> None:
        if not host.awaits_robots:
            return
        host.awaits_robots = False
        if isinstance(rules, FetchFailure):
            host.down = host.down or rules
        else:
            host.read_robots(rules, self._agent)
        self._advance(host)


class GatheringDownloader(DirectDownloader):
    """While it takes no requests, the engine reads start() without a turn of the loop after each."""

    def needs_backout(self) -> bool:
        return getattr(self.crawler.engine.scheduler, "is_gathering", False) or super().needs_backout()


def scheduler_of(crawler: Crawler) -> PoliteScheduler:
    # Not isinstance, which Scrapy makes true for any scheduler.
    if PoliteScheduler in type(scheduler := crawler.engine.scheduler).__mro__:
        return cast(PoliteScheduler, scheduler)
    raise InputError("webie's spiders need webie's scheduler. Take SCHEDULER out of the settings.")
