"""Mark a text's words, ontology terms, names and values, then apply the user's rules."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from os import PathLike
from types import MappingProxyType

from webie.ontology.annotation import AnnotatedText, Annotation
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.lookup import Hit, Lookup
from webie.ontology.model import Concept, Entity, Individual
from webie.ontology.names import find_names
from webie.ontology.rules.grammar import Phase
from webie.ontology.rules.matcher import apply_rules
from webie.ontology.sentences import split_sentences
from webie.text.files import read_text
from webie.text.garbage import collecting_later
from webie.text.words import TermIndex, Token, stop_words

_TYPES = {"place": "Location", "country": "Location"}


class Annotator:
    """Annotates texts with one ontology. Make one and use it for many texts.

    `lexicon` is words that stay whole, with their tags. `more_stop_words` adds to the shipped ones.
    """

    def __init__(
        self,
        ontology: OntologyLike,
        *,
        rules: str | PathLike[str] | list[Phase] | None = None,
        lexicon: Mapping[str, str] | None = None,
        more_stop_words: Iterable[str] = (),
        fuzzy: bool = True,
    ) -> None:
        self.ontology = as_ontology(ontology)
        self._lookup = self.ontology.derived(Lookup)
        self._phases = rules if isinstance(rules, list) else []
        if rules and not isinstance(rules, list):
            from webie.ontology.rules.parser import parse_rules  # lark is needed only here

            self._phases = parse_rules(read_text(rules), self.ontology, place=str(rules))
        self._lexicon = TermIndex(lexicon or {})
        self._stop_words = stop_words() | {word.lower() for word in more_stop_words}
        self._fuzzy = fuzzy
        self._token_fields = lru_cache(maxsize=200_000)(self._describe_token)
        self._term_fields = lru_cache(maxsize=200_000)(_describe_term)

    @collecting_later()
    def annotate(self, text: str) -> AnnotatedText:
        sentences = list(split_sentences(text))
        starts = [start for start, _ in sentences]
        tokens, hits = self._lookup.read(text, fuzzy=self._fuzzy, lexicon=self._lexicon)
        annotations = sorted([*self._terms(text, hits, starts), *_names(text, tokens, hits, starts)], key=_order)
        annotations += self._tokens(tokens, starts)
        annotations.sort(key=itemgetter(2))
        for phase in self._phases:
            annotations += apply_rules(phase, text, annotations)
            annotations.sort(key=_order)
        return AnnotatedText(text, sentences, annotations)

    def _tokens(self, tokens: list[Token], starts: list[int]) -> list[Annotation]:
        describe, new = self._token_fields, tuple.__new__  # twice as fast as calling Annotation
        return [
            new(Annotation, ("Token", word, start, end, bisect(starts, start)) + fields)  # noqa: RUF005
            for word, start, end, tag in tokens
            if (fields := describe(word, tag))
        ]

    def _describe_token(self, word: str, tag: str) -> tuple[str, str, str, Mapping[str, str]] | None:
        if word.isspace():
            return None
        if word.lower() in self._stop_words:
            kind = "stop"
        elif any(map(str.isalpha, word)):
            kind = "word"
        else:
            kind = "number" if any(map(str.isnumeric, word)) else "punctuation"
        return kind, "", "", _category(tag)

    def _terms(self, text: str, hits: list[Hit], starts: list[int]) -> Iterator[Annotation]:
        for start, end, entities, exact in hits:
            for entity in entities:
                fields = self._term_fields(entity, exact)
                yield Annotation("Lookup", text[start:end], start, end, bisect(starts, start), *fields)


def _order(annotation: Annotation) -> int:
    return (annotation[2] << 32) - annotation[3]


@lru_cache(maxsize=256)
def _category(tag: str) -> Mapping[str, str]:
    return MappingProxyType({"category": tag})


def _describe_term(entity: Entity, exact: bool) -> tuple[str, str, str, Mapping[str, str]]:
    if isinstance(entity, Individual):
        major, own = "instance", entity.concepts[0] if entity.concepts else None
    else:
        major, own = ("class", entity) if isinstance(entity, Concept) else ("property", None)
    top = own.lineage()[-1].name if own else ""
    features = {"name": entity.name, "iri": entity.iri, "match": "exact" if exact else "fuzzy"}
    return top, major, own.name if own else entity.name * (major == "property"), MappingProxyType(features)


def _names(text: str, tokens: list[Token], hits: list[Hit], starts: list[int]) -> Iterator[Annotation]:
    """A guess inside a term is dropped: 哈夫曼 in 哈夫曼树, the 2 of O(n^2)."""
    term_starts = [hit.start for hit in hits]
    for start, end, kind in find_names(text, tokens):
        around = hits[at - 1] if (at := bisect(term_starts, start)) else None
        if kind != "name" and not (around and end <= around.end and end - start < around.end - around.start):
            yield Annotation(_TYPES.get(kind) or kind.title(), text[start:end], start, end, bisect(starts, start), kind)
