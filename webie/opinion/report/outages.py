"""The sites whose posts a period may lack."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from webie.store import Store
from webie.store.crawl.health import start_health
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
    found = []
    with store.reading() as connection:
        for start in starts:
            names = start.site, start.watched.name if start.watched else start.site
            latest = select(runs).where(runs.c.site == start.site).order_by(runs.c.id.desc()).limit(1)
            before = connection.scalar(latest.where(runs.c.finished_at < since)) or 0
            within = runs.c.id > before, runs.c.start_url == start.start_url, runs.c.started_at <= until
            if start.in_trouble and start.since and start.since < until:
                found.append(Outage(*names, start.cause or "other", start.detail, start.since))
            elif bad := connection.execute(latest.where(*within, ~runs.c.ok | runs.c.cause.is_not(None))).first():
                found.append(Outage(*names, bad.cause or "other", bad.detail, bad.finished_at, not start.in_trouble))
            elif (last := connection.execute(latest).first()) and last.finished_at < since:
                found.append(Outage(*names, None, None, last.finished_at))
    return sorted(dict.fromkeys(found), key=lambda outage: (outage.cause is None, outage.recovered))
