"""Committing fetched pages: their posts, their links and the verdict on each, together or not at all."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from webie.store.activity import is_newest_first
from webie.store.connection import RefusedError
from webie.store.crawl.frontier import PageState, Source, load_pages, save_pages
from webie.store.crawl.recrawl import Link, RecrawlPlanner
from webie.store.database import Store
from webie.store.posts.writer import PagePosts, Stored, write_posts
from webie.store.records import StoredRecord, write_records
from webie.store.schema import utc_now


@dataclass(slots=True)
class PageResult:
    source: Source
    page: PageState  # with the verdict
    posts: PagePosts | None = None
    links: list[Link] = field(default_factory=list)
    records: list[StoredRecord] = field(default_factory=list)
    alias: PageState | None = None  # the page that a redirect led to, which is then done as well
    was_absent: bool = False  # the last try gave nothing


@dataclass(slots=True)
class Committed:
    stored: list[Stored]  # for each visit
    due: dict[Source, list[PageState]]


def commit_pages(store: Store, visits: Sequence[PageResult]) -> Committed:
    """The visits are left unchanged, so the call can be repeated after any failure."""
    largest = store.largest_statement
    try:
        return store.write(lambda connection: _write(connection, visits, largest))
    except RefusedError as error:
        if len(visits) == 1:
            page = visits[0].page.copy()
            page.state, page.problem, page.failures = "failed", str(error), page.failures + 1
            store.write(lambda connection: save_pages(connection, [page]))
            return Committed([Stored(refused=1)], {})
    # One page must not cost the others.
    whole = Committed([], defaultdict(list))
    for visit in visits:
        part = commit_pages(store, [visit])
        whole.stored += part.stored
        whole.due[visit.source] += part.due.get(visit.source, [])
    return whole


def _write(connection: Connection, visits: Sequence[PageResult], largest: int) -> Committed:
    stored = write_posts(connection, [visit.posts or _NOTHING for visit in visits], largest)
    by_source: dict[Source, list[tuple[PageResult, Stored]]] = defaultdict(list)
    for visit, result in zip(visits, stored, strict=True):
        by_source[visit.source].append((visit, result))
        if visit.records:
            write_records(connection, visit.records, result)
    plans = {source: _plan(connection, source, results) for source, results in by_source.items()}
    save_pages(connection, (page for plan in plans.values() for page in plan.changed.values()))
    due = {source: [page for page in plan.due if page.state == "due"] for source, plan in plans.items()}
    return Committed(stored, due)


_NOTHING = PagePosts(None, [])


def _plan(connection: Connection, source: Source, results: list[tuple[PageResult, Stored]]) -> RecrawlPlanner:
    series, single = set(), set()
    for visit, result in results:
        if _may_follow_news(visit, result) or _runs_backwards(visit):
            series.add(visit.page.series_key)
        for link in visit.links:
            if link.route.role == "content" and (visit.page.role != "content" or link.context):
                series.add(link.series_key)
            else:
                single.add((link.series_key, link.page_key))
    plan = RecrawlPlanner(source, load_pages(connection, source, series, single), utc_now())
    judged = [_judge(visit, result) for visit, result in results]
    for page, (visit, _) in zip(judged, results, strict=True):
        plan.record(page)
        if visit.alias:
            plan.record(visit.alias.copy())
    for page, (visit, result) in zip(judged, results, strict=True):
        if visit.links:
            plan.follow(page, visit.links, had_new_posts=result.new > 0)
        if _may_follow_news(visit, result):
            plan.step_back(page)
        if _runs_backwards(visit):
            plan.read_from_the_front(page, had_new_posts=result.new > 0)
    return plan


def _runs_backwards(visit: PageResult) -> bool:
    return visit.posts is not None and not visit.page.context and is_newest_first(visit.posts.posts)


def _may_follow_news(visit: PageResult, result: Stored) -> bool:
    """Whether the thread has grown to this page, or deletions have moved all its posts to the one before."""
    if visit.page.thread_key is None:
        return visit.was_absent and result.new > 0
    return visit.page.state == "missing" or (result.lost_posts and not result.duplicate + result.updated)


def _judge(visit: PageResult, result: Stored) -> PageState:
    page = visit.page.copy()
    if result.cut_short:
        page.state, page.etag, page.last_modified = "due", None, None
    elif result.refused:
        page.state, page.failures = "failed", page.failures + 1
        page.problem = "a post is larger than the database's max_allowed_packet"
    if result.thread_key is not None:
        page.host_id, page.thread_key = result.host_id, result.thread_key
    page.lost_posts |= result.lost_posts or (page.state == "missing" and page.thread_key is not None)
    if page.lost_posts:  # "not modified" would not show which of its posts are still there
        page.etag = page.last_modified = None
    return page


def make_starts_due(connection: Connection, source: Source, starts: list[Link]) -> list[PageState]:
    plan = RecrawlPlanner(source, load_pages(connection, source, {link.series_key for link in starts}), utc_now())
    for link in starts:
        plan.start(link)
    save_pages(connection, plan.changed.values())
    return list(plan.changed.values())
