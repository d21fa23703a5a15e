"""Lengths of time, and times counted back from now: "3 小时前", "vor 2 Tagen"."""

import calendar
import re
from datetime import UTC, datetime, timedelta
from typing import cast

from webie.model import Precision
from webie.text.times.moment import Moment, Scan
from webie.text.times.words import meaning, meanings, number, pattern

# Russian leaves out "one": "час назад".
_AMOUNT = r"\d{1,4}(?:\.\d)?|{numeral}{1,3}|{amount}|(?=[а-я])"
_PART = rf"(?P<amount>{_AMOUNT}) \s{{0,8}} (?P<half>[个個]半)? 多? (?P<unit>{{unit}})"
_BARE_PART = re.sub(r"\?P<\w+>", "?:", _PART)
SPAN = rf"(?P<span> {_BARE_PART} (?: [\s,]{{0,2}} (?:{{and}}\s?)? {_BARE_PART} ){{0,3}} )"
AGO_AFTER = rf"(?<![\d.点點时時]) (?:{{about}}\s?)? {SPAN} [.多]? \s{{0,3}} {{ago_after}}"
AGO_BEFORE = rf"{{ago_before}} \s (?:{{about}}\s)? {SPAN}"

_SECONDS = {"second": 1, "minute": 60, "quarter": 900, "hour": 3600, "day": 86400, "week": 7 * 86400}
_MONTHS = {"month": 1, "year": 12}
_PRECISIONS = {"quarter": "minute", "week": "day"}
_FINER = {"minute": "second", "hour": "minute", "day": "hour", "month": "day", "year": "month"}
_MAX_MONTHS = 60 * 12  # "2019年前" is "before 2019"


def ago(found: re.Match[str], scan: Scan) -> Moment | None:
    counted = count_back(found["span"], scan.now)
    return Moment(*counted, True, False, *found.span()) if counted else None


def count_back(span: str, now: datetime) -> tuple[datetime, Precision] | None:
    """`now` less a length of time that matches SPAN, and the precision of its last unit."""
    seconds = months = 0.0
    unit = "second"
    for part in pattern(_PART).finditer(span):
        unit = meaning("unit", part["unit"])
        amount = _amount(part["amount"]) + (0.5 if part["half"] else 0)
        seconds += amount * _SECONDS.get(unit, 0)
        months += amount * _MONTHS.get(unit, 0)
        unit = _PRECISIONS.get(unit, unit)
        if amount % 1:
            unit = _FINER.get(unit, unit)
    if months > _MAX_MONTHS:
        return None
    year, month = divmod(now.year * 12 + now.month - 1 - int(months), 12)
    day = min(now.day, calendar.monthrange(year, month + 1)[1])
    then = now.replace(year=year, month=month + 1, day=day, microsecond=0)
    # Hours are counted in UTC, since a local day may have 23 or 25 of them.
    then = then.astimezone(UTC) - timedelta(days=months % 1 * 30, seconds=seconds)
    return then.astimezone(now.tzinfo).replace(microsecond=0), cast(Precision, unit)


def _amount(text: str) -> float:
    if not text or text[0].isdecimal():
        return float(text or 1)
    words = " ".join(text.split())
    return float(meanings("amount")[words]) if words in meanings("amount") else number(text)
