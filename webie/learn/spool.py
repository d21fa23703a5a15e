"""Pages that are kept for later. All of a process's sites share one budget of memory, and the rest goes to disk."""

import os
import sqlite3
import sys
import zlib
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Generic, TypeVar
from weakref import WeakMethod

from webie.page import Html, parse_html

T = TypeVar("T")
BUDGET = 150 << 20  # bytes
_BYTES_PER_CHARACTER = 12  # of a page's source, with its tree
_keys = count()


class Spooled(Generic[T]):
    """A value that stays in memory while it is among the most recently used, and is else rebuilt from its bytes."""

    def __init__(self, value: T, size: int, to_bytes: Callable[[T], bytes], from_bytes: Callable[[bytes], T]) -> None:
        self._value: T | None = value
        self._size, self._to_bytes, self._from_bytes = size, to_bytes, from_bytes
        self._key, self._is_written, self._spool = next(_keys), False, _spool(os.getpid())
        self._spool.hold(self._key, self._evict, size)

    def get(self) -> T:
        if self._value is None:
            self._value = self._from_bytes(self._spool.read(self._key))
        value = self._value
        self._spool.hold(self._key, self._evict, self._size)
        return value

    def _evict(self) -> None:
        if self._value is not None and not self._is_written:
            try:
                self._spool.write(self._key, self._to_bytes(self._value))
            except sqlite3.OperationalError:  # the temporary folder is full, so it stays in memory
                return
        self._value, self._is_written = None, True

    def __del__(self) -> None:
        self._spool.dropped.append((self._key, self._is_written))


class _Spool:
    """The values in memory, oldest first, and a temporary file for the others."""

    def __init__(self) -> None:
        self.dropped: list[tuple[int, bool]] = []  # cleared away later, since the collector may run in any thread
        self._held: OrderedDict[int, tuple[WeakMethod[Callable[[], None]], int]] = OrderedDict()
        self._size = 0
        # SQLite reuses the room of deleted rows, and a nameless database leaves nothing behind, even after a kill.
        self._file = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        # With no cache, a full disk fails the write that finds it so, and not some later read.
        self._file.executescript("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = 1")
        self._file.execute("CREATE TABLE spool (key INTEGER PRIMARY KEY, data BLOB)")

    def hold(self, key: int, evict: Callable[[], None], size: int) -> None:
        while self.dropped:
            dropped, is_written = self.dropped.pop()
            self._release(dropped)
            if is_written:
                with suppress(sqlite3.OperationalError):
                    self._file.execute("DELETE FROM spool WHERE key = ?", [dropped])
        self._release(key)
        self._held[key] = WeakMethod(evict), size
        self._size += size
        while self._size > BUDGET:
            oldest = next(iter(self._held))
            if evict_oldest := self._held[oldest][0]():
                evict_oldest()
            self._release(oldest)

    def _release(self, key: int) -> None:
        if held := self._held.pop(key, None):
            self._size -= held[1]

    def write(self, key: int, data: bytes) -> None:
        self._file.execute("INSERT INTO spool VALUES (?, ?)", [key, zlib.compress(data, 1)])

    def read(self, key: int) -> bytes:
        return zlib.decompress(self._file.execute("SELECT data FROM spool WHERE key = ?", [key]).fetchone()[0])


@cache
def _spool(process: int) -> _Spool:
    """One for each process, since a forked worker must not write to its parent's file."""
    return _Spool()


def spooled_text(text: str) -> Spooled[str]:
    return Spooled(text, sys.getsizeof(text), _encoded, _decoded)


def spooled_html(html: Html) -> Spooled[Html]:
    url, encoding, rendered, is_document = html.url, html.encoding, html.rendered, html.is_document

    def parsed(source: bytes) -> Html:
        return replace(parse_html(_decoded(source), url), encoding=encoding, rendered=rendered, is_document=is_document)

    return Spooled(html, _BYTES_PER_CHARACTER * len(html.source), lambda page: _encoded(page.source), parsed)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode(errors="surrogatepass")
