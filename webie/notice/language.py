"""The expressions of language.toml."""

import re
from functools import cache

from webie.text.wordlists import load_words

_NAME = re.compile(r"(?<!\\[pP])\{([a-z_]+)\}")
# Chinese has no spaces: those beside it come from the markup, but for the one between a day and an hour.
_PADDING = re.compile(r" (?!(?<=日 )\d)(?:(?=[^\x00-\x7f])|(?<=[^\x00-\x7f] ))")


def expanded(expression: str) -> str:
    """An expression on one line, with each {name} of language.toml filled in."""
    entries = load_words("webie.notice", "language.toml")
    joined = re.sub(r"\n\s*", "", expression)
    return _NAME.sub(lambda name: f"(?:{expanded(entries[name[1]])})" if name[1] in entries else name[0], joined)


@cache
def pattern(expression: str) -> re.Pattern[str]:
    return re.compile(expanded(expression))


def tight(text: str) -> str:
    return _PADDING.sub("", text) if " " in text else text
