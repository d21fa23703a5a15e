"""Scrapy's `-o FILE`: one row for each post that the crawl saw.

The rows come from the store when the crawl ends, since only there is a post that several pages showed one post.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from io import BytesIO
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.exporters import BaseItemExporter
from scrapy.extensions.feedexport import FeedExporter

from webie.crawl.coordinator import coordinator_of
from webie.crawl.items import PageItem
from webie.sheets import row_writer
from webie.store.crawl.labels import host_label
from webie.store.export import POST_COLUMNS, post_record
from webie.store.queries import posts_seen_since


class PostFeedExporter(FeedExporter):
    """Exports posts in place of pages. Any other item is exported as usual."""

    async def item_scraped(self, item: Any, spider: Spider) -> None:
        if not isinstance(item, PageItem):
            await super().item_scraped(item, spider)

    async def close_spider(self, spider: Spider) -> None:
        coordinator = coordinator_of(self.crawler)
        await coordinator.close()
        if coordinator.has_stored:
            sites = {host_label(report.site) for report in coordinator.outcome.reports}
            for row in posts_seen_since(coordinator.store, sites, coordinator.started):
                await super().item_scraped(post_record(row), spider)
        await super().close_spider(spider)


class CsvExporter(BaseItemExporter):
    """Writes what `webie export` writes, which Excel opens correctly."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._open = ExitStack()
        self._file, self._line = file, BytesIO()
        self._columns: list[str] = []

    def _write_header(self, columns: Iterable[str]) -> None:
        self._columns = list(self.fields_to_export or columns)
        self._write = self._open.enter_context(row_writer(self._line, "csv", self._columns))
        header = self._take_line()
        if not (self._file.seekable() and self._file.tell()):  # a file that is appended to has its header
            self._file.write(header)

    def _take_line(self) -> bytes:
        line = self._line.getvalue()
        self._line.seek(0)
        self._line.truncate()
        return line

    def export_item(self, item: Any) -> None:
        fields = ItemAdapter(item)
        if not self._columns:
            self._write_header(fields)
        self._write([fields.get(name) for name in self._columns])
        self._file.write(self._take_line())

    def finish_exporting(self) -> None:
        if not self._columns:
            self._write_header(POST_COLUMNS)
        self._open.close()
