"""The item pipelines. A user's own go between them, to see or change `item.posts` before they are stored."""

from typing import Self, TypeVar

from scrapy.crawler import Crawler

from webie.crawl.coordinator import CrawlCoordinator, coordinator_of
from webie.crawl.failures import FetchFailure
from webie.crawl.items import PageItem
from webie.crawl.requests import origin_of
from webie.errors import InputError
from webie.store.crawl.labels import host_label
from webie.store.crawl.stale import UNFITTED
from webie.store.posts.writer import PagePosts

T = TypeVar("T")


class PagePipeline:
    """A pipeline for webie's spiders. With any other spider it is switched off."""

    def __init__(self, coordinator: CrawlCoordinator) -> None:
        self.coordinator = coordinator

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(coordinator_of(crawler))


class ExtractPipeline(PagePipeline):
    """Fills in a page's posts and links, by its site's parse template or else by the template-free extractors."""

    async def process_item(self, item: T) -> T:
        if isinstance(item, PageItem) and (visit := self.coordinator.visits.get(item.visit_id)):
            try:
                await visit.read(item)
            except InputError as error:  # such as a page past a limit: its sentence is enough, with no traceback
                visit.frontier.page_failed(item.state, FetchFailure.unreadable(str(error)))
            item.body, item.html = b"", None
        return item


class StorePipeline(PagePipeline):
    """Queues a page's posts, links and new state for one transaction. The store keeps each post once."""

    def process_item(self, item: T) -> T:
        if isinstance(item, PageItem) and (visit := self.coordinator.visits.get(item.visit_id)):
            route, state = item.route, item.state
            for post in item.posts:
                if post.kind != "reply" and post.reply_count is None:
                    post.reply_count = state.reply_count  # as its list's row gave it
            posts = PagePosts(
                origin_of(state) or item.url,
                item.posts,
                item.fetched_at,
                folder=visit.parser.folder,
                site=label if (label := visit.report.site) != host_label(label) else None,
                thread=route.thread or route.series,
                identity=route.identity,
                number=route.page,
                doubtful=item.drift is not None,
                is_reread=state.is_stale or state.layout_key not in (None, item.layout_key or UNFITTED),
                corrects=state.is_stale and item.layout_key is not None and item.drift is None,
            )
            visit.frontier.page_done(item, posts)
        return item


class ScratchStorePipeline(StorePipeline):
    """Stands in when StorePipeline is off: the frontier and `-o` then use a store that is deleted at the end."""

    def open_spider(self) -> None:
        self.coordinator.keeps_posts = False
