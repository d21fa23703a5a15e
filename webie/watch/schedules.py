"""The schedules that a crawler can follow: whatever is due, or the sites that it was handed."""

import logging
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, update

from webie.config import default_zone
from webie.crawl.options import Options
from webie.crawl.spiders.watch import CrawlJob
from webie.store import Store
from webie.store.crawl.health import RunReport
from webie.store.crawl.watchlist import Watched, is_available, read_sites
from webie.store.posts.identity import key_of
from webie.store.schema import utc_now, watched
from webie.watch.history import forget_old_runs
from webie.watch.pacing import RECENT, VisitLimits, after_visit

logger = logging.getLogger("webie")


@dataclass(frozen=True)
class Ticket:
    """Good for one visit: it is void once anyone has visited the site."""

    visits: int
    limits: VisitLimits


def due_sites(store: Store) -> list[Watched]:
    """The sites that are due and that nobody is crawling."""
    with store.reading() as connection:
        return read_sites(connection, watched.c.next_visit <= utc_now(), is_available())


def share_of(site: Watched, shares: int) -> int:
    """The same for all sites of a host, and on every run, so that one process keeps its cookies and robots.txt."""
    return key_of(site.claim) % shares


class _Schedule:
    def record(self, connection: Connection, job: CrawlJob, report: RunReport) -> None:
        is_this = watched.c.site_key == job.key
        for site in read_sites(connection, is_this):  # none if it has left the list meanwhile
            after = after_visit(site, report, reread=bool(job.options.reread))
            changes = {name: value for name, value in vars(after).items() if value != getattr(site, name)}
            connection.execute(update(watched).where(is_this).values(changes))
            forget_old_runs(connection, report.site)
            logger.log(logging.INFO if report.ok else logging.WARNING, "%s", _news(after, report))


class ContinuousSchedule(_Schedule):
    """One process's share of whatever is due, without end."""

    def __init__(self, limits: VisitLimits, share: int = 0, shares: int = 1) -> None:
        self._limits, self._share, self._shares = limits, share, shares

    def due(self, store: Store, busy: Collection[str], room: int) -> list[CrawlJob]:
        ours = (site for site in due_sites(store) if share_of(site, self._shares) == self._share)
        return [_job(site, self._limits) for site in _one_of_each(ours, busy, room)]

    def wait(self) -> None:
        time.sleep(1)


class BatchSchedule(_Schedule):
    """One visit for each ticket, which are by their site's key."""

    def __init__(self, tickets: dict[int, Ticket]) -> None:
        self.tickets = tickets

    def due(self, store: Store, busy: Collection[str], room: int) -> list[CrawlJob] | None:
        if not self.tickets:
            return None
        with store.reading() as connection:
            sites = read_sites(connection, watched.c.site_key.in_(self.tickets))
        if len(sites) < len(self.tickets):
            logger.warning(
                "A site to visit is not on the list in %s. If it was not just taken off, check WEBIE_DB.", store.name
            )
        sites = [site for site in sites if not site.paused and site.visits == self.tickets[site.site_key].visits]
        self.tickets = {site.site_key: self.tickets[site.site_key] for site in sites}
        return [_job(site, self.tickets.pop(site.site_key).limits) for site in _one_of_each(sites, busy, room)]

    def wait(self) -> None:
        time.sleep(0.2)


def _one_of_each(sites: Iterable[Watched], busy: Collection[str], room: int) -> list[Watched]:
    first: dict[str, Watched] = {}
    for site in sites:
        if site.claim not in busy:
            first.setdefault(site.claim, site)
    return list(first.values())[:room]


def _job(site: Watched, limits: VisitLimits) -> CrawlJob:
    rereads = utc_now() - site.last_reread >= timedelta(seconds=limits.reread_seconds)
    options = Options(
        since=limits.since, max_seconds=limits.visit_seconds, reread=RECENT if rereads else None, waits_for_claim=False
    )
    return CrawlJob(site.site_key, site.address, site.claim, site.site or site.claim, options)


def _news(site: Watched, report: RunReport) -> str:
    counts = {"new": report.new, "updated": report.updated, "gone": report.gone}
    found = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count) or "nothing new"
    parts = [f"{found} in {report.requests:,} requests" if report.ok else report.cause, report.detail]
    goes_on = report.ok and not report.is_complete
    parts.append("more is due" if goes_on else f"next at {site.next_visit.astimezone(default_zone()):%m-%d %H:%M:%S}")
    return "".join(filter(str.isprintable, f"{site.name}  {'; '.join(filter(None, parts))}"))
