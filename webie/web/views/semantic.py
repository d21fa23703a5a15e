"""Search by concept, and facts by pattern or SPARQL."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import HTMLResponse

from webie.errors import InputError
from webie.ontology.load import as_ontology
from webie.opinion.semantic import Answer, Facts, Found, find_facts, known_ontologies, run_sparql, search_concepts
from webie.store.queries import PostFilter
from webie.web.listing import PAGE_SIZE, Offset, Window
from webie.web.params import CurrentStore
from webie.web.rendering import render
from webie.web.selection import Selected, Selection

pages, api = APIRouter(), APIRouter()
_READING_SECONDS = 2  # spent on new posts before each answer; `webie ontology store` reads them all
_SUGGESTED = 12  # concepts
_EXAMPLE = """SELECT ?subject ?predicate ?object ?sentence ?source WHERE {
  [] rdf:subject ?subject ; rdf:predicate ?predicate ; rdf:object ?object ;
     webie:sentence ?sentence ; webie:source ?source .
}
LIMIT 100"""

Limit = Annotated[int, Query(ge=0, le=10_000)]


def _chosen(
    store: CurrentStore, ontology: Annotated[str, Query(description="A name from /api/ontologies")] = ""
) -> Path:
    """Only by name: a visitor cannot make the server open a file."""
    known = known_ontologies(store)
    if ontology and ontology not in known:
        raise InputError(f"The ontology {ontology} is not known. Add it with: webie ontology store FILE")
    return known[ontology or next(iter(known))]


Chosen = Annotated[Path, Depends(_chosen)]


def _filtered_posts(selection: Selection) -> Collection[int] | None:
    """None if nothing is filtered. The query does not count, since here it names concepts."""
    if selection.topic or selection.word or selection.where != PostFilter():
        return selection.changed(q="").find().column("id")
    return None


@api.get("/ontologies")
def ontologies(store: CurrentStore) -> list[str]:
    """Those that `webie ontology store` or `query` has used with this store, and the shipped ones."""
    return list(known_ontologies(store))


@api.get("/semantic")
def concepts(store: CurrentStore, chosen: Chosen, selection: Selected, limit: int = 20, offset: int = 0) -> Found:
    """As /api/search, but a concept also finds its synonyms, subclasses and instances."""
    among = _filtered_posts(selection)
    return search_concepts(store, chosen, selection.params.q, selection.where, among=among, limit=limit, offset=offset)


@api.get("/facts")
def facts(
    store: CurrentStore,
    chosen: Chosen,
    selection: Selected,
    subject: str = "",
    predicate: str = "",
    object: str = "",
    min_confidence: Annotated[float, Query(ge=0, le=1)] = 0,
    limit: Limit = 50,
    offset: int = 0,
) -> Facts:
    """The facts that fit a pattern, each with its sentence and source. A class stands for all under it."""
    window: dict[str, Any] = {"limit": limit, "offset": offset, "seconds": _READING_SECONDS}
    among = _filtered_posts(selection)
    return find_facts(store, chosen, subject, predicate, object, among=among, min_confidence=min_confidence, **window)


@api.get("/sparql")
def sparql(store: CurrentStore, chosen: Chosen, selection: Selected, query: str, limit: Limit = 1000) -> Answer:
    """A read-only query over the ontology and its facts. It is stopped after 10 seconds."""
    return run_sparql(store, chosen, query, among=_filtered_posts(selection), limit=limit, seconds=_READING_SECONDS)


@pages.get("/semantic")
def semantic_page(
    request: Request,
    store: CurrentStore,
    chosen: Chosen,
    selection: Selected,
    offset: Offset,
    mode: Literal["concepts", "facts", "sparql"] = "concepts",
    subject: str = "",
    predicate: str = "",
    object: str = "",
    query: str = "",
) -> HTMLResponse:
    known = known_ontologies(store)
    answer: Found | Facts | Answer | None = None
    ontology = mistake = None
    try:
        ontology = as_ontology(chosen)
        if mode == "facts":
            answer = facts(store, chosen, selection, subject, predicate, object, limit=PAGE_SIZE, offset=offset)
        elif mode == "sparql" and query.strip():
            answer = sparql(store, chosen, selection, query)
        elif mode == "concepts" and selection.params.q.strip():
            answer = concepts(store, chosen, selection, PAGE_SIZE, offset)
    except InputError as error:  # beside the form, so that what was typed can be mended or another ontology chosen
        mistake = {"message": str(error), "field": None}
    tops = [each for each in ontology.concepts if not each.parents][:_SUGGESTED] if ontology else []
    shown = {
        "names": list(known),
        "name": next(name for name, path in known.items() if path == chosen),
        "roots": [(each, ontology.children(each)[:_SUGGESTED]) for each in tops] if ontology else [],
        "properties": [each.name for each in ontology.properties] if ontology else [],
        "window": Window(getattr(answer, "total", 0), offset, PAGE_SIZE),
        "pattern": {"subject": subject, "predicate": predicate, "object": object},
        "query": query or _EXAMPLE,
        "phrases": _phrases,
    }
    response = render(request, "semantic", selection=selection, mode=mode, answer=answer, mistake=mistake, **shown)
    response.status_code = 400 if mistake else 200
    return response


def _phrases(*texts: str) -> str:
    """A query that marks these in a post."""
    return " ".join(f'"{words}"' for text in texts for words in re.findall(r"\w[\w ]*", text))
