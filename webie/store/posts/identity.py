"""The keys that a post is found by. Stored rows depend on them: a change needs a migration."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any

from webie.model import Precision

_SHOWN = {"year": 4, "month": 7, "day": 10, "hour": 13, "minute": 16, "second": 16, None: 16}
_NUMBER_BITS = 44


def digest(text: str, size: int) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=size).digest()


def key_of(text: str) -> int:
    return int.from_bytes(digest(text, 8), signed=True)


@lru_cache(maxsize=256)
def _title_hash(title: str) -> bytes:
    return digest("".join(title.split()), 6)


def post_hash(author: str | None, published: datetime | None, precision: Precision | None, title: str | None) -> bytes:
    """The hash of author, time and title. The title leads, so that a thread's posts lie together in the index.

    The time is the wall time, so correcting a site's zone changes no key, and without its seconds,
    which one view of a page shows and another does not.
    """
    shown = published.isoformat()[: _SHOWN[precision]] if published else ""
    return _title_hash(title or "") + digest(f"{author or ''}\n{shown}", 6)


@lru_cache(maxsize=256)
def thread_key(folder: str, thread: str) -> int:
    """A thread within its host. Numbered threads keep their order, so new ones land together in the index."""
    if thread.isascii() and thread.isdigit() and len(thread) <= 13 and thread[0] != "0":
        return key_of(folder) >> _NUMBER_BITS << _NUMBER_BITS | int(thread)
    return key_of(f"{folder}\n{thread}")


def thread_of(post: Mapping[Any, Any]) -> int:
    """One number for a post's host and thread."""
    return int(post["thread_key"] ^ _host_key(post["host_id"]))


@cache
def _host_key(host: int) -> int:
    """Hashed, since threads and hosts are both numbered in their low bits."""
    return key_of(f"host {host}")
