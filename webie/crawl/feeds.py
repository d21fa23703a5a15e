"""Scrapy's `-o FILE`: one row for each post that the crawl saw.

The rows come from the store when the crawl ends, since only there is a post that several pages showed one post.
"""

from contextlib import ExitStack
from datetime import datetime
from io import BytesIO
from typing import IO, Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter
from scrapy.settings import BaseSettings

from webie.sheets import row_writer
from webie.store import Store
from webie.store.crawl.health import RunReport
from webie.store.export import POST_COLUMNS, post_record
from webie.store.queries import posts_seen_since


def keep_pages_out_of_feeds(settings: BaseSettings) -> None:
    feeds = {uri: {"item_classes": [dict], **options} for uri, options in settings.getdict("FEEDS").items()}
    settings.set("FEEDS", feeds, "cmdline")


async def export_feeds(crawler: Crawler, store: Store, reports: list[RunReport], since: datetime) -> None:
    if not crawler.settings.getdict("FEEDS"):
        return
    for row in posts_seen_since(store, {report.site for report in reports}, since):
        await crawler.signals.send_catch_log_async(
            signals.item_scraped, item=post_record(row), response=None, spider=crawler.spider
        )


class CsvExporter(BaseItemExporter):
    """Writes what `webie export` writes, which Excel opens correctly."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._open = ExitStack()
        self._columns = list(self.fields_to_export or POST_COLUMNS)
        self._file, self._line = file, BytesIO()
        self._write = self._open.enter_context(row_writer(self._line, "csv", self._columns))
        header = self._take_line()
        if not (file.seekable() and file.tell()):  # a file that is appended to has its header
            file.write(header)

    def _take_line(self) -> bytes:
        line = self._line.getvalue()
        self._line.seek(0)
        self._line.truncate()
        return line

    def export_item(self, item: dict[str, Any]) -> None:
        self._write([item.get(name) for name in self._columns])
        self._file.write(self._take_line())

    def finish_exporting(self) -> None:
        self._open.close()
