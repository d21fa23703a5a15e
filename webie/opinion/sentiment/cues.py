"""Words that hint at a text's sentiment, and the facts about the whole text that they add up to."""

import re
from functools import cache
from operator import add
from zlib import crc32

from ahocorasick_rs import AhoCorasick, MatchKind

from webie.opinion.folding import data_sections, fold

CLAUSE_ENDS = frozenset(",.!?;~。、… ")
_POLAR = ("very negative", "negative", "positive", "very positive")
_OPPOSITE = {"very negative": "not negative", "negative": "not negative"} | dict.fromkeys(_POLAR[2:], "not positive")
_LEANS = {"very positive": 2, "positive": 1, "not negative": 0, "negative": -1, "very negative": -2, "not positive": -2}
_MAX_LEAN = 4
_NEGATION_REACH = {"zh": 3, "en": 12}  # characters between a negation and the word that it turns
_MARKS = {"exclamation": "!", "question": "?", "tilde": "~", "dots": "…", "number": "0", "colon": ":", "list": "、"}
_LATIN_WORD = re.compile(r"([a-z]+)")
_DIGITS = re.compile(r"\d+")


def cue_features(text: str, language: str) -> tuple[list[int], list[int]]:
    """Of a normalized text, hashed: its cue words and the pairs of their kinds; and the facts about the whole."""
    pieces, kinds = _find_cues(text, language)
    pieces += map(_hashed, map(add, kinds, kinds[1:]))
    facts = [_hashed("bias"), _hashed(f"length {len(text).bit_length()}")]
    for kind in set(kinds):
        facts += _counted(kind, kinds.count(kind))
    for name, mark in _MARKS.items():
        if mark in text:
            facts += _counted(name, text.count(mark))
    if polar := [*filter(_LEANS.__contains__, kinds)]:
        lean = sum(map(_LEANS.__getitem__, polar))
        facts += _hashed(f"first {polar[0]}"), _hashed(f"last {polar[-1]}")
        facts += _steps("lean positive" if lean > 0 else "lean negative", min(abs(lean), _MAX_LEAN))
    else:
        facts.append(_hashed("calm"))
    if "contrast" in kinds:
        facts += [_hashed(f"after contrast {kind}") for kind in _POLAR if kind in kinds[kinds.index("contrast") :]]
    return pieces, facts


@cache
def _hashed(name: str) -> int:
    return crc32(name.encode())


@cache
def _steps(name: str, count: int) -> list[int]:
    return [_hashed(f"{name} {step}") for step in range(count)]


@cache
def _counted(name: str, count: int) -> list[int]:
    return _steps(name, min(count.bit_length(), 3))


def _find_cues(text: str, language: str) -> tuple[list[int], list[str]]:
    """The hashed cue words and their kinds, which a negation just before one turns."""
    automaton, entries = _cue_words(language)
    text = _with_edges(text)
    words, kinds = [], []
    negation_end = None
    for number, start, end in automaton.find_matches_as_indexes(text):
        word, kind, hashed = entries[number]
        if kind == "negation":
            negation_end = end
        elif negation_end is not None and kind in _OPPOSITE:
            gap = text[negation_end:start].replace("\0", "")
            is_near = len(gap) <= _NEGATION_REACH[language]
            if is_near and CLAUSE_ENDS.isdisjoint(gap if language == "zh" else gap.replace(" ", "")):
                kind = _OPPOSITE[kind]
                hashed = _hashed(word + kind)
            negation_end = None
        words.append(hashed)
        kinds.append(kind)
    return words, kinds


def _with_edges(text: str) -> str:
    """A NUL on each side of a Latin word, so that `not` is not found in `note`."""
    return "\0".join(_LATIN_WORD.split(text))


@cache
def _cue_words(language: str) -> tuple[AhoCorasick, list[tuple[str, str, int]]]:
    lines = data_sections("cues.txt" if language == "zh" else "cues_en.txt")
    kinds = {word.replace("_", " "): kind for kind, line in lines for word in _DIGITS.sub("0", fold(line)).split()}
    entries = [(word, kind, crc32(f"{word}{kind}".encode())) for word, kind in kinds.items()]
    return AhoCorasick(map(_with_edges, kinds), MatchKind.LeftmostLongest), entries
