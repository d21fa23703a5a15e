"""The alerts that topics have raised."""

import json
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from webie.opinion.alerts import Alert
from webie.opinion.alerts.records import MESSAGE, read_alerts
from webie.opinion.query import any_of
from webie.opinion.search import read_hits
from webie.opinion.subsets import among_ids
from webie.opinion.topics import list_topics
from webie.store import Store
from webie.store.schema.topics import alerts
from webie.web.listing import Offset, Window, listed
from webie.web.params import ALL_TIME, CurrentStore, RowId, SearchParams, format_time
from webie.web.rendering import render
from webie.web.selection import Selected, Selection

pages, api = APIRouter(), APIRouter()


def alert_ids(selection: Selection) -> list[int]:
    """Those of the topic and the period, the newest first. Any other filter must select one of an alert's posts."""
    where, topic = selection.where, selection.params.topic
    conditions = [alerts.c.kind != MESSAGE]
    conditions += [alerts.c.raised_at >= where.since] if where.since else []
    conditions += [alerts.c.raised_at < where.until] if where.until else []
    conditions += [alerts.c.topic == topic] if topic else []
    query = select(alerts.c.id).where(*conditions).order_by(alerts.c.id.desc())
    rest = selection.changed(since="", until="", topic="")
    with selection.store.reading() as connection:
        if not rest.params.is_narrowed:
            return list(connection.execute(query).scalars())
        kept = {number: json.loads(ids) for number, ids in connection.execute(query.add_columns(alerts.c.ids))}
    wanted = set(among_ids(rest.find(), [post for ids in kept.values() for post in ids]).column("id").tolist())
    return [number for number, ids in kept.items() if not wanted.isdisjoint(ids)]


def alerts_numbered(store: Store, numbers: list[int]) -> list[Alert]:
    with store.reading() as connection:
        return read_alerts(connection, alerts.c.id.in_(numbers), limit=len(numbers))


def alert_numbered(store: Store, number: int) -> Alert:
    for alert in alerts_numbered(store, [number]):
        return alert
    raise HTTPException(404, f"There is no alert {number}.")


@api.get("/alerts")
def past_alerts(request: Request, selection: Selected, limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> list[Alert]:
    """The alerts that were raised, the newest first. Why a channel failed may name its server, so readers lack that."""
    found = alerts_numbered(selection.store, alert_ids(selection)[:limit])
    return found if request.state.role == "analyst" else [replace(alert, problems={}) for alert in found]


@pages.get("/alerts")
def alerts_page(request: Request, selection: Selected, offset: Offset) -> HTMLResponse:
    numbers = alert_ids(selection)
    window = Window.of(len(numbers), offset)
    found = alerts_numbered(selection.store, numbers[window.rows])
    return render(request, "alerts", selection=selection, alerts=found, window=window)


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
