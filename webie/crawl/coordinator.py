"""The Scrapy extension that runs a process's visits: their leases, their requests and their way to the store."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from twisted.python.failure import Failure

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.download.scheduler import ON_END, scheduler_of
from webie.crawl.failures import INTERCEPTED, FetchFailure
from webie.crawl.frontier.queue import PendingPage
from webie.crawl.items import PageItem
from webie.crawl.leases import Leases
from webie.crawl.options import Options
from webie.crawl.requests import RequestFactory
from webie.crawl.summary import Outcome
from webie.crawl.targets import Target
from webie.crawl.visit import SiteVisit
from webie.errors import StoreError, WebieError
from webie.page import bare_host
from webie.store import Store, open_store
from webie.store.crawl.commit import Committed, PageResult
from webie.store.crawl.health import RunReport, save_health, save_report
from webie.store.schema import utc_now
from webie.templates import Library

logger = logging.getLogger(__name__)
PAGE = "webie_page"  # in a request's meta: its visit's id and its PendingPage
SITES_AT_ONCE = 200  # at a request a second each, these keep a core busy; more would only take memory
_BUSY = 8  # requests in progress, from which on a waiting site can wait for a full batch
_FAILING_AFTER = timedelta(seconds=20)
_SECONDS_TO_CLOSE = 5  # for a store that is away
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class CrawlCoordinator:
    """`store`, `writer` and the leases exist from `open` on; `scrapy parse` and single fetches never open it."""

    store: Store
    writer: BatchWriter

    def __init__(self, crawler: Crawler) -> None:
        self.outcome = Outcome()
        self.visits: dict[int, SiteVisit] = {}  # those that have a frontier
        self.under_way: list[RunReport] = []
        self.is_open = False
        self.keeps_posts = True
        self._crawler = crawler
        self._is_polite = crawler.settings.getfloat("DOWNLOAD_DELAY") > 0
        self._changed: set[int] = set()  # the visits that may have pages to request
        self._failing: set[str] = set()  # the starts whose health says that their visit is failing
        self._wake = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing: asyncio.Task[None] | None = None
        self._resources = ExitStack()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        coordinator = cls(crawler)
        crawler.signals.connect(coordinator._item_dropped, signals.item_dropped)
        crawler.signals.connect(coordinator._item_failed, signals.item_error)
        crawler.signals.connect(coordinator._release, signals.engine_stopped)
        return coordinator

    def open(self) -> None:
        settings, enter = self._crawler.settings, self._resources.enter_context
        scratch = None if self.keeps_posts else f"sqlite:///{enter(TemporaryDirectory())}/webie.db"
        self.store = enter(open_store(scratch or settings.get("WEBIE_DB")))
        enter(_rare_garbage_collection())
        self.writer = BatchWriter(self.store, settings.getfloat("WEBIE_DB_PATIENCE", 300), self._committed)
        self.started, self.is_open = utc_now(), True
        self._leases = Leases(self.writer, self._renewed)
        self.spawn(self._leases.keep())
        self._storing = asyncio.create_task(self.writer.work())  # ends early only if the store fails

    def spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        """Start a task that `close` cancels."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def requests(self, work: Coroutine[Any, Any, None], errback: Callable[..., Any]) -> AsyncIterator[Request]:
        """Run `work`, which makes visits, and give their requests as they fall due. Raises if the store fails."""
        ends = [self._storing, self.spawn(work)]
        for task in ends:
            task.add_done_callback(lambda _: self._wake.set())
        scheduler = scheduler_of(self._crawler)
        while not (ended := [task for task in ends if task.done()]):
            await self._wake.wait()
            self._wake.clear()
            changed, self._changed = self._changed, set()
            with scheduler.gathering():
                for visit_id in changed:
                    for request in self._due_requests(visit_id):
                        request.errback = errback
                        yield request
                        scheduler.end_if_unseen(request)
        ended[0].result()

    def _due_requests(self, visit_id: int) -> Iterator[Request]:
        if (visit := self.visits.get(visit_id)) is None:
            return
        frontier = visit.frontier
        if frontier.must_stop:
            visit.requests.withdraw()
        if self._leases.are_sure and not self.writer.is_behind:
            for page in frontier.next_pages(is_polite=self._is_polite):
                if request := visit.request_for(page):
                    request.meta.update({PAGE: (visit_id, page), ON_END: partial(self._request_ended, visit_id, page)})
                    yield request
        if frontier.is_waiting_for_store and (self._is_polite or scheduler_of(self._crawler).in_progress < _BUSY):
            self.writer.flush()

    def pending(self, request: Request) -> tuple[SiteVisit, PendingPage] | None:
        """The page that a request is for, unless that is already done or failed."""
        visit_id, page = request.meta.get(PAGE, (0, None))
        visit = self.visits.get(visit_id)
        return (visit, page) if visit and visit.frontier.is_pending(page) else None

    def _request_ended(self, visit_id: int, page: PendingPage) -> None:
        """Scrapy has finished with a request. If its page is still pending, a user's component has taken it."""
        if (visit := self.visits.get(visit_id)) and visit.frontier.is_pending(page):
            item = page.item
            if item and not item.body and not (self.keeps_posts and (item.posts or item.records)):
                visit.frontier.page_skipped(item)
            else:
                visit.frontier.page_failed(page.state, INTERCEPTED, item.links if item else ())

    def _item_dropped(self, item: object) -> None:
        if isinstance(item, PageItem) and (visit := self.visits.get(item.visit_id)):
            visit.frontier.page_skipped(item)

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(item, PageItem) and (visit := self.visits.get(item.visit_id)):
            visit.frontier.page_failed(item.state, FetchFailure.unreadable(failure.getErrorMessage()))

    async def visit(
        self, target: Target, library: Library, options: Options, kind: type[SiteVisit] = SiteVisit
    ) -> RunReport | None:
        """Crawl one target. The result is None if another process has it and `options` says not to wait."""
        start, scheduler = target.starts[0], scheduler_of(self._crawler)
        scheduler.reset_failed_hosts()
        async with self._leases.holding(target.owner, scheduler.host(start), waits=options.waits_for_claim) as is_ours:
            if not is_ours:
                return None
            known = library.site_for_url(start)
            report = RunReport(site=known.label if known else bare_host(start) or start, start_url=start)
            requests = RequestFactory(self._crawler, target.starts, report)
            await self._run(kind(target, library, options, requests, self.writer))
            await self.writer.write(partial(save_report, report=report))
            return report

    async def _run(self, visit: SiteVisit) -> None:
        report = visit.report
        visit.on_change = partial(self._visit_changed, visit.id)
        self.under_way.append(report)
        try:
            if await visit.open():
                self.visits[visit.id] = visit
                await visit.crawl()
        except StoreError:
            raise
        except Exception as error:  # one site's trouble is not the others'
            if not isinstance(error, WebieError):
                logger.exception("The crawl of %s failed", report.site)
            report.fail("no-content", str(error) or repr(error))
        finally:
            self.visits.pop(visit.id, None)
            self.under_way.remove(report)
            self._failing.discard(report.start_url)
            visit.requests.withdraw()
            report.finished_at = utc_now()

    def _visit_changed(self, visit_id: int) -> None:
        self._changed.add(visit_id)
        self._wake.set()

    def _committed(self, batch: list[PageResult], committed: Committed) -> None:
        frontiers = {visit.frontier.source: visit.frontier for visit in self.visits.values()}
        for result, stored in zip(batch, committed.stored, strict=True):
            if frontier := frontiers.get(result.source):
                frontier.committed(result, stored)
        for source, frontier in frontiers.items():
            frontier.enqueue(committed.due.get(source, ()))
            frontier.wake()

    def _renewed(self, lost: set[str]) -> None:
        for visit in self.visits.values():
            if visit.target.owner in lost:
                why = "another process took the site over while the store was away"
                visit.frontier.ended_by = FetchFailure("store", why)
            visit.frontier.wake()
        for report in self.under_way:
            self._note_failing(report)

    def _note_failing(self, report: RunReport) -> None:
        """Retries may go on for minutes, and a site's health must not wait for them."""
        host = scheduler_of(self._crawler).host(report.start_url)
        is_failing = host.failures > 0 and utc_now() - report.started_at >= _FAILING_AFTER
        if (
            is_failing
            and host.last_failure
            and (host.failures > 1 or not report.pages)
            and report.start_url not in self._failing
        ):
            self._failing.add(report.start_url)
            failing = replace(report, ok=False, cause=host.last_failure.cause)
            failing.detail = f"{report.start_url}: {host.last_failure.detail}; still trying"
            self.spawn(self._save_health(failing))

    async def _save_health(self, report: RunReport) -> None:
        with suppress(StoreError):  # the next commit reports it
            await self.writer.write(partial(save_health, report=report))

    async def close(self) -> None:
        """Store what has been read, and give up the leases. What was not read stays due."""
        if self.is_open:
            self._closing = self._closing or asyncio.create_task(self._close())
            await self._closing

    async def _close(self) -> None:
        unfinished = list(self.under_way)
        self.writer.close(_SECONDS_TO_CLOSE)
        await asyncio.wait([self._storing])
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.outcome.reports += [report for report in unfinished if report not in self.outcome.reports]
        if error := self._storing.exception():
            self.outcome.error = str(error)

    @property
    def has_stored(self) -> bool:
        """Whether all that was read is in the store."""
        return self.is_open and self._storing.done() and not self._storing.exception()

    def _release(self) -> None:
        self._resources.close()


def coordinator_of(crawler: Crawler) -> CrawlCoordinator:
    """Raises NotConfigured, which switches a component off, for a spider that is not webie's."""
    if coordinator := crawler.get_extension(CrawlCoordinator):
        return coordinator
    raise NotConfigured


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """What is loaded by now stays; looking through it for garbage again and again costs a tenth of a crawl."""
    thresholds, was_frozen = gc.get_threshold(), gc.get_freeze_count() > 0
    if not was_frozen:
        gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if not was_frozen:
            gc.unfreeze()
