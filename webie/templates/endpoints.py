"""Requests that no link leads to: a page's JSON list or comment endpoint, and that endpoint's pagination."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote, unquote

from webie.model import Call, Page, Route
from webie.page import Element, Html, Resolver
from webie.page.dynamic.scripts import named_calls
from webie.templates.fields import Field
from webie.templates.parse_template import PLACEHOLDER, FollowRule, PagingRule, ParseTemplate
from webie.templates.scope import Scope, page_scope

MAX_ENDPOINT_PAGES = 1000  # ends the walk where a server ignores the page parameter


def follow_ups(
    layouts: list[ParseTemplate], html: Html, page: Page, route: Route, groups: dict[str, str]
) -> list[tuple[str, Route]]:
    """The endpoints that a page leads to, and its own next page."""
    thread = route.thread or (page.posts[0].thread if page.posts else None)
    requests: dict[str, tuple[str, Route]] = {}
    for layout, scope in _scopes(layouts, html):
        for follow in layout.parts.follows:
            if follow.role == "part" or (follow.module.endswith("_reply") and not page.posts):
                continue
            for url, body in _calls(follow, scope, html, groups, thread):
                # Comments belong to their article. A list is the same list whichever page names it.
                is_own = follow.role == route.role == "content"
                series = f"{route.series} {follow.module}" if is_own else f"{follow.role} {url} {body or ''}"
                first = Route(follow.role, f"{series}#1", series, thread if is_own else None, 1, follow.module)
                requests.setdefault(series, (url, replace(first, body=body)))
        paging, number = layout.parts.next, (route.page or 1) + 1
        may_go_on = (page.posts or route.role == "list") and number <= MAX_ENDPOINT_PAGES
        if paging and may_go_on and (call := _next_call(paging, scope, Call(html.url or "", route.body), number)):
            later = replace(route, identity=f"{route.series}#{number}", page=number, body=call.body)
            requests.setdefault(route.series, (call.url, later))
    return list(requests.values())


def parts_of(layouts: list[ParseTemplate], html: Html, route: Route, groups: dict[str, str]) -> list[Call]:
    """The requests whose answers are put into the page before it is read."""
    return [
        call
        for layout, scope in _scopes(layouts, html)
        for follow in layout.parts.follows
        if follow.role == "part"
        for call in _calls(follow, scope, html, groups, route.thread)
    ]


def _scopes(layouts: list[ParseTemplate], html: Html) -> Iterator[tuple[ParseTemplate, Scope]]:
    return ((layout, scope) for layout in layouts if (scope := page_scope(layout.parts, html)))


def _calls(follow: FollowRule, scope: Scope, html: Html, groups: dict[str, str], thread: str | None) -> list[Call]:
    resolve = Resolver(html.base_url)
    if follow.script:
        return [call for call in named_calls(html) if follow.script.search(call.url)]
    if follow.select:
        hits = scope.hits(follow.select)
        hrefs = (hit.attr("href") or hit.attr("src") if isinstance(hit, Element) else str(hit) for hit in hits)
        return [Call(url) for href in hrefs if href and (url := resolve(href))]
    known = {name: unquote(value) for name, value in groups.items()} | {"url": html.url or "", "thread": thread or ""}
    names = PLACEHOLDER.findall(f"{follow.url} {follow.body or ''}")
    values = {name: _value(follow.values.get(name, ()), scope, html) or known.get(name, "") for name in names}

    def filled(text: str) -> str:
        return PLACEHOLDER.sub(lambda name: _escaped(values[name[1]], is_json(text)), text)

    url = resolve(filled(follow.url)) if all(values.values()) else ""
    return [Call(url, follow.body and filled(follow.body))] if url else []


def _value(fields: tuple[Field, ...], scope: Scope, html: Html) -> str | None:
    values = (field.value(unquote(html.url or "")) if field.reads_url else scope.text([field]) for field in fields)
    return next(filter(None, values), None)


def is_json(body: str) -> bool:
    """Whether a request's body is JSON, and not a form."""
    return re.match(r'\s*(?:\{\s*["}]|\[)', body) is not None


def _escaped(value: str, in_json: bool) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1] if in_json else quote(value, safe="")


def _next_call(paging: PagingRule, scope: Scope, call: Call, number: int) -> Call | None:
    if paging.condition and not any(hit not in (0, "0", "false") for hit in scope.hits(paging.condition)):
        return None
    cursor = scope.text([paging.cursor]) if paging.cursor else None
    if paging.cursor and not cursor:
        return None
    later = call
    for name in paging.params:
        later = _advanced(later, name, cursor, paging.step)
    if paging.in_url:
        if (found := paging.in_url.search(call.url)) and found.lastindex and found[1].isdecimal():
            url = f"{call.url[: found.start(1)]}{int(found[1]) + paging.step}{call.url[found.end(1) :]}"
            later = Call(url, call.body)
    elif not paging.params:
        href = cursor or paging.url.replace("{page}", str(paging.first_page + (number - 1) * paging.step))
        later = Call(Resolver(call.url)(href), call.body)
    return later if later.url and later != call else None


def _parameter_pattern(name: str) -> re.Pattern[str]:
    """Finds a parameter's value in a query, a form, JSON, or JSON that is escaped in a query."""
    name = re.escape(name)
    return re.compile(
        rf'(?:^|[?&]){name}=(?P<form>[^&]*)|"{name}"\s*:\s*(?:"(?P<string>(?:\\.|[^"\\])*)"|(?P<bare>[\w.-]+))'
        rf"|%22{name}%22(?:%3A|:)(?:%22)?(?P<escaped>\d+)"
    )


def _advanced(call: Call, name: str, cursor: str | None, step: int) -> Call:
    """The request with one parameter set to the cursor or, with none, counted up."""
    pattern = _parameter_pattern(name)
    if found := pattern.search(call.url) or pattern.search(call.body or ""):
        form = str(found.lastgroup)
        if not (cursor or found[form].isdecimal()):
            return call
        value = _escaped(cursor, form in ("string", "bare")) if cursor else str(int(found[form]) + step)
        value = f'"{value}"' if form == "bare" and not value.isdecimal() else value
        text = found.string[: found.start(form)] + value + found.string[found.end(form) :]
        return Call(text, call.body) if found.string is call.url else Call(call.url, text)
    first = cursor or (step if step > 1 else 2)  # an absent offset is 0; an absent page is 1
    if call.body and call.body.lstrip().startswith("{"):
        rest = call.body.strip()[1:].lstrip()
        return Call(call.url, json.dumps({name: first})[:-1] + ("" if rest.startswith("}") else ", ") + rest)
    pair = f"{name}={quote(str(first), safe='')}"
    if call.body:
        return Call(call.url, f"{call.body}&{pair}")
    return Call(f"{call.url}{'&' if '?' in call.url else '?'}{pair}", call.body)
