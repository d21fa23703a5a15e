"""What all the runs of one process share, and each run from its claim to its report."""

import asyncio
import logging
import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.discovery import DiscoveredSite, discover_site, is_provisional
from webie.crawl.download.scheduler import scheduler_of
from webie.crawl.frontier.queue import SiteFrontier
from webie.crawl.leases import Leases
from webie.crawl.options import Options
from webie.crawl.parsing import PageParser, feed_route, is_front, link_to
from webie.crawl.requests import FetchFailure, RequestFactory
from webie.crawl.syndication import is_feed
from webie.crawl.targets import Target
from webie.errors import StoreError, WebieError
from webie.model import Route
from webie.page import bare_host
from webie.store import Store
from webie.store.crawl.commit import Committed, PageResult, make_starts_due
from webie.store.crawl.frontier import Source, close_source, make_unread_due, open_source, remembered_site
from webie.store.crawl.health import RunReport, has_fitted, has_posts, last_finish, save_report
from webie.store.crawl.recrawl import Link
from webie.store.schema import utc_now
from webie.templates import Library, Site

logger = logging.getLogger(__name__)


async def next_second() -> None:
    """Times are stored to the second, and what the last run read must not pass for read by this one."""
    await asyncio.sleep(1.01 - time.time() % 1)


class CrawlCoordinator:
    def __init__(self, crawler: Crawler, store: Store) -> None:
        self.crawler, self.store = crawler, store
        self.started: datetime = utc_now()
        self.is_polite = crawler.settings.getfloat("DOWNLOAD_DELAY") > 0
        self.committer = BatchWriter(store, crawler.settings.getfloat("WEBIE_DB_PATIENCE", 300), self._committed)
        self.under_way: list[RunReport] = []
        self._claims = Leases(self.committer, self._renewed)
        self._runs: dict[Source, tuple[SiteFrontier, str]] = {}
        self._visits: set[asyncio.Task[Any]] = set()
        self._renewing = asyncio.create_task(self._claims.keep())
        self.storing = asyncio.create_task(self.committer.work())  # ends early only if the store fails

    def may_fetch(self) -> bool:
        return self.crawler.engine.running and self._claims.are_sure and not self.committer.is_behind

    def starving(self) -> None:
        """A run has nothing to ask for. While the others keep the process busy, it can wait for a full batch."""
        if len(self.crawler.engine.downloader.active) < 8 or self.is_polite:
            self.committer.flush()

    def visit(self, target: Target, library: Library, options: Options) -> "asyncio.Task[RunReport | None]":
        """Crawl one target. The result is None if another process has it and `options` says not to wait."""
        task = asyncio.create_task(self._visit(target, library, options))
        self._visits.add(task)
        task.add_done_callback(self._visits.discard)
        return task

    async def close(self) -> None:
        """Store what has been read, and give up the claims. What was not read stays due."""
        self.committer.retry_seconds = min(self.committer.retry_seconds, 5)
        self.committer.close()
        await asyncio.wait([self.storing])
        for task in (self._renewing, *self._visits):
            task.cancel()
        await asyncio.gather(*self._visits, return_exceptions=True)

    async def _visit(self, target: Target, library: Library, options: Options) -> RunReport | None:
        start, scheduler = target.starts[0], scheduler_of(self.crawler)
        scheduler.reset_failed_hosts()
        async with self._claims.holding(target.owner, scheduler.host(start), waits=options.waits_for_claim) as is_ours:
            if not is_ours:
                return None
            known = library.site_for_url(start)
            report = RunReport(site=known.label if known else bare_host(start) or start, start_url=start)
            self.under_way.append(report)
            requests = RequestFactory(self.crawler, target.starts, report)
            try:
                await self._run(target, requests, library, options, report)
            except StoreError:
                raise
            except Exception as error:  # one site's trouble is not the others'
                if not isinstance(error, WebieError):
                    logger.exception("The crawl of %s failed", report.site)
                report.ok, report.cause, report.detail = False, "no-content", str(error) or repr(error)
            finally:
                requests.withdraw()
                self.under_way.remove(report)
                report.finished_at = utc_now()
            await self.committer.write(lambda connection: save_report(connection, report))
            return report

    async def _run(
        self, target: Target, requests: RequestFactory, library: Library, options: Options, report: RunReport
    ) -> None:
        last = await self.committer.write(lambda connection: remembered_site(connection, report.start_url))
        remembered = library.site(*last) if last else None
        opening = await discover_site(target.starts, requests, library, remembered, options.kind, options.max_pages)
        if isinstance(opening, FetchFailure):
            report.ok, report.cause, report.detail = False, opening.cause, f"{report.start_url}: {opening.detail}"
            return
        # New rules may lead to pages behind lists that have not changed.
        if opening.is_learned and await self.committer.write(partial(has_posts, site=opening.site.label)):
            options = replace(options, full=True)
        run = await self._begin(opening, requests, options, report)
        del opening
        self._runs[run.source] = (run, target.owner)
        try:
            await run.drain()
            if options.full and report.is_complete:
                await self.committer.write(lambda connection: make_unread_due(connection, run.source))
                await run.drain()
        finally:
            del self._runs[run.source]
        run.reader.repairer.finish()
        if miss := run.ended_by:
            report.ok, report.cause, report.detail = False, miss.cause, f"{miss.detail}; the rest stays due"
            return
        if report.is_complete:
            report.gone = await self.committer.write(lambda connection: close_source(connection, run.source))
        holds_posts = await self.committer.write(lambda connection: has_posts(connection, report.site))
        fitted = await self.committer.write(lambda connection: has_fitted(connection, report.site))
        run.status.conclude(has_posts=holds_posts, has_fitted=fitted)
        if options.max_pages and not (report.is_complete or report.detail):
            report.detail = "the limit of pages was reached, and the same command goes on from here"
        if options.max_pages and is_provisional(run.reader.site) and not report.cause:
            advice = "its rules come from too small a sample; run it with a higher limit of pages, or none"
            report.detail = "; ".join(filter(None, (report.detail, advice)))

    async def _begin(
        self, opening: DiscoveredSite, requests: RequestFactory, options: Options, report: RunReport
    ) -> SiteFrontier:
        site = opening.site
        report.site = site.label
        starts = [_start_link(site, url, opening.fetched.get(url)) for url in opening.starts]
        scope = None if any(_is_front(site, link) for link in starts) else {link.route.series for link in starts}
        if scope is None and site.template.learned:
            starts += [_start_link(site, url, None) for url in site.template.starts]
        install = site.base.partition("://")[2].removeprefix("www.") if site.template.is_engine else ""
        about = {"site": site.label, "start_url": report.start_url, "template": site.template.name, "base": site.base}
        name = "\n".join([site.template.name, install, *sorted(scope or ())])
        if await self.committer.write(partial(last_finish, site=site.label)) == utc_now():
            await next_second()
        source = await self.committer.write(
            partial(open_source, name=name, about=about, since=options.since, full=options.full, reread=options.reread)
        )
        reader = PageParser(site, scope)
        # A forum's lists tell of every reply. Other sites' do not, so a revisit, or a
        # run that stops at a date, asks their feeds too.
        if scope is None and site.kind != "forum" and (options.since or not source.is_new):
            robots = scheduler_of(self.crawler).host(opening.starts[0]).robots
            reader.sitemaps = list(robots.sitemaps) if robots else []
        run = SiteFrontier(self, source, reader, requests, report, options)
        run.spend(len(opening.fetched))
        run.prefetched = {link.page_key: opening.fetched[link.url] for link in starts if link.url in opening.fetched}
        for url, response in opening.fetched.items():
            if (route := site.route(url)) and (scope is None or route.series in scope):
                starts.append(link := link_to(url, route))
                run.prefetched.setdefault(link.page_key, response)
        run.enqueue(await self.committer.write(lambda connection: make_starts_due(connection, source, starts)))
        return run

    def _committed(self, batch: list[PageResult], committed: Committed) -> None:
        for visit, result in zip(batch, committed.stored, strict=True):
            if entry := self._runs.get(visit.source):
                entry[0].committed(visit, result)
        for source, (run, _) in self._runs.items():
            run.enqueue(committed.due.get(source, ()))
            run.wake()

    def _renewed(self, lost: set[str]) -> None:
        for run, owner in self._runs.values():
            if owner in lost:
                run.ended_by = FetchFailure("store", "another process took the site over while the store was away")
            run.wake()


def _start_link(site: Site, url: str, response: Response | None) -> Link:
    route = feed_route(url) if response and is_feed(response.body) else site.route(url)
    return link_to(url, route or Route("list", url, url))


def _is_front(site: Site, link: Link) -> bool:
    """A run that starts at the front page takes in the whole site; one at a board or a thread keeps to that."""
    route = site.route(link.url)
    return route is None or link.route.role == "feed" or is_front(site, route)
