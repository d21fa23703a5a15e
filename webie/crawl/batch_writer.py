"""Writing to the store: off the event loop, in batches, with retries while the server is away."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import Connection

from webie.store import Store
from webie.store.connection import UnreachableError
from webie.store.crawl.commit import Committed, PageResult, commit_pages

T = TypeVar("T")
logger = logging.getLogger(__name__)
_BATCH_PAGES = 800
_BATCH_SECONDS = 2.0


class BatchWriter:
    """Commits pages every two seconds or when the crawl waits for it, in one thread."""

    def __init__(
        self, store: Store, retry_seconds: float, on_commit: Callable[[list[PageResult], Committed], None]
    ) -> None:
        self.store = store
        self.retry_seconds = retry_seconds
        self._on_commit = on_commit
        self._thread = ThreadPoolExecutor(1, "webie-store")
        self._waiting: list[PageResult] = []
        self._wanted = asyncio.Event()
        self._closing = False
        self._away_since: float | None = None

    @property
    def is_behind(self) -> bool:
        return len(self._waiting) >= 2 * _BATCH_PAGES

    def add(self, result: PageResult) -> None:
        self._waiting.append(result)
        if len(self._waiting) >= _BATCH_PAGES:
            self._wanted.set()

    def flush(self) -> None:
        """Commit now: the crawl has nothing to fetch until it learns which links are due."""
        if self._waiting:
            self._wanted.set()

    def close(self, retry_seconds: float) -> None:
        self.retry_seconds = min(self.retry_seconds, retry_seconds)
        self._closing = True
        self._wanted.set()

    async def work(self) -> None:
        """Commit until closed. Raises StoreError when the store cannot be written."""
        while not self._closing or self._waiting:
            with suppress(TimeoutError):
                async with asyncio.timeout(0 if self._closing else _BATCH_SECONDS):
                    await self._wanted.wait()
            self._wanted.clear()
            if self._waiting:
                await self._commit()

    async def _commit(self) -> None:
        batch, self._waiting = self._waiting, []
        self._on_commit(batch, await self.call(lambda: commit_pages(self.store, batch)))

    async def write(self, work: Callable[[Connection], T]) -> T:
        return await self.call(lambda: self.store.write(work))

    async def call(self, work: Callable[[], T]) -> T:
        while True:
            try:
                result = await asyncio.get_running_loop().run_in_executor(self._thread, work)
            except UnreachableError as error:
                if self._away_since is None:
                    self._away_since = time.monotonic()
                    limit = f" up to {self.retry_seconds:.0f} s" if math.isfinite(self.retry_seconds) else ""
                    logger.warning("%s Waiting%s for it.", error, limit)
                if time.monotonic() - self._away_since >= self.retry_seconds:
                    raise
                await asyncio.sleep(0.5)
            else:
                self._away_since = None
                return result
