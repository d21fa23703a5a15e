"""Try each form that a text could hold, and join dates to their clocks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache

from webie.text.times import alone, dates, spans
from webie.text.times.clock import CLOCK, Clock, clock_after, clock_before, read_clock
from webie.text.times.moment import Day, Moment, Scan
from webie.text.times.words import WORD, cues, pattern

Form = tuple[str, Callable[[re.Match[str], Scan], Day | Moment | None]]

_DIGIT = re.compile(r"\d")
_BARE = re.compile(r"\d(?:[-/:：.hd]|\d{7}| ?[ap]\.?m| ?[年년时時点點시])")
_YEAR_AFTER = re.compile(r",? ((?:19|20)\d\d)(?![\d:/.-]\d|\d)")
_BRACKETED_DAY = re.compile(r"\s{0,3}[(（](?:(20\d\d)-)?(\d\d)-(\d\d)[)）]")
_WEEKDAY_BEFORE = r"(?:{weekday}|{short_weekday}|{other_weekday}) [\s.,，]{1,3} (?:(?:den|the)\s)? $"
_NAMED_MONTH: list[Form] = [(dates.DAY_THEN_NAME, dates.day_then_name), (dates.NAME_THEN_DAY, dates.name_then_day)]
# The forms that no word gives away, after a quick test for each.
_FORMS_BY_SHAPE: list[tuple[re.Pattern[str], list[Form]]] = [
    (pattern(r"{year} (?: \s?{dash} | \s+\d\d\s?/ )"), [(dates.YEAR_FIRST, dates.year_first)]),
    (pattern(r"{dash} (?<!\d{4}.) \s?\d\d? {dash}"), [(dates.THREE_NUMBERS, dates.three_numbers)]),
    (pattern(r"[-/.] \d\d? \.? [\s,]+ \D{0,8} \d\d?[:：]"), [(dates.TWO_NUMBERS, dates.two_numbers)]),
    (pattern(r"月 (?! \s?\d\d?\s?[日号號] )"), _NAMED_MONTH),
]
# A site's clock may run a little ahead of ours, and that must not put a new post a year back.
_SKEW = timedelta(minutes=5)


def search(shown: str, now: datetime, zone: tzinfo, day_first: bool | None) -> list[Moment]:
    text = shown.replace("İ", "i").lower().replace("&nbsp;", "      ")
    has_digit = _DIGIT.search(text) is not None
    by_cue = _forms_by_cue(has_digit)
    seen = WORD.findall(text) if text.isascii() else [*text, *WORD.findall(text)]
    forms = {form for cue in by_cue.keys() & seen for form in by_cue[cue]}
    for shape, its_forms in _FORMS_BY_SHAPE if has_digit else ():
        if shape.search(text):
            forms.update(its_forms)
    may_be_bare = has_digit and alone.is_short(text) and _BARE.search(text) is not None
    if not forms and not may_be_bare:
        return []
    scan = Scan(shown, text, now.astimezone(zone), zone, day_first)
    candidates = sorted(_candidates(scan, forms), key=lambda found: (found.start, -found.end, _rank(found)))
    moments = _settle(scan, candidates)
    if not moments and may_be_bare:
        with suppress(ValueError):
            moments = _bare(scan)
    return moments


@cache
def _forms_by_cue(has_digit: bool) -> dict[str, list[Form]]:
    """The forms worth trying on a text that has a given word or character."""
    forms: list[tuple[Form, set[str]]] = [
        ((dates.WITH_UNITS, dates.with_units), set("月월")),
        ((dates.DAY_WORD, dates.day_word), cues("days_back", "weekday")),
        ((spans.AGO_AFTER, spans.ago), cues("ago_after") - set("以之")),
        ((spans.AGO_BEFORE, spans.ago), cues("ago_before")),
        (("{just_now}", alone.just_now), cues("just_now")),
        (("{last}", alone.last_period), cues("last")),
    ]
    if has_digit:
        forms += [
            ((dates.YEAR_WORD, dates.year_word), cues("years_back")),
            ((dates.SHORT_WEEKDAY, dates.short_weekday), cues("short_weekday")),
            *((form, cues("month")) for form in _NAMED_MONTH),
        ]
    by_cue = defaultdict(list)
    for form, its_cues in forms:
        for cue in its_cues:
            by_cue[cue].append(form)
    return dict(by_cue)


def _candidates(scan: Scan, forms: set[Form]) -> Iterator[Day | Moment]:
    for source, read in forms:
        for match in pattern(source).finditer(scan.text):
            try:
                found = read(match, scan)
            except ValueError:  # numerals that make no number, such as 十十十
                continue
            if found is not None:
                yield found


def _rank(found: Day | Moment) -> tuple[bool, int, int]:
    """Among readings of the same stretch, a fixed order, whatever order the forms ran in."""
    return (found.weak, -(found.year or 0), found.month) if isinstance(found, Day) else (False, 0, 0)


def _settle(scan: Scan, candidates: list[Day | Moment]) -> list[Moment]:
    """The candidates that are times, left to right without overlaps; the weak ones only if there is no other."""
    moments: list[Moment] = []
    weak: list[Day] = []
    floor = 0
    for found in candidates:
        if found.start < floor:
            continue
        if isinstance(found, Moment):
            moment: Moment | None = _dated_age(scan, found) or found
        else:
            clock = clock_after(scan, found.end) if found.day else None
            if clock is None and found.day and not found.repeats:
                clock = clock_before(scan, floor, found.start)
            if found.weak and clock is None:
                weak.append(found)
                continue
            moment = _moment(scan, found, clock, floor)
        floor = moment.end if moment else found.end
        if moment:
            moments.append(moment)
    if moments:
        return moments
    apart = (_moment(scan, day, None, 0) for day in weak if alone.stands_apart(scan, day.start, day.end))
    return [moment for moment in apart if moment][:1]


def _dated_age(scan: Scan, age: Moment) -> Moment | None:
    """A rough age and its date are one time, as in "3周前 (12-12)"."""
    date = _BRACKETED_DAY.match(scan.text, age.end) if age.precision in ("day", "month", "year") else None
    if date is None:
        return None
    return _moment(
        scan, Day(age.start, date.end(), int(date[1] or 0) or None, int(date[2]), int(date[3])), None, age.start
    )


def _bare(scan: Scan) -> list[Moment]:
    field = pattern(alone.FIELD).fullmatch(scan.text)
    if field is None:
        return []
    found = alone.read_number(field, scan)
    clock = None
    if found is None:
        start, end = field.span("value")
        match = pattern(CLOCK).match(scan.text, start)
        clock = read_clock(scan, match)
        if match is None or clock is None or clock.end != end or not _is_plain_clock(match):
            return []
        found = Day(start, end, scan.now.year, scan.now.month, scan.now.day, relative=True, repeats=1)
    moment = _moment(scan, found, clock, found.start) if isinstance(found, Day) else found
    return [moment] if moment else []


def _is_plain_clock(match: re.Match[str]) -> bool:
    """Whether it can only be a clock, unlike the price 12.50 and the score 3点."""
    return bool(match["minute"] or match["before"] or match["after"] or match["minutes"])


def _moment(scan: Scan, day: Day, clock: Clock | None, floor: int) -> Moment | None:
    start, end, year = day.start, day.end, day.year
    if clock:
        start, end = min(start, clock.start), max(end, clock.end)
        if year is None and (late := _YEAR_AFTER.match(scan.text, end)):  # Tue Mar 5 14:02:33 2019
            year, end = int(late[1]), late.end()
    if start - floor > 2 and not day.relative:
        weekday = pattern(_WEEKDAY_BEFORE).search(scan.text, max(floor, start - 20), start)
        start = weekday.start() if weekday else start
    # With no year, go back until the day exists and has come: eight years, for a 29 February.
    for candidate in (year,) if year else range(scan.now.year + 1, scan.now.year - 9, -1):
        try:
            midnight = datetime(candidate, day.month, 1 if day.day is None else day.day)
        except ValueError:
            continue
        time = clock.on(midnight, scan.zone) if clock else midnight.replace(tzinfo=scan.zone)
        if (day.repeats or not year) and time > scan.now + _SKEW:
            if not year:
                continue
            time -= timedelta(days=day.repeats)
        precision = clock.precision if clock else "day" if day.day else "month"
        offset = clock.offset if clock else None
        return Moment(time, precision, day.relative, offset is not None, start, end, offset, year is not None)
    return None
