"""The words of names.toml and phrases.toml, ready to match."""

import re

from webie.text.wordlists import load_words

_NAMES = load_words("webie.auto", "article/names.toml")
_PHRASES = load_words("webie.auto", "article/phrases.toml")

META_FIELDS = {key: (rank, name) for name, keys in _NAMES["meta"].items() for rank, key in enumerate(keys.split())}
SURNAMES = frozenset("".join(_PHRASES["surnames"].split()))
PLAIN_SURNAMES = str(_PHRASES["plain_surnames"])


def any_of(*lists: str, only_ascii: bool = False) -> str:
    """A pattern for any phrase of the named lists. With few phrases, it is searched much faster."""
    phrases = (phrase for name in lists for phrase in _PHRASES[name] if phrase.isascii() or not only_ascii)
    return "(?:" + "|".join(phrases) + ")"


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)
