"""Finding posts."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from webie.opinion.matching import searching
from webie.opinion.search import Results, page_of
from webie.opinion.subsets import in_both
from webie.web.listing import PAGE_SIZE, Offset, listed, post_list, sort_of
from webie.web.rendering import render
from webie.web.selection import Selected

pages, api = APIRouter(), APIRouter()
_NEAR_SHOWN = 10


@api.get("/search")
def search_posts(selection: Selected, limit: int = 20, offset: int = 0) -> Results:
    """The number of matching posts, and some of them. Texts are plain, with matches as offsets."""
    sort = sort_of(selection)
    with searching(selection.store) as index:
        matches = selection.match(index, any_words=sort == "relevance")
        query = selection.query if sort == "relevance" else selection.highlighted
        return page_of(index, matches, query, sort, limit, offset, threads=selection.params.threads)


@pages.get("/search")
def search_page(request: Request, selection: Selected, offset: Offset) -> HTMLResponse:
    """Near matches stand apart below a short list, so that they never change a count."""
    store, near = selection.store, []
    with searching(store) as index:
        matches = selection.match(index)
        shown = post_list(index, selection, matches, offset, sort_of(selection))
        if selection.params.q.strip() and len(matches) < PAGE_SIZE:
            others = in_both(selection.match(index, any_words=True), matches, invert=True)
            found = page_of(index, others, selection.query, "relevance", _NEAR_SHOWN, 0)
            near, shown["coarse"] = found.hits, shown["coarse"] or found.coarse
        undated = selection.undated(index)
    items = listed(store, shown.pop("hits"), selection.params.topic)
    return render(request, "search", selection=selection, items=items, near=near, undated=undated, **shown)
