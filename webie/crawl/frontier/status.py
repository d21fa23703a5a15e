"""Status tracking: the state that each answer leaves its page in, and in the end whether the visit did its job."""

from collections import Counter
from datetime import datetime

from webie.crawl.failures import PAST_THE_END, FetchFailure
from webie.crawl.frontier.date_cutoff import latest_moment
from webie.crawl.frontier.outages import ABSENT, Streak, title_key
from webie.crawl.items import PageItem
from webie.model import SiteWarning
from webie.store.crawl.commit import PageResult
from webie.store.crawl.frontier import DEAD_LINK, NOT_FOUND, PROMPT_RETRIES, PageState, Source
from webie.store.crawl.health import NEXT_STEPS, Cause, RunReport
from webie.store.crawl.stale import UNFITTED, UNLEARNABLE
from webie.store.posts.writer import Stored
from webie.store.schema import utc_now

_DRIFT_SHARE = 0.1  # fewer pages than this are odd ones, not a redesign
_REFUSALS_TO_GIVE_UP = 25  # in a row: the site does not want us now


class StatusTracker:
    """Keeps a visit's report."""

    def __init__(self, report: RunReport, source: Source) -> None:
        self._report, self._source = report, source
        self.pages, self.endpoints = Streak(), Streak()
        self.has_recovered = False  # a page that had failed has been read
        self.with_posts = 0
        self.arrived = 0  # new articles and threads
        self.turned: set[int] = set()  # threads of which a later page was asked for
        self.unread_lists: list[PageState] = []  # numbered pages that are not found, and never were
        self._failures: Counter[Cause] = Counter()
        self._examples: dict[Cause, str] = {}
        self._refusals = 0
        self._first_failures = 0  # a page that failed in earlier visits too is no news
        self._drifted: PageItem | None = None
        self._linked: set[int] = set()  # the series that this visit's lists lead to
        self._linked_lists: set[int] = set()
        self._absent_lists: list[PageState] = []
        self._saw_content_links = False
        self._saw_news = False  # a board's row or a feed, which may rightly say that there is nothing to fetch

    def streak_of(self, page: PageState) -> Streak:
        return self.endpoints if page.context else self.pages

    def read(self, item: PageItem, held_at: datetime | None, takes_replies: bool) -> PageState:
        report, page = self._report, item.state.copy()
        report.pages += 1
        self._refusals = 0
        self._saw_content_links |= page.role == "content" or any(link.route.role == "content" for link in item.links)
        if not self._saw_content_links:
            self._saw_news |= page.role == "feed" or any(link.row for link in item.links)
        page.state, page.held_at = "held" if held_at else "done", held_at
        page.fetched_at, page.failures, page.problem, page.cause = item.fetched_at, 0, None, None
        page.title_key, page.is_stale = title_key(item), False
        # An unchanged answer has no links, so a page that leads to further lists or comments is always asked in full.
        if not (
            page.role == "list" or held_at or item.has_endpoints or any(x.route.role == "feed" for x in item.links)
        ):
            page.etag, page.last_modified = item.headers.get("etag"), item.headers.get("last-modified")
        if page.role != "content":
            if (page.role != "feed" or page.url == report.start_url) and not self._source.is_new:
                self._linked.update(link.series_key for link in item.links)
                self._linked_lists.update(link.page_key for link in item.links if link.route.role == "list")
            return page
        is_hopeless = item.drift or (item.state.is_stale and not item.layout_key)
        page.layout_key = UNLEARNABLE if is_hopeless else item.layout_key or UNFITTED
        page.last_post = max(filter(None, (page.last_post, *map(latest_moment, item.posts))), default=None)
        page.takes_replies = takes_replies or item.has_endpoints
        report.content_pages += 1
        report.no_author += sum(post.author is None for post in item.posts)
        report.no_time += sum(post.published is None for post in item.posts)
        self.with_posts += bool(item.posts or item.records or held_at)
        if item.posts:
            self.streak_of(page).last_read = page
            self.arrived += item.state.is_unread_thread
            self._note_turn(page)
        if item.drift:
            report.drifted += 1
            self._drifted = self._drifted or item
        return page

    def unchanged(self, state: PageState) -> PageState:
        page = state.copy()
        page.state, page.fetched_at = "done", utc_now()
        if page.role == "content":
            self.streak_of(page).add(None)
        return page

    def _note_turn(self, page: PageState) -> None:
        if (page.number or 0) > 1 and not page.context:
            self.turned.add(page.series_key)

    def failed(self, state: PageState, failure: FetchFailure) -> PageState:
        page = state.copy()
        page.fetched_at, page.problem, page.etag, page.last_modified = utc_now(), failure.detail[:1000], None, None
        page.failures += 1
        if failure.is_gone:
            page.state, page.cause = "missing", NOT_FOUND
            self._note_absence(state, page, is_past_the_end=failure is PAST_THE_END)
        elif state.cause is None and state.problem == page.problem:  # a tolerated page that is as it was
            page.state = "failed"
            return page
        else:
            page.state, page.cause = "failed", failure.cause
        if failure.blank_key is not None and page.role == "content":
            self.streak_of(page).blank.setdefault(failure.blank_key, []).append(page.copy())
        if page.role not in ("feed", "probe"):
            self._failures[failure.cause] += 1
            self._examples.setdefault(failure.cause, f"{page.url}: {failure.detail}")
            is_failure = not failure.is_gone and failure.cause != "robots"
            self._report.failed += is_failure
            self._first_failures += is_failure and not state.failures and page.role == "content"
            self._refusals += failure.cause in ("blocked", "login") and not state.failures
        return page

    def _note_absence(self, before: PageState, page: PageState, *, is_past_the_end: bool) -> None:
        if is_past_the_end:
            page.failures = PROMPT_RETRIES + 1
            return
        if page.role == "content":
            self._note_turn(page)
            self.streak_of(page).add(ABSENT)
            self.streak_of(page).absent.append(page.copy())
        elif page.role == "list" and before.title_key is not None:
            self._absent_lists.append(page.copy())
        elif page.role == "list" and page.number:
            self.unread_lists.append(page.copy())
        if before.cause not in (NOT_FOUND, DEAD_LINK):
            # Most sites have dead links, and one later try is enough for those.
            page.failures = PROMPT_RETRIES if self._source.is_new else 1
        is_news = page.role == "content" and not (page.context or before.fetched_at or self._source.is_new)
        if is_news or before.cause == DEAD_LINK:
            page.cause = DEAD_LINK

    @property
    def vanished_lists(self) -> list[PageState]:
        """Those that were once read, and are still linked."""
        return [page for page in self._absent_lists if page.page_key in self._linked_lists]

    @property
    def listed(self) -> set[int] | None:
        """The threads that the lists lead to. None if some were not looked at."""
        return self._linked if self._report.is_complete and not self._source.has_skipped_boards else None

    def count_as_failed(self, pages: int) -> None:
        self._report.failed += pages
        self._first_failures += pages

    def stored(self, result: PageResult, stored: Stored) -> None:
        report = self._report
        report.new += stored.new
        report.updated += stored.updated
        report.posts += stored.new + stored.updated + stored.duplicate
        self.has_recovered |= result.had_failed and not stored.lost_posts
        report.failed += bool(stored.refused)

    @property
    def is_refused(self) -> bool:
        return self._refusals >= _REFUSALS_TO_GIVE_UP

    def conclude(
        self, missing: list[SiteWarning], *, has_posts: bool, has_fitted: bool, earlier: Cause | None = None
    ) -> None:
        """Fill in the report of a visit that was not ended by an error. `missing` is the frontier's balance.

        `earlier` is the cause for which the last visit failed: that stands until a post is read.
        """
        report = self._report
        report.warnings += missing
        report.checked |= NEXT_STEPS.keys() - ({"redesign"} if not report.content_pages else set())
        cause = max(self._failures, key=lambda name: self._failures[name], default=None)
        is_lost = not (self._saw_content_links or (self._saw_news and has_posts))
        is_shut_out = self._first_failures > self.with_posts or (
            not self.with_posts and earlier in {warning.code for warning in missing}
        )
        if self.is_refused:
            self._fail(cause, f"{self._refusals} pages in a row were refused")
        elif worst := next((warning for warning in missing if is_shut_out or warning.code == "store"), None):
            report.fail(worst.code, worst.message)  # type: ignore[arg-type]
        elif not self.with_posts and cause and (not has_posts or is_lost):
            self._fail(cause, "no post was read")
        elif report.content_pages and not (self.with_posts or has_posts):
            pages = report.content_pages
            report.fail("no-content", f"none of {pages} pages gave a post; `webie extract --explain URL` shows why")
        elif report.is_complete and is_lost:
            detail = "no link led to an article or thread; `webie extract --explain URL` shows how a URL is matched"
            report.fail("redesign" if has_posts else "no-content", detail)
        elif item := self._drifted:
            detail = f"the template did not fit {report.drifted} of {report.content_pages} pages: {item.drift}"
            if has_fitted and report.drifted >= report.content_pages * _DRIFT_SHARE:
                report.warnings.append(SiteWarning("redesign", report.drifted, item.url, detail))
            else:
                report.detail = detail

    def _fail(self, cause: Cause | None, what: str) -> None:
        self._report.fail(cause, f"{what}, such as {self._examples[cause]}" if cause else what)
