"""The words by which URLs and links are judged before they are fetched."""

import re
from functools import cache

from webie.text.wordlists import load_words


@cache
def vocabulary(table: str, name: str) -> re.Pattern[str]:
    return re.compile("|".join(load_words("webie.learn.urls", "vocabulary.toml")[table][name]))
