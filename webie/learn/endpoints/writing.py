"""The XML that repeats a request of a page's script, reads its answer and turns its pages."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit
from xml.sax.saxutils import escape, quoteattr

from webie.model import Call
from webie.page import Html, Resolver
from webie.page.dynamic.calls import parameters, parameters_for
from webie.page.dynamic.records import Path, Records, containers, json_in, rank_of
from webie.page.dynamic.words import bare_name, pattern

_SHORTEST_VALUE = 3  # a shorter one may be on the page by chance, unless its parameter is named as an id
_NAMES_AN_ID = re.compile(r"(?i)id$|cat|channel|col|node|class|type|section")
_HASH = re.compile(r"\b[^\W\d]*\d[^\Wa-z]*[a-z][^\W\d]*\d\w*")
_TOTAL = re.compile(r"total(?:count|num|records?|rows)?|count")
_LAST_NUMBER = re.compile(r"(?<=[/_-])(\d{1,4})((?:\.\w+|/)?)$")
_ROW_FIELDS = ("link", "title", "author", "published")
_COMMENT_FIELDS = ("post_id", "parent_id", "author", "published", "like_count", "text")


def _tag(name: str, attributes: dict[str, str | None], text: str = "", children: list[str] | None = None) -> list[str]:
    opening = name + "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items() if value is not None)
    if children:
        return [f"<{opening}>", *(f"  {line}" for line in children), f"</{name}>"]
    return [f"<{opening}>{escape(text)}</{name}>" if text else f"<{opening}/>"]


def layout_xml(module: str, lines: list[str]) -> str:
    return "\n".join(f"  {line}" for line in _tag("template", {"module": module}, children=lines))


def _selector(path: Path) -> str:
    written = ""
    for key in path:
        if isinstance(key, int) or key == "*":
            written += f"[{key}]" if isinstance(key, int) else "." * bool(written) + "*"
        else:
            written += "." * bool(written) + (key if key.isascii() and key.isidentifier() else json.dumps(key))
    return written or "@"


def address_pattern(call: Call) -> str:
    """A regular expression for the same endpoint as other pages name it."""
    url = urlsplit(call.url)
    last_two = "/".join(url.path.split("/")[-2 if "." not in url.path.rpartition("/")[2] else -1 :])
    return re.sub(r"\d+", r"\\d+", _HASH.sub(r"\\w+", re.escape(last_two)))


def follow_named(call: Call, role: str | None, module: str | None) -> list[str]:
    """For a request that the page's own script spells out."""
    return _tag("follow", {"role": role, "module": module, "script": address_pattern(call)})


def follow_script(src: str) -> list[str]:
    name = src.partition("?")[0].rpartition("/")[2]
    return _tag("follow", {"role": "part", "select": f"css:script[src*={json.dumps(name)}]"})


def follow_page(path: str, module: str) -> list[str]:
    return _tag("follow", {"role": "list", "module": module, "url": path})


def follow_built(call: Call, html: Html, role: str | None, module: str | None) -> list[str]:
    """For a request that only a browser saw. Each of its values that the page shows is taken from the page."""
    here = Resolver(html.url or "")
    url, body, values = call.url, call.body, []
    if url.startswith(here.folder) and here.folder != f"{here.origin}/":
        url = f"./{url.removeprefix(here.folder)}"
    elif url.startswith(f"{here.origin}/"):
        url = url.removeprefix(here.origin)
    paging = parameters_for(call, "page", "offset", "size", "noise")
    found = {key: value for key, value in parameters(call).items() if key not in paging}
    steps = urlsplit(url).path.split("/")
    found |= {
        "key" + str(len(steps) - at).lstrip("1"): step.partition(".")[0]
        for at, step in enumerate(steps)
        if at == len(steps) - 1 or re.search(r"\d", step)
    }
    for key, value in found.items():
        is_telling = len(value) >= _SHORTEST_VALUE or (value and _NAMES_AN_ID.search(key))
        name, in_path = re.sub(r"\W", "_", key), key not in parameters(call)
        if is_telling and (source := next(_sources(name, value, html, in_path), None)):
            lead = "/" if in_path else rf'{re.escape(key)}(?:=|"\s*:\s*"?)'
            place = re.compile(rf"({lead}){re.escape(value)}(?![\w-])")
            before = url, body
            url, body = place.sub(rf"\1{{{name}}}", url), body and place.sub(rf"\1{{{name}}}", body)
            values += source * (before != (url, body))
    return _tag("follow", {"role": role, "module": module, "url": url, "body": body}, children=values)


def _sources(name: str, value: str, html: Html, in_path: bool) -> Iterator[list[str]]:
    """Ways to find a value on a page: in its address, in an attribute, or in a script."""
    shape = r"\d+" if value.isdecimal() else r"[\w-]+"
    address = unquote((html.url or "").removeprefix(Resolver(html.url or "").origin))
    bounded = rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])"
    if found := [*re.finditer(bounded if not value.isdecimal() else rf"(?<!\d){value}(?!\d)", address)]:
        before, after = address[: found[-1].start()], address[found[-1].end() :]
        lead = re.split(r"[/?&]", before)[-1]
        rest = re.sub(r"\d+", r"\\d+", re.escape(after)) + "$" if "?" not in before + after else ""
        yield _tag("value", {"name": name, "regex": f"[/?&]{re.escape(lead)}({shape}){rest}"})
    if in_path and not re.search(r"\d", value):
        return
    for element in html.root.select("meta[name], input, body, div, ul, section, article, main, script"):
        for attribute in element.attrs:
            if element.attr(attribute) == value and re.fullmatch(r"data-[\w-]+|value|content", attribute):
                mark = next((f"[{x}={json.dumps(own)}]" for x in ("name", "id") if (own := element.attr(x))), "")
                yield _tag("value", {"name": name}, f"css:{element.tag}{mark or f'[{attribute}]'}::attr({attribute})")
    for script in html.root.select("script:not([src])"):
        if named := re.search(rf"""(\w+)["']?\s*[=:(]\s*["']?{bounded}""", script.text):
            yield _tag(
                "value", {"name": name, "regex": rf"""\b{named[1]}["']?\s*[=:(]\s*["']?({shape})"""}, "css:script"
            )


def rows_xml(rows: Records, link_pattern: str | None) -> list[str]:
    lines = _tag("link", {"url": link_pattern}) if link_pattern else []
    for name in _ROW_FIELDS[bool(link_pattern) :]:
        lines += _tag(name, {}, f"json:{_selector(rows.fields[name])}") if name in rows.fields else []
    return _tag("rows", {"select": f"json:{_selector(rows.path)}"}, children=lines)


def comments_xml(comments: Records) -> list[str]:
    lines, select = [], _selector(comments.path)
    for name in (name for name in _COMMENT_FIELDS if name in comments.fields):
        options = {"text": {"html": "true"}, "parent_id": {"regex": "^(?!0$).+"}}.get(name, {})
        lines += _tag(name, dict(options), f"json:{_selector(comments.fields[name])}")
    # A key for replies is known even while no comment has any.
    nested = {key for item in comments.items for key, value in item.items() if isinstance(value, list)}
    selects = [select, *(f"{select}[].{_selector((key,))}[]" for key in sorted(nested) if rank_of(key, "replies") == 0)]
    return [line for each in selects for line in _tag("posts", {"select": f"json:{each}", "kind": "reply"}, "", lines)]


def next_xml(call: Call, answer: str, records: Records | None, later: Call | None = None) -> list[str]:
    """An endpoint's pagination, by the names of its parameters or by how the `later` request differed."""
    outside = {
        bare_name(key): (_selector((*path, key)), value)
        for path, box in reversed(list(containers(json_in(answer) if records else None)))
        if isinstance(box, dict) and not any(isinstance(step, int) for step in path)
        for key, value in box.items()
        if not isinstance(value, dict | list)
    }
    more = next((f"json:{path}" for key, (path, _) in outside.items() if rank_of(key, "has_more") == 0), None)
    total = next((path for key, (path, value) in outside.items() if _TOTAL.fullmatch(key) and type(value) is int), None)
    if records and total and not more and "*" not in records.path and parameters_for(call, "page"):
        more = f"json:{total} != length({_selector(records.path)})"
    given, after = parameters(call), parameters(later) if later else {}
    noise = parameters_for(call, "noise")
    changed = [key for key, value in after.items() if given.get(key) != value and key not in noise]
    for key in changed:
        cursor = next((path for path, value in outside.values() if str(value) == after[key]), None)
        if records and not cursor:
            last = (name for name, value in records.items[-1].items() if str(value) == after[key])
            cursor = next((f"{_selector(records.path)}[-1].{_selector((name,))}" for name in last), None)
        if cursor and (key in parameters_for(later or call, "cursor") or len(after[key]) > _SHORTEST_VALUE):
            return _tag("next", {"param": key, "while": more}, f"json:{cursor}")
    counted = [key for key in changed if after[key].isdecimal() and given.get(key, "0").isdecimal()]
    pages, offsets = parameters_for(later or call, "page"), parameters_for(later or call, "offset")
    if pages and pages[0] in (counted or pages):
        return _tag("next", {"param": pages[0], "while": more})
    if names := counted or offsets:
        sizes = [
            int(given[key]) for key in (*offsets[1:], *parameters_for(call, "size")) if given.get(key, "").isdecimal()
        ]
        step = int(after[names[0]]) - int(given.get(names[0], 0)) if counted else next(iter(sizes), 0)
        step = step or (len(records.items) if records else 0)
        return _tag("next", {"param": " ".join(names), "step": str(step), "while": more}) if step > 0 else []
    for key, (path, value) in outside.items():
        if key.startswith("next") and isinstance(value, str) and value.startswith(("http", "/", "?")):
            return _tag("next", {}, f"json:{path}")
        if value and pattern("parameter", "cursor").fullmatch(key) and (cursors := parameters_for(call, "cursor")):
            return _tag("next", {"param": cursors[0], "while": more}, f"json:{path}")
    return _next_in_path(call, later, more)


def _next_in_path(call: Call, later: Call | None, more: str | None) -> list[str]:
    path = urlsplit(call.url).path
    number = _LAST_NUMBER.search(path)
    if number and (int(number[1]) <= 1 or (later and later.url != call.url) or "page" in path.lower()):
        return _tag("next", {"regex": rf"(\d+){re.escape(number[2])}(?:\?|$)", "while": more})
    if later and (second := _LAST_NUMBER.search(name := later.url.removeprefix(Resolver(call.url).folder))):
        url = f"{name[: second.start()]}{{page}}{second[2]}"
        return _tag("next", {"url": url, "first-page": str(max(int(second[1]) - 1, 0)), "while": more})
    return []
