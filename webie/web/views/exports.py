"""Each list as an Excel file, whole, and worded as on the screen."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from webie.config import default_zone
from webie.errors import LimitError
from webie.opinion.alerts.wording import headline
from webie.opinion.events import event_matches
from webie.opinion.events.listing import Kind
from webie.opinion.export.rows import read_rows
from webie.opinion.inbox import MAX_RANKED, Show
from webie.opinion.matching import searching
from webie.opinion.topics import list_topics
from webie.opinion.wording import shown_time
from webie.sheets import write_rows
from webie.store.bulk import Row
from webie.store.crawl.watchlist import site_names
from webie.store.posts.rows import in_site_zone
from webie.store.queries import PostFilter
from webie.watch import Watched
from webie.watch.intervals import format_interval
from webie.web.params import Params
from webie.web.rendering import download, language_of, words_for
from webie.web.selection import Selected
from webie.web.views.alerts import alert_ids, alert_numbered, alerts_numbered
from webie.web.views.events import events_of, without_spam
from webie.web.views.inbox import inbox_of, tab_posts
from webie.web.views.sites import Tab, filtered, site_rows
from webie.web.views.trends import volume

pages, api = APIRouter(), APIRouter(prefix="/exports", default_response_class=Response)
Number = Annotated[int | None, Query(ge=1, lt=2**63)]
_MOST_POSTS = 100_000
_MOST_ROWS = 5000  # of events and alerts
_OF_POSTS = (
    "published site board kind title text author sentiment reply_count view_count like_count "
    "source url event spam gone_at"
)
_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def _table(request: Request, view: str, columns: str, rows: Iterable[Sequence[object]]) -> Response:
    words = words_for(request)
    write_rows(content := BytesIO(), "xlsx", [words["columns"][name] for name in columns.split()], rows)
    return download(content.getvalue(), f"{words[view]} {datetime.now(default_zone()):%Y-%m-%d}.xlsx", _EXCEL)


def _check_size(rows: int, most: int) -> None:
    if rows > most:
        raise LimitError(f"That is {rows:,} rows, and a download holds {most:,}. Choose a shorter period.")


@api.get("/posts.xlsx")
def posts(
    request: Request, selection: Selected, show: Show | None = None, event: Number = None, alert: Number = None
) -> Response:
    """The matching posts; or those of an inbox's tab, an event or an alert."""
    store = selection.store
    if alert:
        ids = alert_numbered(store, alert).ids
    elif show:
        own = tab_posts(selection, show)
        _check_size(len(own), _MOST_POSTS)
        ranked = [post for item in inbox_of(selection, show, MAX_RANKED).items for post in (item.hit.id, *item.copies)]
        ids = list(dict.fromkeys([*ranked, *own.first_ids(len(own))]))
    else:
        with searching(store) as index:
            own = event_matches(index, event, without_spam(selection).match(index)) if event else selection.match(index)
        _check_size(len(own), _MOST_POSTS)
        ids = own.first_ids(len(own), oldest=selection.params.order == "oldest")
    topic, words, names = selection.params.topic or None, words_for(request), site_names(store)
    columns = _OF_POSTS + " risk" * bool(topic)

    def cells(row: Row) -> list[object]:
        row |= {
            "published": shown_time(in_site_zone(row)["published"], row["time_precision"]),
            "gone_at": shown_time(row["gone_at"]),
            "site": names.get(row["site"], row["site"]),
            "kind": words[row["kind"]],
            "sentiment": words[row["sentiment"] or "unlabelled"],
            "spam": words["marks"]["spam"] if row["spam"] else "",
        }
        return [row[name] for name in columns.split()]

    return _table(request, "posts", columns, map(cells, read_rows(store, PostFilter(), ids, topic)))


@api.get("/events.xlsx")
def events(request: Request, selection: Selected, level: Kind = "event", dropped: bool = False) -> Response:
    names = site_names(selection.store)
    found, rows = events_of(selection, level, dropped, _MOST_ROWS, 0), []
    _check_size(found.total, _MOST_ROWS)
    for each in found.events:
        counts = each.heat, each.size, each.negative, len(each.sites)
        times = shown_time(each.first.published, each.first.precision), shown_time(each.last)
        rows.append((each.id, each.label, *counts, names.get(each.outlet, each.outlet), *times, each.first.url))
    return _table(request, "events", "event label heat size negative sites outlet first last url", rows)


@api.get("/trend.xlsx")
def trend(request: Request, selection: Selected) -> Response:
    points = volume(selection)["trend"].points
    rows = [(shown_time(each.start), each.total, each.negative, each.neutral, each.positive) for each in points]
    return _table(request, "trends", "published size negative neutral positive", rows)


@api.get("/topics.xlsx")
def topics(request: Request, selection: Selected) -> Response:
    rows = []
    for topic in list_topics(selection.store):
        matches = selection.changed(topic=topic.name).find()
        counts = len(matches), matches.count_by("sentiment").get("negative", 0)
        rows.append((topic.name, topic.query, topic.subject, "、".join(topic.aliases), *counts))
    return _table(request, "topics", "name query subject aliases size negative", rows)


@api.get("/alerts.xlsx")
def alerts(request: Request, selection: Selected) -> Response:
    _check_size(len(ids := alert_ids(selection)), _MOST_ROWS)
    found, language = alerts_numbered(selection.store, ids), language_of(request)
    rows = [(shown_time(alert.raised_at), alert.topic, headline(alert, language), alert.posts) for alert in found]
    return _table(request, "alerts", "published topic label size", rows)


@api.get("/sites.xlsx")
def sites(request: Request, params: Params, state: Tab = "all", named: str = "") -> Response:
    states = words_for(request)["states"]
    rows = [
        (row.address, row.name, *_settings(row.watched), states[row.state], row.posts)
        for row in filtered(site_rows(request), params.group, named)
        if row.is_in(state)
    ]
    return _table(request, "sites", "url name group interval state size", rows)


def _settings(site: Watched | None) -> tuple[str, str]:
    return (site.group_name, format_interval(site.interval_seconds)) if site else ("", "")
