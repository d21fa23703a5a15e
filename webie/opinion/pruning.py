"""Deleting old threads, with all that was derived from them. It works in short transactions, beside a crawl."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select, update

from webie.opinion.indexer import unindex
from webie.store import Store
from webie.store.bulk import chunks, select_in
from webie.store.schema import metadata, posts
from webie.store.schema.events import brief_picks, event_threads, events
from webie.store.schema.knowledge import ontologies
from webie.store.schema.opinion import sentiment_corrections
from webie.store.schema.topics import marks, reposts, topics

_STEP = 20_000  # rows in a transaction
_TIME = func.coalesce(posts.c.published, posts.c.first_seen)
# What the user has judged stays: it is her own work, and the models learn from it.
_IS_JUDGED = (
    exists().where(marks.c.post == posts.c.id, marks.c.mark != "read")
    | exists().where(sentiment_corrections.c.post == posts.c.id)
    | exists().where(brief_picks.c.kind == "post", brief_picks.c.id == posts.c.id)
)


def prune(store: Store, before: datetime, *, sites: Sequence[str] = (), dry_run: bool = False) -> int:
    """Delete the threads with no post since `before`, but for those that the user has judged. Gives the posts deleted.

    A post with no time counts from when it was first seen.
    """
    is_old = posts.c.published < before, posts.c.published.is_(None) & (posts.c.first_seen < before)
    old, count = array("q"), 0
    with store.reading() as connection:
        for condition in is_old:  # apart, so that each follows the index of times
            query = select(posts.c.id).where(condition, *([posts.c.site.in_(sites)] if sites else []))
            old.extend(connection.scalars(query, execution_options={"yield_per": _STEP}))
    np.frombuffer(old, np.int64).sort()
    for among in chunks(old, _STEP):
        if dry_run:
            with store.reading() as connection:
                count += len(_old_posts(connection, before, among))
        else:
            count += store.write(partial(_delete_posts, store, before=before, among=among))
    if not dry_run:
        _delete_derived(store)
    return count


def _old_posts(connection: Connection, before: datetime, among: Sequence[int]) -> list[int]:
    threads: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    old = select(posts.c.host_id, posts.c.thread_key, posts.c.id).where(before > _TIME)
    for host, thread, post in select_in(connection, old, posts.c.id, among):
        threads[host][thread].append(post)
    for host, own in threads.items():
        kept = select(posts.c.thread_key).where(posts.c.host_id == host, (before <= _TIME) | _IS_JUDGED).distinct()
        for (thread,) in list(select_in(connection, kept, posts.c.thread_key, list(own))):
            del own[thread]
    return sorted(post for own in threads.values() for ids in own.values() for post in ids)


def _delete_posts(store: Store, connection: Connection, before: datetime, among: Sequence[int]) -> int:
    if ids := _old_posts(connection, before, among):
        unindex(store, connection, ids)
        for some in chunks(ids):
            connection.execute(delete(posts).where(posts.c.id.in_(some)))
            connection.execute(delete(reposts).where(reposts.c.original.in_(some)))
        # SQLite gives the highest ids out again, and those posts must show as new.
        highest = connection.scalar(select(func.max(posts.c.id))) or 0
        connection.execute(update(topics).where(topics.c.seen_post > highest).values(seen_post=highest))
    return len(ids)


def _delete_derived(store: Store) -> None:
    for table in metadata.tables.values():
        if "post" in table.c:
            _delete_where(store, table, ~exists().where(posts.c.id == table.c.post))
    is_empty = ~exists().where(event_threads.c.event == events.c.id)
    _delete_where(store, events, events.c.story.is_not(None) & events.c.merged_into.is_(None) & is_empty)
    store.write(
        lambda connection: connection.execute(update(ontologies).values(generation=ontologies.c.generation + 1))
    )


def _delete_where(store: Store, table: Table, condition: ColumnElement[bool]) -> None:
    """A stretch of the primary key at a time, since some of these tables have no index on `post`."""
    key, rest = next(iter(table.primary_key)), list[ColumnElement[bool]]()
    while True:
        with store.reading() as connection:
            end = connection.scalar(select(key).where(*rest).order_by(key).offset(_STEP).limit(1))
        with store.writing() as connection:
            connection.execute(delete(table).where(*rest, condition, *([] if end is None else [key <= end])))
        if end is None:
            return
        rest = [key > end]
