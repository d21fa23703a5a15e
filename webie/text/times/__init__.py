"""Times as pages and people write them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache

from webie.config import default_zone
from webie.errors import InputError
from webie.text.times.moment import Moment
from webie.text.times.search import search
from webie.text.times.spans import SPAN, count_back
from webie.text.times.words import WORD, cues, meanings, pattern
from webie.text.wordlists import any_word

__all__ = ["ANY_DAY", "Moment", "day_order", "find_time", "find_times", "looks_like_time", "parse_since", "parse_time"]

# Most posts show this and nothing else, after a label at most.
_PLAIN = re.compile(
    r"""\s*+ (?: [^\W\d]{1,8}+ [\s:：]{1,2} )?
    ( ((?:19|20)\d\d) [-/年] (\d\d?) [-/月] (\d\d?) (?:日\ ?|\ ) (\d\d?) : (\d\d) (?: :(\d\d) )? ) \s*""",
    re.VERBOSE,
)
_ISO = re.compile(r"(?:19|20)\d\d-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[-+](?:0\d|1[0-4]):?\d\d)?")
_EITHER_ORDER = re.compile(r"(\d(?<![\d/-]\d)\d?)([-/])(\d\d?)\2(?:(?:19|20)\d\d|(?<=/)\d\d)(?![\d/-])")
_SMALL = {f"{n:0{width}}": n for n in range(60) for width in (1, 2)}  # a look-up is twice as fast as int()
# The commonest forms spare `looks_like_time` the parser.
_EVIDENT = re.compile(r"\d(?:\d{3}(?<!\d{5}) ?[-/.年] ?\d\d? ?[-/.月] ?\d|:\d\d(?<![+-]\d\d:\d\d)| ?月 ?\d)")
_DIGIT = re.compile(r"\d")
_LONGEST_DATED, _LONGEST_IN_WORDS = 260, 32
ANY_DAY = datetime(2030, 12, 31, tzinfo=UTC)  # a `now`, where only the form of a time matters
_SINCE_HELP = "Give a date such as 2025-03-05 or a length of time such as 7d or 24h."


def find_times(text: str, *, now: datetime, zone: tzinfo, day_first: bool | None = None) -> list[Moment]:
    """Every time in `text`, in order. `zone` is the site's; `day_first` settles 03/05/2019."""
    plain = _plain(text, zone)
    return [plain] if plain else search(text, now, zone, day_first)


def find_time(text: str, *, now: datetime, zone: tzinfo, day_first: bool | None = None) -> Moment | None:
    """The first time in `text`."""
    return _plain(text, zone) or next(iter(search(text, now, zone, day_first)), None)


@lru_cache(maxsize=4096)
def looks_like_time(text: str) -> bool:
    """Whether a line gives a day, an hour or an age, in any form that `find_times` reads."""
    if _EVIDENT.search(text):
        return True
    has_digit = _DIGIT.search(text) is not None
    if len(text) > (_LONGEST_DATED if has_digit else _LONGEST_IN_WORDS) or not (has_digit or _has_time_word(text)):
        return False
    return any(found.relative or found.precision not in ("month", "year") for found in search(text, ANY_DAY, UTC, None))


def _has_time_word(text: str) -> bool:
    spaced, unspaced = _time_words()
    return not spaced.isdisjoint(WORD.findall(text.lower())) or (not text.isascii() and bool(unspaced.search(text)))


@cache
def _time_words() -> tuple[set[str], re.Pattern[str]]:
    """The words by which a text with no digit may be a time, in scripts with spaces and in those without."""
    names = "days_back", "weekday", "ago_after", "ago_before", "just_now", "last"
    return cues(*names), re.compile(any_word(word for name in names for word in meanings(name) if not WORD.match(word)))


def parse_time(text: str, *, now: datetime | None = None) -> datetime | None:
    """The first time in `text`, in the zone of WEBIE_TIMEZONE; None if there is none.

    Relative times and dates with no year are counted back from `now`.
    """
    zone = default_zone()
    moment = find_time(text, now=_aware(now, zone), zone=zone)
    return moment.time if moment else None


def parse_since(text: str, now: datetime | None = None) -> datetime:
    """A date limit that a user typed: a length of time before `now`, or a date in any spelling."""
    zone = default_zone()
    now = _aware(now, zone).astimezone(zone)
    typed = text.strip()
    if unit := meanings("this").get(typed.lower()):
        days_back = {"week": now.weekday(), "month": now.day - 1, "year": now.timetuple().tm_yday - 1}[unit]
        return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days_back)
    if re.fullmatch(r"(?:19|20)\d\d", typed):
        return datetime(int(typed), 1, 1, tzinfo=zone)
    if re.fullmatch(r"\d+ ?[mM]", typed):
        amount = typed[:-1].strip()
        raise InputError(f"'{typed}' could be minutes or months. Write {amount}min or {amount}mo.")
    moment = find_time(typed, now=now, zone=zone, day_first=False)
    if moment is None or typed[: moment.start].strip() or typed[moment.end :].strip(" ."):
        length = pattern(rf"(?:{{recent}})? \s? {SPAN} (?:{{so_far}})?").fullmatch(typed.lower())
        try:
            counted = count_back(length["span"], now) if length else None
        except ValueError:
            counted = None
        if counted is None:
            raise InputError(f"'{typed}' is not a time. {_SINCE_HELP}")
        return counted[0]
    others = (find_time(typed, now=now, zone=zone, day_first=order) for order in (True, None))
    other = next((other for other in others if other and other.time != moment.time), None)
    if other and (moment.has_year or "-" not in typed):
        raise InputError(f"'{typed}' could be {moment.time:%Y-%m-%d} or {other.time:%Y-%m-%d}. Write one of those.")
    return moment.time


def day_order(texts: Iterable[str], language: str | None = None) -> bool | None:
    """Whether a page puts the day first: by its dates that can be read one way only, else by its language tag."""
    votes = 0
    for text in texts:
        for first, _, second in _EITHER_ORDER.findall(text):
            votes += (int(second) <= 12 < int(first) <= 31) - (int(first) <= 12 < int(second) <= 31)
    if votes:
        return votes > 0
    tag = (language or "").strip().lower().replace("_", "-")
    if tag in meanings("month_first"):
        return False
    return True if tag in meanings("day_first") or tag.partition("-")[0] in meanings("day_first") else None


def _plain(text: str, zone: tzinfo) -> Moment | None:
    found = _PLAIN.fullmatch(text)
    if found is None:
        return _iso(text, zone) if text[10:11] == "T" and _ISO.fullmatch(text) else None
    _, year, month, day, hour, minute, second = found.groups()
    try:
        time = datetime(
            int(year), _SMALL[month], _SMALL[day], _SMALL[hour], _SMALL[minute], _SMALL[second or "0"], 0, zone
        )
    except (KeyError, ValueError):
        return None
    return Moment(time, "second" if second else "minute", False, False, *found.span(1))


def _iso(text: str, zone: tzinfo) -> Moment | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    offset = time.tzinfo
    time = time.astimezone(zone) if offset else time.replace(tzinfo=zone)
    time = time.replace(microsecond=0) if time.microsecond else time
    return Moment(time, "second", False, offset is not None, 0, len(text), offset)


def _aware(now: datetime | None, zone: tzinfo) -> datetime:
    if now is None:
        return datetime.now(zone)
    return now if now.tzinfo else now.replace(tzinfo=zone)
