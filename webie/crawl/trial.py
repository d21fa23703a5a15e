"""A trial: a short crawl that keeps nothing, to see whether sites are read well before they are watched."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory
from typing import Literal

from webie import config
from webie.crawl.launch import Progress, crawl_sites
from webie.crawl.options import Options
from webie.crawl.targets import Given, find_targets
from webie.errors import CrawlError
from webie.model import Post, SiteWarning
from webie.store import Store, open_store
from webie.store.crawl.health import RunReport
from webie.store.queries import PostFilter, read_posts
from webie.templates import load_library
from webie.text.urls import host_of

PAGES = 30
SAMPLE_POSTS = 5
_SECONDS = 120  # for a site that asks for a long delay


@dataclass(frozen=True, kw_only=True)
class Trial:
    """How one start address was read. For a failed one, the first warning's code is the cause."""

    address: str
    site: str
    verdict: Literal["good", "doubtful", "failed"]
    requests: int
    posts_read: int
    posts: list[Post]  # a sample
    warnings: list[SiteWarning]


def try_sites(
    given: Given, *, delay: float | None = None, pages: int = PAGES, progress: Progress | None = None
) -> list[Trial]:
    """Try URLs, named sites or files that list them, all at once. No post and no template is saved."""
    targets = find_targets(given, load_library())
    with TemporaryDirectory(prefix="webie-try-") as scratch, _learning_in(scratch):
        database = f"sqlite:///{scratch}/trial.db"
        settings = {"WEBIE_DB": database, "WEBIE_ARCHIVE": "", "FEEDS": {}, "LOG_LEVEL": "ERROR", "RETRY_TIMES": 1}
        settings |= {} if delay is None else {"DOWNLOAD_DELAY": delay}
        outcome = crawl_sites(
            given, Options(max_pages=pages, max_seconds=_SECONDS), settings=settings, progress=progress
        )
        if outcome.error or outcome.is_interrupted:
            raise CrawlError(outcome.error or "The trial was stopped.")
        with closing(open_store(database)) as store:
            reports = {report.start_url: report for report in outcome.reports}
            return [_trial(reports[target.starts[0]], store) for target in targets]


@contextmanager
def _learning_in(folder: str) -> Iterator[None]:
    before = os.environ.get(config.LEARNING_HOME, "")
    os.environ[config.LEARNING_HOME] = folder
    try:
        yield
    finally:
        os.environ[config.LEARNING_HOME] = before


def _trial(report: RunReport, store: Store) -> Trial:
    warnings = list(report.warnings)
    has_failed = not (report.ok and report.posts)
    if has_failed or report.cause:
        detail = report.detail if report.cause else None
        message = detail or f"No post was found in {report.pages} pages. Start from a list of articles or threads."
        warnings.insert(0, SiteWarning(report.cause or "no-content", report.failed or 1, report.start_url, message))
    return Trial(
        address=report.start_url,
        site=report.site,
        verdict="failed" if has_failed else "doubtful" if warnings else "good",
        requests=report.requests,
        posts_read=report.posts,
        posts=_sample(report, store) if report.posts else [],
        warnings=warnings,
    )


def _sample(report: RunReport, store: Store) -> list[Post]:
    """Articles or topics from all over the trial, and a reply if there is one."""
    posts = list(read_posts(store, PostFilter(sites=[report.site])))
    posts = [post for post in posts if host_of(post.url) == host_of(report.start_url)] or posts
    replies = [post for post in posts if post.kind == "reply"]
    openings = [post for post in posts if post.kind != "reply"]
    wanted = SAMPLE_POSTS - bool(replies)
    return [*openings[:: max(len(openings) // wanted, 1)][:wanted], *replies][:SAMPLE_POSTS]
