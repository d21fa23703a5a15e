"""Rows from a file as people save it: any separator, encoding or letter case, under a title or none."""

import csv
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, tee
from operator import itemgetter
from pathlib import Path

from webie.errors import InputError
from webie.sheets.cells import cell_text, unguarded
from webie.sheets.json_records import json_records
from webie.sheets.xlsx import Line, read_sheets
from webie.text.files import read_text

HEADER_WITHIN = 30  # rows
_SEPARATORS = ",\t;|，；"
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_JSON = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[{\]])")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|meta|style|body|table)\b", re.IGNORECASE)
_HTML_BREAK = re.compile(r"<br\b[^>]*>|</p>", re.IGNORECASE)
_PASTED = re.compile(r"\s*(```\w*|// [^\r\n]*)(?=[\r\n])")
_NOT_OF_A_NAME = re.compile(r"[\W_]+")


@dataclass(slots=True)
class Row:
    """One row of a file, by column name."""

    place: str  # "sites.csv:12", to start an error message with
    line: int
    cells: dict[str, str]  # the columns asked for that the file has, exactly as written
    extra: dict[str, str]  # its other filled cells, by heading

    def __getitem__(self, column: str) -> str:
        """A cell without the spaces around it; "" where the file lacks the column."""
        return self.cells.get(column, "").strip()


def read_rows(
    path: str | os.PathLike[str],
    columns: Mapping[str, Iterable[str]],
    *,
    required: Collection[str] = (),
    headerless: bool = False,
    whole: Collection[str] = (),
    on_bad: Callable[[InputError], None] | None = None,
) -> Iterator[Row]:
    """The filled rows of a CSV, TSV, text, XLSX, HTML, JSON or JSON Lines file, told apart by content.

    `columns` gives each name its synonyms, best first. With `headerless`, a file that has no header is read
    too, its cells in the order of `columns`. A JSON object within a row gives columns such as `user.name`, unless its
    key is in `whole`. A row with too many cells goes to `on_bad`; without that, it ends the reading.
    """
    path, wanted = Path(path), _Columns(columns, required, headerless, on_bad)
    with path.open("rb") as stream:
        magic = stream.read(4) if path.is_file() else b""  # a pipe can be read only once
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or password-protected Excel file. Save it as a plain .xlsx or .csv.")
    if magic == b"PK\x03\x04":
        return _sheet_rows(path, read_sheets(path), wanted)
    text = _unfenced(read_text(path))
    if _HTML.match(text):
        return _sheet_rows(path, _html_tables(text), wanted)
    return _json_rows(path, text, wanted, whole) if _JSON.match(text) else _text_rows(path, text, wanted)


def _unfenced(text: str) -> str:
    """Without the code fence or opening comment that comes along from a chat or a README. Lines keep their numbers."""
    if not (opening := _PASTED.match(text)):
        return text
    return text[: opening.start(1)] + text[opening.end() :].rstrip().removesuffix("```")


def _key(heading: str) -> str:
    return _NOT_OF_A_NAME.sub("", unicodedata.normalize("NFKC", heading)).casefold()


class _Columns:
    def __init__(
        self,
        columns: Mapping[str, Iterable[str]],
        required: Collection[str],
        headerless: bool,
        on_bad: Callable[[InputError], None] | None,
    ) -> None:
        self.on_bad = on_bad
        self.spellings = {name: [name, *synonyms] for name, synonyms in columns.items()}
        self.required, self.headerless = required, headerless
        self._keys = {name: [_key(each) for each in spellings] for name, spellings in self.spellings.items()}

    def places(self, headings: Iterable[str]) -> dict[int, str]:
        """The column name at each position that has one."""
        keys = [_key(heading) for heading in headings]
        found: dict[int, str] = {}
        for name, spellings in self._keys.items():
            at = next((keys.index(key) for key in spellings if key in keys and keys.index(key) not in found), None)
            if at is not None:
                found[at] = name
        return found

    def fit(self, cells: list[str]) -> int:
        """How many columns these cells name; 0 if they cannot be the header."""
        names = self.places(cells).values()
        return len(names) if all(name in names for name in self.required) else 0

    def has_main(self, headings: Iterable[str]) -> bool:
        """Whether the first column that was asked for is among these."""
        return next(iter(self.spellings)) in self.places(headings).values()

    def missing(self, place: str, headings: list[str]) -> InputError:
        present = self.places(headings).values()
        name = next((name for name in self.required or self.spellings if name not in present), "")
        seen = ", ".join(repr(heading[:30]) for heading in headings[:12])
        return InputError(
            f"{place}: there is no '{name}' column among {seen}. Name one {' or '.join(self.spellings[name][:5])}."
        )


def _row(label: str, line: int, cells: list[str], headings: list[str], places: dict[int, str]) -> Row:
    named = {name: cells[at] if at < len(cells) else "" for at, name in places.items()}
    extra = {
        (headings[at].strip() if at < len(headings) else "") or f"column {at + 1}": cell
        for at, cell in enumerate(cells)
        if cell and at not in places
    }
    return Row(f"{label}:{line}", line, named, extra)


def _filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(map(str.strip, line[1])))


def _grid_rows(label: str, top: list[Line], rest: Iterator[Line], wanted: _Columns, *, split: bool) -> Iterator[Row]:
    """`split` says that the cells came from splitting text, where one too many means a misplaced separator."""
    fits = [wanted.fit(cells) for _, cells in top]
    headings: list[str] = []
    if any(fits):
        at = fits.index(max(fits))
        headings, top = top[at][1], top[at + 1 :]
    elif top and not wanted.headerless:
        number, cells = max(top, key=lambda line: (len(wanted.places(line[1])), sum(map(bool, line[1]))))
        raise wanted.missing(f"{label}:{number}", cells)
    places = wanted.places(headings or wanted.spellings)
    for number, cells in chain(top, rest):
        if split and headings and any(map(str.strip, cells[len(headings) :])):
            error = InputError(
                f"{label}:{number}: this row has {len(cells)} cells and the header has {len(headings)}. "
                "Put double quotes around a cell that holds the separator."
            )
            if not wanted.on_bad:
                raise error
            wanted.on_bad(error)
        elif cells != headings:  # files joined end to end repeat their header
            yield _row(label, number, cells, headings, places)


def _html_tables(text: str) -> Iterator[tuple[str, Iterator[Line]]]:
    """Many a system's "export to Excel" is a web page."""
    from webie.page import parse_html

    for number, table in enumerate(parse_html(_HTML_BREAK.sub("\n", text)).root.tables(), 1):
        yield f"table {number}", enumerate(table, 1)


def _sheet_rows(path: Path, sheets: Iterable[tuple[str, Iterator[Line]]], wanted: _Columns) -> Iterator[Row]:
    """The rows of every sheet that has the columns; or else of the first sheet that has anything."""
    first: list[Row] | InputError | None = None
    found = False
    for name, lines in sheets:
        rest = _filled(lines)
        top = list(islice(rest, HEADER_WITHIN))
        rows = _grid_rows(f"{path}[{name}]", top, rest, wanted, split=False)
        if any(wanted.fit(cells) for _, cells in top):
            found = True
            yield from rows
        elif top and first is None and not found:
            try:
                first = list(rows)
            except InputError as error:
                first = error
    if first and not found:
        if isinstance(first, InputError):
            raise first
        yield from first


def _text_rows(path: Path, text: str, wanted: _Columns) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    top = [line[0][:2000] for line in islice(_LINE.finditer(text), 10 * HEADER_WITHIN) if line[0].strip()]
    separator, padded = _dialect(top[:HEADER_WITHIN], wanted)
    rest = _filled(_split(path, text, separator, padded))
    return _grid_rows(str(path), list(islice(rest, HEADER_WITHIN)), rest, wanted, split=True)


def _dialect(top: list[str], wanted: _Columns) -> tuple[str, bool]:
    """The separator, and whether spaces follow it. NUL stands for none: each line is one cell."""
    trials = [(mark, line, line.split(mark)) for line in top for mark in _SEPARATORS if mark in line]
    trials += [("\0", line, [line]) for line in top if not any(mark in line for mark in _SEPARATORS)]
    if not trials:
        return ",", False
    mark, line, cells = max(trials, key=lambda trial: (wanted.fit(trial[2]), len(wanted.places(trial[2]))))
    if wanted.places(cells):
        return mark, mark + " " in line
    if wanted.headerless and len(wanted.spellings) == 1 and "\t" not in line:
        return "\0", False
    return max(_SEPARATORS, key=lambda mark: sum(mark in line for line in top)), True


def _split(path: Path, text: str, separator: str, padded: bool) -> Iterator[Line]:
    lines, copies = tee(map(itemgetter(0), _LINE.finditer(text)))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = 1
    for line in copies:
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num > number:
                raise InputError(
                    f'{path}:{number}: a cell opens with a double quote that is not closed. Close it, or write "".'
                ) from None
            cells = _typed(line.rstrip("\r\n"), separator, padded)
        is_guarded = reader.line_num > number or "'" in line or "\t" in line
        yield number, list(map(unguarded, cells)) if is_guarded else cells
        for _ in range(reader.line_num - number):
            next(copies)
        number = reader.line_num + 1


def _typed(line: str, separator: str, padded: bool) -> list[str]:
    """A line whose quotes are no CSV quoting: spaces follow one, or a cell begins with a quotation."""
    cell = re.compile(rf'(?:^|[{separator}])(?: *"((?:[^"]|"")*+)" *(?=[{separator}]|$)|([^{separator}]*))')
    return [quoted.replace('""', '"') or (bare.lstrip(" ") if padded else bare) for quoted, bare in cell.findall(line)]


def _json_rows(path: Path, text: str, wanted: _Columns, whole: Collection[str]) -> Iterator[Row]:
    headings: list[str] | None = None
    places: dict[int, str] = {}
    for number, record in json_records(path, text, wanted.has_main, whole):
        if list(record) != headings:
            places = wanted.places(record)
            if headings is None and not wanted.fit(list(record)):
                raise wanted.missing(f"{path}:{number}", list(record))
            headings = list(record)
        yield _row(str(path), number, [cell_text(value) for value in record.values()], list(record), places)
