"""The time of day and the zone, beside a date or alone."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from webie.model import Precision
from webie.text.times.moment import Scan
from webie.text.times.words import meaning, meanings, number, pattern

CLOCK = r"""(?P<clock>
    (?: (?P<before>{period}) \s{0,3} )?
    (?: (?P<named>{named_hour})
      | (?<!\d[:：]) (?P<hour>\d\d?)
        (?: \s?[:：]\s? (?P<minute>\d\d) (?: [:：] (?P<second>\d\d) (?:[.,]\d{1,9})? )? (?!\d)
          | \s?h\s? (?P<french>\d\d) (?!\d)
          | \. (?P<dotted>\d\d) (?= \s?(?:{period}|{oclock}|{zone}) | \s*$ )
          | (?= \s?[ap]\.?m(?!{letter}) | \s(?:uhr|uur) ) )
      | (?P<hours>\d\d?|{numeral}{1,3}) \s?[时時点點시]
        (?! [击擊赞讚评評間间尚政] | 热度|熱度|人气|积分|经验|金币|威望 ) 钟?
        (?: \s? (?: (?P<half>半) | (?P<minutes>\d\d?(?=\s?[分분])|\d\d(?!\d)|{numeral}{1,3}(?=分)) (?:\s?[分분])?
                    (?: \s? (?P<seconds>\d\d?) \s?[秒초] )? ) )? )
    (?: \s{0,2} (?P<after>{period}) (?!\s?\d\d?[:：时時点點]) | \s? {oclock} )?
)"""
_OFFSET = r"""
    (?: (?P<gap>\s{0,2}\(?) (?P<name>{zone})? \s?
        (?: (?P<sign>[-+−]) (?P<east>\d\d?) (?: (?P<colon>:)? (?P<east_minutes>00|30|45) )? (?![\d:]) )? )
"""
_GAP = r"""
    (?: \s++ | [(（][一二三四五六日天月火水木金土월화수목금토일][)）] | [-,，.|@·•–—/()（）_]
      | {weekday} | {short_weekday} | {other_weekday} | {joiner} ){0,8}?
"""
_AFTER = _GAP + CLOCK
_BEFORE = rf"""
    (?<![\d:]) {CLOCK} (?:\s{{zone}})? (?: [\s,，|·•–—-] | {{weekday}} | {{short_weekday}} | {{label}} ){{1,8}} $
"""
_LOOK_BACK = 36
_HAS_CLOCK = re.compile(r"\d[:：h]\d\d|\d ?[ap]\.?m")


@dataclass(slots=True)
class Clock:
    """A time of day, and its place in the text."""

    start: int
    end: int
    since_midnight: timedelta
    precision: Precision
    offset: tzinfo | None = None
    zone_name: str | None = None

    def on(self, midnight: datetime, zone: tzinfo) -> datetime:
        """This clock on a (naive) day, in the zone that the text names or else in `zone`."""
        wall = midnight + self.since_midnight
        local = wall.replace(tzinfo=zone)
        if self.offset is None:
            return local
        if self.zone_name is not None and local.tzname() == self.zone_name:
            self.offset = zone
        return wall.replace(tzinfo=self.offset).astimezone(zone)


def clock_after(scan: Scan, position: int) -> Clock | None:
    if position == len(scan.text):
        return None
    return read_clock(scan, pattern(_AFTER).match(scan.text, position))


def clock_before(scan: Scan, floor: int, position: int) -> Clock | None:
    floor = max(floor, position - _LOOK_BACK)
    if not _HAS_CLOCK.search(scan.text, floor, position):
        return None
    return read_clock(scan, pattern(_BEFORE).search(scan.text, floor, position))


def read_clock(scan: Scan, found: re.Match[str] | None) -> Clock | None:
    if found is None:
        return None
    minute = "30" if found["half"] else found["minute"] or found["minutes"] or found["french"] or found["dotted"]
    second = found["second"] or found["seconds"]
    hour = meaning("named_hour", found["named"]) if found["named"] else found["hour"] or found["hours"]
    try:
        hours, minutes, seconds = (number(part or "0") for part in (hour, minute, second))
    except ValueError:
        return None
    if period := found["before"] or found["after"]:
        hours = _hour_of_day(hours, meaning("period", period))
    if hours > 24 or minutes > 59 or seconds > 59 or (hours == 24 and minutes and not period):
        return None
    precision: Precision = "second" if second else "minute" if minute else "hour"
    end = found.end("clock")
    clock = Clock(found.start(), end, timedelta(seconds=hours * 3600 + minutes * 60 + seconds), precision)
    if end < len(scan.text):
        _read_offset(scan, clock)
    return clock


def _hour_of_day(hour: int, period: str) -> int:
    if hour > 12:
        return hour
    match period:
        case "am":
            return hour % 12
        case "noon":
            return hour + 12 if hour < 6 else hour
        case "night":
            return hour if hour < 5 else hour + 12
        case _:
            return hour % 12 + 12


def _read_offset(scan: Scan, clock: Clock) -> None:
    found = pattern(_OFFSET).match(scan.text, clock.end)
    assert found is not None  # every part of it is optional
    name = found["name"]
    if name and name != "z" and not scan.shown[found.start("name") : found.end("name")].isupper():
        return  # "est", "et" and "west" are words too
    if found["sign"] and _is_offset(found, clock, scan):
        east = timedelta(hours=int(found["east"]), minutes=int(found["east_minutes"] or 0))
        clock.offset, clock.end = timezone(east if found["sign"] == "+" else -east), found.end()
    elif name:
        zone = meanings("zone")[name]
        clock.offset = ZoneInfo(zone) if "/" in zone else timezone(timedelta(minutes=int(zone)))
        is_american = scan.text.endswith(("m", "m."), 0, clock.end)  # "6:05 pm CST"
        clock.zone_name, clock.end = None if is_american else name.upper(), found.end("name")
    if clock.offset and "(" in found["gap"] and scan.text.startswith(")", clock.end):
        clock.end += 1


def _is_offset(found: re.Match[str], clock: Clock, scan: Scan) -> bool:
    """Tell an offset from the end of a range (9:00-11:30) and from a score (14:02 +1)."""
    if int(found["east"]) > 14:
        return False
    if found["name"]:
        return True
    if len(found["east"]) < 2:
        return False
    if not found["east_minutes"]:
        return clock.precision == "second" and found.start("sign") == clock.end
    is_iso = scan.text.startswith("t", clock.start)
    return found["sign"] == "+" or not found["colon"] or clock.precision == "second" or is_iso
