"""The objects of a JSON or JSON Lines file as flat records."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from webie.errors import InputError

IsRow = Callable[[Iterable[str]], bool]  # whether these keys are those of a row
_FLATTENED_LEVELS = 2


def json_records(
    path: Path, text: str, is_row: IsRow, whole: Collection[str]
) -> Iterator[tuple[int, dict[str, object]]]:
    """Each record with the line that it starts on. Objects within it are flattened, but for the keys in `whole`."""
    return ((line, record) for line, outer in _json_objects(path, text) for record in _records(outer, is_row, whole))


def _records(outer: dict[str, object], is_row: IsRow, whole: Collection[str]) -> list[dict[str, object]]:
    """The object as one row. Or, where it only wraps a list of rows, those, each with the objects beside the list."""
    record = _flattened(outer, whole)
    lists = [value for value in record.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if lists and not is_row(record):
        for rows in lists:
            if all(isinstance(row, dict) for row in rows) and is_row(_flattened(rows[0], whole)):
                beside = {key: value for key, value in record.items() if "." in key and value is not rows}
                return [beside | _flattened(row, whole) for row in rows]
    return [record]


def _flattened(record: dict[str, object], whole: Collection[str], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict) and key not in whole and prefix.count(".") < _FLATTENED_LEVELS:
            flat |= _flattened(value, whole, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _json_objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, object]]]:
    """Objects one a line, spread over lines, or in one array; each with the line that it starts on."""
    decode, between = json.JSONDecoder(strict=False).raw_decode, re.compile(r"[^\s,\[\]]")
    number, counted, end = 1, 0, 0
    while opening := between.search(text, end):
        number += text.count("\n", counted, opening.start())
        counted = opening.start()
        try:
            record, end = decode(text, counted)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too deep or too long"
            raise InputError(f"{path}:{number}: this is not valid JSON ({cause}). Mend or remove it.") from None
        if not isinstance(record, dict):
            raise InputError(f'{path}:{number}: each row must be a JSON object, such as {{"name": "value"}}.')
        if record:
            yield number, record
