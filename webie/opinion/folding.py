"""The form in which search and sentiment compare text."""

import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from webie.text import normalize

Codes = NDArray[np.uint32]

_ACCENTED_LATIN = (*range(0xC0, 0x250), *range(0x1E00, 0x1F00))
_RADICALS = range(0x2F00, 0x2FD6)  # they look like characters, and stand for them in text copied from PDF files
_CASED = 0x20000  # no later character has a case or a width


def fold(text: str) -> str:
    """Lower case, half width, simplified characters and no Latin accents. Offsets are unchanged."""
    return text.lower() if text.isascii() and "\t" not in text else text_of(folded_codes(text))


def fold_each(texts: Sequence[str]) -> list[str]:
    folded = fold("".join(texts))
    return [folded[start:end] for start, end in pairwise(accumulate(map(len, texts), initial=0))]


def folded_codes(text: str) -> Codes:
    return _table().take(codes_of(text))


def codes_of(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def text_of(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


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
def _table() -> Codes:
    table = np.arange(sys.maxunicode + 1, dtype="<u4")
    for code in _ACCENTED_LATIN:
        table[code] = ord(unicodedata.normalize("NFD", chr(code))[0])
    for line in data_lines("simplified.txt"):
        for traditional, simplified in map(tuple, line.split()):
            table[ord(traditional)] = ord(simplified)
    for code in _RADICALS:
        table[code] = table[ord(unicodedata.normalize("NFKC", chr(code)))]
    # Case and width go into the same table, so that a text is read once.
    table[:_CASED] = table.take(codes_of(normalize.fold(text_of(np.arange(_CASED, dtype="<u4")))))
    return table
