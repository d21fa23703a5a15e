"""Making a brief from the store: which period, which sections, and which of the analyst's picks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from webie.errors import InputError, LimitError
from webie.opinion.alerts.records import recent_alerts
from webie.opinion.events import Event, catch_up_events, event_matches, get_event
from webie.opinion.events.listing import event_among
from webie.opinion.index import Index
from webie.opinion.matching import EVERYTHING, Matches, match, searching
from webie.opinion.report.contents import Brief, Item
from webie.opinion.report.notes import Pick, list_picks, read_notes
from webie.opinion.report.outages import outages
from webie.opinion.report.periods import Period, brief_key, period_of, start_of
from webie.opinion.report.sections import PostLists, Scope, make_section
from webie.opinion.risk import risks_of
from webie.opinion.search import Hit, read_hits
from webie.opinion.subsets import among_ids, in_both
from webie.opinion.topics import Topic, list_topics
from webie.store import Store
from webie.store.crawl.watchlist import site_names
from webie.store.queries import PostFilter
from webie.store.schema import utc_now

MAX_TOPICS = 100
_ALERTS = 200


def daily_brief(
    store: Store,
    query: str = "",
    where: PostFilter | None = None,
    *,
    topics: Sequence[str] = (),
    threads: bool = False,
    period: Period | None = None,
    story: int | None = None,
    outline: bool = False,
) -> Brief:
    """One section for the story, or the query, or each topic (by default all), or with none of them, for all posts.

    The time covered is the filter's. By default it ends now and lasts a `period`, or is a story's whole life.
    An `outline` has only the analyst's part, with no sections, alerts or outages.
    """
    if query and (topics or story is not None):
        raise InputError("Give a query, or topics, or a story, and not several of them.")
    catch_up_events(store)
    where = replace(where or PostFilter(), spam=False)
    affair = None if story is None else get_event(store, story)
    since, until = _time_covered(where, period, affair)
    period = None if affair else period or period_of(since, until)
    where = replace(where, since=since, until=until)
    saved = list_topics(store, topics) if topics or not (query or affair) else []
    if len(saved) > (most := 1 if affair else MAX_TOPICS):
        raise LimitError(f"This brief holds at most {most} topics, and there are {len(saved)}. Name some with --topic.")
    scopes = [Scope(topic, threads=True, story=affair, is_saved=True) for topic in saved]
    scopes = scopes or [Scope(Topic(query, query), threads, affair)]
    # Risks are worked out and stored on demand, which cannot be done while the index is being read.
    risks = {
        topic: risks_of(store, topic, topic.find(store, where).column("id").tolist()) for topic in saved if not outline
    }
    raised = [
        alert
        for alert in recent_alerts(store, since, until, limit=_ALERTS)
        if alert.topic in (topic.name for topic in risks)
    ]
    picks = list_picks(store, since)
    with searching(store) as index:
        lists = PostLists(index)
        sections = [make_section(lists, scope, where, risks.get(scope.topic)) for scope in scopes if not outline]
        alerts = [(alert, lists.of_ids(alert.posts, alert.ids)) for alert in raised if not affair]
        picked = _picked(index, lists, picks, scopes if query or topics or affair else [], where)
        if not outline:
            lists.read_posts()
    if not topics:  # those that were named keep their order
        sections.sort(key=lambda section: (-len(section.risks[:1]), -section.posts.total))
    key = brief_key(period, until, affair.id if affair else None, topics or [query])
    down = [] if affair or outline else outages(store, since, until)
    return Brief(
        site_names=site_names(store),
        key=key,
        period=period,
        story=affair,
        since=since,
        until=until,
        notes=read_notes(store, key),
        picks=picked,
        sections=sections,
        alerts=alerts,
        outages=[outage for outage in down if outage.site in where.sites or not where.sites],
    )


def _time_covered(where: PostFilter, period: Period | None, story: Event | None) -> tuple[datetime, datetime]:
    now = utc_now() + timedelta(seconds=1)
    if story and story.first.published and story.last and not period:
        until = where.until or min(story.last + timedelta(seconds=1), now)
        return where.since or min(story.first.published, until), max(until, where.since or until)
    until = where.until or now
    return where.since or start_of(period or "day", until), until


def _picked(
    index: Index, lists: PostLists, picks: list[Pick], scopes: list[Scope], where: PostFilter
) -> list[tuple[Pick, Hit, Item | None]]:
    """The picks that were made in the period or have posts in it. A brief on named topics shows only theirs."""
    assert where.until
    everything = cache(lambda: match(index, EVERYTHING))
    in_period = cache(lambda: match(index, EVERYTHING, where))
    found: list[tuple[Pick, Hit, Item | None]] = []
    for pick in picks:
        own: Matches = among_ids(everything(), [pick.id]) if pick.kind == "post" else event_matches(index, pick.id)
        is_timely = pick.picked_at < where.until or len(in_both(own, in_period()))
        if not (len(own) and is_timely):
            continue
        after = int(own.column("id").min()) - 1
        if scopes and not any(len(in_both(own, scope.match(index, PostFilter(), after))) for scope in scopes):
            continue
        if pick.kind == "post":
            found += [(pick, hit, None) for hit in read_hits(index.connection, [pick.id], EVERYTHING)]
        else:
            item = Item(event_among(index, pick.id, own), lists.of(own))
            found.append((pick, item.event.first, item))
    return found
