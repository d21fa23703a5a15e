"""The brief: the analyst's notes and picks beside a preview, and the Word file."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse

from webie.opinion.report import Brief, daily_brief, render_brief, render_docx
from webie.opinion.report.notes import Notes, Pick, PickKind, list_picks, remove_pick, save_notes, save_pick
from webie.web.params import CurrentStore, RowId, Text, blaming
from webie.web.rendering import download, language_of, render
from webie.web.selection import Selected, Selection

pages, api = APIRouter(), APIRouter()
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
Story = Annotated[int | None, Query(ge=1, lt=2**63)]


def _brief(selection: Selection, story: int | None, *, outline: bool = False) -> Brief:
    """On the story, or else on what the question asks for. With no period, on the last day."""
    params, make = selection.params, partial(daily_brief, selection.store, outline=outline)
    if story or not (params.q.strip() or params.word):
        with blaming("topic"):  # as when there are too many for one brief
            return make(where=selection.where, topics=[params.topic] if params.topic else [], story=story)
    topic = selection.as_topic()
    return make(topic.query, topic.within(selection.where), threads=params.threads or bool(params.topic))


@dataclass(frozen=True)
class PickNotes:
    """The analyst's own title for a pick, and her comment on it."""

    title: Text = ""
    comment: Text = ""


@dataclass(frozen=True)
class BriefNotes:
    """A brief's key, and what the analyst wrote in it."""

    key: str
    notes: Notes


@api.get("/brief.docx", response_class=Response)
def word_file(request: Request, selection: Selected, story: Story = None) -> Response:
    """The brief as a Word file."""
    brief = _brief(selection, story)
    return download(render_docx(brief, language_of(request)), f"{brief.file_stem}.docx", _WORD)


@api.get("/brief/notes")
def notes(selection: Selected, story: Story = None) -> BriefNotes:
    brief = _brief(selection, story, outline=True)
    return BriefNotes(brief.key, brief.notes)


@api.put("/brief/notes", status_code=204)
def write_notes(store: CurrentStore, key: str, notes: Notes) -> None:
    """Save the title, assessment and advice of the brief with this key."""
    save_notes(store, key, notes)


@api.get("/picks")
def picks(store: CurrentStore) -> list[Pick]:
    return list_picks(store)


@api.put("/picks/{kind}/{number}", status_code=204)
def pick(store: CurrentStore, kind: PickKind, number: RowId, notes: PickNotes) -> None:
    """Put a post, an event or a story in the brief, or change what is said of it."""
    save_pick(store, Pick(kind, number, notes.title, notes.comment))


@api.delete("/picks/{kind}/{number}", status_code=204)
def unpick(store: CurrentStore, kind: PickKind, number: RowId) -> None:
    remove_pick(store, kind, number)


@pages.get("/brief")
def brief_page(request: Request, selection: Selected, story: Story = None) -> HTMLResponse:
    return render(request, "brief", selection=selection, brief=_brief(selection, story, outline=True))


@pages.get("/brief/preview")
def preview(request: Request, selection: Selected, story: Story = None) -> HTMLResponse:
    page = render_brief(_brief(selection, story), language_of(request))
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})
