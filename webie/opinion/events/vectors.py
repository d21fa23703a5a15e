"""A thread's opening as a TF-IDF vector."""

from collections.abc import Sequence
from itertools import chain, count, islice, repeat
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webie.opinion.ragged import ranks
from webie.opinion.tokens import Places
from webie.opinion.vocabulary import rarity, user_words
from webie.text.garbage import collecting_later

Vector = dict[str, float]  # the heaviest term first

OPENING = 500  # characters read of a text
TERMS = 30  # kept of each vector
_TITLE_WEIGHT = 3
_SLOTS = 2**16
_REMEMBERED = 4000  # threads, at which all counts are halved
_COMMON = 30  # a term loses weight when over one thread in this many holds it


class Terms(NamedTuple):
    """The different terms of some openings, one opening after another."""

    size: int  # openings
    words: list[str]  # each once
    numbers: Places  # in `words`
    owners: Places
    slots: Places  # in the background's table
    weights: NDArray[np.float64]  # by their counts and their rarity in general text


@collecting_later()
def read_terms(openings: Sequence[tuple[str | None, str | None]]) -> Terms:
    """From each one's title and text."""
    vocabulary = user_words()
    # Titles and texts take turns, and each different word is judged once.
    cuts = vocabulary.cut_each([text or "" for opening in openings for text in opening])
    every = list(chain.from_iterable(cuts))
    words = vocabulary.keywords_among(set(every))
    numbers = np.fromiter(map(dict(zip(words, count())).get, every, repeat(-1)), np.intp, len(every))
    fields = np.arange(len(cuts)).repeat(list(map(len, cuts)))[numbers >= 0]
    pairs, places = np.unique(fields >> 1 << 32 | numbers[numbers >= 0], return_inverse=True)
    counts, numbers = np.bincount(places, np.where(fields & 1, 1, _TITLE_WEIGHT)), pairs & 2**32 - 1
    slots = np.fromiter(map(crc32, map(str.encode, words)), np.intp, len(words)) % _SLOTS
    weights = np.fromiter(map(rarity, words), float, len(words))[numbers] * (1 + np.log(counts))
    return Terms(len(openings), words, numbers, pairs >> 32, slots[numbers], weights)


class Background:
    """The document frequencies of the store's own terms, hashed into a table of fixed size.

    Only threads that start a story are counted, so a large story does not make its own names look common.
    """

    def __init__(self, packed: bytes) -> None:
        # The last count is the total.
        self._counts = np.frombuffer(packed, "<u2").astype(np.intp) if packed else np.zeros(_SLOTS + 1, np.intp)

    def pack(self) -> bytes:
        return self._counts.astype("<u2").tobytes()

    def add(self, terms: Terms, is_counted: Sequence[bool]) -> None:
        """Count some of these openings."""
        is_held = np.array(is_counted, bool)[terms.owners]
        np.add.at(self._counts, terms.slots[is_held], 1)
        self._counts[_SLOTS] += sum(is_counted)
        while self._counts[_SLOTS] >= _REMEMBERED:
            self._counts //= 2

    def vectors(self, terms: Terms) -> list[Vector]:
        """Of unit length."""
        spread = (self._counts[_SLOTS] + _COMMON) / (self._counts[terms.slots] + 1)
        weights = terms.weights * (np.log(spread) / np.log(_COMMON)).clip(0, 1)
        # Equal weights go by their slots, so that like texts choose the same terms.
        order = (terms.owners << 48 | (2**32 - 1 - (weights * 2**20).astype(np.intp)) << 16 | terms.slots).argsort()
        order = order[ranks(terms.owners) < TERMS]
        owners, weights = terms.owners[order], weights[order]
        weights /= np.sqrt(np.bincount(owners, weights**2).clip(1e-9))[owners]
        pairs = zip(map(terms.words.__getitem__, terms.numbers[order].tolist()), weights.round(3).tolist(), strict=True)
        return [dict(islice(pairs, size)) for size in np.bincount(owners, minlength=terms.size).tolist()]
