"""The spiders: `scrapy crawl site -a url=URL`, and `news`, `forum` and `blog`, which say what an unknown site is."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from typing import Any, ClassVar

from scrapy import Request, Spider, signals
from scrapy.exceptions import CloseSpider
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from twisted.python.failure import Failure

from webie.config import default_zone
from webie.crawl.coordinator import SITES_AT_ONCE, CrawlCoordinator, coordinator_of
from webie.crawl.failures import FetchFailure
from webie.crawl.items import PageItem
from webie.crawl.options import Options
from webie.crawl.requests import headers_of, html_of, is_page
from webie.crawl.spiders.base import AddonSpider
from webie.crawl.summary import Outcome
from webie.crawl.targets import Target, find_targets
from webie.crawl.visit import ARCHIVED_AT, SiteVisit, next_second
from webie.errors import InputError, WebieError
from webie.extraction import read_page
from webie.model import Post, SiteKind
from webie.store.schema import utc_now
from webie.templates import Library, load_library
from webie.text.times import parse_since

logger = logging.getLogger("webie")


class SiteSpider(AddonSpider):
    """Crawls sites of any kind, as far as their URL templates allow."""

    name = "site"
    kind: ClassVar[SiteKind | None] = None
    takes: ClassVar[tuple[str, ...]] = ("url", "site", "file", "since", "max_pages", "full", "no_templates")
    default_site: ClassVar[str | None] = None  # what to crawl if no argument says
    visit_class: type[SiteVisit] = SiteVisit

    def __init__(self, targets: list[Target] | None = None, options: Options | None = None, **arguments: str) -> None:
        """Programs give `targets` and `options`; the command line gives the rest, as text."""
        super().__init__()
        self._targets, self._options = targets, options
        self._arguments = {name: value for name, value in arguments.items() if not name.startswith("_")}

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        """`scrapy parse URL` uses the spider `site`, unless one of the user's own claims the URL."""
        return cls is SiteSpider and not any(other.handles_request(request) for other in _other_spiders(Spider))

    @cached_property
    def coordinator(self) -> CrawlCoordinator:
        return coordinator_of(self.crawler)

    @property
    def outcome(self) -> Outcome:
        return self.coordinator.outcome

    async def start(self) -> AsyncIterator[Request]:
        """The requests of all sites, as their frontiers give them out. The store decides which links are due."""
        try:
            self.prepare()
            if self.settings.getdict("FEEDS"):  # they take the posts seen since the start
                await next_second()
            if stats := self.crawler.get_extension(CoreStats):  # it counts pages, with a task for each
                self.crawler.signals.disconnect(stats.item_scraped, signals.item_scraped)
            self.coordinator.open()
            async for request in self.coordinator.requests(self.visit_sites(), self.download_failed):
                yield request
        except WebieError as error:
            self.outcome.error = str(error)
        except Exception:
            logger.exception("The crawl failed")
            self.outcome.error = "webie itself is at fault. Please report the lines above."
        self.outcome.is_interrupted = False
        if not self.outcome.ok:
            raise CloseSpider("failed", error=True)

    def prepare(self) -> None:
        """Read the arguments and the templates. Raises InputError before the store is touched."""
        self.options = self._options or self._read_options()
        self.library: Library = load_library(self.options.shipped_templates)
        self.targets = find_targets(self._given(), self.library) if self._targets is None else self._targets

    async def visit_sites(self) -> None:
        room = asyncio.Semaphore(SITES_AT_ONCE)

        async def visit(target: Target) -> None:
            async with room:
                if report := await self.coordinator.visit(target, self.library, self.options, self.visit_class):
                    self.outcome.reports.append(report)

        await asyncio.gather(*(self.coordinator.spawn(visit(target)) for target in self.targets))

    def parse(self, response: Response, **_: Any) -> Iterator[PageItem | Post | Request]:
        """One PageItem for a page of the frontier. Under `scrapy parse`, which has none: the posts and the links."""
        if not self.coordinator.is_open:
            yield from self._parse_alone(response)
        elif response.request and (pending := self.coordinator.pending(response.request)):
            visit, page = pending
            if response.status == HTTPStatus.NOT_MODIFIED:
                visit.frontier.page_unchanged(page.state)
            elif not is_page(response):
                visit.frontier.page_failed(page.state, FetchFailure.of_status(response.status))
            elif isinstance(route := visit.parser.route_of_answer(response, page.state, page.route), FetchFailure):
                visit.frontier.page_failed(page.state, route)
            else:
                archived_at = response.meta.get(ARCHIVED_AT)
                headers, time = headers_of(response), archived_at or utc_now()
                page.item = PageItem(
                    visit.id, page.state, response.url, route, response.body, headers, time, bool(archived_at)
                )
                yield page.item

    def _parse_alone(self, response: Response) -> Iterator[Post | Request]:
        html = html_of(response)
        site = load_library(self._read_options().shipped_templates).site_for_page(html)
        route = site.route(response.url) if site else None
        yield from read_page(html, now=utc_now(), site=site, route=route, kind=self.kind).posts
        for url, _ in site.links(html) if site else ():
            yield Request(url)

    def download_failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if pending := self.coordinator.pending(request):
            visit, page = pending
            visit.download_failed(page, failure.value, was_tried="retry_times" in request.meta)

    async def closed(self, reason: str) -> None:
        await self.coordinator.close()
        outcome = self.outcome
        if self.coordinator.is_open:
            stats = self.crawler.stats
            for count in ("pages", "failed", "new", "updated", "duplicate", "gone"):
                stats.set_value(f"webie/{count}", outcome.total(count))
            # An item is a page, but what is scraped, and what `-o` writes, is posts.
            stats.set_value("item_scraped_count", outcome.total("posts"))
        if self._targets is None and (self.coordinator.is_open or outcome.error):
            logger.log(logging.INFO if outcome.ok else logging.ERROR, "%s", outcome.summary())

    def _given(self) -> list[str]:
        if given := [self._arguments[name] for name in ("url", "site", "file") if name in self._arguments]:
            return given
        if self.default_site:
            return [self.default_site]
        raise InputError(f"Say what to crawl: scrapy crawl {self.name} -a url=URL, -a site=NAME or -a file=FILE.")

    def _read_options(self) -> Options:
        given = self._arguments
        if unknown := sorted(given.keys() - set(self.takes)):
            raise InputError(f"-a {unknown[0]} is not known. The arguments are {', '.join(self.takes)}.")
        budget = given.get("max_pages")
        if budget is not None and not (budget.isdecimal() and int(budget)):
            raise InputError(f"-a max_pages={budget} is not a number of pages.")
        now = datetime.now(UTC).astimezone(default_zone())
        return Options(
            kind=self.kind,
            since=parse_since(given["since"], now) if "since" in given else None,
            max_pages=int(budget) if budget else None,
            full=self._is_set("full"),
            shipped_templates=not self._is_set("no_templates"),
        )

    def _is_set(self, name: str) -> bool:
        value = self._arguments.get(name, "0").lower()
        if value not in ("1", "true", "yes", "0", "false", "no"):
            raise InputError(f"-a {name}={value} must be 1 or 0.")
        return value in ("1", "true", "yes")


def _other_spiders(base: type[Spider]) -> Iterator[type[Spider]]:
    for spider in base.__subclasses__():
        if getattr(spider, "name", None) and spider is not SiteSpider:
            yield spider
        yield from _other_spiders(spider)


class NewsSpider(SiteSpider):
    """Takes sites that have no template for news sites."""

    name = kind = "news"


class ForumSpider(SiteSpider):
    """Takes sites that have no template for forums."""

    name = kind = "forum"


class BlogSpider(SiteSpider):
    """Takes sites that have no template for blogs."""

    name = kind = "blog"
