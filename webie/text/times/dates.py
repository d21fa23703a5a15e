"""The ways to write a date. Each reader turns a match into a Day, or refuses it."""

import re
from datetime import date, timedelta

from webie.text.times.clock import clock_after
from webie.text.times.moment import Day, Scan
from webie.text.times.words import CJK, meaning, meanings, number, pattern

# A day of the month ends its number, unless a clock follows with no space: "2019-03-0514:02".
_DAY = r"(?P<day>\d\d(?=\d\d?[:：]\d\d)(?<![4-9]\d)|\d(?=\d\d[:：]\d\d)|\d\d?(?!\d))"
_MONTH = r"(?P<month>{month}|(?:\d\d?\s?|十?[一二]|[三四五六七八九十])月)"
_YEAR = r"(?:(?P<year>{year})(?!\d|[:：]\d)|['’](?P<short>\d\d)(?!\d))"
_TO_YEAR = r"[\s.,，/-]{0,4}(?:{of}\s)?"

YEAR_FIRST = rf"""
    (?<![\d]) (?P<year>{{year}}) (?: \s?(?P<dash>{{dash}})\s? | \s+(?=\d\d\s?/\s?\d\d) )
    (?P<month>\d\d?) \s?{{dash}}\s? {_DAY} 日? (?!\.\d+(?![\d:]))
"""
THREE_NUMBERS = r"""
    (?<![\d:]) (?<!\d[-/.]) (?P<first>\d{1,3}) (?P<dash>{dash}) (?P<space>(?<=\.)\s)? (?P<second>\d\d?) (?P=dash)
    (?(space)\s) (?P<third>{year}(?=\d\d:\d\d|\D|$)|\d\d?(?![\d:])) (?![-/.]\d+(?![\d:]))
"""
TWO_NUMBERS = r"""
    (?<![\d:]) (?<!\d[-/.]) (?P<first>\d\d?) (?P<dash>[-/.]) (?P<second>\d\d?) (?P<dot>\.)?
    (?= [\s,]+ (?:{period}\s?)? \d\d?[:：]\d\d )
"""
YEAR_WORD = r"(?P<back>{years_back}) \s? (?P<month>\d\d?) [-/] (?P<day>\d\d?) (?![\d月])"
WITH_UNITS = r"""
    (?: (?: (?P<era>{era})\s? | (?<!\d) ) (?P<year>\d{1,4}|{numeral}{1,4}|元) \s{0,3}[年년]\s{0,3}
      | (?P<back>{years_back})\s? | (?<!\d) )
    (?P<month>\d\d?|十?[一二]|[三四五六七八九十元]) \s{0,3}[月월]
    (?: \s{0,3} (?P<day>\d\d?|{numeral}{1,3}) (?: \s{0,3}(?P<sign>[日号號일]) | (?=\s+\d\d?[:：]\d\d|\s*$) ) )?
"""
DAY_THEN_NAME = rf"""
    (?<![\d#:]) (?<!\d[-/.,]) (?P<day>\d\d?) (?:{{ordinal}}|\.)? (?P<gap>[\s/-]{{0,3}}) (?:{{of}}\s)?
    (?<!\d(?=\d)) {_MONTH}
    (?! \.?\s\d\d?{{ordinal}}?,?\s{{year}} | \s?\d\d?\s?[日号號] )
    (?: {_TO_YEAR} {_YEAR} | \.?(?P=gap) (?P<bare>\d\d) (?= ,?\s(?:{{joiner}}\s)?\d\d?:\d\d | \s*$ ) )?
"""
NAME_THEN_DAY = rf"""
    (?<!\d) (?: (?P<leading>{{year}}) [\s,/-]{{1,2}} )? {_MONTH}
    (?: [\s./-]{{0,3}} (?P<day>\d\d?) {{ordinal}}? (?!\d|{{letter}}|[:.]\d\d(?!\d)|%) )?
    (?: {_TO_YEAR} {_YEAR} )?
"""
DAY_WORD = r"(?P<word>{days_back}) | (?P<weeks>{weeks_back})? (?P<weekday>{weekday})"
SHORT_WEEKDAY = r"(?P<weekday>{short_weekday}) (?= \.?,?\s (?:{joiner}\s)? \d\d?:\d\d )"

_WEEKDAY_BEFORE = r"(?: (?P<long>{weekday}) | (?P<short>{short_weekday}) ) [\s.,]{1,3} $"  # it settles 04/11/2015
_WESTERN_CLOCK = re.compile(r",|\s+(?:at\s)?\d\d?:\d\d(?::\d\d)?\s?[ap]m")
_MINGUO = 1911


def year_first(found: re.Match[str], scan: Scan) -> Day | None:
    if found["dash"] == "." and _is_version(found):
        return None
    return Day(*found.span(), int(found["year"]), int(found["month"]), int(found["day"]))


def three_numbers(found: re.Match[str], scan: Scan) -> Day | None:
    first, second, third = found.group("first", "second", "third")
    a, b, c = int(first), int(second), int(third)
    dotted = found["dash"] in ".．"
    if dotted and _is_version(found):
        return None
    if len(first) == 3:
        is_minguo = 100 <= a <= scan.now.year - _MINGUO + 1 and len(second) == len(third) == 2
        return Day(*found.span(), a + _MINGUO, b, c, weak=True) if is_minguo else None
    year = c if c > 99 else _full_year(c, scan)
    readings = [(year, *order) for order in _orders(a, b, dotted, scan)] if len(third) > 1 else []
    if len(third) == 4:
        if named := pattern(_WEEKDAY_BEFORE).search(scan.text, max(0, found.start() - 16), found.start()):
            weekday = int(meaning("weekday" if named["long"] else "short_weekday", named["long"] or named["short"]))
            readings.sort(key=lambda reading: not ((day := _date(*reading)) and day.weekday() == weekday))
        return next((Day(*found.span(), *reading) for reading in readings if _date(*reading)), None)
    if dotted and len(first + second + third) < 6 and ":" not in scan.text[found.end() : found.end() + 6]:
        return None
    if len(first) == 2:
        readings.insert(0 if _starts_with_year(found, scan) else len(readings), (_full_year(a, scan), b, c))
    days = [day for reading in readings if (day := _date(*reading))]
    day = min(days, key=lambda day: day > scan.now.date(), default=None)
    return Day(*found.span(), day.year, day.month, day.day, weak=True) if day else None


def two_numbers(found: re.Match[str], scan: Scan) -> Day | None:
    orders = _orders(int(found["first"]), int(found["second"]), bool(found["dot"]), scan)
    return next((Day(*found.span(), None, *order, weak=True) for order in orders if _date(2000, *order)), None)


def year_word(found: re.Match[str], scan: Scan) -> Day:
    year = scan.now.year - int(meaning("years_back", found["back"]))
    return Day(*found.span(), year, int(found["month"]), int(found["day"]), weak=True)


def with_units(found: re.Match[str], scan: Scan) -> Day | None:
    year = None
    if found["back"]:
        year = scan.now.year - int(meaning("years_back", found["back"]))
    elif found["year"]:
        year = _year_in_era(found, scan)
        if year is None:
            return None
    day = number(found["day"]) if found["day"] else None
    if year is None and day is None:
        return None
    weak = year is None and not found["sign"]
    return Day(*found.span(), year, number(found["month"]), day, weak=weak)


def day_then_name(found: re.Match[str], scan: Scan) -> Day | None:
    year = _named_year(found, scan) or (_full_year(int(found["bare"]), scan) if found["bare"] else None)
    if year is None and not found["month"][0].isalpha():
        return None
    weak = not found["year"] and not _is_plain_month(found, scan)
    return Day(*found.span(), year, _month(found["month"]), int(found["day"]), weak=weak)


def name_then_day(found: re.Match[str], scan: Scan) -> Day | None:
    year = _named_year(found, scan) or (int(found["leading"]) if found["leading"] else None)
    day = int(found["day"]) if found["day"] else None
    if year is None and (day is None or found["month"] not in meanings("leading_month")):
        return None
    weak = (year is None or day is None) and not _is_plain_month(found, scan)
    start = found.start("month") if found["year"] else found.start()
    return Day(start, found.end(), year, _month(found["month"]), day, weak=weak)


def day_word(found: re.Match[str], scan: Scan) -> Day | None:
    if found[0] in meanings("needs_clock") and clock_after(scan, found.end()) is None:
        return None
    if found["word"]:
        return _days_ago(found, scan, int(meaning("days_back", found["word"])))
    back = scan.now.weekday() - int(meaning("weekday", found["weekday"]))
    if found["weeks"]:
        return _days_ago(found, scan, back + 7 * int(meaning("weeks_back", found["weeks"])))
    return _days_ago(found, scan, back % 7, repeats=7)


def short_weekday(found: re.Match[str], scan: Scan) -> Day:
    back = scan.now.weekday() - int(meaning("short_weekday", found["weekday"]))
    return _days_ago(found, scan, back % 7, repeats=7)


def _days_ago(found: re.Match[str], scan: Scan, days: int, repeats: int = 0) -> Day:
    day = scan.now.date() - timedelta(days=days)
    return Day(*found.span(), day.year, day.month, day.day, weak=True, relative=True, repeats=repeats)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _orders(first: int, second: int, dotted: bool, scan: Scan) -> list[tuple[int, int]]:
    """Both readings as (month, day), the likelier first."""
    orders = [(first, second), (second, first)]
    return orders[::-1] if dotted or scan.day_first else orders


def _starts_with_year(found: re.Match[str], scan: Scan) -> bool:
    """Whether 19-03-05 is written the East Asian way."""
    if CJK.search(scan.text, max(0, found.start() - 12), found.end() + 12):
        return True
    return found["dash"] == "-" and scan.day_first is None and not _WESTERN_CLOCK.match(scan.text, found.end())


def _is_version(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 8) : found.start()]
    return before.endswith(("v", "version ", "ver ", "ver.", "版本", "版本 ", "版本：", "build "))


def _full_year(short: int, scan: Scan) -> int:
    return short + (1900 if short >= 70 and short + 2000 > scan.now.year + 1 else 2000)


def _year_in_era(found: re.Match[str], scan: Scan) -> int | None:
    year = number(found["year"])
    if found["era"]:
        return year + int(meaning("era", found["era"]))
    if len(found["year"]) == 2 and "十" not in found["year"]:
        return _full_year(year, scan)
    if 100 <= year <= scan.now.year - _MINGUO + 10:
        return year + _MINGUO
    return year if 1900 <= year < 2100 else None


def _named_year(found: re.Match[str], scan: Scan) -> int | None:
    if found["short"]:
        return _full_year(int(found["short"]), scan)
    return int(found["year"]) if found["year"] else None


def _month(name: str) -> int:
    return number(name[:-1].strip()) if name.endswith("月") else int(meaning("month", name))


def _is_plain_month(found: re.Match[str], scan: Scan) -> bool:
    """Whether the name can only be a month's, unlike those in "5 out of 10" and "3 may fail"."""
    name = found["month"]
    return len(name) > 5 or (name in meanings("leading_month") and scan.shown[found.start("month")].isupper())
