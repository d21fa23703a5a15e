"""Scrapy's settings for webie. A project's own settings module starts with `from webie.crawl.settings import *`.

These are plain values. webie's spiders get their components from `webie.crawl.addon`.
"""

from importlib.util import find_spec

from webie import __version__
from webie.config import MAX_PAGE_BYTES

BOT_NAME = "webie"
SPIDER_MODULES = ["webie.crawl.spiders"]
SPIDER_LOADER_CLASS = "webie.crawl.spiders.loader.SiteSpiderLoader"
ITEM_PIPELINES = {
    "webie.crawl.archive.ArchivePipeline": 200,
    "webie.crawl.pipelines.ExtractPipeline": 300,
    "webie.crawl.pipelines.StorePipeline": 800,
}
DOWNLOADER_MIDDLEWARES: dict[str, int | None] = {}
SPIDER_MIDDLEWARES: dict[str, int | None] = {}
FEED_EXPORTERS: dict[str, str | None] = {}
FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"

# Politeness. The scheduler applies these to each host; with a delay, a host gets one request at a time.
USER_AGENT = f"Mozilla/5.0 (compatible; webie/{__version__})"
ROBOTSTXT_USER_AGENT = "webie"
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 4
RETRY_TIMES = 6
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the summary tells
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,*;q=0.5",
    "Accept-Encoding": "gzip",
}

# Safety.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES
DOWNLOAD_TIMEOUT = 45
REDIRECT_MAX_TIMES = 10
METAREFRESH_MAXDELAY = 5  # a longer wait is a page that reloads itself, not a redirect
DOWNLOAD_HANDLERS = dict.fromkeys(["http", "https"], "webie.crawl.download.handler.GuardedHandler")

# Speed: asyncio with no Twisted reactor.
TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop" if find_spec("uvloop") else None
RESPONSE_MAX_ACTIVE_SIZE = 100_000_000
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_LEVELS = {"alembic": "WARNING", "scrapy": "WARNING", "scrapy.statscollectors": "INFO"}
