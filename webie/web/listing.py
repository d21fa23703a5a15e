"""Pagination of matching posts."""

from webie.opinion.index import Index
from webie.opinion.matching import Matches
from webie.opinion.query import Query
from webie.opinion.search import Results, read_hits
from webie.web.params import PAGE_SIZE


def page_of(index: Index, matches: Matches, marked: Query, page: int, *, oldest: bool) -> Results:
    ids = matches.first_ids(page * PAGE_SIZE, oldest=oldest)[(page - 1) * PAGE_SIZE :]
    return Results(len(matches), read_hits(index.connection, ids, marked))
