"""Trials of newly added sites, run in the background a few at a time."""

import logging
import threading
from collections.abc import Iterable
from contextlib import suppress

from webie.crawl.trial import Trial
from webie.errors import StoreError, WebieError
from webie.store import Store
from webie.watch import Listed, visit_now, watched_sites
from webie.web import fetching

logger = logging.getLogger("webie")
_AT_ONCE = 20  # sites, which share one process


class SiteTrials:
    """The verdicts since the server started, by address. A site's first visit follows its trial."""

    def __init__(self, store: Store, delay: float | None = None) -> None:
        self.results: dict[str, Trial] = {}
        self.waiting: dict[str, Listed] = {}  # those being tried come first
        self._store, self._delay = store, delay
        self._lock = threading.Lock()
        self._is_stopped = False

    def start(self, sites: Iterable[Listed]) -> None:
        with self._lock:
            was_idle = not self.waiting
            self.waiting.update({site.address: site for site in sites})
            if was_idle and self.waiting:
                threading.Thread(target=self._try_all, args=(self._next_batch(),), daemon=True).start()

    def stop(self) -> None:
        """Start no further batch. The sites that are left get their first visit when their wait ends."""
        self._is_stopped = True

    def _next_batch(self) -> list[Listed]:
        return list(self.waiting.values())[:_AT_ONCE]

    def _try_all(self, batch: list[Listed]) -> None:
        while batch and not self._is_stopped:
            addresses = [site.address for site in batch]
            try:
                for trial in fetching.try_sites(addresses, self._delay):  # a template's name stands for its starts
                    self.results[trial.address if trial.address in addresses else trial.site] = trial
            except Exception as error:  # the first visit will tell how the sites do
                if self._is_stopped:
                    return
                logger.warning("Trying new sites failed: %s", error, exc_info=not isinstance(error, WebieError))
            with suppress(StoreError):  # then they are visited when their wait ends
                for site in watched_sites(self._store):
                    if site.address in addresses and not site.paused:
                        visit_now(self._store, site.site_key)
            with self._lock:
                for address in addresses:
                    del self.waiting[address]
                batch = self._next_batch()
