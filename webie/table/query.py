"""Keywords and a scope, applied to a page's innermost data tables."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING

from webie.errors import InputError, needs_extra
from webie.page import Element, Html, is_hidden, parse_html
from webie.table.grid import MAY_HIDE, Grid, caption_of, read_grid, texts
from webie.table.header import header_size, may_be_data
from webie.text.garbage import collecting_later

if TYPE_CHECKING:
    import pandas

MATCHES = ("all", "any")
SCOPES = ("table", "row", "column")
_CHINESE = re.compile("[\u2e80-\u9fff]")
_PADDING = re.compile(" (?=[\u2e80-\u9fff])|(?<=[\u2e80-\u9fff]) ")
_FULL_WIDTH = 0xFEE0  # from an ASCII character to its wide form
_JOINT = re.compile(r"\s+(and|or)\s+|(?<!\d)[,，]|[,，](?!\d{3}\b)", re.IGNORECASE)
_MAY_SPLIT_WORDS = f"{MAY_HIDE}, script, style, rp, select, svg"

Rows = list[list[str]]


@dataclass(frozen=True, slots=True)
class Table:
    """The part of one table that a query chose."""

    header: Rows
    body: Rows
    caption: str
    number: int  # among the page's innermost tables, from 1
    scope: str

    @property
    def rows(self) -> Rows:
        """The answer to the query: the header and the body, or only the matching rows."""
        return self.body if self.scope == "row" else self.header + self.body

    @property
    def columns(self) -> list[str]:
        """One unique name a column, joined from the header rows; a title over other rows is left out."""
        naming = [row for row in self.header if len(set(row) - {""}) > 1] or self.header[-1:]
        names, seen = [], Counter[str]()
        for at in range(len((self.header or self.body)[0])):
            name = " / ".join(dict.fromkeys(row[at] for row in naming if row[at])) or f"column {at + 1}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return names

    def to_dict(self) -> dict[str, object]:
        """For JSON. Here `rows` never repeats the header."""
        return {
            "table": self.number,
            "caption": self.caption,
            "columns": self.columns,
            "header": self.header,
            "rows": self.body,
        }

    def to_dataframe(self) -> "pandas.DataFrame":
        """The body under `columns`, all as text, so that 007 stays 007."""
        with needs_extra("pandas", "A DataFrame"):
            import pandas
        return pandas.DataFrame(self.body, columns=self.columns, dtype=str)


class Query:
    """With no keywords, everything matches."""

    def __init__(self, keywords: str | Iterable[str] = (), *, match: str = "all", scope: str = "table") -> None:
        match = {"and": "all", "or": "any"}.get(match, match)
        for name, value, choices in (("match", match, MATCHES), ("scope", scope, SCOPES)):
            if value not in choices:
                raise InputError(f"{name} cannot be {value!r}. Use one of {', '.join(choices)}.")
        given = [keywords] if isinstance(keywords, str) else keywords
        self.keywords = [tidy for keyword in given if (tidy := _tidy(str(keyword)))]
        self._in_cell = [_expression(keyword, raw=False) for keyword in self.keywords]
        self._in_markup = [_expression(keyword, raw=True) for keyword in self.keywords]
        self.scope = scope
        self._join = any if match == "any" and self.keywords else all

    @classmethod
    def parse(cls, written: str, *, match: str = "all", scope: str = "table") -> "Query":
        """From one string: "河北 and 保定", "河北 or 北京", or "河北, 保定", which `match` joins."""
        joints = {joint.lower() for joint in _JOINT.findall(written) if joint}
        if len(joints) > 1:
            raise InputError(f'"{written}" mixes "and" with "or". Use one of them, and run twice if you need both.')
        return cls(_JOINT.split(written)[::2], match=joints.pop() if joints else match, scope=scope)

    def matches(self, cells: Iterable[str]) -> bool:
        text = "\0".join(cells)
        return self._join([keyword.search(text) for keyword in self._in_cell])

    def may_match(self, table: Element) -> bool:
        """A cheap test on the raw text, which spares most tables from being laid out."""
        text = table.text
        if self._join(keyword.search(text) for keyword in self._in_markup):
            return True
        may_be_split = table.select_one(_MAY_SPLIT_WORDS) is not None or not "".join(text.split()).isprintable()
        return may_be_split and self._join(
            all(re.search(_either_width(each), text, re.IGNORECASE) for each in keyword.replace(" ", ""))
            for keyword in self.keywords
        )


def _tidy(keyword: str) -> str:
    narrow = "".join(chr(ord(each) - _FULL_WIDTH) if "！" <= each <= "～" else each for each in keyword)
    return _PADDING.sub("", " ".join(narrow.lower().split()))


def _either_width(character: str) -> str:
    if not "!" <= character <= "~":
        return character
    return f"[{re.escape(character)}{chr(ord(character) + _FULL_WIDTH)}]"


def _expression(keyword: str, *, raw: bool) -> re.Pattern[str]:
    """Chinese is spaced only for looks: 名 次 is 名次. In raw text, any space may be added or missing."""
    if raw:
        return re.compile(r"\s*".join(map(_either_width, keyword.replace(" ", ""))), re.IGNORECASE)
    gaps = (" ?" if _CHINESE.search(keyword, at, at + 2) else "" for at in range(len(keyword) - 1))
    parts = (_either_width(each) + gap for each, gap in zip_longest(keyword, gaps, fillvalue=""))
    return re.compile("".join(parts), re.IGNORECASE)


def extract_tables(
    html: bytes | str,
    keywords: str | Iterable[str] = (),
    *,
    match: str = "all",
    scope: str = "table",
    content_type: str | None = None,
) -> list[Table]:
    """The tables, rows or columns of a page in which all, or any, of the keywords occur."""
    return read_tables(parse_html(html, None, content_type), Query(keywords, match=match, scope=scope))


@collecting_later()
def read_tables(html: Html, query: Query) -> list[Table]:
    tables = html.root.select("table")
    layout = {table.parent.closest("table") for table in tables if table.parent is not None}
    found = []
    for number, table in enumerate((table for table in tables if table not in layout), 1):
        if not is_hidden(table) and query.may_match(table) and _holds_data(grid := read_grid(table)):
            header, body = _answer(grid, query)
            if body or (header and query.scope != "row"):
                found.append(Table(header, body, caption_of(table), number, query.scope))
    return found


def _holds_data(grid: Grid) -> bool:
    """One filled cell is a box around prose."""
    filled = (cell for row in grid for cell in row if cell.text)
    first = next(filled, None)
    return any(cell is not first for cell in filled)


def _answer(grid: Grid, query: Query) -> tuple[Rows, Rows]:
    rows = texts(grid)
    size = header_size(grid)
    if size == 1 and query.scope == "row" and query.keywords and query.matches(rows[0]) and may_be_data(grid):
        size = 0  # a guess must not hide a match
    header, body = rows[:size], rows[size:]
    if query.scope == "row":
        return header, [row for row in body if query.matches(row)]
    if query.scope == "column":
        kept = [at for at, column in enumerate(zip(*rows, strict=True)) if query.matches(column)]
        return _cut(header, kept), _cut(body, kept)
    return (header, body) if query.matches(map("\0".join, rows)) else ([], [])


def _cut(rows: Rows, columns: list[int]) -> Rows:
    return [cut for row in rows if any(cut := [row[at] for at in columns])]
