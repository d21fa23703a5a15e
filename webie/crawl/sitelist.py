"""Finding the sites in a user's list: a sheet with headings, or one site on each line among other cells."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from webie.errors import InputError
from webie.sheets import Row, read_rows
from webie.text.files import read_text

URL_COLUMN = ["网址", "地址", "链接", "link", "address", "start_url", "URL地址", "网站地址", "網址"]
SITE_COLUMN = ["site", "website", "网站", "站点", "網站"]  # the addresses, or the names if another column has those
_UNHEADED = dict.fromkeys((f"unheaded {number}" for number in range(8)), ())  # only a file with no headings has these
_SHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".jsonl")
# A comma inside a URL, as in list,600000.html or ids=1,2, is followed by more of the URL.
_ADDRESS = re.compile(
    r"[^\s,;|，；、。]+(?:[,;|](?=[,;\w-]{0,200}[/=]|[,\w-]{0,200}\.[a-z]|\d+(?![^\s,]))[^\s,;|，；、。]*)*"
)
_WEB = re.compile(r"(?<![\w/=?&.-])https?://|(?<=\d\.)https?://", re.IGNORECASE | re.ASCII)
_SEPARATORS = "\t,;|，；、"
_COMMENT = re.compile(r"(?:^|\s)#.*")
_BULLET = re.compile(r"^\s*(?:\d{1,4}(?:[、)）]|\.(?=\s|https?://))|[-*•](?=\s))\s*")


class Entry(NamedTuple):
    """One site in a user's list, and the line that names it."""

    place: str
    address: str  # a URL or a site's name
    others: Sequence[str] = ()  # with no headings, the cells around it
    row: Row | None = None  # with headings


def read_entries(path: Path, columns: Mapping[str, Iterable[str]] | None = None) -> Iterator[Entry]:
    """`columns` are the headings wanted besides the address's."""
    wanted = {"url": URL_COLUMN + SITE_COLUMN, **(columns or {}), **_UNHEADED}
    rest = read_rows(path, wanted, required=["url"], headerless=True)
    first = next(rest, None)
    rows = chain([first] if first else [], rest)
    if first and len(first.cells) < len(wanted):
        entries = _headed(rows)
    elif path.suffix.lower() in _SHEETS:
        entries = (entry for row in rows for entry in _unheaded(row.place, [row[name] for name in wanted]))
    else:
        lines = enumerate(read_text(path).splitlines(), 1)
        entries = (entry for number, line in lines for entry in _unheaded(f"{path}:{number}", _typed_cells(line)))
    found = False
    for entry in entries:
        if not entry.address.startswith("#"):
            found = True
            yield entry
    if not found:
        raise InputError(f"{path} lists no site. Put one URL on each line.")


def _headed(rows: Iterable[Row]) -> Iterator[Entry]:
    for row in rows:
        if row["name"] and not row["url"]:
            raise InputError(f"{row.place}: {row['name']} has no URL. Give it one, or remove the row.")
        urls = [cell for cell in _typed_cells(row["url"]) if _WEB.match(cell)]
        yield from (Entry(row.place, url, row=row) for url in (urls if len(urls) > 1 else [row["url"]]) if url)


def _unheaded(place: str, cells: list[str]) -> list[Entry]:
    if len(filled := list(filter(None, cells))) == 1 and len(filled[0].split()) > 1:  # a line, typed into one cell
        cells = _typed_cells(filled[0])
    if not any(cells) or cells[0].startswith("#"):
        return []
    urls = [cell for cell in cells if _WEB.match(cell)]
    if len(urls) > 1:
        if len(urls) < sum(map(bool, cells)):
            raise InputError(f"{place}: there are {len(urls)} URLs here. Put each site on a line of its own.")
        return [Entry(place, url) for url in urls]
    at = cells.index(urls[0] if urls else next(filter(None, cells)))
    unnumbered = [cell for cell in cells[:at] if cell and not cell.isdecimal()]
    return [Entry(place, cells[at], unnumbered + cells[at + 1 :])]


def _typed_cells(line: str) -> list[str]:
    line = _BULLET.sub("", _COMMENT.sub("", line).replace('"', ""))
    starts = [found.start() for found in _WEB.finditer(line)] or [0]
    before = re.split(f"[{_SEPARATORS}]", line[: starts[0]])
    cells = list(filter(None, (cell.strip(" 　:：") for cell in before)))
    for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
        if address := _ADDRESS.search(part := line[start:end]):
            rest = part[address.end() :].strip(" 　。")
            others = rest.split(rest[0])[1:] if rest and rest[0] in _SEPARATORS else rest.split()
            cells += [address[0], *(cell.strip() for cell in others)]
    return cells
