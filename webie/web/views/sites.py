"""Each site's posts, its health and any repair that stands in for its template."""

from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from webie.crawl.repair import repair_diffs
from webie.opinion.matching import find
from webie.store.crawl.health import Health, site_health
from webie.store.crawl.watchlist import Watched
from webie.watch import watched_sites
from webie.watch.watchlist import Watched
from webie.web.params import CurrentStore, SearchParams
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter()


@dataclass(frozen=True)
class SiteState:
    name: str
    posts: int
    posts_today: int  # of the last 24 hours
    health: Health | None  # None if it was never crawled
    watched: list[Watched]
    repairs: list[str]  # unified diffs


@api.get("/sites")
def sites(store: CurrentStore) -> list[SiteState]:
    """Every site that is stored, crawled or watched; those in trouble first."""
    held, today = (
        find(store, "", params.where).count_by("site") for params in (SearchParams(), SearchParams(since="24h"))
    )
    health = {entry.site: entry for entry in site_health(store)}
    watched: dict[str, list[Watched]] = {}
    for entry in watched_sites(store):
        watched.setdefault(entry.site or entry.name, []).append(entry)
    states = [
        SiteState(
            name, held.get(name, 0), today.get(name, 0), health.get(name), watched.get(name, []), repair_diffs(name)
        )
        for name in {*filter(None, held), *health, *watched}
    ]
    return sorted(states, key=lambda state: (not (state.health and state.health.cause), -state.posts, state.name))


@pages.get("/sites")
def sites_page(request: Request, store: CurrentStore) -> HTMLResponse:
    return render(request, "sites", sites=sites(store), params=SearchParams())
