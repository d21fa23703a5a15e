"""Keeping the store's list in step with the user's file."""

import logging
import time
from pathlib import Path

from webie.errors import WebieError
from webie.store import Store
from webie.store.crawl.watchlist import retry_failing, save_list
from webie.templates import load_library
from webie.text.files import file_version
from webie.watch.listing import read_list

logger = logging.getLogger("webie")
_SECONDS_TO_TRY_AGAIN = 10
_NAMES_SHOWN = 10


class ListFile:
    """The user's file of sites, read again when it changes."""

    def __init__(self, path: Path, interval_seconds: int) -> None:
        self._path, self._interval = path, interval_seconds
        self._loaded = self._seen = file_version(self._path)
        self._fault: str | None = None
        self._next_try = 0.0

    def load(self, store: Store) -> int:
        """Gives the number of sites."""
        listed = read_list(self._path, load_library(), self._interval)
        if dropped := store.write(lambda connection: save_list(connection, listed)):
            names = ", ".join(sorted(site.address for site in dropped)[:_NAMES_SHOWN])
            more = f" and {len(dropped) - _NAMES_SHOWN} more" if len(dropped) > _NAMES_SHOWN else ""
            logger.warning("No longer watched, since %s does not list them: %s%s", self._path, names, more)
        return len(listed)

    def follow(self, store: Store) -> None:
        """Load a changed file once it has stopped changing, since it may be half written."""
        before, self._seen = self._seen, file_version(self._path)
        if self._seen != before:
            self._fault, self._next_try = None, 0.0
        elif self._seen != self._loaded and time.monotonic() >= self._next_try:
            try:
                logger.info("%s has changed; watching %d sites.", self._path, self.load(store))
                store.write(retry_failing)
                self._loaded = self._seen
            except (WebieError, OSError) as error:
                if str(error) != self._fault:
                    logger.warning("%s\nThe list stays as it was.", error)
                # The fault may lie outside the file: in a template, or in the store.
                self._fault, self._next_try = str(error), time.monotonic() + _SECONDS_TO_TRY_AGAIN
