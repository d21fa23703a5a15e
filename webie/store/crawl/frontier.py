"""The pages that a crawl has done and has still to do. The store is the crawl's only memory."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Connection, RowMapping, and_, bindparam, or_, select, update

from webie.store.bulk import chunks, insert_rows
from webie.store.crawl.labels import free_label
from webie.store.posts.identity import key_of
from webie.store.schema import pages, sources, utc_now

# A held page is older than the date limit. A missing one is gone from the site. A failed one is tried again.
State = Literal["due", "done", "held", "missing", "failed"]
NOT_FOUND = "not-found"  # the cause of a missing page
DEAD_LINK = "dead-links"  # and of one that was newly listed, for as long as that may be more than a slip of the site
PROMPT_RETRIES = 3  # visits in a row; after those, a failed page is tried once a day, and a missing one once more
TRUST_IN_ABSENCE = timedelta(hours=6)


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
    cause: str | None = None  # of `problem`; None for one that is no trouble
    headline: str | None = None  # that a list gave to a file, which may have none of its own
    title_key: int | None = None  # of the title that it last showed; None if it was never read
    layout_key: int | None = None  # of the <template> that read it
    is_stale: bool = False  # that has changed since

    def copy(self) -> "PageState":
        twin = object.__new__(PageState)  # five times as fast as naming each field
        twin.__dict__ = vars(self).copy()
        return twin

    def was_tried_since(self, moment: datetime) -> bool:
        return self.fetched_at is not None and self.fetched_at >= moment

    @property
    def is_unread_thread(self) -> bool:
        """Whether it is the first page of an article or a thread, and has never been read."""
        return self.role == "content" and self.title_key is None and (self.number or 0) <= 1 and not self.context


@dataclass(eq=False)
class Source:
    """The frontier of one start (a whole site, a board or a thread), during one visit."""

    id: int
    started: datetime
    since: datetime | None = None
    full: bool = False
    is_new: bool = False
    site: str = ""  # its label
    rereading_since: datetime = field(default_factory=utc_now)  # a full crawl or a reread may take several runs
    start_key: int | None = None  # of the page that the visit fetched first
    lists_read: set[int] = field(default_factory=set)
    requested: set[int] = field(default_factory=set)  # pages that are asked for and not yet committed
    has_skipped_boards: bool = False
    unexplained: set[int] = field(default_factory=set)  # boards that have changed, in no thread found so far


_IS_LISTED = pages.c.role.in_(["content", "list"])  # and no feed or probe, which need not be there
IS_OWED = pages.c.state == "failed", _IS_LISTED, pages.c.cause.is_not(None)  # counts against the site's health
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
    place: str | None,
    since: datetime | None,
    full: bool,
    reread: timedelta | None,
) -> Source:
    """Begin a run, and make due what earlier runs left undone. `about` fills the row of `sources`."""
    now, key = utc_now(), key_of(name)
    query = select(sources.c.id, sources.c.full_since).where(sources.c.source_key == key)
    known = connection.execute(query).first()
    if place:  # in this transaction, so that two sites that open together do not both take the host's name
        about = about | {"site": free_label(connection, about, place)}
    insert_rows(connection, sources, [{"source_key": key, **about}], update=list(about))
    row = known or connection.execute(query).one()
    source = Source(row.id, now, since, full, is_new=known is None, site=about["site"])
    source.rereading_since = row.full_since or now
    if (full or reread) and not row.full_since:
        connection.execute(update(sources).where(sources.c.id == row.id).values(full_since=now))
    if reread:
        recent = select(pages.c.series_key).where(pages.c.source_id == row.id, pages.c.last_post >= now - reread)
        for some in chunks(connection.execute(recent.distinct()).scalars().all()):
            make_due(
                connection, source, pages.c.series_key.in_(some), pages.c.state == "done", pages.c.role == "content"
            )
    _retry(connection, source, now)
    make_due(connection, source, pages.c.state == "held", *([pages.c.held_at >= since] if since else []))
    return source


def _retry(connection: Connection, source: Source, now: datetime) -> None:
    is_prompt, is_failed = pages.c.failures < PROMPT_RETRIES, pages.c.state == "failed"
    is_last_try = and_(pages.c.failures == PROMPT_RETRIES, pages.c.fetched_at < now - TRUST_IN_ABSENCE)
    is_doubted = pages.c.state == "missing", pages.c.cause.in_([NOT_FOUND, DEAD_LINK]), _IS_LISTED
    make_due(connection, source, *is_doubted, or_(is_prompt, is_last_try))
    # One page for each cause shows whether the site answers again.
    causes = select(pages.c.cause).where(pages.c.source_id == source.id, *IS_OWED).distinct()
    for cause in connection.execute(causes).scalars().all():
        [page] = find_pages(connection, source, *IS_OWED, pages.c.cause == cause, limit=1, order=pages.c.failures)
        make_due(connection, source, pages.c.series_key == page.series_key, pages.c.page_key == page.page_key)
    make_due(connection, source, is_failed, or_(is_prompt, pages.c.fetched_at < now - timedelta(days=1)))


def make_failed_due(connection: Connection, source: Source) -> None:
    make_due(connection, source, pages.c.state == "failed", pages.c.fetched_at < source.started)


def make_unread_due(connection: Connection, source: Source) -> None:
    """At the end of a full crawl: the pages that nothing links to any more."""
    unread = pages.c.state.in_(["done", "missing", "failed"]), pages.c.fetched_at < source.rereading_since
    recent = [pages.c.last_post >= source.since] if source.since else []
    make_due(connection, source, *unread, *recent, pages.c.role == "content")


def make_due(connection: Connection, source: Source, *conditions: ColumnElement[bool]) -> None:
    connection.execute(update(pages).where(pages.c.source_id == source.id, *conditions).values(state="due"))


def remembered_site(connection: Connection, start_url: str) -> RowMapping | None:
    """The row of `sources` with the label, template and install that this start was last read with."""
    query = select(sources).where(sources.c.start_url == start_url)
    return connection.execute(query.order_by(sources.c.id.desc())).mappings().first()


def find_pages(
    connection: Connection,
    source: Source,
    *conditions: ColumnElement[bool],
    limit: int | None = None,
    order: ColumnElement[int] = pages.c.priority,
) -> list[PageState]:
    query = select(pages).where(pages.c.source_id == source.id, *conditions).order_by(order).limit(limit)
    return [PageState(**row) for row in connection.execute(query).mappings()]


def due_pages(connection: Connection, source: Source, limit: int) -> list[PageState]:
    return find_pages(connection, source, pages.c.state == "due", limit=limit)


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
