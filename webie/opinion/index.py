"""The text index as it lies in the store: reading one consistent state of it, and moving it to the next."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import Connection, bindparam, delete, select, update

from webie.opinion.postings import Items, bucket_of, read_list
from webie.opinion.segments import FORMAT, Mask, Segment, StoredSegment
from webie.store import Store
from webie.store.bulk import chunks, insert_rows
from webie.store.schema.opinion import index_posts, index_segments, index_state, index_tokens

_PART = 2**20  # bytes a row, well inside MySQL's largest statement
_LISTS_AT_ONCE = 600  # held in memory
_COLUMNS = select(index_posts).where(index_posts.c.segment == bindparam("segment"))
_BUCKETS = select(index_tokens).where(
    index_tokens.c.segment.in_(bindparam("segments", expanding=True)),
    index_tokens.c.bucket.in_(bindparam("buckets", expanding=True)),
)
_GENERATION = select(index_state.c.generation)
_CURRENT_FORMAT = select(index_state.c.id).where(index_state.c.format == FORMAT).exists()


@dataclass(eq=False)
class Entry:
    """A segment, as far as is known without loading it. One object stands for it until its `live` changes."""

    id: int
    size: int
    weight: int
    last_post: int
    earliest: int
    latest: int
    superseded: bytes
    buckets: int
    loaded: Segment | None = None

    @cached_property
    def live(self) -> Mask:
        """False for a post that was deleted, or that a later segment holds in a newer version."""
        return np.unpackbits(~np.frombuffer(self.superseded, np.uint8), count=self.size).view(bool)


# Segments never change and their ids are never used again, so a process keeps what it has read.
_states: WeakKeyDictionary[Store, tuple[int, list[Entry]]] = WeakKeyDictionary()


class Index:
    """The index at one moment, whatever writers do meanwhile."""

    def __init__(self, store: Store, connection: Connection) -> None:
        self.connection = connection
        self.generation: int = connection.execute(_GENERATION).scalar() or 0
        known, self.entries = _states.get(store) or (0, [])
        if known != self.generation:
            self.entries = list(self._read_entries({entry.id: entry for entry in self.entries}))
            _states[store] = self.generation, self.entries

    def _read_entries(self, known: dict[int, Entry]) -> Iterator[Entry]:
        # Segments of another format are about to be built again, and a reader that does not wait sees none.
        segments = select(index_segments).where(_CURRENT_FORMAT).order_by(index_segments.c.id)
        for row in self.connection.execute(segments).all():
            entry, old = Entry(*row), known.get(row.id)
            if old and old.superseded == entry.superseded:
                entry = old
            elif old and old.loaded:
                entry.loaded = Segment(entry.id, old.loaded.columns, entry.live)
            yield entry

    def segment(self, entry: Entry) -> Segment:
        if entry.loaded is None:
            stored = StoredSegment.unpack(*self.connection.execute(_COLUMNS, {"segment": entry.id}).one())
            entry.loaded = stored.load(entry.live)
        return entry.loaded

    def lists(self, entries: Sequence[Entry], keys: Collection[int]) -> Iterator[dict[int, Items]]:
        """For each of these segments in turn, its lists with these keys."""
        for some in chunks(entries, max(1, _LISTS_AT_ONCE // (len(keys) + 1))):
            found: dict[tuple[int, int], bytes] = defaultdict(bytes)
            for count in {entry.buckets for entry in some} if keys else ():
                segments = [entry.id for entry in some if entry.buckets == count]
                wanted = {"segments": segments, "buckets": sorted({bucket_of(key, count) for key in keys})}
                for segment, bucket, _, data in sorted(self.connection.execute(_BUCKETS, wanted), key=itemgetter(2)):
                    found[segment, bucket] += data
            for entry in some:
                yield {key: read_list(key, found[entry.id, bucket_of(key, entry.buckets)]) for key in keys}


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


def add_segment(connection: Connection, weight: int, segment: StoredSegment, buckets: list[bytes]) -> None:
    ids, times = segment.columns["id"], segment.columns["time"]
    entry = {"id": segment.number, "size": len(ids), "weight": weight, "last_post": int(ids.max())}
    entry |= {"earliest": int(times[0]), "latest": int(times[-1]), "buckets": len(buckets)}
    insert_rows(connection, index_segments, [entry | {"superseded": bytes(len(ids) // 8 + 1)}])
    insert_rows(connection, index_posts, [segment.pack()])
    rows = [
        {"segment": segment.number, "bucket": bucket, "part": start // _PART, "data": data[start : start + _PART]}
        for bucket, data in enumerate(buckets)
        for start in range(0, len(data), _PART)
    ]
    insert_rows(connection, index_tokens, rows)


def set_live(connection: Connection, entry: Entry, live: Mask) -> None:
    """For a loaded segment. A deleted post must not stay its last one, since SQLite gives that id out again."""
    assert entry.loaded
    last = int(entry.loaded.columns["id"][live].max(initial=0))
    change = update(index_segments).values(superseded=np.packbits(~live).tobytes(), last_post=last)
    connection.execute(change.where(index_segments.c.id == entry.id))


def drop_segments(connection: Connection, numbers: Sequence[int]) -> None:
    for column in (index_tokens.c.segment, index_posts.c.segment, index_segments.c.id):
        for some in chunks(numbers):
            connection.execute(delete(column.table).where(column.in_(some)))
