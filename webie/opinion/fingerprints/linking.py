"""Keeping the `reposts` table true as posts arrive and change. The indexer calls this for each of its batches."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import inf

from sqlalchemy import Connection, bindparam, delete, select, update

from webie.opinion.fingerprints.shingles import Fingerprint, are_copies, fingerprints_of
from webie.store.bulk import Row, chunks, insert_rows, select_in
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
    keys: list[Row]
    moved: dict[int, int]  # a former original, and the earlier one that takes its copies over
    originals: dict[int, int]

    def write(self, connection: Connection) -> None:
        for some in chunks(self.dissolved):
            connection.execute(delete(reposts).where(reposts.c.original.in_(some)))
        if self.dropped_keys:
            is_it = repost_keys.c.shingle == bindparam("key"), repost_keys.c.post == bindparam("holder")
            connection.execute(delete(repost_keys).where(*is_it), self.dropped_keys)
        insert_rows(connection, repost_keys, self.keys, update=("site_key",))
        for former, original in self.moved.items():
            connection.execute(update(reposts).where(reposts.c.original == former).values(original=original))
        rows = [{"post": post, "original": original} for post, original in sorted(self.originals.items())]
        insert_rows(connection, reposts, rows, update=("original",))


def link_reposts(connection: Connection, rows: Sequence[Row]) -> Links:
    """How these new or changed rows of `posts` link to the others and to each other. Nothing is written yet."""
    ids = [row["id"] for row in rows]
    dissolved, members = _groups_of(connection, ids)
    rows = [*rows, *_read_texts(connection, members.difference(ids))]
    fingerprints = dict(_fingerprints(rows))
    sites = {row["id"]: row["site"] for row in rows if row["id"] in fingerprints}
    candidates, dropped, keys = _find_candidates(connection, fingerprints, sites, again=members.union(ids))

    earlier = {other for others in candidates.values() for other in others} - fingerprints.keys()
    fingerprints |= _fingerprints(_read_texts(connection, earlier))
    stored = dict(select_in(connection, select(reposts), reposts.c.post, earlier))
    groups = _UnionFind()
    for post, others in candidates.items():
        for other in others:
            known = stored.get(other, other)
            is_open = other in fingerprints and groups.root(post) != groups.root(known)
            if is_open and are_copies(fingerprints[post], fingerprints[other]):
                groups.join(post, known)

    originals = _originals(connection, groups)
    had_copies = {*stored.values(), *earlier}
    moved = {post: original for post, original in originals.items() if post in had_copies}
    return Links(sorted(dissolved), dropped, keys, moved, originals)


def _groups_of(connection: Connection, ids: list[int]) -> tuple[set[int], set[int]]:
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
) -> tuple[dict[int, list[int]], list[Row], list[Row]]:
    """For each post, the posts that share most keys with it; then the key rows to drop and to add."""
    wanted = {post: own.keys() for post, own in fingerprints.items()}
    site_keys = {site: key_of(site) >> 32 for site in set(sites.values())}
    holders: dict[int, dict[int, int]] = defaultdict(dict)
    before = set()
    all_keys = set().union(*wanted.values())
    for key, post, site_key in select_in(connection, select(repost_keys), repost_keys.c.shingle, all_keys):
        if post in again:
            before.add((key, post, site_key))
        else:
            holders[key][post] = site_key
    candidates, after = {}, set()
    for post, keys in wanted.items():
        site_key = site_keys[sites[post]]
        shared: list[int] = []
        for key in keys:
            held = holders[key]
            shared += held
            if len(held) < _HOLDERS and [*held.values()].count(site_key) < _HOLDERS_OF_A_SITE:
                held[post] = site_key
                after.add((key, post, site_key))
        if len(shared) > 1:
            # One key in common is often a stock phrase, and so may two be: of those posts, only the best is read.
            best = enumerate(Counter(shared).most_common(_CANDIDATES))
            candidates[post] = [other for rank, (other, count) in best if count >= (3 if rank else 2)]
    dropped = [{"key": key, "holder": post} for key, post, _ in before - after]
    added = [{"shingle": key, "post": post, "site_key": site} for key, post, site in sorted(after - before)]
    return candidates, dropped, added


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


def _fingerprints(rows: Sequence[Row]) -> Iterator[tuple[int, Fingerprint]]:
    for some in chunks(rows, _AT_ONCE):
        found = zip(some, fingerprints_of([row["text"] for row in some]), strict=True)
        yield from ((row["id"], own) for row, own in found if own)


def _read_texts(connection: Connection, ids: Collection[int]) -> list[Row]:
    rows = select_in(connection, select(posts.c.id, posts.c.site, posts.c.text), posts.c.id, ids)
    return [{"id": post, "site": site, "text": text} for post, site, text in rows]
