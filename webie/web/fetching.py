"""Requests to a site. Scrapy needs a main thread, so each job gets a process of its own."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from threading import BoundedSemaphore
from typing import TypeVar

from webie.crawl import trial
from webie.crawl.fetch import drive, fetch_all, fetch_each
from webie.crawl.targets import web_address
from webie.errors import CrawlError
from webie.learn.urls import Sampler
from webie.model import Fetched

A = TypeVar("A")
T = TypeVar("T")
_AT_ONCE = BoundedSemaphore(3)


def address(typed: str) -> str | None:
    text = typed.strip()
    return web_address(text if "://" in text else f"http://{text}") if text else None


def fetch(url: str) -> Fetched:
    return _in_subprocess(fetch_all, [address(url) or web_address(url)])[0]


def fetch_available(urls: list[str]) -> list[Fetched]:
    """Those of these pages that can be had."""
    return [each for each in _in_subprocess(fetch_each, urls) if isinstance(each, Fetched)] if urls else []


def try_sites(addresses: list[str], delay: float | None) -> list[trial.Trial]:
    return _in_subprocess(partial(trial.try_sites, delay=delay), addresses)


def learn_rules(url: str) -> str:
    """The XML of a URL template for the site of this page."""
    return _in_subprocess(_learn_rules, url)


def _in_subprocess(job: Callable[[A], T], argument: A) -> T:
    with _AT_ONCE, ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, argument).result()


def _learn_rules(url: str) -> str:
    drive(sampler := Sampler(url, None))
    if (learned := sampler.result()) is None:
        raise CrawlError(f"Sampling from {url} found no thread or article. Write the URL template by hand.")
    return learned.url_xml
