"""Events and stories as clusters of vectors, and the part of the store's clusters that one transaction works on."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from heapq import nlargest
from itertools import islice
from math import hypot
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from webie.errors import InputError
from webie.opinion.events.vectors import Background, Vector
from webie.store.bulk import insert_rows, select_in
from webie.store.schema.events import event_state, event_threads, events, story_terms

KEY_TERMS = 12  # of a vector, by which it finds its story and is found
_CENTROID_TERMS = 60
_LATEST, _STRONGEST = 6, 6  # stories kept for a term, which bounds the cost of a term that all use
_CANDIDATES = 5  # stories compared with a thread
_HEAVY = 0.6  # a term's weight in a story, which it takes several threads to reach
_OPEN_EVENTS = 50  # read of one story
_EVENTS_NEAR = (
    select(events)
    .where(events.c.story == bindparam("story"), events.c.merged_into.is_(None))
    .where(events.c.last_time >= bindparam("since"), events.c.first_time <= bindparam("until"))
    .order_by(events.c.last_time.desc())
    .limit(_OPEN_EVENTS)
)


@dataclass(slots=True, eq=False)
class Cluster:
    """A row of `events`."""

    id: int
    story: int | None
    first_time: int
    last_time: int
    threads: int = 0
    centroid: Vector = field(default_factory=dict)  # the sum of its threads' vectors, cut to the heaviest terms
    merged_into: int | None = None
    title: str | None = None
    edited: bool = False
    dropped: bool = False

    def add(self, vector: Vector, first_time: int, last_time: int, threads: int = 1) -> None:
        for term, weight in vector.items():
            self.centroid[term] = self.centroid.get(term, 0) + weight
        if len(self.centroid) > 2 * _CENTROID_TERMS:
            self.centroid = self.heaviest(_CENTROID_TERMS)
        self.first_time, self.last_time = min(self.first_time, first_time), max(self.last_time, last_time)
        self.threads += threads

    def heaviest(self, count: int) -> Vector:
        return dict(nlargest(count, self.centroid.items(), key=itemgetter(1)))

    def seconds_from(self, time: int) -> int:
        return max(self.first_time - time, time - self.last_time, 0)


_COLUMNS = [part.name for part in fields(Cluster)]
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def cluster_of(row: Any) -> Cluster:
    return Cluster(**row._asdict() | {"centroid": json.loads(row.centroid)})


def cosine(one: Vector, other: Vector, least_shared: int = 1) -> float:
    if len(shared := one.keys() & other.keys()) < least_shared:
        return 0
    return sum(one[term] * other[term] for term in shared) / (hypot(*one.values()) * hypot(*other.values()))


class Clusters:
    """Reads clusters as they are needed, and writes back those that changed. Other writers wait until the commit."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        insert_rows(connection, event_state, [{"id": 1, "last_id": 0, "background": b""}], update=())
        state = connection.execute(select(event_state).with_for_update()).one()
        self.last_id: int = state.last_id
        self.background = Background(state.background)
        self.changed: set[Cluster] = set()
        self._read: dict[int, Cluster] = {}
        self._events: dict[int, list[Cluster]] = {}  # by story
        self._postings: dict[str, dict[int, float]] = {}  # a term's stories, the latest last, with its weight in each
        self._posted: set[str] = set()
        self._merged: list[Cluster] = []

    def get(self, number: int) -> Cluster:
        """The cluster that has this id, or has taken it over."""
        if number not in self._read:
            self._read_clusters([number])
        cluster = self._read[number]
        return self.get(cluster.merged_into) if cluster.merged_into else cluster

    def new(self, story: Cluster | None, time: int) -> Cluster:
        """An empty event of this story, or else an empty story."""
        self.last_id += 1
        cluster = self._read[self.last_id] = Cluster(self.last_id, story.id if story else None, time, time)
        self._events.setdefault((story or cluster).id, []).extend([cluster] if story else [])
        self.changed.add(cluster)
        return cluster

    def events_near(self, story: Cluster, since: int, until: int) -> list[Cluster]:
        """The story's latest events in the period that it was first asked for."""
        if story.id not in self._events:
            rows = self.connection.execute(_EVENTS_NEAR, {"story": story.id, "since": since, "until": until})
            self._events[story.id] = [self._read.setdefault(row.id, cluster_of(row)) for row in rows]
        return [event for event in self._events[story.id] if not event.merged_into]

    def prefetch(self, vectors: list[Vector]) -> None:
        """Read in a few statements what these vectors will ask for."""
        terms = {term for vector in vectors for term in islice(vector, KEY_TERMS)} - self._postings.keys()
        self._postings |= {term: {} for term in terms}
        for term, stories in select_in(self.connection, select(story_terms), story_terms.c.term, terms):
            self._postings[term] = dict(json.loads(stories))
        self._read_clusters(number for vector in vectors for number in self._candidates(vector))

    def candidates(self, vector: Vector) -> list[Cluster]:
        """The stories that share most of a prefetched vector's key terms."""
        return list(dict.fromkeys(map(self.get, self._candidates(vector))))

    def _candidates(self, vector: Vector) -> list[int]:
        scores: dict[int, float] = {}
        likely = set()  # one light term in common is chance, and not worth reading the story
        for term, own in islice(vector.items(), KEY_TERMS):
            for story, weight in self._postings[term].items():
                if story in scores:
                    scores[story] += own
                    likely.add(story)
                else:
                    scores[story] = own
                    if weight >= _HEAVY:
                        likely.add(story)
        return sorted(likely, key=lambda story: (-scores[story], story))[:_CANDIDATES]

    def post(self, story: Cluster, vector: Vector) -> None:
        """Let a prefetched vector's key terms lead to this story."""
        for term in islice(vector, KEY_TERMS):
            stories = self._postings[term]
            stories.pop(story.id, None)
            stories[story.id] = story.centroid.get(term, 0) * 100 // 1 / 100  # several times quicker than `round`
            if len(stories) > _LATEST + _STRONGEST:
                del stories[min([*stories][:-_LATEST], key=stories.__getitem__)]
            self._posted.add(term)

    def merge(self, kept: Cluster, merged: Cluster) -> None:
        kept.add(merged.centroid, merged.first_time, merged.last_time, merged.threads)
        merged.merged_into, merged.threads, merged.centroid = kept.id, 0, {}
        self._events.get(kept.id, []).extend(self._events.pop(merged.id, []))
        self.changed |= {kept, merged}
        self._merged.append(merged)

    def save(self) -> None:
        rows = []
        for cluster in sorted(self.changed, key=lambda cluster: cluster.id):
            cluster.story = cluster.story and self.get(cluster.story).id
            centroid = {term: (weight * 1000 + 0.5) // 1 / 1000 for term, weight in cluster.centroid.items()}
            rows.append({name: getattr(cluster, name) for name in _COLUMNS} | {"centroid": _to_json(centroid)})
        insert_rows(self.connection, events, rows, update=_COLUMNS[1:])
        for merged in self._merged:
            column = event_threads.c.event if merged.story else events.c.story
            moved = update(column.table).where(column == merged.id).values({column: self.get(merged.id).id})
            self.connection.execute(moved)
        terms = [{"term": term, "stories": _to_json([*self._postings[term].items()])} for term in sorted(self._posted)]
        insert_rows(self.connection, story_terms, terms, update=("stories",))
        self.connection.execute(update(event_state).values(last_id=self.last_id, background=self.background.pack()))
        self.changed, self._merged, self._posted = set(), [], set()

    def _read_clusters(self, numbers: Iterable[int]) -> None:
        if unread := {number for number in numbers if number not in self._read}:
            rows = select_in(self.connection, select(events), events.c.id, unread)
            self._read |= {row.id: cluster_of(row) for row in rows}


def find_cluster(connection: Connection, number: int) -> Cluster:
    """The event or story that has this id, or has taken it over."""
    row = connection.execute(select(events).where(events.c.id == number)).first() if 0 < number < 2**63 else None
    if row is None:
        raise InputError(f"No event or story has the id {number}. `webie events` shows ids.")
    return find_cluster(connection, row.merged_into) if row.merged_into else cluster_of(row)


def of_cluster(cluster: Cluster) -> ColumnElement[bool]:
    """The condition for its rows of `event_threads`."""
    if cluster.story:
        return event_threads.c.event == cluster.id
    return event_threads.c.event.in_(select(events.c.id).where(events.c.story == cluster.id))
