"""The week at a glance."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from sqlalchemy import exists, select

from webie.store.schema import posts, watched
from webie.web.rendering import render
from webie.web.selection import Selected
from webie.web.views.alerts import alert_ids, alerts_numbered
from webie.web.views.sites import filtered, site_rows, troubled_rows, welcome_page
from webie.web.views.trends import volume

pages, api = APIRouter(), APIRouter()
_ALERTS_SHOWN = 3


@dataclass(frozen=True)
class Counts:
    """The matching posts by each facet, the largest count first."""

    total: int
    sites: dict[str, int]
    boards: dict[str, int]
    kinds: dict[str, int]
    sentiments: dict[str, int]


@api.get("/counts")
def counts(selection: Selected) -> Counts:
    """The matching posts by site, board, kind and sentiment, the largest count first."""
    matches = selection.find()
    facets = (matches.count_by(facet) for facet in ("site", "board", "kind", "sentiment"))
    return Counts(len(matches), *({str(name): n for name, n in facet.items() if name} for facet in facets))


@pages.get("/")
def overview(request: Request, selection: Selected) -> HTMLResponse:
    store = selection.store
    with store.reading() as connection:
        is_used = any(connection.scalar(select(exists().select_from(table))) for table in (posts, watched))
    if not (is_used or site_rows(request)):
        return welcome_page(request)
    selection = selection.recent()
    today = selection.changed(since="24h", until="", midnight=False)
    sites = filtered(troubled_rows(request), selection.params.group)
    return render(
        request,
        "overview",
        selection=selection,
        today=today.params,
        today_total=len(today.find()),
        alerts=alerts_numbered(store, alert_ids(selection)[:_ALERTS_SHOWN]),
        troubled=len(sites),
        overdue=sum(site.state == "overdue" for site in sites),
        **volume(selection),
    )
