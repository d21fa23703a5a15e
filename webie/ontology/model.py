"""One model for OWL ontologies and for the domain files of notices."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

from webie.text.normalize import fold

Made = TypeVar("Made")


@dataclass(eq=False, slots=True)
class Entity:
    """Anything with a name. Entities compare by identity and refer to each other directly."""

    name: str
    synonyms: tuple[str, ...] = ()
    iri: str = ""

    @property
    def terms(self) -> tuple[str, ...]:
        """The words that stand for it in a text."""
        return (self.name, *self.synonyms)

    @property
    def local_name(self) -> str:
        return unquote(local_name(self.iri))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


@dataclass(eq=False, slots=True, repr=False)
class Concept(Entity):
    """An OWL class, or a concept of a domain file."""

    parents: list["Concept"] = field(default_factory=list)

    def lineage(self) -> list["Concept"]:
        """This concept and all above it, nearest first."""
        return reachable([self], lambda concept: concept.parents)


@dataclass(eq=False, slots=True, repr=False)
class Individual(Entity):
    """An instance of classes."""

    concepts: list[Concept] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Property(Entity):
    """An OWL property, or an attribute of a domain file. An empty domain or range allows anything."""

    domain: list[Concept] = field(default_factory=list)
    range: list[Concept] = field(default_factory=list)
    value_type: str | None = None  # "text", "number", "date", "money", ...; None where the value is an entity
    inverse: "Property | None" = None
    symmetric: bool = False
    functional: bool = False  # a subject has one value at most
    boolean: bool = False  # its value is text, but only a yes or a no
    segmented: bool = False  # the value is to be cut into words
    parts: list["Property"] = field(default_factory=list)  # sub-attributes
    parents: list["Property"] = field(default_factory=list)  # rdfs:subPropertyOf


@dataclass(frozen=True, slots=True)
class Fact:
    """What the ontology itself states about an individual."""

    subject: Entity
    predicate: Property
    object: Entity | str


@dataclass(eq=False, repr=False)
class Ontology:
    """Concepts, individuals and properties. Indexes are made on first use, so do not change it afterwards."""

    name: str
    concepts: list[Concept] = field(default_factory=list)
    individuals: list[Individual] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    iri: str = ""
    path: Path | None = None
    _derived: dict[Callable[..., object], object] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<Ontology {self.name!r}: {self.sizes}>"

    @property
    def sizes(self) -> str:
        return f"{len(self.concepts)} classes, {len(self.individuals)} instances, {len(self.properties)} properties"

    def entities(self) -> Iterator[Entity]:
        yield from self.concepts
        yield from self.individuals
        yield from reachable(self.properties, lambda attribute: attribute.parts)

    def names(self) -> set[str]:
        """Every name, synonym and local name."""
        return {name for entity in self.entities() for name in (*entity.terms, entity.local_name) if name}

    def find(self, name: str) -> list[Entity]:
        """The entities with this name, synonym, local name or IRI, in any letter case."""
        return list(self._by_name.get(fold(name.strip()), ()))

    def narrower(self, entity: Entity) -> list[Entity]:
        """The entity with its subclasses and their instances, at any depth, nearest first."""
        return reachable([entity], lambda above: self._children.get(above, ()))

    def children(self, entity: Entity) -> list[Entity]:
        """The direct subclasses and instances, or sub-properties."""
        return list(self._children.get(entity, ()))

    def expand(self, name: str) -> list[str]:
        """The terms that a search for `name` should find: its synonyms, subclasses and instances. [] if unknown."""
        below = (entity for found in self.find(name) for entity in self.narrower(found))
        return list(dict.fromkeys(term for entity in below for term in entity.terms))

    def derived(self, make: Callable[["Ontology"], Made]) -> Made:
        """`make(self)`, computed once: for indexes that other modules build on an ontology."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]  # type: ignore[return-value]

    @cached_property
    def _by_name(self) -> dict[str, list[Entity]]:
        index: dict[str, list[Entity]] = {}
        for entity in self.entities():
            for key in {fold(name) for name in (*entity.terms, entity.local_name, entity.iri) if name}:
                index.setdefault(key, []).append(entity)
        return index

    @cached_property
    def _children(self) -> dict[Entity, list[Entity]]:
        index: dict[Entity, list[Entity]] = {}
        ranked: list[Concept | Property] = [*self.concepts, *self.properties]
        for below in ranked:
            for parent in below.parents:
                index.setdefault(parent, []).append(below)
        for individual in self.individuals:
            for concept in individual.concepts:
                index.setdefault(concept, []).append(individual)
        return index


def local_name(iri: str) -> str:
    """The part of an IRI after its namespace."""
    iri = iri.rstrip("/#")
    return iri[max(iri.rfind("#"), iri.rfind("/"), iri.rfind(":")) + 1 :]


def reachable(starts: Iterable[Made], neighbours: Callable[[Made], Iterable[Made]]) -> list[Made]:
    """Breadth first, and safe on cycles, which OWL allows."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        for neighbour in neighbours(node):
            if neighbour not in seen:
                seen.add(neighbour)
                order.append(neighbour)
    return order
