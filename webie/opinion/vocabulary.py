"""The words of a post that say what it is about, by the user's dictionaries and stop words."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from webie import config
from webie.ontology.lexicon import load_lexicon
from webie.opinion.folding import data_lines, fold, fold_each
from webie.opinion.screening import Screen
from webie.text.words import Segmenter, idf, is_content_word, stop_words

DICTIONARIES, STOP_WORDS = "dictionaries", "stop_words.txt"  # in the user's folder
_LONGEST_WORD = 40
_RAREST = 12  # about the IDF that jieba gives a word that it does not know
_QUANTITY = re.compile(
    "第?[一二两三四五六七八九十百千万几半多]+(?:个(?:月|小时)?|小时|分钟|块钱|[天年周次遍块元岁位名条件笔份张点])[多半]?"
)


class Vocabulary:
    """Cuts posts into words, and tells keywords from the rest."""

    def __init__(self, segmenter: Segmenter, stopped: frozenset[str]) -> None:
        self._segmenter, self._stopped = segmenter, stopped | stop_words()

    def cut(self, text: str) -> list[str]:
        return self._segmenter.cut(without_boilerplate(fold(text)))

    def cut_each(self, texts: Sequence[str]) -> list[list[str]]:
        stripped = [text and without_boilerplate(text) for text in fold_each(texts)]
        return [self._segmenter.cut(text) if text else [] for text in stripped]

    def keywords(self, text: str) -> list[str]:
        return self.keywords_among(self.cut(text))

    def keywords_among(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if 1 < len(word) <= _LONGEST_WORD and not self.is_stopped(word)]

    def is_keyword(self, word: str) -> bool:
        return bool(self.keywords_among([word]))

    def is_stopped(self, word: str) -> bool:
        """For a folded word."""
        return word in self._stopped or not (word.isalpha() or is_content_word(word)) or bool(_QUANTITY.fullmatch(word))


def rarity(word: str) -> float:
    """A word's IDF in general text. The table is Chinese; in other scripts, common words are the short ones."""
    return min(2 + len(word), _RAREST) if word.isascii() else idf(word)


def without_boilerplate(text: str) -> str:
    """A folded text without links, mentions and what platforms add."""
    possible = frozenset(_screen().possible(text))
    return _boilerplate(possible).sub("|", text) if possible else text


@cache
def _screen() -> Screen:
    return Screen(data_lines("boilerplate.txt"))


@cache
def _boilerplate(numbers: frozenset[int]) -> re.Pattern[str]:
    return re.compile("|".join(line for at, line in enumerate(data_lines("boilerplate.txt")) if at in numbers))


def user_words() -> Vocabulary:
    home = config.home()
    paths = [path for path in (*sorted((home / DICTIONARIES).glob("[!.]*")), home / STOP_WORDS) if path.is_file()]
    return _load(tuple((path, path.stat().st_mtime_ns) for path in paths))


@lru_cache(maxsize=1)
def _load(files: Sequence[tuple[Path, int]]) -> Vocabulary:
    known: set[str] = set()
    stopped: set[str] = set()
    for path, _ in files:
        (stopped if path.name == STOP_WORDS else known).update(map(fold, load_lexicon(path, optional=True)))
    everyday = {word for line in data_lines("everyday_words.txt") for word in line.split()}
    return Vocabulary(Segmenter(known), frozenset(stopped | (everyday - known)))
