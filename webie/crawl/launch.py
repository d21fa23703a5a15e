"""Running a crawl from Python, in this process or shared out among several."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from webie import config
from webie.crawl.options import Options
from webie.crawl.spiders import SiteSpider
from webie.crawl.spiders.focused import FocusedSpider
from webie.crawl.summary import Outcome
from webie.crawl.targets import Given, Target, find_targets
from webie.errors import InputError, WebieError
from webie.store import open_store
from webie.templates import load_library

Progress = Callable[[Outcome], None]
Overrides = Mapping[str, Any] | None
_PROGRESS_SECONDS = 0.5


def crawl_settings(overrides: Mapping[str, Any]) -> Settings:
    """webie's settings, under those of the user's project if this is in one."""
    settings = Settings()
    settings.setmodule("webie.crawl.settings", "project")
    project = config.project_settings()
    has_our_loader = project.get("SPIDER_LOADER_CLASS") == settings["SPIDER_LOADER_CLASS"]  # it imports our settings
    if has_our_loader or "webie.crawl.spiders" in project.get("SPIDER_MODULES", ()):
        settings.setdict(dict(project), "project")
        if (folder := config.project_folder()) and str(folder) not in sys.path:
            sys.path.append(str(folder))  # for the user's own components
    settings.setdict({"LOG_FORMAT": "%(message)s", "STATS_DUMP": False, **overrides}, "cmdline")
    return settings


def crawl_sites(
    given: Given,
    options: Options | None = None,
    *,
    settings: Overrides = None,
    workers: int = 1,
    progress: Progress | None = None,
) -> Outcome:
    """Crawl URLs, named sites or files that list them. `settings` are Scrapy's, such as DOWNLOAD_DELAY.

    Scrapy takes over a process's logging, signals and event loop, so the crawl runs in child processes.
    """
    return _crawl_in_workers(_shares(given, options := options or Options(), workers), options, settings, progress)


def crawl(given: Given, options: Options | None = None, *, workers: int = 1, **how: Any) -> Outcome:
    """As `crawl_sites`, for a program that does nothing else: a single worker runs in this process."""
    shares = _shares(given, options := options or Options(), workers)
    if len(shares) == 1 and _is_free_to_crawl():
        return _crawl_here(shares[0], options, **how)
    return _crawl_in_workers(shares, options, **how)


def _shares(given: Given, options: Options, workers: int) -> list[list[Target]]:
    """The targets of each worker. Those of one site go to one."""
    if workers < 1:
        raise InputError(f"workers={workers} would crawl nothing. Give 1 or more.")
    targets = find_targets(given, load_library(options.shipped_templates))
    turn = {owner: at % workers for at, owner in enumerate(dict.fromkeys(target.owner for target in targets))}
    return [[target for target in targets if turn[target.owner] == at] for at in range(min(workers, len(turn)))]


def _is_free_to_crawl() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return threading.current_thread() is threading.main_thread()
    return False


def run_spider(
    spider: type[Spider], settings: Mapping[str, Any], progress: Progress | None = None, **arguments: Any
) -> Any:
    """Run a spider to its end, and return it."""
    process = AsyncCrawlerProcess(crawl_settings(settings))
    crawler = process.create_crawler(spider)

    def show_progress() -> None:
        running = crawler.spider
        if progress and isinstance(running, SiteSpider):
            progress(Outcome(running.outcome.reports + running.coordinator.under_way))
            asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, show_progress)

    crawler.signals.connect(show_progress, signals.engine_started)
    crawling = process.crawl(crawler, **arguments)
    process.start()
    if not crawling.cancelled():
        crawling.result()
    return crawler.spider


def _crawl_here(
    targets: list[Target], options: Options, settings: Overrides = None, progress: Progress | None = None
) -> Outcome:
    spider = FocusedSpider if options.ontology else SiteSpider
    outcome: Outcome = run_spider(spider, settings or {}, progress, targets=targets, options=options).outcome
    return outcome


def _work(pipe: Connection, targets: list[Target], options: Options, settings: Overrides) -> None:
    parent = os.getppid()

    def report(outcome: Outcome, is_last: bool = False) -> None:
        nonlocal parent
        if os.getppid() == parent:
            pipe.send((is_last, outcome))
        elif parent and not is_last:  # it was killed, and a worker left behind would keep its sites from the next run
            parent = 0
            signal.raise_signal(signal.SIGTERM)

    # A forked child has copies of the parent's event loop and of its way to hear signals.
    asyncio.set_event_loop(None)
    signal.set_wakeup_fd(-1)
    try:
        with suppress(KeyboardInterrupt):  # before Scrapy listens for it
            report(_crawl_here(targets, options, settings, report), is_last=True)
    except WebieError as error:
        report(Outcome(error=str(error)), is_last=True)
    except Exception as error:  # such as that of a user's component, which the next run would meet again
        report(Outcome(error=f"The crawl failed: {type(error).__name__}: {error}"), is_last=True)
        raise


def _crawl_in_workers(
    shares: list[list[Target]], options: Options, settings: Overrides = None, progress: Progress | None = None
) -> Outcome:
    open_store((settings or {}).get("WEBIE_DB")).close()
    latest: dict[Connection, Outcome] = {}
    processes = []
    for share in shares:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        processes.append(multiprocessing.Process(target=_work, args=(theirs, share, options, settings), daemon=True))
        processes[-1].start()
        theirs.close()
        latest[ours] = Outcome()

    is_stopping = False

    def stop_workers(*_: object) -> None:
        nonlocal is_stopping
        is_stopping = True
        for process in processes:
            process.terminate()

    heard = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, stop_workers) for number in heard}
    working = list(latest)
    while working:
        for pipe in cast(list[Connection], wait(working)):
            try:
                is_last, latest[pipe] = pipe.recv()
            except EOFError:
                is_last = True
                latest[pipe].error = None if is_stopping else "A worker died. The same command goes on from here."
            if is_last:
                working.remove(pipe)
        if progress:
            progress(_merged(list(latest.values())))
    for process in processes:
        process.join()
    for number, handler in handlers.items():
        signal.signal(number, handler)
    return _merged(list(latest.values()))


def _merged(outcomes: list[Outcome]) -> Outcome:
    reports = [report for outcome in outcomes for report in outcome.reports]
    error = next((outcome.error for outcome in outcomes if outcome.error), None)
    return Outcome(reports, error, any(outcome.is_interrupted for outcome in outcomes))
