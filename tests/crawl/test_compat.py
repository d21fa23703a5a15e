"""The private names of other libraries that webie relies on. A new release of one may break these."""

import asyncio
import socket

import aiohttp
import pytest
from scrapy import Request, Spider
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.utils.test import get_crawler

from webie.crawl import _compat
from webie.crawl.download.middlewares import OWN_HEADERS, RedirectMiddleware
from webie.crawl.download.scheduler import ANSWER, scheduler_of
from webie.crawl.download.sloppy import TolerantProtocol
from webie.crawl.launch import run_spider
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
        self.after = set(_compat.requests_in_progress(self.crawler.engine))
        yield {}

    def parse(self, response):
        self.during = response.request in _compat.requests_in_progress(self.crawler.engine)
        self.answered.set()


def test_the_engine_wakes_and_tells_which_requests_are_in_progress(home):
    probe = run_spider(Probe, {"LOG_INSTALL_ROOT_HANDLER": False})
    assert (probe.during, probe.after) == (True, set())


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
