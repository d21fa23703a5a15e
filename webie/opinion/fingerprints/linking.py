"""Keeping the `reposts` table true as posts arrive and change. The indexer calls this for each of its batches."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from math import inf

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, bindparam, delete, select, update

from webie.opinion.fingerprints.shingles import Fingerprint, are_copies, fingerprints_of, numbers
from webie.opinion.ragged import ranks, run_starts, spans
from webie.store.bulk import Row, chunks, insert_columns, select_in
from webie.store.posts.identity import key_of
from webie.store.schema import posts
from webie.store.schema.topics import repost_keys, reposts

# A key names only a few posts, so the ten-thousandth copy of a text costs what the twentieth did.
_HOLDERS, _HOLDERS_OF_A_SITE = 12, 3
_CANDIDATES = 8
_AT_ONCE = 500  # texts
_HOURS = {"hour": 1, "day": 24, "month": 31 * 24, "year": 366 * 24}


@dataclass(slots=True)
class Links:
    """The changes that one batch makes."""

    dissolved: list[int]  # originals whose groups were worked out afresh
    dropped_keys: list[Row]
    keys: dict[str, list[int]]  # columns
    moved: dict[int, int]  # a former original, and the earlier one that takes its copies over
    originals: dict[int, int]

    def write(self, connection: Connection) -> None:
        for some in chunks(self.dissolved):
            connection.execute(delete(reposts).where(reposts.c.original.in_(some)))
        if self.dropped_keys:
            is_it = repost_keys.c.shingle == bindparam("key"), repost_keys.c.post == bindparam("holder")
            connection.execute(delete(repost_keys).where(*is_it), self.dropped_keys)
        insert_columns(connection, repost_keys, self.keys, update=("site_key",))
        if self.moved:
            moving = update(reposts).where(reposts.c.original == bindparam("former")).values(original=bindparam("new"))
            connection.execute(moving, [{"former": former, "new": new} for former, new in self.moved.items()])
        columns = {"post": list(self.originals), "original": list(self.originals.values())}
        insert_columns(connection, reposts, columns, update=("original",))


def link_reposts(connection: Connection, rows: Sequence[Row], prints: Iterable[Fingerprint | None]) -> Links:
    """How these new or changed rows of `posts` link to the others and to each other. Nothing is written yet."""
    sites = {row["id"]: row["site"] for row in rows}
    fingerprints = {post: own for post, own in zip(sites, prints, strict=True) if own}
    dissolved, members = _groups_of(connection, sites)
    again = members.union(sites)
    for post, site, own in _read_fingerprints(connection, members - sites.keys()):
        sites[post], fingerprints[post] = site, own
    pairs, dropped, keys = _find_candidates(connection, fingerprints, sites, again)

    earlier = {other for _, other in pairs} - fingerprints.keys()
    fingerprints |= {post: own for post, _, own in _read_fingerprints(connection, earlier)}
    stored = dict(select_in(connection, select(reposts), reposts.c.post, earlier))
    groups = _UnionFind()
    for post, other in pairs:
        known = stored.get(other, other)
        is_open = other in fingerprints and groups.root(post) != groups.root(known)
        if is_open and are_copies(fingerprints[post], fingerprints[other]):
            groups.join(post, known)

    originals = _originals(connection, groups)
    had_copies = {*stored.values(), *earlier}
    moved = {post: original for post, original in originals.items() if post in had_copies}
    return Links(sorted(dissolved), dropped, keys, moved, originals)


def _groups_of(connection: Connection, ids: Collection[int]) -> tuple[set[int], set[int]]:
    """The originals and all the members of the groups that hold these posts: an edit may have split them."""
    originals = {
        original
        for column in reposts.c
        for (original,) in select_in(connection, select(reposts.c.original).distinct(), column, ids)
    }
    copies = select_in(connection, select(reposts.c.post), reposts.c.original, originals)
    return originals, originals | {post for (post,) in copies}


def _find_candidates(
    connection: Connection, fingerprints: dict[int, Fingerprint], sites: dict[int, str], again: set[int]
) -> tuple[list[tuple[int, int]], list[Row], dict[str, list[int]]]:
    """Each post with those that share most keys with it; then the key rows to drop and to add."""
    site_keys = {site: key_of(site) >> 32 for site in set(sites.values())}
    owners = np.array([list(fingerprints), [site_keys[sites[post]] for post in fingerprints]], np.int64)
    packed = [own.keys for own in fingerprints.values()]
    new = np.vstack([numbers(b"".join(packed)), owners.repeat([len(keys) // 8 for keys in packed], axis=1)])
    wanted = np.sort(new[0])
    rows = select_in(connection, select(repost_keys), repost_keys.c.shingle, wanted[run_starts(wanted)].tolist())
    stored = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3).T
    is_again = np.isin(stored[1], list(again))
    before, stored = stored[:, is_again], stored[:, ~is_again]

    # Each key's stored holders, then the new posts in turn, which hold it too while there is room.
    entries = np.hstack([stored, new])
    order = entries[0].argsort(kind="stable")
    entries, is_new = entries.take(order, axis=1), order >= stored.shape[1]
    key, post, site = entries
    first = np.arange(len(key)) - ranks(key)
    key_and_site = first << 32 | site & 0xFFFFFFFF
    by_site = key_and_site.argsort(kind="stable")
    holds = np.empty(len(key), bool)
    holds[by_site] = ranks(key_and_site[by_site]) < _HOLDERS_OF_A_SITE
    ahead = holds.cumsum() - holds
    met = np.minimum(ahead - ahead[first], _HOLDERS)
    pairs = _best_pairs(post[is_new].repeat(met[is_new]), post[holds][spans(ahead[first][is_new], met[is_new])])

    after = entries[:, is_new & holds & (met < _HOLDERS)]
    dropped = []
    if before.size:  # rows that stay as they are need no writing
        old, now = (set(zip(*own.tolist(), strict=True)) for own in (before, after))
        dropped = [{"key": key, "holder": post} for key, post, _ in old - now]
        after = np.array(sorted(now - old), np.int64).reshape(-1, 3).T
    return pairs, dropped, dict(zip(("shingle", "post", "site_key"), after.tolist(), strict=True))


def _best_pairs(owners: NDArray[np.int64], others: NDArray[np.int64]) -> list[tuple[int, int]]:
    """Of posts that are paired once for each key that they share, each owner's likeliest copies."""
    ids, places = np.unique(np.concatenate([owners, others]), return_inverse=True)
    pairs, counts = np.unique(places[: len(owners)] << 32 | places[len(owners) :], return_counts=True)
    order = np.lexsort((-counts, pairs >> 32))
    pairs, counts = pairs[order], counts[order]
    rank = ranks(pairs >> 32)
    # One key in common is often a stock phrase, and so may two be: of those posts, only the best is read.
    pairs = pairs[(rank < _CANDIDATES) & (counts >= np.where(rank, 3, 2))]
    return list(zip(ids[pairs >> 32].tolist(), ids[pairs & 0xFFFFFFFF].tolist(), strict=True))


class _UnionFind:
    """Disjoint sets of posts."""

    def __init__(self) -> None:
        self.parents: dict[int, int] = {}

    def root(self, post: int) -> int:
        while (parent := self.parents.get(post, post)) != post:
            self.parents[post] = self.parents[parent]
            post = parent
        return post

    def join(self, one: int, other: int) -> None:
        root = self.root(other)
        self.parents[self.root(one)] = self.parents[root] = root


def _originals(connection: Connection, groups: _UnionFind) -> dict[int, int]:
    """Each grouped post but the earliest of its group, with that earliest."""
    earliest: dict[int, int] = {}
    originals = {
        post: earliest.setdefault(groups.root(post), post) for post in oldest_first(connection, groups.parents)
    }
    return {post: original for post, original in originals.items() if post != original}


def oldest_first(connection: Connection, ids: Iterable[int]) -> list[int]:
    """These posts, the first published first, and those with no time last."""

    def latest_possible(published: datetime | None, precision: str | None) -> float:
        # A bare date is stored as midnight, which must not win its day.
        return published.timestamp() + 3600 * _HOURS.get(precision or "", 0) if published else inf

    rows = select_in(connection, select(posts.c.id, posts.c.published, posts.c.time_precision), posts.c.id, ids)
    return [post for _, post in sorted((latest_possible(*time), post) for post, *time in rows)]


def _read_fingerprints(connection: Connection, ids: Collection[int]) -> Iterator[tuple[int, str, Fingerprint]]:
    """Those of these posts that have one, each with its site."""
    rows = list(select_in(connection, select(posts.c.id, posts.c.site, posts.c.text), posts.c.id, ids))
    for some in chunks(rows, _AT_ONCE):
        found = zip(some, fingerprints_of([text for _, _, text in some]), strict=True)
        yield from ((post, site, own) for (post, site, _), own in found if own)
