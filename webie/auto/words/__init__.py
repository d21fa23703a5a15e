"""The readers' vocabulary: named lists of regular expressions in lower case, in one TOML file for each subject."""

import re
from functools import cache, lru_cache
from typing import Any

from webie.text.wordlists import load_words

_SUBJECTS = ("boilerplate", "posts", "dates", "authors", "titles", "metadata", "page_types", "rows")
_AROUND_LABEL = " :：|·•»›>-–—,，[]【】()（）/"
_LONGEST_NUMBER = 9


def word_list(name: str) -> Any:
    return next(words[name] for file in _SUBJECTS if name in (words := load_words(__name__, f"{file}.toml")))


def any_of(*names: str, only_ascii: bool = False) -> str:
    """A pattern for any phrase of the named lists. With few phrases, it is searched much faster."""
    phrases = (phrase for name in names for phrase in word_list(name) if phrase.isascii() or not only_ascii)
    return f"(?:{'|'.join(phrases)})"


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


@cache
def _compiled(name: str) -> re.Pattern[str]:
    return re.compile(any_of(name))


def mentions(name: str, text: str) -> re.Match[str] | None:
    """The first phrase of a list in a text. Lowering the text is much quicker than matching without case."""
    return _compiled(name).search(text.lower())


def is_phrase(name: str, text: str) -> re.Match[str] | None:
    """Whether the whole text is a phrase of a list."""
    return _compiled(name).fullmatch(text.lower())


def trimmed(text: str) -> str:
    """Without the separators and brackets that sites put around a label or a name."""
    return text.strip(_AROUND_LABEL)


@lru_cache(maxsize=8192)
def is_control(text: str) -> bool:
    """Whether a short text is the site's own: a button, a label, a counter or a separator."""
    word = trimmed(text)
    return not word or bool(is_phrase("control", word)) or floor_in(word) is not None


@lru_cache(maxsize=4096)
def floor_in(text: str) -> int | None:
    match = is_phrase("floor", text)
    return number_in(match) if match else word_list("floors").get(text)


def number_in(match: re.Match[str]) -> int:
    """The number that whichever alternative matched has captured."""
    return int(match[match.lastindex or 0][:_LONGEST_NUMBER])
