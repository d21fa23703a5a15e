"""Faults that can be put back, each by switching off the part that prevents it."""

from datetime import timedelta
from functools import partial
from unittest.mock import AsyncMock, patch

FAULTS = {
    "404-spell-is-deletion": lambda: patch("webie.crawl.canary.is_outage", AsyncMock(return_value=False)),
    "notice-is-a-post": partial(patch, "webie.crawl.frontier.outages.NoticeDetector.is_suspect", lambda *_: False),
    "failures-are-not-counted": partial(patch, "webie.crawl.visit.missing_pages", lambda *_, **__: []),
    "walk-is-not-repeated": partial(patch, "webie.store.crawl.recrawl.RecrawlPlanner._last_read", lambda *_: None),
    "old-threads-are-left": partial(patch, "webie.store.crawl.recrawl._REST_FOR_EACH_PAGE", timedelta(days=9999)),
    "template-mends-nothing": partial(patch, "webie.crawl.visit.mark_stale", lambda *_, **__: None),
    "gone-is-final": partial(patch, "webie.store.crawl.frontier.NOT_FOUND", "never"),
}
