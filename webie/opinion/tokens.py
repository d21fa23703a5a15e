"""Text to the tokens that search compares: a word of a spaced script, a number, or any other single character."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from webie.opinion.folding import folded_codes, text_of

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]

_MARK, _UNSPACED, _LETTER, _DIGIT, _SPACE, _INVISIBLE = range(6)
# Later patterns win. Korean has spaces, but joins particles to its words.
_PATTERNS = {
    _LETTER: r"[\p{L}\p{M}]+",
    _DIGIT: r"\p{Nd}+",
    _UNSPACED: r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Bopomofo}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+",
    _SPACE: r"\s+",
    _INVISIBLE: r"[\p{Cf}\p{Variation_Selector}\u0300-\u036f]+",
}
_FIRST_RARE_HAN = 0x20000  # stands for all characters from here on


class Tokens(NamedTuple):
    """A text's tokens, as parallel arrays."""

    keys: Keys  # equal for equal tokens
    starts: Places
    ends: Places


def tokenize(text: str) -> Tokens:
    """Spaces are no tokens, so `iPhone 15` equals `iPhone15`, except that they keep Chinese characters apart."""
    codes = folded_codes(text)
    kinds = _kinds().take(codes, mode="clip")
    places = np.flatnonzero(kinds != _INVISIBLE)
    if not len(places):
        return Tokens(np.empty(0, np.uint64), places, places)
    codes, kinds = codes[places], kinds[places]

    begins = np.ones(len(kinds) + 1, bool)
    begins[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] <= _UNSPACED)
    edges = np.flatnonzero(begins)
    firsts, lengths = edges[:-1], edges[1:] - edges[:-1]
    keys = codes[firsts].astype(np.uint64)
    kinds = kinds[firsts]
    if (long := lengths > 1).any():
        keys[long] = _hash_words(codes[long.repeat(lengths)], lengths[long])

    spaces = kinds == _SPACE
    keys[spaces] = ord(" ")
    keep = ~spaces
    keep[1:-1] |= (kinds[:-2] == _UNSPACED) & (kinds[2:] == _UNSPACED)
    return Tokens(keys[keep], places[firsts[keep]], places[edges[1:][keep] - 1] + 1)


def _hash_words(codes: NDArray[np.uint32], lengths: Places) -> Keys:
    """64 bits a word: the sum of its characters, each mixed with its offset (SplitMix64's finisher)."""
    firsts = lengths.cumsum() - lengths
    mixed = ((np.arange(len(codes)) - firsts.repeat(lengths)) << 21 | codes).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return np.add.reduceat(mixed ^ mixed >> np.uint64(31), firsts)


@cache
def _kinds() -> NDArray[np.uint8]:
    characters = text_of(np.arange(_FIRST_RARE_HAN + 1, dtype="<u4"))
    kinds = np.full(len(characters), _MARK, np.uint8)
    for kind, pattern in _PATTERNS.items():
        for run in regex.finditer(pattern, characters):
            kinds[run.start() : run.end()] = kind
    return kinds
