"""Word lists: the TOML files that hold what a package knows of languages and markup."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any


@cache
def load_words(package: str, name: str) -> dict[str, Any]:
    """A TOML file that ships in a package, as in `load_words("webie.page", "roles.toml")`."""
    return tomllib.loads(files(package).joinpath(name).read_text(encoding="utf-8"))


def any_word(words: Iterable[str]) -> str:
    """A pattern for the longest of some words. It shares their beginnings, which makes it several times faster."""
    ordered = sorted(words)
    branches = [
        (r"\s+" if first == " " else re.escape(first)) + any_word(word[1:] for word in group)
        for first, group in groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    optional = not ordered[0]
    if len(branches) <= (0 if optional else 1):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'?' if optional else ''}"
