"""Stored facts by pattern."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select

from webie.errors import InputError
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.model import Entity, Ontology, Property
from webie.ontology.rdf import node_of
from webie.ontology.triples import Triple
from webie.opinion.semantic.documents import source_of
from webie.opinion.semantic.extracting import catch_up_facts, key_for
from webie.opinion.semantic.registry import register
from webie.store import Store
from webie.store.schema import posts
from webie.store.schema.knowledge import facts


@dataclass(frozen=True, slots=True)
class Fact:
    """Subject and object are worded as the sentence has them."""

    subject: str
    predicate: str
    object: str
    confidence: float
    sentence: str
    source: str  # a URL or a file's path
    title: str | None
    post: int  # the id in `posts`
    subject_iri: str | None  # where the ontology knows it
    predicate_iri: str
    object_iri: str | None


@dataclass(frozen=True, slots=True)
class Facts:
    """A page of matching facts, and how many match in all."""

    total: int
    facts: list[Fact]
    unread: int  # posts that there was no time to read; the next call goes on with them


def find_facts(
    store: Store,
    ontology: OntologyLike,
    subject: str | None = None,
    predicate: str | None = None,
    object: str | None = None,
    *,
    among: Collection[int] | None = None,
    min_confidence: float = 0,
    limit: int | None = 50,
    offset: int = 0,
    seconds: float | None = None,
) -> Facts:
    """The facts that fit, the surest first. A class stands for all under it, and a part left out for anything.

    `among` keeps to the posts with these ids. New posts are read first, for at most about `seconds`.
    """
    if offset < 0 or (limit or 0) < 0:
        raise InputError("The limit and the offset cannot be negative.")
    ontology = as_ontology(ontology)
    wanted = [facts.c.ontology == register(store, ontology)]
    wanted += [facts.c.confidence >= min_confidence] if min_confidence else []
    if name := (predicate or "").strip():
        wanted.append(_one_of(facts.c.predicate_key, map(key_for, _properties(ontology, name))))
    for part, written in (("subject", subject), ("object", object)):
        if name := (written or "").strip():
            wanted.append(_thing(ontology, part, name))
    unread = catch_up_facts(store, ontology, seconds=seconds)
    with store.reading() as connection:
        if among is not None:
            telling = connection.execute(select(facts.c.post).where(*wanted).distinct()).scalars().all()
            wanted.append(_one_of(facts.c.post, np.intersect1d(telling, np.asarray(among)).astype(int).tolist()))
        total = connection.execute(select(func.count()).select_from(facts).where(*wanted)).scalar_one()
        query = _with_sources().where(*wanted).order_by(facts.c.confidence.desc(), facts.c.id)
        rows = connection.execute(query.limit(limit).offset(min(offset, total))).mappings()
        return Facts(total, [Fact(**{**row, "source": source_of(row["source"])}) for row in rows], unread)


def as_triples(found: Iterable[Fact], ontology: Ontology) -> Iterator[tuple[str, Triple]]:
    """As `webie.ontology.rdf` writes them."""
    known = ontology.derived(by_iri)
    for fact in found:
        about = known.get(fact.predicate_iri)
        if isinstance(about, Property):
            wording = fact.subject, fact.predicate, fact.object, fact.sentence, fact.confidence
            ends = known.get(fact.subject_iri), known.get(fact.object_iri)
            yield fact.source, Triple(*wording, (0, 0), (0, 0), about, *ends)


def by_iri(ontology: Ontology) -> dict[str | None, Entity]:
    return {node_of(entity).value: entity for entity in ontology.entities()}


def _with_sources() -> Select[*tuple[Any, ...]]:
    own = (facts.c[name] for name in Fact.__slots__ if name in facts.c)
    return select(*own, posts.c.url.label("source"), posts.c.title).join_from(facts, posts, posts.c.id == facts.c.post)


def _properties(ontology: Ontology, name: str) -> list[Entity]:
    if found := [entity for entity in ontology.find(name) if isinstance(entity, Property)]:
        return [below for each in found for below in ontology.narrower(each)]
    names = [each.name for each in ontology.properties]
    near = get_close_matches(name, names, 5, 0.3) or names[:10]
    raise InputError(f"{ontology.name} has no property '{name}'. It has {', '.join(near) or 'none at all'}.")


def _thing(ontology: Ontology, part: str, name: str) -> ColumnElement[bool]:
    """A name that the ontology lacks, such as a person's, has the class that its property gives it."""
    below = {entity for found in ontology.find(name) for entity in ontology.narrower(found)}
    sides = ((each, each.domain if part == "subject" else each.range) for each in ontology.properties)
    typing = [each for each, classes in sides if classes and below.issuperset(classes)]
    named = _one_of(facts.c[f"{part}_key"], [key_for(None, name), *map(key_for, below)])
    return (
        or_(named, _one_of(facts.c.predicate_key, map(key_for, typing)) & facts.c[f"{part}_iri"].is_(None))
        if typing
        else named
    )


def _one_of(column: ColumnElement[int], values: Iterable[int]) -> ColumnElement[bool]:
    # As literals, since SQLite binds only some thousand values.
    return column.in_(bindparam(None, list(values), expanding=True, literal_execute=True))
