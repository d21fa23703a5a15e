"""The times that a page shows, and how much each looks like the time of a post."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from webie.auto.thread_words import LABELS, PHRASES
from webie.page import Element
from webie.page.blocks import Block, PageBlocks, line_text
from webie.page.roles import (
    OTHER_TIME,
    TIME,
    UPDATED,
)
from webie.text.times import Moment, day_order, find_times

_DIGIT = re.compile(r"\d")
# Most lines with a digit are counters such as "Posts: 1,024" or "#12".
_COUNTER = re.compile(r"(?:\D*[:：#] ?)?[\d,]+|\d{1,3}(?:,\d{3})+\D*")
_TIME_MARK = re.compile(r"\d[-/.:]\d|\d\d\d\d|\d ?[年月]|\d ?\w{1,7} ?(?:ago|前)|vor \d|il y a")
_SHORT_AGE = re.compile(r"\d\d? ?[^\W\d].{0,16}")
_SENTENCE = re.compile(r"[。？！]|，.*，")
_ATTRIBUTES = """title data-tooltip data-original-title data-title data-tippy-content aria-label
    datetime data-time data-timestamp data-date data-created-at""".split()
_TIME_TAGS = frozenset(("time", "abbr", "relative-time"))
_EXACTNESS = {"year": 0, "month": 1, "day": 2, "hour": 3, "minute": 4, "second": 5}
_LONGEST_LINE = 260
_LONGEST_TEXT = 110


@dataclass(slots=True, eq=False)
class Stamp:
    block: Block  # the text where the time starts, or an element with no readable time in it
    last: Block  # where it ends
    moment: Moment
    shown: str
    score: float
    attribute: tuple[Block, str] | None = None  # where `moment` was read, if not from the text
    is_edit: bool = False


@dataclass(frozen=True, slots=True)
class Clock:
    now: datetime
    zone: tzinfo
    day_first: bool | None = None
    read: dict[str, list[Moment]] = field(default_factory=dict)  # a writer's date of joining is shown with each post

    def times_in(self, text: str) -> list[Moment]:
        if text not in self.read:
            self.read[text] = find_times(text, now=self.now, zone=self.zone, day_first=self.day_first)
        return self.read[text]


def find_stamps(page: PageBlocks, now: datetime, zone: tzinfo, language: str | None) -> list[Stamp]:
    lines = [
        (number, text)
        for number, line in enumerate(page.lines)
        if len(line) < 30 and _may_hold_time(text := line[0].text if len(line) == 1 else line_text(line))
    ]
    clock = Clock(now, zone, day_order([text for _, text in lines], language))
    stamps = [stamp for number, text in lines for stamp in _in_line(page, number, text, clock)]
    read = {stamp.block.parent for stamp in stamps} | {stamp.attribute[0] for stamp in stamps if stamp.attribute}
    for block in page.blocks:
        if (
            block.tag in _TIME_TAGS or (block.end - block.start < 3 and block.tag and _may_carry_time(block))
        ) and read.isdisjoint(page.within(block)):
            for stamp in _in_attribute(block, clock):
                stamps.append(stamp)
                for above in block.ancestors(30):
                    above.has_time = True
    latest = now + timedelta(days=2)
    stamps = [stamp for stamp in stamps if stamp.moment.time <= latest and not _is_quoted(stamp.block)]
    return sorted(stamps, key=lambda stamp: stamp.block.start)


def _may_carry_time(block: Block) -> bool:
    """Scripts fill these in from an attribute, or they show a time in words that we cannot read."""
    if block.roles & TIME:
        return True
    return block.tag == "span" and (not block.children or bool(_SHORT_AGE.fullmatch(block.children[0].text)))


def _may_hold_time(text: str) -> bool:
    if not 1 < len(text) <= _LONGEST_LINE:
        return False
    if _DIGIT.search(text):
        if " " not in text and text.isascii() and text[0].isalpha() and text.replace("_", "").isalnum():
            return False  # a name such as laura22
        return bool(_TIME_MARK.search(text)) if len(text) > 40 else not _COUNTER.fullmatch(text)
    return len(text) < 32 and _has_time_word(text)


@lru_cache(maxsize=4096)
def _has_time_word(text: str) -> bool:
    return bool(PHRASES["time_cue"].search(text))


def _is_quoted(block: Block) -> bool:
    """A <blockquote> with a numbered id is a comment, not a quotation."""
    return any(above.tag == "blockquote" and not above.is_numbered for above in block.ancestors(6))


def _in_line(page: PageBlocks, number: int, text: str, clock: Clock) -> list[Stamp]:
    line = page.lines[number]
    if _is_quoted(line[0]) and _is_quoted(line[-1]):
        return []
    if all(len(leaf.text) > _LONGEST_TEXT or _SENTENCE.search(leaf.text) for leaf in line):
        return []
    stamps, read_to = [], 0
    for moment in _moments(line, text, clock):
        first, last = _leaf_at(line, moment.start), _leaf_at(line, moment.end - 1)
        if len(first.text) > _LONGEST_TEXT or _SENTENCE.search(first.text):
            continue
        label = text[max(read_to, moment.start - 32) : moment.start]
        if not moment.start and number and len(before := line_text(page.lines[number - 1])) < 20:
            labels = (
                first.paragraph.tag in ("dd", "td")
                or before.endswith((":", "："))
                or LABELS["joined"].fullmatch(before)
            )
            label = before if labels else ""
        stamp = Stamp(first, last, moment, text[moment.start : moment.end], 0)
        _consult_attributes(stamp, clock)
        if _label_score(label) < 0 and _tooltip_tells_posting(stamp, clock):
            label = ""
        stamp.is_edit = bool(label and LABELS["edited"].fullmatch(label))
        stamp.score = _score(stamp, label, text[moment.end :] if len(text) - moment.end < 14 else "")
        stamp.score -= 1.5 * (len(text) > 130 and not stamp.attribute)
        stamps.append(stamp)
        read_to = moment.end
    return stamps


def _moments(line: list[Block], text: str, clock: Clock) -> list[Moment]:
    found = clock.times_in(text)
    if found or len(line) == 1:
        return found
    # Forms such as "08:15" or "昨天" count only where they stand alone.
    start = 0
    for leaf in line:
        if len(leaf.text) < 16 and _may_hold_time(leaf.text) and (moment := _read(leaf.text, clock)):
            return [replace(moment, start=start + moment.start, end=start + moment.end)]
        start += len(leaf.text) + 1
    return []


def _read(text: str, clock: Clock) -> Moment | None:
    return next(iter(clock.times_in(text)), None)


def _leaf_at(line: list[Block], offset: int) -> Block:
    for leaf in line:
        offset -= len(leaf.text) + 1
        if offset < 0:
            break
    return leaf


def _attribute_times(block: Block, clock: Clock) -> list[tuple[Moment, str]]:
    if not isinstance(node := block.node, Element):
        return []
    values = [(value, name) for name in _ATTRIBUTES if (value := node.attr(name)) and 5 < len(value) < 80]
    return [(moment, name) for value, name in values if (moment := _read(value, clock)) and not moment.relative]


def _consult_attributes(stamp: Stamp, clock: Clock) -> None:
    """A tooltip or `datetime` wins where it says more than the text, and nothing else."""
    shown = stamp.moment
    firm = shown.has_year and not shown.relative
    if firm and shown.precision == "second":
        return
    for block in list(stamp.block.ancestors(4))[1:]:
        for moment, name in _attribute_times(block, clock):
            if not firm or _refines(moment, shown):
                stamp.moment, stamp.attribute = moment, (block, name)
                return
        if block.breaks_line:
            return


def _tooltip_tells_posting(stamp: Stamp, clock: Clock) -> bool:
    """An edited post may show the time of the edit, and keep that of its posting in a tooltip."""
    for block in stamp.block.ancestors(3):
        for moment, name in _attribute_times(block, clock):
            if PHRASES["posted"].search(block.attr(name)):
                stamp.moment, stamp.attribute = moment, (block, name)
                return True
    return False


def _refines(exact: Moment, shown: Moment) -> bool:
    fields = _EXACTNESS[shown.precision] + 1
    return _EXACTNESS[exact.precision] >= fields and exact.time.timetuple()[:fields] == shown.time.timetuple()[:fields]


def _in_attribute(block: Block, clock: Clock) -> list[Stamp]:
    score = -3.0 if block.within(OTHER_TIME | UPDATED, 2) else 0.9
    return [
        Stamp(block, block, moment, "", score, (block, name)) for moment, name in _attribute_times(block, clock)[:1]
    ]


def _score(stamp: Stamp, label: str, after: str) -> float:
    # A bare year may be any number, but "2 years ago" is how old posts are dated.
    score = {"year": -1.0 if stamp.moment.relative else -3.0, "month": -1.0, "day": 0.0}.get(stamp.moment.precision, 1)
    score += 0.7 * bool(stamp.attribute or stamp.moment.relative) + 0.3 * bool(stamp.block.link)
    if by_label := _label_score(label):
        score += by_label
    elif after and len(label) > 8 and PHRASES["edited"].search(after):
        score -= 4
    elif stamp.block.within(OTHER_TIME | UPDATED, 3):
        score -= 2.5
    words_beside = len(stamp.block.text) - len(stamp.shown) if stamp.block is stamp.last else 0
    return score - min(words_beside, 60) / 40


@lru_cache(maxsize=1024)
def _label_score(label: str) -> float:
    if PHRASES["posted"].search(label[-12:]) and not PHRASES["other_time"].search(label[-12:]):
        return 1
    return -4 if PHRASES["other_time"].search(label) else 0


def discounts_for(page: PageBlocks, stamps: list[Stamp]) -> dict[Block, int]:
    """A time, and the few words that label it, are not prose."""
    return {
        leaf: len(stamp.shown.encode()) + 14
        for stamp in stamps
        for leaf in page.blocks[stamp.block.start : stamp.last.end]
    }
