"""The list of sites: adding and trying them, their health and its cures, and when they are visited."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, get_args

import orjson
from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.encoders import jsonable_encoder
from fastapi.responses import HTMLResponse

from webie.crawl.repair import repair_diffs
from webie.crawl.trial import Trial
from webie.errors import InputError
from webie.model import SiteWarning
from webie.opinion.search import search
from webie.opinion.topics import check_name
from webie.store import Store
from webie.store.crawl.health import Cause, Health, StartHealth, doubtful_sites, site_health, start_health
from webie.store.queries import PostFilter
from webie.store.schema import utc_now
from webie.templates import load_library
from webie.watch import Listed, Watched, add_sites, pause_site, retire_site, update_site, visit_now, watched_sites
from webie.watch.intervals import parse_interval
from webie.watch.listing import read_list
from webie.watch.service import WatchConfig
from webie.web.guard import for_role
from webie.web.listing import Offset, Window
from webie.web.params import CurrentStore, Params, SearchParams, Text, blaming
from webie.web.rendering import render
from webie.web.selection import Selection
from webie.web.site_trials import SiteTrials

pages, api = APIRouter(), APIRouter(prefix="/sites")
Tab = Literal["all", "trouble", "paused", "unlisted"]
# Visiting again may cure these. For any other problem, the editor is offered.
_FETCH_CAUSES = set(get_args(Cause)) - {"redesign", "no-content", "shell", "comments"}
_PAGE_SIZE = 50
_LATEST_POSTS = 5
# A first visit waits this long at most, so that it does not double the trial's rate.
_TRIAL_WAIT = timedelta(minutes=30)
_MESSAGES = ("detail", "message", "problem", "repairs")  # the fields that may name the server's files


@dataclass(frozen=True)
class SiteState:
    """One site of the store."""

    name: str
    posts: int
    posts_today: int  # of the last 24 hours
    health: Health | None  # None if it was never crawled
    watched: list[Watched]
    repairs: list[str]  # unified diffs


@dataclass(frozen=True, kw_only=True)
class SiteRow:
    """One address of the list; or a site that was only crawled or imported."""

    site: str
    address: str = ""
    state: str = "unlisted"
    watched: Watched | None = None
    problems: Sequence[SiteWarning] = ()
    trial: Trial | None = None
    posts: int = 0
    posts_today: int = 0

    @property
    def name(self) -> str:
        return self.watched.name if self.watched else self.site

    @property
    def is_busy(self) -> bool:
        """Being tried or visited, or next in line."""
        is_due = self.watched and not self.watched.paused and self.watched.next_visit <= utc_now()
        return self.state == "trying" or bool(is_due and self.state != "overdue")

    def is_in(self, tab: Tab) -> bool:
        is_troubled = self.state in ("warning", "failing", "overdue")
        return {"all": True, "trouble": is_troubled, "paused": self.state == "paused", "unlisted": not self.watched}[
            tab
        ]


@dataclass(frozen=True)
class Added:
    """The sites that are now being tried, and those that were listed already."""

    added: list[Listed]
    known: list[Listed]


def _post_counts(store: Store) -> list[dict[str | None, int]]:
    return [Selection(store, SearchParams(since=since)).find().count_by("site") for since in ("", "24h")]


def _for_caller(request: Request, answer: Any) -> Response:
    def shown(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: shown(name, each) for name, each in value.items()}
        if isinstance(value, list):
            return [shown(key, each) for each in value]
        return for_role(request.state.role, value) if value and key in _MESSAGES else value

    whole = orjson.dumps(answer, default=jsonable_encoder)
    content = whole if request.state.role == "analyst" else orjson.dumps(shown("", orjson.loads(whole)))
    return Response(content, media_type="application/json")


@api.get("", response_model=list[SiteState])
def sites(request: Request, store: CurrentStore) -> Response:
    """Every site that is stored, crawled or watched; those in trouble first."""
    held, today = _post_counts(store)
    health = {entry.site: entry for entry in site_health(store)}
    watched = defaultdict(list)
    for entry in watched_sites(store):
        watched[entry.site or entry.name].append(entry)
    names = {*filter(None, held), *health, *watched}
    repairs = repair_diffs(names)
    states = [
        SiteState(name, held.get(name, 0), today.get(name, 0), health.get(name), watched[name], repairs[name])
        for name in names
    ]
    states.sort(key=lambda state: (not (state.health and state.health.in_trouble), -state.posts, state.name))
    return _for_caller(request, states)


def site_rows(request: Request) -> list[SiteRow]:
    """Those that need a look come first."""
    store, trials = request.app.state.store, request.app.state.trials
    held, today = _post_counts(store)
    rows = [_row_of(start, trials) for start in start_health(store)]
    rows += [SiteRow(site=site) for site in held.keys() - {row.site for row in rows} if site]
    rows = [replace(row, posts=held.get(row.site, 0), posts_today=today.get(row.site, 0)) for row in rows]
    return sorted(
        rows, key=lambda row: (not row.is_in("trouble"), row.state not in ("trying", "new"), not row.watched, row.name)
    )


def troubled_rows(request: Request) -> list[SiteRow]:
    """Without their counts of posts."""
    store, trials = request.app.state.store, request.app.state.trials
    rows = (_row_of(start, trials) for start in start_health(store, doubtful_sites(store)))
    return [row for row in rows if row.is_in("trouble")]


def _row_of(start: StartHealth, trials: SiteTrials) -> SiteRow:
    address = start.watched.address if start.watched else start.start_url
    state: str = "trying" if address in trials.waiting else start.state
    trial, problems = trials.results.get(address), list(start.warnings)
    if start.cause and start.cause not in (warning.code for warning in problems):
        detail, step = (start.detail or "").rstrip("."), start.next_step
        problems.insert(
            0, SiteWarning(start.cause, 1, None, detail if step.rstrip(".") in detail else f"{detail}. {step}")
        )
    if trial and state == "new":
        state, problems = {"good": "new", "doubtful": "warning", "failed": "failing"}[trial.verdict], trial.warnings
    return SiteRow(
        site=start.site,
        address=address,
        state=state,
        watched=start.watched,
        problems=problems if state not in ("paused", "trying") else (),
        trial=trial,
    )


@api.post("", status_code=201)
def add(
    request: Request,
    addresses: Annotated[list[Text], Body(max_length=10_000)],
    group: Annotated[Text, Body()] = "",
    interval: Annotated[Text, Body()] = "",
) -> Added:
    """Watch these sites, after a trial of each. An address may be followed by a name, a group and an interval."""
    with blaming("interval"):
        seconds = parse_interval(interval) if interval.strip() else None
    if not any(map(str.strip, addresses)):
        raise InputError("Give at least one address.", field="addresses")
    group = group.strip() and check_name(group, "group")
    return _add(request, "list.txt", "\n".join(addresses).encode("utf-8-sig"), group, seconds)


@api.post("/uploads", status_code=201)
async def add_sheet(request: Request, name: str = "list.txt") -> Added:
    """The same for a sheet or a text file, sent as the request's body."""
    ending = found[0] if (found := re.search(r"\.\w{1,5}$", name, re.ASCII)) else ".txt"
    return await run_in_threadpool(_add, request, f"list{ending}", await request.body(), "", None)


def _add(request: Request, file: str, content: bytes, group: str, interval: int | None) -> Added:
    """A site that is listed already keeps whatever is not given for it."""
    state = request.app.state
    with TemporaryDirectory() as folder:
        (path := Path(folder) / file).write_bytes(content)
        try:
            given = read_list(path, load_library(), interval or 0)
        except InputError as error:
            message = re.sub(
                rf"{re.escape(str(path))}(?::(\d+))?", lambda at: f"Line {at[1]}" if at[1] else "The list", str(error)
            )
            raise InputError(message, field="addresses") from None
    listed = {site.site_key: site for site in watched_sites(state.store)}
    added: list[Listed] = []
    known: list[Listed] = []
    for site in given:
        old, is_named = listed.get(site.site_key), site.name not in site.address
        for name in filter(None, (site.name * is_named, site.group_name)):
            check_name(name, "addresses")
        complete = replace(
            site,
            name=old.name if old and not is_named else site.name,
            group_name=site.group_name or group or (old.group_name if old else ""),
            interval_seconds=site.interval_seconds or (old.interval_seconds if old else _default_interval(request)),
        )
        (known if old else added).append(complete)
    add_sites(state.store, added + known, first_visit=utc_now() + _TRIAL_WAIT)
    state.trials.start(added)
    return Added(added, known)


def _default_interval(request: Request) -> int:
    return (request.app.state.watch or WatchConfig()).interval_seconds


def _watched(store: CurrentStore, address: str) -> Watched:
    for site in watched_sites(store):
        if site.address == address:
            return site
    raise HTTPException(404, f"{address} is not on the list of sites.")


CurrentSite = Annotated[Watched, Depends(_watched)]


@api.patch("", status_code=204)
def change(
    store: CurrentStore,
    site: CurrentSite,
    name: Annotated[Text | None, Body()] = None,
    group: Annotated[Text | None, Body()] = None,
    interval: Annotated[Text | None, Body()] = None,
    paused: Annotated[bool | None, Body()] = None,
) -> None:
    """Change the name, group or interval of the site at this `address`, or pause or resume it."""
    with blaming("interval"):
        seconds = None if interval is None else parse_interval(interval)
    changes = {
        "name": None if name is None else check_name(name),
        "group_name": group and group.strip() and check_name(group, "group"),
        "interval_seconds": seconds,
    }
    update_site(store, site.site_key, **{key: value for key, value in changes.items() if value is not None})
    if paused is not None:
        pause_site(store, site.site_key, paused)


@api.post("/visit", status_code=204)
def visit(store: CurrentStore, site: CurrentSite) -> None:
    """Have the watcher visit it next."""
    visit_now(store, site.site_key)


@api.post("/trials", status_code=202)
def try_again(request: Request, site: CurrentSite) -> None:
    request.app.state.trials.start([site])


@api.get("/trials", response_model=dict[str, Trial | None])
def trials(request: Request) -> Response:
    """Each trial since the server started, by address; null while it runs."""
    known = request.app.state.trials
    return _for_caller(request, known.results | dict.fromkeys(list(known.waiting)))


@api.delete("", status_code=204)
def retire(store: CurrentStore, address: str) -> None:
    """Take it off the list, and out of the sites in trouble. Its posts stay."""
    retire_site(store, address)


def filtered(rows: list[SiteRow], groups: Sequence[str], named: str = "") -> list[SiteRow]:
    rows = [row for row in rows if not any(groups) or (row.watched and row.watched.group_name in groups)]
    return [row for row in rows if named.strip().lower() in f"{row.name} {row.address}".lower()]


def _render(request: Request, page: str, everything: list[SiteRow], **context: Any) -> HTMLResponse:
    groups = sorted({row.watched.group_name for row in everything if row.watched} - {""})
    shared = {"groups": groups, "default_interval": _default_interval(request), "fetch_causes": _FETCH_CAUSES}
    return render(request, page, **shared, **context)


def welcome_page(request: Request) -> HTMLResponse:
    return _render(request, "welcome", [])


@pages.get("/sites")
def sites_page(request: Request, params: Params, offset: Offset, state: Tab = "all", named: str = "") -> HTMLResponse:
    if not (everything := site_rows(request)):
        return welcome_page(request)
    rows = filtered(everything, params.group, named)
    tabs = {tab: [row for row in rows if row.is_in(tab)] for tab in get_args(Tab)}
    window = Window.of(len(tabs[state]), offset, _PAGE_SIZE)
    return _render(request, "sites", everything, tabs=tabs, tab=state, window=window, named=named)


@pages.get("/sites/details")
def site_page(request: Request, store: CurrentStore, address: str) -> HTMLResponse:
    everything = site_rows(request)
    if not (row := next((row for row in everything if (row.address or row.site) == address), None)):
        raise HTTPException(404, f"{address} is not on the list of sites.")
    health = next(iter(site_health(store, row.site)), None)
    latest = search(store, where=PostFilter(sites=[row.site]), limit=_LATEST_POSTS).hits
    repairs = repair_diffs([row.site])[row.site]
    return _render(request, "site", everything, row=row, health=health, repairs=repairs, latest=latest)
