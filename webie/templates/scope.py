"""The part of a page that one post or row may read, and its values in their proper types."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import chain
from typing import Any

from webie.config import default_zone
from webie.page import Element, Html, Node, stated_zone
from webie.page.dynamic.records import json_in
from webie.templates.fields import Field
from webie.templates.parse_template import CompiledTemplate, Join, RecordSpec
from webie.templates.selectors import Selector
from webie.text.counts import parse_count
from webie.text.times import Moment, day_order, find_time

_AGO = ("前", " ago")  # such a time is slow to read, and its exact form would win
_EITHER_ORDER = re.compile(r"[-/](?<!\d{3}.)(?<!\d[-/]\d.)\d\d?[-/]\d\d")


@dataclass
class PageContext:
    """A page with its fetch time and time zone, which its dates are parsed against."""

    html: Html
    now: datetime
    template_zone: tzinfo | None
    site_day_first: bool | None = None  # settled from many of the site's pages
    site_zone: tzinfo | None = None  # the one that its other pages state

    @cached_property
    def zone(self) -> tzinfo:
        return self.template_zone or stated_zone(self.html) or self.site_zone or default_zone()

    @cached_property
    def day_first(self) -> bool | None:
        if self.site_day_first is not None:
            return self.site_day_first
        page = self.html.root.select_one("html")
        return day_order([page.text], page.attr("lang")) if page is not None else None

    def read(self, text: str) -> Moment | None:
        day_first = self.day_first if _EITHER_ORDER.search(text) else None
        moment = find_time(text, now=self.now, zone=self.zone, day_first=day_first)
        # An offset that the page wrote is the site's own for that day, unless it is the UTC meant for machines.
        if moment and moment.offset and not self.template_zone:
            local = moment.time.astimezone(moment.offset)
            if local.utcoffset() and local.utcoffset() != moment.time.utcoffset():
                return replace(moment, time=local)
        return moment


class Scope:
    """A node, or a JSON value, without the posts that are nested in it."""

    __slots__ = ("all_posts", "data", "nested", "node", "parent")

    def __init__(self, node: Node, data: Any) -> None:
        self.node, self.data = node, data
        self.parent: Scope | None = None
        self.nested: set[Node] = set()
        self.all_posts: Container[Node] = ()

    def hits(self, selector: Selector) -> list[Any]:
        if selector.is_json:
            return selector.find(self.data)
        if not self.nested:
            return selector.find(self.node)
        if selector.owners is None:
            return [hit for hit in selector.find(self.node) if not self._is_nested(hit)]
        return [value for owner, value in selector.owners(self.node) if not self._is_nested(owner)]

    def _is_nested(self, hit: Any) -> bool:
        """Whether a hit lies in another post, which for a relative selector is one nested in this."""
        if not isinstance(hit, Element):
            return False
        for node in chain([hit], hit.ancestors):
            if node == self.node:
                break
            if node in self.all_posts:
                return True
        return False

    def text(self, fields: Iterable[Field]) -> str | None:
        for field in fields:
            if (css := field.selector.plain_css) and not self.nested:
                if (first := self.node.select_one(css)) is None:
                    continue
                if value := field.value(first):
                    return value
            for hit in self.hits(field.selector):
                if value := field.value(hit):
                    return value
        return None

    def line(self, fields: Iterable[Field]) -> str | None:
        value = self.text(fields)
        return value and value.replace("\n", " ")

    def count(self, fields: Iterable[Field]) -> int | None:
        for field in fields:
            for hit in self.hits(field.selector):
                value = field.value(hit)
                for floor, word in enumerate(field.words, 1):
                    if value.lstrip("[(【（").startswith(word):  # a date may follow it
                        return floor
                if value and (count := parse_count(value)) is not None:
                    return count
        return None

    def moment(self, fields: Iterable[Field], context: PageContext) -> Moment | None:
        for field in fields:
            for hit in self.hits(field.selector):
                value = field.value(hit)
                may_hide_time = type(hit) is Element and not field.pattern
                if may_hide_time and value.endswith(_AGO) and (exact := _time_in_attributes(hit, context)):
                    return exact
                moment = context.read(value) if value else None
                if may_hide_time and (moment is None or moment.relative):
                    moment = _time_in_attributes(hit, context) or moment
                if moment:
                    return moment
        return None

    def select(self, block: RecordSpec) -> list["Scope"]:
        """A scope for each node of a block."""
        if block.select is None:
            return [self]
        if block.select.is_json:
            records = block.select.find(self.data)
            for join in block.joins:
                records = _joined(records, join, self.data)
            return [Scope(self.node, record) for record in records]
        return [Scope(hit, self.data) for hit in block.select.find(self.node) if type(hit) is Element]


def _joined(records: list[Any], join: Join, data: Any) -> list[Any]:
    entries = [entry for entry in join.select.find(data) if isinstance(entry, dict)]
    if join.key:
        table = {str(key): entry for entry in entries for key in join.key.find(entry)}
    else:
        table = {key: value for entry in entries for key, value in entry.items()}
    return [
        {**record, join.name: table.get(str(next(iter(join.on.find(record)), "")))}
        for record in records
        if isinstance(record, dict)
    ]


def _time_in_attributes(element: Element, context: PageContext) -> Moment | None:
    """The exact time that "3 hours ago" often keeps in an attribute."""
    for holder in (element, *element.select("[datetime], [title]")):
        for name in ("datetime", "title", "content"):
            if (value := holder.attr(name)) and (moment := context.read(value)) and not moment.relative:
                return moment
    return None


def page_scope(parts: CompiledTemplate, html: Html) -> Scope | None:
    """The whole page as one layout reads it; None if the layout is not for such a page."""
    scope = Scope(html.root, _json_of(parts, html) if parts.reads_json else None)
    return scope if parts.when is None or scope.hits(parts.when) else None


def _json_of(parts: CompiledTemplate, html: Html) -> Any:
    if not parts.json:
        return None if html.source.lstrip().startswith("<") else json_in(html.source)
    for field in parts.json:
        for hit in field.selector.find(html.root):
            text = hit.text if isinstance(hit, Element) else str(hit)
            marker = field.pattern.search(text) if field.pattern else None
            if field.pattern and not marker:
                continue
            start = 0 if not marker else marker.start(1) if marker.lastindex else marker.end()
            if (data := json_in(text, start)) is not None:
                return data
    return None


def link_nested(scopes: list[Scope]) -> None:
    """Tell each scope which others lie inside it, so that a reply's fields never pass for its parent's."""
    if len({scope.node.parent for scope in scopes}) < 2:
        return
    owners = {scope.node: scope for scope in scopes}
    for scope in owners.values():
        scope.all_posts = owners
        for ancestor in scope.node.ancestors:
            if ancestor in owners:
                scope.parent = owners[ancestor]
                scope.parent.nested.add(scope.node)
                break
