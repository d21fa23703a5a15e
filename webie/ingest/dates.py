"""The dates in a table of posts, where a wrong guess would go unseen."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from webie.config import default_zone
from webie.errors import InputError
from webie.model import Precision
from webie.text.times import Moment, day_order, find_time

_SERIAL = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # a spreadsheet's days since 1899, from 1954 to 2091
_YEAR_LEADS = re.compile(r"\d{4}")
_ALL_SHORT = re.compile(r"(\d\d)-\d\d?-(\d\d)(?!\d)")
_HAS_CLOCK = re.compile(r"\d[:：]\d\d")


class Dated(NamedTuple):
    """A post's time, as its row gives it."""

    time: datetime
    precision: Precision
    relative: bool = False


class DateReader:
    """Reads one file's dates, and notes what they say about the order of day and month."""

    def __init__(self) -> None:
        self._zone, self._today = default_zone(), datetime.now(UTC)
        self._orders: set[bool | None] = set()

    @property
    def day_first(self) -> bool | None:
        orders = self._orders - {None}
        return orders.pop() if len(orders) == 1 else None

    def read(self, text: str, collected: datetime | None) -> tuple[Dated, Dated]:
        """With the month first, and with the day first."""
        if _SERIAL.fullmatch(text):
            seconds = round(float(text.replace(",", ".")) * 86400)
            time = datetime(1899, 12, 30, tzinfo=self._zone) + timedelta(seconds=seconds)
            dated = Dated(time, "day" if text.isdecimal() else "second" if time.second else "minute")
            return dated, dated
        if (short := _ALL_SHORT.match(text)) and short[1] != short[2]:
            raise InputError(f"in '{text}' the year could be either end. Write years with four digits.")
        one = self._moment(text, collected, day_first=False)
        if _YEAR_LEADS.match(text):
            return one, one
        self._orders.add(day_order([text]))
        return one, self._moment(text, collected, day_first=True)

    def _moment(self, text: str, collected: datetime | None, *, day_first: bool) -> Dated:
        moment = find_time(text, now=collected or self._today, zone=self._zone, day_first=day_first)
        if moment is None or _is_partial(moment, text):
            raise InputError(f"'{text[:60]}' is not a time. Write one such as 2025-03-05 14:02, or leave it empty.")
        if collected is None and (moment.relative or not moment.has_year):
            raise InputError(
                f"'{text[:60]}' depends on when it was collected. Give --fetched-at, or a column named fetched_at."
            )
        time = moment.time
        # An offset is the site's own; "Z" and Unix times only say how a program kept the time.
        if moment.offset and text[-1] not in "Zz" and not text.isdecimal():
            time = time.astimezone(moment.offset)
        return Dated(time, moment.precision, moment.relative)


def _is_partial(moment: Moment, text: str) -> bool:
    """As 2024-02 would be of 2024-02-30, or a date of one with the clock 25:61."""
    rest = text[: moment.start] + " " + text[moment.end :]
    return moment.precision in ("year", "month", "day") and bool(_HAS_CLOCK.search(rest) or re.match(r" [-/.]\d", rest))
