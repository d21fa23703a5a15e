"""The format of the text index.

A segment joins some posts, in order of time, into one run of tokens, and lists the positions of each token.
A word is wherever its tokens follow one another, so a match is exact and is counted without reading a post.
"""

import json
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from webie.opinion.heat import post_heat
from webie.opinion.tokens import Keys, Places, tokenize
from webie.store.posts.identity import thread_of

Positions = NDArray[np.uint32]

FORMAT = 4  # raise it when tokens or layout change: stores then index their posts again
BUCKETS = 2048  # rows a segment; a token's row is its key modulo this
UNDATED = -(2**62)
FACETS = ("site", "board", "kind", "sentiment", "spam")
# `start` and `body` are the positions of a post's title and text. A facet is an index into the segment's names.
_COLUMNS = {"id": "<i8", "time": "<i8", "thread": "<i8", "start": "<u4", "body": "<u4"}
_COLUMNS |= dict.fromkeys(FACETS, "<u2") | {"date_only": "?", "heat": "<f4", "replies": "<u4", "length": "<u4"}
NOWHERE: Positions = np.empty(0, np.uint32)


@dataclass(frozen=True, slots=True)
class Segment:
    """What filters and counts need to know of a segment's posts."""

    number: int
    columns: dict[str, NDArray[Any]]
    names: dict[str, list[Any]]

    @classmethod
    def unpack(cls, number: int, names: str, data: bytes) -> Self:
        size = len(data) // sum(np.dtype(kind).itemsize for kind in _COLUMNS.values())
        columns, offset = {}, 0
        for name, kind in _COLUMNS.items():
            columns[name] = np.frombuffer(data, kind, size, offset)
            offset += columns[name].nbytes
        return cls(number, columns, json.loads(names))

    def pack(self) -> dict[str, object]:
        data = b"".join(self.columns[name].astype(kind).tobytes() for name, kind in _COLUMNS.items())
        return {"segment": self.number, "names": json.dumps(self.names, ensure_ascii=False), "data": data}

    def among(self, facet: str, wanted: Sequence[object]) -> NDArray[np.bool_]:
        return np.array([name in wanted for name in self.names[facet]]).take(self.columns[facet])

    def occurrences(self, positions: Positions, *, reply_titles: bool) -> Places:
        """How many of these positions fall in each post."""
        starts = self.columns["start"]
        if len(positions) <= len(starts) // 2:
            return np.bincount(self.holding(positions, reply_titles=reply_titles), minlength=len(starts))
        firsts = starts if reply_titles else np.where(self.among("kind", ["reply"]), self.columns["body"], starts)
        ends: Places = np.append(positions.searchsorted(starts[1:]), len(positions))
        return np.subtract(ends, positions.searchsorted(firsts), out=ends)

    def holding(self, positions: Positions, *, reply_titles: bool) -> Places:
        """The posts that these positions fall in, some more than once."""
        starts = self.columns["start"]
        if len(positions) > len(starts) // 2:  # look up whichever are fewer
            return np.flatnonzero(self.occurrences(positions, reply_titles=reply_titles))
        rows = starts.searchsorted(positions, "right") - 1
        if reply_titles or "reply" not in self.names["kind"]:
            return rows
        is_own = self.columns["kind"][rows] != self.names["kind"].index("reply")
        return rows[is_own | (positions >= self.columns["body"][rows])]  # type: ignore[no-any-return]


def build_segment(number: int, posts: Sequence[Mapping[str, Any]]) -> tuple[Segment, dict[int, bytes]]:
    """The segment of these rows of `posts`, and its token lists by bucket."""
    posts = sorted(posts, key=lambda post: (_time_of(post), post["id"]))
    # No query holds a NUL, so no match runs from one field into the next.
    fields = [f"{post[name] or ''}\0" for post in posts for name in ("title", "text")]
    keys, offsets, _ = tokenize("".join(fields))
    firsts = offsets.searchsorted([0, *accumulate(map(len, fields[:-1]))])
    columns = {
        "id": np.array([post["id"] for post in posts]),
        "time": np.array([_time_of(post) for post in posts]),
        "thread": np.array([thread_of(post) for post in posts]),
        "start": firsts[0::2],
        "body": firsts[1::2],
        "date_only": np.array([post["time_precision"] == "day" for post in posts]),
        "heat": np.array([post_heat(post) for post in posts]),
        "replies": np.array([post["reply_count"] or 0 for post in posts]).clip(0, 2**32 - 1),
        "length": np.diff(firsts[0::2], append=len(keys)),
    }
    names = {}
    for facet in FACETS:
        codes: dict[str | None, int] = {}
        columns[facet] = np.array([codes.setdefault(post[facet], len(codes)) for post in posts])
        names[facet] = list(codes)
    return Segment(number, columns, names), dict(_buckets(keys))


def _time_of(post: Mapping[str, Any]) -> int:
    return int(post["published"].timestamp()) if post["published"] else UNDATED


def _buckets(keys: Keys) -> Iterator[tuple[int, bytes]]:
    """Each bucket as: the number of tokens; their keys, sorted; where each one's positions end; the positions."""
    buckets = (keys % np.uint64(BUCKETS)).astype(np.uint16)
    order = buckets.argsort(kind="stable").astype("<u4")
    start = 0
    for bucket, size in enumerate(np.bincount(buckets).tolist()):
        if size:
            positions = order[start : start + size]
            start += size
            positions = positions[keys[positions].argsort(kind="stable")]
            own = keys[positions]
            ends = np.append(np.flatnonzero(own[1:] != own[:-1]) + 1, size)
            header = np.concatenate([[len(ends)], own[ends - 1], ends], dtype="<u8", casting="unsafe")
            yield bucket, header.tobytes() + positions.tobytes()


def positions_of(key: int, bucket: bytes) -> Positions:
    if not bucket:
        return NOWHERE
    count = int.from_bytes(bucket[:8], "little")
    header = np.frombuffer(bucket, "<u8", 2 * count, 8)
    at = bisect_left(header, key, 0, count)
    if at == count or header[at] != key:
        return NOWHERE
    start, end = int(header[count + at - 1]) if at else 0, int(header[count + at])
    return np.frombuffer(bucket, "<u4", end - start, 8 + header.nbytes + 4 * start)


def in_sequence(lists: Sequence[Positions]) -> Positions:
    """Where the first token stands with each of the others after it, in turn."""
    rarest, *others = sorted(range(len(lists)), key=lambda at: len(lists[at]))
    found = lists[rarest]
    if rarest:
        found = found[found >= rarest] - np.uint32(rarest)
    for at in others:
        if not len(found):
            break
        wanted = found + np.uint32(at)
        found = found[lists[at].take(lists[at].searchsorted(wanted), mode="clip") == wanted]
    return found
