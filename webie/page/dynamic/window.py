"""The window that the evaluator shows to scripts. It records what they write, where they go and what they ask."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from html import escape
from typing import Any
from urllib.parse import urlencode, urlsplit

from webie.model import Call
from webie.page.dynamic.javascript import HOLE, Evaluator, Function, Unknown, text
from webie.page.dynamic.records import json_in
from webie.page.dynamic.words import pattern
from webie.page.tree import Element, Html

STEPS = 40_000  # for all the scripts of one page
LONGEST_WAIT = 5000  # milliseconds; a later timer refreshes a page that is already whole
_PAGER_LINKS = 5  # on each side of the current page
_JPAGE_GROUP = 3  # pages of rows in one answer
_ELEMENT = re.compile(r"(?:\$|jQuery|document\.querySelector|document\.getElementBy(Id))\((.+)\)(?:\.(\w+))?")
_FORM = re.compile(r"(?:document\.(?:forms\.|getElementById\()?)?(\w+)\)?(?:\.(?:elements\.)?(\w+)\.value|\.submit)")
_LOCATION = re.compile(r"(?:document\.)?location(?:\.(\w+))?|document\.URL")
_TEXT_SETTERS = ("innerText", "textContent", "text")
_MARKUP_SETTERS = ("innerHTML", "html", "append")


@dataclass
class Effects:
    """What some code did."""

    written: list[str] = field(default_factory=list)  # by document.write
    filled: list[tuple[Element, str]] = field(default_factory=list)  # elements, and the markup put into each
    target: str | None = None  # where it sends the reader; "" reloads the page
    cookies: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    handlers: list[tuple[Element, Function | str]] = field(default_factory=list)  # for clicks
    frames: dict[Element, str] = field(default_factory=dict)  # the pages that it loads into them
    fields: dict[str, str] = field(default_factory=dict)  # the values that it puts into forms
    passed: list[str] = field(default_factory=list)  # the strings given to functions that are not on the page


class Window:
    """Runs a page's scripts on demand. One that defines a name is run, without effects, when the name is needed."""

    def __init__(self, html: Html, scripts: dict[Element, str], steps: int = STEPS) -> None:
        self._html, self._unrun = html, dict(scripts)
        self._evaluator = Evaluator(self, steps)
        self._effects = Effects()
        self._select = cache(html.root.select)
        self._this: Element | None = None
        self._looked_up = {"document", "location", "navigator", "jQuery", "Math", "JSON", "Date"}

    def run(self, script: Element) -> Effects:
        self._unrun.pop(script, None)
        with self._recording() as effects:
            self._evaluator.run(script.text)
        return effects

    def click(self, element: Element, handler: str | Function) -> Effects:
        """What a click would do. It leaves the page's variables as they were, for the next click."""
        names, self._this = self._evaluator.globals, element
        before = dict(names)
        with self._recording() as effects:
            self._evaluator.run(handler, Unknown("$(this)"))
        names.update(before)
        return effects

    def value(self, expression: str) -> Any:
        """As JSON would hold it."""
        return json_in(self._evaluator.run(f"JSON.stringify({expression})") or "")

    @contextmanager
    def _recording(self) -> Iterator[Effects]:
        outer, self._effects = self._effects, Effects()
        try:
            yield self._effects
        finally:
            self._effects = outer

    def read(self, path: str) -> Any:
        if location := _LOCATION.fullmatch(path):
            url = urlsplit(self._html.url or "")
            known = {"href": url.geturl(), "pathname": url.path, "search": "?" * bool(url.query) + url.query}
            known |= {"host": url.netloc, "protocol": f"{url.scheme}:", "origin": f"{url.scheme}://{url.netloc}"}
            return known.get("href" if path == "document.URL" else location[1], Unknown(path))
        if path.endswith((".value", ".href")) and (found := self._elements(path)):
            return found[0].attr(path.rpartition(".")[2])
        if (data := path.partition(".dataset."))[2] and (found := self._elements(data[0])):
            return found[0].attr("data-" + re.sub("(?=[A-Z])", "-", data[2]).lower())
        if path.isidentifier() and path not in self._looked_up:
            self._looked_up.add(path)
            defines = re.compile(rf"{path}(?:(?<=function {path})\s*\(|(?<!\w{path})\s*=(?!=))")
            for script in [script for script, code in self._unrun.items() if defines.search(code)]:
                self.run(script)
        return self._evaluator.globals.get(path, Unknown(path))

    def assign(self, path: str, value: Any) -> None:
        if (location := _LOCATION.fullmatch(path)) and location[1] in (None, "href", "search"):
            self._go("?" + text(value).lstrip("?") if location[1] == "search" else text(value))
        elif path == "document.cookie":
            self._effects.cookies += [text(value)] * (HOLE not in text(value).partition(";")[0])
        elif path.endswith(".value") and (fields := self._elements(path)):
            self._effects.fields[fields[0].attr("name") or ""] = text(value)
        elif path.endswith(".src") and HOLE not in text(value):
            self._effects.frames |= {x: text(value) for x in self._elements(path) if x.tag == "iframe"}
        elif path == "onload" and isinstance(value, Function):
            self._evaluator.run(value)
        elif (name := path.rpartition(".")[2]) in (*_TEXT_SETTERS, *_MARKUP_SETTERS):
            markup = escape(text(value)) if name in _TEXT_SETTERS else text(value)
            self._effects.filled += [(element, markup) for element in self._elements(path)[:1]]
        elif name in ("onclick", "click") and isinstance(value, Function):
            self._effects.handlers += [(element, value) for element in self._elements(path)]

    def call(self, path: str, arguments: list[Any]) -> Any:
        name, first = path.rpartition(".")[2], arguments[0] if arguments else None
        if path in ("document.write", "document.writeln"):
            self._effects.written += map(text, arguments)
        elif path == "open" or (_LOCATION.fullmatch(path) and name in ("replace", "assign")):
            self._go(text(first))
        elif _LOCATION.fullmatch(path) and name == "reload":
            self._go("")
        elif name == "submit" and not arguments:
            self._submit(self._elements(path))
        elif name == "val" and arguments:
            self.assign(f"{path.removesuffix('val')}value", first)
        elif name in ("attr", "setAttribute") and len(arguments) > 1:
            self.assign(path.removesuffix(name) + text(first), arguments[1])
        elif name in ("val", "attr", "getAttribute", "data") and (found := self._elements(path)):
            return found[0].attr({"val": "value", "data": f"data-{first}"}.get(name, text(first)))
        elif name in (*_TEXT_SETTERS, *_MARKUP_SETTERS, "click") and arguments:
            self.assign(path, first)
        elif name in ("on", "bind", "addEventListener") and first == "click":
            owner = f"$({arguments[1]})" if isinstance(arguments[1], str) else path.rpartition(".")[0]  # delegated
            self.assign(f"{owner}.click", next((x for x in arguments if isinstance(x, Function)), None))
        elif not self._run_callbacks(path, arguments):
            self._call_library(path, arguments)
        if isinstance(first, Unknown) and path in ("$", "jQuery"):
            return first
        return Unknown(f"{path}({first if isinstance(first, str) else ''})"[:200])

    def _go(self, target: str) -> None:
        if HOLE not in target:
            self._effects.target = target

    def _submit(self, forms: list[Element]) -> None:
        """A pager may put its number into a form. One in which a reader writes or signs in is never sent."""
        if forms and forms[0].tag == "form" and forms[0].select_one("textarea, [type=password]") is None:
            action, values = forms[0].attr("action") or self._html.url or "", dict(forms[0].form_data())
            if (forms[0].attr("method") or "").lower() == "post":
                self._effects.calls.append(_call_to(action, values | self._effects.fields, is_post=True))
            else:
                self._go(_call_to(action.partition("?")[0], values | self._effects.fields, is_post=False).url)

    def _elements(self, path: str) -> list[Element]:
        if found := _FORM.fullmatch(path):
            forms = self._select("form")
            named = [x for at, x in enumerate(forms) if found[1] in (str(at), x.attr("name"), x.attr("id"))]
            return named[0].select(f"[name={json.dumps(found[2])}]") if named and found[2] else named
        if found := _ELEMENT.fullmatch(path):
            if found[2] == "this":
                return [self._this] if self._this else []
            with suppress(ValueError):
                return self._select(f"[id={json.dumps(found[2])}]" if found[1] else found[2])
        return []

    def _run_callbacks(self, path: str, arguments: list[Any]) -> bool:
        """Run the code that a library would run as the page opens. False if there is none."""
        this, first = None, arguments[0] if arguments else None
        if isinstance(first, dict) and ("mounted" in first or "created" in first):  # a Vue component
            data = first.get("data")
            data = self._evaluator.run(data) if isinstance(data, Function) else data
            this = {k: v for part in (data, first.get("methods")) if isinstance(part, dict) for k, v in part.items()}
            arguments = [first.get("created"), first.get("mounted")]
        elif path == "setTimeout":
            is_soon = not any(isinstance(wait, float) and wait > LONGEST_WAIT for wait in arguments)
            if is_soon and isinstance(first, str):
                self._evaluator.run(first)
            arguments = arguments[:is_soon]
        elif not (pattern("script", "ready").search(path) or pattern("script", "ready_event").fullmatch(text(first))):
            return False
        for callback in arguments:
            if isinstance(callback, Function):
                self._evaluator.run(callback, this)
        return True

    def _call_library(self, path: str, arguments: list[Any]) -> None:
        """A function that is not on the page is known by its name and its arguments."""
        values = [each for value in arguments for each in (value.values() if isinstance(value, dict) else [value])]
        strings = [value for value in values if isinstance(value, str) and HOLE not in value]
        self._effects.passed += strings
        calls, name = self._effects.calls, path.rpartition(".")[2]
        if path.startswith("XMLHttpRequest") and name == "open" and len(arguments) > 1:
            calls.append(_call_to(text(arguments[1]), None, is_post=text(arguments[0]).upper() == "POST"))
        elif path.startswith("XMLHttpRequest") and name == "send" and strings and calls and calls[-1].body == "":
            calls[-1] = calls[-1]._replace(body=strings[0])
        elif name == "jpage" and isinstance(options := arguments[0], dict):
            size = int(options["perPage"])
            url = f"{options['proxyUrl']}?startrecord=1&endrecord={size * _JPAGE_GROUP}&perpage={size}"
            calls.append(_call_to(url, self._evaluator.plain(options.get("ajaxParam")), is_post=True))
        elif pattern("script", "request").search(path) and arguments:
            calls += _requested(path, self._evaluator.plain(arguments))
        elif pattern("script", "viewer").search(path):
            files = filter(pattern("file", "document").search, strings)
            self._effects.written += [f'<embed src="{escape(url)}">' for url in files][:1]
        elif pattern("script", "pager").search(name):
            self._effects.written += _numbered_pager(list(map(text, values)), self._html.url or "")


def _requested(path: str, arguments: list[Any]) -> list[Call]:
    """The request of fetch(url, options), $.ajax(options), $.post(url, data), axios.get(url, options) and the like."""
    given = next((value for value in arguments if isinstance(value, dict)), {})
    url = given.get("url") if arguments[0] is given else arguments[0]
    if not isinstance(url, str) or not re.search(r"[/.?]", url):
        return []
    is_options = arguments[0] is given or path.endswith(("fetch", "ajax", "axios")) or "params" in given
    data = next((given[key] for key in ("data", "body", "params") if key in given), None) if is_options else given
    method = (given.get("type") or given.get("method")) if is_options else None
    is_post = path.endswith("post") or text(method).upper() == "POST"
    if is_post and "axios" in path and isinstance(data, dict):
        data = json.dumps(data, ensure_ascii=False)
    return [_call_to(url, data, is_post=is_post)]


def _call_to(url: str, data: Any, *, is_post: bool) -> Call:
    if isinstance(data, dict):
        data = urlencode({key: "" if value is None else text(value) for key, value in data.items()}, safe=HOLE)
    data = data if isinstance(data, str) else ""
    return Call(url, data) if is_post else Call(url + ("&" if "?" in url else "?") * bool(data) + data)


def _numbered_pager(values: list[str], url: str) -> list[str]:
    """The links of a pager that is given its number of pages, the current one, a file name and an extension."""
    at = next((at for at, value in enumerate(values) if pattern("script", "page_extension").fullmatch(value)), 0)
    numbers = [int(value) for value in values[: max(at - 1, 0)] if value.isdecimal() and len(value) < 7][:2]
    if len(numbers) < 2 or HOLE in values[at - 1]:
        return []
    stem, extension, (current, count) = values[at - 1].removesuffix("_"), values[at].lstrip("."), sorted(numbers)
    later = re.search(rf"{re.escape(stem)}_(\d+)\.{extension}", url)
    # The first page is 0 or 1, and says which. On later pages, the form that names its element first counts from 1.
    first = int(not values[0].isdecimal() or current == count) if later else min(current, 1)
    last = first + count - 1
    shown = sorted({first, last, *range(max(first, current - _PAGER_LINKS), min(last, current + _PAGER_LINKS))})

    def link(number: int, label: object) -> str:
        return f'<a href="{escape(stem)}{f"_{number}" if number > first else ""}.{extension}">{label}</a> '

    links = [link(number, number - first + 1) for number in shown if number != current]
    return (
        ['<div class="pagination">', *links, link(current + 1, "下一页") * (current < last), "</div>"] if links else []
    )
