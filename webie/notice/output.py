"""Records, as Record.to_dict gives them, written to a file."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from webie.sheets import Target, write_json, write_rows, write_text
from webie.sheets.cells import cell_text

FORMATS = ("csv", "xlsx", "json", "jsonl")

_NESTED = ("fields", "typed", "places", "words", "groups", "extras")


def write_records(target: Target, format: str, records: Iterable[Mapping[str, Any]], *, groups: bool = False) -> None:
    """In CSV and XLSX each field is a column, with its typed value beside it; `groups` gives each group a row."""
    if format in ("json", "jsonl"):
        write_json(target, format, records)
    elif format == "text":
        write_text(target, (f"{line}\n" for each in records for line in _as_text(each)))
    else:
        _write_flat(target, format, (row for record in records for row in _rows(record, groups)))


def _write_flat(target: Target, format: str, rows: Iterable[dict[str, object]]) -> None:
    """The columns are known only after the last row, so the rows wait on disk."""
    columns: dict[str, dict[str, None]] = {}  # each field with its typed columns
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for row in rows:
            for name in row:
                columns.setdefault(name.partition(":")[0], {})[name] = None
            waiting.write(json.dumps(row, default=cell_text) + "\n")
        waiting.seek(0)
        order = sorted(columns, key=_NESTED.__contains__)
        write_rows(target, format, [name for field in order for name in columns[field]], map(json.loads, waiting))


def _rows(record: Mapping[str, Any], each_group: bool) -> Iterator[dict[str, object]]:
    head = {name: value for name, value in record.items() if name not in _NESTED}
    head["secondary"] = ", ".join(record["secondary"])
    values = {name: {"text": text, "typed": record["typed"].get(name)} for name, text in record["fields"].items()}
    if each_group and record["groups"]:
        repeated = {name for group in record["groups"] for name in group}
        shared = _cells({name: value for name, value in values.items() if name not in repeated})
        for number, group in enumerate(record["groups"], 1):
            yield head | {"group": number} | shared | _cells(group)
    else:
        groups = [{name: value["text"] for name, value in group.items()} for group in record["groups"]]
        yield head | _cells(values) | {"groups": groups or None, "extras": record["extras"] or None}


def _cells(values: Mapping[str, Mapping[str, Any]]) -> dict[str, object]:
    cells: dict[str, object] = {}
    for name, value in values.items():
        cells[name] = value["text"]
        if isinstance(value["typed"], dict):
            cells |= {f"{name}:{part}": each for part, each in value["typed"].items()}
        elif value["typed"] is not None:
            cells[f"{name}:value"] = value["typed"]
    return cells


def _as_text(record: Mapping[str, Any]) -> Iterator[str]:
    yield f"{record.get('source') or record['url']}: {', '.join([record['domain'], *record['secondary']])}"
    for name, text in record["fields"].items():
        typed = record["typed"].get(name)
        if isinstance(typed, dict):
            typed = f"{typed['low'] or ''}..{typed['high'] or ''} a {typed['period']}"
        yield f"  {name}: {text}".replace("\n", "\n    ") + ("" if typed is None else f"  = {typed}")
    for number, group in enumerate(record["groups"], 1):
        short = (f"{name}: {value['text']}" for name, value in group.items() if "\n" not in value["text"])
        yield f"  [{number}] " + "; ".join(short)
    for name, text in record["extras"].items():
        yield f"  + {name}: {text}"
    yield ""
