"""Finding stored posts, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import get_args

from sqlalchemy import Connection, bindparam, select

from webie.errors import InputError, LimitError
from webie.model import PostKind, Precision, Sort
from webie.opinion.index import Index
from webie.opinion.matching import EVERYTHING, Matches, match, searching
from webie.opinion.query import Or, Query, parse_query
from webie.opinion.ranking import by_relevance, hottest_ids, query_words
from webie.opinion.segments import searched_text
from webie.opinion.snippets import Snippet, highlight, shorten
from webie.store import Store
from webie.store.posts.rows import in_site_zone
from webie.store.queries import PostFilter
from webie.store.schema import posts

MAX_HITS = 10_000
_NEAR_SHOWN = 10
_SHOWN = ("id", "kind", "site", "board", "url", "author", "published", "sentiment", "gone_at")
_ROWS = select(*(posts.c[name] for name in (*_SHOWN, "title", "text", "quoted", "utc_offset", "time_precision"))).where(
    posts.c.id.in_(bindparam("ids", expanding=True))
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A post as a list shows it."""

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
    """One page of what a search found."""

    total: int
    hits: list[Hit]
    near: list[Hit] = field(default_factory=list)  # the nearest posts, where none matches exactly
    coarse: bool = False  # by relevance, posts before the newest million were ranked by whole words alone


def search(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    sort: Sort = "newest",
    limit: int = 20,
    offset: int = 0,
    oldest: bool = False,
    threads: bool = False,
) -> Results:
    """The number of matching posts, and one page of them. Only `sort="relevance"` counts near matches too."""
    if sort not in get_args(Sort):
        raise InputError(f"Posts cannot be sorted by '{sort}'. Choose from {', '.join(get_args(Sort))}.", field="sort")
    parsed = parse_query(query)
    with searching(store) as index:
        order: Sort = "oldest" if oldest else sort
        matches = match(index, EVERYTHING if order == "relevance" else parsed, where, threads=threads)
        results = page_of(index, matches, parsed, order, limit, offset, threads=threads)
        if results.total or not limit or order == "relevance":
            return results
        near = page_of(index, match(index, EVERYTHING, where), parsed, "relevance", min(limit, _NEAR_SHOWN), 0)
        return Results(0, [], near.hits, near.coarse)


def page_of(
    index: Index, matches: Matches, query: Query, sort: Sort, limit: int, offset: int, *, threads: bool = False
) -> Results:
    """A page of these posts. By relevance, of those among them that match the query or nearly do."""
    if limit < 0 or offset < 0:
        raise InputError("The limit and the offset cannot be negative.")
    if limit > MAX_HITS:
        raise LimitError(f"A search shows at most {MAX_HITS:,} posts at a time. Use an offset, or `webie export`.")
    if sort == "relevance":
        ranking = by_relevance(index, query, matches, threads=threads)
        hits = read_hits(index.connection, ranking.best_ids(offset + limit)[offset:], Or((query, *query_words(query))))
        return Results(len(ranking.matches), hits, coarse=ranking.coarse)
    if sort == "hottest":
        ids = hottest_ids(index, matches, offset + limit)
    else:
        ids = matches.first_ids(offset + limit, oldest=sort == "oldest")
    return Results(len(matches), read_hits(index.connection, ids[offset:], query))


def read_hits(connection: Connection, ids: Sequence[int], query: Query) -> list[Hit]:
    """These posts in this order, with the query's words marked."""
    by_id = {row["id"]: in_site_zone(row) for row in connection.execute(_ROWS, {"ids": ids}).mappings()} if ids else {}
    rows = [by_id[row_id] for row_id in ids if row_id in by_id]
    marked = highlight([field or "" for row in rows for field in (row["title"], searched_text(row))], query)
    return [
        Hit(**{name: row[name] for name in _SHOWN}, precision=row["time_precision"], title=title, snippet=shorten(text))
        for row, title, text in zip(rows, marked[0::2], marked[1::2], strict=True)
    ]
