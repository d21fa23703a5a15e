"""The editor's requests to a site. Scrapy needs a main thread, so each job gets a process of its own."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from threading import BoundedSemaphore
from typing import TypeVar

from webie.crawl.targets import web_address
from webie.errors import CrawlError
from webie.model import Fetched

T = TypeVar("T")
_AT_ONCE = BoundedSemaphore(2)


def address(typed: str) -> str | None:
    text = typed.strip()
    return web_address(text if "://" in text else f"http://{text}") if text else None


def fetch(url: str) -> Fetched:
    return in_subprocess(_fetch, address(url) or web_address(url))


def learn_rules(url: str) -> str:
    """The XML of a URL template for the site of this page."""
    return in_subprocess(_learn_rules, url)


def in_subprocess(job: Callable[[str], T], url: str) -> T:
    with _AT_ONCE, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, url).result()


def _fetch(url: str) -> Fetched:
    from webie.crawl.fetch import fetch_all

    return fetch_all([url])[0]


def _learn_rules(url: str) -> str:
    from webie.crawl.fetch import drive
    from webie.learn.urls import Sampler

    sampler = Sampler(url, None)
    drive(sampler)
    if (learned := sampler.result()) is None:
        raise CrawlError(f"Sampling from {url} found no thread or article. Write the URL template by hand.")
    return learned.url_xml
