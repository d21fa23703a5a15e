"""One site's frontier during a visit: hands out its due pages, best first, and records how each request ended."""

import asyncio
import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import ClassVar

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.failures import NOTICE, OBSTACLES, PAST_THE_END, REPLACED_LIST, FetchFailure
from webie.crawl.frontier.date_cutoff import DateCutoff
from webie.crawl.frontier.outages import Look, NoticeDetector, Suspect, is_replaced_list, look_of
from webie.crawl.frontier.status import StatusTracker
from webie.crawl.frontier.traps import TrapDetector
from webie.crawl.items import PageItem
from webie.crawl.options import Options
from webie.crawl.parsing import PageParser, link_to
from webie.model import Route
from webie.store.crawl.commit import PageResult
from webie.store.crawl.frontier import NOT_FOUND, PageState, Source, due_pages
from webie.store.crawl.health import RunReport
from webie.store.crawl.recrawl import Link
from webie.store.posts.writer import PagePosts, Stored
from webie.store.schema import utc_now

_QUEUE = 600  # due pages kept in memory; the store has the rest
_WINDOW = 8  # pages requested and not yet read
_SHORT_ANSWERS = 3


@dataclass(slots=True, eq=False)
class PendingPage:
    """A page that has been requested and is not yet done or failed."""

    state: PageState
    route: Route
    item: PageItem | None = None  # once it has been answered


class SiteFrontier:
    """Each page that `next_pages` gives ends in one call of a `page_...` method. Any later call is ignored."""

    checks_outages: ClassVar[bool] = True

    def __init__(
        self,
        source: Source,
        parser: PageParser,
        report: RunReport,
        options: Options,
        writer: BatchWriter,
        on_change: Callable[[], None],
    ) -> None:
        """`on_change` is called whenever `next_pages` may have more to give."""
        self.source, self.parser, self.report = source, parser, report
        self.status = StatusTracker(report, source)
        self.prefetched: set[int] = set()  # pages that cost no request
        self.ended_by: FetchFailure | None = None
        self._writer, self._on_change = writer, on_change
        self._cutoff = DateCutoff(options.since) if options.since else None
        self._traps, self._notices = TrapDetector(), NoticeDetector()
        self._budget = options.max_pages
        self._for_posts = (options.max_pages or 0) // 2  # the part of the budget that lists may not use up
        self._deadline = report.started_at + timedelta(seconds=options.max_seconds) if options.max_seconds else None
        self._queue: list[tuple[int, int, PageState]] = []
        self._known: set[int] = set()  # queued, pending, held as a suspect or awaiting their commit
        self._pending: dict[int, PendingPage] = {}
        self._uncommitted = self._order = 0
        self._overflowed = not source.is_new
        self._short_answers: dict[int, list[str]] = {}
        self._changed = asyncio.Event()

    @property
    def is_waiting_for_store(self) -> bool:
        return not self._pending and self._uncommitted > 0

    @property
    def must_stop(self) -> bool:
        # However slow a site is, each visit gets somewhere.
        has_begun = self.report.content_pages or self.report.failed or self._notices.held
        is_out_of_time = has_begun and self._is_late() and not self._is_next_free()
        return bool(self.ended_by or self.status.is_refused or is_out_of_time)

    def _is_late(self) -> bool:
        return self._deadline is not None and utc_now() > self._deadline

    async def drain(self) -> None:
        """Wait until nothing is due, the budget is spent or the site ends the visit."""
        self.report.is_complete = False
        self._on_change()
        while True:
            self._changed.clear()
            is_quiet = not (self._pending or self._uncommitted)
            if is_quiet and (self.must_stop or (self._queue and self._is_over())):
                return
            is_empty = len(self._known) == self._notices.held
            if is_empty or (self._overflowed and len(self._queue) < _QUEUE // 4):
                await self._refill()
                if is_empty and len(self._known) == self._notices.held:
                    self.report.is_complete = True
                    return
            else:
                await self._changed.wait()

    async def _refill(self) -> None:
        limit = _QUEUE + len(self._known) - len(self._queue)
        busy = set(self._known)  # whatever is under way now may be committed before the answer is used
        pages = await self._writer.write(lambda connection: due_pages(connection, self.source, limit))
        self._overflowed = len(pages) == limit
        self.enqueue(page for page in pages if page.page_key not in busy)
        self._on_change()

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
        self._changed.set()
        self._on_change()

    def spend(self, pages: int) -> None:
        if self._budget is not None:
            self._budget -= pages

    def _is_over(self) -> bool:
        return self.must_stop or (self._budget is not None and self._budget <= 0 and not self._is_next_free())

    def _is_next_free(self) -> bool:
        return bool(self._queue) and self._queue[0][2].page_key in self.prefetched

    def next_pages(self, *, is_polite: bool) -> list[PendingPage]:
        """The pages to request now."""
        window, pages = self._window(is_polite), []
        while self._queue and len(self._pending) < window:
            if self._is_over():
                self._changed.set()
                break
            if (state := self._pop()) is None:
                break
            if page := self._begin(state):
                pages.append(page)
        return pages

    def _window(self, is_polite: bool) -> int:
        # A late visit ends with the first post that it reads, so it asks for nothing beside that.
        return 1 if (self._cutoff and is_polite) or self._is_late() else _WINDOW

    def _pop(self) -> PageState | None:
        """Take the best page from the queue. None if it is a list that must wait for what is under way."""
        page, is_busy = self._queue[0][2], self._pending or self._uncommitted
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

    def _begin(self, state: PageState) -> PendingPage | None:
        route = self.parser.route(state)
        if route is None:
            self._write(replace(state, state="failed", cause=None, problem="no rule matches it any more"))
            return None
        if self._cutoff and (held_at := self._cutoff.beyond(state)):
            self._write(replace(state, state="held", held_at=held_at))
            return None
        if state.page_key in self.prefetched:
            self.prefetched.remove(state.page_key)
        else:
            self.spend(1)
        if state.role != "content":
            self.source.lists_read.add(state.page_key)
        self.source.requested.add(state.page_key)
        page = self._pending[state.page_key] = PendingPage(state, route)
        return page

    def is_pending(self, page: PendingPage) -> bool:
        return self._pending.get(page.state.page_key) is page

    def page_done(self, item: PageItem, posts: PagePosts) -> None:
        """A page has been read. It may yet prove to be a failure."""
        state = item.state
        if state.page_key not in self._pending:
            return
        if failure := self._failure_in(item):
            self.page_failed(state, failure)
            return
        self._traps.trim(item)
        if state.role == "content" and not (item.posts or item.records or item.is_postless):
            self.page_failed(state, _blank_page(item), item.links)
            return
        self._end(state)
        is_suspect = self.checks_outages and not item.is_archived and self._notices.is_suspect(item)
        if state.role == "content" and not item.is_archived:
            self.status.streak_of(state).add(look_of(item.posts) if is_suspect else None)
        self._write_all(self._notices.hold(item, posts) if is_suspect else [((item, posts), False)])
        if is_suspect:
            self._changed.set()

    def release_suspects(self, notice: Look | None) -> bool:
        """Store the pages that were held back, but for those that look like `notice`. False if there were none."""
        had_some = self._notices.held > 0
        self._write_all(self._notices.release_all(notice))
        self._on_change()
        return had_some

    def _write_all(self, pages: Iterable[tuple[Suspect, bool]]) -> None:
        for (item, posts), is_notice in pages:
            if is_notice:
                self.parser.repairer.forget(item.url, item.posts[0].text)
                self._write(self.status.failed(item.state, NOTICE))
            else:
                self._uncommitted += 1
                self._writer.add(self._result_of(item, posts))

    def _result_of(self, item: PageItem, posts: PagePosts) -> PageResult:
        state = item.state
        held_at = self._cutoff.trim(item) if self._cutoff else None
        if held_at and not item.posts:
            self.parser.repairer.checks.leave_out(item.url)
        page = self.status.read(item, held_at, takes_replies=self.parser.site.kind_of(item.url) != "news")
        result = PageResult(self.source, page, None, item.links, item.records, was_absent=state.problem is not None)
        result.had_failed = state.cause not in (None, NOT_FOUND)
        if item.posts:
            answers = self._short_answers.get(state.page_key, ())
            posts.confirmed = item.posts[-1].text in answers or len(answers) >= _SHORT_ANSWERS
            result.posts, posts.posts, posts.partial = posts, item.posts, held_at is not None
        landed = link_to(item.url, item.route)
        if landed.page_key != state.page_key and state.role == "content":
            result.alias = replace(
                page, url=item.url, series_key=landed.series_key, page_key=landed.page_key, number=item.route.page
            )
        return result

    def _failure_in(self, item: PageItem) -> FetchFailure | None:
        if item.obstacle:
            return OBSTACLES[item.obstacle]
        if item.drift and item.url != item.state.url and not (item.state.context or self.parser.site.route(item.url)):
            return FetchFailure("no-content", f"it leads to {item.url}")
        if item.state.url != self.report.start_url and is_replaced_list(item):  # a start with no links fails the visit
            return REPLACED_LIST
        return PAST_THE_END if self._traps.is_past_the_end(item) else None

    def page_skipped(self, item: PageItem) -> None:
        """None of the page's posts are wanted, but its links are."""
        if item.state.page_key in self._pending:
            item.posts, item.records, item.is_postless = [], [], True
            self.page_done(item, PagePosts(item.url, []))

    def page_unchanged(self, state: PageState) -> None:
        if self._end(state):
            self._write(self.status.unchanged(state))

    def page_failed(self, state: PageState, failure: FetchFailure, links: Sequence[Link] = ()) -> None:
        if self._end(state):
            self._write(self.status.failed(state, failure), links)
            self.parser.note_failure(state, failure)

    def page_postponed(self, state: PageState) -> None:
        """It was never tried, and stays due for the next visit."""
        if self._end(state):
            self._known.remove(state.page_key)
            self._changed.set()

    def _end(self, state: PageState) -> bool:
        if self._pending.pop(state.page_key, None) is None:
            return False
        self._on_change()
        return True

    def _write(self, page: PageState, links: Sequence[Link] = ()) -> None:
        self._uncommitted += 1
        self._writer.add(PageResult(self.source, page, links=list(links)))

    def committed(self, result: PageResult, stored: Stored) -> None:
        self._uncommitted -= 1
        self._known.discard(result.page.page_key)
        self.source.requested.discard(result.page.page_key)
        self.status.stored(result, stored)
        if stored.cut_short and result.posts:
            self._short_answers.setdefault(result.page.page_key, []).append(result.posts.posts[-1].text)


def _blank_page(item: PageItem) -> FetchFailure:
    # A pager may link to an empty page after the last.
    is_gone = (item.state.number or 0) > 1 and item.state.thread_key is None and not item.state.context
    if item.drift:
        why = f"neither its template nor reading without one gave a post ({item.drift})"
        return FetchFailure("redesign", why, is_gone, blank_key=item.blank_key)
    return FetchFailure("no-content", "nothing was found on it", is_gone, blank_key=item.blank_key)


def _need(entry: tuple[int, int, PageState]) -> tuple[float, int, int]:
    """Posts first, and then the list that has gone unread for longest."""
    priority, order, page = entry
    return -1 if page.role == "content" else page.fetched_at.timestamp() if page.fetched_at else 0, priority, order
