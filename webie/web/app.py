"""The FastAPI application: routes, access control and error responses."""

from collections.abc import Awaitable, Callable
from importlib import import_module
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from webie import __version__
from webie.errors import CrawlError, InputError, WebieError
from webie.opinion.report.charts import chart_css
from webie.store import Store
from webie.web import guard
from webie.web.editor.pages import OpenPages
from webie.web.rendering import MENU, remember_language, render

_router = APIRouter(include_in_schema=False)


def create_app(store: Store, token: str | None = None) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="webie", version=__version__, openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
    app.state.store, app.state.token, app.state.pages = store, token, OpenPages()
    app.include_router(_router)
    for name in (*MENU, "thread"):
        view = import_module(f"webie.web.views.{name}")
        app.include_router(view.pages, include_in_schema=False)
        app.include_router(view.api, prefix="/api", tags=[name])
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (HTTPException, RequestValidationError, WebieError):
        app.add_exception_handler(kind, _error_response)
    app.middleware("http")(_guarded)
    return app


async def _guarded(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    try:
        guard.check(request, request.app.state.token)
    except HTTPException as error:
        response = _error_response(request, error)
    else:
        response = await answer(request)
    for name, value in guard.HEADERS.items():
        response.headers.setdefault(name, value)
    remember_language(request, response)
    return response


def _error_response(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        status, detail = 422, "; ".join(faults)
    else:
        status = 400 if isinstance(error, InputError) else 502 if isinstance(error, CrawlError) else 503
        detail = str(error)
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)
    response = render(request, "sign_in" if status == 401 else "error", detail=detail, status=status)
    response.status_code = status
    response.headers.update(headers or {})
    return response


@_router.get("/static/charts.css")
def _chart_styles() -> Response:
    return Response(chart_css(), media_type="text/css")


@_router.post("/api/session", status_code=204)
def _sign_in(request: Request, response: Response) -> None:
    """The guard has seen the token by now."""
    if token := request.app.state.token:
        response.set_cookie(guard.COOKIE, guard.session_of(token), httponly=True, secure=request.url.scheme == "https")
