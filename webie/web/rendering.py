"""Pages from templates, in the visitor's language. All text is escaped."""

from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from sqlalchemy import select

from webie.opinion.alerts.wording import headline
from webie.opinion.matching import EVERYTHING, match, searching
from webie.opinion.report.charts import sparkline, volume_chart
from webie.opinion.report.notes import list_picks
from webie.opinion.subsets import having
from webie.opinion.topics import list_topics
from webie.opinion.wording import LANGUAGES, shown_time, web_address, words_in
from webie.store import Store
from webie.store.crawl.watchlist import site_names
from webie.store.schema import watched
from webie.text.wordlists import load_words
from webie.watch.intervals import format_interval
from webie.web.guard import for_role
from webie.web.messages import translate
from webie.web.params import ALL_TIME, SearchParams, params_in

_HERE = Path(__file__).parent
_COOKIE = "webie_language"
_YEAR = 365 * 86400
_PLACE = ("page", "offset", "skip")  # in a list
_MOST_BOARDS = 500  # in a menu; choosing a site lists its own


def _in_language(words: dict[str, Any], place: int) -> dict[str, Any]:
    return {key: _in_language(own, place) if isinstance(own, dict) else own[place] for key, own in words.items()}


_PAIRS = load_words("webie.web", "words.toml")
WORDS = {language: _in_language(_PAIRS, place) for place, language in enumerate(LANGUAGES)}


def _when(moment: datetime | None, precision: str | None = None) -> str:
    return shown_time(moment, precision) or "–"


_PAGES = Environment(
    loader=FileSystemLoader(_HERE / "pages"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
)
_PAGES.filters |= {"when": _when, "count": "{:,}".format, "web_address": web_address}
_PAGES.globals |= {
    "headline": headline,
    "sparkline": sparkline,
    "volume_chart": volume_chart,
    "format_interval": format_interval,
}


def language_of(request: Request) -> str:
    wishes = request.query_params.get("lang"), request.cookies.get(_COOKIE)
    return next((wish for wish in wishes if wish and wish in LANGUAGES), LANGUAGES[0])


def words_for(request: Request) -> dict[str, Any]:
    """The dashboard's own words, over those of alerts and charts."""
    return words_in(language_of(request)) | WORDS[language_of(request)]


def remember_language(request: Request, response: Response) -> None:
    if "lang" in request.query_params and not request.scope["path"].startswith("/api/"):
        response.set_cookie(_COOKIE, language_of(request), max_age=_YEAR, httponly=True)


def render(request: Request, page: str, /, **context: Any) -> HTMLResponse:
    """pages/PAGE.html. `t` is the words, `say` translates a message, and `here(...)` is this address with changes."""
    store, language = request.app.state.store, language_of(request)
    params: SearchParams = context["selection"].params if "selection" in context else params_in(request)
    # What belongs to this view alone. A change to anything starts its list at the top again.
    own = [pair for pair in request.query_params.multi_items() if pair[0] not in (*vars(params), "lang", *_PLACE)]

    path = "/" + quote(request.scope["path"].lstrip("/"))  # never //host, which would lead elsewhere

    def here(**changes: Any) -> str:
        return f"{path}?" + urlencode([*params.pairs(**changes), *(pair for pair in own if pair[0] not in changes)])

    # The menu carries the question on. One with no period is about all time, whatever another view's default is.
    carried = params_in(request).pairs() and params.pairs(since=params.since or ("" if params.until else ALL_TIME))

    @cache
    def names() -> dict[str, str]:
        return site_names(store)

    @cache
    def picked() -> set[tuple[str, int]]:
        return {(pick.kind, pick.id) for pick in list_picks(store)}

    shared = {
        "t": words_for(request),
        "say": lambda message: translate(for_role(request.state.role, message), language),
        "lang": language,
        "view": page,
        "path": path,
        "params": params,
        "carried": f"?{urlencode(carried)}" if carried else "",
        "own_params": own,
        "here": here,
        "place": {name: request.query_params.get(name) for name in _PLACE},
        "site_name": lambda site: names().get(site, site),
        "site_names": names,
        "picked": picked,
        "choices": partial(_choices, store),
        "role": request.state.role,
        "can_edit": request.state.role == "analyst",
        "state": request.app.state,
        "mistake": None,
    }
    return HTMLResponse(_PAGES.get_template(f"{page}.html").render(shared | context))


def download(content: bytes, name: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"Content-Disposition": disposition})


def _choices(store: Store, sites: tuple[str, ...]) -> dict[str, list[str]]:
    """What the filter form offers."""
    with searching(store) as index:
        everything = match(index, EVERYTHING)
        groups = index.connection.scalars(select(watched.c.group_name).distinct()).all()
    chosen = having(everything, "site", *sites) if any(sites) else everything
    return {
        "topic": [topic.name for topic in list_topics(store)],
        "group": sorted(filter(None, groups)),
        "site": list(filter(None, everything.count_by("site"))),
        "board": list(filter(None, chosen.count_by("board", _MOST_BOARDS))),
    }
