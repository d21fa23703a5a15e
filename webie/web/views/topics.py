"""Saved topics, with a preview of what they find."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse

from webie.opinion.alerts.channels import list_channels
from webie.opinion.inbox import preview
from webie.opinion.topics import Topic, add_topic, edit_topic, list_topics, make_topic, remove_topic, site_warnings
from webie.opinion.trends import trend_of
from webie.web.listing import Offset, Window
from webie.web.params import CurrentStore, Text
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
