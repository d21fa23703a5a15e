"""A segment of the text index: some posts in order of time, as columns for filters and counts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import accumulate
from threading import Lock
from typing import Any, Self

import numpy as np
import orjson
from numpy.typing import NDArray

from webie.opinion.heat import post_heat
from webie.opinion.keysets import KeySet
from webie.opinion.postings import build_buckets, rows_of_slots
from webie.opinion.tokens import Keys, Places, tokenize
from webie.store.bulk import batches
from webie.store.posts.identity import thread_of

Mask = NDArray[np.bool_]
Columns = dict[str, NDArray[Any]]

FORMAT = 6  # raise it when tokens or layout change: stores then index their posts again
_AT_ONCE = 50_000  # characters tokenized, which takes many times their memory
UNDATED = -(2**62)
FACETS = ("site", "board", "kind", "sentiment", "spam")
_FEW = 4  # names, for which comparing codes is quicker than looking them up
ROWS = np.arange(2**16)  # of the largest segment; a stretch of rows is a view of it, and takes no memory

# A loaded segment holds a facet as indexes into these lists, which only grow. So counts of segments add up as arrays.
NAMES: dict[str, list[Any]] = {facet: [] for facet in FACETS}
_codes: dict[str, dict[Any, int]] = {facet: {} for facet in FACETS}
_naming = Lock()


@dataclass(frozen=True, slots=True)
class StoredSegment:
    """A segment's columns as they are stored, where a facet is an index into the segment's own names.

    Here and in memory, `thread` is an index into `threads`, a shorter column of their keys.
    """

    number: int
    columns: Columns
    names: dict[str, list[Any]]

    @classmethod
    def unpack(cls, number: int, header: str, data: bytes) -> Self:
        shapes, names = orjson.loads(header)
        columns, offset = {}, 0
        for name, (kind, size) in shapes.items():
            columns[name] = np.frombuffer(data, kind, size, offset).copy()  # which aligns it
            offset += columns[name].nbytes
        return cls(number, columns, names)

    def pack(self) -> dict[str, object]:
        narrow = {name: _narrowed(self.columns[name]) for name in ("id", "thread", "replies", "length", *FACETS)}
        columns = self.columns | narrow
        header = {name: (column.dtype.str, len(column)) for name, column in columns.items()}, self.names
        data = b"".join(column.tobytes() for column in columns.values())
        return {"segment": self.number, "names": orjson.dumps(header).decode(), "data": data}

    def load(self, live: Mask) -> "Segment":
        shared = {facet: _encode(facet, self.names[facet]).take(self.columns[facet]) for facet in FACETS}
        return Segment(self.number, self.columns | shared, live)


def _narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    largest = int(counts.max())
    return counts.astype(np.min_scalar_type(largest) if largest < 2**32 else np.int64)


def _encode(facet: str, names: list[Any]) -> NDArray[Any]:
    codes = _codes[facet]
    with suppress(KeyError):  # most segments bring no new name
        return _narrowed(np.fromiter(map(codes.__getitem__, names), np.intp, len(names)))
    with _naming:
        for name in set(names).difference(codes):
            NAMES[facet].append(name)
            codes[name] = len(codes)
    return _encode(facet, names)


@lru_cache(maxsize=64)
def _choose(facet: str, wanted: tuple[object, ...], known: int) -> tuple[Mask, list[int]]:
    """Whether each of the first `known` names is wanted, and the codes of those that are."""
    chosen = [_codes[facet][name] for name in wanted if name in _codes[facet]]
    return np.isin(np.arange(known), chosen), chosen


class Segment:
    """A segment in memory. What is worked out for all of its live posts is kept."""

    def __init__(self, number: int, columns: Columns, live: Mask) -> None:
        self.number, self.columns, self.live = number, columns, live
        self.size = int(np.count_nonzero(live))
        self.undated = int(columns["time"].searchsorted(UNDATED, "right"))  # these rows come first
        self._totals: dict[str, tuple[NDArray[Any], NDArray[Any]]] = {}

    def take(self, name: str, rows: Places) -> NDArray[Any]:
        """A column at these rows, which are all different and in order."""
        column = self.columns[name]
        return column[rows[0] : rows[-1] + 1] if len(rows) and rows[-1] - rows[0] < len(rows) else column.take(rows)

    def values(self, name: str, rows: Places) -> NDArray[Any]:
        """The same, but with the keys of threads."""
        return self.columns["threads"].take(self.take(name, rows)) if name == "thread" else self.take(name, rows)

    def in_threads(self, wanted: KeySet, rows: Places, certain: NDArray[Any] | None = None) -> Mask:
        if len(rows) < len(self.columns["threads"]):  # look up whichever are fewer
            return wanted.holds(self.values("thread", rows))
        held = wanted.holds(self.columns["threads"], certain)
        return held.take(self.take("thread", rows)) if held.any() else np.zeros(len(rows), bool)

    def among(self, facet: str, wanted: Sequence[object], rows: Places | None = None) -> Mask:
        codes = self.columns[facet] if rows is None else self.take(facet, rows)
        table, chosen = _choose(facet, tuple(wanted), len(NAMES[facet]))
        return (
            reduce(np.logical_or, (codes == code for code in chosen)) if 0 < len(chosen) <= _FEW else table.take(codes)
        )

    def add_counts(self, counts: NDArray[np.int64], facet: str, rows: Places) -> None:
        """Add these live posts to the counts of their names."""
        if len(rows) < self.size:
            np.add.at(counts, self.take(facet, rows), 1)
            return
        if facet not in self._totals:
            codes, totals = np.unique(self.take(facet, rows), return_counts=True)
            self._totals[facet] = codes, totals.astype(np.uint16)
        codes, totals = self._totals[facet]
        np.add.at(counts, codes, totals.astype(np.int64))

    @cached_property
    def stored_replies(self) -> NDArray[np.uint16]:
        """How many replies each of `threads` has here."""
        replies = self.columns["thread"][self.among("kind", ["reply"]) & self.live]
        return np.bincount(replies, minlength=len(self.columns["threads"])).astype(np.uint16)

    @cached_property
    def first_posts(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The sites that have posts here, and the lowest id of each."""
        ids = self.columns["id"][self.live]
        order = ids.argsort(kind="stable")
        sites, firsts = np.unique(self.columns["site"][self.live][order], return_index=True)
        return sites, ids[order[firsts]]

    @cached_property
    def rows_of_slots(self) -> Places | None:
        return rows_of_slots(self.columns["length"])


def searched_text(post: Mapping[Any, Any]) -> str:
    """A reply quotes a post that is found by itself, but what an opening post quotes is stored nowhere else."""
    text: str = post["text"]
    return f"{text}\n{post['quoted']}" if post.get("quoted") and post["kind"] != "reply" else text


def build_segment(number: int, posts: Sequence[Mapping[str, Any]]) -> tuple[StoredSegment, list[bytes]]:
    """The segment of these rows of `posts`, and the buckets of its lists."""
    posts = sorted(posts, key=lambda post: (_time_of(post), post["id"]))
    # No query holds a NUL, so no match runs from one field into the next.
    fields = [f"{field or ''}\0" for post in posts for field in (post["title"], searched_text(post))]
    keys, sizes = map(np.concatenate, zip(*map(_tokens_of, batches(fields, _AT_ONCE, len)), strict=True))
    threads, own_thread = np.unique([thread_of(post) for post in posts], return_inverse=True)
    columns = {
        "id": np.array([post["id"] for post in posts]),
        "time": np.array([_time_of(post) for post in posts]),
        "thread": own_thread,
        "threads": threads,
        "date_only": np.array([post["time_precision"] == "day" for post in posts]),
        "heat": np.array([post_heat(post) for post in posts], np.float32),
        "replies": np.array([post["reply_count"] or 0 for post in posts]).clip(0, 2**32 - 1),
        "length": sizes[0::2] + sizes[1::2],  # in tokens
    }
    names = {}
    for facet in FACETS:
        codes: dict[str | None, int] = {}
        columns[facet] = np.array([codes.setdefault(post[facet], len(codes)) for post in posts])
        names[facet] = list(codes)
    reply_titles = sizes[0::2] * np.array([post["kind"] == "reply" for post in posts])
    return StoredSegment(number, columns, names), build_buckets(keys, columns["length"], reply_titles)


def _tokens_of(fields: list[str]) -> tuple[Keys, Places]:
    """Their tokens, and how many each has."""
    keys, offsets, _ = tokenize("".join(fields))
    return keys, np.diff(offsets.searchsorted([0, *accumulate(map(len, fields))]))


def _time_of(post: Mapping[str, Any]) -> int:
    return int(post["published"].timestamp()) if post["published"] else UNDATED
