"""What calls for an alert. All rules go by when a post was published, never by when it was stored."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import or_, select

from webie.opinion.alerts.records import LISTED, Alert, Kind, read_alerts
from webie.opinion.index import Index
from webie.opinion.matching import EVERYTHING, Matches, match
from webie.opinion.reposts.spread import originals_of
from webie.opinion.risk import Risk, risks_of
from webie.opinion.segments import NAMES, Mask
from webie.opinion.sentiment import LABELS
from webie.opinion.topics import Topic
from webie.store import Store
from webie.store.bulk import select_in
from webie.store.posts.identity import key_of
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.store.schema.topics import alert_marks, alerts

HOUR, DAY = 3600, 86400
_WINDOWS = (1, 6, 24)  # hours; the longer ones catch a slow rise, and sites that are seldom crawled
_BASELINE = 7 * DAY
_FRESH = 2 * DAY  # a bare date is stored as its midnight, and may mean a whole day later
_CLOCK_SKEW = 600
_MIN_POSTS = 10
_MIN_DEVIATIONS = 4  # standard deviations
_SPIKE_FACTOR = 3
_NEGATIVE_RISE = 0.25  # in the share of labelled posts
_ESCALATION = 3  # how much larger a second alert of one kind must be within a day
_PAUSES = {"high": timedelta(minutes=10), "medium": timedelta(hours=4)}  # before a risk alert, since the last one
_NO_POST = 2**63 - 1


class CheckContext:
    """One state of the store at one time, with what the checks of all topics share."""

    def __init__(self, store: Store, index: Index, now: datetime) -> None:
        self.store, self.index, self.now, self.seconds = store, index, now, int(now.timestamp())
        self.since, self.until = now - timedelta(seconds=_BASELINE + DAY), now + timedelta(seconds=_CLOCK_SKEW)

    @cached_property
    def sites(self) -> NDArray[np.int64]:
        """By the code of each site, when it was first stored, and since when the store can be taken to have its posts.

        An old pinned thread is no history, so only posts of the baseline's days can put that before the first visit.
        """
        segments = [self.index.segment(entry) for entry in self.index.entries]
        first, earliest = np.full((2, len(NAMES["site"])), _NO_POST)
        for sites, ids in (segment.first_posts for segment in segments):
            first[sites] = np.minimum(first[sites], ids)
        recent = match(self.index, EVERYTHING, PostFilter(since=self.since, until=self.until, midnight=True))
        np.minimum.at(earliest, recent.column("site"), recent.column("time"))
        query = select(posts.c.id, posts.c.first_seen)
        seen = dict(select_in(self.index.connection, query, posts.c.id, first[first < _NO_POST].tolist()))
        joined = np.array([int(seen.get(post, self.now).timestamp()) for post in first.tolist()])
        return np.stack([joined, np.minimum(joined, earliest).clip(max=self.seconds)])


@dataclass(frozen=True, slots=True)
class _Posts:
    """A topic's posts of the last eight days, as columns."""

    ids: NDArray[np.int64]
    times: NDArray[np.int64]
    threads: NDArray[np.int64]
    negative: Mask
    labelled: Mask
    history: NDArray[np.int64]  # since when the store has posts of this post's site
    live: Mask  # out since its site and the topic were added, and so no backfill

    def newest(self, among: Mask, limit: int) -> list[int]:
        ids: list[int] = self.ids[among][np.lexsort((self.ids[among], self.times[among]))][::-1][:limit].tolist()
        return ids


def check_topic(context: CheckContext, topic: Topic, created: datetime) -> tuple[list[Alert], set[int]]:
    """The alerts that are due, and the keys that keep their risks from being reported again."""
    where = PostFilter(since=context.since, until=context.until, spam=False)
    matches = topic.match(context.index, where)
    if not (matches.column("time") >= context.seconds - _FRESH).any():
        return [], set()
    own = _columns(context, matches, created)
    risk, keys = _risk_alert(context, topic, own)
    found = (_volume_alert(context, topic, own, "spike"), _volume_alert(context, topic, own, "negative"), risk)
    return [alert for alert in found if alert], keys


def _columns(context: CheckContext, matches: Matches, created: datetime) -> _Posts:
    joined, history = context.sites[:, matches.column("site")]
    labels = np.array(NAMES["sentiment"], object)[matches.column("sentiment")]
    ids, times, threads = (matches.column(name) for name in ("id", "time", "thread"))
    # What was out well before its site or the topic was added is backfill, even if it is of today.
    live = times >= np.maximum(joined, int(created.timestamp())) - HOUR
    return _Posts(ids, times, threads, labels == "negative", np.isin(labels, LABELS), history, live)


def _last_alert(context: CheckContext, topic: Topic, kind: Kind) -> Alert | None:
    today = alerts.c.raised_at >= context.now - timedelta(seconds=DAY + _CLOCK_SKEW)
    found = read_alerts(context.index.connection, today, alerts.c.topic == topic.name, alerts.c.kind == kind, limit=1)
    return found[0] if found else None


def _volume_alert(context: CheckContext, topic: Topic, own: _Posts, kind: Kind) -> Alert | None:
    unreported, least = own.live, _MIN_POSTS
    if last := _last_alert(context, topic, kind):
        unreported = unreported & (own.times > last.raised_at.timestamp()) & ~np.isin(own.ids, last.ids)
        least = _ESCALATION * last.posts
    for hours in _WINDOWS:
        start = context.seconds - hours * HOUR
        before = (own.times < start) & (own.times >= start - _BASELINE)
        judge = _spike if kind == "spike" else _negative_turn
        counted, expected = judge(own, unreported & (own.times >= start), before, start, hours)
        if expected is not None and (count := int(counted.sum())) >= least:
            ids = own.newest(counted, LISTED)
            facts = Alert(topic=topic.name, kind=kind, raised_at=context.now, posts=count, ids=ids)
            return replace(
                facts, hours=hours, expected=round(expected, 1), grade="low" if kind == "spike" else "medium"
            )
    return None


def _spike(own: _Posts, now: Mask, before: Mask, start: int, hours: int) -> tuple[Mask, float | None]:
    """Only sites with a day of history count: a site that was just added brings posts, but no news."""
    covered = np.minimum(start - own.history, _BASELINE)
    now, before = now & (covered >= DAY), before & (covered >= DAY)
    expected = float((hours * HOUR / covered[before]).sum())
    # A topic that is busy at this time every day is not spiking.
    at_this_time = before & ((own.times - start) % DAY < hours * HOUR)
    expected = max(expected, float((1 / (covered[at_this_time] // DAY)).sum()))
    count = int(now.sum())
    is_spike = count >= _SPIKE_FACTOR * expected and count - expected >= _MIN_DEVIATIONS * sqrt(expected + 1)
    return now, expected if is_spike else None


def _negative_turn(own: _Posts, now: Mask, before: Mask, _start: int, _hours: int) -> tuple[Mask, float | None]:
    negative, size = now & own.negative, int((now & own.labelled).sum())
    # With little history, the usual share leans towards one in four.
    usual = (int((before & own.negative).sum()) + 2) / (int((before & own.labelled).sum()) + 8)
    excess = int(negative.sum()) - usual * size
    is_turn = excess >= _NEGATIVE_RISE * size and excess >= _MIN_DEVIATIONS * sqrt(size * usual * (1 - usual))
    return negative, usual * size if is_turn else None


def _risk_alert(context: CheckContext, topic: Topic, own: _Posts) -> tuple[Alert | None, set[int]]:
    """One alert for all the risks of the last day that were not yet reported, the highest first."""
    connection, recent = context.index.connection, own.live & (own.times >= context.seconds - _FRESH)
    is_fresh = or_(posts.c.published >= context.now - timedelta(days=1), posts.c.time_precision == "day")
    fresh = select_in(connection, select(posts.c.id).where(is_fresh), posts.c.id, own.ids[recent].tolist())
    risks = risks_of(context.store, topic, [post for (post,) in fresh])
    risks = {post: risk for post, risk in risks.items() if risk.grade in _PAUSES}
    if not risks:
        return None, set()
    known = set(connection.execute(select(alert_marks.c.mark).where(alert_marks.c.topic == topic.name)).scalars())
    threads = dict(zip(own.ids[recent].tolist(), own.threads[recent].tolist(), strict=True))
    originals = originals_of(connection, list(risks))
    keys: set[int] = set()
    news: dict[int, list[str]] = {}
    for post in sorted(risks, key=lambda post: -risks[post].score):
        # The post's own key holds when it moves to another thread, or an earlier copy of it turns up.
        places = f"thread {threads[post]}", f"text {originals.get(post, post)}", f"post {post}"
        for word in risks[post].words or ("",):
            own_keys = _report_keys(places, word, risks[post])
            keys.update(*own_keys)
            if known.isdisjoint(own_keys[0]):
                news.setdefault(post, []).append(word)
    grade = risks[next(iter(news))].grade if news else None
    last = _last_alert(context, topic, "risk")
    if grade is None:
        return None, keys - known
    if last and context.now - last.raised_at < _PAUSES[grade]:
        return None, set()
    words = list(dict.fromkeys(word for found in news.values() for word in found if word))
    facts = Alert(topic=topic.name, kind="risk", raised_at=context.now, posts=len(news), ids=list(news)[:LISTED])
    return replace(facts, words=words, grade=grade), keys - known


def _report_keys(places: tuple[str, ...], word: str, risk: Risk) -> list[set[int]]:
    """The keys of a word in these places, at this grade and then at the one below: a risk that grows is news again."""
    endings = ("", " medium") if risk.grade == "high" else (" medium",)
    return [{key_of(f"{place} {word}{ending}") for place in places} for ending in endings]
