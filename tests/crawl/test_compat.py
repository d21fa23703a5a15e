"""The private names of other libraries that webie relies on. A new release of one may break these."""

import asyncio
import socket
from random import Random

import aiohttp
import pytest
from pydispatch import dispatcher
from scrapy import Request, Spider, signals
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response
from scrapy.utils.test import get_crawler

from webie.crawl import _compat
from webie.crawl.download.middlewares import OWN_HEADERS, RedirectMiddleware
from webie.crawl.download.scheduler import ANSWER, scheduler_of
from webie.crawl.download.sloppy import TolerantProtocol
from webie.crawl.launch import run_spider
from webie.crawl.requests import _PLAIN_URL
from webie.crawl.spiders.base import AddonSpider


class Probe(AddonSpider):
    name = "probe"

    async def start(self):
        await asyncio.sleep(0.05)  # the engine has gone to sleep
        self.answered = asyncio.Event()
        url = "http://a.test/"
        scheduler_of(self.crawler).enqueue_request(Request(url, meta={ANSWER: Response(url)}))
        _compat.wake_engine(self.crawler.engine)
        await asyncio.wait_for(self.answered.wait(), 3)  # its heartbeat takes five
        await asyncio.sleep(0.05)
        self.was_closing = _compat.is_closing(self.crawler.engine)
        self.after = set(_compat.requests_in_progress(self.crawler.engine))
        yield {}

    def parse(self, response):
        self.during = response.request in _compat.requests_in_progress(self.crawler.engine)
        self.answered.set()

    def closed(self, reason):
        self.is_closing = _compat.is_closing(self.crawler.engine)


def test_the_engine_wakes_and_tells_which_requests_are_in_progress(home):
    probe = run_spider(Probe, {"LOG_INSTALL_ROOT_HANDLER": False})
    assert (probe.during, probe.after) == (True, set())
    assert (probe.was_closing, probe.is_closing) == (False, True)


@pytest.mark.parametrize("listens_to_all", [False, True])
def test_a_signal_is_sent_once_somebody_listens(listens_to_all):
    manager, signal = _compat.QuietSignals(Spider("sender")), object()
    assert manager.send_catch_log(signal) == []

    def receiver():
        return "heard"

    manager.connect(receiver, dispatcher.Any if listens_to_all else signal)
    assert manager.send_catch_log(signal) == [(receiver, "heard")]


class Stopped(AddonSpider):
    name = "stopped"

    async def start(self):
        self.seen = []
        connect = self.crawler.signals.connect
        connect(lambda: self.seen.append("reached"), signals.request_reached_downloader, weak=False)
        connect(lambda: self.seen.append("left"), signals.request_left_downloader, weak=False)
        failed = asyncio.get_running_loop().create_future()
        self.crawler.engine.crawl(Request(self.url, errback=failed.set_result))
        while not self.seen:
            await asyncio.sleep(0.01)
        self.dropped = await self.crawler.engine.downloader.stop()
        self.error = (await failed).type
        yield {}


def test_a_download_that_skips_the_queue_is_still_signalled_and_can_be_stopped(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        spider = run_spider(Stopped, {"LOG_INSTALL_ROOT_HANDLER": False, "ROBOTSTXT_OBEY": False}, url=url)
    assert (spider.dropped, spider.error) == (1, DownloadCancelledError)
    assert spider.seen == ["reached", "left"]


def test_a_url_that_is_not_escaped_needs_no_escaping():
    pieces = [*"//..aZ0-_,=&?:@%+ 中", "xn--", ".cn/", ".com/", "/../"]
    starts = ["http://", "http://0.", "http://a.cn/", "https://www.a-b.com/x/"]
    urls = [starts[seed % 4] + "".join(Random(seed).choices(pieces, k=seed % 7)) for seed in range(5000)]
    plain = list(filter(_PLAIN_URL.fullmatch, urls))
    assert len(plain) > 500
    assert [Request(url).url for url in plain] == plain


def test_cookies_need_no_download_of_the_suffix_list(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it went to the network"))
    monkeypatch.setattr(cookies, "_split_domain", None)
    _compat.use_bundled_suffix_list()
    assert (cookies._is_public_domain("com.cn"), cookies._is_public_domain("sina.com.cn")) == (True, False)


def test_aiohttp_still_has_the_switch_for_reconnecting():
    async def switch():
        async with aiohttp.ClientSession() as session:
            before = session._retry_connection
            _compat.disable_reconnect(session)
            return before, session._retry_connection

    assert asyncio.run(switch()) == (True, False)


def test_the_redirect_hook_is_called_for_each_redirect():
    middleware = RedirectMiddleware.from_crawler(get_crawler(Spider, {"TWISTED_REACTOR_ENABLED": False}))
    request = Request("http://a.test/", headers={"X-Key": "1"}, meta={OWN_HEADERS: ["X-Key"]})
    moved = Response(request.url, status=302, headers={"Location": "http://b.test/"}, request=request)
    assert "X-Key" not in middleware.process_response(request, moved).headers


def test_a_connector_makes_the_protocol_that_it_was_given():
    async def made():
        async with aiohttp.TCPConnector() as connector:
            _compat.use_protocol(connector, TolerantProtocol)
            return connector._factory()

    assert isinstance(asyncio.run(made()), TolerantProtocol)
