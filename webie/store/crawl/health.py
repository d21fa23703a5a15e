"""How each run went, and from that, how each site is doing."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from statistics import median
from typing import Literal

from sqlalchemy import Connection, case, func, insert, select

from webie.model import SiteWarning
from webie.store.database import Store
from webie.store.schema import hosts, posts, runs, utc_now

Cause = Literal["blocked", "login", "shell", "maintenance", "redesign", "robots", "unreachable", "no-content", "store"]
_RUNS_REMEMBERED = 50


@dataclass(kw_only=True)
class RunReport:
    """One run over one site. `ok` is false if it could not do its job; `cause` may also flag a run that could."""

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
    checked: set[str] = field(default_factory=set)  # the codes of the warnings that this run could have raised

    def fail(self, cause: Cause | None, detail: str) -> None:
        self.ok, self.cause, self.detail = False, cause, detail

    @property
    def duplicate(self) -> int:
        return self.posts - self.new - self.updated


@dataclass(frozen=True, kw_only=True)
class Holding:
    """What the store holds of one site."""

    site: str
    posts: int
    threads: int
    gone: int
    newest: datetime | None


@dataclass(frozen=True, kw_only=True)
class Health:
    site: str
    last_run: RunReport
    last_success: datetime | None
    posts_per_page: float | None  # in the last run that read any content
    usual_posts_per_page: float | None
    empty_authors: float | None  # shares of that run's posts
    empty_times: float | None
    cause: Cause | None
    detail: str | None


def save_report(connection: Connection, report: RunReport) -> None:
    row = {name: value for name, value in asdict(report).items() if name in runs.c}
    connection.execute(insert(runs), row | {"site": report.site[:255]})


def holdings(store: Store) -> list[Holding]:
    query = select(
        posts.c.site,
        func.count().label("posts"),
        func.count(case((posts.c.kind != "reply", 1))).label("threads"),
        func.count(posts.c.gone_at).label("gone"),
        func.max(posts.c.published).label("newest"),
    )
    with store.reading() as connection:
        return [
            Holding(**row) for row in connection.execute(query.group_by(posts.c.site).order_by(posts.c.site)).mappings()
        ]


def has_posts(connection: Connection, site: str) -> bool:
    query = select(posts.c.id).where(posts.c.host_id.in_(select(hosts.c.id).where(hosts.c.site == site)))
    return connection.execute(query.limit(1)).first() is not None


def has_fitted(connection: Connection, site: str) -> bool:
    """Whether a template has read most of the site's pages in some earlier run."""
    query = select(runs.c.id).where(runs.c.site == site, runs.c.content_pages > 2 * runs.c.drifted)
    return connection.execute(query.limit(1)).first() is not None


def last_finish(connection: Connection, site: str) -> datetime | None:
    query = select(runs.c.finished_at).where(runs.c.site == site).order_by(runs.c.id.desc())
    return connection.execute(query.limit(1)).scalar()


def site_health(store: Store) -> list[Health]:
    """Each site that has been crawled, by name."""
    with store.reading() as connection:
        sites = connection.execute(select(runs.c.site).distinct().order_by(runs.c.site)).scalars().all()
        return [_health(connection, site) for site in sites]


def _health(connection: Connection, site: str) -> Health:
    latest = select(*runs.c[1:]).where(runs.c.site == site).order_by(runs.c.id.desc())
    last = RunReport(**connection.execute(latest.limit(1)).mappings().one())
    success = connection.execute(latest.where(runs.c.ok).limit(1)).first()
    read = connection.execute(latest.where(runs.c.content_pages > 0).limit(_RUNS_REMEMBERED)).all()
    usual = [run.posts / run.content_pages for run in read[1:] if run.cause is None]
    # A run that found nothing new says nothing about the template, so a redesign stays flagged through it.
    telling = read[0] if read and last.cause is None and read[0].cause == "redesign" else last
    return Health(
        site=site,
        last_run=last,
        last_success=success.finished_at if success else None,
        posts_per_page=read[0].posts / read[0].content_pages if read else None,
        usual_posts_per_page=median(usual) if usual else None,
        empty_authors=read[0].no_author / read[0].posts if read and read[0].posts else None,
        empty_times=read[0].no_time / read[0].posts if read and read[0].posts else None,
        cause=telling.cause,
        detail=telling.detail,
    )
