"""What a brief holds. Each figure is the size of a set of posts, and keeps that set."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from webie.config import default_zone
from webie.opinion.alerts.records import Alert
from webie.opinion.events import Event
from webie.opinion.report.notes import Notes, Pick
from webie.opinion.report.outages import Outage
from webie.opinion.report.periods import Period
from webie.opinion.reposts.spread import Spread
from webie.opinion.risk import Risk
from webie.opinion.search import Hit
from webie.opinion.trends import Point, Trend


@dataclass(slots=True, eq=False)
class Count:
    """A number of posts, the hottest of them, and where possible a command that shows them all."""

    total: int
    command: str | None = None
    hits: list[Hit] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Item:
    """An event or a story of the period, and its posts in the period before."""

    event: Event
    posts: Count
    before: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """The figures of one topic, query or story. Spam counts only in `spam`."""

    name: str  # empty for all posts
    query: str
    posts: Count
    spam: Count
    sentiments: dict[str | None, Count]
    before: Count | None  # in the period of the same length before; a brief on a story has none
    negative_before: int
    sites_before: int
    trend: Trend
    peak: tuple[Point, Count] | None
    bars: dict[tuple[float, str | None], Count]  # by a point's starting second and the sentiment
    sites: dict[str, Count]  # the largest
    outlets: dict[str, Count]  # that posts credit most often
    terms: dict[str, Count]
    events: list[Item]  # the hottest stories; in a brief on a story, its events in order
    events_in_all: int
    faded: list[Event]  # hot stories of the period before, of which there is nothing now
    grades: dict[str, Count] | None  # only a topic has a subject to be at risk
    risks: list[tuple[Hit, Risk]]
    worst: list[Hit]
    reposted: list[tuple[Spread, Count]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief:
    """A brief's contents in no language yet. `render_brief` and `render_docx` write it out."""

    key: str  # of its notes
    period: Period | None  # None for any other length of time
    story: Event | None
    since: datetime
    until: datetime
    notes: Notes
    picks: list[tuple[Pick, Hit, Item | None]]  # with the post, or with the event and its first post
    sections: list[Section]
    alerts: list[tuple[Alert, Count]]
    outages: list[Outage]
    site_names: dict[str, str]  # that the user gave

    @property
    def file_stem(self) -> str:
        kind = (
            f"story-{self.story.id}-" if self.story else {"week": "week-", "month": "month-"}.get(self.period or "", "")
        )
        return f"brief-{kind}{(self.until - timedelta(seconds=1)).astimezone(default_zone()):%Y-%m-%d}"
