"""One run over one site: asks for its due pages, best first, and hands what they hold to the store."""

import asyncio
import heapq
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from scrapy.http import Response
from twisted.python.failure import Failure

from webie.crawl.discovery import OBSTACLES
from webie.crawl.download.scheduler import ANSWER
from webie.crawl.frontier.date_cutoff import DateCutoff
from webie.crawl.frontier.status import StatusTracker
from webie.crawl.frontier.traps import TrapDetector
from webie.crawl.items import PageItem
from webie.crawl.options import Options
from webie.crawl.parsing import PageParser, link_to, origin_of
from webie.crawl.requests import FetchFailure, RequestFactory, html_of
from webie.model import Route
from webie.store.crawl.commit import PageResult
from webie.store.crawl.frontier import PageState, Source, due_pages
from webie.store.crawl.health import RunReport
from webie.store.posts.writer import PagePosts, Stored
from webie.store.schema import utc_now
from webie.text.urls import host_of

if TYPE_CHECKING:
    from webie.crawl.coordinator import CrawlCoordinator

_QUEUE = 600  # due pages kept in memory; the store has the rest
_WINDOW = 8  # pages asked for and not yet read
_SHORT_ANSWERS = 3
_PAST_THE_END = FetchFailure("no-content", "it is past the last page", is_gone=True)


class SiteFrontier:
    def __init__(
        self,
        session: "CrawlCoordinator",
        source: Source,
        reader: PageParser,
        requests: RequestFactory,
        report: RunReport,
        options: Options,
    ) -> None:
        self.source, self.reader, self.report = source, reader, report
        self.status = StatusTracker(report)
        self.prefetched: dict[int, Response] = {}  # pages fetched before the run had its rules
        self.ended_by: FetchFailure | None = None
        self._session, self._requests = session, requests
        self._cutoff = DateCutoff(options.since) if options.since else None
        self._traps = TrapDetector()
        self._budget = options.max_pages
        self._for_posts = (options.max_pages or 0) // 2  # the part of the budget that lists may not use up
        self._deadline = report.started_at.timestamp() + options.max_seconds if options.max_seconds else None
        self._queue: list[tuple[int, int, PageState]] = []
        self._known: set[int] = set()  # queued, asked for or awaiting their commit
        self._asked = self._uncommitted = self._order = 0
        self._overflowed = not source.is_new
        self._short_answers: dict[int, list[str]] = {}
        self._wake = asyncio.Event()

    async def drain(self) -> None:
        """Go on until nothing is due, the budget is spent or the site ends the run."""
        self.report.is_complete = False
        while True:
            self._wake.clear()
            self.feed()
            if self._must_stop():
                self._asked -= self._requests.withdraw()
            is_quiet = not (self._asked or self._uncommitted)
            if is_quiet and (self._must_stop() or (self._queue and self._is_over())):
                return
            if (is_quiet and not self._queue) or (self._overflowed and len(self._queue) < _QUEUE // 4):
                await self._refill(is_quiet)
                if is_quiet and not self._queue:
                    self.report.is_complete = True
                    return
            else:
                await self._wake.wait()

    async def _refill(self, is_quiet: bool) -> None:
        limit = _QUEUE + len(self._known) - len(self._queue)
        # Whatever is under way now may be committed before the answer is used.
        busy = set() if is_quiet else set(self._known)
        pages = await self._session.committer.write(lambda connection: due_pages(connection, self.source, limit))
        self._overflowed = len(pages) == limit
        self.enqueue(page for page in pages if page.page_key not in busy)

    def enqueue(self, pages: Iterable[PageState]) -> None:
        for page in pages:
            if page.page_key not in self._known:
                self._known.add(page.page_key)
                self._order += 1
                heapq.heappush(self._queue, (page.priority, self._order, page))
        if len(self._queue) > 2 * _QUEUE:
            self._queue.sort()
            self._known.difference_update(page.page_key for _, _, page in self._queue[_QUEUE:])
            del self._queue[_QUEUE:]
            self._overflowed = True

    def wake(self) -> None:
        self._wake.set()

    def _must_stop(self) -> bool:
        # However slow a site is, each visit gets somewhere.
        has_begun = self.report.content_pages or self.report.failed
        is_late = self._deadline is not None and has_begun and time.time() > self._deadline
        return bool(self.ended_by or self.status.is_refused or is_late)

    def _is_over(self) -> bool:
        return self._must_stop() or (self._budget is not None and self._budget <= 0 and not self._has_one_at_hand())

    def _has_one_at_hand(self) -> bool:
        return bool(self._queue) and self._queue[0][2].page_key in self.prefetched

    def spend(self, pages: int) -> None:
        if self._budget is not None:
            self._budget -= pages

    def feed(self) -> None:
        window = 1 if self._cutoff and self._session.is_polite else _WINDOW
        while self._queue and self._asked < window and self._session.may_fetch() and not self._is_over():
            if (page := self._next()) is None:
                break
            self._ask(page)
        if not self._asked:
            self._session.starving()

    def _next(self) -> PageState | None:
        """Take the best page from the queue. None if it is a list that must wait for what is under way."""
        page, is_busy = self._queue[0][2], self._asked or self._uncommitted
        is_short = self._budget is not None and self._budget <= self._for_posts
        if is_short and page.role != "content" and page.page_key not in self.prefetched:
            entry = min(self._queue, key=_need)
            if entry[2].role != "content" and is_busy:
                return None
            self._queue.remove(entry)
            heapq.heapify(self._queue)
            return entry[2]
        # Under a date limit, what a list page led to decides whether the next one is read.
        if self._cutoff and page.role == "list" and page.number and is_busy:
            return None
        return heapq.heappop(self._queue)[2]

    def _ask(self, page: PageState) -> None:
        route = self.reader.route(page)
        if route is None:
            self._commit(self.status.missed(page, FetchFailure("no-content", "no rule matches it any more")))
            return
        if self._cutoff and (held_at := self._cutoff.beyond(page)):
            held = page.copy()
            held.state, held.held_at = "held", held_at
            self._commit(held)
            return
        known = {"If-None-Match": page.etag, "If-Modified-Since": page.last_modified}
        headers = {} if self.source.full else {name: value for name, value in known.items() if value}
        try:
            request = self._requests.request(page.url, self._answered, self._failed, headers, page=page, route=route)
        except ValueError:
            self._commit(self.status.missed(page, FetchFailure("no-content", "not a usable URL", is_gone=True)))
            return
        if (response := self.prefetched.pop(page.page_key, None)) and (
            not route.render or "rendered" in response.flags
        ):
            request.meta[ANSWER] = response.replace(request=None)
        else:
            self.spend(1)
        if route.render:
            request.meta["download_handler"] = "browser"
        if page.role != "content":
            self.source.lists_read.add(page.page_key)
        self._asked += 1
        self._session.crawler.engine.crawl(request)

    def _answered(self, response: Response) -> PageItem | None:
        page: PageState = response.meta["page"]
        route: Route = response.meta["route"]
        if response.status == 304:
            self._finish(self.status.unchanged(page))
        elif response.status != 200:
            self.miss(page, FetchFailure.of_status(response.status))
        elif isinstance(landed := self._landing(response, page, route), FetchFailure):
            self.miss(page, landed)
        else:
            headers = {
                name.decode().lower(): values[0].decode("latin-1")
                for name, values in response.headers.items()
                if values
            }
            return PageItem(self, page, response.url, landed, response.body, headers, utc_now())
        return None

    def _landing(self, response: Response, page: PageState, asked: Route) -> Route | FetchFailure:
        """The route of the page that a redirect led to, if that can stand for the one asked for."""
        if "redirect_urls" not in response.meta or page.context or page.role == "feed":
            return asked
        landed = self.reader.site.route(response.url)
        if landed is None and host_of(response.url) == host_of(page.url):
            return asked
        if landed and landed.role == asked.role:
            is_back = landed.series == asked.series and landed.page is not None and landed.page < (asked.page or 0)
            return _PAST_THE_END if is_back else landed
        from webie.auto.classify import obstacle

        if met := obstacle(html_of(response)):
            return OBSTACLES[met]
        # A site sends readers of a deleted thread to its lists. Another host may be a sign-in or a check of visitors.
        return FetchFailure(
            "no-content", f"it leads to {response.url}", is_gone=bool(landed) or page.thread_key is None
        )

    def _failed(self, failure: Failure) -> None:
        meta, miss = failure.request.meta, FetchFailure.of_failure(failure)  # type: ignore[attr-defined]
        if miss.down_host in (host_of(self.report.start_url), host_of(self.reader.site.base)):
            self.ended_by = miss
            # Pages that were tried count as failed, or a few broken ones could end every run at the same place.
            if miss.cause == "blocked" or "retry_times" not in meta:
                self._asked -= 1
                self.wake()
                return
        self.miss(meta["page"], miss)

    def miss(self, page: PageState, miss: FetchFailure) -> None:
        self._finish(self.status.missed(page, miss))

    def take(self, item: PageItem) -> None:
        """A page has been through the pipelines."""
        page = item.state
        if item.obstacle:
            self.miss(page, OBSTACLES[item.obstacle])
            return
        if item.drift and item.url != page.url and not page.context and not self.reader.site.route(item.url):
            self.miss(page, FetchFailure("no-content", f"it leads to {item.url}"))
            return
        if self._traps.is_past_the_end(item):
            self.miss(page, _PAST_THE_END)
            return
        self._traps.trim(item)
        if page.role == "content" and not (item.posts or item.records or item.is_postless):
            why = f"neither its template nor reading without one gave a post ({item.drift})"
            miss = (
                FetchFailure("redesign", why) if item.drift else FetchFailure("no-content", "nothing was found on it")
            )
            self._finish(verdict := self.status.missed(page, miss), PageResult(self.source, verdict, links=item.links))
            return
        held_at = self._cutoff.trim(item) if self._cutoff else None
        verdict = self.status.read(item, held_at, takes_replies=self.reader.site.kind != "news")
        visit = PageResult(self.source, verdict, self._sighting(item, held_at is not None), item.links, item.records)
        visit.was_absent = page.problem is not None
        landed = link_to(item.url, item.route)
        if landed.page_key != page.page_key and page.role == "content":
            visit.alias = verdict.copy()
            vars(visit.alias).update(
                url=item.url, series_key=landed.series_key, page_key=landed.page_key, number=item.route.page
            )
        self._finish(verdict, visit)

    def _sighting(self, item: PageItem, is_trimmed: bool) -> PagePosts | None:
        if not item.posts:
            return None
        route, answers = item.route, self._short_answers.get(item.state.page_key, ())
        return PagePosts(
            origin_of(item.state) or item.url,
            item.posts,
            item.fetched_at,
            folder=self.reader.folder,
            thread=route.thread or route.series,
            identity=route.identity,
            number=route.page,
            doubtful=item.drift is not None,
            partial=is_trimmed,
            confirmed=item.posts[-1].text in answers or len(answers) >= _SHORT_ANSWERS,
        )

    def _finish(self, page: PageState, visit: PageResult | None = None) -> None:
        self._asked -= 1
        self._commit(page, visit)
        self.feed()
        if self._is_over():
            self.wake()

    def _commit(self, page: PageState, visit: PageResult | None = None) -> None:
        self._uncommitted += 1
        self._session.committer.add(visit or PageResult(self.source, page))

    def committed(self, visit: PageResult, result: Stored) -> None:
        self._uncommitted -= 1
        self._known.discard(visit.page.page_key)
        report = self.report
        report.new += result.new
        report.updated += result.updated
        report.posts += result.new + result.updated + result.duplicate
        if result.refused:
            self.status.refused_by_store(visit.page)
        if result.cut_short and visit.posts:
            self._short_answers.setdefault(visit.page.page_key, []).append(visit.posts.posts[-1].text)


def _need(entry: tuple[int, int, PageState]) -> tuple[float, int, int]:
    """Posts first, and then the list that has gone unread for longest."""
    priority, order, page = entry
    return -1 if page.role == "content" else page.fetched_at.timestamp() if page.fetched_at else 0, priority, order
