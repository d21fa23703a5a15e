"""The words of a post that say what it is about, by the user's dictionaries and stop words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from webie import config
from webie.ontology.lexicon import load_lexicon
from webie.opinion.folding import data_lines, fold
from webie.text.words import Segmenter, is_content_word

DICTIONARIES, STOP_WORDS = "dictionaries", "stop_words.txt"  # in the user's folder
_ADDRESS = re.compile(r"https?://[!-~]+|www\.[!-~]+|@[\w-]{1,20}[:\s]")
_QUANTITY = re.compile(
    "第?[一二两三四五六七八九十百千万几半多]+(?:个(?:月|小时)?|小时|分钟|块钱|[天年周次遍块元岁位名条件笔份张点])[多半]?"
)


@dataclass(frozen=True, slots=True)
class Vocabulary:
    segmenter: Segmenter
    stopped: frozenset[str]

    def cut(self, text: str) -> list[str]:
        """Folded, and without links and mentions."""
        return self.segmenter.cut(_ADDRESS.sub(" ", fold(text)))

    def is_keyword(self, word: str) -> bool:
        return len(word) > 1 and word not in self.stopped and is_content_word(word) and not _QUANTITY.fullmatch(word)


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
