"""The sites whose posts a period may lack."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from webie.store import Store
from webie.store.bulk import select_in
from webie.store.crawl.health import last_runs, start_health
from webie.store.schema import runs


@dataclass(frozen=True, slots=True)
class Outage:
    """One start address that failed, or was not crawled."""

    site: str
    name: str  # in the watch list, or else the site's
    cause: str | None  # one of `health.Cause`, or "other"; None if it was only not crawled
    detail: str | None
    at: datetime  # when the trouble began, or else of its last failure or visit
    recovered: bool = False


def outages(store: Store, since: datetime, until: datetime) -> list[Outage]:
    """Those in trouble, those that failed in the period, and those that were crawled before it and not since."""
    starts = [start for start in start_health(store) if start.state not in ("paused", "retired")]
    is_bad = runs.c.finished_at >= since, ~runs.c.ok | runs.c.cause.is_not(None)
    begun = select(*runs.c["start_url", "cause", "detail", "finished_at"]).where(runs.c.started_at <= until)
    with store.reading() as connection:
        ids = connection.scalars(select(runs.c.id).where(*is_bad)).all()  # which an index gives by itself
        failed = {run.start_url: run for run in select_in(connection, begun.order_by(runs.c.id), runs.c.id, ids)}
        finished = {site: run.finished_at for site, run in last_runs(connection, runs.c["site", "finished_at"]).items()}
    found = []
    for start in starts:
        names = start.site, start.watched.name if start.watched else start.site
        if start.in_trouble and start.since and start.since < until:
            found.append(Outage(*names, start.cause or "other", start.detail, start.since))
        elif bad := failed.get(start.start_url):
            found.append(Outage(*names, bad.cause or "other", bad.detail, bad.finished_at, not start.in_trouble))
        elif finished.get(start.site, since) < since:
            found.append(Outage(*names, None, None, finished[start.site]))
    return sorted(dict.fromkeys(found), key=lambda outage: (outage.cause is None, outage.recovered))
