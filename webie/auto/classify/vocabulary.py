"""The words by which pages are told apart."""

import re
from functools import cache

from webie.text.wordlists import load_words

_FILE = "classify/vocabulary.toml"


@cache
def pattern(table: str, name: str) -> re.Pattern[str]:
    return re.compile("|".join(load_words("webie.auto", _FILE)[table][name]))


def thread_cues(place: str, text: str) -> int:
    """How strongly the text found in a place speaks for a thread rather than an article."""
    text = text.lower()
    return sum(
        cue["weight"] for cue in load_words("webie.auto", _FILE)["cues"][place] if re.search("|".join(cue["any"]), text)
    )
