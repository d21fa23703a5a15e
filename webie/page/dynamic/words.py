"""The word lists of words.toml, compiled."""

import re
from functools import cache

from webie.text.wordlists import load_words


@cache
def pattern(group: str, name: str) -> re.Pattern[str]:
    return re.compile(load_words("webie.page.dynamic", "words.toml")[group][name], re.IGNORECASE)


@cache
def key_patterns(field: str) -> list[re.Pattern[str]]:
    return list(map(re.compile, load_words("webie.page.dynamic", "words.toml")["key"][field]))


def bare_name(key: str) -> str:
    """One spelling for pubTime, pub_time and PUBTIME."""
    return key.lower().replace("_", "").replace("-", "") or key
