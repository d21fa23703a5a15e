"""Keeping fetched pages as WARC, in the folder that WEBIE_ARCHIVE names."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from webie.crawl.coordinator import CrawlCoordinator, coordinator_of
from webie.crawl.failures import FetchFailure
from webie.crawl.items import PageItem
from webie.crawl.requests import origin_of
from webie.ingest.capture import Capture, Context

T = TypeVar("T")


class ArchivePipeline:
    """A page goes on only once it is written, so the store never holds a post that the archive lacks."""

    def __init__(self, coordinator: CrawlCoordinator, folder: Path) -> None:
        from webie.ingest.warc_writer import ArchiveWriter

        self._coordinator, self._folder = coordinator, folder
        self._writer = ArchiveWriter(folder)
        self._thread = ThreadPoolExecutor(1, "webie-archive")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if folder := crawler.settings.get("WEBIE_ARCHIVE"):
            return cls(coordinator_of(crawler), Path(folder).expanduser())
        raise NotConfigured

    async def process_item(self, item: T) -> T:
        if isinstance(item, PageItem) and item.route.role == "content" and not item.is_archived:
            await self._keep(item)
        return item

    async def _keep(self, item: PageItem) -> None:
        visit = self._coordinator.visits[item.visit_id]
        site, origin = visit.parser.site, origin_of(item.state)
        context = Context(site.template.name, site.base, item.route, origin)
        capture = Capture(item.url, item.body, item.headers.get("content-type"), item.fetched_at, context=context)
        write = partial(self._write, capture, item.headers, item.route.render)
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, write)
        except OSError as error:
            why = f"the archive {self._folder} cannot be written ({error.strerror})"
            visit.frontier.page_failed(item.state, FetchFailure("store", why))
            raise DropItem("not archived", log_level="DEBUG") from None

    def _write(self, capture: Capture, headers: dict[str, str], rendered: bool) -> None:
        try:
            self._writer.write(capture, headers, rendered=rendered)
        except OSError:
            with suppress(OSError):  # a later page begins a new file
                self._writer.close()
            raise

    def close_spider(self) -> None:
        self._thread.shutdown()
        self._writer.close()
