"""Text to triples, held to the ontology's domains and ranges."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from webie.ontology.arguments import Candidate
from webie.ontology.language import words
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.mentions import Sentence, Span
from webie.ontology.model import Entity, Individual, Ontology, Property
from webie.ontology.names import MINUS
from webie.ontology.negation import Negations
from webie.ontology.patterns import match_patterns
from webie.ontology.relevance import RELEVANT, relevance
from webie.ontology.sentences import split_sentences
from webie.text.files import file_version
from webie.text.normalize import fold

SURE = 0.5  # the confidence of a fact that a word states, and whose ends fit

Proposer = Callable[[Sentence, Ontology], list[Candidate]]

logger = logging.getLogger("webie")


@dataclass(frozen=True, slots=True)
class Triple:
    """A fact in the text's own wording. The spans are offsets into the whole text."""

    subject: str
    predicate: str
    object: str
    sentence: str
    confidence: float
    subject_span: Span = field(repr=False)
    object_span: Span = field(repr=False)
    property: Property = field(repr=False, compare=False)
    subject_entity: Entity | None = field(repr=False, compare=False)  # where the ontology knows it
    object_entity: Entity | None = field(repr=False, compare=False)


def extract_triples(text: str, *, ontology: OntologyLike) -> list[Triple]:
    """The facts that the text states, in text order. A trained file beside the ontology is used if there is one."""
    ontology = as_ontology(ontology)
    propose = _proposer(ontology)
    is_on_subject = cache(lambda: relevance(text, ontology) >= RELEVANT)
    triples = []
    for start, end in split_sentences(text):
        sentence = Sentence(text[start:end], ontology)
        found = [
            each
            for each in propose(sentence, ontology)
            if not each.is_guess or (_is_explicit(sentence, each) and is_on_subject())
        ]
        triples += [_triple(sentence, text[start:end], start, each) for each in resolve_conflicts(sentence, found)]
    return triples


def _is_explicit(sentence: Sentence, guess: Candidate) -> bool:
    """A property's synonyms are often everyday words, such as 表示 for 存储方式; its own name seldom is."""
    return guess.confidence >= SURE or fold(guess.property.name) in sentence.folded


def trained_path(ontology: Ontology) -> Path | None:
    return ontology.path and ontology.path.with_name(f"{ontology.path.name}.trained.npz")


def _proposer(ontology: Ontology) -> Proposer:
    path = trained_path(ontology)
    if path is None or (version := file_version(path)) is None:
        return match_patterns
    return _trained_proposer(ontology, path, version)


@lru_cache(maxsize=8)  # `version` changes with the file
def _trained_proposer(ontology: Ontology, path: Path, version: object) -> Proposer:
    from webie.ontology.trained.model import load_model  # numpy is needed only here

    model = load_model(path)
    if lost := {name for _, name, _ in model.gazetteer.facts} - {each.name for each in ontology.properties}:
        message = "%s: the training for %r is not used, since no property has that name now. Train again."
        logger.warning(message, path, ", ".join(sorted(lost)))
    return model.candidates


def resolve_conflicts(sentence: Sentence, candidates: list[Candidate]) -> list[Candidate]:
    """Drop what is denied, add what inverse properties imply, and keep the best of those that clash."""
    if not candidates:
        return []
    negations = Negations(sentence, [span for each in candidates for span in (each.subject, each.object)])
    kept: list[Candidate] = []
    for each in sorted(candidates, key=lambda candidate: -candidate.confidence):
        is_misfit = each.property.boolean and sentence.folded[slice(*each.object)] not in words("grammar.truth_values")
        if is_misfit or negations.deny(each.subject, each.object):
            continue
        backward = each.property if each.property.symmetric else each.property.inverse
        implied = [Candidate(each.object, backward, each.subject, each.confidence)] if backward else []
        for candidate in (each, *implied):
            if not any(_clash(sentence, candidate, other) for other in kept):
                kept.append(candidate)
    return sorted(kept, key=lambda each: (max(each.subject, each.object), each.subject))


def _clash(sentence: Sentence, one: Candidate, other: Candidate) -> bool:
    def same(a: Span, b: Span) -> bool:
        return (a[0] < b[1] and b[0] < a[1]) or sentence.folded[slice(*a)] == sentence.folded[slice(*b)]

    if one.property is not other.property:
        return False
    if same(one.subject, other.subject):
        return one.property.functional or same(one.object, other.object)
    return not one.property.symmetric and same(one.subject, other.object) and same(one.object, other.subject)


def _triple(sentence: Sentence, written: str, offset: int, found: Candidate) -> Triple:
    def entity(span: Span) -> Entity | None:
        return min(sentence.entities_at(span), key=lambda each: not isinstance(each, Individual), default=None)

    subject, value = found.subject, found.object
    if any(name.start == value[0] - 1 and written[name.start] in MINUS for name in sentence.names):
        value = value[0] - 1, value[1]  # a trained model may have seen no negative number
    return Triple(
        subject=written[slice(*subject)],
        predicate=found.property.name,
        object=written[slice(*value)],
        sentence=written,
        confidence=round(found.confidence, 3),
        subject_span=(offset + subject[0], offset + subject[1]),
        object_span=(offset + value[0], offset + value[1]),
        property=found.property,
        subject_entity=entity(subject),
        object_entity=None if found.property.value_type else entity(value),
    )
