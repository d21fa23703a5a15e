"""The words of alerts and reports, by language."""

import re
from datetime import datetime
from functools import cache
from typing import Any

from webie.config import default_zone
from webie.errors import InputError
from webie.text.wordlists import load_words

LANGUAGES = ("zh", "en")
_DATE_FORMATS = {"day": "%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}
_WEB_ADDRESS = re.compile(r"https?://[^\s\0-\x1f\x7f]+", re.IGNORECASE)


@cache
def words_in(language: str) -> dict[str, Any]:
    if language not in LANGUAGES:
        raise InputError(f"There is no wording in {language!r}. Use one of {', '.join(LANGUAGES)}.")
    return dict(load_words("webie.opinion", "data/wording.toml")[language])


def shown_time(moment: datetime | None, precision: str | None = None) -> str | None:
    """In the user's zone. Where the page gave only a date, that date, and no hour that it never stated."""
    if moment and precision in _DATE_FORMATS:
        return moment.strftime(_DATE_FORMATS[precision])
    try:
        return f"{moment.astimezone(default_zone()):%Y-%m-%d %H:%M}" if moment else None
    except OverflowError:  # a date that a site garbled
        return None


def web_address(url: str | None) -> str | None:
    """The URL if it is safe to link to: a crawled or imported one may be `javascript:` or `file:`."""
    spaced = (url or "").replace(" ", "%20")
    return spaced if _WEB_ADDRESS.fullmatch(spaced) else None
