"""Holding checked rows in a temporary file, which keeps a large import out of memory."""

import marshal
from array import array
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import IO

from webie.ingest.table_rows import Entry
from webie.model import Post
from webie.store.posts.identity import digest

# Pickling an entry costs more than reading and storing it, so it is kept as plain values.
_FIELDS = [field.name for field in fields(Post) if field.name != "published"]
_values_of = attrgetter(*_FIELDS)


class Staged:
    """Gives a page's entries together, wherever they lay in the files: only so can two like posts stay two."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._edges = array("q", [0])
        self._firsts: dict[bytes, int] = {}  # the first entry of each thread and each page
        self._ranks: list[int] = []  # for each entry, those two numbers in one

    def add(self, page: str, file: int, entry: Entry) -> None:
        number, post, first = len(self._ranks), entry.post, self._firsts.setdefault
        of_page = first(digest(page, 16), number)
        self._ranks.append((first(digest(post.thread, 15), number) if post.thread else of_page) << 32 | of_page)
        times = {name: time.isoformat() for name, time in entry.history.items()} if entry.history else {}
        facts = entry.has_kind, entry.is_exported, entry.is_app_post
        packed = marshal.dumps((file, _values_of(post), _text(post.published), _text(entry.day_first), times, facts))
        self._edges.append(self._edges[-1] + self._scratch.write(packed))

    def pages(self) -> Iterator[list[tuple[int, Entry]]]:
        """Thread by thread, in the order of their first rows. Each entry comes with the number of its file."""
        self._firsts.clear()
        rank = self._ranks.__getitem__
        return ([*map(self._read, page)] for _, page in groupby(sorted(range(len(self._ranks)), key=rank), rank))

    def _read(self, number: int) -> tuple[int, Entry]:
        start = self._scratch.seek(self._edges[number])
        packed = self._scratch.read(self._edges[number + 1] - start)
        file, values, published, day_first, times, (has_kind, is_exported, is_app_post) = marshal.loads(packed)
        post = Post(kind="article", published=_time(published))
        for name, value in zip(_FIELDS, values, strict=True):
            if value is not None:
                setattr(post, name, value)
        history = times and {name: datetime.fromisoformat(time) for name, time in times.items()}
        return file, Entry(post, has_kind, history, is_exported, is_app_post, _time(day_first))


def _text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
