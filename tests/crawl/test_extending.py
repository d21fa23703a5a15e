"""What a Scrapy user may do to a crawl. Whatever it is, the crawl ends, and says so if posts were not stored."""

import csv
import gc
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest

from tests.support.site import stored
from webie.crawl.failures import FetchFailure
from webie.crawl.launch import run_spider
from webie.crawl.spiders import SiteSpider

STORE = "webie.crawl.pipelines.StorePipeline"


def is_odd(url):
    return url.endswith("/thread/2")


class Keep:
    def process_item(self, item):
        return item


class Copy:
    def process_item(self, item):
        return replace(item)


class Swap:
    def process_item(self, item):
        return {"url": item.url} if is_odd(item.url) else item


class Drop:
    def process_item(self, item):
        if is_odd(item.url):
            raise DropItem("not wanted")
        return item


class Crash:
    def process_item(self, item):
        return 1 / 0 if is_odd(item.url) else item


class Header:
    def process_request(self, request):
        return None if "X-Mine" in request.headers else request.replace(headers={"X-Mine": "1"})


class Forget:
    """Makes a new request, with none of the old one's meta."""

    def process_request(self, request):
        return Request(request.url + "?again") if is_odd(request.url) else None


class Refuse:
    def process_response(self, request, response):
        if is_odd(request.url):
            raise IgnoreRequest("not this one")
        return response


class Filter:
    async def process_spider_output(self, response, result):
        async for item in result:
            if not is_odd(response.url):
                yield item


class FilterStart:
    async def process_start(self, start):
        async for request in start:
            if not is_odd(request.url):
                yield request


class Veto:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.scheduled, signals.request_scheduled)
        return cls()

    @staticmethod
    def scheduled(request):
        if is_odd(request.url):
            raise IgnoreRequest


def run(forum, **settings):
    return run_spider(SiteSpider, {"DOWNLOAD_DELAY": 0, "LOG_INSTALL_ROOT_HANDLER": False, **settings}, url=forum.url)


@pytest.mark.parametrize(
    ("setting", "component", "priority", "posts", "failed"),
    [
        ("ITEM_PIPELINES", Keep, 900, 18, 0),
        ("ITEM_PIPELINES", Copy, 500, 18, 0),
        ("ITEM_PIPELINES", Swap, 900, 18, 0),
        ("ITEM_PIPELINES", Swap, 500, 15, 1),
        ("ITEM_PIPELINES", Drop, 500, 15, 0),
        ("ITEM_PIPELINES", Crash, 100, 15, 1),
        ("DOWNLOADER_MIDDLEWARES", Header, 500, 18, 0),
        ("DOWNLOADER_MIDDLEWARES", Forget, 500, 15, 1),
        ("DOWNLOADER_MIDDLEWARES", Refuse, 990, 15, 1),
        ("SPIDER_MIDDLEWARES", Filter, 500, 15, 1),
        ("SPIDER_MIDDLEWARES", FilterStart, 500, 15, 1),
        ("EXTENSIONS", Veto, 0, 15, 1),
        ("ADDONS", Keep, 0, 18, 0),
    ],
)
def test_each_page_ends_done_or_failed_whatever_a_component_does(forum, setting, component, priority, posts, failed):
    outcome = run(forum, CONCURRENT_REQUESTS_PER_DOMAIN=1, **{setting: {component: priority}}).outcome
    assert (len(stored()), outcome.total("failed"), outcome.total("pages")) == (posts, failed, 9 - failed)
    if failed:
        assert run(forum).outcome.ok
        assert stored() == forum.truth


def test_a_feed_with_no_store_and_the_usual_stats(forum, home):
    gc.unfreeze()  # what the `webie crawl` of another test froze
    before = gc.get_threshold(), gc.get_freeze_count()
    spider = run(forum, ITEM_PIPELINES={STORE: None}, FEEDS={"posts.jsonl": {"format": "jsonl"}})
    rows = map(json.loads, (home / "posts.jsonl").read_text(encoding="utf-8").splitlines())
    assert sorted(row["text"] for row in rows) == sorted(post[3] for post in forum.truth)
    assert stored() == []
    stats = spider.crawler.stats.get_stats()
    assert (stats["item_scraped_count"], stats["downloader/request_count"], stats["webie/pages"]) == (18, 10, 9)
    assert stats["downloader/response_status_count/200"] >= 9
    assert (gc.get_threshold(), gc.get_freeze_count()) == before


def test_a_scheduler_of_ones_own_is_refused(forum):
    assert "Take SCHEDULER out" in run(forum, SCHEDULER="scrapy.core.scheduler.Scheduler").outcome.error


def test_a_cause_does_not_depend_on_the_hosts_name():
    assert FetchFailure.of_error(OSError("no connection to 127.0.0.1:4290")).cause == "unreachable"


def scrapy(*arguments, code=0):
    command = [sys.executable, "-m", "scrapy", *arguments, "-s", "DOWNLOAD_DELAY=0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("modules", ["[*SPIDER_MODULES, 'mine']", "['mine']"])
def test_ones_own_spider_and_scrapy_parse(forum, cli, home, modules):
    cli("init")
    with (home / "webie_settings.py").open("a") as settings:
        settings.write(f"SPIDER_MODULES = {modules}\n")
    (home / "mine.py").write_text(
        "import scrapy\n"
        "class Mine(scrapy.Spider):\n"
        f"    name, start_urls = 'mine', ['{forum.url}', '{forum.url}no/such/page']\n"
        "    def parse(self, response):\n"
        "        yield {'status': response.status, 'depth': response.meta['depth']}\n"
    )
    scrapy("crawl", "mine", "-o", "own.csv")
    assert list(csv.DictReader((home / "own.csv").open())) == [{"status": "200", "depth": "0"}]
    shown = scrapy("parse", f"{forum.url}thread/1", "--nocolour")
    assert forum.threads[1].posts[0]["text"] in shown
    assert f"<GET {forum.url}" in shown
    assert not (home / "webie.db").exists()


def test_scrapy_crawl_takes_a_sites_name(forum, home, monkeypatch):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "webie.crawl.settings")
    forum.write_templates(home, more=f"<start>{forum.url}</start>")
    said = scrapy("crawl", "town")
    assert "18 new posts" in said
    assert "'downloader/response_status_count/200': 9" in said
    assert "Did you mean town?" in scrapy("crawl", "twon", code=2)
