"""Storing a stream of sightings in batches."""

from collections.abc import Iterable
from dataclasses import dataclass

from webie.errors import StoreError
from webie.store import Store
from webie.store.posts.writer import PagePosts, save_posts

_BATCH_POSTS, _BATCH_CHARACTERS = 2000, 8 * 2**20


@dataclass
class Tally:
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


def store_sightings(store: Store, sightings: Iterable[PagePosts]) -> Tally:
    tally = Tally()
    batch: list[PagePosts] = []
    posts = characters = 0
    for sighting in sightings:
        batch.append(sighting)
        posts += len(sighting.posts)
        characters += sum(len(post.text) for post in sighting.posts)
        if posts >= _BATCH_POSTS or characters >= _BATCH_CHARACTERS:
            _save(store, batch, tally)
            batch, posts, characters = [], 0, 0
    _save(store, batch, tally)
    return tally


def _save(store: Store, batch: list[PagePosts], tally: Tally) -> None:
    try:
        results = save_posts(store, batch)
    except StoreError as error:
        raise StoreError(f"{error}\nStored until then: {tally}. The same command adds the rest.") from error
    for result in results:
        tally.new += result.new
        tally.updated += result.updated
        tally.known += result.duplicate
        tally.refused += result.refused
        tally.cut_short += result.cut_short
