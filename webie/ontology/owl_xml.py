"""OWL/XML, which is not RDF, to the RDF statements that its axioms stand for."""

from collections.abc import Iterator
from itertools import count

from lxml import etree

from webie.ontology.owl import BLANK, OWL, RDF, RDFS, SKOS, XSD, Literal, Statement

_XML = "{http://www.w3.org/XML/1998/namespace}"
_LINKS = {
    "SubClassOf": RDFS + "subClassOf",
    "EquivalentClasses": OWL + "equivalentClass",
    "SameIndividual": OWL + "sameAs",
    "SubObjectPropertyOf": RDFS + "subPropertyOf",
    "SubDataPropertyOf": RDFS + "subPropertyOf",
    "InverseObjectProperties": OWL + "inverseOf",
    "ObjectPropertyDomain": RDFS + "domain",
    "DataPropertyDomain": RDFS + "domain",
    "ObjectPropertyRange": RDFS + "range",
    "DataPropertyRange": RDFS + "range",
}
_TRAITS = {
    "FunctionalObjectProperty": OWL + "FunctionalProperty",
    "FunctionalDataProperty": OWL + "FunctionalProperty",
    "SymmetricObjectProperty": OWL + "SymmetricProperty",
}
_ENTITIES = {
    "Class": OWL + "Class",
    "NamedIndividual": OWL + "NamedIndividual",
    "ObjectProperty": OWL + "ObjectProperty",
    "DataProperty": OWL + "DatatypeProperty",
}
_JOINTS = {
    "ObjectUnionOf": OWL + "unionOf",
    "ObjectIntersectionOf": OWL + "intersectionOf",
    "DatatypeRestriction": OWL + "onDatatype",
}


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


class OwlXml:
    """Turns the axioms of one OWL/XML file into statements."""

    def __init__(self, root: etree._Element, default_base: str) -> None:
        self._root = root
        self._base = root.get(_XML + "base") or root.get("ontologyIRI") or default_base
        self._prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "skos": SKOS} | {
            prefix.get("name", ""): prefix.get("IRI", "") for prefix in root if _name(prefix) == "Prefix"
        }
        self._blanks = count()
        self._implied: list[Statement] = []

    def statements(self) -> Iterator[Statement]:
        iri = self._root.get("ontologyIRI") or self._base
        yield iri, RDF + "type", OWL + "Ontology"
        for axiom in self._root:
            parts = [self._value(part) for part in axiom if _name(part) != "Annotation"]
            yield from self._implied
            self._implied.clear()
            yield from _axiom(_name(axiom), parts, iri)

    def _value(self, element: etree._Element) -> str | Literal:
        name, text = _name(element), element.text or ""
        if name == "Literal":
            return Literal(text, element.get(_XML + "lang", ""))
        iri = text.strip() if name == "IRI" else element.get("IRI")
        if short := text.strip() if name == "AbbreviatedIRI" else element.get("abbreviatedIRI"):
            prefix, _, local = short.rpartition(":")
            iri = self._prefixes.get(prefix, prefix + ":") + local
        elif iri is None:
            iri = f"{BLANK}{next(self._blanks)}"
        elif ":" not in iri.partition("#")[0]:
            iri = self._base + iri  # Protégé joins the two as they are, where URL rules would not
        if name in _ENTITIES:
            self._implied.append((iri, RDF + "type", _ENTITIES[name]))
        if name in _JOINTS:
            members = [self._value(member) for member in element]
            self._implied += [(iri, _JOINTS[name], member) for member in members]
        return iri


def _axiom(name: str, parts: list[str | Literal], ontology: str) -> Iterator[Statement]:
    match parts:
        case [str(subject), *others] if name in _LINKS:
            yield from ((subject, _LINKS[name], other) for other in others)
        case [str(subject)] if name in _TRAITS:
            yield subject, RDF + "type", _TRAITS[name]
        case [kind, str(subject)] if name == "ClassAssertion":
            yield subject, RDF + "type", kind
        case [str(predicate), value] if name == "Annotation":
            yield ontology, predicate, value
        case [str(predicate), str(subject), value] if name.endswith("Assertion") and not name.startswith("Negative"):
            yield subject, predicate, value
