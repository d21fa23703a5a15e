"""The text index as it lies in the store: reading one consistent state of it, and moving it to the next."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, select, update

from webie.opinion.segments import BUCKETS, FORMAT, Segment
from webie.store import Store
from webie.store.bulk import chunks, insert_rows
from webie.store.schema.opinion import index_posts, index_segments, index_state, index_tokens

_PART = 2**20  # bytes a row, well inside MySQL's largest statement
_GENERATION = select(index_state.c.generation)
_CURRENT_FORMAT = select(index_state.c.id).where(index_state.c.format == FORMAT).exists()


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A segment, as far as is known without loading it."""

    id: int
    weight: int
    last_post: int
    earliest: int
    latest: int
    live: NDArray[np.bool_]  # false for a post that a later segment holds in a newer version


@dataclass(frozen=True, slots=True)
class _State:
    generation: int
    entries: list[Entry]
    loaded: dict[int, Segment]


# Segments never change and their ids are never used again, so a process keeps what it has read.
_states: WeakKeyDictionary[Store, _State] = WeakKeyDictionary()


class Index:
    """The index at one moment, whatever writers do meanwhile."""

    def __init__(self, store: Store, connection: Connection) -> None:
        self.connection = connection
        self.generation: int = connection.execute(_GENERATION).scalar() or 0
        state = _states.get(store) or _State(0, [], {})
        if state.generation != self.generation:
            entries = list(self._read_entries())
            kept = {entry.id: state.loaded[entry.id] for entry in entries if entry.id in state.loaded}
            state = _states[store] = _State(self.generation, entries, kept)
        self.entries, self._loaded = state.entries, state.loaded

    def _read_entries(self) -> Iterator[Entry]:
        # Segments of another format are about to be built again, and a reader that does not wait sees none.
        segments = select(index_segments).where(_CURRENT_FORMAT).order_by(index_segments.c.id)
        for row in self.connection.execute(segments).all():
            live = np.unpackbits(np.frombuffer(row.superseded, np.uint8), count=row.size) == 0
            yield Entry(row.id, row.weight, row.last_post, row.earliest, row.latest, live)

    def segment(self, entry: Entry) -> Segment:
        if entry.id not in self._loaded:
            query = select(index_posts.c.names, index_posts.c.data).where(index_posts.c.segment == entry.id)
            self._loaded[entry.id] = Segment.unpack(entry.id, *self.connection.execute(query).one())
        return self._loaded[entry.id]

    def buckets(self, entries: Sequence[Entry], keys: Iterable[int]) -> dict[tuple[int, int], bytes]:
        """The token lists that hold these keys, by (segment, bucket); empty where a segment has none."""
        found: dict[tuple[int, int], bytes] = defaultdict(bytes)
        if wanted := sorted({key % BUCKETS for key in keys}):
            segment, bucket, part, data = index_tokens.c
            query = select(segment, bucket, part, data).where(
                segment.in_([entry.id for entry in entries]), bucket.in_(wanted)
            )
            for row in sorted(self.connection.execute(query), key=lambda row: row[2]):
                found[row[0], row[1]] += row[3]
        return found


@contextmanager
def read_index(store: Store) -> Iterator[Index]:
    """The index as it stands. `webie.opinion.matching.searching` brings it up to date first."""
    with store.reading() as connection:
        if connection.dialect.name == "mysql":  # SQLite's transactions always see one state
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield Index(store, connection)


def take_turn(connection: Connection) -> int:
    """Keep other writers of the index waiting until the commit. Gives the generation that they left."""
    insert_rows(connection, index_state, [{"id": 1, "generation": 0, "format": FORMAT}], update=())
    generation: int = connection.execute(_GENERATION.with_for_update()).scalar_one()
    return generation


def advance(connection: Connection) -> None:
    """Make the work that others have based on the present generation start again."""
    connection.execute(update(index_state).values(generation=index_state.c.generation + 1))


def add_segment(connection: Connection, weight: int, segment: Segment, buckets: dict[int, bytes]) -> None:
    ids, times = segment.columns["id"], segment.columns["time"]
    entry = {"id": segment.number, "size": len(ids), "weight": weight, "last_post": int(ids.max())}
    entry |= {"earliest": int(times[0]), "latest": int(times[-1])}
    insert_rows(connection, index_segments, [entry | {"superseded": bytes(len(ids) // 8 + 1)}])
    insert_rows(connection, index_posts, [segment.pack()])
    rows = [
        {"segment": segment.number, "bucket": bucket, "part": start // _PART, "data": data[start : start + _PART]}
        for bucket, data in buckets.items()
        for start in range(0, len(data), _PART)
    ]
    insert_rows(connection, index_tokens, rows)


def set_live(connection: Connection, entry: Entry, live: NDArray[np.bool_]) -> None:
    superseded = np.packbits(~live).tobytes()
    connection.execute(update(index_segments).where(index_segments.c.id == entry.id).values(superseded=superseded))


def drop_segments(connection: Connection, numbers: Sequence[int]) -> None:
    for column in (index_tokens.c.segment, index_posts.c.segment, index_segments.c.id):
        for some in chunks(numbers):
            connection.execute(delete(column.table).where(column.in_(some)))
