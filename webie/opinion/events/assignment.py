"""Single-pass clustering: in order of time, each new thread joins the most similar story, and an event within it.

The indexer queues the threads. A thread is compared with a fixed number of clusters, however large the store is.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress
from math import log1p, sqrt
from typing import Any

from sqlalchemy import Connection, case, func, select

from webie.opinion.events.clusters import OPEN_EVENTS, Cluster, Clusters, cosine
from webie.opinion.events.lookup import StoryLookup
from webie.opinion.events.vectors import OPENING, TERMS, Terms, Vector, read_terms
from webie.opinion.indexer import Progress
from webie.store import Store
from webie.store.bulk import chunks, insert_columns, select_in
from webie.store.schema import posts
from webie.store.schema.events import event_state, event_threads
from webie.text.garbage import collecting_later
from webie.workers import shared_workers

SILENCE = 10 * 86400  # seconds after which a story's next thread starts a new event
_LONGEST_EVENT = 30 * 86400
# The least cosines of a thread with a story and an event, and of two stories or events that are really one.
_SAME_STORY, _SAME_EVENT, _ONE_STORY, _ONE_EVENT = 0.15, 0.17, 0.3, 0.4
_SMALL_STORY = 0.3  # raises the least cosine with a story of one thread by this share
_DORMANT_STORY = 0.1  # and by this share for each e-fold of its silence
_LEAST_SHARED = 3  # terms; one or two in common are a subject, not a story
_FIRST_BATCH, _BATCH, _JOB = 25, 10_000, 1000  # threads

# A thread whose opening post is not stored goes by the title that its replies carry.
_TEXT = case((posts.c.kind == "reply", ""), else_=func.substr(posts.c.text, 1, OPENING))
OPENINGS = select(event_threads, posts.c.title, _TEXT.label("text")).outerjoin(
    posts, posts.c.id == event_threads.c.post
)
_QUEUED = event_threads.c.event.is_(None)


def update_events(store: Store, progress: Progress | None = None) -> int:
    """Give each indexed thread that has none an event and a story. Gives how many there were."""
    with store.reading() as connection:
        done, total = 0, connection.execute(select(func.count()).where(_QUEUED)).scalar_one()
        known = (total and connection.scalar(select(event_state.c.last_id))) or 0
    with shared_workers() as workers:
        for rows, parts in workers.rounds(_batches(store, total, known), _reading_jobs):
            done += store.write(partial(_assign_batch, rows=rows, parts=parts))
            if progress:
                progress(done, max(done, total))
    return done


def _batches(store: Store, left: int, known: int) -> Iterator[Sequence[Any]]:
    """Rows of OPENINGS from the queue."""
    time, thread = event_threads.c.time, event_threads.c.thread
    queued = later = OPENINGS.where(_QUEUED).order_by(time, thread)
    while left > 0:
        with store.reading() as connection:
            # A new store knows nothing of its background yet, and learns it between batches.
            rows = connection.execute(later.limit(min(_FIRST_BATCH + known // 2, _BATCH))).all()
        if not rows:
            return
        yield rows
        left, known, last = left - len(rows), known + 2 * len(rows), rows[-1]
        later = queued.where(time >= last.time, (time > last.time) | (thread > last.thread))


def _reading_jobs(rows: Sequence[Any]) -> list[Callable[[], Terms]]:
    return [partial(read_terms, [row[-2:] for row in some]) for some in chunks(rows, _JOB)]


@collecting_later()
def _assign_batch(connection: Connection, rows: Sequence[Any], parts: list[Terms]) -> int:
    clusters = Clusters(connection)
    vectors = [vector for terms in parts for vector in clusters.background.vectors(terms)]
    # Another process may have been first.
    state = select(event_threads.c.thread, event_threads.c.event)
    events_now = dict(select_in(connection, state, event_threads.c.thread, (row[0] for row in rows)))
    is_waiting = [events_now.get(row[0], True) is None for row in rows]
    if not any(is_waiting):
        return 0
    keys, openers, times, *_ = zip(*compress(rows, is_waiting), strict=True)
    vectors = list(compress(vectors, is_waiting))

    stories, are_new = _join_stories(clusters, vectors, times)
    founders = set(compress(keys, are_new))
    for some, terms in zip(chunks(rows, _JOB), parts, strict=True):
        clusters.background.add(terms, [row[0] in founders for row in some])
    near = clusters.events_near(stories, times[0] - SILENCE, times[-1] + SILENCE)
    joined = list(map(partial(_join_event, clusters), stories, map(near.__getitem__, stories), vectors, times))
    columns = {"thread": keys, "post": openers, "time": times, "event": [clusters.get(event.id).id for event in joined]}
    insert_columns(connection, event_threads, columns, update=("event",))
    clusters.save()
    return len(keys)


def _join_stories(clusters: Clusters, vectors: list[Vector], times: Sequence[int]) -> tuple[list[Cluster], list[bool]]:
    """Each thread's story once all have joined, and whether the thread began one."""
    lookup = StoryLookup(clusters.connection, vectors)
    candidates = lookup.candidates()
    clusters.prefetch(number for numbers in candidates for number in numbers if number > 0)
    joined: list[int] = []
    are_new = []
    for vector, time, numbers in zip(vectors, times, candidates, strict=True):
        stories = dict.fromkeys([clusters.get(number if number > 0 else joined[~number]) for number in numbers])
        alike = _most_alike(vector, {story: _least_cosine(story, time) for story in stories})
        story = _join(clusters, alike or [clusters.new(None, time)], vector, time, _ONE_STORY)
        lookup.post(story.id, story.centroid)
        joined.append(story.id)
        are_new.append(not alike)
    lookup.save()
    return list(map(clusters.get, joined)), are_new


def _least_cosine(story: Cluster, time: int) -> float:
    silence = story.seconds_from(time) / SILENCE
    return _SAME_STORY * (1 + _SMALL_STORY / story.threads) * (1 + _DORMANT_STORY * log1p(silence))


def _join_event(clusters: Clusters, story: Cluster, events: list[Cluster], vector: Vector, time: int) -> Cluster:
    """`events` are the story's open ones. Those that are over leave the list, and a new one joins it."""
    events[:] = [
        event
        for event in events
        if not event.merged_into and time - event.last_time <= SILENCE and time - event.first_time <= _LONGEST_EVENT
    ]
    if len(events) > OPEN_EVENTS:
        events.remove(min(events, key=lambda event: event.last_time))
    alike = _most_alike(vector, {event: _SAME_EVENT for event in events if event.first_time - time <= SILENCE})
    if not alike:
        events += (alike := [clusters.new(story, time)])
    return _join(clusters, alike, vector, time, _ONE_EVENT)


def _most_alike(vector: Vector, least: dict[Cluster, float]) -> list[Cluster]:
    """Those that have their least cosine, the nearest first. The fewer a vector's terms, the more it takes."""
    if not least:
        return []
    chance = sqrt(TERMS / max(len(vector), 1))
    alike = {
        cluster: own
        for cluster, needed in least.items()
        if (own := cosine(vector, cluster.centroid, _LEAST_SHARED)) >= chance * needed
    }
    return sorted(alike, key=alike.__getitem__, reverse=True)


def _join(clusters: Clusters, alike: list[Cluster], vector: Vector, time: int, least_to_merge: float) -> Cluster:
    """Add the thread to the nearest cluster. The others that it resembles may have grown into the same thing."""
    joined, *others = alike
    joined.add(vector, time, time)
    clusters.changed.add(joined)
    for other in others:
        merged, kept = sorted((joined, other), key=lambda cluster: (cluster.edited, cluster.threads, -cluster.id))
        # What the user has named, split or dropped stays as she left it.
        if not (merged.edited or kept.dropped) and cosine(kept.centroid, merged.centroid) >= least_to_merge:
            clusters.merge(kept, merged)
            joined = kept
    return joined
