"""Each topic's inbox, and the user's marks on posts."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict

from webie.errors import InputError
from webie.opinion.inbox import MAX_RANKED, Inbox, Show, Sort, inbox, inbox_posts, mark_seen
from webie.opinion.marks import MAX_POSTS, Marks, marks_of, set_marks
from webie.opinion.matching import Matches, searching
from webie.opinion.topics import Topic, list_topics
from webie.store.bulk import chunks
from webie.store.queries import PostFilter
from webie.web.listing import PAGE_SIZE, Offset, Window
from webie.web.params import ALL_TIME, CurrentStore, RowIds, Text
from webie.web.rendering import render
from webie.web.selection import Selected, Selection, up_to_now
from webie.web.views.thread import StoredId

pages, api = APIRouter(), APIRouter()
Skip = Annotated[int, Query(ge=0, le=10**9, description="Newer posts to pass over, as `next_skip` gave it")]
_SORTS: dict[str, Sort] = {"hottest": "heat", "newest": "newest"}


class MarkChange(BaseModel):
    """A mark that is left out stays as it is. `irrelevant` holds for one `topic`."""

    model_config = ConfigDict(extra="forbid")
    read: bool | None = None
    starred: bool | None = None
    irrelevant: bool | None = None
    spam: bool | None = None
    topic: Text | None = None


class BulkMarkChange(MarkChange):
    """The same change for several posts."""

    posts: RowIds


@api.get("/posts/{post}/marks")
def post_marks(store: CurrentStore, post: StoredId, topic: str = "") -> Marks:
    return marks_of(store, [post], topic)[post]


@api.put("/posts/{post}/marks")
def mark_post(store: CurrentStore, post: StoredId, change: MarkChange) -> Marks:
    """Mark a post as read, starred, not relevant or spam, or take a mark back. Gives the marks now in force."""
    set_marks(store, [post], **change.model_dump())
    return post_marks(store, post, change.topic or "")


@api.put("/marks", status_code=204)
def mark_posts(store: CurrentStore, change: BulkMarkChange) -> None:
    """Mark all of these posts, or none."""
    set_marks(store, change.posts, **change.model_dump(exclude={"posts"}))


@api.get("/inbox")
def inbox_of(
    selection: Selected,
    show: Show = "new",
    limit: Annotated[int, Query(ge=0, le=MAX_RANKED)] = PAGE_SIZE,
    offset: Annotated[int, Query(ge=0)] = 0,
    skip: Skip = 0,
) -> Inbox:
    """The posts of `topic`, by risk unless `sort` is hottest or newest, with copies folded and spam aside."""
    topic, where, within = _scope(selection)
    sort = _SORTS.get(selection.params.order, "risk")
    return inbox(
        selection.store, topic, where, within=within, show=show, sort=sort, limit=limit, offset=offset, skip=skip
    )


def _scope(selection: Selection) -> tuple[Topic, PostFilter, Matches | None]:
    if not selection.topic:
        raise InputError("An inbox belongs to a topic. Choose one.", field="topic")
    # Without the topic, since an inbox can also show what was marked out of it.
    within = selection.changed(topic="").find() if selection.params.q or selection.word else None
    return selection.topic, up_to_now(selection.where), within


def tab_posts(selection: Selection, show: Show) -> Matches:
    """All of them, however many."""
    scope = _scope(selection)
    with searching(selection.store) as index:
        return inbox_posts(index, *scope, show)[0]


@api.post("/inbox/seen", status_code=204)
def finish_reading(selection: Selected, newest: Annotated[int, Body(embed=True, ge=0, lt=2**63)]) -> None:
    """What this inbox holds, up to its `newest` post, is no longer new. Posts that the filters hide stay new."""
    params = selection.params
    if selection.topic and not set(params.pairs(topic="", sort="", step=None)) - {("since", ALL_TIME)}:
        mark_seen(selection.store, params.topic, newest)
    else:
        ids = tab_posts(selection, "new").column("id")
        for some in chunks(ids[ids <= newest].tolist(), MAX_POSTS):
            set_marks(selection.store, some, read=True)


@pages.get("/inbox")
def inbox_page(
    request: Request, selection: Selected, offset: Offset, show: Show = "new", skip: Skip = 0
) -> HTMLResponse:
    if not (topics := list_topics(selection.store)):
        return render(request, "inbox", selection=selection, found=None)
    selection = selection if selection.topic else selection.changed(topic=topics[0].name)
    found = inbox_of(selection, show, offset=offset, skip=skip)
    if (window := Window.of(found.total, offset)).offset != offset:
        found = inbox_of(selection, show, offset=window.offset, skip=skip)
    sort = selection.params.order if selection.params.order in _SORTS else "risk"
    return render(request, "inbox", selection=selection, found=found, window=window, show=show, sort=sort, skip=skip)


@pages.get("/parts/inboxes")
def inboxes_part(request: Request, selection: Selected) -> HTMLResponse:
    """How much is new in each topic."""
    names = [topic.name for topic in list_topics(selection.store)]
    found = {name: inbox_of(selection.changed(topic=name, sort="newest"), limit=0) for name in names}
    counts = {name: each.total + each.unranked for name, each in found.items()}
    return render(request, "inboxes_part", selection=selection, counts=counts)
