"""Deleting old threads, with all that was derived from them. It works in short transactions, beside a crawl."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import partial

import numpy as np
from sqlalchemy import Connection, delete, exists, func, select, update

from webie.opinion.fingerprints.shingles import fingerprints_of, numbers
from webie.opinion.indexer import unindex
from webie.opinion.spam import account_key
from webie.store import Store
from webie.store.bulk import chunks, select_in
from webie.store.posts.identity import thread_of
from webie.store.schema import posts, revisions
from webie.store.schema.events import brief_picks, event_threads, events
from webie.store.schema.knowledge import fact_reads, facts, ontologies
from webie.store.schema.opinion import sentiment_corrections
from webie.store.schema.topics import marks, repost_keys, reposts, risks, topics, unanswered_posts

_STEP, _AT_ONCE = 5000, 250  # posts in a transaction, and in a statement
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
        connection.execute(update(ontologies).values(generation=ontologies.c.generation + 1))
        for some in chunks(ids, _AT_ONCE):
            _delete_derived(connection, some)
            connection.execute(delete(posts).where(posts.c.id.in_(some)))
        # SQLite gives the highest ids out again, and those posts must show as new.
        highest = connection.scalar(select(func.max(posts.c.id))) or 0
        connection.execute(update(topics).where(topics.c.seen_post > highest).values(seen_post=highest))
    return len(ids)


def _delete_derived(connection: Connection, ids: Sequence[int]) -> None:
    """Some tables have no index on `post`. Their keys are worked out again, so that none is scanned."""
    rows = connection.execute(select(posts).where(posts.c.id.in_(ids))).mappings().all()
    texts = [row["text"] for row in rows]
    texts += connection.scalars(select(revisions.c.text).where(revisions.c.post.in_(ids)))
    threads = set(map(thread_of, rows))
    thinned = list(connection.scalars(select(event_threads.c.event).where(event_threads.c.thread.in_(threads))))
    hashes = {
        event_threads.c.thread: threads,
        unanswered_posts.c.account: set(map(account_key, rows)),
        repost_keys.c.shingle: set(numbers(b"".join(own.keys for own in fingerprints_of(texts) if own)).tolist()),
    }
    for column, keys in hashes.items():
        for some in chunks(sorted(keys)):  # without the sum, every pair of key and post would be looked up
            connection.execute(delete(column.table).where(column.in_(some), (column.table.c.post + 0).in_(ids)))
    owners = {risks.c.topic: topics.c.name, facts.c.ontology: ontologies.c.id, fact_reads.c.ontology: ontologies.c.id}
    for column, owner in owners.items():
        names = connection.scalars(select(owner)).all()
        connection.execute(delete(column.table).where(column.in_(names), column.table.c.post.in_(ids)))
    for column in (marks.c.post, revisions.c.post, reposts.c.post, reposts.c.original):
        connection.execute(delete(column.table).where(column.in_(ids)))
    is_empty = ~exists().where(event_threads.c.event == events.c.id)
    connection.execute(delete(events).where(events.c.id.in_(thinned), is_empty))
