"""Words of complaint, accusation and accident: the shipped list and the user's."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from webie import config
from webie.ontology.lexicon import load_lexicon
from webie.opinion.folding import data_sections, fold
from webie.text.words import TermIndex

USER_FILE = "grave_words.txt"
OWN = "own"  # the kind of the user's words
_OWN_WEIGHT = 3
_DENIALS = (
    *"没有 并无 未 无 不存在 未发现 未发生 不会 不是 不涉及 否认 防止 避免 预防 防范 谨防 杜绝 严禁 远离 拒绝".split(),
    *("no ", "not ", "never ", "without "),
)


class Harm(NamedTuple):
    """One harm word in a text."""

    start: int
    end: int
    word: str
    kind: str  # complaint, accusation, accident or OWN
    weight: int


@dataclass(frozen=True, slots=True)
class HarmWords:
    """The lists, ready to search a text with."""

    words: TermIndex[tuple[str, str, int]]
    harmless: list[str]
    own: tuple[str, ...]  # the entries of the user's file

    def find(self, text: str) -> list[Harm]:
        """In folded text, less those that are denied, or wholly inside a harmless phrase."""
        found = [Harm(start, end, *entry) for start, end, entry in self.words.find(text)]
        return [harm for harm in found if not (text.endswith(_DENIALS, 0, harm.start) or self._is_excused(harm, text))]

    def _is_excused(self, harm: Harm, text: str) -> bool:
        return any(
            text.startswith(phrase, start)
            for phrase in self.harmless
            if harm.word in phrase and (start := harm.start - phrase.index(harm.word)) >= 0
        )


def harm_words() -> HarmWords:
    path = config.home() / USER_FILE
    return _load(path, path.stat().st_mtime_ns if path.is_file() else None)


@lru_cache(maxsize=1)
def _load(path: Path, modified: int | None) -> HarmWords:
    words: dict[str, tuple[str, str, int]] = {}
    harmless = []
    for heading, line in data_sections("harm_words.txt"):
        kind, _, weight = heading.partition(" ")
        phrases = [phrase.replace("_", " ") for phrase in line.split()]
        if weight:
            words |= {phrase: (phrase, kind, int(weight)) for phrase in phrases}
        else:
            harmless += phrases
    own = () if modified is None else tuple(fold(entry).strip() for entry in load_lexicon(path, optional=True))
    for entry in own:
        if entry.startswith("-"):
            harmless.append(entry[1:].strip())
        else:
            words[entry] = entry, OWN, _OWN_WEIGHT
            harmless = [phrase for phrase in harmless if phrase != entry]
    return HarmWords(TermIndex(words), harmless, own)
