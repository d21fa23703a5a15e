"""RDF statements to the ontology model. No reasoning is done beyond the hierarchy, inverses and sub-properties."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar
from unicodedata import normalize
from urllib.parse import unquote

from webie.ontology.model import Concept, Entity, Fact, Individual, Ontology, Property, local_name, reachable

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"
BLANK = "_:"

_CLASS_TYPES = {OWL + "Class", RDFS + "Class", SKOS + "Concept"}
_TRAITS = ("Object", "Datatype", "Functional", "InverseFunctional", "Symmetric", "Transitive")
_PROPERTY_TYPES = {RDF + "Property", *(f"{OWL}{trait}Property" for trait in _TRAITS)}
_SYNONYM = re.compile(
    r"altLabel|hiddenLabel|alternateName|(has_?)?(exact_?)?(synonyms?|alias)|同义词|别名|别称|简称", re.I
)
_NUMBER_TYPE = re.compile(r"int|long|short|byte|decimal|float|double|real|rational", re.I)
_DATE_TYPE = re.compile(r"date|time|gYear", re.I)
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")
_LANGUAGES = {"zh": 0, "": 1, "en": 2}

Named = TypeVar("Named", bound=Entity)


class Literal(NamedTuple):
    """An RDF literal."""

    text: str
    language: str = ""


Statement = tuple[str, str, str | Literal]


class _Graph:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.about: dict[str, dict[str, list[str | Literal]]] = {}
        for subject, predicate, value in statements:
            self.about.setdefault(subject, {}).setdefault(predicate, []).append(value)
        predicates = dict.fromkeys(predicate for said in self.about.values() for predicate in said)
        self.synonym_predicates = [iri for iri in predicates if _SYNONYM.fullmatch(unquote(local_name(iri)))]

    def links(self, node: str, *predicates: str) -> list[str]:
        said = self.about.get(node, {})
        return [value for predicate in predicates for value in said.get(predicate, ()) if isinstance(value, str)]

    def texts(self, node: str, *predicates: str) -> list[str]:
        """Chinese first, then text of no language, then English."""
        said = self.about.get(node, {})
        found = [value for predicate in predicates for value in said.get(predicate, ()) if isinstance(value, Literal)]
        found.sort(key=lambda literal: _LANGUAGES.get(literal.language[:2].lower(), len(_LANGUAGES)))
        return [text for literal in found if (text := " ".join(literal.text.split()))]

    def named(self, node: str, predicate: str, joint: str) -> list[str]:
        """The named classes that `predicate` gives, looking inside anonymous unions or intersections."""
        starts = self.links(node, predicate)
        if any(start.startswith(BLANK) for start in starts):
            inside = (OWL + joint, RDF + "first", RDF + "rest")
            starts = reachable(starts, lambda at: self.links(at, *inside) if at.startswith(BLANK) else ())
        return [iri for iri in starts if _is_own(iri)]

    def entity(self, kind: type[Named], iri: str) -> Named:
        names = self.texts(iri, SKOS + "prefLabel", RDFS + "label")
        local = unquote(local_name(iri))
        # Beside a label, a local name with digits is a code, such as Q5, and no word.
        if not names or not any(map(str.isdigit, local)):
            names.append(local or iri)
        names += self.texts(iri, *self.synonym_predicates)
        names += [_WORD_JOINT.sub(" " if name.isascii() else "", name).strip() for name in names]
        name, *synonyms = dict.fromkeys(normalize("NFC", name) for name in names if name)
        return kind(name, tuple(synonyms), iri)


def _is_own(iri: str) -> bool:
    return not iri.startswith((BLANK, RDF, RDFS, OWL, XSD, SKOS))


def build_ontology(statements: Iterable[Statement], default_name: str) -> Ontology:
    graph = _Graph(statements)
    types = {node: set(graph.links(node, RDF + "type")) for node in graph.about if _is_own(node)}
    concepts = _concepts(graph, types)
    properties = _properties(graph, types, concepts)
    individuals = _individuals(graph, types, concepts)
    iri = next((node for node, kinds in types.items() if OWL + "Ontology" in kinds), "")
    return Ontology(
        name=next(iter(graph.texts(iri, RDFS + "label")), default_name),
        concepts=list(concepts.values()),
        individuals=list(individuals.values()),
        properties=list(properties.values()),
        facts=_facts(graph, {**concepts, **individuals}, properties),
        iri=iri,
    )


def _concepts(graph: _Graph, types: dict[str, set[str]]) -> dict[str, Concept]:
    """Declared classes, and those that are only used as one."""
    parents: dict[str, list[str]] = {}
    for node, kinds in types.items():
        above = [
            iri
            for predicate in (RDFS + "subClassOf", OWL + "equivalentClass", SKOS + "broader")
            for iri in graph.named(node, predicate, "intersectionOf")
        ]
        if RDFS + "Datatype" in kinds:
            continue
        if above or kinds & _CLASS_TYPES:
            parents.setdefault(node, []).extend(above)
        for below in graph.links(node, OWL + "equivalentClass", SKOS + "narrower"):
            if _is_own(below):
                parents.setdefault(below, []).append(node)
        used = [*above, *graph.links(node, RDF + "type"), *graph.named(node, RDFS + "domain", "unionOf")]
        if OWL + "DatatypeProperty" not in kinds:
            used += graph.named(node, RDFS + "range", "unionOf")
        for iri in filter(_is_own, used):
            parents.setdefault(iri, [])
    concepts = {iri: graph.entity(Concept, iri) for iri in parents}
    for iri, concept in concepts.items():
        concept.parents = [concepts[parent] for parent in dict.fromkeys(parents[iri]) if parent != iri]
    return concepts


def _properties(graph: _Graph, types: dict[str, set[str]], concepts: dict[str, Concept]) -> dict[str, Property]:
    def classes(iri: str, side: str) -> list[Concept]:
        lineage = reachable([iri], lambda below: graph.links(below, RDFS + "subPropertyOf"))
        stated = (graph.named(each, RDFS + side, "unionOf") for each in lineage)
        return [concepts[name] for name in next(filter(None, stated), []) if name in concepts]

    properties = {}
    for iri, kinds in types.items():
        if kinds & _PROPERTY_TYPES or (not kinds and graph.links(iri, RDFS + "domain", RDFS + "range")):
            properties[iri] = made = graph.entity(Property, iri)
            made.domain, made.range = classes(iri, "domain"), classes(iri, "range")
            made.value_type = _value_type(graph, iri, OWL + "DatatypeProperty" in kinds)
            made.boolean = XSD + "boolean" in graph.links(iri, RDFS + "range")
            made.symmetric, made.functional = OWL + "SymmetricProperty" in kinds, OWL + "FunctionalProperty" in kinds
    for iri, one in properties.items():
        one.parents = list(filter(None, map(properties.get, graph.links(iri, RDFS + "subPropertyOf"))))
        for other in filter(None, map(properties.get, graph.links(iri, OWL + "inverseOf"))):
            for this, that in ((one, other), (other, one)):
                this.inverse, this.domain, this.range = that, this.domain or that.range, this.range or that.domain
    return properties


def _value_type(graph: _Graph, iri: str, is_data: bool) -> str | None:
    ranges = graph.links(iri, RDFS + "range")
    ranges += [base for restricted in ranges for base in graph.links(restricted, OWL + "onDatatype")]
    datatypes = " ".join(local_name(name) for name in ranges if name.startswith(XSD) or name == RDFS + "Literal")
    if not (is_data or datatypes):
        return None
    return "date" if _DATE_TYPE.search(datatypes) else "number" if _NUMBER_TYPE.search(datatypes) else "text"


def _individuals(graph: _Graph, types: dict[str, set[str]], concepts: dict[str, Concept]) -> dict[str, Individual]:
    individuals = {}
    for iri, kinds in types.items():
        classes = [concepts[kind] for kind in dict.fromkeys(graph.links(iri, RDF + "type")) if kind in concepts]
        if classes or kinds & {OWL + "NamedIndividual", OWL + "Thing"}:
            individuals[iri] = graph.entity(Individual, iri)
            individuals[iri].concepts = classes
    for iri, one in individuals.items():
        for other in filter(None, map(individuals.get, graph.links(iri, OWL + "sameAs"))):
            for this, that in ((one, other), (other, one)):
                this.synonyms = tuple(dict.fromkeys((*this.terms, *that.terms)))[1:]
    return individuals


def _facts(graph: _Graph, entities: dict[str, Entity], properties: dict[str, Property]) -> list[Fact]:
    return [
        Fact(subject, properties[predicate], value.text if isinstance(value, Literal) else entities[value])
        for iri, subject in entities.items()
        for predicate, values in graph.about.get(iri, {}).items()
        if predicate in properties
        for value in values
        if isinstance(value, Literal) or value in entities
    ]
