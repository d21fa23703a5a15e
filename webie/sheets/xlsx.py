"""Excel workbooks, in constant memory and past Excel's limits on a cell and on a sheet."""

import re
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from webie.errors import InputError, LimitError
from webie.sheets.cells import cell_text

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # UTF-16 units, of which a character takes one or two
_LONG_NUMBER = 1e11  # Excel would show it with an exponent, and round it from 16 digits on
OVERFLOW = "rest of long cells"
_OVERFLOW_HEADER = ("sheet", "row", "column", "text continues")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_SURROGATE = re.compile("[\ud800-\udfff]")

Line = tuple[int, list[str]]


class Sheet:
    """Rows under one header. They go on in another sheet when one is full."""

    def __init__(self, book: "Book", name: str, header: Sequence[Sequence[object]]) -> None:
        self._book, self._name, self._header = book, name, header
        self._parts = 0
        self._start_part()

    def _start_part(self) -> None:
        self._parts += 1
        self._part = self._book.workbook.add_worksheet(self._name + (f" ({self._parts})" if self._parts > 1 else ""))
        self._row = 0
        self._part.freeze_panes(len(self._header), 0)
        self._part.set_column(0, max(map(len, self._header), default=1) - 1, 18)
        for row in self._header:
            self.add(row, self._book.bold)

    def add(self, values: Sequence[object], style: object = None) -> None:
        if len(values) > MAX_COLUMNS:
            raise LimitError(f"Excel holds {MAX_COLUMNS:,} columns, and a row has {len(values):,}. Write CSV instead.")
        if self._row == MAX_ROWS:
            self._start_part()
        for column, value in enumerate(values):
            if (
                isinstance(value, int | float | Decimal)
                and not isinstance(value, bool)
                and abs(float(value)) < _LONG_NUMBER
            ):
                self._part.write_number(self._row, column, value, style)
            elif text := cell_text(value):
                self._part.write_string(self._row, column, self._fitted(text, column), style)
        self._row += 1

    def finish(self) -> None:
        """Each sheet holds a scratch file open until then, and a thousand would use up the process's files."""
        _close_scratch(self._part)

    def _fitted(self, text: str, column: int) -> str:
        text = _SURROGATE.sub("\ufffd", text)
        size = MAX_CELL // 2
        if len(text) <= size or len(text.encode("utf-16-le")) <= 2 * MAX_CELL:
            return text
        for start in range(size, len(text), size):
            self._book.overflow().add((self._part.name, self._row + 1, column + 1, text[start : start + size]))
        return text[:size]


class Book:
    """A workbook being written, with a sheet for the text that overflows a cell."""

    def __init__(self, workbook: Any) -> None:
        self.workbook = workbook
        self.bold = workbook.add_format({"bold": True})
        self._overflow: Sheet | None = None

    def overflow(self) -> Sheet:
        self._overflow = self._overflow or Sheet(self, OVERFLOW, [_OVERFLOW_HEADER])
        return self._overflow


@contextmanager
def new_book(stream: IO[bytes]) -> Iterator[Book]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix="webie-", ignore_cleanup_errors=True) as scratch:
        workbook = Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield Book(workbook)
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for part in workbook.worksheets():
                _close_scratch(part)


def _close_scratch(part: Any) -> None:
    part._opt_close()  # XlsxWriter has no public way


def read_sheets(path: Path) -> Iterator[tuple[str, Iterator[Line]]]:
    """Each visible sheet's name and numbered rows, with long cells made whole."""
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        with _readable(path), warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = load_workbook(stream, read_only=True, data_only=True)
        rests: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
        if OVERFLOW in book.sheetnames:
            for _, cells in _lines(path, book[OVERFLOW], {}):
                if len(cells) == len(_OVERFLOW_HEADER) and cells[2].isdecimal():
                    rests[cells[0], cells[1]].append((int(cells[2]) - 1, cells[3]))
        for sheet in book.worksheets:
            if sheet.title != OVERFLOW and sheet.sheet_state == "visible":
                yield sheet.title, _lines(path, sheet, rests)


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, KeyError, IndexError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not a readable workbook ({error}). Save it again as .xlsx or .csv.") from error


def _lines(path: Path, sheet: Any, rests: dict[tuple[str, str], list[tuple[int, str]]]) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
    with _readable(path):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [_shown(value) for value in values]
            for column, rest in rests.get((sheet.title, str(number)), ()):
                cells[column] += rest
            yield number, cells


def _shown(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime):  # Excel has no date without a time
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return cell_text(value)
