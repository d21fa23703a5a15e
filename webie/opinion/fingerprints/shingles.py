"""Near-duplicate detection: a text as its set of shingles (short runs of tokens), with MinHash keys."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from webie.opinion.folding import data_lines, fold
from webie.opinion.tokens import tokenize

SHORTEST = 30  # letters and digits; people write shorter texts alike without copying
_LONGEST = 50_000  # characters compared
_RUN = 5  # tokens a shingle
_FEWEST_SHINGLES = 25  # different ones, which 顶顶顶… lacks at any length
_KEYS = 8
_HEAD = 250  # shingles; they get keys of their own, which a copy keeps however much of its ending is cut
_OPENING = 20
_SENTENCE = re.compile(r"[^。!?\n]+?(?:[。!?\n]|\. |$)")
_ADDRESS = re.compile(r"https?://[!-~]+")
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """The hashed shingles of one text."""

    shingles: NDArray[np.int64]  # sorted, each once
    head: NDArray[np.int64]  # the first, in the text's order

    def keys(self) -> set[int]:
        """The smallest hashes. Two texts that share much are all but sure to share several of them."""
        return {*self.shingles[:_KEYS].tolist(), *np.sort(self.head)[:_KEYS].tolist()}

    def share_of(self, shingles: NDArray[np.int64]) -> float:
        held = self.shingles.take(self.shingles.searchsorted(shingles), mode="clip") == shingles
        return np.count_nonzero(held) / len(shingles)


def fingerprints_of(texts: Sequence[str]) -> list[Fingerprint | None]:
    """None for a text that is too short to be called a repost."""
    own = [_own_text(text) if len(text) >= SHORTEST else "" for text in texts]
    joined = "\0".join(own)
    keys, starts, ends = tokenize(joined)
    # Sites change punctuation and spacing as they copy.
    is_word = np.strings.isalnum(np.frombuffer(joined.encode("utf-32-le", "replace"), "<U1")[starts])
    keys, starts, ends = keys[is_word], starts[is_word], ends[is_word]
    count = max(0, len(keys) - _RUN + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(_RUN):
        hashes = (hashes ^ keys[offset : offset + count]) * _MIX
        hashes ^= hashes >> np.uint64(29)
    edges = starts.searchsorted([0, *accumulate(len(text) + 1 for text in own)])
    letters = np.diff(np.append(0, (ends - starts).cumsum())[edges]).tolist()
    return [
        _fingerprint(hashes[start : max(start, end - _RUN + 1)].view(np.int64)) if size >= SHORTEST else None
        for start, end, size in zip(edges[:-1].tolist(), edges[1:].tolist(), letters, strict=True)
    ]


def _fingerprint(ordered: NDArray[np.int64]) -> Fingerprint | None:
    if len(ordered) < _FEWEST_SHINGLES:
        return None
    shingles = np.sort(ordered)
    shingles = shingles[np.append(True, shingles[1:] != shingles[:-1])]
    return Fingerprint(shingles, ordered[:_HEAD]) if len(shingles) >= _FEWEST_SHINGLES else None


def _own_text(text: str) -> str:
    text = _ADDRESS.sub(" ", fold(text[:_LONGEST]))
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
    share = long.share_of(short.shingles)
    if share >= 0.8 or share < 0.5:
        return share >= 0.8
    # With a header added and the ending cut, just one text's opening is in the other.
    # Texts that only share a standing introduction have both openings in common, and with a shared footer, neither.
    return abs(one.share_of(other.head[:_OPENING]) - other.share_of(one.head[:_OPENING])) > 0.4
