"""Finding posts."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.matching import match, searching
from webie.opinion.query import And, literal, parse_query
from webie.opinion.search import Results, search
from webie.opinion.subsets import in_both
from webie.web.listing import page_of
from webie.web.params import CurrentStore, PageNumber, Params, choices
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter()


@api.get("/search")
def search_posts(
    store: CurrentStore, params: Params, limit: int = 20, offset: int = 0, oldest: bool = False
) -> Results:
    """The number of matching posts, and some of them, newest first. Texts are plain, with matches as offsets."""
    return search(store, params.q, params.where, limit=limit, offset=offset, oldest=oldest, threads=params.threads)


@pages.get("/search")
def search_page(
    request: Request,
    store: CurrentStore,
    params: Params,
    page: PageNumber = 1,
    oldest: bool = False,
    word: Annotated[str, Query(max_length=100)] = "",
) -> HTMLResponse:
    """`word` keeps the posts that themselves hold a hot or rising term, which is how those are counted."""
    query = parse_query(params.q)
    with searching(store) as index:
        matches = match(index, query, params.where, threads=params.threads)
        if word and (term := literal(word)).keys:
            matches, query = in_both(matches, match(index, term)), And((query, term))
        results = page_of(index, matches, query, page, oldest=oldest)
    facets = {facet: matches.count_by(facet) for facet in ("sentiment", "site", "board", "kind")}
    shown = {"results": results, "facets": facets, "page": page, "oldest": oldest, "word": word}
    return render(request, "search", params=params, left_out=params.left_out(store), choices=choices(store), **shown)
