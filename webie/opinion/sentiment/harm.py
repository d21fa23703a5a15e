"""Words of complaint, accusation and accident: the shipped list and the user's."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from webie import config
from webie.ontology.lexicon import load_lexicon
from webie.opinion.folding import data_sections, fold
from webie.text.files import file_version
from webie.text.words import TermIndex

USER_FILE = "grave_words.txt"
OWN = "own"  # the kind of the user's words
_OWN_WEIGHT = 3
_DENIALS = (
    *"没有 并无 未 无 不存在 未发现 未发生 不会 不是 不涉及 否认 防止 避免 预防 防范 谨防 杜绝 严禁 远离 拒绝".split(),
    *"不 都没 也没 警惕 打击 抵御 免受 严防 严打 不再 从未 从没".split(),
    *("no ", "not ", "never ", "without ", "prevent ", "prevents ", "against ", "zero "),
)
_AFFIRMATIONS = ("不得不", "不能不", "无不")
_PRETENDED = re.compile(
    r"(?:应急|疏散|处置|消防|救援|逃生|实战)*演[练习]|(?:防范|防治|预防)(?!不)| (?:drill|prevention|awareness)"
)
_ASKED = re.compile(r"[^,。!?;]{0,6}[吗么嘛]|[^,。!?;]{0,6}\?")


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
        """In folded text, less those that are denied, only guarded against, or wholly inside a harmless phrase."""
        found = [Harm(start, end, *entry) for start, end, entry in self.words.find(text)]
        return [harm for harm in found if not (_is_denied(harm, text) or self._is_excused(harm, text))]

    def _is_excused(self, harm: Harm, text: str) -> bool:
        return any(
            text.startswith(phrase, start)
            for phrase in self.harmless
            if harm.word in phrase and (start := harm.start - phrase.index(harm.word)) >= 0
        )


def _is_denied(harm: Harm, text: str) -> bool:
    """A question denies nothing: 这不是抢钱吗."""
    if text.endswith(_DENIALS, 0, harm.start) and not text.endswith(_AFFIRMATIONS, 0, harm.start):
        return not _ASKED.match(text, harm.end)
    return harm.kind != OWN and bool(_PRETENDED.match(text, harm.end))


def harm_words() -> HarmWords:
    path = config.home() / USER_FILE
    return _load(path, file_version(path))


@lru_cache(maxsize=1)
def _load(path: Path, version: object) -> HarmWords:
    words: dict[str, tuple[str, str, int]] = {}
    harmless = []
    for heading, line in data_sections("harm_words.txt"):
        kind, _, weight = heading.partition(" ")
        phrases = [phrase.replace("_", " ") for phrase in line.split()]
        if weight:
            words |= {phrase: (phrase, kind, int(weight)) for phrase in phrases}
        else:
            harmless += phrases
    own = () if version is None else tuple(fold(entry).strip() for entry in load_lexicon(path, optional=True))
    for entry in own:
        if entry.startswith("-"):
            harmless.append(entry[1:].strip())
        else:
            words[entry] = entry, OWN, _OWN_WEIGHT
            harmless = [phrase for phrase in harmless if phrase != entry]
    return HarmWords(TermIndex(words), harmless, own)
