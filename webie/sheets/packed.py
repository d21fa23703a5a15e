"""Rows from a file that may be packed as .gz or .xz."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from webie.errors import InputError, LimitError
from webie.sheets.read import Row, read_rows
from webie.text.files import read_unpacked


def read_packed_rows(
    path: Path, columns: Mapping[str, Iterable[str]], required: Collection[str], most_bytes: int
) -> Iterator[Row]:
    """As `read_rows`. A file of more than `most_bytes`, once unpacked, is refused."""
    if len(data := read_unpacked(path, most_bytes + 1)) > most_bytes:
        raise LimitError(f"{path} holds more than the limit of {most_bytes >> 20} MB. Split it.")
    with TemporaryDirectory() as folder:
        (unpacked := Path(folder, "rows")).write_bytes(data)
        try:
            for row in read_rows(unpacked, columns, required=required):
                yield replace(row, place=row.place.replace(str(unpacked), str(path)))
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(path))) from None
