"""The template editor. The browser keeps the draft; the server keeps only the pages that are open."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from webie.errors import InputError
from webie.model import Fetched
from webie.web import fetching
from webie.web.editor import drafts
from webie.web.editor.changes import Change, changed
from webie.web.editor.drafts import Draft
from webie.web.editor.pages import PREVIEW_POLICY, OpenPage
from webie.web.editor.saving import Saved, Version, save, saved_versions
from webie.web.editor.siblings import sibling_urls
from webie.web.editor.trials import Trial, try_draft
from webie.web.messages import translate
from webie.web.params import CurrentStore
from webie.web.rendering import render

pages, api = APIRouter(), APIRouter(prefix="/editor")


@dataclass(frozen=True)
class Opened:
    """A page that was opened in the editor, with its first draft."""

    key: str
    url: str | None
    draft: Draft
    has_rules: bool  # the site has a URL template that is not merely learned


def _open_page(request: Request, key: str) -> OpenPage:
    page: OpenPage | None = request.app.state.pages.get(key)
    if page is None:
        raise HTTPException(404, "That page is no longer open. Copy your XML, then open the page again.")
    return page


CurrentPage = Annotated[OpenPage, Depends(_open_page)]


def _opened(request: Request, fetched: Fetched) -> Opened:
    page = OpenPage(fetched)
    site = drafts.site_of(page)
    has_rules = bool(site and site.template.rules and not site.template.learned)
    return Opened(request.app.state.pages.add(page), page.html.url, drafts.first_draft(page), has_rules)


@api.post("/pages")
def open_url(request: Request, url: Annotated[str, Body(embed=True, max_length=2083)]) -> Opened:
    """Fetch a page as a crawl would, and draft its template: the one in force, or else a learned one."""
    return _opened(request, fetching.fetch(url))


@api.post("/uploads")
async def open_file(request: Request, name: str = "page", url: str = "") -> Opened:
    """The same for a saved page, sent as the request's body. `url` is where it came from."""
    if not (body := await request.body()):
        raise InputError(f"{name} is empty. Choose a saved web page.")
    return await run_in_threadpool(lambda: _opened(request, Fetched(fetching.address(url), body, None, name)))


def _in_language(trial: Trial, language: str) -> Trial:
    rows = [replace(row, cause=row.cause and translate(row.cause, language)) for row in trial.rows]
    return replace(trial, rows=rows, faults=[translate(fault, language) for fault in trial.faults])


@api.post("/pages/{key}/trial")
def trial(page: CurrentPage, draft: Draft, change: Change | None = None, lang: str = "en") -> Trial:
    """Apply a change, if any, and read the page with the draft."""
    return _in_language(try_draft(page, changed(page, draft, change) if change else draft), lang)


@api.post("/pages/{key}/others")
def open_others(store: CurrentStore, page: CurrentPage) -> list[str | None]:
    """Fetch a few other pages of the site. Later trials and picked regexes are checked on them too."""
    page.others = [OpenPage(fetched) for fetched in fetching.fetch_available(sibling_urls(store, page))]
    return [other.html.url for other in page.others]


@api.get("/versions")
def versions(name: str) -> list[Version]:
    """The earlier texts of a saved parse template, the newest first."""
    return saved_versions(name)


@api.post("/pages/{key}/rules")
def learn_rules(page: CurrentPage, draft: Annotated[Draft, Body(embed=True)], lang: str = "en") -> Trial:
    """Sample the page's site, and give the draft a URL template that leads to its layout."""
    if not page.html.url:
        raise InputError("The file has no address. Type the address it came from, then choose the file again.")
    return _in_language(try_draft(page, drafts.with_rules(page, draft, fetching.learn_rules(page.html.url))), lang)


@api.post("/pages/{key}/save")
def save_draft(page: CurrentPage, draft: Annotated[Draft, Body(embed=True)]) -> Saved:
    """Write the draft into the user's folder. Every version that is replaced is kept beside it."""
    return save(page, draft)


@pages.get("/editor")
def editor_page(request: Request, url: str = "") -> HTMLResponse:
    return render(request, "editor", url=url)


@pages.get("/editor/pages/{key}")
def preview(page: CurrentPage) -> HTMLResponse:
    return HTMLResponse(page.preview(), headers={"Content-Security-Policy": PREVIEW_POLICY})
