"""The tables of several pages, written to one file."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain, starmap
from unicodedata import combining, east_asian_width

from webie.sheets import Target, write_json, write_sheets, write_text
from webie.table.query import Rows, Table

FORMATS = ("csv", "xlsx", "json", "jsonl", "html")

Found = Iterable[tuple[str, Table]]  # each with the name of its page

_WIDEST_COLUMN = 40  # a longer cell is printed whole, and pushes its row along
_PAGE_START = (
    '<!doctype html>\n<meta charset="utf-8">\n<title>Tables</title>\n'
    "<style>table{border-collapse:collapse;margin:1em}th,td{border:1px solid #bbb;padding:.2em .6em}</style>\n"
)


def write_tables(target: Target, format: str, found: Found, *, name_pages: bool = False) -> None:
    """In CSV and XLSX, neighbours with one header are joined; `name_pages` adds a column for the page."""
    if format in ("json", "jsonl"):
        write_json(target, format, ({"source": source} | table.to_dict() for source, table in found))
    elif format == "html":
        write_text(target, chain([_PAGE_START], starmap(_as_html, found)))
    elif format == "text":
        write_text(target, starmap(_as_text, found))
    else:
        sheets = enumerate(_joined(found, name_pages), 1)
        write_sheets(target, format, ((f"table {number}", header, rows) for number, (header, rows) in sheets))


def _joined(found: Found, name_pages: bool) -> Iterator[tuple[Rows, Rows]]:
    header: Rows = []
    rows: Rows = []
    for source, table in found:
        top = [[table.caption]] * bool(table.caption) + [[*row, *["source"] * name_pages] for row in table.header]
        if (header or rows) and not (table.header and top == header):
            yield header, rows
            rows = []
        header = top
        rows += [[*row, source] for row in table.body] if name_pages else table.body
    if header or rows:
        yield header, rows


def _as_html(source: str, table: Table) -> str:
    def part(group: str, tag: str, rows: Rows) -> str:
        lines = ("".join(f"<{tag}>{escape(text)}</{tag}>" for text in row) for row in rows)
        return f"<{group}>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + f"</{group}>"

    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption else ""
    parts = part("thead", "th", table.header) + part("tbody", "td", table.body)
    return f"<p>{escape(source)}, table {table.number}</p>\n<table>{caption}{parts}</table>\n"


def _as_text(source: str, table: Table) -> str:
    title = f"{source}, table {table.number}" + (f": {table.caption}" if table.caption else "")
    return "\n".join([title, *aligned(table.header + table.body, len(table.header)), "\n"])


def aligned(rows: Rows, ruled: int = 0) -> list[str]:
    """The rows as lines of a terminal, with a rule under the first `ruled`."""
    widths = [min(max(map(_width, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    rule = [["-" * width for width in widths]] if ruled else []
    return [
        "  ".join(text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True)).rstrip()
        for row in (*rows[:ruled], *rule, *rows[ruled:])
    ]


def _width(text: str) -> int:
    return sum(2 if east_asian_width(each) in ("W", "F") else 1 for each in text if not combining(each))
