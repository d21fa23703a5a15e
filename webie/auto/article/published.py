"""The time of publication: the one shown with the article, else the one in its metadata."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from itertools import takewhile

from webie.auto.article.metadata import Metadata
from webie.auto.article.surroundings import Surroundings
from webie.auto.article.vocabulary import any_of, pattern
from webie.page import Element
from webie.page.blocks import Block
from webie.page.roles import TIME, UPDATED
from webie.text.times import Moment, day_order, find_times

_PUBLISHED = pattern(any_of("published"))
_UPDATED = pattern(any_of("updated"))
_CLOCK = pattern(any_of("clock"))
_DIGIT = re.compile(r"\d|ago|前|yesterday", re.IGNORECASE)
_LONGEST_LINE = 200
_EITHER_ORDER = re.compile(r"(?<!\d)\d\d?[-/.]\d\d?[-/.]\d")
_WEEKDAY = pattern(any_of("weekdays"))
_YEAR_FIRST = re.compile(r"^(\d{4}) (\d\d?) ?([-/.]) ?")
_DAY_ON_TOP = re.compile(r"^(\d\d?) (\d{4})[-/. ](\d\d?)(?![\d:/.-])")
_LONGEST_PIECE = 11
_BARE_CLOCK = re.compile(r"[\d:]+")
_DIGITS = {"day": 10, "minute": 16}  # of an ISO time
_DAY = timedelta(days=1)
_CLOCK_SLACK = timedelta(minutes=10)
_ZONE_SLACK = timedelta(hours=6)
_MOST_EVIDENCE = 3.3  # the most that a time scores beyond its nearness
_FIRST_YEAR = 1980


@dataclass(frozen=True, slots=True)
class Stamp:
    moment: Moment
    node: Element | None = None
    line: int | None = None  # where it is shown as text
    score: float = 0.0
    updated: bool = False


class TimeFinder:
    def __init__(self, around: Surroundings, metadata: Metadata, *, now: datetime, zone: tzinfo) -> None:
        self.around = around
        self.now = now
        self.zone = zone
        self.day_first = day_order([], metadata.language)
        stated = [moment for value in metadata.published for moment in self._read(value, self.day_first)[:1]]
        self.stated = stated[0] if stated else None

    def find(self) -> Stamp | None:
        best = max(self._on_page(), key=lambda stamp: stamp.score, default=None)
        vague = not best or best.score < 2.5 or best.updated or best.moment.relative
        if self.stated and (vague or (best and not best.moment.has_year and not self._agrees(best.moment))):
            best = Stamp(self.stated)
        elif not best or best.score < 1.2:
            return None
        return replace(best, moment=self._in_stated_zone(self._sharpened(self._as_written(best.moment), best.node)))

    def _in_stated_zone(self, shown: Moment) -> Moment:
        """A time shown with no zone is in that of the metadata, if their clocks read the same."""
        if shown.zoned or shown.relative or shown.precision == "day" or not self.stated or not self.stated.zoned:
            return shown
        stated = self._as_written(self.stated).time
        moved = shown.time.replace(tzinfo=stated.tzinfo)
        return replace(shown, time=moved) if abs(moved - stated) <= _CLOCK_SLACK else shown

    def _sharpened(self, shown: Moment, node: Element | None) -> Moment:
        """The element's own `datetime`, where it only adds to the time that the element shows."""
        value = node.attr("datetime") if node is not None else None
        digits = _DIGITS.get(shown.precision)
        for exact in map(self._as_written, self._read(value[:_LONGEST_LINE], None) if value and digits else ()):
            if exact.time.isoformat()[:digits] == shown.time.isoformat()[:digits] and exact.precision == "second":
                return replace(exact, start=shown.start, end=shown.end)
        return shown

    def _as_written(self, moment: Moment) -> Moment:
        """A time that gives its own zone keeps it, except the UTC that a Chinese page writes for machines."""
        if moment.offset is None or (self.around.is_chinese and not moment.offset.utcoffset(moment.time)):
            return moment
        return replace(moment, time=moment.time.astimezone(moment.offset))

    def _read(self, text: str, day_first: bool | None) -> list[Moment]:
        return [
            moment
            for moment in find_times(text, now=self.now, zone=self.zone, day_first=day_first)
            if moment.time.year >= _FIRST_YEAR and moment.time <= self.now + self._slack(moment)
        ]

    def _slack(self, moment: Moment) -> timedelta:
        """The zone of a page in another language may be ahead of the one assumed."""
        return _CLOCK_SLACK if moment.zoned or self.around.is_chinese else _ZONE_SLACK

    def _on_page(self) -> Iterator[Stamp]:
        around = self.around
        marked: dict[int, Block] = {}
        for block in around.page.fields:
            if block.roles & TIME and block.first_line in around.nearness and block.height <= 2:
                marked[block.first_line] = block
                yield from self._in_attribute(block)
        best = 0.0
        for number, nearness in around.nearness.items():
            text = around.page.lines[number].text
            may_win = 3 * nearness + _MOST_EVIDENCE - 0.5 * (number not in marked) > best
            if may_win and len(text) <= _LONGEST_LINE and _DIGIT.search(text) and not around.is_prose(number):
                for stamp in (*self._in_line(number, marked.get(number)), *self._stacked(number)):
                    best = max(best, stamp.score)
                    yield stamp

    def _stacked(self, number: int) -> Iterator[Stamp]:
        """A date set like a calendar leaf, with its year, day and hour on lines of their own."""
        lines = self.around.page.lines[number : number + 4]
        parts = [line.text for line in takewhile(lambda line: len(line.text) <= _LONGEST_PIECE, lines)]
        if len(parts) < 2:
            return
        text = _YEAR_FIRST.sub(r"\1\3\2\3", _DAY_ON_TOP.sub(r"\2-\3-\1", " ".join(parts)))
        for moment in self._read(text, self.day_first)[:1]:
            joined = moment.start == 0 and moment.end > len(parts[0]) + 1
            if joined and moment.has_year and not moment.relative and moment.precision not in ("month", "year"):
                yield Stamp(moment, score=3 * self.around.nearness[number] + 1.3 + self._agrees(moment))

    def _in_attribute(self, block: Block) -> Iterator[Stamp]:
        value = block.element.attr("datetime") or block.element.attr("content") or block.element.attr("title")
        for moment in self._read(value[:_LONGEST_LINE], self.day_first)[:1] if value else ():
            if moment.precision == "day" and self.stated and self._agrees(moment):
                continue  # both are for machines, and the metadata may give the hour too
            updated = _marks_update(block) or self._is_update(block)
            score = 3 * self.around.nearness[block.first_line] + 0.4 + self._agrees(moment) - 2 * updated
            yield Stamp(moment, block.element, None, score, updated)

    def _is_update(self, block: Block) -> bool:
        shown = " ".join(block.element.text.split())
        before = self.around.page.lines[block.first_line].text.partition(shown)[0] if shown else ""
        return _UPDATED.search(before[-16:] + shown[:16]) is not None

    def _in_line(self, number: int, marked: Block | None) -> Iterator[Stamp]:
        line = self.around.page.lines[number]
        moments = self._read(line.text, self.day_first)
        if self.stated and _EITHER_ORDER.search(line.text) and not any(map(self._agrees, moments)):
            readings = (self._read(line.text, day_first) for day_first in (True, False))
            moments = next((reading for reading in readings if any(map(self._agrees, reading))), moments)
        after = 0
        for moment in moments:
            label, after = line.text[after : moment.start][-24:], moment.end
            is_rough = moment.precision in ("month", "year") and not (moment.relative and marked)
            if _CLOCK.search(label) or is_rough or self._is_page_clock(number, moment):
                continue
            if number in self.around.top and line.text[moment.start : moment.end] in self.around.title:
                continue
            if moment.relative and _BARE_CLOCK.fullmatch(line.text, moment.start, moment.end) and marked is None:
                continue  # more often the length of a recording
            updated = bool(_UPDATED.search(label) or _UPDATED.fullmatch(line.text[after:].strip()))
            score = 3 * self.around.nearness[number] + (0.5 if marked is None else 1) + self._agrees(moment)
            score += -2 if updated else 0.7 if _PUBLISHED.search(label) else 0
            score += 0.6 * (moment.precision != "day") - 2 * moment.relative - 1.5 * (not moment.has_year)
            score -= 2 * ("，" in line.text and marked is None and moment.precision == "day")  # told in a sentence
            rest = line.size - (moment.end - moment.start)
            is_teaser = line.linked > 0.5 and rest > 40 and number != self.around.top.stop
            if line.linked and rest > 20 and number >= self.around.text.stop:
                is_teaser |= any(block.tag == "aside" for block in line.block.ancestors(4))
            score -= 2.5 * is_teaser + (rest > 100 and marked is None)
            yield Stamp(moment, (marked or line.block).element, number, score, updated)

    def _is_page_clock(self, number: int, moment: Moment) -> bool:
        """Today's date in the masthead, known by its weekday or by standing well above the headline."""
        if number >= self.around.top.start or abs(moment.time - self.now) > _DAY or self._agrees(moment):
            return False
        return number < self.around.top.start - 2 or _WEEKDAY.search(self.around.page.lines[number].text) is not None

    def _agrees(self, moment: Moment) -> bool:
        return self.stated is not None and abs(moment.time - self.stated.time) < 1.5 * _DAY


def _marks_update(block: Block) -> bool:
    return bool(block.roles & UPDATED) and "publi" not in (block.element.attr("class") or "")
