"""The period of a brief, and the key under which its notes are kept."""

from calendar import monthrange
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, get_args

from webie.config import default_zone
from webie.errors import InputError
from webie.store.posts.identity import key_of
from webie.store.schema import utc_now

Period = Literal["day", "week", "month"]

_DAYS: dict[Period, tuple[float, float]] = {"day": (0, 1.5), "week": (6, 8), "month": (27, 32)}
_KEYS = {"week": "week:%G-W%V", "month": "month:%Y-%m", "day": "day:%Y-%m-%d", None: "other:%Y-%m-%d"}


def start_of(period: Period, until: datetime) -> datetime:
    """A day, a week or a calendar month earlier."""
    if period not in get_args(Period):
        raise InputError(f"A period is a day, a week or a month, and not {period!r}.", field="period")
    until = until.astimezone(default_zone())
    if period != "month":
        return until - timedelta(days=7 if period == "week" else 1)
    before = until.replace(day=1) - timedelta(days=1)
    return before.replace(day=min(until.day, monthrange(before.year, before.month)[1]))


def period_of(since: datetime, until: datetime) -> Period | None:
    """What a brief of this length is called."""
    days = (until - since) / timedelta(days=1)
    return next((period for period, (least, most) in _DAYS.items() if least <= days <= most), None)


def brief_key(
    period: Period | None, until: datetime | None = None, story: int | None = None, about: Iterable[str] = ()
) -> str:
    """Briefs share their notes if they are on one story, or else end in the same day, week or month.

    Those `about` a query or some topics have notes of their own, since they may be for other readers.
    """
    if story is not None:
        return f"story:{story}"
    last = until - timedelta(seconds=1) if until else utc_now()
    key, scope = last.astimezone(default_zone()).strftime(_KEYS[period]), "\n".join(sorted(set(about)))
    return f"{key}-{key_of(scope) % 10**9}" if scope else key
