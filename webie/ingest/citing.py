"""Finding the kept copies of a page."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from w3lib.url import safe_url_string

from webie.ingest.capture import Capture, index_of
from webie.ingest.warc_reader import read_warc
from webie.text.urls import host_of


def find_copies(archives: Iterable[Path], *urls: str) -> Iterator[Capture]:
    """Each copy of these pages, and of the comment endpoints that belong to them."""
    wanted = {_bare(safe_url_string(url)) for url in urls}
    for path in archives:
        for found in _indexed(path, wanted) if index_of(path).is_file() else read_warc(path):
            if isinstance(found, Capture) and _bare((found.context and found.context.origin) or found.url) in wanted:
                yield found


def _indexed(path: Path, wanted: set[str]) -> Iterator[object]:
    paths = {url.partition("/")[2] for url in wanted}
    with index_of(path).open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            offset, _, url = line.removesuffix("\n").partition(" ")
            if url.split("/", 3)[-1] in paths and offset.isdecimal() and _bare(url) in wanted:
                yield next(read_warc(path, int(offset)), None)


def _bare(url: str | None) -> str:
    host, _, path = (url or "").partition("#")[0].partition("://")[2].partition("/")
    return f"{host_of(f'http://{host}')}/{path}"
