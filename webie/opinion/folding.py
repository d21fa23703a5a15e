"""The form in which search and sentiment compare text."""

import re
import unicodedata
from array import array
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from webie.text import normalize

_ACCENTED_LATIN = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
_RADICALS = range(0x2F00, 0x2FD6)  # they look like characters, and stand for them in text copied from PDF files


def fold(text: str) -> str:
    """Lower case, half width, simplified characters and no Latin accents. Offsets are unchanged."""
    return text.translate(_table())


def data_lines(name: str) -> list[str]:
    """The lines of one of this part's data files, without comments and blanks."""
    lines = files("webie.opinion").joinpath("data", name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def data_sections(name: str) -> Iterator[tuple[str, str]]:
    """Each line of a data file, with the [heading] that it stands under."""
    heading = ""
    for line in data_lines(name):
        if found := re.fullmatch(r"\[([-a-z0-9 ]+)\]", line):
            heading = found[1]
        else:
            yield heading, line


@cache
def _table() -> list[int]:
    # `translate` reads a list faster than a dict, and leaves alone what lies past its end.
    table = list(range(0x2A6E0))
    for code in _ACCENTED_LATIN:
        table[code] = ord(unicodedata.normalize("NFD", chr(code))[0])
    for line in data_lines("simplified.txt"):
        for traditional, simplified in map(tuple, line.split()):
            table[ord(traditional)] = ord(simplified)
    for code in _RADICALS:
        table[code] = table[ord(unicodedata.normalize("NFKC", chr(code)))]
    # Case and width go into the same table, so that a text is read once.
    every = array("I", range(len(table))).tobytes().decode("utf-32", "surrogatepass")
    return [table[ord(plain)] for plain in normalize.fold(every)]
