"""The spider that outlives its visits: it asks a schedule what is due, for as long as the schedule lasts."""

import asyncio
import logging
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from sqlalchemy import Connection

from webie.crawl.coordinator import SITES_AT_ONCE
from webie.crawl.options import Options
from webie.crawl.spiders.site import SiteSpider
from webie.crawl.targets import target_of
from webie.errors import StoreError, WebieError
from webie.store import Store
from webie.store.connection import UnreachableError
from webie.store.crawl.health import RunReport, save_report
from webie.store.schema import utc_now
from webie.templates import load_library

logger = logging.getLogger("webie")
_OPENING_SECONDS = 600  # a visit may overrun its limit by this much to reach its site and, if need be, sample it
_STOP_SECONDS = 3  # for answers that are on their way


@dataclass(frozen=True)
class CrawlJob:
    """One visit that a schedule asks for."""

    key: int
    address: str  # a URL or a site's name
    claim: str
    site: str  # as in `posts.site`, as far as that is known
    options: Options


class Schedule(Protocol):
    """Its methods are called off the event loop."""

    def due(self, store: Store, busy: Collection[str], room: int) -> list[CrawlJob] | None:
        """At most `room` errands, each with a claim of its own that is not in `busy`. None if no more will come."""

    def wait(self) -> None:
        """Block until more may be due, for a second at most."""

    def record(self, connection: Connection, job: CrawlJob, report: RunReport) -> None: ...


class WatchSpider(SiteSpider):
    """Visits whatever its schedule says is due."""

    name = ""  # keeps it out of `scrapy list`, since only a program can give it a schedule

    def __init__(self, schedule: Schedule) -> None:
        self.name = "watch"
        super().__init__(targets=[])
        self._schedule = schedule
        self._library_fault: str | None = None
        self._visits: dict[str, asyncio.Task[None]] = {}

    async def visit_sites(self) -> None:
        engine = self.crawler.engine
        while engine.running and (jobs := await self._due()) is not None:
            if jobs:
                await asyncio.to_thread(self._reload_templates)
            for job in jobs:
                self._visits[job.claim] = self.coordinator.spawn(self._run(job))
            if len(self._visits) < SITES_AT_ONCE:
                await asyncio.to_thread(self._schedule.wait)
            else:
                await asyncio.wait(self._visits.values(), timeout=1, return_when=asyncio.FIRST_COMPLETED)
        while engine.running and self._visits:
            await asyncio.wait(self._visits.values(), timeout=1)
        if not engine.running:
            await asyncio.sleep(_STOP_SECONDS)
            await engine.close_spider_async(mode="fast")

    async def _due(self) -> list[CrawlJob] | None:
        busy = set(self._visits)
        try:
            return await asyncio.to_thread(self._schedule.due, self.coordinator.store, busy, SITES_AT_ONCE - len(busy))
        except UnreachableError:
            return []

    def _reload_templates(self) -> None:
        try:
            self.library, self._library_fault = load_library(), None
        except (WebieError, OSError) as error:
            if str(error) != self._library_fault:
                logger.warning("%s\nThe templates stay as they were.", error)
            self._library_fault = str(error)

    async def _run(self, job: CrawlJob) -> None:
        try:
            if report := await self._visit(job):
                await self.coordinator.writer.write(lambda connection: self._schedule.record(connection, job, report))
            else:
                logger.info("%s is being crawled by another process.", job.address)
        except StoreError as error:
            self.outcome.error = str(error)
            # Not awaited: closing waits for this task.
            self._closing = asyncio.create_task(
                self.crawler.engine.close_spider_async(reason="failed", mode="fast", error=True)
            )
        finally:
            del self._visits[job.claim]

    async def _visit(self, job: CrawlJob) -> RunReport | None:
        """Whatever goes wrong with one site, short of the store, is that site's failure."""
        failure = RunReport(site=job.site, start_url=job.address, ok=False, cause="no-content")
        try:
            async with asyncio.timeout((job.options.max_seconds or 0) + _OPENING_SECONDS):
                return await self.coordinator.visit(target_of(job.address, self.library), self.library, job.options)
        except StoreError:
            raise
        except TimeoutError:
            failure.cause, failure.detail = "unreachable", "it is too slow to be read"
        except WebieError as error:  # such as a named site whose template has gone
            failure.detail = str(error)
        except Exception as error:  # unrecorded, the site would be due again at once
            logger.exception("The visit to %s failed", job.address)
            failure.detail = ascii(error)[:200]
        failure.finished_at = utc_now()
        await self.coordinator.writer.write(lambda connection: save_report(connection, failure))
        return failure
