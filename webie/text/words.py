"""Text to words. rjieba cuts and tags, jieba lends its IDF table, and no other module imports either."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any, Generic, NamedTuple, TypeVar, cast

import regex

from webie.text.normalize import fold

Value = TypeVar("Value")

_ASCII_WORD = re.compile("[a-z0-9]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Outside these ranges lie all surrogates and foreign letters, and this is several times quicker to rule out.
_UNCOMMON = re.compile(
    "[^\0-\x7f·\u2010-\u205e\u3000-\u3003\u3008-\u3011\u4e00-\u9fff，！？：；（）～\U0001f300-\U0001f9ff]"
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_SPACED_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}]--[{_UNSPACED}]]"
_SPACED_WORD = regex.compile(f"{_SPACED_LETTER}+", regex.V1)
_FOREIGN_LETTER = regex.compile(rf"[{_SPACED_LETTER}--\p{{ASCII}}]", regex.V1)


class Token(NamedTuple):
    """A word, its place in the text, and its part of speech in jieba's tag set."""

    text: str
    start: int
    end: int
    tag: str


class TermIndex(Generic[Value]):
    """Finds terms in a text, ignoring case and width, at a cost that hardly depends on how many there are."""

    def __init__(self, terms: Mapping[str, Value]) -> None:
        self._values = {key: value for term, value in terms.items() if (key := fold(term).strip())}
        # The lengths worth trying at a place, by the first word of Latin terms and the first characters of others.
        self._by_word: dict[str, set[int]] = {}
        self._by_opening: dict[str, set[int]] = {}
        self._singles = set()
        for key in self._values:
            if word := _ASCII_WORD.match(key):
                self._by_word.setdefault(word[0], set()).add(len(key))
            elif len(key) == 1:
                self._singles.add(key)
            else:
                self._by_opening.setdefault(key[:3], set()).add(len(key))
        self._pairs = {opening[:2] for opening in self._by_opening}

    def __len__(self) -> int:
        return len(self._values)

    def get(self, term: str) -> Value | None:
        return self._values.get(fold(term))

    def find(self, text: str) -> list[tuple[int, int, Value]]:
        """(start, end, value) in text order. Of terms that overlap, the longest wins, then the first."""
        if not self._values:
            return []
        folded = fold(text)
        taken = bytearray(len(text))
        found = []
        for start, end in sorted(self._occurrences(folded), key=lambda span: (span[0] - span[1], span[0])):
            if not (taken[start] or taken[end - 1]) and _stands_alone(folded, start, end):
                taken[start:end] = b"\1" * (end - start)
                found.append((start, end))
        return [(start, end, self._values[folded[start:end]]) for start, end in sorted(found)]

    def _occurrences(self, folded: str) -> Iterator[tuple[int, int]]:
        values, pairs, size = self._values, self._pairs, len(folded)
        tries = [(w.start(), self._by_word.get(w[0])) for w in _ASCII_WORD.finditer(folded)] if self._by_word else []
        for start in [at for at in range(size - 1) if folded[at : at + 2] in pairs] if pairs else ():
            tries.append((start, self._by_opening.get(folded[start : start + 3])))
            if folded[start : start + 2] in self._by_opening:
                yield start, start + 2
        for start, lengths in tries:
            for length in lengths or ():
                if folded[start : start + length] in values and start + length <= size:
                    yield start, start + length
        if self._singles:
            yield from ((at, at + 1) for at, character in enumerate(folded) if character in self._singles)


@cache
def _is_spaced(character: str) -> bool:
    return bool(_SPACED_WORD.match(character))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """False for `art` in `party`, C in C++, 图 in 图书馆, and 队列 across the two words of 部队列车."""
    before, after = text[start - 1 : start], text[end : end + 1]
    if before and _is_spaced(text[start]) and _is_spaced(before):
        return False
    if after and _is_spaced(text[end - 1]) and (_is_spaced(after) or text.startswith(("++", "#"), end, end + 2)):
        return after == "#" and end - start > 1
    if end - start > 2 or _is_spaced(text[start]):
        return True
    if end - start == 2 and not (is_known_word(before + text[start]) and is_known_word(text[end - 1] + after)):
        return True
    left = max(0, start - 4)
    edges = {left + edge for _, _, edge in _jieba().tokenize(_encodable(text[left : end + 4]), "default", False)} | {0}
    if end - start == 1:
        return start in edges and end in edges
    return start in edges or end in edges or start + 1 not in edges


class Segmenter:
    """Cuts text with a private dictionary, whose terms stay whole; jieba cuts what lies between them.

    `terms` is words, or words with their tags. Making a segmenter loads no second copy of jieba's dictionary.
    """

    def __init__(self, terms: Iterable[str] | Mapping[str, str] = ()) -> None:
        self._terms = TermIndex(terms if isinstance(terms, Mapping) else dict.fromkeys(terms, "nz"))

    def cut(self, text: str) -> list[str]:
        """The words, spaces and marks of the text; joined, they are the text."""
        if not (self._terms or _UNCOMMON.search(text)):
            return cast("list[str]", _jieba().cut(text))
        if _SURROGATE.search(text):
            return [token.text for token in self.tokenize(text)]
        words: list[str] = []
        for start, end, tag in _pieces(text, self._terms.find(text)):
            words += [text[start:end]] if tag else _jieba().cut(text[start:end])
        return words

    def tokenize(self, text: str) -> list[Token]:
        """The same pieces as `cut`, with offsets and tags."""
        return tokenize_around(text, self._terms.find(text))


def tokenize_around(text: str, whole: Iterable[tuple[int, int, str]]) -> list[Token]:
    """Tokenize, keeping each (start, end, tag) of `whole` as one token. These are in order and do not overlap."""
    tokens = []
    safe, tag_words, new = _encodable(text), _jieba().tag, tuple.__new__
    for start, end, tag in _pieces(text, whole):
        if tag:
            tokens.append(Token(text[start:end], start, end, tag))
            continue
        for word, word_tag in tag_words(safe[start:end]):
            stop = start + len(word)
            tokens.append(new(Token, (text[start:stop], start, stop, word_tag)))
            start = stop
    return tokens


def _pieces(text: str, whole: Iterable[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """Cover the text with whole words, which have a tag, and stretches for jieba, which have none."""
    has_foreign = _FOREIGN_LETTER.search(text)
    position = 0
    for start, end, tag in (*whole, (len(text), len(text), "")):
        # jieba would cut café and Привет into letters.
        for word in _SPACED_WORD.finditer(text, position, start) if has_foreign else ():
            if not word[0].isascii():
                yield position, word.start(), ""
                yield word.start(), word.end(), "m" if word[0].isdigit() else "eng"
                position = word.end()
        if position < start:
            yield position, start, ""
        if start < end:
            yield start, end, tag or "nz"
        position = end


def _encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


@cache
def _jieba() -> Any:
    import rjieba

    return rjieba


_PLAIN = Segmenter()
cut = _PLAIN.cut
tokenize = _PLAIN.tokenize


def is_known_word(word: str) -> bool:
    """Whether jieba's general dictionary has the word."""
    return bool(_jieba().has_word(_encodable(word)))


@cache
def stop_words() -> frozenset[str]:
    """Chinese and English function words, in lower case."""
    lines = files("webie.text").joinpath("stop_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_content_word(word: str) -> bool:
    """False for stop words, bare numbers, spaces and marks."""
    return any(map(str.isalpha, word)) and word.lower() not in stop_words()


def idf(word: str) -> float:
    """How rare the word is in general Chinese, by jieba's table; the table's median for a word that it lacks."""
    weights, usual = _idf_table()
    return weights.get(word, usual)


@cache
def _idf_table() -> tuple[dict[str, float], float]:
    # Importing jieba would log, warn and read a cache from the shared temp folder; only its file is needed.
    spec = find_spec("jieba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'jieba'", name="jieba")
    fields = (Path(spec.origin).parent / "analyse" / "idf.txt").read_text(encoding="utf-8").split()
    weights = dict(zip(fields[::2], map(float, fields[1::2]), strict=True))
    return weights, median(weights.values())
