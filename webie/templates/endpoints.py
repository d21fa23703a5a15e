"""Requests that no link leads to: an article's comment endpoint, and that endpoint's next page."""

import re
from dataclasses import replace
from urllib.parse import quote, unquote

from webie.model import Page, Route
from webie.page import Html, Resolver
from webie.templates.parse_template import PLACEHOLDER, FollowRule, PagingRule, ParseTemplate
from webie.templates.scope import Scope, page_scope

MAX_ENDPOINT_PAGES = 1000  # ends the walk where a server ignores the page parameter


def follow_ups(
    layouts: list[ParseTemplate], html: Html, page: Page, route: Route, groups: dict[str, str]
) -> list[tuple[str, Route]]:
    url = html.url or ""
    thread = route.thread or page.posts[0].thread
    known = {name: unquote(value) for name, value in groups.items()} | {"url": url, "thread": thread or ""}
    requests: dict[str, tuple[str, Route]] = {}
    for layout in layouts:
        scope = page_scope(layout.parts, html)
        if scope is None:
            continue
        for follow in layout.parts.follows:
            if (filled := _filled(follow, scope, known)) and (target := Resolver(url)(filled)):
                series = f"{route.series} {follow.module}"
                requests.setdefault(series, (target, Route("content", f"{series}#1", series, thread, 1, follow.module)))
        number = (route.page or 1) + 1
        if layout.parts.next and number <= MAX_ENDPOINT_PAGES and (turned := _next_url(layout.parts.next, scope, url)):
            requests.setdefault(
                route.series, (turned, replace(route, identity=f"{route.series}#{number}", page=number))
            )
    return list(requests.values())


def _filled(follow: FollowRule, scope: Scope, known: dict[str, str]) -> str:
    """The URL with its {names} filled in, or "" if the page lacks one."""
    values = {
        name: scope.text(follow.values.get(name, ())) or known.get(name, "") for name in PLACEHOLDER.findall(follow.url)
    }
    if not all(values.values()):
        return ""
    return PLACEHOLDER.sub(lambda name: quote(values[name[1]], safe=""), follow.url)


def _next_url(paging: PagingRule, scope: Scope, url: str) -> str | None:
    if paging.condition and not any(hit not in (0, "0", "false") for hit in scope.hits(paging.condition)):
        return None
    current = re.search(rf"(?<=[?&]){re.escape(paging.param)}=([^&]*)", url)
    if paging.cursor:
        value = quote(scope.text([paging.cursor]) or "", safe="")
    elif current is None:
        value = str(paging.step if paging.step > 1 else 2)  # an absent offset is 0; an absent page is 1
    else:
        value = str(int(current[1]) + paging.step) if current[1].isdecimal() else ""
    if not value or (current and value == current[1]):
        return None
    if current:
        return url[: current.start(1)] + value + url[current.end(1) :]
    return f"{url}{'&' if '?' in url else '?'}{paging.param}={value}"
