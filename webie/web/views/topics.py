"""Saved topics, with a preview of what they find, and their alerts."""

from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from sqlalchemy import func, select

from webie.opinion.alerts import Alert, recent_alerts
from webie.opinion.alerts.channels import list_channels
from webie.opinion.alerts.records import MESSAGE, read_alerts
from webie.opinion.inbox import preview
from webie.opinion.query import any_of
from webie.opinion.search import read_hits
from webie.opinion.topics import Topic, add_topic, edit_topic, list_topics, make_topic, remove_topic, site_warnings
from webie.opinion.trends import trend_of
from webie.store import Store
from webie.store.schema.topics import alerts
from webie.web.listing import Offset, Window, listed
from webie.web.params import ALL_TIME, CurrentStore, RowId, SearchParams, Text, format_time
from webie.web.rendering import render
from webie.web.selection import Selected

pages, api = APIRouter(), APIRouter()
_PREVIEWED = 8
_NOT_SAVED = ("board", "kind", "sentiment", "spam")  # filters that a topic cannot hold


@dataclass(frozen=True)
class TopicForm:
    """With no query, a topic is the posts that hold its subject's names, or else its own name."""

    name: Annotated[Text, Query()]
    query: Annotated[Text, Query()] = ""
    subject: Annotated[Text, Query()] = ""
    aliases: Annotated[tuple[Text, ...], Query()] = ()
    sites: Annotated[tuple[Text, ...], Query()] = ()
    channels: Annotated[tuple[Text, ...], Query()] = ()


@dataclass(frozen=True)
class SavedTopic(Topic):
    """A topic, with a warning for each of its sites that no post has."""

    warnings: tuple[str, ...] = ()


@api.get("/topics")
def topics(store: CurrentStore) -> list[Topic]:
    """The saved topics. For a topic's posts, search with `topic`."""
    return list_topics(store)


@api.post("/topics", status_code=201)
def add(store: CurrentStore, form: TopicForm) -> SavedTopic:
    topic = make_topic(**asdict(form))
    if topic.name in (saved.name for saved in list_topics(store)):
        raise HTTPException(409, f"The topic '{topic.name}' exists already. Edit it, or choose another name.")
    add_topic(store, topic)
    return SavedTopic(**asdict(topic), warnings=tuple(site_warnings(store, topic.sites)))


@api.put("/topics")
def edit(store: CurrentStore, name: str, form: TopicForm) -> SavedTopic:
    """Change or rename a topic. It keeps its marks and alerts, and sends none again."""
    topic = make_topic(**asdict(form))
    edit_topic(store, name, topic)
    return SavedTopic(**asdict(topic), warnings=tuple(site_warnings(store, topic.sites)))


@api.delete("/topics", status_code=204)
def remove(store: CurrentStore, name: str) -> None:
    """Remove a topic. Its past alerts stay on record."""
    remove_topic(store, name)


@api.get("/alerts")
def past_alerts(request: Request, store: CurrentStore, limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> list[Alert]:
    """The alerts that were raised, the newest first. Why a channel failed may name its server, so readers lack that."""
    found = recent_alerts(store, limit=limit)
    return found if request.state.role == "analyst" else [replace(alert, problems={}) for alert in found]


@pages.get("/topics")
def topics_page(request: Request, selection: Selected, offset: Offset) -> HTMLResponse:
    params, saved = selection.params, list_topics(selection.store)
    period = selection if params.since or params.until else selection.changed(since="7d")
    window = Window.of(len(saved), offset)
    each = [period.changed(topic=topic.name) for topic in saved[window.rows]]
    rows = [(own, (matches := own.find()).count_by("sentiment"), trend_of(matches, own.where)) for own in each]
    return render(request, "topics", selection=period, rows=rows, window=window)


@pages.get("/topics/edit")
def topic_page(request: Request, selection: Selected, name: str = "") -> HTMLResponse:
    """A saved topic, or a new one from the search that led here."""
    store = selection.store
    topic = list_topics(store, [name])[0] if name else selection.as_topic()
    if topic.subject and topic.query == " OR ".join(f'"{each}"' for each in topic.names):
        topic = replace(topic, query="")  # so that it goes on following the subject's names
    unsaved = [] if name else [each for each in _NOT_SAVED if any(getattr(selection.params, each))]
    shown = {"channels": [channel.name for channel in list_channels(store)], "unsaved": unsaved}
    return render(request, "topic", selection=selection, topic=topic, name=name, **shown)


@pages.get("/parts/preview")
def preview_part(request: Request, store: CurrentStore, form: Annotated[TopicForm, Depends()]) -> HTMLResponse:
    is_blank = not any((form.name.strip(), form.query.strip(), form.subject.strip()))
    topic = None if is_blank else make_topic(**asdict(form) | {"name": form.name.strip() or "?"})
    return render(request, "preview_part", topic=topic, found=topic and preview(store, topic, _PREVIEWED))


@pages.get("/alerts")
def alerts_page(request: Request, store: CurrentStore, offset: Offset) -> HTMLResponse:
    with store.reading() as connection:
        ids = select(alerts.c.id).where(alerts.c.kind != MESSAGE)
        window = Window.of(connection.execute(select(func.count()).select_from(ids.subquery())).scalar_one(), offset)
        ids = ids.order_by(alerts.c.id.desc()).offset(window.offset).limit(window.size)
        found = read_alerts(connection, alerts.c.id.in_(connection.execute(ids).scalars().all()), limit=window.size)
    return render(request, "alerts", alerts=found, window=window)


def alert_numbered(store: Store, number: int) -> Alert:
    with store.reading() as connection:
        for alert in read_alerts(connection, alerts.c.id == number, limit=1):
            return alert
    raise HTTPException(404, f"There is no alert {number}.")


@pages.get("/alerts/{number}")
def alert_page(request: Request, store: CurrentStore, number: RowId) -> HTMLResponse:
    alert = alert_numbered(store, number)
    with store.reading() as connection:
        hits = read_hits(connection, alert.ids, any_of(alert.words))
    topic = alert.topic if alert.topic in (topic.name for topic in list_topics(store)) else ""
    items = listed(store, hits, topic)
    return render(request, "alert", alert=alert, items=items, topic=topic, search=topic and _search_of(alert))


def _search_of(alert: Alert) -> SearchParams:
    """A search that finds all of an alert's posts, of which it keeps only the newest."""
    return SearchParams(
        q=" OR ".join(f'"{word}"' for word in alert.words),
        topic=alert.topic,
        sentiment=("negative",) if alert.kind == "negative" else (),
        since=format_time(alert.raised_at - timedelta(hours=alert.hours)) if alert.hours else ALL_TIME,
        until=format_time(alert.raised_at + timedelta(seconds=1)),
    )
