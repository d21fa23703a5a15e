"""A segment's inverted lists, which find any run of tokens exactly and without reading a post.

Each pair of neighbouring tokens lists its positions, and a word is wherever its pairs follow one another. A pair is far
rarer than its tokens, so even a common word reads little. Each single token lists its posts, with a count for each.

An item of either list has 32 bits. A position is a slot (16), an offset in it (15), and whether it lies in a reply's
title (1). Each post starts a slot, and only a very long one fills several. A post is its row (16), its count with a
reply's title (8), and its count without (8).

Lists are stored in buckets, by the top bits of their keys. A bucket has each list's first byte (4 bytes) and key (8),
then where the last list ends (4), then the lists.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from struct import Struct

import numpy as np
from numpy.typing import NDArray

from webie.opinion.ragged import run_starts
from webie.opinion.tokens import Keys, Places

Items = NDArray[np.uint32]

NOTHING: Items = np.empty(0, np.uint32)
_OFFSET_BITS = 15
_MOST_COUNTED = 255
_BUCKET_TOKENS, _MOST_BUCKET_BITS = 512, 12  # a few buckets fit in a page of either database
_HEADER = np.dtype([("start", "<u4"), ("key", "<u8")])
_BOUNDS = Struct("<I8xI")
_PAIR = np.uint64(2**63)


def _mixed(keys: Keys) -> Keys:
    keys = keys * np.uint64(0xBF58476D1CE4E5B9)
    keys ^= keys >> np.uint64(29)
    return keys * np.uint64(0x94D049BB133111EB)


def _list_keys(tokens: Keys) -> tuple[Keys, Keys]:
    """Of each token, and of each pair. Those of pairs are the higher ones."""
    mixed = _mixed(tokens)
    return mixed >> np.uint64(1), _mixed(mixed[:-1] + tokens[1:]) | _PAIR


@lru_cache(maxsize=2**14)
def lists_for(tokens: tuple[int, ...]) -> dict[int, int]:
    """The keys of the fewest lists that find these tokens in a row, by the offset of each."""
    singles, pairs = _list_keys(np.array(tokens, np.uint64))
    if len(tokens) < 2:
        return dict(enumerate(singles.tolist()))
    return {at: int(pairs[at]) for at in (*range(0, len(pairs), 2), len(pairs) - 1)}


def bucket_of(key: int, buckets: int) -> int:
    return key * buckets >> 64


def read_list(key: int, bucket: bytes) -> Items:
    at = bucket.find(key.to_bytes(8, "little"), 4, int.from_bytes(bucket[:4], "little"))
    if at < 0:
        return NOTHING
    start, end = _BOUNDS.unpack_from(bucket, at - 4)
    return np.frombuffer(bucket, "<u4", (end - start) // 4, start)


def counted_posts(posts: Items, *, reply_titles: bool) -> tuple[Places, NDArray[np.uint8]]:
    """The rows in a single token's list, and how often each holds it: perhaps never, without `reply_titles`."""
    return (posts >> 16).astype(np.intp), posts.view(np.uint8)[reply_titles::4]


def slots_holding(lists: Sequence[tuple[int, Items]], *, reply_titles: bool) -> Places:
    """The slot of each place where all these pairs stand, each at its offset."""
    (first, found), *others = sorted(lists, key=lambda each: len(each[1]))
    for offset, positions in others:
        if len(found):
            wanted = found + np.uint32(2 * (offset - first) % 2**32)
            found = found[positions.take(positions.searchsorted(wanted), mode="clip") == wanted]
    return ((found if reply_titles else found.compress(found.view(np.uint8)[::4] & 1 == 0)) >> 16).astype(np.intp)


def rows_of_slots(lengths: NDArray[np.integer]) -> Places | None:
    """None where each post has one slot."""
    return np.arange(len(lengths)).repeat(_slots(lengths)) if int(lengths.max()) >> _OFFSET_BITS else None


def _slots(lengths: NDArray[np.integer]) -> Places:
    return (lengths.astype(np.intp) >> _OFFSET_BITS) + 1


def build_buckets(tokens: Keys, lengths: Places, reply_titles: Places) -> list[bytes]:
    """For the tokens of some posts, given how many each post has, and how many of those are a reply's title."""
    slots = _slots(lengths)
    shifts = (slots.cumsum() - slots << _OFFSET_BITS) - (lengths.cumsum() - lengths)
    # A post's title and the rest of it are each a stretch of tokens.
    stretches = np.stack([reply_titles, lengths - reply_titles], axis=1).ravel()
    positions = np.stack([2 * shifts + 1, 2 * shifts], axis=1).astype(np.uint32).ravel().repeat(stretches)
    positions += np.arange(0, 2 * len(tokens), 2, dtype=np.uint32)
    singles, pairs = _list_keys(tokens)
    bits = min(max((len(tokens) // _BUCKET_TOKENS).bit_length(), 1), _MOST_BUCKET_BITS)

    # Each step's arrays are freed before the next, since they are most of what indexing needs in memory.
    lower = _buckets(*_counted(*_grouped(singles, positions), lengths), bits)
    del singles
    return lower[: len(lower) // 2] + _buckets(*_grouped(pairs, positions), bits)[len(lower) // 2 :]


def _counted(keys: Keys, positions: Items, lengths: Places) -> tuple[Keys, Items]:
    """The posts of single tokens, from their positions."""
    rows = positions >> 16 if (long := rows_of_slots(lengths)) is None else long.astype(np.uint32).take(positions >> 16)
    firsts = np.flatnonzero(run_starts(keys) | run_starts(rows))
    counts = np.diff(firsts, append=len(keys)).astype(np.uint32)
    own = counts - np.add.reduceat(positions & 1, firsts, dtype=np.uint32)
    return keys[firsts], rows[firsts] << 16 | np.minimum(counts, _MOST_COUNTED) << 8 | np.minimum(own, _MOST_COUNTED)


def _grouped(keys: Keys, positions: Items) -> tuple[Keys, Items]:
    """Both, sorted stably by key. Sorting the keys with their places in the low bits is far quicker."""
    low = np.uint64(2 ** len(keys).bit_length() - 1)
    packed = keys & ~low
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    packed &= low
    keys, positions = keys.take(packed.view(np.int64)), positions.take(packed.view(np.int64))
    if (keys[1:] < keys[:-1]).any():  # two differ only in those bits
        mended = keys.argsort(kind="stable")
        return keys[mended], positions[mended]
    return keys, positions


def _buckets(keys: Keys, items: Items, bits: int) -> list[bytes]:
    """From each item's key, in order."""
    starts = np.append(np.flatnonzero(run_starts(keys)), len(keys))
    header = np.empty(len(starts) - 1, _HEADER)
    header["key"] = keys[starts[:-1]]
    sizes = np.bincount((header["key"] >> np.uint64(64 - bits)).view(np.int64), minlength=2**bits)
    edges = np.append(0, sizes.cumsum())
    header["start"] = 4 * starts[:-1] + (_HEADER.itemsize * sizes + 4 - 4 * starts[edges[:-1]]).repeat(sizes)
    heads, lists = header.tobytes(), items.astype("<u4", copy=False).tobytes()
    bounds = zip((_HEADER.itemsize * edges).tolist(), (4 * starts[edges]).tolist(), strict=True)
    return [
        heads[a:b] + (b - a + 4 + end - start).to_bytes(4, "little") + lists[start:end] if a < b else b""
        for (a, start), (b, end) in pairwise(bounds)
    ]
