"""Holding the leases on the sites that this process is crawling."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from webie.crawl.batch_writer import BatchWriter
from webie.crawl.download.slots import LONGEST_WAIT, HostSlot
from webie.crawl.failures import FetchFailure
from webie.errors import StoreError
from webie.store.crawl import leases
from webie.store.schema import utc_now

logger = logging.getLogger(__name__)
_RENEW_SECONDS = 5


class Leases:
    """Takes, renews and releases this process's leases."""

    def __init__(self, writer: BatchWriter, on_renewal: Callable[[set[str]], None]) -> None:
        """`on_renewal` is told of the leases that another process has taken over."""
        self._writer, self._on_renewal = writer, on_renewal
        self._owner = leases.Owner()
        self._held: set[str] = set()
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._renewed = time.monotonic()

    @property
    def are_sure(self) -> bool:
        """False while the store is away for so long that another process may soon take the leases."""
        return time.monotonic() - self._renewed < leases.LAPSE.total_seconds() - 2 * _RENEW_SECONDS

    async def keep(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_SECONDS)
            with suppress(StoreError):  # the next commit reports it
                await self._renew(set(self._held))

    async def _renew(self, held: set[str]) -> None:
        began = time.monotonic()
        # In a thread of its own, so that a long batch cannot let the leases lapse.
        write = self._writer.store.write
        kept = (
            await asyncio.to_thread(write, lambda connection: leases.renew(connection, held, self._owner))
            if held
            else held
        )
        self._renewed = began
        self._on_renewal((held & self._held) - kept)

    @asynccontextmanager
    async def holding(self, name: str, host: HostSlot, *, waits: bool) -> AsyncIterator[bool]:
        """Says whether the site is ours. Its host's rest carries over from the last owner, and on to the next."""
        async with self._turns[name]:
            if not await self._take(name, host, waits):
                yield False
                return
            self._held.add(name)
            try:
                yield True
            finally:
                self._held.discard(name)
                rest = host.ready_at - time.monotonic()
                until = utc_now() + timedelta(seconds=int(rest) + 2) if rest > 0 else None
                await self._writer.write(lambda connection: leases.release(connection, name, self._owner, until))

    async def _take(self, name: str, host: HostSlot, waits: bool) -> bool:
        has_said = False
        while (claim := await self._writer.write(lambda c: leases.claim(c, name, self._owner))).holder:
            if not waits:
                return False
            if not has_said:
                has_said = True
                logger.warning("%s is being crawled by %s; waiting for it.", name, claim.holder)
            await asyncio.sleep(1)
        rest = (claim.rest_until - utc_now()).total_seconds() if claim.rest_until else 0
        host.delay_for(max(rest, host.pace if claim.was_used else 0))
        if rest > LONGEST_WAIT:
            host.down = FetchFailure("blocked", f"it asked us to wait; {rest / 60:.0f} minutes are left")
        return True
