"""The Scrapy add-on that installs webie's components, so that a project's own settings cannot drop one by accident."""

import os
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from webie import config
from webie.crawl._compat import QuietSignals, use_bundled_suffix_list
from webie.crawl.pipelines import ScratchStorePipeline, StorePipeline
from webie.crawl.settings import ITEM_PIPELINES

_LAST = 10_000
# The scheduler and the download handler do the work of these, or webie's spiders have no use for it.
_UNUSED_DOWNLOADER_MIDDLEWARES = (
    "offsite.OffsiteMiddleware",
    "robotstxt.RobotsTxtMiddleware",
    "uriuserinfo.UriUserInfoMiddleware",
    "httpauth.HttpAuthMiddleware",
    "downloadtimeout.DownloadTimeoutMiddleware",
    "defaultheaders.DefaultHeadersMiddleware",
    "useragent.UserAgentMiddleware",
    "redirect.MetaRefreshMiddleware",
    "redirect.RedirectMiddleware",
    "cookies.CookiesMiddleware",
    "httpproxy.HttpProxyMiddleware",
    "stats.DownloaderStats",
)
_UNUSED_SPIDER_MIDDLEWARES = (
    "start.StartSpiderMiddleware",
    "httperror.HttpErrorMiddleware",
    "referer.RefererMiddleware",
    "urllength.UrlLengthMiddleware",
    "depth.DepthMiddleware",
    "metacopy.MetaCopyDetectionMiddleware",
    "stickymeta.StickyMetaParamsMiddleware",
)
_COMPONENTS: dict[str, dict[str, int | None]] = {
    "ITEM_PIPELINES": {**ITEM_PIPELINES},
    "DOWNLOADER_MIDDLEWARES": {
        **{f"scrapy.downloadermiddlewares.{name}": None for name in _UNUSED_DOWNLOADER_MIDDLEWARES},
        "webie.crawl.download.middlewares.MetaRefreshMiddleware": 580,
        "webie.crawl.download.middlewares.RedirectMiddleware": 600,
        "webie.crawl.download.middlewares.CookiesMiddleware": 700,
        "webie.crawl.download.middlewares.ProxyMiddleware": 750,
        "webie.crawl.download.middlewares.PolitenessMiddleware": 950,
    },
    "SPIDER_MIDDLEWARES": {f"scrapy.spidermiddlewares.{name}": None for name in _UNUSED_SPIDER_MIDDLEWARES},
    "EXTENSIONS": {
        "webie.crawl.coordinator.CrawlCoordinator": 0,
        "scrapy.extensions.feedexport.FeedExporter": None,
        "webie.crawl.feeds.PostFeedExporter": 0,
    },
}
_ENTRIES: dict[str, dict[str, str | None]] = {
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(["http", "https"], "webie.crawl.download.handler.GuardedHandler"),
        **dict.fromkeys(["file", "ftp", "s3", "data"]),
    },
    "DOWNLOAD_HANDLERS_BY_NAME": {"browser": "webie.crawl.download.browser.BrowserHandler"},
    "FEED_EXPORTERS": {"csv": "webie.crawl.feeds.CsvExporter"},
}


class Addon:
    """Adds each entry that the settings do not mention. One that they set to None stays off."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.signals = QuietSignals(crawler)
        return cls()

    def update_settings(self, settings: Settings) -> None:
        for name, components in _COMPONENTS.items():
            for path, priority in components.items():
                settings.setdefault_in_component_priority_dict(name, load_object(path), priority)
        for name, entries in _ENTRIES.items():
            settings.set(name, entries | settings.getdict(name), settings.getpriority(name) or 0)
        if StorePipeline not in map(load_object, settings.get_component_priority_dict_with_base("ITEM_PIPELINES")):
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", ScratchStorePipeline, _LAST)
        settings.set("SCHEDULER", "webie.crawl.download.scheduler.PoliteScheduler", "addon")
        settings.set("DOWNLOADER", "webie.crawl.download.scheduler.GatheringDownloader", "addon")
        settings.set("CONCURRENT_ITEMS", 1, "addon")  # a page gives one
        settings.set("HTTPERROR_ALLOW_ALL", True, "addon")
        settings.set("DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS", True, "addon")
        for name in config.PATH_SETTINGS:  # where Scrapy itself has read the settings module
            if value := settings.get(name):
                settings.set(name, config.anchored(name, value, config.project_folder()), "project")
        # The environment comes before the project, as for every command; only `-s` comes before both.
        settings.setdict(
            {name: text for name, text in os.environ.items() if name.startswith("WEBIE_") and text}, "spider"
        )
        use_bundled_suffix_list()
