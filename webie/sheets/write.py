"""Rows to a file, one at a time."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO

from webie.errors import InputError
from webie.sheets.cells import cell_text, guarded, to_json
from webie.sheets.target import Target, open_target
from webie.sheets.xlsx import Sheet, new_book

FORMATS = ("csv", "xlsx", "jsonl")

Values = Sequence[object] | Mapping[str, object]
Grid = Sequence[Sequence[object]]


def write_rows(target: Target, format: str, columns: Sequence[str], rows: Iterable[Values]) -> int:
    """Write a header and rows, each a list in the columns' order or a dict, and return how many."""
    count = 0
    with row_writer(target, format, columns) as write:
        for row in rows:
            write(row)
            count += 1
    return count


@contextmanager
def row_writer(target: Target, format: str, columns: Sequence[str]) -> Iterator[Callable[[Values], object]]:
    """A function that writes one row, for callers that are handed their rows. A stream is left open."""
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r} for rows. Use one of {', '.join(FORMATS)}.")

    def listed(row: Values) -> Sequence[object]:
        return [row.get(name) for name in columns] if isinstance(row, Mapping) else row

    with open_target(target) as stream:
        if format == "xlsx":
            with new_book(stream) as book:
                sheet = Sheet(book, "rows", [columns])
                yield lambda row: sheet.add(listed(row))
        elif format == "csv":
            write = _csv_writer(stream)
            write(columns)
            yield lambda row: write(listed(row))
        else:
            lines = _Utf8(stream)
            yield lambda row: lines.write(to_json(dict(zip(columns, listed(row), strict=True))) + "\n")


def write_sheets(target: Target, format: str, sheets: Iterable[tuple[str, Grid, Grid]]) -> None:
    """Write several (name, header rows, rows): a sheet each in XLSX, with an empty line between in CSV."""
    with open_target(target) as stream:
        if format == "xlsx":
            with new_book(stream) as book:
                for name, header, rows in sheets:
                    sheet = Sheet(book, name, header)
                    for row in rows:
                        sheet.add(row)
                    sheet.finish()
        else:
            write = _csv_writer(stream)
            for index, (_, header, rows) in enumerate(sheets):
                for row in ([[]] if index else []) + [*header, *rows]:
                    write(row)


def write_text(target: Target, pieces: Iterable[str]) -> None:
    with open_target(target) as stream:
        stream.writelines(piece.encode(errors="replace") for piece in pieces)


def write_json(target: Target, format: str, objects: Iterable[object]) -> None:
    """Write nested objects one a line: as they are for "jsonl", inside an array for "json"."""
    if format == "jsonl":
        write_text(target, (to_json(each) + "\n" for each in objects))
    else:
        items = ((",\n" if index else "\n") + to_json(each) for index, each in enumerate(objects))
        write_text(target, chain(["["], items, ["\n]\n"]))


class _Utf8:
    """Unlike io.TextIOWrapper, it never closes the caller's stream."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(text.encode(errors="replace"))


def _csv_writer(stream: IO[bytes]) -> Callable[[Sequence[object]], object]:
    text = _Utf8(stream)
    text.write("\ufeff")  # without it Excel reads the file in the system's code page
    # Where Excel splits at semicolons, an unquoted "a;=1+1" would hold a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    return lambda row: writer.writerow(["" if value is None else guarded(cell_text(value)) for value in row])
