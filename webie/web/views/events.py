"""Posts grouped into stories, and the texts that were reposted most."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.events import Events, events_in, find_events
from webie.opinion.matching import match, searching
from webie.opinion.query import parse_query
from webie.opinion.reposts.spread import Spread, most_reposted
from webie.opinion.subsets import in_both
from webie.opinion.trends import Point
from webie.web.listing import page_of
from webie.web.params import CurrentStore, Label, PageNumber, Params, SearchParams, choices, format_time
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter()
Limit = Annotated[int, Query(ge=1, le=100)]
_LISTED = 20


@api.get("/events")
def events(store: CurrentStore, params: Params, limit: Limit = _LISTED) -> Events:
    """The matching posts grouped into events, the largest first."""
    return find_events(store, params.q, params.where, limit=limit, threads=params.threads)


@api.get("/reposts")
def reposts(store: CurrentStore, params: Params, limit: Limit = _LISTED) -> list[Spread]:
    """The texts with most copies among the matching posts."""
    return most_reposted(store, params.q, params.where, limit=limit, threads=params.threads)


def _fixed(params: SearchParams) -> SearchParams:
    """An event is found again from its question, so the period in its link must not move."""
    return replace(params, since=format_time(params.where.since)) if params.where.since else params


@pages.get("/events")
def events_page(request: Request, store: CurrentStore, params: Params) -> HTMLResponse:
    return render(request, "events", params=params.recent(store), choices=choices(store))


@pages.get("/parts/events")
def events_part(request: Request, store: CurrentStore, params: Params, limit: Limit = _LISTED) -> HTMLResponse:
    params = _fixed(params)
    return render(request, "events_part", params=params, found=events(store, params, limit))


@pages.get("/parts/reposts")
def reposts_part(request: Request, store: CurrentStore, params: Params) -> HTMLResponse:
    return render(request, "reposts_part", spreads=reposts(store, params, 10))


@pages.get("/events/{post}")
def event_page(
    request: Request,
    store: CurrentStore,
    post: int,
    params: Params,
    page: PageNumber = 1,
    only_site: str = "",
    only_sentiment: Label | None = None,
    start: str = "",
    end: str = "",
) -> HTMLResponse:
    """The event that holds this post. The last four parameters choose among its posts without regrouping them."""
    query = parse_query(params.q)
    only = SearchParams(site=(only_site,), sentiment=(only_sentiment or "",), since=start, until=end, midnight=True)
    with searching(store) as index:
        matches = match(index, query, params.where, threads=params.threads)
        found, _, _ = events_in(index, matches, query, params.where, _LISTED)
        held = next(((event, own) for event, own in found if post in event.ids), None)
        if held is None:
            raise HTTPException(404, "The posts have been grouped differently since. Open the list of events again.")
        chosen = in_both(held[1], match(index, parse_query(""), only.where))
        results = page_of(index, chosen, query, page, oldest=True)
    bar_link = partial(_bar_link, params, f"/events/{post}")
    return render(request, "event", params=params, event=held[0], results=results, page=page, bar_link=bar_link)


def _bar_link(params: SearchParams, path: str, point: Point, sentiment: str | None) -> str:
    return params.link(path, start=format_time(point.start), end=format_time(point.end), only_sentiment=sentiment)
