"""Posts grouped into stories, and the texts that were reposted most."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.events import Events, event_matches, events_of, find_events
from webie.opinion.events.listing import event_among
from webie.opinion.matching import match, searching
from webie.opinion.query import parse_query
from webie.opinion.reposts.spread import Spread, most_reposted
from webie.opinion.subsets import in_both
from webie.opinion.trends import Point
from webie.web.listing import page_of
from webie.web.params import Asked, Label, PageNumber, Question, TheStore, choices, spelled
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter()
Limit = Annotated[int, Query(ge=1, le=100)]
_LISTED = 20


@api.get("/events")
def events(store: TheStore, asked: Question, limit: Limit = _LISTED) -> Events:
    """The matching posts grouped into events, the largest first."""
    return find_events(store, asked.q, asked.where, limit=limit, threads=asked.threads)


@api.get("/reposts")
def reposts(store: TheStore, asked: Question, limit: Limit = _LISTED) -> list[Spread]:
    """The texts with most copies among the matching posts."""
    return most_reposted(store, asked.q, asked.where, limit=limit, threads=asked.threads)


def _fixed(asked: Asked) -> Asked:
    """An event is found again from its question, so the period in its link must not move."""
    return replace(asked, since=spelled(asked.where.since)) if asked.where.since else asked


@pages.get("/events")
def events_page(request: Request, store: TheStore, asked: Question) -> HTMLResponse:
    return render(request, "events", asked=asked.recent(store), choices=choices(store))


@pages.get("/parts/events")
def events_part(request: Request, store: TheStore, asked: Question, limit: Limit = _LISTED) -> HTMLResponse:
    asked = _fixed(asked)
    return render(request, "events_part", asked=asked, found=events(store, asked, limit))


@pages.get("/parts/reposts")
def reposts_part(request: Request, store: TheStore, asked: Question) -> HTMLResponse:
    return render(request, "reposts_part", spreads=reposts(store, asked, 10))


@pages.get("/events/{post}")
def event_page(
    request: Request,
    store: TheStore,
    post: int,
    asked: Question,
    page: PageNumber = 1,
    only_site: str = "",
    only_sentiment: Label | None = None,
    start: str = "",
    end: str = "",
) -> HTMLResponse:
    """The event that holds this post. The last four parameters choose among its posts without regrouping them."""
    query = parse_query(asked.q)
    only = Asked(site=(only_site,), sentiment=(only_sentiment or "",), since=start, until=end, midnight=True)
    with searching(store) as index:
        number, _ = events_of(index.connection, [post]).get(post, (0, 0))
        if not number:
            raise HTTPException(404, "That post is in no event. Open the list of events again.")
        own = event_matches(index, number, match(index, query, asked.where, threads=asked.threads))
        event = event_among(index, number, own)
        chosen = in_both(own, match(index, parse_query(""), only.where))
        results = page_of(index, chosen, query, page, oldest=True)
    bar_link = partial(_bar_link, asked, f"/events/{post}")
    return render(request, "event", asked=asked, event=event, results=results, page=page, bar_link=bar_link)


def _bar_link(asked: Asked, path: str, point: Point, sentiment: str | None) -> str:
    return asked.link(path, start=spelled(point.start), end=spelled(point.end), only_sentiment=sentiment)
