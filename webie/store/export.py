"""Stored posts and records as plain rows, for files."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement

from webie.model import Post
from webie.store.bulk import Row
from webie.store.database import Store
from webie.store.posts.rows import post_of
from webie.store.queries import PostFilter, stream_rows
from webie.store.schema import records

_OWN = [part.name for part in fields(Post)]
_TIMES = ("first_seen", "last_seen", "gone_at")
POST_COLUMNS = [*_OWN, "sentiment", *_TIMES]
TIME_COLUMNS = ("published", *_TIMES)
RECORD_COLUMNS = ["site", "url", "kind", "domain", "title", "data", "first_seen", "last_seen"]


def post_record(row: Mapping[Any, Any]) -> Row:
    """A whole row of `posts` under `Post`'s names, with ISO times; `published` is in the site's zone."""
    post = post_of(row)
    record = {name: getattr(post, name) for name in _OWN}
    record["published"] = post.published and post.published.isoformat()
    record["sentiment"] = row["sentiment"]
    return record | {name: row[name] and row[name].isoformat() for name in _TIMES}


def stored_records(store: Store, where: PostFilter) -> Iterator[Row]:
    """The tables and notices that crawls found. Their time is when they were first seen."""
    conditions: list[ColumnElement[bool]] = [records.c.site.in_(where.sites)] if where.sites else []
    conditions += [records.c.first_seen >= where.since] if where.since else []
    conditions += [records.c.first_seen < where.until] if where.until else []
    for row in stream_rows(store, records, *conditions):
        yield {name: row[name] for name in RECORD_COLUMNS} | {"data": json.loads(row["data"])}
