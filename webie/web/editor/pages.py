"""The pages that are open in the editor, and a copy of each that is safe to look at."""

import secrets
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from threading import Lock

import nh3

from webie.errors import InputError
from webie.learn.selectors import learn_template
from webie.model import Fetched
from webie.page import Element, declared_url, parse_html

# The frame shares the dashboard's origin so that the editor can see clicks in it. No script runs there.
PREVIEW_POLICY = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
_MOST_OPEN = 8
_NUMBER = "data-webie"
_TAGS = (nh3.ALLOWED_TAGS | {"style", "main", "section", "font", "address", "label", "tfoot"}) - {"area", "map"}
_ATTRIBUTES = {"*": {_NUMBER, *"id class style alt title lang dir hidden align width colspan rowspan color".split()}}
_UNSEEN = {"script", "noscript", "template", "title", "iframe", "object", "svg", "math", "textarea", "select"}
_KNOWN = _TAGS | _UNSEEN | {"html", "head", "body"}
_STYLES = Path(__file__).with_name("preview.css").read_text(encoding="utf-8")


class OpenPage:
    """A page in the editor, with its elements numbered for clicks."""

    def __init__(self, fetched: Fetched) -> None:
        self.name = fetched.name
        html = parse_html(fetched.body, fetched.url, fetched.content_type)
        self.html = html if html.url else replace(html, url=declared_url(html))
        self.elements: list[Element] = list(html.root.iter_elements())
        self.others: list[OpenPage] = []  # pages of the same site, on which drafts are checked too
        self.numbers = {element: number for number, element in enumerate(self.elements)}

    @cached_property
    def learned_boxes(self) -> list[str]:
        """The selectors of the posts that are found with no template."""
        try:
            layouts = learn_template([self.html], name="draft").layouts
        except InputError:
            return []
        return [block.select.written for layout in layouts for block in layout.parts.posts if block.select]

    def preview(self) -> str:
        """With nothing that runs, loads or leads anywhere, and each element numbered as in `elements`."""
        copy = parse_html(self.html.source).root
        for number, element in enumerate(copy.iter_elements()):
            element.attrs[_NUMBER] = str(number)
            # The cleaner would unwrap a tag that it does not know, and drops one named as in SVG with all its text.
            if element.tag not in _KNOWN:
                element.tag = "span"
        body = nh3.clean(copy.html, tags=_TAGS, clean_content_tags=_UNSEEN, attributes=_ATTRIBUTES, link_rel=None)
        return f'<!doctype html><meta charset="utf-8"><style>{_STYLES}</style><body>{body}'


class OpenPages:
    """Those used last. Requests come from several threads."""

    def __init__(self) -> None:
        self._pages: dict[str, OpenPage] = {}
        self._lock = Lock()

    def add(self, page: OpenPage) -> str:
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._pages[key] = page
            if len(self._pages) > _MOST_OPEN:
                del self._pages[next(iter(self._pages))]
        return key

    def get(self, key: str) -> OpenPage | None:
        with self._lock:
            if page := self._pages.pop(key, None):
                self._pages[key] = page
        return page
