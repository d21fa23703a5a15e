"""The pages that a crawl has done and has still to do. The store is the crawl's only memory."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Connection, RowMapping, bindparam, or_, select, update

from webie.store.bulk import chunks, insert_rows
from webie.store.posts.identity import key_of
from webie.store.schema import pages, posts, sources, utc_now

# A held page is older than the date limit. A missing one is gone from the site. A failed one is tried again.
State = Literal["due", "done", "held", "missing", "failed"]
_PROMPT_RETRIES = 3  # runs in a row; after those, a page that keeps failing is tried once a day


@dataclass(kw_only=True)
class PageState:
    """A row of `pages`."""

    source_id: int
    series_key: int
    page_key: int
    url: str
    role: str
    number: int | None = None
    state: State = "due"
    priority: int = 0
    context: str | None = None  # the route of a comment endpoint, which its URL does not give
    reply_count: int | None = None
    last_post: datetime | None = None
    held_at: datetime | None = None  # the newest time that the date limit left out
    fetched_at: datetime | None = None
    failures: int = 0
    problem: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    host_id: int | None = None
    thread_key: int | None = None
    takes_replies: bool = False
    lost_posts: bool = False

    def copy(self) -> "PageState":
        return PageState(**vars(self))


@dataclass(eq=False)
class Source:
    """One run over one start: a whole site, a board or a thread."""

    id: int
    started: datetime  # a full crawl that was cut short goes on from its own start
    since: datetime | None = None
    full: bool = False
    is_new: bool = False
    rereading_since: datetime = field(default_factory=utc_now)  # a reread may take several runs
    lists_read: set[int] = field(default_factory=set)


_CHANGING = [part.name for part in fields(PageState)][3:]
_IN_SERIES = pages.c.source_id == bindparam("source"), pages.c.series_key.in_(bindparam("series", expanding=True))
_WHOLE_SERIES = select(pages).where(*_IN_SERIES)
# "+ 0" keeps the second list out of the index: MySQL would multiply the two, give up, and scan the whole source.
_SOME_PAGES = select(pages).where(*_IN_SERIES, (pages.c.page_key + 0).in_(bindparam("pages", expanding=True)))


def open_source(
    connection: Connection,
    *,
    name: str,
    about: dict[str, str],
    since: datetime | None,
    full: bool,
    reread: timedelta | None,
) -> Source:
    """Begin a run, and make due what earlier runs left undone. `about` fills the row of `sources`."""
    now, key = utc_now(), key_of(name)
    query = select(sources.c.id, sources.c.full_since).where(sources.c.source_key == key)
    known = connection.execute(query).first()
    insert_rows(connection, sources, [{"source_key": key, **about}], update=list(about))
    row = known or connection.execute(query).one()
    source = Source(row.id, (full and row.full_since) or now, since, full, is_new=known is None)
    source.rereading_since = row.full_since or now
    if (full or reread) and not row.full_since:
        connection.execute(update(sources).where(sources.c.id == row.id).values(full_since=now))
    if reread:
        recent = select(pages.c.series_key).where(pages.c.source_id == row.id, pages.c.last_post >= now - reread)
        for some in chunks(connection.execute(recent.distinct()).scalars().all()):
            _make_due(
                connection, source, pages.c.series_key.in_(some), pages.c.state == "done", pages.c.role == "content"
            )
    rested = or_(pages.c.failures < _PROMPT_RETRIES, pages.c.fetched_at < now - timedelta(days=1))
    _make_due(connection, source, pages.c.state == "failed", rested)
    _make_due(connection, source, pages.c.state == "held", *([pages.c.held_at >= since] if since else []))
    return source


def make_unread_due(connection: Connection, source: Source) -> None:
    """At the end of a full crawl: the pages that nothing links to any more."""
    unread = pages.c.state.in_(["done", "missing", "failed"]), pages.c.fetched_at < source.started
    recent = [pages.c.last_post >= source.since] if source.since else []
    _make_due(connection, source, *unread, *recent, pages.c.role == "content")


def _make_due(connection: Connection, source: Source, *conditions: ColumnElement[bool]) -> None:
    connection.execute(update(pages).where(pages.c.source_id == source.id, *conditions).values(state="due"))


def remembered_site(connection: Connection, start_url: str) -> tuple[str, str] | None:
    """The template and install that this start was last read with."""
    query = select(sources.c.template, sources.c.base).where(sources.c.start_url == start_url)
    row = connection.execute(query.order_by(sources.c.id.desc())).first()
    return (row.template, row.base) if row else None


def due_pages(connection: Connection, source: Source, limit: int) -> list[PageState]:
    query = select(pages).where(pages.c.source_id == source.id, pages.c.state == "due")
    return [PageState(**row) for row in connection.execute(query.order_by(pages.c.priority).limit(limit)).mappings()]


def load_pages(
    connection: Connection, source: Source, series: Collection[int], single: Iterable[tuple[int, int]] = ()
) -> list[PageState]:
    """Every page of these series, and these single pages, given as (series, page)."""
    rows: list[RowMapping] = []
    for some in chunks(list(series)):
        rows += connection.execute(_WHOLE_SERIES, {"source": source.id, "series": some}).mappings().all()
    for keys in chunks([key for key in single if key[0] not in series], 500):
        values = {"source": source.id, "series": list({key[0] for key in keys}), "pages": [key[1] for key in keys]}
        rows += connection.execute(_SOME_PAGES, values).mappings().all()
    return [PageState(**row) for row in rows]


def save_pages(connection: Connection, states: Iterable[PageState]) -> None:
    ordered = sorted(states, key=lambda page: (page.source_id, page.series_key, page.page_key))
    insert_rows(connection, pages, list(map(vars, ordered)), update=_CHANGING)


def close_source(connection: Connection, source: Source) -> int:
    """End a run that left nothing due. Marks the posts that are gone from the site, and returns their number."""
    connection.execute(update(sources).where(sources.c.id == source.id).values(full_since=None))
    losing = select(pages.c.series_key).where(pages.c.source_id == source.id, pages.c.lost_posts == True)  # noqa: E712
    by_series: dict[int, list[PageState]] = {}
    for page in load_pages(connection, source, set(connection.execute(losing).scalars())):
        by_series.setdefault(page.series_key, []).append(page)
    gone = 0
    for series in by_series.values():
        # Until the whole thread is read again, a post that left its page may only have moved to another.
        if all(page.state == "missing" or _is_read_since(page, source.rereading_since) for page in series):
            losers = [page for page in series if page.lost_posts]
            gone += sum(_mark_gone(connection, page, source) for page in losers)
            for page in losers:
                page.lost_posts = False
            save_pages(connection, losers)
    return gone


def _is_read_since(page: PageState, moment: datetime) -> bool:
    return page.state == "done" and page.fetched_at is not None and page.fetched_at >= moment


def _mark_gone(connection: Connection, page: PageState, source: Source) -> int:
    on_page = posts.c.host_id == page.host_id, posts.c.thread_key == page.thread_key, posts.c.page_key == page.page_key
    unseen = posts.c.last_seen < source.rereading_since, posts.c.gone_at.is_(None)
    return connection.execute(update(posts).where(*on_page, *unseen).values(gone_at=page.fetched_at)).rowcount
