"""The balance of a frontier: which listed pages are not stored, and which stored posts are really gone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import ColumnElement, Connection, case, exists, func, literal, or_, select, update

from webie.model import SiteWarning
from webie.store.bulk import chunks, select_in
from webie.store.crawl.frontier import (
    DEAD_LINK,
    IS_OWED,
    NOT_FOUND,
    PROMPT_RETRIES,
    PageState,
    Source,
    find_pages,
    load_pages,
    save_pages,
)
from webie.store.crawl.health import NEXT_STEPS, Cause
from webie.store.schema import pages, posts, sources, utc_now

_MASS_LOSS = 5  # threads; from here on, losing posts from most of those read is taken for an outage
_LONGEST_OUTAGE = timedelta(days=1)  # a mass loss that lasts longer, while other pages answer, is real
# One such page in so many is no post: a view that the site does not want crawled, or a link that only looks like one.
_TOLERATED = {"robots": 10, "no-content": 20}
_THREADS_FOR_A_DEAD_LINK = 10  # that arrive in one visit, and so excuse it at once
_THREADS_AT_A_TIME = 500


def missing_pages(connection: Connection, source: Source, *, has_new_posts: bool) -> list[SiteWarning]:
    """A warning for each cause for which pages are not stored, the commonest first.

    A few odd pages are tolerated, but only beside new posts: else a site could lose all its new ones, a few at a time.
    """
    own = pages.c.source_id == source.id
    failed = own, *IS_OWED
    is_settled = or_(pages.c.cause == "robots", pages.c.failures >= PROMPT_RETRIES, literal(source.is_new))
    counts = select(pages.c.cause, func.count(), func.count(case((is_settled & pages.c.thread_key.is_(None), 1))))
    warnings = []
    for cause, count, settled in connection.execute(counts.where(*failed).group_by(pages.c.cause)).all():
        these = *failed, pages.c.cause == cause
        is_read = pages.c.state.in_(["done", "held"]), pages.c.fetched_at.is_not(None)
        done = select(pages.c.page_key).where(own, *is_read)
        enough_done = done.offset(count * _TOLERATED.get(cause, 0)).limit(1)
        if has_new_posts and cause in _TOLERATED and settled == count and connection.execute(enough_done).first():
            connection.execute(update(pages).where(*these).values(cause=None, failures=PROMPT_RETRIES))
            continue
        [page] = find_pages(connection, source, *these, limit=1)
        problem = (page.problem or "").rstrip(".")
        message = f"{count} pages are missing, such as {page.url}: {problem}. {NEXT_STEPS[cause]}"
        warnings.append(SiteWarning(cause, count, page.url, message))
    return sorted(warnings, key=lambda warning: -warning.count)


def has_held_posts(connection: Connection, source: Source) -> bool:
    """Whether the site has posts that are older than the date limit, and so not stored."""
    return bool(find_pages(connection, source, pages.c.state == "held", pages.c.role == "content", limit=1))


def gaps_in_lists(connection: Connection, source: Source, absent: list[PageState]) -> list[PageState]:
    """Those of these pages that a later page of their list follows. The others may only lie past its end."""
    known = load_pages(connection, source, {page.series_key for page in absent})
    last = {page.series_key: page.number or 0 for page in sorted(known, key=lambda x: x.number or 0) if page.title_key}
    return [page for page in absent if 1 < (page.number or 0) < last.get(page.series_key, 0)]


def judge_dead_links(connection: Connection, source: Source, listed: Container[int] | None, arrived: int) -> int:
    """Fail the newly listed posts that are not found, unless there is only one. Returns how many are new failures.

    A dead link is excused when it has left the lists, or when new threads arrive and it has had its retries. A later
    page is also excused if its thread lacks no reply. `listed` is None if the visit has not seen every list.
    """
    is_dead = pages.c.cause == DEAD_LINK
    dead = [page for x in ("missing", "failed") for page in find_pages(connection, source, is_dead, pages.c.state == x)]
    paged = {page.series_key for page in dead if (page.number or 0) > 1}
    whole = paged - {known[0].series_key for known, short in _shortfalls(connection, source, paged) if short > 0}
    are_few = arrived >= _THREADS_FOR_A_DEAD_LINK * sum(page.series_key not in whole for page in dead)
    for page in dead:
        is_unowed = page.series_key in whole or (listed is not None and page.series_key not in listed)
        if are_few or is_unowed or (arrived and page.failures >= PROMPT_RETRIES):
            page.cause = NOT_FOUND
    is_trouble = sum(page.cause == DEAD_LINK for page in dead) > 1
    for page in dead:
        page.state = "failed" if is_trouble and page.cause == DEAD_LINK else "missing"
    save_pages(connection, dead)
    return sum(page.state == "failed" and page.failures == 1 and page.was_tried_since(source.started) for page in dead)


def slidden_pages(connection: Connection, source: Source, series: Collection[int]) -> list[list[PageState]]:
    """For each thread that gave fewer replies than its row counts, the pages that were read before its last.

    A deletion between two requests moves a post to such a page. The likeliest threads come first: a site that counts
    in a way of its own is short by the same number in most threads.
    """
    found = []
    shortfalls: Counter[int] = Counter()
    for known, shortfall in _shortfalls(connection, source, series):
        shortfalls[shortfall] += 1
        tried = [page for page in known if page.was_tried_since(source.started)]
        last_done = [page for page in known if page.state == "done"][-1:]
        is_read = all(page.state in ("done", "missing") for page in known) and all(x in tried for x in last_done)
        if is_read and shortfall > 0 and (passed := [page for page in tried[:-1] if page.state == "done"]):
            found.append((shortfall, passed))
    usual = max(shortfalls, key=shortfalls.__getitem__, default=0)
    return [passed for _, passed in sorted(found, key=lambda each: (each[0] == usual, each[0], len(each[1])))]


def _shortfalls(
    connection: Connection, source: Source, series: Collection[int]
) -> Iterator[tuple[list[PageState], int]]:
    """The pages of each thread whose row counts replies, and how many of those are not stored."""
    thread = posts.c.host_id, posts.c.thread_key
    for some in chunks(list(series), _THREADS_AT_A_TIME):
        threads = defaultdict(list)
        for page in sorted(load_pages(connection, source, some), key=lambda page: page.number or 0):
            threads[page.series_key].append(page)
        counted = [known for known in threads.values() if known[0].reply_count and known[0].thread_key is not None]
        there = posts.c.host_id.in_({known[0].host_id for known in counted}), posts.c.gone_at.is_(None)
        counting = select(*thread, func.count()).where(*there).group_by(*thread)
        rows = select_in(connection, counting, posts.c.thread_key, {known[0].thread_key for known in counted})
        counts = {(host, key): count for host, key, count in rows}
        for known in counted:
            first = known[0]
            yield known, (first.reply_count or 0) + 1 - counts.get((first.host_id, first.thread_key), 0)


def make_pages_due(connection: Connection, threads: Iterable[list[PageState]]) -> None:
    save_pages(connection, (replace(page, state="due") for known in threads for page in known))


def canary_pages(connection: Connection, source: Source, *, endpoints: bool) -> list[PageState]:
    """A few pages that gave posts. If these fail too, the site is out, and nothing has been deleted."""
    kind = pages.c.context.is_not(None) if endpoints else pages.c.context.is_(None)
    for state in ("done", "failed"):
        some = partial(find_pages, connection, source, kind, pages.c.thread_key.is_not(None), pages.c.state == state)
        # Not the newest alone, which may be a wave of spam that was deleted together.
        if newest := some(limit=2):
            return newest + some(limit=1, order=pages.c.priority.desc())
    return []


def mark_failed(
    connection: Connection, source: Source, doubted: Iterable[PageState], cause: Cause, problem: str | None = None
) -> None:
    """These pages gave nothing, and the cause has proved to lie with the site: they are not believed to be gone."""
    failures = {(page.series_key, page.page_key): page.failures for page in doubted}
    loaded = load_pages(connection, source, (), failures)
    found = [page for page in loaded if page.state in ("missing", "failed")]
    for page in found:
        page.state, page.cause, page.problem = "failed", cause, problem or page.problem
        page.failures = failures.get((page.series_key, page.page_key), page.failures)
    save_pages(connection, found)


def close_source(connection: Connection, source: Source) -> int:
    """End a visit that left nothing due. Marks the posts that are gone from the site, and returns their number."""
    is_this = sources.c.id == source.id
    connection.execute(update(sources).where(is_this).values(full_since=None))
    settled = _settled_losses(connection, source)
    losers = [page for page in settled if connection.scalar(select(exists().where(*_unseen(page, source))))]
    is_outage = bool(losers) and _is_outage(connection, source, losers)
    gone = 0
    for page in settled:
        page.lost_posts = False
    for page in losers:
        if is_outage:
            page.state, page.cause, page.lost_posts = "failed", "vanished", True
            page.failures, page.problem = max(page.failures, 1), page.problem or "some of its posts are no longer there"
            continue
        gone += connection.execute(update(posts).where(*_unseen(page, source)).values(gone_at=page.fetched_at)).rowcount
        if page.state == "done":  # the next visit looks once more, in case that was a fault of the site
            page.state = "due"
    save_pages(connection, settled)
    if not _has_doubted_losses(connection, source):  # the next outage gets its own day
        connection.execute(update(sources).where(is_this).values(outage_since=None))
    return gone


def _settled_losses(connection: Connection, source: Source) -> list[PageState]:
    """The pages that lost posts, of threads that were read whole. In any other, a post may only have moved."""
    losing = select(pages.c.series_key).where(pages.c.source_id == source.id, pages.c.lost_posts == True)  # noqa: E712
    known = load_pages(connection, source, set(connection.execute(losing).scalars()))
    unread = {page.series_key for page in known if not _is_settled(page, source.rereading_since)}
    return [page for page in known if page.lost_posts and page.series_key not in unread]


def _is_settled(page: PageState, since: datetime) -> bool:
    return page.state == "missing" or (page.state == "done" and (page.fetched_at or since) >= since)


def _unseen(page: PageState, source: Source) -> tuple[ColumnElement[bool], ...]:
    on_page = posts.c.host_id == page.host_id, posts.c.thread_key == page.thread_key, posts.c.page_key == page.page_key
    return *on_page, posts.c.last_seen < source.rereading_since, posts.c.gone_at.is_(None)


def _has_doubted_losses(connection: Connection, source: Source) -> bool:
    doubted = pages.c.state == "failed", pages.c.cause == "vanished", pages.c.lost_posts
    return bool(find_pages(connection, source, *doubted, limit=1))


def _is_outage(connection: Connection, source: Source, losers: list[PageState]) -> bool:
    now, is_this, own = utc_now(), sources.c.id == source.id, pages.c.source_id == source.id
    since = connection.execute(select(sources.c.outage_since).where(is_this)).scalar()
    if since and now - since >= _LONGEST_OUTAGE:
        return False
    is_outage = _has_doubted_losses(connection, source)
    if not is_outage and (threads := len({page.series_key for page in losers})) >= _MASS_LOSS:
        read = pages.c.fetched_at >= source.rereading_since, pages.c.thread_key.is_not(None)
        query = select(func.count(pages.c.series_key.distinct())).where(own, *read)
        is_outage = 2 * threads > connection.execute(query).scalar_one()
    if is_outage and not since:
        connection.execute(update(sources).where(is_this).values(outage_since=now))
    return is_outage
