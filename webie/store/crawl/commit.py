"""Committing fetched pages: their posts, their links and their new state, together or not at all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection, update

from webie.store.connection import RefusedError
from webie.store.crawl.activity import is_newest_first
from webie.store.crawl.frontier import PageState, Source, load_pages, save_pages
from webie.store.crawl.recrawl import Link, RecrawlPlanner
from webie.store.database import Store
from webie.store.posts.writer import PagePosts, Stored, write_posts
from webie.store.records import StoredRecord, write_records
from webie.store.schema import posts, utc_now


@dataclass(slots=True)
class PageResult:
    """All that one request changes in the store."""

    source: Source
    page: PageState  # in its new state
    posts: PagePosts | None = None
    links: list[Link] = field(default_factory=list)
    records: list[StoredRecord] = field(default_factory=list)
    alias: PageState | None = None  # the page that a redirect led to, which is then done as well
    was_absent: bool = False  # the last try gave nothing
    had_failed: bool = False  # and that was a failure


@dataclass(slots=True)
class Committed:
    """What became of a batch, and the pages that it made due."""

    stored: list[Stored]  # for each result
    due: dict[Source, list[PageState]]


def commit_pages(store: Store, batch: Sequence[PageResult]) -> Committed:
    """The batch is left unchanged, so the call can be repeated after any failure."""
    largest = store.largest_statement
    try:
        return store.write(lambda connection: _write(connection, batch, largest))
    except RefusedError as error:
        if len(batch) == 1:
            page = batch[0].page.copy()
            page.state, page.problem, page.failures = "failed", str(error), page.failures + 1
            page.cause = "store"
            store.write(lambda connection: save_pages(connection, [page]))
            return Committed([Stored(refused=1)], {})
    # One page must not cost the others.
    whole = Committed([], defaultdict(list))
    for result in batch:
        part = commit_pages(store, [result])
        whole.stored += part.stored
        whole.due[result.source] += part.due.get(result.source, [])
    return whole


def _write(connection: Connection, batch: Sequence[PageResult], largest: int) -> Committed:
    stored = write_posts(connection, [result.posts or _NOTHING for result in batch], largest)
    by_source: dict[Source, list[tuple[PageResult, Stored]]] = defaultdict(list)
    for result, outcome in zip(batch, stored, strict=True):
        by_source[result.source].append((result, outcome))
        if result.records:
            write_records(connection, result.records, outcome)
    plans = {source: _plan(connection, source, results) for source, results in by_source.items()}
    save_pages(connection, (page for plan in plans.values() for page in plan.changed.values()))
    for plan in plans.values():
        for (host, thread), count in plan.reply_counts.items():
            opening = posts.c.host_id == host, posts.c.thread_key == thread, posts.c.kind != "reply"
            connection.execute(update(posts).where(*opening).values(reply_count=count, analysed=False))
    due = {source: [page for page in plan.due if page.state == "due"] for source, plan in plans.items()}
    return Committed(stored, due)


_NOTHING = PagePosts(None, [])


def _plan(connection: Connection, source: Source, results: list[tuple[PageResult, Stored]]) -> RecrawlPlanner:
    series, single = set(), set()
    for result, outcome in results:
        if _may_follow_news(result, outcome) or _runs_backwards(result):
            series.add(result.page.series_key)
        for link in result.links:
            if link.route.role == "content" and (result.page.role != "content" or link.context):
                series.add(link.series_key)
            else:
                single.add((link.series_key, link.page_key))
    plan = RecrawlPlanner(source, load_pages(connection, source, series, single), utc_now())
    judged = [_judge(result, outcome) for result, outcome in results]
    for page, (result, outcome) in zip(judged, results, strict=True):
        plan.record(page)
        if result.alias:
            plan.record(replace(result.alias, host_id=outcome.host_id, thread_key=outcome.thread_key))
    for page, (result, outcome) in zip(judged, results, strict=True):
        if result.links:
            plan.follow(page, result.links, had_new_posts=outcome.new > 0)
        if _may_follow_news(result, outcome):
            plan.step_back(page, has_lost_posts=_has_just_lost(result, outcome))
        if _runs_backwards(result):
            plan.read_from_the_front(page, had_new_posts=outcome.new > 0)
    return plan


def _runs_backwards(result: PageResult) -> bool:
    return result.posts is not None and not result.page.context and is_newest_first(result.posts.posts)


def _may_follow_news(result: PageResult, outcome: Stored) -> bool:
    """Whether the page before may hold unseen posts.

    The thread has grown to this page, deletions have moved its posts up, or a reply approved late has moved them down.
    """
    page, source = result.page, result.source
    is_turned = (page.number or 0) > 1 and not (page.context or source.is_new)
    if is_turned and outcome.moved_in_since and outcome.moved_in_since < source.started:
        return True
    if page.thread_key is None:
        return (result.was_absent or is_turned) and outcome.new > 0
    has_lost_all = outcome.lost_posts and not outcome.duplicate + outcome.updated
    return page.state == "missing" or has_lost_all or _has_just_lost(result, outcome)


def _has_just_lost(result: PageResult, outcome: Stored) -> bool:
    if result.page.context:  # an endpoint's pages shift with every new comment
        return False
    is_newly_missing = result.page.state == "missing" and result.page.failures == 1
    return result.page.thread_key is not None and (is_newly_missing or outcome.lost_posts)


def _judge(result: PageResult, outcome: Stored) -> PageState:
    page = result.page.copy()
    if outcome.cut_short:
        page.state, page.etag, page.last_modified = "due", None, None
    elif outcome.refused:
        page.state, page.cause, page.failures = "failed", "store", page.failures + 1
        page.problem = "a post is larger than the database's max_allowed_packet"
    if result.alias and outcome.thread_key is not None and page.thread_key not in (None, outcome.thread_key):
        page.lost_posts = True  # merged into another thread: the rows that did not move there are gone
    elif outcome.thread_key is not None:
        page.host_id, page.thread_key = outcome.host_id, outcome.thread_key
    page.lost_posts |= outcome.lost_posts or (page.state == "missing" and page.thread_key is not None)
    if page.lost_posts:  # "not modified" would not show which of its posts are still there
        page.etag = page.last_modified = None
    return page


def make_starts_due(connection: Connection, source: Source, starts: list[Link]) -> list[PageState]:
    plan = RecrawlPlanner(source, load_pages(connection, source, {link.series_key for link in starts}), utc_now())
    source.start_key = starts[0].page_key
    for link in starts:
        plan.start(link)
    save_pages(connection, plan.changed.values())
    return list(plan.changed.values())
