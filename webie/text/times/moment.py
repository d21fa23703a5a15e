"""A time found in a text, and the text it is looked for in."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from webie.model import Precision


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one takes four times as long to make
class Moment:
    """A time, how exact it is, and its place in the text."""

    time: datetime  # in the zone that was asked for
    precision: Precision
    relative: bool  # counted back from now: "3 小时前", "昨天 08:15"
    zoned: bool  # the text gave its own offset
    start: int
    end: int
    offset: tzinfo | None = None  # that offset
    has_year: bool = True


@dataclass(slots=True)
class Scan:
    """A text, with what is needed to read the times in it."""

    shown: str
    text: str  # in lower case, with every character where it is in `shown`
    now: datetime  # in `zone`
    zone: tzinfo
    day_first: bool | None


@dataclass(slots=True)
class Day:
    """A date as written, before its clock is read and its year settled."""

    start: int
    end: int
    year: int | None
    month: int
    day: int | None
    weak: bool = False  # could be something else, unless it has a clock or stands apart
    relative: bool = False
    repeats: int = 0  # days to go back if the time is still to come: 7 for a weekday, 1 for a bare clock
