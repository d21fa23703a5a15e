"""Row files (CSV, XLSX, JSON Lines): written so that Excel shows them right, read as people save them."""

from webie.sheets.read import Row, read_rows
from webie.sheets.target import Target, format_of, open_target
from webie.sheets.write import FORMATS, row_writer, write_json, write_rows, write_sheets, write_text

__all__ = [
    "FORMATS",
    "Row",
    "Target",
    "format_of",
    "open_target",
    "read_rows",
    "row_writer",
    "write_json",
    "write_rows",
    "write_sheets",
    "write_text",
]
