"""Background indexing, so that requests answer from what is ready."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from webie.errors import WebieError
from webie.opinion.events import update_events
from webie.opinion.indexer import catch_up, pending_count
from webie.store import Store

logger = logging.getLogger("webie")
_SECONDS_BETWEEN_ROUNDS = 2
_SMALL_BACKLOG = 1000  # posts, which take about a second


class _StoppedError(Exception):
    pass


class BackgroundIndexer:
    """Labels, indexes and groups new posts in a thread. While it is not running, each search does that itself."""

    def __init__(self, store: Store) -> None:
        self.done = self.total = 0  # posts of the round in progress, and then the threads that they open
        self._store = store
        self._rounds_started = self._rounds_ended = 0
        self._is_running = False
        self._wanted = threading.Event()
        self._ended = threading.Condition()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._keep_indexing)
        self._is_running, self._store.waits_for_index = True, False
        thread.start()
        try:
            yield
        finally:
            self._is_running, self._store.waits_for_index = False, True
            self._wanted.set()
            thread.join()

    def settle(self, seconds: float) -> None:
        """Give a small backlog, such as one corrected label, a moment to be indexed. A large one is not waited for."""
        if not self._is_running:
            catch_up(self._store)
            update_events(self._store)
        elif self.total <= _SMALL_BACKLOG:
            pending = pending_count(self._store)
            with self._ended:
                awaited = self._rounds_started + bool(pending)
                if pending:
                    self.total = max(self.total, pending)
                    self._wanted.set()
                if pending <= _SMALL_BACKLOG:
                    self._ended.wait_for(lambda: self._rounds_ended >= awaited, seconds)

    def _keep_indexing(self) -> None:
        last_fault = None
        while self._is_running:
            with self._ended:
                self._wanted.clear()
                self._rounds_started += 1
            try:
                with suppress(_StoppedError):
                    self._report(0, pending_count(self._store))
                    catch_up(self._store, self._report)
                    update_events(self._store, self._report)
                last_fault = None
            except Exception as error:  # the pages go on answering from the index as it is
                if str(error) != last_fault:
                    logger.warning("Indexing is behind: %s", error, exc_info=not isinstance(error, WebieError))
                last_fault = str(error)
            with self._ended:
                self.done = self.total = 0
                self._rounds_ended += 1
                self._ended.notify_all()
            self._wanted.wait(_SECONDS_BETWEEN_ROUNDS)

    def _report(self, done: int, total: int) -> None:
        if not self._is_running:
            raise _StoppedError
        self.done, self.total = done, total
