"""Canary requests: pages that are known to be there show whether a site is out, or has only deleted some pages."""

from functools import partial

from scrapy.http import Response

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.failures import NOTICE, FetchFailure
from webie.crawl.frontier.outages import ABSENT, Look, Streak, blank_key
from webie.crawl.frontier.queue import SiteFrontier
from webie.crawl.parsing import PageParser, is_error_object
from webie.crawl.requests import RequestFactory, html_of
from webie.extraction import read_page
from webie.model import Route
from webie.store.crawl.accounting import canary_pages, mark_failed
from webie.store.crawl.frontier import PageState
from webie.store.crawl.health import Cause
from webie.store.posts.identity import key_of
from webie.store.schema import utc_now


async def settle_doubts(frontier: SiteFrontier, requests: RequestFactory, writer: BatchWriter) -> Look | None:
    """If the site is out, count the pages that gave nothing as failed. Returns how its notice looks, if it has one."""
    status, mark, notice = frontier.status, partial(mark_failed, source=frontier.source), None
    for streak in (status.pages, status.endpoints):
        if await is_outage(streak, frontier, requests, writer):
            cause: Cause = "vanished" if streak is status.pages else "comments"
            blank = [page for alike in streak.blank.values() for page in alike]
            await writer.write(partial(mark, doubted=streak.absent, cause=cause))
            await writer.write(partial(mark, doubted=blank, cause=NOTICE.cause, problem=NOTICE.detail))
            status.count_as_failed(len(streak.absent))
            notice = notice or streak.look
        streak.look, streak.absent, streak.blank = None, [], {}
    return notice


async def is_outage(streak: Streak, frontier: SiteFrontier, requests: RequestFactory, writer: BatchWriter) -> bool:
    """Whether the doubt that a streak ends in is borne out."""
    # Answers are read in another order than they came, so a page that was not found may have been the last.
    if not (frontier.checks_outages and (streak.look or streak.absent or streak.blank)):
        return False
    stored = partial(canary_pages, source=frontier.source, endpoints=streak is frontier.status.endpoints)
    canaries = {page.page_key: page for page in (streak.last_read, *await writer.write(stored)) if page}
    routed = [(page, route) for page in canaries.values() if (route := frontier.parser.route(page))]
    for page, route in routed:
        answer = await requests.send(requests.for_page(page, route, if_changed=False))
        if isinstance(answer, Response) and _is_as_before(answer, page, route, frontier.parser, streak):
            return False
    return bool(routed) or streak.is_outage_without_canary


def _is_as_before(answer: Response, page: PageState, route: Route, parser: PageParser, streak: Streak) -> bool:
    if isinstance(parser.route_of_answer(answer, page, route), FetchFailure) or is_error_object(answer.body):
        return False
    read = read_page(html := html_of(answer), now=utc_now(), site=parser.with_endpoints, route=route)
    if read.obstacle not in (None, "shell"):  # a shell's content is fetched apart
        return False
    if not read.posts and blank_key(html) in streak.blank:
        return False
    if (look := streak.look) is None or look == ABSENT:
        return True
    title = read.posts[0].title if read.posts else look[0]
    return title != look[0] or key_of(title or "") == page.title_key
