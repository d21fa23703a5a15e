"""Near-duplicate detection: a text as its set of shingles (short runs of tokens), with MinHash keys."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from webie.opinion.folding import codes_of, data_lines, fold_each
from webie.opinion.ragged import run_starts
from webie.opinion.tokens import Places, tokenize

SHORTEST = 30  # letters and digits; people write shorter texts alike without copying
_LONGEST = 50_000  # characters compared
_RUN = 5  # tokens a shingle
_FEWEST_SHINGLES = 25  # different ones, which 顶顶顶… lacks at any length
_KEYS = 8
_HEAD = 250  # shingles; they get keys of their own, which a copy keeps however much of its ending is cut
_OPENING = 20
_BYTES = 8  # of a shingle
_SENTENCE = re.compile(r"[^。!?\n]+?(?:[。!?\n]|\. |$)")
_ADDRESS = re.compile(r"https?://[!-~]+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Fingerprint(NamedTuple):
    """The hashed shingles of one text, as 64-bit numbers. Bytes are quicker than arrays to make and to send."""

    shingles: bytes  # sorted, each once
    opening: bytes  # the first, in the text's order
    keys: bytes  # the smallest. Two texts that share much are all but sure to share several of them


def numbers(packed: bytes) -> NDArray[np.int64]:
    return np.frombuffer(packed, np.int64)


def fingerprints_of(texts: Sequence[str]) -> list[Fingerprint | None]:
    """None for a text that is too short to be called a repost."""
    own = list(map(_own_text, fold_each([text[:_LONGEST] if len(text) >= SHORTEST else "" for text in texts])))
    joined = "\0".join(own)
    keys, starts, ends = tokenize(joined)
    # Sites change punctuation and spacing as they copy.
    is_word = np.strings.isalnum(codes_of(joined).view("<U1")[starts])
    keys, starts, ends = keys[is_word], starts[is_word], ends[is_word]
    count = max(0, len(keys) - _RUN + 1)
    hashes = np.zeros(len(keys), np.uint64)
    for offset in range(_RUN):
        hashes[:count] = (hashes[:count] ^ keys[offset : offset + count]) * _MIX
        hashes ^= hashes >> np.uint64(29)
    edges = starts.searchsorted([0, *accumulate(len(text) + 1 for text in own)])
    letters = np.diff(np.append(0, (ends - starts).cumsum())[edges])
    kept = np.flatnonzero((letters >= SHORTEST) & (np.diff(edges) - _RUN + 1 >= _FEWEST_SHINGLES))
    made = _fingerprints(hashes.view(np.int64), edges[kept], edges[kept + 1] - _RUN + 1)
    found = dict(zip(kept.tolist(), made, strict=True))
    return list(map(found.get, range(len(texts))))


def _fingerprints(hashes: NDArray[np.int64], starts: Places, ends: Places) -> Iterator[Fingerprint | None]:
    """Of these spans of the hashes."""
    ordered, bounds = hashes.copy(), list(zip(starts.tolist(), ends.tolist(), strict=True))
    for start, end in bounds:
        ordered[start:end].sort()
    is_new = run_starts(ordered)
    is_new[starts] = True
    before = np.append(0, is_new.cumsum()) * _BYTES
    distinct, in_order = ordered[is_new].tobytes(), hashes.tobytes()
    for (start, end), first, last in zip(bounds, before[starts].tolist(), before[ends].tolist(), strict=True):
        shingles = distinct[first:last]
        keys = shingles[: _KEYS * _BYTES]
        if end - start > _HEAD:
            keys = np.union1d(numbers(keys), np.sort(hashes[start : start + _HEAD])[:_KEYS]).tobytes()
        opening = in_order[start * _BYTES : (start + _OPENING) * _BYTES]
        yield Fingerprint(shingles, opening, keys) if len(shingles) >= _FEWEST_SHINGLES * _BYTES else None


def _own_text(text: str) -> str:
    text = _ADDRESS.sub(" ", text)
    is_notice = _boilerplate().search
    return "".join(each for each in _SENTENCE.findall(text) if not is_notice(each)) if is_notice(text) else text


@cache
def _boilerplate() -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, data_lines("repost_boilerplate.txt"))))


def are_copies(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether most of the shorter text is in the longer, and is more than a quotation from it."""
    short, long = (one, other) if len(one.shingles) <= len(other.shingles) else (other, one)
    if 5 * len(short.shingles) < len(long.shingles):
        return False
    share = _share(short.shingles, long)
    if share >= 0.8 or share < 0.5:
        return share >= 0.8
    # With a header added and the ending cut, just one text's opening is in the other.
    # Texts that only share a standing introduction have both openings in common, and with a shared footer, neither.
    return abs(_share(other.opening, one) - _share(one.opening, other)) > 0.4


def _share(shingles: bytes, text: Fingerprint) -> float:
    """How many of these shingles the text has."""
    wanted, held = numbers(shingles), numbers(text.shingles)
    return np.count_nonzero(held.take(held.searchsorted(wanted), mode="clip") == wanted) / len(wanted)
