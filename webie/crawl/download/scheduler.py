"""Holds each request, redirects and retries too, until its host may be asked.

A request that waits here holds no download slot, so a slow or resting host delays no other, nor a shutdown.
"""

import asyncio
import logging
import time
from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from webie.crawl.download.guard import place_of
from webie.crawl.download.handler import NAMED
from webie.crawl.download.slots import DisallowedError, HostDownError, HostSlot

logger = logging.getLogger(__name__)
_NOTABLE_DELAY = 10  # seconds; unexplained, a crawl this slow would seem to hang

# Keys of a request's meta.
ANSWER = "known_answer"  # a response that is already at hand, or the reason to fetch none
TURN = "turn"  # the host whose turn the request has
_ROBOTS_OF = "robots_of"


class PoliteScheduler(BaseScheduler):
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

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def host(self, url: str) -> HostSlot:
        place = place_of(url)
        if place not in self._hosts:
            self._hosts[place] = HostSlot(self._delay, self._concurrency)
        return self._hosts[place]

    def reset_failed_hosts(self) -> None:
        """Before a new run: hosts that were given up get another chance once they have rested."""
        for host in self._hosts.values():
            if host.down and not host.waiting and host.ready_at <= time.monotonic():
                host.down, host.failures, host.has_answered = None, 0, False

    def has_pending_requests(self) -> bool:
        return bool(self._ready) or any(host.waiting for host in self._hosts.values())

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None

    def enqueue_request(self, request: Request) -> bool:
        meta = request.meta
        if TURN in meta or ANSWER in meta:
            self._ready.append(request)
        elif not (meta.pop("skip_dupefilter_once", False) or request.dont_filter) and self._duplicates.request_seen(
            request
        ):
            return False
        else:
            host = self.host(request.url)
            if _ROBOTS_OF in meta:
                host.waiting.appendleft(request)
            elif "redirect_urls" in meta:  # ahead of the other pages, but not of the robots.txt that it may need
                host.waiting.insert(sum(_ROBOTS_OF in other.meta for other in host.waiting), request)
            else:
                host.waiting.append(request)
            self.advance(host)
        return True

    def advance(self, host: HostSlot) -> None:
        """Let through as many of a host's requests as it may have now."""
        while host.waiting and self._crawler.engine.running:
            request = host.waiting[0]
            if host.down:
                request.meta[ANSWER] = HostDownError(host.down, request.url)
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
                request.meta[TURN] = host
            self._crawler.engine.crawl(host.waiting.popleft())

    def withdraw(self, requests: object) -> int:
        """Drop the waiting requests of one run, and count them."""
        dropped = 0
        for host in self._hosts.values():
            others = deque(request for request in host.waiting if request.meta.get("requester") is not requests)
            dropped += len(host.waiting) - len(others)
            host.waiting = others
        return dropped

    def _wake(self, host: HostSlot, wait: float) -> None:
        def ring() -> None:
            host.has_timer = False
            self.advance(host)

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
            meta |= {_ROBOTS_OF: host, "max_retry_times": 4}
            address = f"{url.scheme}://{url.netloc}/robots.txt"
            self._crawler.engine.crawl(
                Request(address, self._robots, errback=self._no_robots, meta=meta, dont_filter=True)
            )
        return False

    def _robots(self, response: Response) -> None:
        request = response.request
        assert request
        # A server error says nothing about what is allowed, so nothing is; any other error means there are no rules.
        if response.status >= 500 or response.status == 429:
            self._settle(request, None, f"its robots.txt answers {response.status}")
        else:
            self._settle(request, response.body if response.status == 200 else b"")

    def _no_robots(self, failure: Failure) -> None:
        request = failure.request  # type: ignore[attr-defined]
        # A redirect that leads nowhere is a site with no robots.txt; the guard still stops its pages.
        self._settle(request, b"" if "redirect_urls" in request.meta else None, failure.getErrorMessage())

    def _settle(self, request: Request, rules: bytes | None, why: str = "") -> None:
        host: HostSlot = request.meta[_ROBOTS_OF]
        host.awaits_robots = False
        if rules is None:
            host.down = host.down or why
        else:
            host.read_robots(rules, self._agent)
            if host.crawl_delay >= _NOTABLE_DELAY:
                logger.warning("%s asks for %g s between requests.", request.url, host.crawl_delay)
        self.advance(host)


def scheduler_of(crawler: Crawler) -> PoliteScheduler:
    scheduler = crawler.engine.scheduler
    assert isinstance(scheduler, PoliteScheduler), "webie's spiders need webie's SCHEDULER"
    return scheduler
