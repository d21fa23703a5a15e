"""Finding the kept copies of a page."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from w3lib.url import safe_url_string

from webie.ingest.capture import Capture, index_of
from webie.ingest.warc_reader import read_warc
from webie.text.urls import host_of


def find_copies(archives: Iterable[Path], url: str) -> Iterator[Capture]:
    """Each copy of the page, and of the comment endpoints that belong to it."""
    wanted = _bare(safe_url_string(url))
    for path in archives:
        for found in _indexed(path, wanted) if index_of(path).is_file() else read_warc(path):
            if isinstance(found, Capture) and _bare((found.context and found.context.origin) or found.url) == wanted:
                yield found


def _indexed(path: Path, wanted: str) -> Iterator[object]:
    ending = f"{wanted}\n"
    with index_of(path).open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if line.endswith(ending) and (offset := line.partition(" ")[0]).isdecimal():
                yield next(read_warc(path, int(offset)), None)


def _bare(url: str | None) -> str:
    host, _, path = (url or "").partition("#")[0].partition("://")[2].partition("/")
    return f"{host_of(f'http://{host}')}/{path}"
