"""Where a command's result goes, and how crawled text is shown in a terminal."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from webie.cli.sources import files_under
from webie.errors import InputError

if TYPE_CHECKING:
    from webie.sheets import Target

_INPUTS = ("sources", "ontology", "rules", "lexicon", "stop_words", "sparql")  # parameters that may name files to read
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Crawled text as one line that cannot steer a terminal."""
    return _CONTROLS.sub(" ", text)


def echo_json(record: Any) -> None:
    """One dataclass or dict as one line."""
    fields = record if isinstance(record, dict) else asdict(record)
    line = json.dumps(fields, ensure_ascii=False, default=datetime.isoformat)
    click.echo(_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", line))


def echo_columns(rows: Iterable[Iterable[str]]) -> None:
    from webie.table.output import aligned

    click.echo("\n".join(aligned([list(map(harmless, row)) for row in rows])))


def write_lines(target: "Target", rows: Iterable[Iterable[object]]) -> None:
    """A line a row, with tabs between the cells."""
    from webie.sheets import write_text

    write_text(target, ("\t".join(harmless(str(cell)) for cell in row) + "\n" for row in rows))


def output_of(
    format: str | None, output: Path | None, formats: Sequence[str], default: str = "text"
) -> "tuple[Target, str]":
    """Where to write, and in which format; "text" is for the terminal."""
    from webie.sheets import format_of

    output = None if str(output) == "-" else output
    if output and output.is_file() and any(map(output.samefile, _input_files())):
        raise InputError(f"{output}: is one of this command's inputs, and would be overwritten. Give -o another file.")
    format = format or (format_of(output, formats) if output else default)
    if format == "xlsx" and not output and sys.stdout.isatty():
        raise InputError("A workbook cannot be printed. Name a file: -o result.xlsx")
    return output or sys.stdout.buffer, format


def _input_files() -> Iterator[Path]:
    for given in map(click.get_current_context().params.get, _INPUTS):
        for name in given if isinstance(given, tuple) else [given]:
            with suppress(InputError, OSError):  # a URL, a shipped name or a query
                yield from files_under(Path(name)) if name else ()
