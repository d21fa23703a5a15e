"""The part of `webie extract` that reads archives and fills the store."""

import mimetypes
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from webie.cli.sources import files_under, is_path, load, read_file, warn
from webie.errors import InputError
from webie.ingest.capture import Capture, Damage, is_warc
from webie.ingest.extracting import Progress, read_captures, store_captures
from webie.ingest.pages import Choices
from webie.ingest.warc_reader import read_warc
from webie.model import Post
from webie.store import open_store
from webie.store.schema import utc_now

_NOT_A_PAGE = re.compile(r"^(?:image|audio|video|font)/|css|javascript|json|zip")


def captures(
    sources: Sequence[str], url: str | None, fetched_at: datetime | None, render: bool
) -> Iterator[Capture | Damage]:
    """A record has its own date. A saved page's is `fetched_at`, or else that of its file."""
    paths = [(Path(name), files_under(Path(name))) for name in filter(is_path, sources)]
    for page in load([name for name in sources if not is_path(name)], render):
        if isinstance(page, Exception):
            raise page
        yield Capture(url or page.url, page.body, page.content_type, fetched_at or utc_now(), page.name)
    for given, files in paths:
        for path in files:
            try:
                if is_warc(path):
                    yield from read_warc(path)
                elif path == given or _may_be_page(path):
                    saved = fetched_at or datetime.fromtimestamp(int(path.stat().st_mtime), UTC)
                    yield Capture(url, read_file(path).body, None, saved, str(path))
            except (OSError, InputError) as error:
                yield Damage(str(path), f"it cannot be read ({getattr(error, 'strerror', None) or error})")


def _may_be_page(path: Path) -> bool:
    kind = mimetypes.guess_type(path.name)[0] or ""
    return not (_NOT_A_PAGE.search(kind) or path.suffix.lower() in (".idx", ".cdx", ".cdxj", ".download"))


def posts_of(pages: Iterable[Capture | Damage], choices: Choices, workers: int | None) -> Iterator[Post]:
    for sighting in read_captures(pages, choices, workers, Progress(), warn):
        yield from sighting.posts


def store_posts(pages: Iterable[Capture | Damage], choices: Choices, workers: int | None) -> None:
    with open_store() as store:
        progress, stored = store_captures(store, _counted(pages), choices, workers=workers, warn=warn)
    pages_by = progress.pages
    others = {"no posts": "had no posts", "no rule": "match no rule of their site", "failed": "could not be read"}
    remarks = "".join(f" {count:,} {others[why]}." for why, count in pages_by.items() if why != "posts")
    click.echo(f"{pages_by.total():,} pages: {stored}.{remarks}")
    sys.exit(1 if pages_by["failed"] or stored.refused or not pages_by["posts"] else 0)


def _counted(pages: Iterable[Capture | Damage]) -> Iterator[Capture | Damage]:
    for count, page in enumerate(pages, 1):
        if count % 500 == 0 and sys.stderr.isatty():
            click.echo(f"{count:,} pages\r", err=True, nl=False)
        yield page
