"""Volume and sentiment over time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

import numpy as np

from webie.config import default_zone
from webie.errors import LimitError
from webie.opinion.matching import Matches, find
from webie.opinion.segments import NAMES, UNDATED
from webie.opinion.sentiment import LABELS
from webie.store import Store
from webie.store.queries import PostFilter

Step = Literal["hour", "day", "week", "month", "year"]

MAX_POINTS = 20_000
_SECONDS: dict[Step, int] = {"hour": 3600, "day": 86400, "week": 7 * 86400, "month": 31 * 86400, "year": 366 * 86400}
_MOST_BY_DEFAULT: dict[Step, int] = {"hour": 48, "day": 120, "week": 104, "month": 240}
# A date that a site garbled must not overflow the calendar.
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (3, 9997))


@dataclass(frozen=True, slots=True)
class Point:
    """The posts from `start` up to `end`. Those with no label count only in `total`."""

    start: datetime
    end: datetime
    total: int
    negative: int
    neutral: int
    positive: int


@dataclass(frozen=True, slots=True)
class Trend:
    """The matching posts, counted at each step of time and by site."""

    step: Step
    points: list[Point]  # with no gaps
    total: int
    undated: int  # part of `total`, but of no point
    sites: dict[str, int]  # the largest first


def trend(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    step: Step | None = None,
    zone: tzinfo | None = None,
    threads: bool = False,
) -> Trend:
    """Count the matching posts in each hour, day, week, month or year of `zone` (by default the user's).

    The points cover the filter's period, or else that of the posts; with no `step`, one that suits it is chosen.
    """
    where = where or PostFilter()
    return trend_of(find(store, query, where, threads=threads), where, step=step, zone=zone)


def trend_of(matches: Matches, where: PostFilter, *, step: Step | None = None, zone: tzinfo | None = None) -> Trend:
    """The same, for posts already found with this filter."""
    dated, points = matches.dated(), []
    if span := _span(where, dated.span()):
        step = step or _fitting_step(span[1] - span[0])
        points = _count(dated, list(_edges(*span, step, zone or default_zone())))
    return Trend(step or "day", points, len(matches), len(matches) - len(dated), matches.count_by("site"))


def _span(where: PostFilter, known: Sequence[float]) -> tuple[float, float] | None:
    """The first and the last second to cover. Quiet days up to the present are part of "since"."""
    if not (known or where.since):
        return None
    first = where.since.timestamp() if where.since else known[0]
    if where.until:
        last = where.until.timestamp() - 0.001
    else:
        last = max([*known, *[datetime.now(UTC).timestamp()] * bool(where.since)])
    first, last = np.clip([first, max(first, last)], _EARLIEST, _LATEST).tolist()
    return first, last


def _fitting_step(seconds: float) -> Step:
    return next((step for step, most in _MOST_BY_DEFAULT.items() if seconds < most * _SECONDS[step]), "year")


def _edges(first: float, last: float, step: Step, zone: tzinfo) -> Iterator[datetime]:
    if (last - first) / _SECONDS[step] > MAX_POINTS:
        raise LimitError(f"That is more than {MAX_POINTS:,} points. Use a longer step than {step}, or a later start.")
    edge = _floor(datetime.fromtimestamp(first, zone), step)
    yield edge
    while edge.timestamp() <= last:
        # Days differ in length where clocks change, so go well into the next step and back to its start.
        inside = edge.timestamp() + _SECONDS[step] + min(_SECONDS[step] // 2, 6 * 3600)
        edge = _floor(datetime.fromtimestamp(inside, zone), step)
        yield edge


def _floor(moment: datetime, step: Step) -> datetime:
    moment = moment.replace(minute=0, second=0, microsecond=0)
    if step == "hour":
        return moment
    day = moment.replace(hour=0, fold=0)
    if step == "week":
        return day - timedelta(days=day.weekday())
    return day if step == "day" else day.replace(day=1, month=1 if step == "year" else day.month)


def _count(matches: Matches, edges: list[datetime]) -> list[Point]:
    seconds = np.array([edge.timestamp() for edge in edges], np.int64)
    seconds[0] = UNDATED + 1  # the first point takes the posts with only a date whose day began before it
    # One sum counts all labels: each has 16 bits of it, which no segment can overflow.
    weights = np.array(
        [1 + (name in LABELS and 1 << 16 * (1 + LABELS.index(name))) for name in NAMES["sentiment"]], "<u8"
    )
    counts = np.zeros((len(edges) - 1, 1 + len(LABELS)), np.int64)
    for segment, rows in matches.parts:
        bounds = rows.searchsorted(segment.columns["time"].searchsorted(seconds))
        held = np.flatnonzero(bounds[1:] > bounds[:-1])
        sums = np.add.reduceat(weights.take(segment.take("sentiment", rows[: bounds[-1]])), bounds[held])
        counts[held] += sums.view("<u2").reshape(-1, 4)
    return [Point(start, end, *own) for start, end, own in zip(edges, edges[1:], counts.tolist(), strict=False)]
