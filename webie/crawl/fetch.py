"""Single pages, fetched with all of a crawl's guards and politeness but with no store."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse

from webie.crawl.discovery import sample
from webie.crawl.explorer import Explorer
from webie.crawl.failures import FetchFailure
from webie.crawl.launch import run_spider
from webie.crawl.parts import PartLoader, with_source
from webie.crawl.requests import RequestFactory, content_type_of, html_of, needs_browser, spooled
from webie.crawl.spiders.base import AddonSpider
from webie.crawl.targets import web_address
from webie.errors import CrawlError
from webie.learn.endpoints import EndpointRules
from webie.model import Fetched
from webie.templates import load_library

if TYPE_CHECKING:
    from webie.learn.urls import Sampler

T = TypeVar("T")


class FetchSpider(AddonSpider):
    """Runs one coroutine, which fetches through a RequestFactory."""

    name = "fetch"
    job: Callable[[Crawler], Awaitable[Any]]
    done: "asyncio.Future[Any]"

    async def start(self) -> AsyncIterator[Any]:
        self.done = asyncio.ensure_future(self.job(self.crawler))
        await asyncio.wait([self.done])
        return
        yield


def run_job(job: Callable[[Crawler], Awaitable[T]], delay: float | None) -> T:
    settings = {"LOG_LEVEL": "WARNING", "RETRY_TIMES": 2} | ({} if delay is None else {"DOWNLOAD_DELAY": delay})
    done: asyncio.Future[T] = run_spider(FetchSpider, settings, job=job).done
    if done.cancelled():
        raise KeyboardInterrupt
    return done.result()


def requests_for(crawler: Crawler, url: str) -> RequestFactory:
    requests = RequestFactory(crawler, [url])
    if site := load_library().site_for_url(url):
        requests.use(site.template)
    return requests


def fetch_each(urls: Sequence[str], delay: float | None = None, render: bool = False) -> list[Fetched | CrawlError]:
    """For each URL its page, or why it cannot be had. Call it from the main thread."""

    async def fetch(crawler: Crawler, name: str, url: str) -> Fetched | CrawlError:
        requests = requests_for(crawler, url)
        answer = await requests.fetch(url, render or needs_browser(load_library().site_for_url(url), url))
        if isinstance(answer, FetchFailure):
            return CrawlError(f"{name} could not be fetched: {answer.detail}.")
        if isinstance(answer, HtmlResponse):
            plain = html_of(answer)
            answer, _ = with_source(answer, plain, (await PartLoader(requests).completed(plain))[0])
        return Fetched(answer.url, answer.body, content_type_of(answer), name)

    named = [(name, web_address(name)) for name in urls]
    return run_job(lambda crawler: asyncio.gather(*(fetch(crawler, name, url) for name, url in named)), delay)


def drive(sampler: "Sampler", delay: float | None = None) -> EndpointRules:
    """Fetch what a sampler asks for, until it has seen enough. Raises CrawlError if the start cannot be had."""

    start_url = sampler.start_url

    async def job(crawler: Crawler) -> EndpointRules:
        requests = requests_for(crawler, web_address(start_url))
        first = await requests.fetch(start_url)
        if isinstance(first, FetchFailure):
            raise CrawlError(f"{start_url} could not be fetched: {first.detail}.")
        await sample(sampler, explorer := Explorer(requests), {start_url: spooled(first)})
        return explorer.rules

    return run_job(job, delay)
