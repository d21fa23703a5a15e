"""What a run makes of each answer: the page's new state, and in the end, whether the run did its job."""

from collections import Counter
from datetime import datetime

from webie.crawl.failures import FetchFailure
from webie.crawl.frontier.date_cutoff import latest_moment
from webie.crawl.items import PageItem
from webie.store.crawl.frontier import PageState
from webie.store.crawl.health import Cause, RunReport
from webie.store.posts.writer import Stored
from webie.store.schema import utc_now

_DRIFT_SHARE = 0.1  # fewer pages than this are odd ones, not a redesign
_REFUSALS_TO_GIVE_UP = 25  # in a row: the site does not want us now


class StatusTracker:
    def __init__(self, report: RunReport) -> None:
        self._report = report
        self._misses: Counter[Cause] = Counter()
        self._examples: dict[Cause, str] = {}
        self._refusals = 0
        self._first_tries = 0  # a page that failed in earlier runs too is no news
        self._with_posts = 0
        self._drift: str | None = None
        self._unstored: str | None = None
        self._saw_content_links = False
        self._saw_news = False  # a board's row or a feed, which may rightly say that there is nothing to fetch

    def read(self, item: PageItem, held_at: datetime | None, takes_replies: bool) -> PageState:
        report, page = self._report, item.state.copy()
        report.pages += 1
        self._refusals = 0
        self._saw_content_links |= page.role == "content" or any(link.route.role == "content" for link in item.links)
        if not self._saw_content_links:
            self._saw_news |= page.role == "feed" or any(link.row for link in item.links)
        page.state, page.held_at = "held" if held_at else "done", held_at
        page.fetched_at, page.failures, page.problem = item.fetched_at, 0, None
        # An unchanged answer has no links, so a page that leads to further lists or comments is always asked in full.
        if not (
            page.role == "list" or held_at or item.has_endpoints or any(x.route.role == "feed" for x in item.links)
        ):
            page.etag, page.last_modified = item.headers.get("etag"), item.headers.get("last-modified")
        if page.role == "content":
            page.last_post = max(filter(None, (page.last_post, *map(latest_moment, item.posts))), default=None)
            page.takes_replies = takes_replies or item.has_endpoints
            report.content_pages += 1
            report.no_author += sum(post.author is None for post in item.posts)
            report.no_time += sum(post.published is None for post in item.posts)
            self._with_posts += bool(item.posts or item.records or held_at)
            if item.drift:
                report.drifted += 1
                self._drift = self._drift or item.drift
        return page

    def unchanged(self, state: PageState) -> PageState:
        page = state.copy()
        page.state, page.fetched_at = "done", utc_now()
        return page

    def failed(self, state: PageState, failure: FetchFailure) -> PageState:
        page = state.copy()
        page.fetched_at, page.problem, page.etag, page.last_modified = utc_now(), failure.detail[:1000], None, None
        page.state, page.failures = ("missing", 0) if failure.is_gone else ("failed", page.failures + 1)
        if page.role not in ("feed", "probe"):
            self._misses[failure.cause] += 1
            self._examples.setdefault(failure.cause, f"{page.url}: {failure.detail}")
            self._report.failed += not failure.is_gone and failure.cause != "robots"
            self._refusals += failure.cause in ("blocked", "login") and not state.failures
            is_news = not state.failures and not (failure.is_gone and state.fetched_at)
            self._first_tries += is_news and (page.role == "content" or state.fetched_at is not None)
        return page

    def stored(self, page: PageState, stored: Stored) -> None:
        report = self._report
        report.new += stored.new
        report.updated += stored.updated
        report.posts += stored.new + stored.updated + stored.duplicate
        if stored.refused:
            report.failed += 1
            self._unstored = f"a post of {page.url} is too large for the database; raise its max_allowed_packet"

    @property
    def is_refused(self) -> bool:
        return self._refusals >= _REFUSALS_TO_GIVE_UP

    def conclude(self, *, has_posts: bool, has_fitted: bool) -> None:
        """Fill in the report of a run that was not ended by an error."""
        report = self._report
        cause = max(self._misses, key=lambda name: self._misses[name], default=None)
        is_lost = not (self._saw_content_links or (self._saw_news and has_posts))
        if self.is_refused:
            self._fail(cause, f"{self._refusals} pages in a row were refused")
        elif self._unstored:
            report.ok, report.cause, report.detail = False, "store", self._unstored
        elif not self._with_posts and cause and (not has_posts or self._first_tries > 2 or is_lost):
            self._fail(cause, "no post was read")
        elif report.content_pages and not (self._with_posts or has_posts):
            report.ok, report.cause = False, "no-content"
            report.detail = f"none of {report.content_pages} pages gave a post; `webie extract --explain URL` shows why"
        elif report.is_complete and is_lost:
            report.ok, report.cause = False, "redesign" if has_posts else "no-content"
            report.detail = (
                "no link led to an article or thread; `webie extract --explain URL` shows how a URL is matched"
            )
        elif self._drift:
            report.cause = "redesign" if has_fitted and report.drifted >= report.content_pages * _DRIFT_SHARE else None
            report.detail = f"the template did not fit {report.drifted} of {report.content_pages} pages: {self._drift}"
        elif report.failed and cause:
            report.detail = f"{report.failed} failed and stay due, such as {self._examples[cause]}"

    def _fail(self, cause: Cause | None, what: str) -> None:
        report = self._report
        report.ok, report.cause = False, cause
        report.detail = f"{what}, such as {self._examples[cause]}" if cause else what
