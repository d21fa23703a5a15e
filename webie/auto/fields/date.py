"""The date field: the times that a page shows, and which of them is an article's or each post's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from statistics import fmean

from webie.auto.fields.surroundings import Surroundings
from webie.auto.records.align import Slot
from webie.auto.weights import tables
from webie.auto.words import is_phrase, mentions
from webie.model import Post
from webie.page import Element
from webie.page.blocks import Block, PageBlocks, line_text
from webie.page.roles import OTHER_TIME, TIME, UPDATED
from webie.text.normalize import is_sentence
from webie.text.times import Moment, day_order, find_times, looks_like_time

W, L = tables("date")
_DIGIT = re.compile(r"\d")
# Most lines with a digit are counters such as "Posts: 1,024" or "#12", or names such as laura22.
_COUNTER = re.compile(r"(?:\D*[:：#] ?)?[\d,]+|\d{1,3}(?:,\d{3})+\D*|[A-Za-z][A-Za-z\d_]*")
_SHORT_AGE = re.compile(r"\d\d? ?[^\W\d].{0,16}")
_EITHER_ORDER = re.compile(r"(?<!\d)\d\d?[-/.]\d\d?[-/.]\d")
_YEAR_FIRST = re.compile(r"^(\d{4}) (\d\d?) ?([-/.]) ?")
_DAY_ON_TOP = re.compile(r"^(\d\d?) (\d{4})[-/. ](\d\d?)(?![\d:/.-])")
_POSTED_AT = re.compile(r"(?i)\bby .{1,40} (?:at|@) (\d\d?:\d\d(?: ?[ap]m)?)")
_ATTRIBUTES = """title data-tooltip data-original-title data-title data-tippy-content aria-label
    datetime content data-time data-timestamp data-date data-created-at""".split()
_ATTRIBUTE_SET = frozenset(_ATTRIBUTES)
_TIME_TAGS = frozenset(("time", "abbr", "relative-time"))
_FIELDS = ("year", "month", "day", "hour", "minute", "second")
_Column = dict[int, "DateCandidate"]  # by the number of each post


@dataclass(slots=True, eq=False)
class DateCandidate:
    """A time on the page."""

    block: Block  # the text where it starts, or an element with no readable time in it
    last: Block  # where it ends
    moment: Moment
    shown: str = ""
    before: str = ""  # the rest of its line
    after: str = ""
    label: str = ""  # the words that lead up to it, on its line or in the cell before
    score: float = 0.0
    attribute: tuple[Block, str] | None = None  # where `moment` was read, if not from the text

    @property
    def element(self) -> Element:
        """The one that holds all of it."""
        return next(block for block in self.block.ancestors() if block.holds(self.last)).element


def stamp(post: Post, moment: Moment | None) -> None:
    if moment:
        post.published, post.precision, post.relative = moment.time, moment.precision, moment.relative


class DateReader:
    """Finds the times in the lines and attributes of one page."""

    def __init__(self, now: datetime, zone: tzinfo, day_first: bool | None) -> None:
        self.now, self.zone, self.day_first = now, zone, day_first
        self._read: dict[str, list[Moment]] = {}  # a writer's date of joining is shown with each post

    def times_in(self, text: str) -> list[Moment]:
        if text not in self._read:
            self._read[text] = find_times(text, now=self.now, zone=self.zone, day_first=self.day_first)
        return self._read[text]

    def in_line(self, line: Sequence[Block], above: str = "") -> Iterator[DateCandidate]:
        """`above` is the line before, which may be a label."""
        if all(map(_is_prose, line)):
            return
        text, read_to = line_text(line), 0
        for moment in self.times_in(text) or self._alone_in(line):
            first, last = _leaf_at(line, moment.start), _leaf_at(line, moment.end - 1)
            label = text[max(read_to, moment.start - L.longest_label) : moment.start] or _label_above(above, first)
            read_to = moment.end
            if not _is_prose(first):
                found = DateCandidate(
                    first, last, moment, text[moment.start : read_to], text[: moment.start], text[read_to:], label
                )
                self._consult_attributes(found)
                yield found

    def _alone_in(self, line: Sequence[Block]) -> list[Moment]:
        """Forms such as "08:15" or "昨天" count only where they stand alone."""
        start = 0
        for leaf in line if len(line) > 1 else ():
            if len(leaf.text) < L.longest_alone and _may_hold_time(leaf.text) and (found := self.times_in(leaf.text)):
                return [replace(found[0], start=start + found[0].start, end=start + found[0].end)]
            start += len(leaf.text) + 1
        return []

    def unshown(self, blocks: Sequence[Block], shown: list[DateCandidate]) -> Iterator[DateCandidate]:
        """The times that only an attribute gives, in blocks where none of the `shown` ones was read."""
        read = {date.block.parent for date in shown} | {date.attribute[0] for date in shown if date.attribute}
        for block in filter(_may_carry_time, blocks):
            if block not in read and read.isdisjoint(block.descendants()):
                yield from islice(self.in_attributes(block), 1)

    def in_attributes(self, block: Block) -> Iterator[DateCandidate]:
        for name in () if _ATTRIBUTE_SET.isdisjoint(block.element.attrs) else _ATTRIBUTES:
            if (value := block.element.attr(name)) and L.shortest_value <= len(value) < L.longest_value:
                moments = self.times_in(value)
                if moments and not moments[0].relative:
                    yield DateCandidate(block, block, moments[0], attribute=(block, name))

    def _consult_attributes(self, found: DateCandidate) -> None:
        """A tooltip or `datetime` wins where it says more than the text, or tells of the posting and not an edit."""
        shown, is_other = found.moment, _label_features(found.label)["has_other_label"]
        is_firm = shown.has_year and not shown.relative
        if is_firm and shown.precision == "second" and not is_other:
            return
        for block in list(found.block.ancestors(L.attribute_levels))[1:]:
            for stated in self.in_attributes(block):
                tells_posting = is_other and stated.attribute and mentions("published", block.attr(stated.attribute[1]))
                if moment := stated.moment if tells_posting or not is_firm else _refined(shown, stated.moment):
                    found.moment, found.attribute = moment, stated.attribute
                    found.label = "" if tells_posting else found.label
                    return
            if block.breaks_line:
                return


def _label_above(above: str, first: Block) -> str:
    if len(above) >= L.longest_label_above:
        return ""
    return (
        above
        if first.paragraph.tag in ("dd", "td") or above.endswith((":", "：")) or is_phrase("joined", above)
        else ""
    )


def _is_prose(leaf: Block) -> bool:
    return len(leaf.text) > L.longest_text or is_sentence(leaf.text)


def _may_hold_time(text: str) -> bool:
    if len(text) <= L.longest_unchecked and _DIGIT.search(text):
        return not _COUNTER.fullmatch(text)
    return looks_like_time(text)


def _leaf_at(line: Sequence[Block], offset: int) -> Block:
    for leaf in line:
        offset -= len(leaf.text) + 1
        if offset < 0:
            break
    return leaf


def _as_written(moment: Moment) -> Moment:
    return replace(moment, time=moment.time.astimezone(moment.offset)) if moment.offset else moment


def _refined(shown: Moment, exact: Moment) -> Moment | None:
    """A time for machines, if it only adds to the one shown: in the site's zone, or in its own."""
    count = _FIELDS.index(shown.precision) + 1
    if exact.precision not in _FIELDS[count - 1 :]:
        return None
    if exact.time.timetuple()[:count] == shown.time.timetuple()[:count]:
        return (
            replace(exact, offset=exact.offset and (shown.offset or exact.time.tzinfo))
            if count > _FIELDS.index("hour")
            else exact
        )
    if not exact.offset or shown.offset or shown.precision not in ("minute", "second"):
        return (
            written
            if (written := _as_written(exact)).time.timetuple()[:count] == shown.time.timetuple()[:count]
            else None
        )
    # The two clocks differ by the site's offset.
    ahead = shown.time.replace(tzinfo=UTC, second=0) - exact.time.replace(second=0)
    is_offset = abs(ahead) <= timedelta(hours=L.widest_offset) and not ahead % timedelta(minutes=L.offset_step)
    return _as_written(replace(exact, offset=timezone(ahead))) if is_offset else None


@lru_cache(maxsize=1024)
def _label_features(label: str) -> dict[str, bool]:
    near = label[-L.near_label :]
    is_posted = bool(mentions("published", near)) and not mentions("other_time", near)
    return {"has_posted_label": is_posted, "has_other_label": not is_posted and bool(mentions("other_time", label))}


# The posts of a thread


def find_post_dates(
    page: PageBlocks, now: datetime, zone: tzinfo, day_first: bool | None, language: str | None
) -> list[DateCandidate]:
    """The page's times in order, each scored by how much it looks like that of a post."""
    texts = {
        number: text
        for number, line in enumerate(page.lines)
        if 0 < len(line) < L.most_texts and len(line.text) <= L.longest_line
        if _may_hold_time(text := line.text if len(line) == 1 else line_text(line)) and not _is_quoted(line.block)
    }
    reader = DateReader(now, zone, day_order(texts.values(), language) if day_first is None else day_first)
    # A bare year may be any number, but "2 years ago" is how old posts are dated.
    dates = [
        each
        for number in texts
        for each in reader.in_line(page.lines[number], page.text_above(number))
        if each.moment.precision != "year" or each.moment.relative
    ]
    for date in dates:
        date.score = _post_date_score(date)
    for stated in list(reader.unshown(page.blocks, dates)):
        stated.score = W.other_in_attribute if stated.block.within(OTHER_TIME | UPDATED, 2) else W.only_in_attribute
        dates.append(stated)
        for above in stated.block.ancestors(L.record_levels):
            above.has_time = True
    latest = now + timedelta(days=L.days_ahead)
    dates = [date for date in dates if date.moment.time <= latest and not _is_quoted(date.block)]
    return sorted(dates, key=lambda date: date.block.start)


def _may_carry_time(block: Block) -> bool:
    """Scripts fill these in from an attribute, or they show a time in words that we cannot read."""
    if block.tag != "span" and not block.roles & TIME:
        return block.tag in _TIME_TAGS
    if block.tag in _TIME_TAGS or block.end - block.start > L.most_in_carrier:
        return block.tag in _TIME_TAGS
    return bool(block.roles & TIME or not block.children or _SHORT_AGE.fullmatch(block.children[0].text))


def _is_quoted(block: Block) -> bool:
    """A <blockquote> with a numbered id is a comment, not a quotation."""
    around = block.ancestors(L.quote_levels) if block.element.closest("blockquote") else ()
    return any(above.tag == "blockquote" and not above.is_numbered for above in around)


def _post_date_score(date: DateCandidate) -> float:
    moment, labels = date.moment, _label_features(date.label)
    is_labelled = any(labels.values())
    words_beside = len(date.block.text) - len(date.shown) if date.block is date.last else 0
    return W.score(
        **labels,
        is_rough=moment.precision in ("year", "month"),
        has_clock=moment.precision in ("hour", "minute", "second"),
        is_age_or_stated=bool(date.attribute or moment.relative),
        is_link=bool(date.block.link),
        has_other_class=not is_labelled and date.block.within(OTHER_TIME | UPDATED),
        words_beside=min(words_beside / L.most_words_beside, 1),
    )


def label_sizes(page: PageBlocks, dates: list[DateCandidate]) -> dict[Block, int]:
    """A time, and the few words that label it, are not prose."""
    leaves = ((leaf, date) for date in dates for leaf in page.blocks[date.block.start : date.last.end])
    return {leaf: len(date.shown.encode()) + L.usual_label for leaf, date in leaves}


def choose_dates(dates: list[DateCandidate], slots: list[Slot]) -> _Column:
    """The time of each post, and not that of an edit or of the writer's joining."""
    count = len(slots[0].blocks)
    columns = [column for column in _columns(dates, slots) if len(column) * 2 >= count]
    best = max(columns, key=lambda column: _column_score(column, columns, count), default={})
    # Where the only time shown is that of the last edit, its link to the post shows that it is still the post's.
    is_permalink = all(date.block.link for date in best.values())
    return best if is_permalink or fmean(date.score for date in best.values()) > W.least_column else {}


def _columns(dates: list[DateCandidate], slots: list[Slot]) -> list[_Column]:
    """Times are compared by the block they are in, since a recent one often has a wrapper that an old one lacks."""
    places = {block: (slot, number) for slot in slots if slot.tag for number, block in slot.blocks.items()}
    columns: dict[tuple[Slot, int], _Column] = defaultdict(dict)
    seen: Counter[tuple[Slot, int]] = Counter()
    for date in dates:
        paragraph = date.block.paragraph
        # The boxes themselves may be inline, or made up of several rows.
        inline = [] if paragraph in places else list(takewhile(paragraph.holds, date.block.ancestors(L.quote_levels)))
        if place := next((places[block] for block in (paragraph, *reversed(inline)) if block in places), None):
            columns[place[0], seen[place]][place[1]] = date
            seen[place] += 1
    return [dict(sorted(column.items())) for column in columns.values()]


def _column_score(column: _Column, columns: list[_Column], count: int) -> float:
    steps = [before <= after for before, after in pairwise(date.moment.time for date in column.values())]
    later_columns = 0  # a member joins before posting
    for other in columns[: L.most_columns]:
        if other is not column and len(other) >= len(column) and (shared := list(column.keys() & other.keys())):
            gaps = [(other[number].moment.time - column[number].moment.time).days for number in shared]
            later_columns += min(gaps) >= 0 and max(gaps) > 1
    return fmean(date.score for date in column.values()) + W.score(
        share_of_posts=len(column) / count,
        is_sorted=abs(2 * fmean(steps) - 1) if len(steps) > 1 else 0,
        later_columns=later_columns,
    )


# An article


class ArticleDate:
    """Chooses the time shown with an article, else the one in its metadata."""

    def __init__(self, around: Surroundings, reader: DateReader, stated: list[str]) -> None:
        self.around, self.reader = around, reader
        moments = (moment for value in stated for moment in reader.times_in(value)[:1] if self._has_come(moment))
        self.stated = next(moments, None)

    def find(self) -> tuple[Moment | None, DateCandidate | None]:
        """The time, and the place where it is shown."""
        best = max(self._on_page(), key=lambda date: date.score, default=None)
        if self.stated and (best is None or self._is_vague(best)):
            return self._zoned(self.stated), best if best and self._agrees(best.moment) else None
        if best is None or best.score < W.needed:
            return None, None
        return self._zoned(self._with_clock(best)), best

    def _is_vague(self, date: DateCandidate) -> bool:
        moment = date.moment
        if date.score < W.needed_against_metadata or self._is_update(date) or moment.relative:
            return True
        if not self._agrees(moment):
            return not moment.has_year
        # Where both are for machines, the metadata may give the hour, or the site's own zone in place of UTC.
        is_local = moment.offset is not None and bool(moment.offset.utcoffset(moment.time))
        is_exact = self.stated is not None and self.stated.precision != "day"
        return bool(date.attribute) and ":" not in date.shown and is_exact and not is_local

    def _with_clock(self, date: DateCandidate) -> Moment:
        """A blog may give the day above an entry, and "posted by Ann at 9:33 PM" below it."""
        text = self.around.text
        for line in (
            self.around.page.lines[text.stop - 1 : text.stop + L.footer_lines] if date.moment.precision == "day" else ()
        ):
            if clock := _POSTED_AT.search(line.text[: L.longest_line]):
                return next(iter(self.reader.times_in(f"{date.moment.time:%Y-%m-%d} {clock[1]}")), date.moment)
        return date.moment

    def _zoned(self, moment: Moment) -> Moment:
        """A time that gives its own zone keeps it. One with none is in the metadata's, if their clocks agree."""
        if moment.offset:  # a Chinese page writes UTC only for machines
            return (
                moment if self.around.is_chinese and not moment.offset.utcoffset(moment.time) else _as_written(moment)
            )
        if moment.relative or moment.precision == "day" or not self.stated or not self.stated.offset:
            return moment
        stated = self._zoned(self.stated).time
        moved = moment.time.replace(tzinfo=stated.tzinfo)
        return replace(moment, time=moved) if abs(moved - stated) <= timedelta(minutes=L.clock_skew) else moment

    def _has_come(self, moment: Moment) -> bool:
        """The zone of a page in another language may be ahead of the one assumed."""
        minutes = L.clock_skew if moment.zoned or self.around.is_chinese else L.zone_skew
        return moment.time.year >= L.first_year and moment.time <= self.reader.now + timedelta(minutes=minutes)

    def _agrees(self, moment: Moment) -> bool:
        return self.stated is not None and abs(moment.time - self.stated.time) < timedelta(hours=L.hours_apart)

    def _on_page(self) -> Iterator[DateCandidate]:
        around, best = self.around, 0.0
        marked = {
            block.first_line: block
            for block in around.page.fields
            if block.roles & TIME and block.first_line in around.nearness and block.height <= L.tallest_marked
        }
        is_dated = False  # by a line below the headline
        for number, nearness in around.nearness.items():
            if W.nearness * nearness + W.most_evidence <= best:
                continue
            mark, dates = marked.get(number), self._in_line(number)
            for date in dates or (list(self.reader.in_attributes(mark))[:1] if mark else []):
                if self._may_be_own(date, number, mark is not None):
                    date.score = self._score(date, number, mark is not None, is_dated and number < around.text.stop)
                    best = max(best, date.score)
                    yield date
            is_dated = number >= around.top.stop and best >= W.needed_against_metadata + 1

    def _in_line(self, number: int) -> list[DateCandidate]:
        reader, line = self.reader, self.around.page.lines[number]
        if not line or self.around.is_prose(number) or not (_DIGIT.search(line.text) or looks_like_time(line.text)):
            return []
        above = self.around.page.text_above(number)
        dates = [*self._stacked(number), *reader.in_line(line, above)]
        if self.stated and _EITHER_ORDER.search(line.text) and not any(self._agrees(date.moment) for date in dates):
            other = list(DateReader(reader.now, reader.zone, not reader.day_first).in_line(line, above))
            return other if any(self._agrees(date.moment) for date in other) else dates
        return dates

    def _stacked(self, number: int) -> Iterator[DateCandidate]:
        """A date set like a calendar leaf, with its year, day and hour on lines of their own."""
        lines = self.around.page.lines[number : number + L.most_stacked]
        lines = list(takewhile(lambda line: line and len(line.text) <= L.longest_stacked, lines))
        text = _YEAR_FIRST.sub(r"\1\3\2\3", _DAY_ON_TOP.sub(r"\2-\3-\1", " ".join(line.text for line in lines)))
        for moment in self.reader.times_in(text)[:1] if len(lines) > 1 else ():
            if moment.start == 0 and moment.end > len(lines[0].text) + 1 and moment.has_year and not moment.relative:
                yield DateCandidate(lines[0][0], lines[-1][-1], moment, text[: moment.end])

    def _may_be_own(self, date: DateCandidate, number: int, is_marked: bool) -> bool:
        moment, top = date.moment, self.around.top
        if not self._has_come(moment) or mentions("clock", date.label):
            return False
        if moment.precision in ("month", "year") and not (moment.relative and is_marked):
            return False
        if number in top and date.shown and date.shown in self.around.title:
            return False
        if moment.relative and not is_marked and date.shown.replace(":", "").isdigit():  # the length of a recording
            return False
        # Today's date in the masthead is known by its weekday, or by standing well above the headline.
        is_today = (
            number < top.start and abs(moment.time - self.reader.now) <= timedelta(days=1) and not self._agrees(moment)
        )
        return not (is_today and (number < top.start - 2 or mentions("weekdays", date.shown + date.after)))

    def _is_update(self, date: DateCandidate) -> bool:
        return bool(mentions("updated", date.label) or is_phrase("updated", date.after.strip()))

    def _score(self, date: DateCandidate, number: int, is_marked: bool, follows_date: bool) -> float:
        around, moment, line = self.around, date.moment, self.around.page.lines[number]
        rest, is_update = line.size - len(date.shown), self._is_update(date)
        is_published = not is_update and bool(mentions("published", date.label))
        in_aside = line.linked > 0 and number >= around.text.stop and line.block.node.closest("aside") is not None
        is_teaser = line.linked > W.mostly_linked and rest > L.teaser_headline and number != around.top.stop
        return W.score(
            is_near=1,
            nearness=around.nearness[number],
            is_marked=is_marked,
            is_not_shown=not date.shown,
            agrees_with_metadata=self._agrees(moment),
            is_update=is_update,
            is_published=is_published,
            is_labelled=not is_update and not is_published and bool(mentions("any_time", date.label)),
            is_event=bool(mentions("event", date.label)),
            follows_date=follows_date and not is_published and not self._agrees(moment),
            has_hour=moment.precision != "day",
            is_relative=moment.relative,
            lacks_year=not moment.has_year,
            is_in_sentence="，" in line.text and not is_marked and moment.precision == "day",
            is_in_teaser=is_teaser or in_aside,
            is_among_words=rest > L.longest_byline and not is_marked,
        )
