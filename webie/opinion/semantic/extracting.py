"""Finding the facts of the posts that are new or changed.

Such a post always lands in a new segment of the text index. So the segments tell which posts to look at, and when
there are none, no post is read.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Row, and_, delete, select, update

from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.model import Entity, Ontology
from webie.ontology.rdf import node_of
from webie.ontology.relevance import RELEVANT, relevance
from webie.ontology.triples import SURE, Triple, extract_triples
from webie.opinion.folding import fold
from webie.opinion.matching import searching
from webie.opinion.semantic.registry import register
from webie.store import Store
from webie.store.bulk import chunks, insert_rows
from webie.store.posts.identity import key_of
from webie.store.schema import posts
from webie.store.schema.knowledge import fact_reads, facts, ontologies

_BATCH = 200  # posts
_turns: WeakKeyDictionary[Store, Lock] = WeakKeyDictionary()

Reading = tuple[int, int, list[Triple]]  # a post, its version and its facts


def catch_up_facts(
    store: Store,
    ontology: OntologyLike,
    *,
    seconds: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> int:
    """Read the posts that this ontology has not yet, for at most about `seconds`. Gives how many may be left."""
    ontology = as_ontology(ontology)
    number, deadline = register(store, ontology), time.monotonic() + seconds if seconds is not None else None
    with _turns.setdefault(store, Lock()):  # threads would only repeat each other's work
        segments = _unread_segments(store, number)
        done, total = 0, sum(len(ids) for _, ids in segments)
        for segment, ids in segments:
            for some in chunks(ids, _BATCH):
                rows = _unread_rows(store, number, some)
                readings = list(_read(rows, ontology, deadline))
                if readings:
                    store.write(partial(_save, number=number, readings=readings))
                done += len(some) - len(rows) + len(readings)
                if len(readings) < len(rows):
                    return total - done
                if progress and rows:
                    progress(done, total)
            store.write(partial(_pass, number=number, segment=segment))
    return 0


def key_for(entity: Entity | None, wording: str = "") -> int:
    """What a fact is found by: the same for all the synonyms of a thing that the ontology knows."""
    return key_of(f"<{node_of(entity).value}>" if entity else "".join(fold(wording).split()))


def _unread_segments(store: Store, number: int) -> list[tuple[int, list[int]]]:
    with searching(store) as index:
        last = index.connection.execute(select(ontologies.c.segment).where(ontologies.c.id == number)).scalar_one()
        unread = [entry for entry in index.entries if entry.id > last]
        return [(entry.id, sorted(index.segment(entry).columns["id"][entry.live].tolist())) for entry in unread]


def _unread_rows(store: Store, number: int, ids: Sequence[int]) -> Sequence[Row[*tuple[Any, ...]]]:
    is_read = and_(fact_reads.c.ontology == number, fact_reads.c.post == posts.c.id)
    query = (
        select(posts.c.id, posts.c.version, posts.c.kind, posts.c.title, posts.c.text)
        .outerjoin(fact_reads, and_(is_read, fact_reads.c.version == posts.c.version))
        .where(posts.c.id.in_(ids), fact_reads.c.post.is_(None))
    )
    with store.reading() as connection:
        return connection.execute(query).all()


def _read(rows: Sequence[Row[*tuple[Any, ...]]], ontology: Ontology, deadline: float | None) -> Iterator[Reading]:
    for row in rows:
        if deadline is not None and time.monotonic() >= deadline:
            return
        # A reply only repeats its thread's title.
        title = row.title if row.title and row.kind != "reply" and not row.text.startswith(row.title) else ""
        found = extract_triples(text := f"{title}\n{row.text}", ontology=ontology)
        # Most stored posts are about something else, and there a doubtful fact is nearly always a wrong one.
        if found and relevance(text, ontology) < RELEVANT:
            found = [each for each in found if each.confidence >= SURE]
        yield row.id, row.version, list({(t.subject, t.predicate, t.object, t.sentence): t for t in found}.values())


def _save(connection: Connection, number: int, readings: list[Reading]) -> None:
    # First, since its lock keeps two processes from adding one post's facts side by side.
    own = update(ontologies).where(ontologies.c.id == number)
    connection.execute(own.values(generation=ontologies.c.generation + 1))
    connection.execute(delete(facts).where(facts.c.ontology == number, facts.c.post.in_([at for at, _, _ in readings])))
    insert_rows(connection, facts, [_row(number, post, triple) for post, _, found in readings for triple in found])
    reads = [{"ontology": number, "post": post, "version": version} for post, version, _ in readings]
    insert_rows(connection, fact_reads, reads, update=["version"])


def _row(number: int, post: int, triple: Triple) -> dict[str, object]:
    row: dict[str, object] = {"ontology": number, "post": post, "sentence": triple.sentence}
    entities = {"subject": triple.subject_entity, "predicate": triple.property, "object": triple.object_entity}
    for part, entity in entities.items():
        wording = getattr(triple, part)
        row |= {part: wording, f"{part}_iri": entity and node_of(entity).value, f"{part}_key": key_for(entity, wording)}
    return row | {"confidence": triple.confidence}


def _pass(connection: Connection, number: int, segment: int) -> None:
    behind = update(ontologies).where(ontologies.c.id == number, ontologies.c.segment < segment)
    connection.execute(behind.values(segment=segment))
