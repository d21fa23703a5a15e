"""Each topic's inbox, and the user's marks on posts."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict

from webie.errors import InputError
from webie.opinion.inbox import MAX_RANKED, Inbox, Show, Sort, inbox, mark_seen
from webie.opinion.marks import Marks, marks_of, set_marks
from webie.opinion.topics import list_topics
from webie.web.listing import PAGE_SIZE, Offset, Window
from webie.web.params import ALL_TIME, CurrentStore, RowIds, Text
from webie.web.rendering import render
from webie.web.selection import Selected, Selection, up_to_now
from webie.web.views.thread import StoredId

pages, api = APIRouter(), APIRouter()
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
) -> Inbox:
    """The posts of `topic`, by risk unless `sort` is hottest or newest, with copies folded and spam aside."""
    if not selection.topic:
        raise InputError("An inbox belongs to a topic. Choose one.", field="topic")
    # Without the topic, since an inbox can also show what was marked out of it.
    within = selection.changed(topic="").find() if selection.params.q or selection.word else None
    where, sort = up_to_now(selection.where), _SORTS.get(selection.params.order, "risk")
    return inbox(
        selection.store, selection.topic, where, within=within, show=show, sort=sort, limit=limit, offset=offset
    )


def inbox_ids(selection: Selection, show: Show) -> list[int]:
    return [post for item in inbox_of(selection, show, MAX_RANKED).items for post in (item.hit.id, *item.copies)]


@api.post("/inbox/seen", status_code=204)
def finish_reading(selection: Selected, newest: Annotated[int, Body(embed=True, ge=0, lt=2**63)]) -> None:
    """What this inbox listed, up to its `newest` post, is no longer new. Posts that the filters hide stay new."""
    params = selection.params
    if selection.topic and not set(params.pairs(topic="", sort="", step=None)) - {("since", ALL_TIME)}:
        mark_seen(selection.store, params.topic, newest)
    else:
        set_marks(selection.store, [post for post in inbox_ids(selection, "new") if post <= newest], read=True)


@pages.get("/inbox")
def inbox_page(request: Request, selection: Selected, offset: Offset, show: Show = "new") -> HTMLResponse:
    if not (topics := list_topics(selection.store)):
        return render(request, "inbox", selection=selection, found=None)
    selection = selection if selection.topic else selection.changed(topic=topics[0].name)
    found = inbox_of(selection, show, offset=offset)
    if (window := Window.of(found.total, offset)).offset != offset:
        found = inbox_of(selection, show, offset=window.offset)
    sort = selection.params.order if selection.params.order in _SORTS else "risk"
    return render(request, "inbox", selection=selection, found=found, window=window, show=show, sort=sort)


@pages.get("/parts/inboxes")
def inboxes_part(request: Request, selection: Selected) -> HTMLResponse:
    """How much is new in each topic."""
    names = [topic.name for topic in list_topics(selection.store)]
    counts = {name: inbox_of(selection.changed(topic=name, sort="newest"), limit=0).total for name in names}
    return render(request, "inboxes_part", selection=selection, counts=counts)
