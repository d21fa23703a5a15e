"""Bringing sentiment, reposts and the text index up to date with the posts.

A batch is worked out from one state of the store with no lock held, so a crawl does not wait for it. It is then
written in one transaction, unless another process wrote first; a post that was edited meanwhile stays pending.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from operator import itemgetter
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, false, func, select, update

from webie.opinion.event_threads import queue_threads
from webie.opinion.fingerprints.linking import Links, link_reposts
from webie.opinion.fingerprints.shingles import Fingerprint, fingerprints_of
from webie.opinion.index import Entry, Index, add_segment, advance, drop_segments, read_index, set_live, take_turn
from webie.opinion.labels import Verdict, drop_stray_corrections, label_rows, read_judge, save_labels
from webie.opinion.segments import FACETS, FORMAT, StoredSegment, build_segment, searched_text
from webie.opinion.sentiment.features import own_text
from webie.store import Store
from webie.store.bulk import Row, chunks, select_in
from webie.store.schema import posts
from webie.store.schema.opinion import index_segments, index_state
from webie.text.garbage import collecting_later
from webie.workers import Workers, shared_workers

T = TypeVar("T")
Progress = Callable[[int, int], None]  # posts done, posts in all

SEGMENT_WEIGHT = 3_000_000  # characters; larger segments are searched faster, but need more memory to build
_POST_WEIGHT = 50  # added for each post, which keeps a segment's posts countable in 16 bits
_JOB_WEIGHT = 100_000
_PAGE = 1000
_NEEDED: tuple[str, ...] = ("id", "version", "host_id", "thread_key", "title", "text", "published", "time_precision")
_NEEDED += (*FACETS, "author", "reply_count", "like_count", "extra", "quoted")
_STATE = "id", "version", "reply_count", "like_count"  # new counts make a post pending, but no new version
_ROWS = select(*(posts.c[name] for name in _NEEDED))
_PENDING = posts.c.analysed == false()
_LAST_PENDING = select(posts.c.id).where(_PENDING).order_by(posts.c.id.desc()).limit(1)
_STATUS = select(_LAST_PENDING.scalar_subquery(), select(index_state.c.format).scalar_subquery())

_turns: WeakKeyDictionary[Store, Lock] = WeakKeyDictionary()


def catch_up(store: Store, progress: Progress | None = None) -> int:
    """Label and index every post that was stored or changed before this call. Gives how many this call did."""
    with store.reading() as connection:
        last, stored_format = connection.execute(_STATUS).one()
    if stored_format not in (None, FORMAT):
        _change_format(store)
        return catch_up(store, progress)
    if last is None:
        return 0
    with _turns.setdefault(store, Lock()), shared_workers() as workers:  # threads would repeat each other's work
        total, done = pending_count(store), 0
        ahead = None
        while batch := _next_batch(store, workers, last, ahead):
            if store.write(batch.write):
                ahead = batch.ahead
                done += len(batch.rows)
                if progress:
                    progress(done, max(done, total))
            else:
                ahead = None  # the other writer may have made earlier posts pending again
            del batch  # before the next is made, since each is large
        return done


def pending_count(store: Store) -> int:
    """How many posts are not in the index yet, or have changed since they were indexed."""
    with store.reading() as connection:
        is_outdated = connection.execute(_STATUS).one()[1] not in (None, FORMAT)
        counted = select(func.count()).select_from(posts)
        return connection.execute(counted if is_outdated else counted.where(_PENDING)).scalar_one()


def rebuild(store: Store, progress: Progress | None = None) -> int:
    """Label and index all posts afresh: for a new model, or after `posts` was changed by SQL.

    The old segments serve other readers until the new ones stand. What is then left in them was deleted.
    """
    with read_index(store) as index:
        old = [entry.id for entry in index.entries]
        last = index.connection.execute(select(func.max(posts.c.id))).scalar() or 0
    while last > 0:
        last = store.write(partial(_mark_pending, last=last))
    done = catch_up(store, progress)
    for number in old:
        store.write(partial(_drop, numbers=[number]))
    store.write(drop_stray_corrections)
    return done


def unindex(store: Store, connection: Connection, ids: list[int]) -> None:
    """Take these posts, in order of id, out of the index, in the transaction that deletes them."""
    take_turn(connection)
    thinned = _without(Index(store, connection), ids)
    for entry, live in thinned.items():
        set_live(connection, entry, live)
    _drop(connection, [entry.id for entry, live in thinned.items() if not live.any()])


def _mark_pending(connection: Connection, last: int) -> int:
    """Mark some posts up to this id, few enough that a crawl need not wait. Gives the id to go on from."""
    take_turn(connection)
    advance(connection)
    below = select(posts.c.id).where(posts.c.id <= last).order_by(posts.c.id.desc()).offset(20 * _PAGE).limit(1)
    rest: int = connection.execute(below).scalar() or 0
    connection.execute(update(posts).where(posts.c.id > rest, posts.c.id <= last).values(analysed=False))
    return rest


def _drop(connection: Connection, numbers: Sequence[int]) -> None:
    take_turn(connection)
    advance(connection)
    drop_segments(connection, numbers)


def _change_format(store: Store) -> None:
    """In short steps, which suit a store of any size. Another process may finish the change first."""

    def while_outdated(step: Callable[[Connection], T]) -> T | None:
        def work(connection: Connection) -> T | None:
            take_turn(connection)
            return step(connection) if connection.execute(_STATUS).one()[1] != FORMAT else None

        return store.write(work)

    with store.reading() as connection:
        old = connection.execute(select(index_segments.c.id)).scalars().all()
        last = connection.execute(select(func.max(posts.c.id))).scalar()
    while last:
        last = while_outdated(partial(_mark_pending, last=last))
    for number in old:
        while_outdated(partial(_drop, numbers=[number]))
    while_outdated(lambda connection: connection.execute(update(index_state).values(format=FORMAT)).rowcount)


@dataclass(slots=True)
class _Pending:
    """Posts whose texts are being analysed."""

    generation: int  # of the index, for as long as these rows are known to be pending
    after: int  # the id that they follow
    rows: list[Row]
    results: Callable[[], list[tuple[list[Verdict], list[Fingerprint | None]]]]


@dataclass(slots=True)
class _Batch:
    generation: int
    rows: list[Row]  # the pending posts, with their new labels
    weight: int
    segment: StoredSegment
    buckets: list[bytes]
    thinned: dict[Entry, NDArray[np.bool_]]
    absorbed: list[Entry]
    links: Links
    ahead: _Pending  # the next posts, which the workers read while these are linked and written

    def write(self, connection: Connection) -> bool:
        if take_turn(connection) != self.generation:
            return False
        advance(connection)
        for entry, live in self.thinned.items():
            set_live(connection, entry, live)
        drop_segments(connection, [entry.id for entry in self.absorbed])
        add_segment(connection, self.weight, self.segment, self.buckets)
        self.links.write(connection)
        queue_threads(connection, self.rows)
        save_labels(connection, _unchanged(connection, self.rows))
        return True


@collecting_later()
def _next_batch(store: Store, workers: Workers, last: int, pending: _Pending | None) -> _Batch | None:
    with read_index(store) as index:
        if not pending or pending.generation != index.generation:
            pending = _start(index.connection, workers, index.generation, pending.after if pending else 0, last)
        if not (rows := pending.rows):
            return None
        ahead = _start(index.connection, workers, index.generation + 1, rows[-1]["id"], last)
        results = pending.results()
        label_rows(index.connection, rows, [verdict for verdicts, _ in results for verdict in verdicts])
        thinned = _without(index, [row["id"] for row in rows])
        absorbed = _worth_absorbing(index.entries, thinned, _weight(rows))
        carried = [index.segment(entry).columns["id"][thinned.pop(entry, entry.live)] for entry in absorbed]
        indexed = rows + _read_rows(index.connection, [row_id for ids in carried for row_id in ids.tolist()])
        built = workers.start([partial(build_segment, index.generation + 1, indexed)])
        links = link_reposts(index.connection, rows, (own for _, fingerprints in results for own in fingerprints))
    [(segment, buckets)] = built()
    return _Batch(index.generation, rows, _weight(indexed), segment, buckets, thinned, absorbed, links, ahead)


def _start(connection: Connection, workers: Workers, generation: int, after: int, last: int) -> _Pending:
    rows, judge = _pending_rows(connection, after, last), read_judge(connection)
    pieces = chunks(rows, 1 + len(rows) * _JOB_WEIGHT // max(_weight(rows), 1))
    jobs = [partial(_analyse, judge, list(map(own_text, some)), [row["text"] for row in some]) for some in pieces]
    return _Pending(generation, after, rows, workers.start(jobs))


@collecting_later()
def _analyse(
    judge: Callable[[list[str]], list[Verdict]], own_texts: list[str], texts: list[str]
) -> tuple[list[Verdict], list[Fingerprint | None]]:
    return judge(own_texts), fingerprints_of(texts)


def _pending_rows(connection: Connection, after: int, last: int) -> list[Row]:
    rows: list[Row] = []
    weight = 0
    while True:
        query = _ROWS.where(_PENDING, posts.c.id > after, posts.c.id <= last).order_by(posts.c.id).limit(_PAGE)
        page = connection.execute(query).all()
        for values in page:
            rows.append(dict(zip(_NEEDED, values, strict=True)))
            weight += _weight(rows[-1:])
            if weight >= SEGMENT_WEIGHT:
                return rows
        if len(page) < _PAGE:
            return rows
        after = rows[-1]["id"]


def _read_rows(connection: Connection, ids: list[int]) -> list[Row]:
    return [dict(zip(_NEEDED, values, strict=True)) for values in select_in(connection, _ROWS, posts.c.id, ids)]


def _weight(rows: Sequence[Row]) -> int:
    return sum(len(searched_text(row)) + len(row["title"] or "") + _POST_WEIGHT for row in rows)


def _without(index: Index, ids: list[int]) -> dict[Entry, NDArray[np.bool_]]:
    """What stays live of each segment that holds an earlier version of one of these posts."""
    thinned = {}
    for entry in index.entries:
        if entry.last_post >= ids[0] and (old := np.isin(index.segment(entry).columns["id"], ids) & entry.live).any():
            thinned[entry] = entry.live & ~old
    return thinned


def _worth_absorbing(entries: list[Entry], thinned: dict[Entry, NDArray[np.bool_]], weight: int) -> list[Entry]:
    """The segments to build again into the new one: those that are not much larger, and those mostly superseded.

    Sizes then at least grow by half at each rebuild, so a post is indexed only a few times and segments stay few.
    """
    shares = {entry: float(thinned.get(entry, entry.live).mean()) for entry in entries}
    absorbed = [entry for entry in entries if not shares[entry]]
    for entry in sorted(entries, key=lambda entry: entry.weight * shares[entry]):
        left = int(entry.weight * shares[entry])
        if left and weight + left <= SEGMENT_WEIGHT and (left <= 2 * weight or shares[entry] < 0.5):
            absorbed.append(entry)
            weight += left
    return absorbed


def _unchanged(connection: Connection, rows: list[Row]) -> list[Row]:
    """The rows that nobody has edited since they were read, locked until the commit."""
    query = select(*(posts.c[name] for name in _STATE)).with_for_update()
    states = set(map(tuple, select_in(connection, query, posts.c.id, (row["id"] for row in rows))))
    return list(compress(rows, map(states.__contains__, map(itemgetter(*_STATE), rows))))
