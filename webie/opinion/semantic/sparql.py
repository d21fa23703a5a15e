"""SPARQL over an ontology and its stored facts. A query runs in a process of its own, which can be stopped."""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from threading import BoundedSemaphore
from weakref import WeakKeyDictionary

import pyoxigraph
from sqlalchemy import select

from webie.errors import InputError, LimitError
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.model import Ontology
from webie.ontology.owl import OWL, RDF, RDFS, SKOS, XSD
from webie.ontology.rdf import WEBIE, node_of, ontology_graph, to_graph
from webie.opinion.semantic.extracting import catch_up_facts
from webie.opinion.semantic.facts import as_triples, by_iri, find_facts
from webie.opinion.semantic.registry import register
from webie.store import Store
from webie.store.schema.knowledge import ontologies

MAX_QUERY = 20_000  # characters
MAX_FACTS = 200_000
_LOADING_RATE = 2_000_000  # bytes a second, on a slow and busy machine
_WORKER = Path(__file__).with_name("sparql_worker.py")
# Strings, IRIs and comments are matched too, so that what looks like a name inside them is passed over.
_PIECE = re.compile(
    r"""(?P<label>rdfs:label\s*)?
        (?P<string>"{3}.*?"{3} | '{3}.*?'{3} | "(?:[^"\\\n]|\\.)*"? | '(?:[^'\\\n]|\\.)*'?)
        (?:@[a-zA-Z][a-zA-Z0-9-]*)?
    | <[^<>"\s]*> | \#[^\n]*
    | (?<![\w-]):(?P<name>\w(?:(?:[\w.%:-]|\\.)*[\w-])?)
    | (?<![\w:?$])(?P<language>(?i:lang))\s*\(""",
    re.VERBOSE | re.DOTALL,
)
_OWN_PREFIX = re.compile(r"\bprefix\s*:\s*<([^>]*)>", re.IGNORECASE)
_TEMPLATE = re.compile(r"\bconstruct\s*\{[^}]*", re.IGNORECASE)
_AT_ONCE = BoundedSemaphore(2)
_graphs: WeakKeyDictionary[Store, tuple[tuple[int, int], bytes]] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Cell:
    """One value in a query's answer."""

    text: str  # a literal, or a thing's label
    iri: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """The table that a query gives."""

    columns: list[str]
    rows: list[list[Cell | None]]  # None where a variable is unbound
    has_more: bool
    unread: int  # posts that there was no time to read; the next call goes on with them


def run_sparql(
    store: Store,
    ontology: OntologyLike,
    query: str,
    *,
    among: Collection[int] | None = None,
    limit: int | None = 1000,
    timeout: float = 10,
    seconds: float | None = None,
) -> Answer:
    """Answer SELECT, ASK, CONSTRUCT or DESCRIBE within `timeout`. `among` and `seconds` are as for `find_facts`."""
    if len(query) > MAX_QUERY:
        raise LimitError(f"The query has {len(query):,} characters; the limit is {MAX_QUERY:,}.")
    ontology = as_ontology(ontology)
    query = _in_graph_terms(query, ontology)
    unread = catch_up_facts(store, ontology, seconds=seconds)
    graph = _whole_graph(store, ontology) if among is None else _graph(store, ontology, among)
    task = {"query": query, "prefixes": prefixes_of(ontology), "limit": limit, "timeout": timeout}
    too_slow = LimitError(f"The query was stopped after {timeout:g} s or 2 GB. Narrow its patterns, or add LIMIT.")
    if not _AT_ONCE.acquire(timeout=timeout):
        raise LimitError("Other SPARQL queries are still running. Try again shortly.")
    try:
        done = subprocess.run(
            [sys.executable, "-P", _WORKER],
            input=b"%b\n%b" % (json.dumps(task).encode(), graph),
            capture_output=True,
            timeout=timeout + 10 + len(graph) / _LOADING_RATE,
        )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    finally:
        _AT_ONCE.release()
    if done.returncode:
        raise too_slow
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise InputError(answer["error"])
    rows = [[cell and Cell(*cell) for cell in row] for row in answer["rows"]]
    return Answer(answer["columns"], rows[:limit], limit is not None and len(rows) > limit, unread)


def prefixes_of(ontology: Ontology) -> dict[str, str]:
    """Those that a query need not declare. The empty one is the ontology's own."""
    prefixes = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "xsd": XSD, "webie": WEBIE, "name": f"{WEBIE}name:"}
    return prefixes | {"": ontology.derived(_namespace)}


def _in_graph_terms(query: str, ontology: Ontology) -> str:
    """Turn labels into IRIs and drop language tags, and refuse what could only give an empty answer."""
    namespace, template = ontology.derived(_namespace), _TEMPLATE.search(query)
    is_own = all(declared == namespace for declared in _OWN_PREFIX.findall(query))

    def rewrite(piece: re.Match[str]) -> str:
        if piece["language"]:
            raise InputError("Labels have no language here, and each thing has one rdfs:label. Leave out LANG().")
        if text := piece["string"]:
            meant = [each.name for each in ontology.find(text[1:-1])] if piece["label"] else []
            is_synonym = meant and text[1:-1] not in meant
            return (piece["label"] or "") + (json.dumps(meant[0], ensure_ascii=False) if is_synonym else text)
        name = (piece["name"] or "").replace("\\", "")
        if not (name and is_own) or namespace + name in ontology.derived(by_iri):
            return piece[0]
        if found := ontology.find(name):
            return str(node_of(found[0]))
        if template and template.start() < piece.start() < template.end():  # it may coin names
            return piece[0]
        near = " or ".join(f":{each}" for each in get_close_matches(name, ontology.names(), 3))
        advice = f"Did you mean {near}?" if near else f"A name found only in the texts is written name:{name}."
        raise InputError(f"{ontology.name} has no :{name}. {advice}")

    return _PIECE.sub(rewrite, query)


def _namespace(ontology: Ontology) -> str:
    spaces = Counter(re.sub(r"[^#/:]*$", "", node_of(entity).value) for entity in ontology.entities())
    return spaces.most_common(1)[0][0]


def _whole_graph(store: Store, ontology: Ontology) -> bytes:
    """Kept until a fact changes."""
    number = register(store, ontology)
    with store.reading() as connection:
        generation = connection.execute(select(ontologies.c.generation).where(ontologies.c.id == number)).scalar_one()
    state, graph = _graphs.get(store, (None, b""))
    if state != (number, generation):
        graph = _graph(store, ontology)
        _graphs[store] = (number, generation), graph
    return graph


def _graph(store: Store, ontology: Ontology, among: Collection[int] | None = None) -> bytes:
    """The ontology and its facts as N-Triples."""
    if (total := find_facts(store, ontology, among=among, limit=0, seconds=0).total) > MAX_FACTS:
        raise LimitError(
            f"There are {total:,} facts, and SPARQL takes {MAX_FACTS:,}. Query by pattern, "
            "or export them as Turtle for a triple store."
        )
    found = as_triples(find_facts(store, ontology, among=among, limit=None, seconds=0).facts, ontology)
    statements = chain(ontology_graph(ontology), to_graph(found))
    return pyoxigraph.serialize(statements, format=pyoxigraph.RdfFormat.N_TRIPLES) or b""
