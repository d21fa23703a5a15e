"""A thread's opening as a TF-IDF vector."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import hypot, log
from zlib import crc32

import numpy as np

from webie.opinion.vocabulary import Vocabulary, rarity

Vector = dict[str, float]  # the heaviest term first

OPENING = 500  # characters read of a text
TERMS = 30  # kept of each vector
_TITLE_WEIGHT = 3
_SLOTS = 2**16
_REMEMBERED = 4000  # threads, at which all counts are halved
_COMMON = 30  # a term loses weight when over one thread in this many holds it


class Background:
    """The document frequencies of the store's own terms, hashed into a table of fixed size.

    Only threads that start a story are counted, so a large story does not make its own names look common.
    """

    def __init__(self, packed: bytes) -> None:
        self._counts: list[int] = np.frombuffer(packed, "<u2").tolist() or [0] * (_SLOTS + 1)  # the last is the total

    def pack(self) -> bytes:
        return np.array(self._counts, "<u2").tobytes()

    def add(self, terms: Iterable[str]) -> None:
        for slot in {*(_slot_and_rarity(term)[0] for term in terms), _SLOTS}:
            self._counts[slot] += 1
        if self._counts[_SLOTS] >= _REMEMBERED:
            self._counts = [count // 2 for count in self._counts]

    def vector(self, terms: Counter[str]) -> Vector:
        """Of unit length."""
        counts, total = self._counts, self._counts[_SLOTS] + _COMMON
        weights = []
        for term, count in terms.items():
            slot, weight = _slot_and_rarity(term)
            if (spread := total / (counts[slot] + 1)) < _COMMON:
                weight *= log(spread, _COMMON)
            weights.append((weight * (1 + log(count)) if count > 1 else weight, term))
        top = sorted(weights, reverse=True)[:TERMS]
        length = hypot(*(weight for weight, _ in top))
        return {term: weight / length for weight, term in top}


@lru_cache(maxsize=_SLOTS)
def _slot_and_rarity(term: str) -> tuple[int, float]:
    return crc32(term.encode(errors="replace")) % _SLOTS, rarity(term)


def count_terms(words: Vocabulary, title: str | None, text: str) -> Counter[str]:
    return Counter((words.keywords(title) * _TITLE_WEIGHT if title else []) + words.keywords(text[:OPENING]))
