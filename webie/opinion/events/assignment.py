"""Single-pass clustering: in order of time, each new thread joins the most similar story, and an event within it.

The indexer queues the threads. A thread is compared with a fixed number of clusters, however large the store is.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import log1p, sqrt
from typing import Any

from sqlalchemy import Connection, Select, case, func, select

from webie.opinion.events.clusters import Cluster, Clusters, cosine
from webie.opinion.events.vectors import OPENING, TERMS, Vector, count_terms
from webie.opinion.indexer import Progress
from webie.opinion.vocabulary import user_words
from webie.store import Store
from webie.store.bulk import insert_rows, select_in
from webie.store.schema import posts
from webie.store.schema.events import event_state, event_threads
from webie.text.garbage import collecting_later

SILENCE = 10 * 86400  # seconds after which a story's next thread starts a new event
_LONGEST_EVENT = 30 * 86400
# The least cosines of a thread with a story and an event, and of two stories or events that are really one.
_SAME_STORY, _SAME_EVENT, _ONE_STORY, _ONE_EVENT = 0.15, 0.17, 0.3, 0.4
_SMALL_STORY = 0.3  # raises the least cosine with a story of one thread by this share
_DORMANT_STORY = 0.1  # and by this share for each e-fold of its silence
_LEAST_SHARED = 3  # terms; one or two in common are a subject, not a story
_FIRST_BATCH, _BATCH = 25, 1000  # threads

# A thread whose opening post is not stored goes by the title that its replies carry.
_TEXT = case((posts.c.kind == "reply", ""), else_=func.substr(posts.c.text, 1, OPENING))
OPENINGS = select(event_threads, posts.c.title, _TEXT.label("text")).outerjoin(
    posts, posts.c.id == event_threads.c.post
)
_QUEUED = event_threads.c.event.is_(None)

Opening = tuple[Any, Counter[str]]  # a row of OPENINGS, and its terms


def update_events(store: Store, progress: Progress | None = None) -> int:
    """Give each indexed thread that has none an event and a story. Gives how many there were."""
    with store.reading() as connection:
        done, total = 0, connection.execute(select(func.count()).where(_QUEUED)).scalar_one()
    while done < total:
        with store.reading() as connection:
            # A new store knows nothing of its background yet, and learns it between batches.
            size = min(_FIRST_BATCH + (connection.scalar(select(event_state.c.last_id)) or 0) // 2, _BATCH)
            queued = OPENINGS.where(_QUEUED).order_by(event_threads.c.time, event_threads.c.thread).limit(size)
            openings = read_openings(connection, queued)
        if not openings:
            break
        done += store.write(partial(_assign_batch, openings=openings))
        if progress:
            progress(done, max(done, total))
    return done


def read_openings(connection: Connection, query: Select[Any]) -> list[Opening]:
    words = user_words()
    return [(row, count_terms(words, row.title, row.text or "")) for row in connection.execute(query).all()]


@collecting_later()
def _assign_batch(connection: Connection, openings: Sequence[Opening]) -> int:
    clusters = Clusters(connection)
    keys = (row.thread for row, _ in openings)
    events_now = dict(
        select_in(connection, select(event_threads.c.thread, event_threads.c.event), event_threads.c.thread, keys)
    )
    # Another process may have been first.
    openings = [(row, terms) for row, terms in openings if events_now.get(row.thread, True) is None]
    vectors = [clusters.background.vector(terms) for _, terms in openings]
    clusters.prefetch(vectors)
    rows = []
    for (row, terms), vector in zip(openings, vectors, strict=True):
        period = row.time - SILENCE, openings[-1][0].time + SILENCE
        story = _join_story(clusters, vector, row.time, period)
        event = _join_event(clusters, story, vector, row.time, period)
        if story.threads == 1:
            clusters.background.add(terms)
        rows.append({"thread": row.thread, "post": row.post, "time": row.time, "event": event.id})
    insert_rows(connection, event_threads, rows, update=("event",))
    clusters.save()
    return len(rows)


def _join_story(clusters: Clusters, vector: Vector, time: int, period: tuple[int, int]) -> Cluster:
    def least(story: Cluster) -> float:
        silence = story.seconds_from(time) / SILENCE
        return _SAME_STORY * (1 + _SMALL_STORY / story.threads) * (1 + _DORMANT_STORY * log1p(silence))

    alike = _most_alike(vector, clusters.candidates(vector), least)
    for story in alike:
        clusters.events_near(story, *period)  # before a merge moves them
    story = _join(clusters, alike or [clusters.new(None, time)], vector, time, _ONE_STORY)
    clusters.post(story, vector)
    return story


def _join_event(clusters: Clusters, story: Cluster, vector: Vector, time: int, period: tuple[int, int]) -> Cluster:
    current = [
        event
        for event in clusters.events_near(story, *period)
        if event.seconds_from(time) <= SILENCE and time - event.first_time <= _LONGEST_EVENT
    ]
    alike = _most_alike(vector, current, lambda _: _SAME_EVENT)
    return _join(clusters, alike or [clusters.new(story, time)], vector, time, _ONE_EVENT)


def _most_alike(vector: Vector, candidates: list[Cluster], least: Callable[[Cluster], float]) -> list[Cluster]:
    """Those that are similar enough, the nearest first. The fewer a vector's terms, the more it resembles by chance."""
    chance = sqrt(TERMS / max(len(vector), 1))
    cosines = {cluster: cosine(vector, cluster.centroid, _LEAST_SHARED) for cluster in candidates}
    alike = [cluster for cluster, own in cosines.items() if own and own >= chance * least(cluster)]
    return sorted(alike, key=lambda cluster: -cosines[cluster])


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
