"""How often, as people write it: 30m, 2 hours, 每天, 半小时, 00:30:00."""

import re
import unicodedata
from datetime import UTC, datetime

from webie.errors import InputError
from webie.text.times.spans import SPAN, count_back
from webie.text.times.words import pattern
from webie.text.wordlists import load_words

WORDS = load_words("webie.watch", "words.toml")
_BEFORE, _AFTER = ("|".join(WORDS["phrases"][side]) for side in ("before", "after"))
_PHRASE = re.compile(rf"(?:{_BEFORE})? ?(.*?) ?(?:{_AFTER})?")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_BARE_M = re.compile(r"(?<=\d) ?m(?![a-z])")
_LONGEST_TEXT = 40
_LONGEST = 366 * 24 * 3600
_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)


def parse_interval(text: str, unit: str = "") -> int:
    """In seconds. `unit` is that of a bare number."""
    typed = text.strip()
    if _NUMBER.fullmatch(typed):
        if not unit:
            raise InputError(f"the interval '{typed}' has no unit. Write {typed}s, {typed}min, {typed}h or {typed}d.")
        typed += unit
    seconds = find_interval(typed)
    if seconds is None:
        raise InputError(f"'{typed[:_LONGEST_TEXT]}' is not an interval. Write one such as 30min, 2h or 1d.")
    if not 1 <= seconds <= _LONGEST:
        raise InputError(f"the interval '{typed}' must lie between a second and a year.")
    return seconds


def find_interval(text: str) -> int | None:
    """The seconds that all of `text` stands for, if it does."""
    folded = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    if len(folded) > _LONGEST_TEXT or not (phrase := _PHRASE.fullmatch(folded)):
        return None
    if clock := _CLOCK.fullmatch(phrase[1]):
        hours, minutes, seconds = map(int, clock.groups("0"))
        return hours * 3600 + minutes * 60 + seconds
    length = _BARE_M.sub("min", WORDS["intervals"].get(phrase[1], phrase[1]))
    # "Every hour" counts one.
    span = pattern(SPAN).fullmatch(length) or (phrase.start(1) > 0 and pattern(SPAN).fullmatch(f"1{length}"))
    try:
        then = count_back(span["span"], _ANY_TIME) if span else None
    except (ValueError, OverflowError):
        return None
    return round((_ANY_TIME - then[0]).total_seconds()) if then else None


def format_interval(seconds: int) -> str:
    size, unit = next(pair for pair in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if seconds % pair[0] == 0)
    return f"{seconds // size}{unit}"
