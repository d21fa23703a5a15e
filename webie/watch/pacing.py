"""When a site is next due, from how its last visit went. No database here."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import ceil

from webie.store.crawl.health import RunReport
from webie.store.crawl.watchlist import Watched

RECENT = timedelta(days=3)  # threads that were active within this time are reread
_MOST_HASTE = 4  # a busy site is visited up to this many times in its interval
_MOST_DOUBLINGS = 5  # of half its interval, for a failing site
_LONGEST_BACKOFF = 6 * 3600


@dataclass(frozen=True, kw_only=True)
class VisitLimits:
    """What holds for every visit."""

    visit_seconds: int = 300
    reread_seconds: int = 6 * 3600
    since: datetime | None = None


def after_visit(site: Watched, report: RunReport, *, reread: bool) -> Watched:
    started, finished = report.started_at, report.finished_at or report.started_at
    # A visit that failed may not have got as far as the redirect to the site that holds the posts.
    label = report.site[:255] if report.ok or site.site is None else site.site
    site = replace(site, site=label, visits=site.visits + 1, last_visit=finished, problem=report.detail)
    site = replace(site, start_url=report.start_url)
    if not report.ok:
        # A site whose lists answer is not backed off from, or its new posts would scroll by unseen.
        wait = (
            site.interval_seconds
            if report.is_complete and report.pages
            else _backoff(site.interval_seconds, site.failures)
        )
        return replace(site, failures=site.failures + 1, next_visit=finished + timedelta(seconds=wait))
    wait = site.wait_seconds // 2 if report.new else ceil(site.wait_seconds * 1.5)
    wait = min(max(wait, ceil(site.interval_seconds / _MOST_HASTE)), site.interval_seconds)
    return replace(
        site,
        failures=0,
        wait_seconds=wait,
        next_visit=max(finished, started + timedelta(seconds=wait)) if report.is_complete else finished,
        last_reread=started if reread else site.last_reread,
    )


def _backoff(interval: int, earlier_failures: int) -> int:
    wait = ceil(interval / 2) << min(earlier_failures, _MOST_DOUBLINGS)
    return min(wait, max(interval, _LONGEST_BACKOFF))
