"""Type constraints: how well a mention fits a property's domain or range."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from webie.ontology.language import head_noun, kind_named, related, stem, words
from webie.ontology.mentions import Mention, Sentence
from webie.ontology.model import Concept, Entity, Individual, Ontology, Property
from webie.ontology.names import VALUE_KINDS
from webie.text.normalize import fold
from webie.text.words import cut, is_content_word

KNOWN, HINTED, SAME_KIND, POSSIBLE, UNLIKELY = 1.0, 0.95, 0.85, 0.65, 0.3

_BROADER = {"school": "organization", "company": "organization", "country": "place"}


class Slot(NamedTuple):
    """One end of a property."""

    classes: frozenset[Concept]
    kinds: frozenset[str]  # "" stands for a class whose members are of no kind that `find_names` tells apart
    value_type: str | None = None
    nouns: frozenset[str] = frozenset()  # English nouns for the things that fill it


class Schema:
    """The domains and ranges of all properties. Make one with `ontology.derived(Schema)`."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._lineages: dict[Entity, frozenset[Concept]] = {}
        self._fits_of: Callable[..., dict[Slot, float]] = lru_cache(maxsize=10_000)(lambda *_: {})
        self.properties = {each.name: each for each in ontology.properties}
        self.subjects = {each: _slot(each.domain) for each in ontology.properties}
        self.objects = {each: _object_slot(each) for each in ontology.properties}
        self.slots = {*self.subjects.values(), *self.objects.values()}

    def lineage(self, entity: Entity) -> frozenset[Concept]:
        """All the classes that an instance belongs to, or that a class is or lies under."""
        if entity not in self._lineages:
            own = entity.concepts if isinstance(entity, Individual) else [entity] if isinstance(entity, Concept) else []
            self._lineages[entity] = frozenset(above for concept in own for above in concept.lineage())
        return self._lineages[entity]

    def forbids(self, slot: Slot, kind: str, entities: tuple[Entity, ...]) -> bool:
        """Whether the ontology, or the form of a value, rules this mention out. `kind` is "" where it is unknown."""
        if slot.value_type in ("date", "number"):
            return kind not in {*VALUE_KINDS, ""} or (slot.value_type == "date" and kind == "money")
        if not slot.classes:
            return False
        if known := [lineage for lineage in map(self.lineage, entities) if lineage]:
            return not any(lineage & slot.classes for lineage in known)
        if kind in ("title", "organization"):
            return slot.kinds <= {"person", "country", *VALUE_KINDS}
        return kind in ("date", "money") and kind not in slot.kinds

    def known_fits(self, mention: Mention, sentence: Sentence) -> dict[Slot, float]:
        """A cache for `fit`, shared by all the mentions that `fit` cannot tell apart."""
        kinds = mention.kind, _narrow_kind(mention, sentence)
        return self._fits_of(kinds, mention.entities, frozenset(mention.hinted), frozenset(mention.nouns))

    def fit(self, slot: Slot, mention: Mention, sentence: Sentence) -> float:
        """How well the mention suits the slot, from 0 to 1."""
        if self.forbids(slot, mention.kind, mention.entities):
            return 0.0
        if slot.kinds & VALUE_KINDS:
            return HINTED if mention.kind in slot.kinds else 0.0
        if mention.kind in VALUE_KINDS:
            return POSSIBLE if slot.value_type else 0.0
        if mention.entities:
            return self._fit_of_term(slot, mention)
        if mention.nouns & slot.nouns or any(self.lineage(hint) & slot.classes for hint in mention.hinted):
            return HINTED
        fit = max(_fit_of_kind(kind, _narrow_kind(mention, sentence)) for kind in slot.kinds or [""])
        above = {above for concept in slot.classes for above in self.lineage(concept)}
        is_akin = mention.hinted & above or (mention.nouns and set(map(_kind_of, mention.hinted)) & slot.kinds - {""})
        return min(fit, UNLIKELY) if mention.hinted and slot.classes and not is_akin else fit

    def _fit_of_term(self, slot: Slot, mention: Mention) -> float:
        if any(isinstance(entity, Individual) for entity in mention.entities):
            return KNOWN
        # A class is a subject in a course (栈采用…), but mostly 歌曲 or `film` only says what something else is.
        if any(_kind_of(concept) for concept in mention.entities if isinstance(concept, Concept)):
            return 0.0
        if not slot.classes:
            return UNLIKELY
        return UNLIKELY if slot.classes.intersection(mention.entities) else KNOWN

    @cached_property
    def with_listed_subjects(self) -> set[Property]:
        """The properties whose subjects cannot be told by their form, in an ontology that names some of its things."""
        if not self._ontology.individuals:
            return set()
        listed = {concept for each in self._ontology.individuals for concept in each.concepts}
        listed |= {parent for each in self._ontology.concepts for parent in each.parents}
        return {each for each, slot in self.subjects.items() if slot.kinds == {""} and slot.classes & listed}

    @cached_property
    def class_words(self) -> dict[str, set[Concept]]:
        """The stems by which a text names the classes that properties use: 专辑 for 音乐专辑."""
        used = {concept for slot in self.slots for concept in slot.classes}
        whole: dict[str, set[Concept]] = {}
        parts: dict[str, set[Concept]] = {}
        for concept in self._ontology.concepts:
            for term in concept.terms if self.lineage(concept) & used else ():
                whole.setdefault(stem(fold(term)), set()).add(concept)
                pieces = label_words(term)
                for piece in pieces[-1:] if term.isascii() else pieces:
                    parts.setdefault(stem(piece), set()).add(concept)
        return parts | whole


def label_words(label: str) -> list[str]:
    return [word for piece in cut(fold(label)) for word in piece.split("/") if is_content_word(word)]


def _kind_of(concept: Concept) -> str:
    return next(filter(None, (kind_named(term) for above in concept.lineage() for term in above.terms)), "")


def _slot(classes: list[Concept]) -> Slot:
    return Slot(frozenset(classes), frozenset(map(_kind_of, classes)), nouns=_nouns(classes))


def _nouns(entities: Iterable[Entity]) -> frozenset[str]:
    heads = {head_noun(term.lower()) for entity in entities for term in entity.terms if term.isascii()}
    return frozenset(heads.union(*(related("hyponyms", head) for head in heads)))


def _object_slot(of: Property) -> Slot:
    if of.range:
        slot = _slot(of.range)
        is_place = of.name.isascii() and kind_named(of.name) == "place"  # `site of discovery`, whatever its range
        return slot._replace(kinds=slot.kinds | {"place"}) if is_place else slot
    if of.value_type == "date":
        return Slot(frozenset(), frozenset(["date"]), "date")
    if of.value_type == "number":
        return Slot(frozenset(), VALUE_KINDS if kind_named(of.name) == "date" else VALUE_KINDS - {"date"}, "number")
    return Slot(frozenset(), frozenset(filter(None, map(kind_named, of.terms[:1]))), of.value_type, _nouns([of]))


def _narrow_kind(mention: Mention, sentence: Sentence) -> str:
    if mention.kind == "organization":
        name = sentence.folded[mention.start : mention.end]
        for kind in ("school", "company"):
            if {name[-3:], name[-2:], name[-1:], *name.split()} & words(f"endings.{kind}"):
                return kind
    if mention.kind == "person" and not sentence.text[mention.start].isascii():
        name = sentence.folded[mention.start : mention.end]  # 阿里巴巴 sounds like a person, but has no surname
        return "person" if "·" in name or {name[:1], name[:2]} & words("people.surnames") else "name"
    if mention.kind in ("name", "place") and mention.nouns & words("members.occupation profession"):
        return "person"
    is_two_words = mention.kind == "name" and sentence.text.count(" ", mention.start, mention.end) == 1
    return "two words" if is_two_words and mention is not sentence.topic else mention.kind


def _fit_of_kind(wanted: str, found: str) -> float:
    if found == wanted or _BROADER.get(found) == wanted:
        return SAME_KIND
    if wanted == "country":
        return 0.0
    if found == "two words" and wanted in ("company", "school"):  # more likely a person
        return UNLIKELY
    if found in ("name", "two words", "phrase") or _BROADER.get(wanted) == found:
        return POSSIBLE
    if not wanted:
        return POSSIBLE if found != "country" else UNLIKELY
    return UNLIKELY if {found, wanted} == {"person", "place"} else 0.0
