"""Storing posts from another tool's files. An import only adds: it replaces no text.

A file shows a part of a page at an unknown time, so the crawl's rules for edits would take one person's comment
for another's. Here a post is a stored row only if its id or its words say so.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from itertools import chain, islice
from operator import itemgetter

from sqlalchemy import Connection, select

from webie.store.bulk import Row, select_in
from webie.store.hosts import Host
from webie.store.posts.dedup import CROWD, Candidates, alike, bare_id, compatible_times, ids_differ, is_named
from webie.store.posts.identity import key_of
from webie.store.posts.merge import PLACE, Change, merge
from webie.store.posts.rows import hash_of, in_site_zone
from webie.store.posts.writer import PagePosts, PostBatch, Stored
from webie.store.schema import posts
from webie.text.normalize import squash

# The ids of the rows that share a site and a hash, by the key of their text.
Crowds = dict[str, dict[bytes, dict[int, list[int]]]]
# The id and version of rows that were stored outside their thread, by that thread and their post id.
Strays = dict[tuple[str, str | None], tuple[int, int]]
_THREAD_AND_HASH = itemgetter("thread_key", "hash")


class ImportBatch(PostBatch):
    """One transaction of an import. `crowds` lasts through the import, so that each is read from the store once."""

    def __init__(self, connection: Connection, largest: int, crowds: Crowds, strays: Strays) -> None:
        super().__init__(connection, largest, _ImportCandidates)
        self._crowds, self._strays = crowds, strays

    def take(self, page: PagePosts, incoming: list[Row], candidates: Candidates, result: Stored) -> None:
        """A stray row is rewritten in place, so that it keeps its marks and is not doubled."""
        others = []
        for post in incoming:
            row_id, version = self._strays.get((post["thread"], post["post_id"]), (0, 0))
            if not row_id or row_id in self._changes or self._is_too_large(post):
                others.append(post)
                continue
            values = {name: value for name, value in post.items() if name != "first_seen"}
            self._changes[row_id] = values = values | {"version": version + 1, "analysed": False}
            candidates.add(post | values | {"id": row_id})
            result.updated += 1
        if others:
            super().take(page, others, candidates, result)

    def _read(self, host: Host, incoming: list[Row]) -> Iterator[Row]:
        of_host = select(posts.c.id).where(posts.c.host_id == host.id)
        threads = select_in(self._connection, of_host, posts.c.thread_key, {post["thread_key"] for post in incoming})
        ids = {row_id for (row_id,) in threads} | self._with_hash_and_text(host, list(filter(is_named, incoming)))
        rows = select_in(self._connection, select(posts).order_by(posts.c.id), posts.c.id, ids - self._loaded)
        return (in_site_zone(row._mapping) for row in rows)

    def _with_hash_and_text(self, host: Host, incoming: list[Row]) -> set[int]:
        crowds = self._crowds.setdefault(host.site, {})
        query = select(posts.c.id, posts.c.hash, posts.c.text).where(posts.c.host_id.in_(host.family))
        unread = {post["hash"] for post in incoming} - crowds.keys()
        found: dict[bytes, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for row_id, digest, text in select_in(self._connection, query, posts.c.hash, unread):
            found[digest][_text_key(text)].append(row_id)
        crowds |= {digest: texts for digest, texts in found.items() if sum(map(len, texts.values())) > CROWD}
        return {
            row_id
            for post in incoming
            if (texts := crowds.get(post["hash"]) or found.get(post["hash"]))
            for row_id in texts.get(_text_key(post["text"]), [])[:CROWD]
        }

    def _merge(self, post: Row, row: Row, sighting: PagePosts) -> Change:
        """Gaps are filled and counts updated. A row that is gone stays so."""
        kept = (*PLACE, "hash", "text", "parts") if row["text"] else (*PLACE, "hash")
        values = merge(post, row, None, doubtful=True).values
        values = {name: value for name, value in values.items() if name not in kept}
        if (digest := hash_of(row | values)) != row["hash"]:
            values["hash"] = digest
        return Change(values | {"gone_at": row["gone_at"]})


def _text_key(text: str) -> int:
    return key_of(squash(text))


class _ImportCandidates(Candidates):
    def __init__(self) -> None:
        super().__init__()
        self._by_key: dict[Hashable, list[Row]] = defaultdict(list)
        self._unfiled: list[Row] = []  # until a post may be one of them, which most never are
        self._seen: set[Hashable] = set()  # their threads and hashes

    def add(self, row: Row) -> None:
        if row["kind"] != "reply":
            self._rows[row["host_id"], row["thread_key"]].append(row)
        self._unfiled.append(row)
        self._seen.add(row["thread_key"])
        self._seen.add(is_named(row) and row["hash"])

    def pair(self, posts: list[Row]) -> list[Row | None]:
        paired: list[Row | None] = [None] * len(posts)
        if self._seen.isdisjoint(chain.from_iterable(map(_THREAD_AND_HASH, posts))):
            return paired
        for unfiled in self._unfiled:
            for key in filter(None, _keys(unfiled)):
                self._by_key[key].append(unfiled)
        self._unfiled.clear()
        taken: set[int] = set()
        free: dict[Hashable, deque[Row]] = {}
        for keys in zip(*map(_keys, posts), strict=True):
            for at, key in enumerate(keys):
                if paired[at] or key not in self._by_key:
                    continue
                rows = free[key] = free[key] if key in free else deque(self._by_key[key])
                while rows and id(rows[0]) in taken:
                    rows.popleft()
                untaken = (row for row in islice(rows, CROWD) if id(row) not in taken)
                paired[at] = row = next((row for row in untaken if _is_same(posts[at], row)), None)
                taken.add(id(row))
        return paired


def _keys(row: Row) -> tuple[Hashable, ...]:
    """The ways to find a row, the surest first."""
    thread, text = (row["host_id"], row["thread_key"]), squash(row["text"])
    return (
        row["post_id"] and (thread, "id", bare_id(row)),
        row["floor"] and (thread, "floor", row["floor"], text),
        (thread, text, row["author"], row["published"]),
        (thread, text),
        (row["hash"], text) if is_named(row) else None,
        (thread, "opening") if row["url"] and row["kind"] != "reply" else None,
    )


def _is_same(post: Row, row: Row) -> bool:
    if post["author"] and row["author"] and post["author"] != row["author"]:
        return False
    if ids_differ(post, row) or not compatible_times(post, row):
        return False
    if post["floor"] and row["floor"] not in (None, post["floor"]) and not (post["author"] or post["published"]):
        return False
    if post["quoted"] and row["quoted"] and not (post["url"] or alike(post["quoted"], row["quoted"])):
        return False
    if post["thread_key"] != row["thread_key"] and post["url"] and row["url"] and not _is_other_channel(post, row):
        return False
    if squash(post["text"]) == squash(row["text"]):
        return bool(post["text"]) or (post["title"] == row["title"] and _same_images(post, row))
    if not (post["text"] and row["text"]):  # a headline, and the post that it leads to
        return bool(post["title"]) and post["title"] == row["title"] and _same_images(post, row)
    is_exact = post["author"] and post["post_id"] and post["published"] and post["published"] == row["published"]
    return alike(post["text"], row["text"]) or bool(is_exact and row["post_id"])


def _is_other_channel(post: Row, row: Row) -> bool:
    """One address read by other rules, or one article in two sections of its site."""
    if post["url"] == row["url"]:
        return True
    return bool(post["kind"] == row["kind"] == "article" and post["text"] and post["source"] == row["source"])


def _same_images(post: Row, row: Row) -> bool:
    return not (post["images"] and row["images"]) or bool(post["images"] == row["images"])
