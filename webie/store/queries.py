"""Reading posts back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Self

from sqlalchemy import ColumnElement, RowMapping, Table, false, or_, select

from webie.model import Post, PostKind
from webie.store.bulk import chunks
from webie.store.database import Store
from webie.store.posts.rows import post_of
from webie.store.schema import hosts, posts

UNLABELLED = "unlabelled"  # among `sentiments`: the posts that have none
_PAGE = 2000


@dataclass(frozen=True, kw_only=True)
class PostFilter:
    """Which posts. An empty field takes all; `since` is included and `until` is not.

    A post with only a date is in any period that its day overlaps. With `midnight` it counts at 00:00 alone.
    """

    sites: Sequence[str] = ()
    boards: Sequence[str] = ()
    kinds: Sequence[PostKind] = ()
    sentiments: Sequence[str] = ()
    spam: bool | None = None  # False leaves adverts and campaigns out, and True gives only those
    since: datetime | None = None
    until: datetime | None = None
    midnight: bool = False
    undated: bool = False  # only the posts with no time, and so with no `since` or `until`

    @property
    def choices(self) -> dict[str, Sequence[object]]:
        """The stored values that are wanted, for each column that the filter narrows."""
        choices: dict[str, Sequence[object]] = {
            "site": self.sites,
            "board": self.boards,
            "kind": self.kinds,
            "sentiment": [None if label == UNLABELLED else label for label in self.sentiments],
            "spam": {None: (), True: [True], False: [False, None]}[self.spam],
        }
        return {name: wanted for name, wanted in choices.items() if wanted}

    def left_out(self) -> Self:
        """The posts that only their lack of a time keeps out."""
        return replace(self, since=None, until=None, undated=True)

    def part(self, start: datetime, end: datetime) -> Self:
        """One bar of the period's chart. Only the first reaches back, so that each post is in exactly one."""
        until = min(end, self.until or end)
        if self.since and start <= self.since:
            return replace(self, until=until)
        return replace(self, since=start, until=until, midnight=True)

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = [
            or_(posts.c[name].in_(wanted), posts.c[name].is_(None) if None in wanted else false())
            for name, wanted in self.choices.items()
        ]
        if self.since:
            conditions += self._from(self.since)
        if self.until:
            conditions.append(posts.c.published < self.until)
        return conditions + [posts.c.published.is_(None)] * self.undated

    def _from(self, since: datetime) -> list[ColumnElement[bool]]:
        inside = posts.c.published >= since
        if self.midnight or since.date() == date.min:
            return [inside]
        return [posts.c.published > since - timedelta(days=1), or_(inside, posts.c.time_precision == "day")]


def stream_rows(store: Store, table: Table, *conditions: ColumnElement[Any]) -> Iterator[RowMapping]:
    """Rows in the order stored, a few at a time, so that no transaction stays open while the caller works."""
    last = 0
    while True:
        with store.reading() as connection:
            query = select(table).where(table.c.id > last, *conditions).order_by(table.c.id).limit(_PAGE)
            rows = connection.execute(query).mappings().all()
        yield from rows
        if len(rows) < _PAGE:
            return
        last = rows[-1]["id"]


def rows_by_id(store: Store, ids: Sequence[int]) -> Iterator[RowMapping]:
    """The whole rows of those of these posts that are stored, in this order."""
    for some in chunks(ids, _PAGE // 2):
        found = {row["id"]: row for row in stream_rows(store, posts, posts.c.id.in_(list(some)))}
        yield from (found[post] for post in some if post in found)


def read_posts(store: Store, where: PostFilter | None = None) -> Iterator[Post]:
    """The stored posts, in the order stored."""
    return map(post_of, stream_rows(store, posts, *(where or PostFilter()).conditions()))


def read_thread(store: Store, row_id: int) -> list[RowMapping]:
    """The whole rows of the thread that one post is in: its topic or article, then the replies by time."""
    with store.reading() as connection:
        post = connection.execute(select(posts.c.host_id, posts.c.thread_key).where(posts.c.id == row_id)).first()
        if post is None:
            return []
        query = select(posts).where(posts.c.host_id == post.host_id, posts.c.thread_key == post.thread_key)
        ordered = query.order_by(posts.c.kind == "reply", posts.c.published, posts.c.floor, posts.c.id)
        return list(connection.execute(ordered).mappings())


def posts_seen_since(store: Store, sites: Collection[str], moment: datetime) -> Iterator[RowMapping]:
    of_sites = posts.c.host_id.in_(select(hosts.c.id).where(hosts.c.site.in_(sites)))
    with store.reading() as connection:
        row_ids = connection.execute(select(posts.c.id).where(of_sites, posts.c.last_seen >= moment)).scalars().all()
    return rows_by_id(store, sorted(row_ids))
