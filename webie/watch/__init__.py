"""Keeping a list of sites fresh: what is due, and who runs it."""

from webie.watch.watchlist import Watched, watched_sites

__all__ = ["Watched", "watched_sites"]
