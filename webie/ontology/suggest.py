"""Term extraction: frequent terms of the user's documents that the ontology lacks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import log

from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.lookup import Lookup
from webie.ontology.sentences import split_sentences
from webie.text.normalize import fold
from webie.text.words import Token, idf, is_content_word, is_known_word

_MOST_WORDS = 3
_NOUN_TAGS = ("n", "vn", "j", "l", "i", "eng", "x")
_MODIFIER_TAGS = (*_NOUN_TAGS, "a", "b", "v")
_MOST_KEPT = 1_000_000


@dataclass(slots=True)
class Suggestion:
    """A term that the ontology lacks."""

    term: str
    example: str
    count: int = 0
    documents: int = 0
    neighbours: Counter[str] = field(default_factory=Counter)  # the ontology's terms in the same sentences

    @property
    def near(self) -> str:
        """The term that it most often appears with: a hint of where it belongs."""
        return max(self.neighbours, key=self.neighbours.__getitem__, default="")


def suggest_terms(texts: Iterable[str], ontology: OntologyLike, *, least_count: int = 2) -> list[Suggestion]:
    """Nouns and noun phrases, those first that are frequent here, rare in general, and near the ontology's terms."""
    lookup = as_ontology(ontology).derived(Lookup)
    found: dict[str, Suggestion] = {}
    longer: dict[str, set[str]] = {}
    for text in texts:
        in_text = set()
        for start, end in split_sentences(text):
            sentence = text[start:end]
            tokens, hits = lookup.read(sentence)
            known = {at for hit in hits for at in range(hit.start, hit.end)}
            new = (s for s in _phrases(tokens) if not all(at in known or sentence[at] == " " for at in range(*s)))
            phrases = {span: fold(sentence[slice(*span)]) for span in new}
            for (left, right), key in phrases.items():
                each = found.get(key) or found.setdefault(key, Suggestion(sentence[left:right], sentence))
                each.count += 1
                each.documents += key not in in_text
                each.neighbours.update(hit.entities[0].name for hit in hits[:8])
                in_text.add(key)
        if len(found) > _MOST_KEPT:
            found = {key: each for key, each in found.items() if each.count > 1}
    found = {key: each for key, each in found.items() if each.count >= least_count}
    for key in found:
        for part in {key[at:] for at in range(1, len(key))} | {key[:at] for at in range(1, len(key))}:
            if part in found:
                longer.setdefault(part, set()).add(key)
    # 红黑 is no term if it is nearly always part of 红黑树.
    whole = [e for key, e in found.items() if all(found[other].count < 0.8 * e.count for other in longer.get(key, ()))]
    return sorted(whole, key=_weight, reverse=True)


def _phrases(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    run: list[Token] = []
    for token in tokens:
        if token.text == " " and run and run[-1].text.isascii():
            continue
        if not (token.tag.startswith(_MODIFIER_TAGS) and is_content_word(token.text)):
            run = []
            continue
        run = [*run[1 - _MOST_WORDS :], token]
        if token.tag.startswith(_NOUN_TAGS) or not is_known_word(token.text):
            for first in run:
                is_clause = first.tag == "v" and len(first.text) == 1 and token.end - first.start > 3
                if token.end - first.start > (2 if token.text.isascii() else 1) and not is_clause:
                    yield first.start, token.end


def _weight(suggestion: Suggestion) -> float:
    company = min(1.0, suggestion.neighbours.total() / suggestion.count)
    return (1 + log(suggestion.count) + log(suggestion.documents)) * idf(suggestion.term) * (1 + company)
