"""Keeping a list of sites fresh: what is due, and who runs it."""

from webie.store.crawl.watchlist import (
    Listed,
    Watched,
    add_sites,
    pause_site,
    retire_site,
    update_site,
    visit_now,
    watched_sites,
)

__all__ = ["Listed", "Watched", "add_sites", "pause_site", "retire_site", "update_site", "visit_now", "watched_sites"]
