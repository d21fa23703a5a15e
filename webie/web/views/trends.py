"""Volume and sentiment over time, and the terms that stand out."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from webie.errors import LimitError
from webie.opinion.terms import Term, hot_terms, rising_terms
from webie.opinion.trends import Step, Trend, trend
from webie.store.schema import utc_now
from webie.web.params import CurrentStore, Params, SearchParams, choices, format_time
from webie.web.rendering import render
from webie.web.views.overview import counts

pages, api = APIRouter(), APIRouter()
_MOST_BARS = 800
_HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 28 * 24}


@dataclass(frozen=True)
class Terms:
    hot: list[Term]
    rising: list[Term]


@api.get("/trend")
def trend_of(store: CurrentStore, params: Params, step: Step | None = None) -> Trend:
    """Posts and their sentiment in each hour, day, week, month or year of the server's WEBIE_TIMEZONE."""
    return trend(store, params.q, params.where, step=step, threads=params.threads)


@api.get("/terms")
def terms(store: CurrentStore, params: Params, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Terms:
    """The hot terms of the period, and those that are rising in its last 24 hours."""
    hot = hot_terms(store, params.q, params.where, limit=limit, threads=params.threads)
    return Terms(hot, rising_terms(store, params.q, _last_day(params).where, limit=limit, threads=params.threads))


def _last_day(params: SearchParams) -> SearchParams:
    start = (params.where.until or utc_now()) - timedelta(days=1)
    return replace(params, since=format_time(max(start, params.where.since or start)))


@pages.get("/trends")
def trends_page(request: Request, store: CurrentStore, params: Params, step: Step | None = None) -> HTMLResponse:
    params = params.recent(store)
    found = trend_of(store, params, step)
    if len(found.points) > _MOST_BARS:
        raise LimitError(f"That is {len(found.points):,} bars, and a chart holds {_MOST_BARS}. Use a longer step.")
    span = found.points[-1].end - found.points[0].start if found.points else timedelta()
    steps = [name for name, hours in _HOURS.items() if span / timedelta(hours=hours) < _MOST_BARS]
    shown = {"trend": found, "steps": steps, "counts": counts(store, params), "left_out": params.left_out(store)}
    return render(request, "trends", params=params, choices=choices(store), **shown)


@pages.get("/parts/terms")
def terms_part(request: Request, store: CurrentStore, params: Params) -> HTMLResponse:
    return render(request, "terms_part", params=params, last_day=_last_day(params), terms=terms(store, params, 16))
