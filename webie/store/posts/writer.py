"""Storing a batch of pages' posts, each post once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, and_, bindparam, or_, select, union_all, update

from webie.model import Post
from webie.store.bulk import Row, chunks, insert_rows, select_in
from webie.store.database import Store
from webie.store.hosts import Host, lock_hosts
from webie.store.posts.dedup import Candidates, is_named
from webie.store.posts.identity import key_of, thread_key
from webie.store.posts.merge import WORDING, Change, correct, is_cut_short, merge, parts_column
from webie.store.posts.rows import hash_of, in_site_zone, row_of
from webie.store.schema import posts, revisions, utc_now
from webie.text.urls import host_of

_BY_HASH = select(posts.c.id).where(
    posts.c.host_id.in_(bindparam("hosts", expanding=True)), posts.c.hash.in_(bindparam("hashes", expanding=True))
)
_IN_THREADS = posts.c.host_id == bindparam("host"), posts.c.thread_key.in_(bindparam("threads", expanding=True))
# Only the rows that a rule can pair, so that a page costs the same in a long thread.
_BY_THREAD = select(posts.c.id).where(
    *_IN_THREADS,
    or_(
        posts.c.page_key.in_(bindparam("pages", expanding=True)),
        posts.c.thread_key.in_(bindparam("reread", expanding=True)),
        posts.c.post_id.in_(bindparam("ids", expanding=True)),
        and_(posts.c.kind != "reply", bindparam("openings")),
        and_(
            or_(posts.c.post_id.is_(None), bindparam("some_lack_ids")),
            or_(posts.c.author.is_(None), posts.c.author.in_(bindparam("authors", expanding=True))),
        ),
    ),
)
_CANDIDATES = union_all(_BY_HASH, _BY_THREAD)
_JOINED = ("text", "parts")  # where no words are replaced, these only gain another page of an article
_ROW_OVERHEAD = 20_000  # bytes, for the short columns


@dataclass(slots=True)
class PagePosts:
    """The posts that one page showed at one time."""

    url: str | None
    posts: list[Post]
    seen_at: datetime = field(default_factory=utc_now)
    folder: str = "/"  # where the site's engine is installed
    site: str | None = None  # the label of a site that shares its host with an earlier one
    thread: str | None = None  # for posts that name none
    identity: str | None = None  # the page's, if it has several URLs
    number: int | None = None  # the page's place in its thread
    doubtful: bool = False  # read without the template that should have fitted
    partial: bool = False  # some of the page's posts were left out
    history: Sequence[Row] = ()  # for each imported post: first_seen, last_seen and gone_at, as the file gives them
    confirmed: bool = False  # a repeated answer, so a shorter text is no accident
    is_reread: bool = False  # its rows were read by another layout, or by none
    corrects: bool = False  # and that layout has been changed, so this reading replaces them

    @property
    def page_key(self) -> int:
        return key_of(self.identity or (self.url or "").partition("://")[2])


@dataclass(slots=True)
class Stored:
    """What became of one page's posts."""

    new: int = 0
    updated: int = 0
    duplicate: int = 0
    refused: int = 0  # posts that the database cannot take
    cut_short: bool = False  # nothing was stored: the page should be fetched again
    lost_posts: bool = False  # rows that were on this page no longer are
    moved_in_since: datetime | None = None  # when a reply that is now on this page was last seen on another
    host_id: int | None = None
    thread_key: int | None = None


def save_posts(store: Store, batch: Sequence[PagePosts]) -> list[Stored]:
    """Store the posts of some pages in one transaction."""
    largest = store.largest_statement
    return store.write(lambda connection: write_posts(connection, batch, largest))


def write_posts(connection: Connection, batch: Sequence[PagePosts], largest: int) -> list[Stored]:
    return PostBatch(connection, largest).store(batch)


def _rows_of(page: PagePosts, host: Host) -> list[Row]:
    page_key, rows, ids = page.page_key, [], set()
    for at, post in enumerate(page.posts):
        if post.post_id:
            if (shown := (post.post_id, post.kind, post.author)) in ids:  # such as a popular reply, again at the top
                continue
            ids.add(shown)
        row = row_of(post)
        thread = post.thread or page.thread or (page.url or "").partition("://")[2] or post.title or post.text
        row["site"] = page.site or host.site
        row["host_id"] = host.id
        row["thread_key"] = thread_key(page.folder, thread)
        row["page_key"] = page_key
        row["parts"] = parts_column({page.number or 0: post.text}) if post.kind == "article" else None
        row["first_seen"] = row["last_seen"] = page.seen_at
        row["gone_at"] = None
        if page.history:
            row |= page.history[at]
        rows.append(row)
    return rows


class PostBatch:
    """Pairs pages with rows in memory, then writes all the changes together."""

    def __init__(self, connection: Connection, largest: int, candidates: type[Candidates] = Candidates) -> None:
        self._connection = connection
        self._largest = largest
        self._by_site: dict[str, Candidates] = defaultdict(candidates)
        self._loaded: set[int] = set()
        self._new: list[Row] = []
        self._changes: dict[int, Row] = defaultdict(dict)
        self._revisions: list[Row] = []
        self._reread: list[int] = []  # threads

    def store(self, batch: Sequence[PagePosts]) -> list[Stored]:
        by_host: dict[str, list[int]] = defaultdict(list)
        labels = {}
        for at, page in enumerate(batch):
            if page.posts:
                label = page.posts[0].site
                name = host_of(page.url) or (label or "")[:255]
                by_host[name].append(at)
                labels[name] = label or name
        results = [Stored() for _ in batch]
        for name, host in lock_hosts(self._connection, labels).items():
            pages = [(batch[at], _rows_of(batch[at], host), results[at]) for at in by_host[name]]
            candidates = self._by_site[host.site]
            self._reread = [rows[0]["thread_key"] for page, rows, _ in pages if page.is_reread]
            for row in self._read(host, [post for _, rows, _ in pages for post in rows]):
                if row["id"] not in self._loaded:
                    self._loaded.add(row["id"])
                    candidates.add(row)
            for page, rows, result in pages:
                self.take(page, rows, candidates, result)
        self.write()
        return results

    def _read(self, host: Host, incoming: list[Row]) -> Iterator[Row]:
        """The stored rows that these posts may be."""
        ids: list[int] = []
        for some in chunks(incoming, 1000):
            values = {
                "hosts": host.family,
                "hashes": _distinct(filter(is_named, some), "hash"),
                "host": host.id,
                "threads": _distinct(some, "thread_key"),
                "pages": _distinct(some, "page_key"),
                "reread": self._reread,
                "ids": _distinct(some, "post_id"),
                "authors": _distinct(some, "author"),
                "some_lack_ids": not all(post["post_id"] for post in some),
                "openings": any(post["kind"] == "article" or not (post["post_id"] and post["title"]) for post in some),
            }
            ids += self._connection.execute(_CANDIDATES, values).scalars().all()
        # Ids first, since most posts are new, and even an empty answer describes each of its columns.
        ids = [row_id for row_id in dict.fromkeys(ids) if row_id not in self._loaded]
        rows = {row.id: row for row in select_in(self._connection, select(posts), posts.c.id, ids)}
        return (in_site_zone(rows[row_id]._asdict()) for row_id in ids if row_id in rows)

    def take(self, page: PagePosts, incoming: list[Row], candidates: Candidates, result: Stored) -> None:
        first = incoming[0]
        result.host_id, result.thread_key = first["host_id"], first["thread_key"]
        rows = candidates.pair_reread(incoming, corrects=page.corrects) if page.is_reread else candidates.pair(incoming)
        if (
            rows[-1]
            and not (page.confirmed or page.doubtful or page.corrects)
            and is_cut_short(incoming[-1], rows[-1], page.number)
        ):
            result.cut_short = True
            return
        if before := candidates.on_page(first["host_id"], first["thread_key"], first["page_key"]):
            paired = set(map(id, rows))
            left = (row for row in before if id(row) not in paired and row["page_key"] == first["page_key"])
            is_whole = not (page.doubtful or page.partial or page.corrects)
            result.lost_posts = is_whole and any(not row["gone_at"] for row in left)
        moved = (row for row in rows if row and row["kind"] == "reply" and row["page_key"] != first["page_key"])
        result.moved_in_since = min((row["last_seen"] for row in moved), default=None)
        for post, row in zip(incoming, rows, strict=True):
            if self._is_too_large(post):
                result.refused += 1
            elif row is None:
                self._add(post, candidates)
                result.new += 1
            elif self._update(post, row, page):
                result.updated += 1
            else:
                result.duplicate += 1

    def _is_too_large(self, post: Row) -> bool:
        room = self._largest - _ROW_OVERHEAD
        long = post["text"], post["quoted"], post["images"], post["links"], post["extra"]
        if sum(map(len, filter(None, long))) * 4 < room:
            return False
        # Quotes, backslashes and line ends are escaped on the way.
        return sum(len(text.encode()) + sum(map(text.count, "'\"\\\n\r")) for text in long if text) > room

    def _add(self, post: Row, candidates: Candidates) -> None:
        if post["title"] is None and (opening := candidates.opening(post)):
            post["title"], post["board"] = opening["title"], post["board"] or opening["board"]
            post["hash"] = hash_of(post)
        self._new.append(post)
        candidates.add(post)

    def _merge(self, post: Row, row: Row, page: PagePosts) -> Change:
        if page.corrects:
            return correct(post, row, page.number)
        return merge(post, row, page.number, doubtful=page.doubtful)

    def _update(self, post: Row, row: Row, page: PagePosts) -> bool:
        # An old copy from an archive must not undo a later edit.
        is_older = page.seen_at < row["last_seen"] and not page.corrects
        change = self._merge(post, row, page)
        if is_older and change.revised:
            return False
        values = change.values
        if is_older:
            values = {name: value for name, value in values.items() if row[name] is None or name in _JOINED}
        if post["first_seen"] < row["first_seen"]:
            values["first_seen"] = post["first_seen"]
        values["last_seen"] = max(post["last_seen"], row["last_seen"])
        reworded = not WORDING.isdisjoint(values)
        if "id" in row:
            if change.revised:
                earlier = {"post": row["id"], "title": row["title"], "text": row["text"]}
                self._revisions.append(earlier | {"replaced_at": page.seen_at})
            if reworded or "thread_key" in values:
                values |= {"version": row["version"] + 1, "analysed": False}
            elif "reply_count" in values or "like_count" in values:
                values["analysed"] = False  # the index ranks by them
            if row["gone_at"] and page.seen_at >= row["gone_at"]:
                values.setdefault("gone_at", None)
            self._changes[row["id"]] |= values
        elif change.revised:  # the row needs its id before an earlier text can point to it
            self._insert_alone(row)
            return self._update(post, row, page)
        row |= values
        return reworded

    def _insert_alone(self, row: Row) -> None:
        self._new = [other for other in self._new if other is not row]
        key = self._connection.execute(posts.insert(), row).inserted_primary_key
        assert key is not None
        row |= {"id": key[0], "version": 1}

    def write(self) -> None:
        insert_rows(self._connection, posts, self._new)
        insert_rows(self._connection, revisions, self._revisions)
        # Most rows change alike: they were only seen again.
        alike: dict[tuple[tuple[str, object], ...], list[int]] = defaultdict(list)
        for row_id, values in sorted(self._changes.items()):
            alike[tuple(values.items())].append(row_id)
        for shared, row_ids in alike.items():
            for some in chunks(row_ids):
                self._connection.execute(update(posts).where(posts.c.id.in_(some)).values(dict(shared)))


def _distinct(rows: Iterable[Row], name: str) -> list[object]:
    return list({row[name] for row in rows} - {None})
