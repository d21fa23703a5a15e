"""Volume and sentiment over time, and the terms that stand out."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.index import Index
from webie.opinion.matching import searching
from webie.opinion.terms import Term, hot_terms_among, hot_words, rising_periods, rising_terms_among
from webie.opinion.trends import Trend, trend_of
from webie.store.schema import utc_now
from webie.web.params import format_time
from webie.web.rendering import render
from webie.web.selection import Selected, Selection

pages, api = APIRouter(), APIRouter()
_MOST_BARS = 800
_TERMS_SHOWN = 16
_MOST_COUNTED = 60  # segments, or about a million posts, in which the panel counts each hot term
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 28 * 24}


@dataclass(frozen=True)
class Terms:
    """The terms that mark a period, and those that are rising at its end."""

    hot: list[Term]
    rising: list[Term]


@api.get("/trend")
def trend(selection: Selected) -> Trend:
    """Posts and their sentiment in each hour, day, week, month or year of the server's WEBIE_TIMEZONE."""
    return trend_of(selection.find(), selection.where, step=selection.params.step)


@api.get("/terms")
def terms(selection: Selected, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Terms:
    """The hot terms of the period, and those that are rising in its last 24 hours."""
    selection = selection.changed(spam=selection.params.spam or "without")
    with searching(selection.store) as index:
        hot = hot_terms_among(index, selection.match(index), selection.highlighted, limit)
        return Terms(hot, _rising(index, _last_day(selection), limit))


def _rising(index: Index, day: Selection, limit: int) -> list[Term]:
    now, before = (day.match(index, period) for period in rising_periods(day.where))
    return rising_terms_among(index, now, before, limit)


def _last_day(selection: Selection) -> Selection:
    start = (selection.where.until or utc_now()) - timedelta(days=1)
    return selection.changed(since=format_time(max(start, selection.where.since or start)))


def volume(selection: Selection) -> dict[str, Any]:
    """A chart and its counts, for a template. A step that would give too many bars gives way to one that fits."""
    with searching(selection.store) as index:
        matches, undated = selection.match(index), selection.undated(index)
    found = trend_of(matches, selection.where)
    span = found.points[-1].end - found.points[0].start if found.points else timedelta()
    steps = [name for name, hours in _HOURS.items() if span / timedelta(hours=hours) < _MOST_BARS]
    if selection.params.step in (*steps, "year"):
        found = trend_of(matches, selection.where, step=selection.params.step)
    return {"trend": found, "steps": steps, "sentiments": matches.count_by("sentiment"), "undated": undated}


@pages.get("/trends")
def trends_page(request: Request, selection: Selected) -> HTMLResponse:
    selection = selection.recent()
    return render(request, "trends", selection=selection, **volume(selection))


@pages.get("/parts/terms")
def terms_part(request: Request, selection: Selected) -> HTMLResponse:
    selection = selection.changed(spam=selection.params.spam or "without")
    day, query = _last_day(selection), selection.highlighted
    with searching(selection.store) as index:
        matches, rising = selection.match(index), _rising(index, day, _TERMS_SHOWN)
        if len(matches.parts) > _MOST_COUNTED:
            hot = dict.fromkeys(hot_words(index, matches, query, _TERMS_SHOWN), 0)
        else:
            hot = {term.text: term.posts for term in hot_terms_among(index, matches, query, _TERMS_SHOWN)}
    return render(request, "terms_part", selection=selection, last_day=day.params, hot=hot, rising=rising)
