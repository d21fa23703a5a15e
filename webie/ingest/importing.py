"""Importing tables of posts. Every row is read and checked before any is stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryFile

from webie.errors import InputError
from webie.ingest.places import UNNAMED_SITE, Places, folder_of
from webie.ingest.staging import Staged
from webie.ingest.storing import Tally, store_sightings
from webie.ingest.table_rows import COLUMNS, Entry, RowReader, check_text_column
from webie.sheets import read_rows
from webie.store import Store
from webie.store.posts.imports import ImportBatch
from webie.store.posts.writer import PagePosts
from webie.store.schema import utc_now
from webie.templates import load_library
from webie.text.garbage import collecting_later

_FAULTS_SHOWN = 10
_ROWS_CHECKED = 200
_SHOWN = attrgetter("post_id", "parent_id", "floor", "title", "author", "published", "text", "quoted")


@dataclass
class Imported:
    """What an import stored and left out."""

    stored: Tally = field(default_factory=Tally)
    repeats: int = 0  # rows that the files hold more than once
    bad: int = 0
    faults: list[str] = field(default_factory=list)  # of the first bad rows

    def add_fault(self, fault: object) -> None:
        self.bad += 1
        self.faults += [str(fault)] * (self.bad <= _FAULTS_SHOWN)

    def bad_rows(self) -> str:
        more = self.bad - len(self.faults)
        return "\n".join([*self.faults, *[f"... and {more:,} more."] * bool(more)])


def import_posts(
    store: Store,
    paths: Sequence[Path],
    *,
    site: str | None = None,
    day_first: bool | None = None,
    fetched_at: datetime | None = None,
    skip_bad: bool = False,
) -> Imported:
    """`site` is for rows that name none. `fetched_at` is what "3 hours ago" counts from."""
    imported = Imported()
    try:
        with TemporaryFile() as scratch:
            staged, orders, has_app_posts = Staged(scratch), [], False
            for number, path in enumerate(paths):
                file = _File(path, site, RowReader(fetched_at), imported)
                for entry in file.entries():
                    staged.add(_page_of(entry), number, entry)
                orders.append(file.day_first() if day_first is None else day_first)
                has_app_posts |= file.has_app_posts
            if imported.bad and not skip_bad:
                raise InputError(f"{imported.bad_rows()}\nMend these rows, or leave them out with --skip-bad.")
            pages = (_distinct(page, orders, imported) for page in staged.pages())
            places, now = Places(store, load_library()), fetched_at or utc_now()
            new_batch = partial(ImportBatch, crowds={}, strays=places.strays() if has_app_posts else {})
            with collecting_later():
                imported.stored = store_sightings(store, (_sighting(page, places, now) for page in pages), new_batch)
    except InputError as error:
        raise InputError(f"{error}\nNothing was stored.") from None
    except OSError as error:
        raise InputError(f"The temporary folder cannot hold the rows ({error}). Set TMPDIR to a larger one.") from None
    return imported


@dataclass
class _File:
    path: Path
    site: str | None
    reader: RowReader
    imported: Imported
    doubt: str | None = None  # about the first date that can be read in two ways
    has_app_posts: bool = False

    def entries(self) -> Iterator[Entry]:
        rows = read_rows(self.path, COLUMNS, whole=["extra"], on_bad=self.imported.add_fault)
        first = list(islice(rows, _ROWS_CHECKED))
        if not first and not self.imported.bad:
            raise InputError(f"{self.path} has no rows.")
        check_text_column(first)
        for row in chain(first, rows):
            try:
                entry = self.reader.read(row)
            except InputError as error:
                self.imported.add_fault(f"{row.place}: {error}")
                continue
            if entry is None:
                continue
            post = entry.post
            post.site = post.site or self.site
            self.has_app_posts |= entry.is_app_post
            if entry.day_first and post.published and not self.doubt:
                self.doubt = f"{row.place}: its date could be {post.published:%Y-%m-%d} or {entry.day_first:%Y-%m-%d}"
            yield entry

    def day_first(self) -> bool:
        order = self.reader.dates.day_first
        if order is None and self.doubt:
            raise InputError(f"{self.doubt}, and the file does not settle it. Give --day-first or --month-first.")
        return bool(order)


def _page_of(entry: Entry) -> str:
    post = entry.post
    if entry.is_app_post:
        return f"{post.site}\n{post.thread}"
    if post.url:
        return f"{post.url.partition('://')[2]}\n{post.thread}"
    # With no page to go by, only the same words are the same post.
    words = f"{post.site}\n{post.thread}\n{post.title}\n{post.author}\n{post.text}\n{post.images}"
    is_dated = post.published and not post.relative and not post.thread and (post.author or post.title)
    return f"{words}\n{post.published:%Y-%m-%d}" if is_dated else words


def _distinct(page: list[tuple[int, Entry]], orders: list[bool], imported: Imported) -> list[Entry]:
    """One page's entries, each with its file's reading of its date, and without repeats."""
    for file, entry in page:
        if entry.day_first and orders[file]:
            entry.post.published = entry.day_first
    if len(page) == 1:
        return [page[0][1]]
    entries: dict[object, Entry] = {}
    exported: dict[object, int] = {}
    for at, (file, entry) in enumerate(page):
        same = *_SHOWN(entry.post), *entry.post.images
        # Like rows of one export were told apart by the store; any others are one post, listed again.
        key = at if entry.is_exported and exported.get(same) == file else same
        exported.setdefault(same, file)
        imported.repeats += entries.setdefault(key, entry) is not entry
    return list(entries.values())


def _sighting(entries: list[Entry], places: Places, now: datetime) -> PagePosts:
    posts = [entry.post for entry in entries]
    first = posts[0]
    url = first.url
    if entries[0].is_app_post:  # its comments have no address, so the thread is placed by its id alone
        url, opening_url = None, next((post.url for post in posts if post.url), None)
        label = (
            first.site or places.site_of_thread(first.thread or "") or places.label(opening_url, None) or UNNAMED_SITE
        )
    else:
        label = places.label(url, first.site) or UNNAMED_SITE
    for entry in entries:
        post = entry.post
        if post.site and post.site != label:
            post.extra.setdefault("site", post.site)
        post.site = label
    _guess_kinds(entries)
    sighting = PagePosts(url, posts, now, thread=first.thread, doubtful=True, partial=True)
    if any(history := [entry.history for entry in entries]):
        sighting.history, sighting.seen_at = history, max(times.get("last_seen", now) for times in history)
    if url and (located := places.locate(first)):
        site, route = located
        sighting.folder, sighting.identity = folder_of(site), route.identity
        sighting.thread = route.thread or route.series
    elif not url:
        sighting.identity = _page_of(entries[0])
        # A title joins only what the file itself calls a topic and its replies.
        is_in_thread = entries[0].has_kind and first.kind != "article"
        sighting.thread = first.thread or (first.title if is_in_thread else None) or sighting.identity
    return sighting


def _guess_kinds(entries: list[Entry]) -> None:
    """Of several rows with one URL, the earliest opens the thread. A lone row with no title is a topic."""
    unknown = [entry.post for entry in entries if not entry.has_kind]
    if unknown and not unknown[0].thread and (len(entries) == 1 or not unknown[0].url):
        for post in unknown:
            post.kind = "article" if post.title else "topic"
        return
    for post in unknown:
        post.kind = "reply"
    is_opened = any(entry.post.kind != "reply" for entry in entries)
    if unknown and not is_opened and unknown[0].url:
        is_dated = all(post.published for post in unknown)
        (min(unknown, key=lambda post: post.published or datetime.min) if is_dated else unknown[0]).kind = "topic"
