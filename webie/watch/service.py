"""`webie watch`: keeps the store's list in step with the user's file, and sees that what is due gets visited."""

import logging
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webie.crawl.spiders.watch import Schedule
from webie.errors import CrawlError, InputError
from webie.opinion.alerts.channels import list_channels
from webie.store import Store, open_store
from webie.store.connection import UnreachableError
from webie.store.crawl.watchlist import Watched, is_available, read_sites, retry_failing, watched_sites
from webie.store.schema import utc_now
from webie.templates import load_library
from webie.watch.analysis import analyse, analysing
from webie.watch.background import in_background
from webie.watch.crawlers import PATIENT, CrawlerProcess
from webie.watch.listfile import ListFile
from webie.watch.pacing import VisitLimits
from webie.watch.schedules import BatchSchedule, ContinuousSchedule, Ticket, due_sites, share_of

if TYPE_CHECKING:
    from webie.watch.cluster import Dispatcher

logger = logging.getLogger("webie")
_TICK_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class WatchConfig:
    """What `webie watch` was asked to do."""

    file: Path | None = None  # None keeps the store's list
    interval_seconds: int = 3600  # of sites for which the file gives none
    limits: VisitLimits = field(default_factory=VisitLimits)
    workers: int = 1
    broker: str | None = None
    notify: Sequence[str] = ()  # the alert channels that hear of sites in trouble
    settings: Mapping[str, Any] = field(default_factory=dict)  # Scrapy's


def open_crawl_store(settings: Mapping[str, Any]) -> Store:
    """The store that the crawlers will open, which a project's settings may name."""
    return open_store(settings.get("WEBIE_DB"))


def watch(config: WatchConfig) -> None:
    """Run until SIGTERM or Ctrl-C."""
    with _stop_signals() as stop, _prepared(config) as prepared:
        _serve(config, *prepared, stop)


@contextmanager
def watching(config: WatchConfig, shared: Store | None = None) -> Iterator[None]:
    """Run in the background until the block ends. The list may be empty, and be filled meanwhile.

    `shared` is the same store, if this process has it open: then the two take turns to index it.
    """
    stop = threading.Event()
    with (
        _prepared(config, may_be_empty=True) as (store, file, dispatcher),
        in_background(lambda: _serve(config, shared or store, file, dispatcher, stop), stop),
    ):
        yield


def _serve(
    config: WatchConfig, store: Store, file: ListFile | None, dispatcher: "Dispatcher | None", stop: threading.Event
) -> None:
    logger.info("Watching %d sites in %s.", len(watched_sites(store)), store.name)
    store.write(retry_failing)
    shares = 0 if dispatcher else config.workers
    schedules = [ContinuousSchedule(config.limits, share, shares) for share in range(shares)]
    with analysing(store, stop, config.notify), _crawling(schedules, {**PATIENT, **config.settings}) as crawlers:
        while not stop.wait(_TICK_SECONDS):
            for crawler in crawlers:
                crawler.revive()
            if file:
                file.follow(store)
            if dispatcher:
                with suppress(UnreachableError):  # the analysis says so
                    dispatcher.offer(due_sites(store))
    logger.info("Stopped.")


def watch_once(config: WatchConfig) -> list[Watched]:
    """Visit the sites that are due, and return those that were visited."""
    with _stop_signals() as stop, _prepared(config) as (store, _, dispatcher):
        # A little early, or an hourly job would find an hourly site due only every other time.
        now = utc_now()
        active = [site for site in watched_sites(store) if not site.paused]
        due = [s for s in active if s.next_visit <= now + timedelta(seconds=s.wait_seconds // 10)]
        if dispatcher:
            _hand_out(due, store, dispatcher, stop)
        else:
            _crawl_round(due, config, stop)
        analyse(store, stop, config.notify)
        if stop.is_set():
            raise CrawlError("Stopped early. The same command goes on from here.")
        visits = {site.site_key: site.visits for site in due}
        return [site for site in watched_sites(store) if site.visits > visits.get(site.site_key, site.visits)]


def _crawl_round(due: list[Watched], config: WatchConfig, stop: threading.Event) -> None:
    shares: dict[int, dict[int, Ticket]] = {}
    for site in due:
        shares.setdefault(share_of(site, config.workers), {})[site.site_key] = Ticket(site.visits, config.limits)
    with _crawling(map(BatchSchedule, shares.values()), config.settings) as crawlers:
        while any(crawler.exit_code is None for crawler in crawlers):
            if stop.wait(0.1):
                return
    if any(crawler.exit_code for crawler in crawlers):
        raise CrawlError("A crawler ended early. The same command goes on from where it was.")


def _hand_out(due: list[Watched], store: Store, dispatcher: "Dispatcher", stop: threading.Event) -> None:
    left = {(site.site_key, site.visits) for site in due}
    while left and not stop.wait(_TICK_SECONDS):
        with suppress(UnreachableError), store.reading() as connection:
            left &= {(site.site_key, site.visits) for site in read_sites(connection) if not site.paused}
            dispatcher.offer([s for s in read_sites(connection, is_available()) if (s.site_key, s.visits) in left])


@contextmanager
def _prepared(
    config: WatchConfig, *, may_be_empty: bool = False
) -> Iterator[tuple[Store, ListFile | None, "Dispatcher | None"]]:
    """Whatever can be wrong with the user's settings, templates or list is raised here, before any visit."""
    dispatcher = None
    if config.broker:
        from webie.watch.cluster import Dispatcher

        dispatcher = Dispatcher(config.broker, config.limits)
    load_library()
    with open_crawl_store(config.settings) as store:
        if unknown := set(config.notify) - {channel.name for channel in list_channels(store)}:
            raise InputError(f"There is no channel '{min(unknown)}'. `webie topics list` shows them.")
        file = ListFile(config.file, config.interval_seconds) if config.file else None
        if file:
            file.load(store)
        elif not (may_be_empty or watched_sites(store)):
            raise InputError(f"{store.name} has no list of sites yet. Give one: webie watch sites.txt")
        yield store, file, dispatcher


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    stop = threading.Event()
    # In a thread, because the signal may come while this one holds the event's lock.
    before = {
        number: signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _crawling(schedules: Iterable[Schedule], settings: Mapping[str, Any]) -> Iterator[list[CrawlerProcess]]:
    crawlers = [CrawlerProcess(schedule, settings) for schedule in schedules]
    try:
        yield crawlers
    finally:
        for crawler in crawlers:
            crawler.ask_to_stop()
        for crawler in crawlers:
            crawler.join()
