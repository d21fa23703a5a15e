"""The record of visits, and the health of each start address and each site."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from statistics import median
from typing import Any, Literal, get_args

from sqlalchemy import Column, ColumnElement, Connection, bindparam, func, insert, select

from webie.model import SiteWarning
from webie.store.bulk import insert_rows, select_in
from webie.store.crawl.watchlist import WATCHED_SITE, Watched, read_sites
from webie.store.database import Store
from webie.store.posts.identity import key_of
from webie.store.schema import health, hosts, posts, runs, utc_now, watched

Cause = Literal[
    "blocked",
    "login",
    "shell",
    "maintenance",
    "redesign",
    "robots",
    "unreachable",
    "no-content",
    "vanished",
    "dead-links",
    "comments",
    "store",
    "overdue",
]
NEXT_STEPS: dict[str, str] = {
    "blocked": "Crawl it more slowly, or ask its owner to let you in.",
    "login": "webie reads public pages only; leave others out with <skip> in the URL template.",
    "shell": 'To read it, install a browser (pip install "webie[browser]", and Chromium). '
    'In a template of your own, also add render="true" to its rule.',
    "maintenance": "Nothing to do: it is read as soon as it is back.",
    "redesign": "Open the page in the template editor, and correct the template.",
    "robots": "Only the site's owner can allow it.",
    "unreachable": "Check the address in a browser; it is tried again at each visit.",
    "no-content": "`webie extract --explain URL` shows how the page is read.",
    "vanished": "This looks like an outage, so nothing is marked as removed yet.",
    "dead-links": "Open it in a browser: the site may have changed the addresses of its new posts.",
    "comments": "Check the comment endpoint in the parse template.",
    "store": "Check the store, the archive folder and your own pipelines.",
    "overdue": "Start `webie watch`, or give it more workers.",
}
State = Literal["failing", "overdue", "warning", "ok", "new", "paused", "retired"]
_WORST_FIRST = get_args(State)
_RUNS_REMEMBERED = 50
_READING_RUNS = (
    select(*runs.c["posts", "content_pages", "cause", "no_author", "no_time"])
    .where(runs.c.site == bindparam("site"), runs.c.content_pages > 0)
    .order_by(runs.c.id.desc())
    .limit(_RUNS_REMEMBERED)
)
_ITS_URL = func.coalesce(watched.c.start_url, watched.c.address)
_LEAST_OVERDUE = timedelta(minutes=20)  # a visit itself may take this long
_FORGOTTEN = timedelta(days=7)  # an unwatched address that was left this long before its site's last visit


@dataclass(kw_only=True)
class RunReport:
    """One visit to one site. `ok` is false if it could not do its job; `cause` may also flag one that could."""

    site: str
    start_url: str
    started_at: datetime = field(default_factory=utc_now)
    finished_at: datetime | None = None
    requests: int = 0
    pages: int = 0
    content_pages: int = 0
    failed: int = 0
    posts: int = 0
    new: int = 0
    updated: int = 0
    gone: int = 0
    no_author: int = 0
    no_time: int = 0
    drifted: int = 0
    ok: bool = True
    cause: Cause | None = None
    detail: str | None = None
    is_complete: bool = False  # it left no page due; not stored
    warnings: list[SiteWarning] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)  # the codes of the warnings that this visit could have raised

    def fail(self, cause: Cause | None, detail: str) -> None:
        self.ok, self.cause, self.detail = False, cause, detail

    @property
    def duplicate(self) -> int:
        return self.posts - self.new - self.updated


@dataclass(frozen=True, kw_only=True)
class StartHealth:
    """Whether the store matches what one start address leads to. "warning" means that some posts are missing."""

    start_url: str
    site: str
    state: State
    cause: Cause | None = None
    detail: str | None = None
    warnings: list[SiteWarning] = field(default_factory=list)
    since: datetime | None = None  # when the trouble began
    checked_at: datetime | None = None
    watched: Watched | None = None

    @property
    def in_trouble(self) -> bool:
        return self.state in ("failing", "overdue", "warning")

    @property
    def next_step(self) -> str:
        return NEXT_STEPS.get(self.cause or "", "")


@dataclass(frozen=True, kw_only=True)
class Health(StartHealth):
    """A site: the health of its worst start address, with the warnings of all and the counts of its visits."""

    name: str
    starts: list[StartHealth]
    last_run: RunReport
    last_success: datetime | None
    posts_per_page: float | None  # in the last visit that read any content
    usual_posts_per_page: float | None
    empty_authors: float | None  # shares of that visit's posts
    empty_times: float | None


def save_report(connection: Connection, report: RunReport) -> None:
    """Record a visit. Earlier warnings that it could not check again are added to its own."""
    before = stored_health(connection, report.start_url)
    renewed = report.checked | {warning.code for warning in report.warnings}
    report.warnings += [warning for warning in (before.warnings if before else ()) if warning.code not in renewed]
    if report.cause is None and (first := next((w for w in report.warnings if w.code in NEXT_STEPS), None)):
        report.cause, report.detail = first.code, first.message  # type: ignore[assignment]
    row = {name: value for name, value in vars(report).items() if name in runs.c}
    connection.execute(insert(runs), row | {"site": report.site[:255]})
    save_health(connection, report)


def save_health(connection: Connection, report: RunReport) -> None:
    before = stored_health(connection, report.start_url)
    state = "failing" if not report.ok else "warning" if report.cause or report.warnings else "ok"
    warnings = report.warnings if report.finished_at or not before else before.warnings
    row = {
        "start_url": report.start_url,
        # A visit that failed may not have got as far as the redirect to the site that holds the posts.
        "site": before.site if before and not (report.ok or report.pages) else report.site[:255],
        "state": state,
        "cause": report.cause,
        "detail": report.detail or next((warning.message for warning in warnings), None),
        "warnings": json.dumps(list(map(asdict, warnings))),
        "since": None if state == "ok" else before.since if before and before.in_trouble else utc_now(),
        "checked_at": utc_now(),
    }
    insert_rows(connection, health, [{"start_key": key_of(report.start_url), **row}], update=list(row))


def stored_health(connection: Connection, start_url: str) -> StartHealth | None:
    return next(iter(_read_health(connection, health.c.start_key == key_of(start_url))), None)


def _read_health(connection: Connection, *conditions: ColumnElement[bool]) -> list[StartHealth]:
    rows = connection.execute(select(*health.c[1:]).where(*conditions)).mappings()
    return [StartHealth(**{**row, "warnings": _warnings(row["warnings"])}) for row in rows]


def _warnings(stored: str | None) -> list[SiteWarning]:
    return [SiteWarning(**warning) for warning in json.loads(stored or "[]")]


def has_posts(connection: Connection, site: str) -> bool:
    query = select(posts.c.id).where(posts.c.host_id.in_(select(hosts.c.id).where(hosts.c.site == site)))
    return connection.execute(query.limit(1)).first() is not None


def has_fitted(connection: Connection, site: str) -> bool:
    """Whether a template has read most of the site's pages in some earlier visit."""
    query = select(runs.c.id).where(runs.c.site == site, runs.c.content_pages > 2 * runs.c.drifted)
    return connection.execute(query.limit(1)).first() is not None


def last_finish(connection: Connection, site: str) -> datetime | None:
    query = select(runs.c.finished_at).where(runs.c.site == site).order_by(runs.c.id.desc())
    return connection.execute(query.limit(1)).scalar()


def start_health(store: Store, sites: Collection[str] | None = None) -> list[StartHealth]:
    """Each address that has been crawled or is watched, the worst first. `sites` spares reading most of the others."""
    with store.reading() as connection:
        listed = [] if sites is None else [WATCHED_SITE.in_(sites)]
        urls = [] if sites is None else connection.scalars(select(_ITS_URL).where(*listed)).all()
        crawled = [] if sites is None else [health.c.site.in_(sites) | health.c.start_url.in_(urls)]
        starts = {start.start_url: start for start in _read_health(connection, *crawled)}
        for site in read_sites(connection, *(each | _ITS_URL.in_(starts) for each in listed)):
            url = site.start_url or site.address
            start = starts.get(url) or StartHealth(start_url=url, site=site.site or site.claim, state="new")
            starts[url] = _as_watched(start, site)
    latest: dict[str, datetime] = {}
    for start in starts.values():
        if start.checked_at:
            latest[start.site] = max(start.checked_at, latest.get(start.site, start.checked_at))
    current = (
        s for s in starts.values() if s.watched or not s.checked_at or latest[s.site] - s.checked_at < _FORGOTTEN
    )
    return sorted(current, key=lambda start: (_WORST_FIRST.index(start.state), start.start_url))


def doubtful_sites(store: Store) -> set[str]:
    """Those that may be in trouble: their last visit found some, or they are late, or have had no visit yet."""
    is_late = (watched.c.next_visit < utc_now() - _LEAST_OVERDUE) | watched.c.last_visit.is_(None)
    with store.reading() as connection:
        troubled = connection.scalars(select(health.c.site).where(health.c.state.in_(["failing", "warning"]))).all()
        return {*troubled, *connection.scalars(select(WATCHED_SITE).where(is_late))}


def _as_watched(start: StartHealth, site: Watched) -> StartHealth:
    start, late = replace(start, watched=site), utc_now() - site.next_visit
    if site.paused:
        return replace(start, state="paused", cause=None, detail=None)
    if late > max(_LEAST_OVERDUE, timedelta(seconds=site.interval_seconds)):
        detail = f"Its visit is {late / timedelta(hours=1):.1f} hours overdue. {NEXT_STEPS['overdue']}"
        return replace(start, state="overdue", cause="overdue", detail=detail, since=site.next_visit)
    return replace(start, state="new") if start.state == "retired" else start


def last_runs(
    connection: Connection, columns: Iterable[Column[Any]], *conditions: ColumnElement[bool]
) -> dict[str, Any]:
    """These columns of each site's last run, of those that meet the conditions."""
    last = select(runs.c.id).where(runs.c.site == health.c.site, *conditions).order_by(runs.c.id.desc()).limit(1)
    ids = set(connection.scalars(select(last.scalar_subquery()).select_from(health))) - {None}
    return {run.site: run for run in select_in(connection, select(*columns), runs.c.id, ids)}


def site_health(store: Store, site: str | None = None) -> list[Health]:
    """Each site that has been crawled, by name; or only this one."""
    by_site: dict[str, list[StartHealth]] = defaultdict(list)
    for start in start_health(store, [site] if site else None):
        if start.checked_at and site in (None, start.site):
            by_site[start.site].append(start)
    own = [health.c.site == site] if site else []
    with store.reading() as connection:
        last = last_runs(connection, runs.c[1:], *own)  # a site has none while its first visit is under way
        success = last_runs(connection, runs.c["site", "finished_at"], runs.c.ok, *own)
        return [_health(connection, by_site[name], last.get(name), success.get(name)) for name in sorted(by_site)]


def _health(connection: Connection, starts: list[StartHealth], last: Any, success: Any) -> Health:
    worst = starts[0]
    read = connection.execute(_READING_RUNS, {"site": worst.site}).all()
    usual = [found / pages for found, pages, cause, _, _ in read[1:] if cause is None]
    names = sorted((len(start.start_url), start.watched.name) for start in starts if start.watched)
    warnings = [warning for start in starts if start.in_trouble for warning in start.warnings]
    return Health(
        **vars(replace(worst, warnings=list(dict.fromkeys(warnings)))),
        name=names[0][1] if names else worst.site,
        starts=starts,
        last_run=RunReport(**last._asdict()) if last else RunReport(site=worst.site, start_url=worst.start_url),
        last_success=success.finished_at if success else None,
        posts_per_page=read[0].posts / read[0].content_pages if read else None,
        usual_posts_per_page=median(usual) if usual else None,
        empty_authors=read[0].no_author / read[0].posts if read and read[0].posts else None,
        empty_times=read[0].no_time / read[0].posts if read and read[0].posts else None,
    )
