"""One visit to one site: find its templates, crawl its due pages, and report."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from itertools import count
from typing import Any, ClassVar
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.canary import settle_doubts
from webie.crawl.discovery import DiscoveredSite, discover_site, is_provisional
from webie.crawl.download.scheduler import ANSWER
from webie.crawl.epaper import is_sheet, issue_date
from webie.crawl.explorer import Explorer
from webie.crawl.failures import FetchFailure, WithdrawnError
from webie.crawl.frontier.outages import blank_key
from webie.crawl.frontier.queue import PendingPage, SiteFrontier
from webie.crawl.items import PageItem
from webie.crawl.options import Options
from webie.crawl.parsing import PageParser, feed_route, is_front, layout_keys, link_to
from webie.crawl.requests import RequestFactory, html_of, spooled
from webie.crawl.syndication import is_feed
from webie.crawl.targets import Target
from webie.ingest.capture import Capture, is_warc
from webie.learn.spool import Spooled
from webie.model import Call, Route
from webie.store.bulk import chunks
from webie.store.crawl.accounting import (
    close_source,
    gaps_in_lists,
    has_held_posts,
    judge_dead_links,
    make_pages_due,
    mark_failed,
    missing_pages,
    slidden_pages,
)
from webie.store.crawl.commit import make_starts_due
from webie.store.crawl.frontier import PageState, make_failed_due, make_unread_due, open_source, remembered_site
from webie.store.crawl.health import Cause, StartHealth, has_fitted, has_posts, last_finish, stored_health
from webie.store.crawl.labels import host_label
from webie.store.crawl.recrawl import Link
from webie.store.crawl.stale import mark_relearned, mark_stale, take_stale_pages, without_pruned
from webie.store.schema import utc_now
from webie.templates import Library, Site, load_library
from webie.text.urls import host_of

ARCHIVED_AT = "archived_at"  # in the meta of a request that the archive answers
_STALE_PAGES = 500  # read again at a time
_SHORT_THREADS = 3  # likewise
_ids = count(1)


async def next_second() -> None:
    """Times are stored to the second, and what the last visit read must not pass for read by this one."""
    now = utc_now()
    while utc_now() == now:
        await asyncio.sleep(0.02)


class SiteVisit:
    """`parser` and `frontier` are set once the site's templates are known."""

    frontier_class: ClassVar[type[SiteFrontier]] = SiteFrontier
    parser: PageParser
    frontier: SiteFrontier

    def __init__(
        self, target: Target, library: Library, options: Options, requests: RequestFactory, writer: BatchWriter
    ) -> None:
        assert requests.report
        self.id = next(_ids)
        self.target, self.library, self.options = target, library, options
        self.requests, self.report, self.writer = requests, requests.report, writer
        self.explorer = Explorer(requests)
        self.on_change: Callable[[], None] = lambda: None
        self._prefetched: dict[int, Spooled[Response]] = {}
        self._answers: dict[str, Spooled[Response]] = {}  # by URL: those that a link may yet lead to
        self._archived_at: dict[int, datetime] = {}
        self._earlier: StartHealth | None = None  # as the last visit left it

    async def open(self) -> bool:
        """Fetch the start, and set up `parser` and `frontier`. If that fails, the report says why."""
        report, options = self.report, self.options
        last = await self.writer.write(partial(remembered_site, start_url=report.start_url))
        remembered = self.library.site(last["template"], last["base"]) if last else None
        report.site = last["site"] if last else report.site
        found = await discover_site(self.target.starts, self.explorer, self.library, remembered, options)
        if isinstance(found, FetchFailure):
            report.fail(found.cause, f"{report.start_url}: {found.detail}")
            return False
        await self._open_site(found)
        if found.learned is not None and not self.frontier.source.is_new:
            await self.writer.write(partial(mark_relearned, source=self.frontier.source))
        return True

    async def _open_site(self, found: DiscoveredSite) -> None:
        site = found.site
        if host_label(self.report.site) != site.label:
            self.report.site = site.label
        starts = [_start_link(site, url, found.fetched.get(url)) for url in found.starts]
        # A front page may only redirect, as an e-paper's does to its latest issue.
        is_whole = any(urlsplit(url).path in ("", "/") and "?" not in url for url in self.target.starts)
        is_whole |= any(_is_front(site, link) or _is_sheet(link, found.fetched.get(link.url)) for link in starts)
        scope = None if is_whole else {link.route.series for link in starts}
        if scope is None and site.template.learned:
            starts += [_start_link(site, url, None) for url in site.template.starts if url not in found.starts]
        fetched = ((url, site.route(url)) for url in found.fetched if url not in found.starts)
        sampled = [link_to(url, route) for url, route in fetched if route and (scope is None or route.series in scope)]
        install = site.base.partition("://")[2].removeprefix("www.") if site.template.is_engine else ""
        name = "\n".join([site.template.name, install, *sorted(scope or ())])
        await self.open_frontier(
            self._parser(found, scope), name, self.report.start_url, starts, found.fetched, sampled
        )
        parser, is_revisit = self.parser, not self.frontier.source.is_new
        parser.since = self.options.since
        if site.template.learned:
            parser.endpoint_rules = self.explorer.rules.bind(site)
            self.explorer.save()
        # A forum's lists tell of every reply, and an engine's lead to every post. Other sites' do not.
        if scope is None and site.kind != "forum" and (parser.since or is_revisit or not site.template.is_engine):
            parser.sitemaps, parser.wants_news = (
                self.requests.sitemaps(found.starts[0]),
                bool(parser.since or is_revisit),
            )

    def _parser(self, found: DiscoveredSite, scope: set[str] | None) -> PageParser:
        if (rules := found.open_rules()) is None:
            return PageParser(found.site, scope)
        from webie.crawl.open_parsing import OpenPageParser

        return OpenPageParser(rules, scope, found.starts, found.sampled_pages(), self._hand_in)

    def _hand_in(self, response: Response) -> None:
        self._answers[response.url] = spooled(response)

    async def open_frontier(
        self,
        parser: PageParser,
        name: str,
        start_url: str,
        starts: list[Link],
        fetched: dict[str, Spooled[Response]],
        sampled: Sequence[Link] = (),
    ) -> None:
        """`name` identifies the frontier in the store. `fetched` are answers that need not be asked for again."""
        site, options, write = parser.site, self.options, self.writer.write
        if await write(partial(last_finish, site=self.report.site)) == utc_now():
            await next_second()
        about = {"site": self.report.site, "start_url": start_url, "template": site.template.name, "base": site.base}
        limits: dict[str, Any] = {"since": options.since, "full": options.full, "reread": options.reread}
        source = await write(partial(open_source, name=name, about=about, place=site.place, **limits))
        self.report.site = source.site
        await write(partial(mark_stale, source=source, layouts=layout_keys(site), is_learned=False))
        if sampled:
            starts = starts + await write(partial(without_pruned, source=source, links=sampled))
        self._prefetched = {link.page_key: fetched[link.url] for link in reversed(starts) if link.url in fetched}
        started = {link.url for link in starts}
        self._answers = {url: response for url, response in fetched.items() if url not in started}
        self.parser, parser.repairer.is_first_visit = parser, source.is_new
        self.frontier = self.frontier_class(source, parser, self.report, options, self.writer, self.on_change)
        self.frontier.spend(len(fetched))
        self.frontier.prefetched = set(self._prefetched)
        self.frontier.enqueue(await write(partial(make_starts_due, source=source, starts=starts)))

    @property
    def _earlier_cause(self) -> Cause | None:
        return self._earlier.cause if self._earlier and self._earlier.state == "failing" else None

    async def crawl(self) -> None:
        frontier, status, report, write = self.frontier, self.frontier.status, self.report, self.writer.write
        source, self._earlier = frontier.source, await write(partial(stored_health, start_url=report.start_url))
        await self._drain()
        if report.is_complete and (status.has_recovered or (self._earlier_cause and report.posts)):
            await write(partial(make_failed_due, source=source))
            await self._drain()
        if report.is_complete and self.options.full:
            await write(partial(make_unread_due, source=source))
            await self._drain()
        await self._recover_slidden_posts()
        for _ in range(2):  # what the first round learns, the second applies to the pages before it
            await self._reread_stale()
            if not await self._finish_learning():
                break
        report.warnings += self.parser.repairer.checks.warnings()
        report.checked |= self.parser.repairer.checks.codes
        if failure := frontier.ended_by:
            report.fail(failure.cause, f"{failure.detail}; the rest stays due")
            return
        gaps = status.unread_lists and await write(partial(gaps_in_lists, source=source, absent=status.unread_lists))
        if (vanished := status.vanished_lists) or gaps:
            await write(partial(mark_failed, source=source, doubted=vanished + gaps, cause="vanished"))
        dead = await write(partial(judge_dead_links, source=source, listed=status.listed, arrived=status.arrived))
        status.count_as_failed(len(vanished) + dead)
        if report.is_complete:
            report.gone = await write(partial(close_source, source=source))
        await self.conclude()

    async def _drain(self) -> None:
        """Crawl what is due, and settle the doubts that its answers raise."""
        while True:
            await self.frontier.drain()
            notice = await settle_doubts(self.frontier, self.requests, self.writer)
            if not self.frontier.release_suspects(notice):
                return

    async def _recover_slidden_posts(self) -> None:
        """Read short threads again, a few at a time, for as long as that finds posts. The next visit may do it."""
        report, frontier, write = self.report, self.frontier, self.writer.write
        if not (turned := frontier.status.turned):
            return
        for some in chunks(await write(partial(slidden_pages, source=frontier.source, series=turned)), _SHORT_THREADS):
            found = report.new
            await write(partial(make_pages_due, threads=some))
            if report.is_complete:
                await self._drain()
            if report.new == found:
                return

    async def _finish_learning(self) -> bool:
        """Says whether the parse template has changed since the last call."""
        repairer, site = self.parser.repairer, self.parser.site
        repairer.finish()
        has_saved, repairer.has_saved = repairer.has_saved, False
        if has_saved and (saved := load_library(self.options.shipped_templates).site(site.template.name, site.base)):
            marking = partial(mark_stale, source=self.frontier.source, layouts=layout_keys(saved), is_learned=True)
            await self.writer.write(marking)
        return has_saved

    async def _reread_stale(self) -> None:
        take = partial(take_stale_pages, source=self.frontier.source, limit=_STALE_PAGES)
        while self.report.is_complete and (stale := await self.writer.write(take)):
            await self._use_archive(stale)
            await self._drain()

    async def _use_archive(self, stale: list[PageState]) -> None:
        """Answer these pages from the archive, where it has them as they were last read."""
        if (folder := self.requests.archive) is None:
            return
        from webie.ingest.citing import find_copies

        pages = {page.url: page for page in stale if not page.context}
        copies = find_copies(sorted(filter(is_warc, folder.rglob("*"))), *pages)
        for copy in await asyncio.to_thread(list[Capture], copies):
            if (page := pages.get(copy.url or "")) and page.fetched_at and copy.fetched_at >= page.fetched_at:
                headers = {"Content-Type": copy.content_type or "text/html"}
                self._prefetched[page.page_key] = spooled(Response(page.url, 200, headers, copy.body, ["rendered"]))
                self._archived_at[page.page_key] = copy.fetched_at
                self.frontier.prefetched.add(page.page_key)

    async def conclude(self) -> None:
        """Fill in the report of a visit that was not ended by an error."""
        report, limit, write = self.report, self.options.max_pages, self.writer.write
        source, status = self.frontier.source, self.frontier.status
        has_new_posts = report.new > 0 or (source.is_new and status.with_posts > 0)  # if all before the date limit
        status.conclude(
            await write(partial(missing_pages, source=source, has_new_posts=has_new_posts)),
            has_posts=await write(lambda db: has_posts(db, host_label(report.site)) or has_held_posts(db, source)),
            has_fitted=await write(partial(has_fitted, site=report.site)),
            earlier=self._earlier_cause,
        )
        if report.is_complete and (source.is_new or self.options.full) and not self.options.since:
            self.parser.audit.compare_reply_counts()
        earlier = self._earlier.warnings if self._earlier else []
        self.explorer.save()
        report.warnings += await self.explorer.confirmed(self.parser.audit.warnings())
        report.checked |= self.parser.audit.checked - self.parser.audit.unmended(self.parser.site, earlier)
        if limit and not (report.is_complete or report.detail):
            report.detail = "the limit of pages was reached, and the same command goes on from here"
        if limit and is_provisional(self.parser.site) and not report.cause:
            advice = "its rules come from too small a sample; run it with a higher limit of pages, or none"
            report.detail = "; ".join(filter(None, (report.detail, advice)))

    def request_for(self, page: PendingPage) -> Request | None:
        try:
            request = self.requests.for_page(page.state, page.route, if_changed=not self.options.full)
        except ValueError:
            self.frontier.page_failed(page.state, FetchFailure("no-content", "not a usable URL", is_gone=True))
            return None
        kept = self._prefetched.pop(page.state.page_key, None) or self._answers.pop(page.state.url, None)
        kept = kept or self.explorer.answers.pop(Call(page.state.url, page.route.body), None)
        if kept and (response := kept.get()) and (not page.route.render or "rendered" in response.flags):
            request.meta[ANSWER] = response.replace(request=None)
            request.meta[ARCHIVED_AT] = self._archived_at.pop(page.state.page_key, None)
        return request

    async def read(self, item: PageItem) -> None:
        """Fetch the frames, files or data that a page lacks, and then read it."""
        parser = self.parser
        html = item.html = None if item.route.role == "feed" else parser.parse(item)
        may_lack = not (item.needs_no_parts or item.state.context)
        if html and may_lack and (lacking := self.explorer.lacking(html, item.route, parser.site)):
            if (done := await self.requests.unless_closing(lacking)) is None:
                self.frontier.page_postponed(item.state)
                return
            item.html, failure = done
            if failure and not item.state.failures:  # the second time, the page is stored without it
                self.frontier.page_failed(item.state, failure)
                return
        parser.read(item)
        if item.html and item.route.role == "content" and not (item.posts or item.is_postless or item.state.context):
            item.blank_key = blank_key(item.html)

    def download_failed(self, page: PendingPage, error: BaseException | None, *, was_tried: bool) -> None:
        failure = FetchFailure.of_error(error)
        is_site_down = failure.down_host in (host_of(self.report.start_url), host_of(self.parser.site.base))
        if is_site_down:
            self.frontier.ended_by = failure
        # Pages that were tried count as failed, or a few broken ones could end every visit at the same place.
        if isinstance(error, WithdrawnError) or (is_site_down and (failure.cause == "blocked" or not was_tried)):
            self.frontier.page_postponed(page.state)
        else:
            self.frontier.page_failed(page.state, failure)


def _start_link(site: Site, url: str, response: Spooled[Response] | None) -> Link:
    route = feed_route(url) if response and is_feed(response.get().body) else site.route(url)
    return link_to(url, route or Route("list", url, url))


def _is_sheet(link: Link, response: Spooled[Response] | None) -> bool:
    return bool(link.route.role == "list" and response and issue_date(link.url) and is_sheet(html_of(response.get())))


def _is_front(site: Site, link: Link) -> bool:
    """A visit that starts at the front page takes in the whole site; one at a board or a thread keeps to that."""
    route = site.route(link.url)
    return route is None or link.route.role == "feed" or is_front(site, route)
