"""Every table of the store. A change here needs a migration in `store/migrations/versions`."""

from webie.store.schema import events, knowledge, opinion, topics
from webie.store.schema.base import metadata, utc_now
from webie.store.schema.crawl import claims, health, pages, runs, sources
from webie.store.schema.posts import hosts, posts, records, revisions
from webie.store.schema.watch import watched

__all__ = [
    "claims",
    "events",
    "health",
    "hosts",
    "knowledge",
    "metadata",
    "opinion",
    "pages",
    "posts",
    "records",
    "revisions",
    "runs",
    "sources",
    "topics",
    "utc_now",
    "watched",
]
