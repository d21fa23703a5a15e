"""Saved queries and their alerts. Channels hold secrets and send requests, so only the command line sets them."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.alerts import Alert, recent_alerts
from webie.opinion.alerts.channels import list_channels
from webie.opinion.alerts.records import read_alerts
from webie.opinion.matching import searching
from webie.opinion.query import any_of
from webie.opinion.search import read_hits
from webie.opinion.topics import Topic, add_topic, check_name, list_topics, make_topic, remove_topic, site_warnings
from webie.opinion.trends import trend
from webie.store.schema.topics import alerts
from webie.web.params import CurrentStore, Params, Text, topic_params
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter()


@dataclass(frozen=True)
class NewTopic:
    name: Text
    query: Text = ""
    sites: tuple[Text, ...] = ()


@dataclass(frozen=True)
class AddedTopic(Topic):
    warnings: tuple[str, ...] = ()


@api.get("/topics")
def topics(store: CurrentStore) -> list[Topic]:
    """The saved queries. For a topic's posts, ask with its query and sites, and threads=true."""
    return list_topics(store)


@api.post("/topics", status_code=201)
def add(store: CurrentStore, new: NewTopic) -> AddedTopic:
    """Save a topic. With no query, it is the posts that hold its name."""
    name = check_name(new.name)
    if name in (topic.name for topic in list_topics(store)):
        raise HTTPException(409, f"The topic '{name}' exists already. Remove it first, or choose another name.")
    topic = make_topic(name, new.query, sites=new.sites)
    add_topic(store, topic)
    return AddedTopic(**asdict(topic), warnings=tuple(site_warnings(store, topic.sites)))


@api.delete("/topics", status_code=204)
def remove(store: CurrentStore, name: str) -> None:
    """Remove a topic. Its past alerts stay on record."""
    remove_topic(store, name)


@api.get("/alerts")
def past_alerts(store: CurrentStore, limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> list[Alert]:
    """The alerts that were raised, the newest first."""
    return recent_alerts(store, limit=limit)


@pages.get("/topics")
def topics_page(request: Request, store: CurrentStore, params: Params) -> HTMLResponse:
    weeks = [(topic, topic_params(topic, "7d")) for topic in list_topics(store)]
    rows = [(topic, week, trend(store, week.q, week.where, threads=True)) for topic, week in weeks]
    channels = [channel.name for channel in list_channels(store)]
    return render(
        request,
        "topics",
        rows=rows,
        alerts=recent_alerts(store),
        channels=channels,
        query=params.q,
        sites=params.where.sites,
        dropped=[name for name in ("board", "kind", "sentiment") if any(getattr(params, name))],
    )


@pages.get("/alerts/{number}")
def alert_page(request: Request, store: CurrentStore, number: Annotated[int, Path(ge=1, lt=2**63)]) -> HTMLResponse:
    with searching(store) as index:
        found = read_alerts(index.connection, alerts.c.id == number, limit=1)
        if not found:
            raise HTTPException(404, f"There is no alert {number}.")
        hits = read_hits(index.connection, found[0].ids, any_of(found[0].words))
    return render(request, "alert", alert=found[0], hits=hits)
