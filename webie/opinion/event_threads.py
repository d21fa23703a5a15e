"""The table of each thread's event. The indexer and a plain export use it without loading `webie.opinion.events`."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, delete, exists, select

from webie.store.bulk import Row, chunks, insert_rows, select_in
from webie.store.posts.identity import thread_of
from webie.store.schema import posts, utc_now
from webie.store.schema.events import event_threads, events

stories = events.alias("stories")
THREADS = event_threads.join(events, events.c.id == event_threads.c.event).join(stories, stories.c.id == events.c.story)
IS_DROPPED = events.c.dropped | stories.c.dropped


def queue_threads(connection: Connection, rows: Sequence[Row]) -> None:
    """Queue these posts' new threads for `update_events`. A thread that spam opens is in no event."""
    now = utc_now()
    openings: dict[int, Row] = {}
    replies: dict[int, Row] = {}
    for row in rows:
        queued = replies if row["kind"] == "reply" else openings
        if not row["spam"] and (row["title"] or queued is openings) and (thread := thread_of(row)) not in queued:
            time = int(min(row["published"] or now, now).timestamp())
            queued[thread] = {"thread": thread, "post": row["id"], "time": time}
    adverts = {thread_of(row) for row in rows if row["spam"] and row["kind"] != "reply"} - openings.keys()
    for some in chunks(sorted(adverts)):
        connection.execute(delete(event_threads).where(event_threads.c.thread.in_(some)))
    unopened = replies.keys() - openings - adverts
    unopened -= _opened_by_spam(connection, [replies[key]["post"] for key in unopened])
    insert_rows(connection, event_threads, [openings[key] for key in sorted(openings)], update=("post", "time"))
    insert_rows(connection, event_threads, [replies[key] for key in sorted(unopened)], update=())


def _opened_by_spam(connection: Connection, replies: list[int]) -> set[int]:
    other = posts.alias()
    is_opening = other.c.host_id == posts.c.host_id, other.c.thread_key == posts.c.thread_key, other.c.kind != "reply"
    query = select(posts.c.id, posts.c.host_id, posts.c.thread_key).where(exists().where(*is_opening, other.c.spam))
    return {thread_of(row._mapping) for row in select_in(connection, query, posts.c.id, replies)}


def thread_keys(connection: Connection, ids: Iterable[int]) -> dict[int, int]:
    """The thread of each of these posts."""
    query = select(posts.c.id, posts.c.host_id, posts.c.thread_key)
    rows = select_in(connection, query, posts.c.id, (post for post in ids if 0 < post < 2**63))
    return {row.id: thread_of(row._mapping) for row in rows}


def events_of(connection: Connection, ids: Iterable[int]) -> dict[int, tuple[int, int]]:
    """The event and the story of each of these posts that has them, unless they were dropped."""
    threads = thread_keys(connection, ids)
    query = select(event_threads.c.thread, events.c.id, events.c.story).select_from(THREADS).where(~IS_DROPPED)
    rows = select_in(connection, query, event_threads.c.thread, set(threads.values()))
    found = {thread: (event, story) for thread, event, story in rows}
    return {post: found[thread] for post, thread in threads.items() if thread in found}
