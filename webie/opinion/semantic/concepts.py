"""Search in which a concept also finds its synonyms, subclasses and instances."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from webie.errors import InputError, LimitError
from webie.ontology.language import plurals
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.model import Entity, Ontology
from webie.opinion.folding import fold
from webie.opinion.index import Index
from webie.opinion.matching import match, searching
from webie.opinion.query import And, Not, Or, Query, Term, literal, parse_query, terms_of
from webie.opinion.search import MAX_HITS, Hit, read_hits
from webie.opinion.subsets import among_ids
from webie.opinion.tokens import tokenize
from webie.store import Store
from webie.store.bulk import chunks
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.text.words import TermIndex, stop_words

Ids = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Found:
    """A page of hits, and how the query's concepts were expanded."""

    total: int
    hits: list[Hit]
    concepts: dict[str, list[str]]  # each concept of the query, and the terms that stood for it


def search_concepts(
    store: Store,
    ontology: OntologyLike,
    query: str,
    where: PostFilter | None = None,
    *,
    among: Collection[int] | None = None,
    limit: int = 20,
    offset: int = 0,
) -> Found:
    """As `search`, with its query language. A word that the ontology lacks is looked for as it is.

    `among` keeps to the posts with these ids.
    """
    if limit < 0 or offset < 0:
        raise InputError("The limit and the offset cannot be negative.")
    if limit > MAX_HITS:
        raise LimitError(f"A search shows at most {MAX_HITS:,} posts at a time. Use an offset.")
    vocabulary = as_ontology(ontology).derived(_Vocabulary)
    parsed = parse_query(query)
    if vocabulary.entities.get(whole := literal(query)):  # a name of several words needs no quotation marks
        parsed = whole
    meanings = {term: vocabulary.expand(term) for term, _ in terms_of(parsed)}
    with searching(store) as index:
        search = _Search(index, where, meanings)
        ids = search.ids(parsed)
        if among is not None:
            ids = ids[np.isin(ids, np.asarray(among))]
        page = among_ids(search.everything, ids).first_ids(offset + limit)[offset:]
        marked = Or(tuple(each for term, wanted in terms_of(parsed) if wanted for each in meanings[term] or [term]))
        hits = read_hits(index.connection, page, marked)
    named = {
        vocabulary.entities[term][0].name: list(dict.fromkeys(terms.values()))
        for term, terms in meanings.items()
        if terms
    }
    return Found(len(ids), hits, named)


class _Vocabulary:
    """An ontology's names as the index knows words."""

    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        names = [(name, each) for each in ontology.entities() for name in (*each.terms, each.local_name) if name]
        self._terms = _terms(form for name, _ in names for form in _forms(name))
        self.entities: dict[Term, list[Entity]] = defaultdict(list)
        for name, entity in names:
            if self._terms[name].keys:
                self.entities[self._terms[name]].append(entity)
        for name, _ in names:
            for plural in _forms(name)[1:]:
                self.entities.setdefault(self._terms[plural], self.entities[self._terms[name]])

    def expand(self, term: Term) -> dict[Term, str]:
        below = (each for entity in self.entities.get(term, ()) for each in self._ontology.narrower(entity))
        names = (name for each in below for name in each.terms if not (name.isascii() and name.lower() in stop_words()))
        return {own: name for name in names for form in _forms(name) if (own := self._terms.get(form)) and own.keys}


def _forms(name: str) -> list[str]:
    return [name, *(plural for plural in plurals(name) if plural.lower() not in stop_words())]


def _terms(names: Iterable[str]) -> dict[str, Term]:
    """`literal` for many names, in one pass."""
    distinct = list(dict.fromkeys(names))
    keys = tokenize("".join(f"{name.replace(chr(0), ' ')}\0" for name in distinct)).keys
    ends, listed = np.flatnonzero(keys == 0).tolist(), keys.tolist()
    spans = zip([-1, *ends], ends, strict=False)
    return {name: Term(tuple(listed[start + 1 : end])) for name, (start, end) in zip(distinct, spans, strict=True)}


class _Search:
    def __init__(self, index: Index, where: PostFilter | None, meanings: dict[Term, dict[Term, str]]) -> None:
        self._index, self._where, self._meanings = index, where, meanings
        self.everything = match(index, And(()), where)

    def ids(self, query: Query) -> Ids:
        match query:
            case Not(part):
                return np.setdiff1d(self.everything.column("id"), self.ids(part), assume_unique=True)
            case And(parts):
                return reduce(np.intersect1d, map(self.ids, parts)) if parts else self.everything.column("id")
            case Or(parts):
                return reduce(np.union1d, map(self.ids, parts))
            case Term():
                return self._concept(query)

    def _concept(self, written: Term) -> Ids:
        terms = self._meanings[written]
        if not terms:
            return self._holding([written])
        # The index finds 图 in 地图 too, so a post that has only a one-character term must be read.
        short = {term: name for term, name in terms.items() if len(name) == 1 and not name.isascii()}
        sure = self._holding([term for term in terms if term not in short])
        doubtful = np.setdiff1d(self._holding(list(short)), sure, assume_unique=True)
        return np.union1d(sure, self._using(doubtful, short.values()))

    def _holding(self, terms: list[Term]) -> Ids:
        return match(self._index, Or(tuple(terms)), self._where).column("id") if terms else np.empty(0, np.int64)

    def _using(self, ids: Ids, words: Iterable[str]) -> Ids:
        """The posts in which one of these stands as a word."""
        index = TermIndex(dict.fromkeys(map(fold, words), True))
        found = []
        for some in chunks(ids.tolist()):
            query = select(posts.c.id, posts.c.kind, posts.c.title, posts.c.text).where(posts.c.id.in_(some))
            for number, kind, title, text in self._index.connection.execute(query):
                if index.find(fold(text if kind == "reply" else f"{title or ''}\n{text}")):
                    found.append(number)
        return np.array(found, np.int64)
