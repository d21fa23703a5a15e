"""The rows of an export, each with what the analysis says of it.

The analysis is imported only when there is work for it, since it takes longer to load than a small export takes.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sqlalchemy import exists, false, func, select

from webie.errors import StoreError
from webie.opinion.event_threads import events_of
from webie.store import Store
from webie.store.bulk import Row, batches
from webie.store.queries import PostFilter, rows_by_id, stream_rows
from webie.store.schema import posts
from webie.store.schema.events import event_threads

logger = logging.getLogger("webie")
_PAGE = 1000
_SCANNED = 200_000  # posts; among more, the index finds a filter's sooner than the database does
_openings = posts.alias()
_IN_QUEUED_THREAD = (
    event_threads.c.event.is_(None),
    _openings.c.id == event_threads.c.post,
    posts.c.host_id == _openings.c.host_id,
    posts.c.thread_key == _openings.c.thread_key,
)


def select_rows(
    store: Store,
    query: str,
    where: PostFilter | None,
    *,
    threads: bool,
    topic: str | None,
    event: int | None = None,
    ids: Sequence[int] | None = None,
) -> tuple[Iterator[Row], list[str]]:
    """The matching rows of `posts`, and the names of the columns of analysis that they have."""
    where = where or PostFilter()
    analyse_new_posts(store, where if ids is None else PostFilter())
    if ids is None and (
        query or where.sentiments or topic is not None or event is not None or _spares_scan(store, where)
    ):
        ids = matching_ids(store, query, where, threads, topic, event)
    return read_rows(store, where, ids, topic), ["event", "story", "spam", *["risk"] * (topic is not None)]


def _spares_scan(store: Store, where: PostFilter) -> bool:
    """Whether the index is worth loading for this filter, and needs no catching up."""
    with store.reading() as connection:
        if where == PostFilter() or (connection.scalar(select(func.max(posts.c.id))) or 0) <= _SCANNED:
            return False
    from webie.opinion.indexer import pending_count

    return not pending_count(store)


def analyse_new_posts(store: Store, where: PostFilter, progress: Callable[[int, int], None] | None = None) -> None:
    """Only if one that the filter may choose lacks its labels or its event."""
    chosen = exists().where(*replace(where, sentiments=(), spam=None).conditions())
    with store.reading() as connection:
        if not connection.scalar(select(chosen.where(posts.c.analysed == false()) | chosen.where(*_IN_QUEUED_THREAD))):
            return
    from webie.opinion.events import catch_up_events

    try:
        catch_up_events(store, progress)
    except StoreError as error:  # a store that may only be read can still be exported
        logger.warning("New posts are exported without an event. %s", error)


def matching_ids(
    store: Store, query: str, where: PostFilter, threads: bool, topic: str | None, event: int | None
) -> Sequence[int]:
    from webie.opinion.events import event_matches
    from webie.opinion.matching import match, searching
    from webie.opinion.query import parse_query
    from webie.opinion.subsets import in_both
    from webie.opinion.topics import list_topics

    saved = [] if topic is None else list_topics(store, [topic])
    with searching(store) as index:
        matches = match(index, parse_query(query), where, threads=threads)
        matches = in_both(matches, saved[0].match(index, where)) if saved else matches
        matches = matches if event is None else event_matches(index, event, matches)
    return matches.ids_in_order()


def read_rows(store: Store, where: PostFilter, ids: Sequence[int] | None, topic: str | None) -> Iterator[Row]:
    """These rows of `posts`, or else the filter's, with `event`, `story`, and for a topic `risk`."""
    rows = map(dict, stream_rows(store, posts, *where.conditions()) if ids is None else rows_by_id(store, ids))
    for page in batches(rows, _PAGE):
        with store.reading() as connection:
            events = events_of(connection, [row["id"] for row in page])
            if pending := [row for row in page if not row["analysed"]]:  # stored or edited since the export began
                from webie.opinion.labels import label_rows

                label_rows(connection, pending)
        for row in page:
            row["event"], row["story"] = (None, None) if row["spam"] else events.get(row["id"], (None, None))
        if topic is not None:
            from webie.opinion.risk import risks_of

            risks = risks_of(store, topic, [row["id"] for row in page])
            page = [row | {"risk": risks[row["id"]].score} for row in page if row["id"] in risks]
        yield from page
