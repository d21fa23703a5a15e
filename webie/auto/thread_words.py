"""The vocabulary of forums, from thread/words.toml. It is outside that package so that using it loads no reader."""

import re
from functools import lru_cache

from webie.text.wordlists import load_words

_WORDS = load_words("webie.auto", "thread/words.toml")
_TRIM = " :：|·•»›>-–—,，[]【】()（）/"


class Words:
    """Alternatives in lower case. Lowering the text is much quicker than matching without case."""

    def __init__(self, alternatives: list[str]) -> None:
        self.regex = re.compile("|".join(alternatives))

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text.lower())

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self.regex.fullmatch(text.lower())


def _compiled(section: str) -> dict[str, Words]:
    return {name: Words(alternatives) for name, alternatives in _WORDS[section].items()}


ADDRESSES = _compiled("addresses")
LABELS = _compiled("labels")
PHRASES = _compiled("phrases")
QUOTED_POST = ADDRESSES["quoted_post"].regex.pattern
FLOORS: dict[str, int] = _WORDS["floors"]


def trimmed(text: str) -> str:
    """Without the separators and brackets that sites put around a label or a name."""
    return text.strip(_TRIM)


@lru_cache(maxsize=8192)
def is_control(text: str) -> bool:
    """Whether a short text is the site's own: a button, a label, a counter or a separator."""
    word = trimmed(text)
    return not word or bool(LABELS["control"].fullmatch(word)) or floor_in(word) is not None


@lru_cache(maxsize=4096)
def floor_in(text: str) -> int | None:
    match = LABELS["floor"].fullmatch(text)
    return number_in(match) if match else FLOORS.get(text)


def number_in(match: re.Match[str]) -> int:
    """The number that whichever alternative matched has captured."""
    return int(match[match.lastindex or 0][:9])
