"""Counts of replies, views and likes, as pages abbreviate them."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

_SCALES = {"千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "k": 10**3, "w": 10**4, "m": 10**6}
_COUNT = re.compile(
    r"(?<!\d)(?:(?P<grouped>\d{1,3}(?:,\d{3})+|\d{1,3}(?:\.\d{3})+(?! ?[千万萬亿億])|\d{1,3}(?: \d{3})+)"
    r"|(?P<plain>\d+(?:[.,]\d{1,4})?))(?!\d)"
    r"(?: ?(?P<scale>[千万萬亿億]|[kwm](?![a-z])))?",
    re.IGNORECASE | re.ASCII,
)
_MAX_DIGITS = 18
_MAX_COUNT = 2**63 - 1


@lru_cache(1024)  # floors recur in every thread
def parse_count(text: str) -> int | None:
    """The first count in `text`: "回复 12", "1,024 views", "1.2万", "10万+", "3.4k"."""
    if len(text) <= _MAX_DIGITS and text.isdecimal():
        return int(text)
    found = _COUNT.search(unicodedata.normalize("NFKC", text))
    if found is None:
        return None
    digits = re.sub(r"\D", "", found["grouped"]) if found["grouped"] else found["plain"].replace(",", ".")
    if len(digits) > _MAX_DIGITS:
        return None
    count = int(Decimal(digits) * _SCALES.get((found["scale"] or "").lower(), 1))
    return count if count <= _MAX_COUNT else None
