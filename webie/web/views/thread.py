"""One post among the others of its thread, and correcting its label."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse
from sqlalchemy import select

from webie.model import Post
from webie.opinion.labels import correct
from webie.opinion.marks import marks_of
from webie.opinion.reposts.spread import Spread, copies_of, originals_of
from webie.opinion.snippets import highlight
from webie.store.posts.rows import post_of
from webie.store.queries import read_thread
from webie.store.schema import posts, revisions
from webie.store.schema.opinion import sentiment_corrections as corrections
from webie.web.listing import Window
from webie.web.params import CurrentStore, Label, RowId
from webie.web.rendering import render
from webie.web.selection import Selected

pages, api = APIRouter(), APIRouter()
_PAGE_SIZE = 100
_MOST_COPIES = 500
_LABEL_PATIENCE = 10  # seconds for the model to label the post again


@dataclass(frozen=True)
class Revision:
    """An earlier wording of a post."""

    title: str | None
    text: str
    replaced_at: datetime


@dataclass(frozen=True)
class StoredPost:
    """A post with what the store adds to it."""

    id: int
    post: Post
    sentiment: str | None
    corrected: bool  # the label is a person's
    gone_at: datetime | None
    original: int | None  # of which it is a repost
    revisions: list[Revision]  # the oldest first


@dataclass(frozen=True)
class Thread:
    """One page of a thread."""

    total: int
    page: int
    posts: list[StoredPost]


@dataclass(frozen=True)
class Correction:
    """The label that a person gives a post."""

    label: Label | None  # required, so that a misspelt key is not read as null


@dataclass(frozen=True)
class Labelled:
    """The label now in force."""

    sentiment: str | None


def _stored(store: CurrentStore, post: RowId) -> int:
    with store.reading() as connection:
        if connection.scalar(select(posts.c.id).where(posts.c.id == post)) is None:
            raise HTTPException(404, f"No stored post has the id {post}.")
    return post


StoredId = Annotated[int, Depends(_stored)]


@api.get("/posts/{post}/thread")
def thread_of(store: CurrentStore, post: StoredId, page: Annotated[int | None, Query(ge=1)] = None) -> Thread:
    """The post's thread, 100 posts a page. By default, the page that holds the post."""
    rows = read_thread(store, post)
    page = page or [row["id"] for row in rows].index(post) // _PAGE_SIZE + 1
    shown = {row["id"]: row for row in rows[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]}
    earlier = defaultdict(list)
    with store.reading() as connection:
        for old in connection.execute(select(revisions).where(revisions.c.post.in_(shown)).order_by(revisions.c.id)):
            earlier[old.post].append(Revision(old.title, old.text, old.replaced_at))
        corrected = set(connection.execute(select(corrections.c.post).where(corrections.c.post.in_(shown))).scalars())
        originals = originals_of(connection, list(shown))
    stored = [
        StoredPost(n, post_of(row), row["sentiment"], n in corrected, row["gone_at"], originals.get(n), earlier[n])
        for n, row in shown.items()
    ]
    return Thread(len(rows), page, stored)


@api.get("/posts/{post}/copies")
def copies(store: CurrentStore, post: StoredId) -> Spread | None:
    """Where the post's text first appeared and where it was reposted; null if no other site has it."""
    return copies_of(store, post, limit=_MOST_COPIES)


@api.put("/posts/{post}/sentiment")
def correct_label(request: Request, store: CurrentStore, post: StoredId, correction: Correction) -> Labelled:
    """Correct the label for good. Null takes a correction back, and the model's label returns."""
    correct(store, [post], correction.label)
    request.app.state.indexer.settle(_LABEL_PATIENCE)
    with store.reading() as connection:
        return Labelled(connection.execute(select(posts.c.sentiment).where(posts.c.id == post)).scalar_one())


@pages.get("/posts/{post}")
def thread_page(
    request: Request, selection: Selected, post: StoredId, page: Annotated[int | None, Query(ge=1)] = None
) -> HTMLResponse:
    store = selection.store
    thread = thread_of(store, post, page)
    if not thread.posts:
        thread = thread_of(store, post, Window.of(thread.total, thread.total, _PAGE_SIZE).offset // _PAGE_SIZE + 1)
    return render(
        request,
        "thread",
        selection=selection,
        thread=thread,
        texts=highlight([stored.post.text for stored in thread.posts], selection.highlighted),
        marks=marks_of(store, [stored.id for stored in thread.posts], selection.topic),
        focus=post,
        spread=copies(store, post) or copies(store, thread.posts[0].id),
        window=Window(thread.total, (thread.page - 1) * _PAGE_SIZE, _PAGE_SIZE),
    )
