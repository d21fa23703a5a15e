"""The week at a glance, and the daily brief."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from webie.opinion.alerts import recent_alerts
from webie.opinion.matching import find
from webie.opinion.report import daily_brief, render_brief
from webie.opinion.trends import trend
from webie.store.crawl.health import site_health
from webie.web.params import CurrentStore, Params, SearchParams
from webie.web.rendering import language_of, render

pages, api = APIRouter(), APIRouter()
_BRIEF_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@dataclass(frozen=True)
class Counts:
    total: int
    sites: dict[str, int]
    boards: dict[str, int]
    kinds: dict[str, int]
    sentiments: dict[str, int]


@api.get("/counts")
def counts(store: CurrentStore, params: Params) -> Counts:
    """The matching posts by site, board, kind and sentiment, the largest count first."""
    matches = find(store, params.q, params.where, threads=params.threads)
    facets = (matches.count_by(facet) for facet in ("site", "board", "kind", "sentiment"))
    return Counts(len(matches), *({name: n for name, n in facet.items() if name} for facet in facets))


@pages.get("/")
def overview(request: Request, store: CurrentStore, since: str = "") -> HTMLResponse:
    params = SearchParams(since=since).recent(store)
    today = SearchParams(since="24h")
    return render(
        request,
        "overview",
        params=params,
        stored=len(find(store)),
        counts=counts(store, params),
        left_out=params.left_out(store),
        today=today,
        today_total=len(find(store, "", today.where)),
        trend=trend(store, "", params.where),
        alerts=recent_alerts(store, params.where.since, limit=3),
        failing=[health for health in site_health(store) if health.cause],
    )


@pages.get("/brief")
def brief(request: Request, store: CurrentStore) -> HTMLResponse:
    text = render_brief(daily_brief(store), language=language_of(request))
    return HTMLResponse(text, headers={"Content-Security-Policy": _BRIEF_POLICY})
