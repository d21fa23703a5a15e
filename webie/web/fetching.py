"""Requests to a site. Scrapy needs a main thread, so each job gets a process of its own."""

from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from threading import BoundedSemaphore
from typing import TypeVar

from webie.crawl import trial
from webie.crawl.fetch import drive, fetch_each
from webie.crawl.targets import web_address
from webie.errors import CrawlError, WebieError
from webie.learn.urls import Sampler
from webie.model import Fetched

A = TypeVar("A")
T = TypeVar("T")
_AT_ONCE = BoundedSemaphore(3)


def address(typed: str) -> str | None:
    text = typed.strip()
    return web_address(text if "://" in text else f"http://{text}") if text else None


def fetch(url: str) -> Fetched:
    if isinstance(page := _in_subprocess(fetch_each, [address(url) or web_address(url)])[0], CrawlError):
        raise page
    return page


def fetch_available(urls: list[str]) -> list[Fetched]:
    """Those of these pages that can be had."""
    return [each for each in _in_subprocess(fetch_each, urls) if isinstance(each, Fetched)] if urls else []


def try_sites(addresses: list[str], delay: float | None) -> list[trial.Trial]:
    return _in_subprocess(partial(trial.try_sites, delay=delay), addresses)


def learn_rules(url: str) -> str:
    """The XML of a URL template for the site of this page."""
    return _in_subprocess(_learn_rules, url)


def _in_subprocess(job: Callable[[A], T], argument: A) -> T:
    # Not a process pool, whose semaphores leak if the server stops in the middle of a job.
    context = get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    with _AT_ONCE, ours:
        with theirs:
            context.Process(target=_answer, args=(theirs, job, argument)).start()
        answer: T | WebieError = ours.recv()
    if isinstance(answer, WebieError):
        raise answer
    return answer


def _answer(pipe: Connection, job: Callable[[A], T], argument: A) -> None:
    try:
        pipe.send(job(argument))
    except WebieError as error:
        pipe.send(error)


def _learn_rules(url: str) -> str:
    drive(sampler := Sampler(url, None))
    if (learned := sampler.result()) is None:
        raise CrawlError(f"Sampling from {url} found no thread or article. Write the URL template by hand.")
    return learned.url_xml
