"""The spiders: `scrapy crawl site -a url=URL`, and `news`, `forum` and `blog`, which say what an unknown site is."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Any, ClassVar, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from twisted.python.failure import Failure

from webie.config import default_zone
from webie.crawl.coordinator import CrawlCoordinator, next_second
from webie.crawl.feeds import export_feeds, keep_pages_out_of_feeds
from webie.crawl.items import PageItem
from webie.crawl.options import Options
from webie.crawl.requests import FetchFailure
from webie.crawl.summary import Outcome
from webie.crawl.targets import Target, find_targets
from webie.errors import InputError, WebieError
from webie.model import SiteKind
from webie.store import Store, open_store
from webie.templates import load_library
from webie.text.times import parse_since

logger = logging.getLogger("webie")
_SITES_AT_ONCE = 250


class SiteSpider(Spider):
    """Crawls sites of any kind, as far as their URL templates allow."""

    name = "site"
    kind: ClassVar[SiteKind | None] = None
    takes: ClassVar[tuple[str, ...]] = ("url", "site", "file", "since", "max_pages", "full", "no_templates")

    def __init__(self, targets: list[Target] | None = None, options: Options | None = None, **arguments: str) -> None:
        """Programs give `targets` and `options`; the command line gives the rest, as text."""
        super().__init__()
        self.outcome = Outcome()
        self.session: CrawlCoordinator | None = None
        self._targets, self._options = targets, options
        self._arguments = {name: value for name, value in arguments.items() if not name.startswith("_")}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        keep_pages_out_of_feeds(crawler.settings)
        crawler.signals.connect(spider._item_dropped, signals.item_dropped)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        if self.settings.getdict("FEEDS"):  # they take the posts seen since the start
            await next_second()
        try:
            await self.work()
        except WebieError as error:
            self.outcome.error = str(error)
        except Exception:
            logger.exception("The crawl failed")
            self.outcome.error = "webie itself is at fault. Please report the lines above."
        self.outcome.is_interrupted = False
        if not self.outcome.ok:
            raise CloseSpider("failed", error=True)
        return
        yield

    async def work(self) -> None:
        options = self._options or self._read_options()
        library = load_library(options.shipped_templates)
        targets = self._targets or find_targets(self._given(), library)
        session, room = self.open_session(), asyncio.Semaphore(_SITES_AT_ONCE)

        async def visit(target: Target) -> None:
            async with room:
                if report := await session.visit(target, library, options):
                    self.outcome.reports.append(report)

        await self.while_storing(asyncio.gather(*map(visit, targets)))

    def open_session(self) -> CrawlCoordinator:
        # What is loaded by now stays; looking through it for garbage again and again costs a tenth of a crawl.
        gc.freeze()
        gc.set_threshold(20_000)
        self.session = self.make_session(open_store(self.settings.get("WEBIE_DB")))
        return self.session

    def make_session(self, store: Store) -> CrawlCoordinator:
        return CrawlCoordinator(self.crawler, store)

    async def while_storing(self, work: "asyncio.Future[Any]") -> None:
        """Wait for `work`, or raise as soon as the store fails."""
        assert self.session
        work.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.wait([work, self.session.storing], return_when=asyncio.FIRST_COMPLETED)
        (self.session.storing if self.session.storing.done() else work).result()

    async def finish(self) -> None:
        if session := self.session:
            unfinished = list(session.under_way)
            await session.close()
            self.outcome.reports += [report for report in unfinished if report not in self.outcome.reports]
            if error := session.storing.exception():
                self.outcome.error = str(error)
            else:
                await export_feeds(self.crawler, session.store, self.outcome.reports, session.started)
            session.store.close()
        if self._targets is None:
            logger.log(logging.INFO if self.outcome.ok else logging.ERROR, "%s", self.outcome.summary())

    def _given(self) -> list[str]:
        if given := [self._arguments[name] for name in ("url", "site", "file") if name in self._arguments]:
            return given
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

    def _item_dropped(self, item: object) -> None:
        """A user's pipeline wants none of this page's posts."""
        if isinstance(item, PageItem) and not item.is_taken:
            item.posts, item.records, item.is_postless = [], [], True
            item.run.take(item)

    def _item_failed(self, item: object, failure: Failure) -> None:
        if isinstance(item, PageItem) and not item.is_taken:
            item.run.miss(item.state, FetchFailure("no-content", f"it could not be read: {failure.getErrorMessage()}"))


class NewsSpider(SiteSpider):
    name = kind = "news"


class ForumSpider(SiteSpider):
    name = kind = "forum"


class BlogSpider(SiteSpider):
    name = kind = "blog"
