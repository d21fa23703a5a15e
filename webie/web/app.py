"""The FastAPI application: routes, access control and error responses."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from importlib import import_module
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from webie import __version__
from webie.errors import CrawlError, InputError, StoreError, WebieError
from webie.opinion.alerts.channels import DeliveryError
from webie.opinion.report.charts import chart_css
from webie.store import Store
from webie.watch.service import WatchConfig
from webie.web import guard
from webie.web.editor.pages import OpenPages
from webie.web.indexing import BackgroundIndexer
from webie.web.messages import translate
from webie.web.params import SearchParams
from webie.web.rendering import language_of, remember_language, render, words_for
from webie.web.site_trials import SiteTrials

# Each is a module in views/ with two routers: `pages`, and `api` for the same answers as JSON.
VIEWS = "overview inbox search thread trends events brief topics alerts channels semantic sites editor exports".split()
# How long a small backlog may delay an answer. A page can show progress and a program cannot.
_PAGE_PATIENCE, _API_PATIENCE = 0.5, 10.0
_router = APIRouter()


def create_app(
    store: Store, token: str | None = None, read_token: str | None = None, watch: WatchConfig | None = None
) -> FastAPI:
    """`watch` is the configuration of the watcher that runs beside it, if one does."""
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="webie",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
    )
    app.state.store, app.state.access = store, guard.Access(token, read_token)
    app.state.pages, app.state.indexer = OpenPages(), BackgroundIndexer(store)
    app.state.watch = watch
    app.state.trials = SiteTrials(store, watch.settings.get("DOWNLOAD_DELAY") if watch else None)
    app.include_router(_router)
    for name in VIEWS:
        view = import_module(f"webie.web.views.{name}")
        before = [] if name in ("channels", "editor") else [Depends(_settle)]  # those two show no indexed post
        app.include_router(view.pages, include_in_schema=False, dependencies=before)
        app.include_router(view.api, prefix="/api", tags=[name], dependencies=before)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (HTTPException, RequestValidationError, WebieError):
        app.add_exception_handler(kind, _error_response)
    app.middleware("http")(_guarded)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with app.state.indexer.running():
        yield
        app.state.trials.stop()


def _is_api(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith("/api/")


def _settle(request: Request) -> None:
    if request.method == "GET":
        request.app.state.indexer.settle(_API_PATIENCE if _is_api(request) else _PAGE_PATIENCE)


async def _guarded(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    request.state.role = request.app.state.access.role_of(request)
    try:
        guard.check(request, request.app.state.access, request.state.role)
    except HTTPException as error:
        response = _error_response(request, error)
    else:
        response = await answer(request)
    if request.scope["path"].startswith("/static/"):
        response.headers["Cache-Control"] = "no-cache"
    for name, value in guard.HEADERS.items():
        response.headers.setdefault(name, value)
    remember_language(request, response)
    return response


def _error_response(request: Request, error: Exception) -> Response:
    """`detail` is in English, `message` in the visitor's language, and `field` names the input at fault."""
    headers, field, message = None, getattr(error, "field", None), None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
        field = "name" if status == HTTPStatus.CONFLICT else None
    elif isinstance(error, RequestValidationError):
        faults = error.errors()[:5]
        status, detail = 422, "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults)
        field = next((part for part in faults[0]["loc"][1:] if isinstance(part, str)), None)
        message = words_for(request)["invalid"].format(field or "")
    else:
        status = 400 if isinstance(error, InputError) else 502 if isinstance(error, CrawlError | DeliveryError) else 503
        detail = str(error)
        if isinstance(error, StoreError) and request.state.role != "analyst":
            detail = "The store cannot be read now. Try again later."
        detail = guard.for_role(request.state.role, detail)
    detail = detail.encode(errors="replace").decode()
    mistake = {"detail": detail, "message": message or translate(detail, language_of(request)), "field": field}
    if _is_api(request):
        return JSONResponse(mistake, status, headers)
    if request.scope["path"].startswith("/parts/"):
        page = "error_part"
    else:
        page = "sign_in" if status == 401 else "bad_search" if field in vars(SearchParams()) else "error"
    response = render(request, page, mistake=mistake)
    response.status_code = status
    response.headers.update(headers or {})
    return response


@_router.get("/static/charts.css", include_in_schema=False)
def _chart_styles() -> Response:
    return Response(chart_css(), media_type="text/css")


@dataclass(frozen=True)
class Status:
    """The caller's role, and how far the index is behind the store."""

    role: guard.Role
    pending: int  # posts that no answer holds yet, or that are in no event yet


@_router.get("/api/status")
def status(request: Request) -> Status:
    _settle(request)
    return Status(request.state.role, request.app.state.indexer.total - request.app.state.indexer.done)


@_router.post(guard.SESSION, status_code=204)
def sign_in(request: Request, response: Response) -> None:
    """Turn the token in the Authorization header into a cookie."""
    if (access := request.app.state.access).token and guard.bearer_token(request) is not None:
        session = access.new_session(request.state.role)
        response.set_cookie(guard.COOKIE, session, httponly=True, secure=request.url.scheme == "https")


@_router.delete(guard.SESSION, status_code=204)
def sign_out(request: Request, response: Response) -> None:
    """End the cookie's session."""
    if guard.bearer_token(request) is None and guard.COOKIE in request.cookies:
        request.app.state.access.end_session(request.cookies[guard.COOKIE])
    response.delete_cookie(guard.COOKIE)
