"""Finding stored posts, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from webie.errors import InputError, LimitError
from webie.model import PostKind, Precision
from webie.opinion.matching import match, searching
from webie.opinion.query import Query, parse_query
from webie.opinion.snippets import Snippet, highlight, shorten
from webie.store import Store
from webie.store.posts.rows import in_site_zone
from webie.store.queries import PostFilter
from webie.store.schema import posts

MAX_HITS = 10_000
_SHOWN = ("id", "kind", "site", "board", "url", "author", "published", "sentiment", "gone_at")
_ROWS = select(*(posts.c[name] for name in (*_SHOWN, "title", "text", "utc_offset", "time_precision"))).where(
    posts.c.id.in_(bindparam("ids", expanding=True))
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    id: int  # of the row in `posts`
    kind: PostKind
    site: str
    board: str | None
    url: str | None
    author: str | None
    published: datetime | None  # in the site's zone
    precision: Precision | None
    sentiment: str | None
    gone_at: datetime | None  # when the site was seen to have removed it
    title: Snippet
    snippet: Snippet


@dataclass(frozen=True, slots=True)
class Results:
    total: int
    hits: list[Hit]


def search(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    limit: int = 20,
    offset: int = 0,
    oldest: bool = False,
    threads: bool = False,
) -> Results:
    """The exact number of matching posts, and one page of them, newest first unless `oldest`."""
    if limit < 0 or offset < 0:
        raise InputError("The limit and the offset cannot be negative.")
    if limit > MAX_HITS:
        raise LimitError(f"A search shows at most {MAX_HITS:,} posts at a time. Use an offset, or `webie export`.")
    parsed = parse_query(query)
    with searching(store) as index:
        matches = match(index, parsed, where, threads=threads)
        ids = matches.first_ids(offset + limit, oldest=oldest)[offset:]
        return Results(len(matches), read_hits(index.connection, ids, parsed))


def read_hits(connection: Connection, ids: Sequence[int], query: Query) -> list[Hit]:
    """These posts in this order, with the query's words marked."""
    by_id = {row["id"]: in_site_zone(row) for row in connection.execute(_ROWS, {"ids": ids}).mappings()} if ids else {}
    rows = [by_id[row_id] for row_id in ids if row_id in by_id]
    marked = highlight([row[name] or "" for row in rows for name in ("title", "text")], query)
    return [
        Hit(**{name: row[name] for name in _SHOWN}, precision=row["time_precision"], title=title, snippet=shorten(text))
        for row, title, text in zip(rows, marked[0::2], marked[1::2], strict=True)
    ]
