"""Events and stories as clusters of vectors, and the part of the store's clusters that one transaction works on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from math import hypot
from operator import attrgetter, itemgetter, mul
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from webie.errors import InputError
from webie.opinion.events.lookup import to_json
from webie.opinion.events.vectors import Background, Vector
from webie.store.bulk import insert_columns, insert_rows, select_in
from webie.store.schema.events import event_state, event_threads, events

_CENTROID_TERMS = 60
OPEN_EVENTS = 50  # of one story, that a thread is compared with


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
        """A centroid is never changed in place, so a cluster of one thread can share that one's vector."""
        old, self.centroid = self.centroid, self.centroid | vector if self.centroid else vector
        for term in old.keys() & vector.keys():
            self.centroid[term] = ((old[term] + vector[term]) * 1000 + 0.5) // 1 / 1000  # quicker than `round`
        if len(self.centroid) > 2 * _CENTROID_TERMS:
            self.centroid = self.heaviest(_CENTROID_TERMS)
        self.first_time, self.last_time = min(self.first_time, first_time), max(self.last_time, last_time)
        self.threads += threads

    def heaviest(self, count: int) -> Vector:
        return dict(sorted(self.centroid.items(), key=itemgetter(1), reverse=True)[:count])

    def seconds_from(self, time: int) -> int:
        return max(self.first_time - time, time - self.last_time, 0)


_COLUMNS = [part.name for part in fields(Cluster)]
_CLUSTERS = select(*(events.c[name] for name in _COLUMNS))


def _cluster_of(row: Any) -> Cluster:
    cluster = Cluster(*row)
    cluster.centroid = orjson.loads(row[_COLUMNS.index("centroid")])
    return cluster


def cosine(one: Vector, other: Vector, least_shared: int = 1) -> float:
    if len(shared := one.keys() & other.keys()) < least_shared:
        return 0
    product: float = sum(map(mul, map(one.__getitem__, shared), map(other.__getitem__, shared)))
    return product and product / (hypot(*one.values()) * hypot(*other.values()))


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
        self._last_stored = self.last_id
        self._merged: list[Cluster] = []  # those that stored rows may name

    def get(self, number: int) -> Cluster:
        """The cluster that has this id, or has taken it over."""
        if number not in self._read:
            self.prefetch([number])
        cluster = self._read[number]
        return self.get(cluster.merged_into) if cluster.merged_into else cluster

    def new(self, story: Cluster | None, time: int) -> Cluster:
        """An empty event of this story, or else an empty story."""
        self.last_id += 1
        cluster = self._read[self.last_id] = Cluster(self.last_id, story.id if story else None, time, time)
        self.changed.add(cluster)
        return cluster

    def events_near(self, stories: Iterable[Cluster], since: int, until: int) -> dict[Cluster, list[Cluster]]:
        """The latest events in this period of these stories, and of those that they have just taken over."""
        stored = [story for story in {*stories, *self._merged} if story.id <= self._last_stored]
        near = _CLUSTERS.where(
            events.c.merged_into.is_(None), events.c.last_time >= since, events.c.first_time <= until
        )
        small = [story.id for story in stored if 0 < story.threads <= OPEN_EVENTS]
        rows = list(select_in(self.connection, near, events.c.story, small))
        latest = near.where(events.c.story == bindparam("story")).order_by(events.c.last_time.desc()).limit(OPEN_EVENTS)
        for story in {story.id for story in stored}.difference(small):
            rows += self.connection.execute(latest, {"story": story})
        found = defaultdict(list)
        for row in rows:
            found[self.get(row.story)].append(self._read.setdefault(row.id, _cluster_of(row)))
        return found

    def merge(self, kept: Cluster, merged: Cluster) -> None:
        kept.add(merged.centroid, merged.first_time, merged.last_time, merged.threads)
        merged.merged_into, merged.threads, merged.centroid = kept.id, 0, {}
        self.changed |= {kept, merged}
        if merged.id <= self._last_stored:
            self._merged.append(merged)

    def save(self) -> None:
        changed = sorted(self.changed, key=attrgetter("id"))
        for cluster in changed:
            cluster.story = cluster.story and self.get(cluster.story).id
        columns = {name: list(map(attrgetter(name), changed)) for name in _COLUMNS}
        insert_columns(
            self.connection, events, columns | {"centroid": to_json(columns["centroid"])}, update=_COLUMNS[1:]
        )
        for column, is_event in ((event_threads.c.event, True), (events.c.story, False)):
            merged = [cluster.id for cluster in self._merged if bool(cluster.story) == is_event]
            if moves := [{"old": number, "new": self.get(number).id} for number in merged]:
                moving = update(column.table).where(column == bindparam("old")).values({column: bindparam("new")})
                self.connection.execute(moving, moves)
        self.connection.execute(update(event_state).values(last_id=self.last_id, background=self.background.pack()))
        self.changed, self._merged, self._last_stored = set(), [], self.last_id

    def prefetch(self, numbers: Iterable[int]) -> None:
        self._read |= read_clusters(self.connection, {number for number in numbers if number not in self._read})


def find_cluster(connection: Connection, number: int) -> Cluster:
    """The event or story that has this id, or has taken it over."""
    row = connection.execute(_CLUSTERS.where(events.c.id == number)).first() if 0 < number < 2**63 else None
    if row is None:
        raise InputError(f"No event or story has the id {number}. `webie events` shows ids.")
    return find_cluster(connection, row.merged_into) if row.merged_into else _cluster_of(row)


def read_clusters(connection: Connection, numbers: Iterable[int]) -> dict[int, Cluster]:
    return {row.id: _cluster_of(row) for row in select_in(connection, _CLUSTERS, events.c.id, numbers)}


def of_cluster(cluster: Cluster) -> ColumnElement[bool]:
    """The condition for its rows of `event_threads`."""
    if cluster.story:
        return event_threads.c.event == cluster.id
    return event_threads.c.event.in_(select(events.c.id).where(events.c.story == cluster.id))
