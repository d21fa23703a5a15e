"""Events and stories, the user's changes to them, and the texts that were reposted most."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse

from webie.errors import InputError
from webie.opinion.events import (
    Event,
    Events,
    drop_event,
    event_matches,
    events_among,
    get_event,
    merge_events,
    rename_event,
    split_event,
)
from webie.opinion.events.listing import Kind, Sort, timeline_among
from webie.opinion.matching import searching
from webie.opinion.reposts.spread import SAMPLE, Spread, most_reposted_among
from webie.opinion.trends import trend_of
from webie.store.queries import PostFilter
from webie.web.listing import PAGE_SIZE, Offset, Window, listed, post_list, sort_of
from webie.web.params import CurrentStore, RowId, RowIds, Text
from webie.web.rendering import render
from webie.web.selection import Selected, Selection

pages, api = APIRouter(), APIRouter()
Limit = Annotated[int, Query(ge=1, le=100)]
_SORTS: dict[str, Sort] = {"hottest": "heat", "newest": "newest", "size": "size"}
_REPOSTS_SHOWN = 8
_TIMELINE_SHOWN = 100  # events of a story


def without_spam(selection: Selected) -> Selection:
    return selection.changed(spam="without")


NoSpam = Annotated[Selection, Depends(without_spam)]


def _event(store: CurrentStore, event: RowId) -> Event:
    try:
        return get_event(store, event)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


CurrentEvent = Annotated[Event, Depends(_event)]


def events_of(selection: Selection, level: Kind, dropped: bool, limit: int, offset: int, sort: Sort = "heat") -> Events:
    sort = _SORTS.get(selection.params.order, sort)
    with searching(selection.store) as index:
        matches = without_spam(selection).match(index)
        return events_among(
            index,
            matches,
            selection.highlighted,
            kind=level,
            sort=sort,
            limit=limit,
            offset=offset,
            dropped=dropped,
            sample=True,
        )


@api.get("/events")
def events(
    selection: Selected, level: Kind = "event", dropped: bool = False, limit: Limit = PAGE_SIZE, offset: int = 0
) -> Events:
    """The events or stories that have matching posts, the largest first unless `sort` is hottest or newest."""
    return events_of(selection, level, dropped, limit, offset, "size")


@api.get("/events/{event}")
def one_event(event: CurrentEvent) -> Event:
    """An event or a story with all its posts counted. The id of a merged one gives what it became."""
    return event


@api.patch("/events/{event}", status_code=204)
def change_event(
    store: CurrentStore,
    event: CurrentEvent,
    title: Annotated[Text | None, Body()] = None,
    dropped: Annotated[bool | None, Body()] = None,
) -> None:
    """Rename it, drop it or bring it back. An empty title is chosen automatically again."""
    if title is not None:
        rename_event(store, event.id, title)
    if dropped is not None:
        drop_event(store, event.id, dropped)


@api.post("/events/merge")
def merge(store: CurrentStore, ids: Annotated[RowIds, Body(embed=True)]) -> dict[str, int]:
    """Make several events one, or several stories."""
    return {"id": merge_events(store, ids)}


@api.post("/events/{event}/split")
def split(store: CurrentStore, event: CurrentEvent, parts: Annotated[RowIds, Body(embed=True)]) -> dict[str, int]:
    """Move some events of a story, or the threads of some posts of an event, to a new one."""
    return {"id": split_event(store, event.id, parts)}


@api.get("/reposts")
def reposts(selection: Selected, limit: Limit = PAGE_SIZE) -> list[Spread]:
    """The texts with most copies among the matching posts. Among more than 10,000, a sample names the texts."""
    with searching(selection.store) as index:
        return most_reposted_among(index, selection.match(index), selection.highlighted, limit, sample=True)


@pages.get("/events")
def events_page(
    request: Request, selection: Selected, offset: Offset, level: Kind = "event", dropped: bool = False
) -> HTMLResponse:
    selection = selection.recent()
    found = events_of(selection, level, dropped, PAGE_SIZE, offset)
    if (window := Window.of(found.total, offset)).offset != offset:
        found = events_of(selection, level, dropped, PAGE_SIZE, window.offset)
    sort = selection.params.order if selection.params.order in _SORTS else "hottest"
    shown = {"found": found, "window": window, "level": level, "dropped": dropped, "sort": sort}
    return render(request, "events", selection=selection, **shown)


@pages.get("/parts/events")
def events_part(request: Request, selection: Selected, limit: Limit = PAGE_SIZE) -> HTMLResponse:
    return render(request, "events_part", selection=selection, found=events_of(selection, "event", False, limit, 0))


@pages.get("/parts/reposts")
def reposts_part(request: Request, selection: NoSpam) -> HTMLResponse:
    with searching(selection.store) as index:
        matches = selection.match(index)
        spreads = most_reposted_among(index, matches, selection.highlighted, _REPOSTS_SHOWN, sample=True)
    return render(request, "reposts_part", spreads=spreads, sampled=len(matches) > SAMPLE)


@pages.get("/events/{event}")
def event_page(request: Request, selection: Selected, event: CurrentEvent, offset: Offset) -> HTMLResponse:
    """Those of its posts that the question selects."""
    with searching(selection.store) as index:
        matches = event_matches(index, event.id, without_spam(selection).match(index))
        shown = post_list(index, selection, matches, offset, sort_of(selection, "oldest"))
        parts, count = timeline_among(index, matches, limit=_TIMELINE_SHOWN) if event.kind == "story" else ([], 0)
    items = listed(selection.store, shown.pop("hits"), selection.params.topic)
    shown |= {"items": items, "trend": trend_of(matches, PostFilter()), "timeline": parts, "all_events": count}
    bar_link = partial(selection.point_link, path=f"/events/{event.id}")
    return render(request, "event", selection=selection, event=event, bar_link=bar_link, **shown)
