"""The words that raise an alert in a single post: the shipped list and the user's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from webie import config
from webie.ontology.lexicon import load_lexicon
from webie.opinion.folding import data_lines, fold
from webie.opinion.query import Or, Query, Term, literal, terms_of
from webie.text.words import TermIndex

GRAVE_WORDS = "grave_words.txt"  # in the user's folder


@dataclass(frozen=True, slots=True)
class GraveWords:
    words: dict[str, Term]
    harmless: list[str]

    def beside(self, query: Query) -> set[str]:
        """Those that are no part of what the query asks for: in a topic about forest fires, a fire is no news."""
        asked = [term.keys for term, wanted in terms_of(query) if wanted]
        lengths = {len(term.keys) for term in self.words.values()}
        parts = {keys[at : at + length] for keys in asked for at in range(len(keys)) for length in lengths}
        return {word for word, term in self.words.items() if term.keys not in parts}

    def found_in(self, text: str) -> set[str]:
        """A harmless phrase excuses only a word that is wholly inside it."""
        text = fold(text)
        excused = list(_places(self.harmless, text))
        return {
            word
            for start, end, word in _places(self.words, text)
            if not any(first <= start and end <= last for first, last, _ in excused)
        }


def _places(phrases: Iterable[str], text: str) -> Iterator[tuple[int, int, str]]:
    """Each is sought alone, since in one index a phrase would hide another that overlaps it."""
    for phrase in phrases:
        if phrase in text:
            yield from TermIndex({phrase: phrase}).find(text)


def any_of(words: Iterable[str]) -> Query:
    return Or(tuple(map(literal, sorted(words))))


def grave_words() -> GraveWords:
    path = config.home() / GRAVE_WORDS
    return _load(path, path.stat().st_mtime_ns if path.is_file() else None)


@lru_cache(maxsize=1)
def _load(path: Path, modified: int | None) -> GraveWords:
    own = [] if modified is None else list(load_lexicon(path, optional=True))
    is_grave: dict[str, bool] = {}
    for line in (fold(line).strip() for line in (*data_lines(GRAVE_WORDS), *own)):
        if (phrase := line.removeprefix("-").strip()) and literal(phrase).keys:
            is_grave[phrase] = not line.startswith("-")
    words = {phrase: literal(phrase) for phrase, grave in is_grave.items() if grave}
    return GraveWords(words, [phrase for phrase in is_grave if phrase not in words])
