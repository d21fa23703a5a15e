"""Storing a stream of sightings in batches."""

import gc
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from sqlalchemy import Connection

from webie.errors import StoreError
from webie.store import Store
from webie.store.posts.writer import PagePosts, PostBatch

NewBatch = Callable[[Connection, int], PostBatch]
_text_of = attrgetter("text")
_BATCH_POSTS, _BATCH_CHARACTERS = 5000, 8 * 2**20


@dataclass
class Tally:
    """What became of the posts."""

    new: int = 0
    updated: int = 0
    known: int = 0
    refused: int = 0  # too large for the database
    cut_short: int = 0  # pages that end in the middle of a stored post

    def __str__(self) -> str:
        counts = f"{self.new:,} new posts, {self.updated:,} updated, {self.known:,} already stored"
        if self.cut_short:
            counts += f"; {self.cut_short:,} pages were left out, as they end in the middle of a stored post"
        if self.refused:
            counts += f"; {self.refused:,} posts are too large for the database (raise its max_allowed_packet)"
        return counts


def store_sightings(store: Store, sightings: Iterable[PagePosts], new_batch: NewBatch = PostBatch) -> Tally:
    """A thread's pages that follow one another share a batch, so that its rows are read once."""
    tally = Tally()
    batch: list[PagePosts] = []
    posts = characters = 0
    for sighting in sightings:
        is_full = posts >= _BATCH_POSTS and not (sighting.thread and sighting.thread == batch[-1].thread)
        if is_full or characters >= _BATCH_CHARACTERS:
            _save(store, batch, new_batch, tally)
            batch, posts, characters = [], 0, 0
            gc.collect(0)  # now is the cheapest time, and the caller may have paused the collector
        batch.append(sighting)
        posts += len(sighting.posts)
        characters += sum(map(len, map(_text_of, sighting.posts)))
    _save(store, batch, new_batch, tally)
    return tally


def _save(store: Store, batch: list[PagePosts], new_batch: NewBatch, tally: Tally) -> None:
    try:
        results = store.write(lambda connection: new_batch(connection, store.largest_statement).store(batch))
    except StoreError as error:
        raise StoreError(f"{error}\nStored until then: {tally}. The same command adds the rest.") from error
    for result in results:
        tally.new += result.new
        tally.updated += result.updated
        tally.known += result.duplicate
        tally.refused += result.refused
        tally.cut_short += result.cut_short
