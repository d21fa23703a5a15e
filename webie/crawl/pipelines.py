"""The item pipelines. A user's own go between them, to see or change `item.posts` before they are stored."""

from typing import Self, TypeVar

from scrapy.crawler import Crawler

from webie.crawl.items import PageItem
from webie.crawl.spiders.site import SiteSpider

T = TypeVar("T")


class ExtractPipeline:
    """Applies the parse template, or the template-free extractors, and gates the page's links."""

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            item.run.reader.read(item)
            item.body = b""
        return item


class StorePipeline:
    """Hands pages to the store, which takes them in batches and keeps each post once."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem):
            item.run.take(item)
            item.is_taken = True
        return item

    async def close_spider(self) -> None:
        if isinstance(self._crawler.spider, SiteSpider):
            await self._crawler.spider.finish()
