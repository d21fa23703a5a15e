"""A parse template's <template> elements, compiled."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from hashlib import blake2b
from typing import Literal, cast

from lxml import etree

from webie.page import Html
from webie.templates.fields import Field, Fields, compile_field, compile_fields
from webie.templates.patterns import Pattern
from webie.templates.selectors import Selector, compile_selector, optional_selector
from webie.templates.source import Tag
from webie.templates.url_template import host_of_page, host_pattern, read_host

FIELD_NAMES = tuple(
    "title board thread author published text source post_id parent_id floor reply_count view_count like_count "
    "quoted images".split()
)
ROW_FIELD_NAMES = ("link", "title", "author", "published", "reply_count", "last_post", "pinned")
FollowRole = Literal["content", "list", "part"]
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class RecordSpec:
    """A <posts> or <rows> element: nodes, and fields that are relative to each."""

    place: str
    select: Selector | None  # None: the page as a whole
    kind: str
    topic_if: Selector | None
    fields: Fields
    extra: Fields
    joins: tuple["Join", ...] = ()


@dataclass(frozen=True, slots=True)
class Join:
    """A side table of a JSON answer, such as its users, whose matching entry is added to each record."""

    name: str
    select: Selector
    key: Selector | None  # None: the table is an object, and its keys are the ids
    on: Selector


@dataclass(frozen=True, slots=True)
class FollowRule:
    """A request that a page leads to without linking to it."""

    place: str
    role: FollowRole
    module: str
    select: Selector | None  # finds the request on the page, in place of `url` and `body`
    script: Pattern | None  # or among the requests that the page's scripts spell out
    url: str
    body: str | None
    values: Fields


@dataclass(frozen=True, slots=True)
class PagingRule:
    """An endpoint's pagination: parameters that are counted up or set to a cursor, or else a URL."""

    params: tuple[str, ...]
    url: str
    in_url: Pattern | None  # its group is the page's number in the URL
    first_page: int  # what the first page would have for {page} in `url`
    step: int
    cursor: Field | None
    condition: Selector | None


@dataclass(frozen=True, slots=True)
class CompiledTemplate:
    """The compiled selectors of a <template>."""

    when: Selector | None
    json: tuple[Field, ...]
    fields: Fields
    first_post_fields: Fields  # those of the page that its replies do not share
    extra: Fields
    posts: tuple[RecordSpec, ...]
    rows: tuple[RecordSpec, ...]
    follows: tuple[FollowRule, ...]
    next: PagingRule | None
    reads_json: bool
    byline: Selector | None
    page_first: bool
    day_first: bool | None
    zone: tzinfo | None  # of the pages that state none


class ParseTemplate:
    """One <template> element, which reads one page layout. Its selectors are compiled on first use."""

    def __init__(self, tag: Tag) -> None:
        self.tag = tag
        self.modules = tuple(tag.get("module").split())
        self.hosts = [read_host(tag, host) for host in tag.get("host").split()]

    def is_for(self, html: Html) -> bool:
        return not self.hosts or self.names_host(host_of_page(html))

    def names_host(self, host: str) -> bool:
        return bool(self.hosts) and len(host) < 300 and host_pattern(self.hosts).fullmatch(host) is not None

    @cached_property
    def key(self) -> int:
        """Changes with anything that it reads, and not with its host, its comments or its indentation."""
        element = self.tag.element
        options = sorted((name, value) for name, value in element.items() if name not in ("host", "module"))
        parts = [etree.canonicalize(child, strip_text=True) for child in element.iterchildren("*")]
        return int.from_bytes(blake2b(repr((options, parts)).encode(), digest_size=7).digest())

    @cached_property
    def parts(self) -> CompiledTemplate:
        tag = self.tag
        fields = compile_fields(tag.children(*FIELD_NAMES))
        posts = tuple(_block(child, FIELD_NAMES) for child in tag.children("posts"))
        if "text" in fields and all(block.kind == "reply" or "text" in block.fields for block in posts):
            posts = (RecordSpec(tag.place, None, "", None, {}, {}), *posts)
        for block in posts:
            if "text" not in block.fields and (block.kind == "reply" or "text" not in fields):
                raise next(t for t in tag.children("posts") if t.place == block.place).error("<posts> needs a <text>.")
        return CompiledTemplate(
            when=optional_selector(tag, "when"),
            json=tuple(map(compile_field, tag.children("json"))),
            fields=fields,
            first_post_fields={name: ways for name, ways in fields.items() if name not in ("title", "board", "thread")},
            extra=compile_fields(tag.children("field"), "name"),
            posts=posts,
            rows=tuple(map(_rows, tag.children("rows"))),
            follows=tuple(map(_follow, tag.children("follow"))),
            next=next(map(_next, tag.children("next")), None),
            byline=optional_selector(tag, "byline"),
            page_first=tag.flag("page-first"),
            day_first=tag.flag("day-first") if tag.get("day-first") else None,
            zone=datetime.strptime(offset, "%z").tzinfo if (offset := tag.get("utc-offset")) else None,
            reads_json=any(
                text.lstrip().startswith("json:")
                for element in tag.element.iter()
                for text in (element.text or "", *map(str, element.attrib.values()))
            ),
        )


def layouts_of(root: Tag) -> list[ParseTemplate]:
    return [ParseTemplate(tag) for tag in root.children("template")]


def _block(tag: Tag, names: tuple[str, ...]) -> RecordSpec:
    block = RecordSpec(
        tag.place,
        optional_selector(tag, "select"),
        tag.get("kind"),
        optional_selector(tag, "topic-if"),
        compile_fields(tag.children(*names)),
        compile_fields(tag.children("field"), "name"),
        tuple(map(_join, tag.children("join"))),
    )
    if block.select and block.select.is_json:
        for child in tag.children(*names, "field"):
            if not child.text.startswith("json:") and not child.get("url"):
                raise child.error(f'<{tag.name}> selects JSON, so <{child.name}> must too: write "json:{child.text}".')
    return block


def _rows(tag: Tag) -> RecordSpec:
    block = _block(tag, ROW_FIELD_NAMES)
    if "link" not in block.fields:
        raise tag.error("<rows> needs a <link>.")
    return block


def _join(tag: Tag) -> Join:
    select, on = (compile_selector(tag.get(name), tag) for name in ("select", "on"))
    join = Join(tag.get("name"), select, optional_selector(tag, "key"), on)
    if not all(selector.is_json for selector in (select, on, join.key or on)):
        raise tag.error('<join> reads JSON, so its select, key and on must start with "json:".')
    return join


def _follow(tag: Tag) -> FollowRule:
    url, select, role = tag.get("url").strip(), optional_selector(tag, "select"), tag.get("role", "content")
    script = Pattern(tag.get("script"), tag) if tag.get("script") else None
    if not (select or script) and not url.startswith(("http://", "https://", "/", "./", "../")):
        raise tag.error(f'<follow> needs a select, a script or a url that starts with http, / or ./, not "{url}".')
    if role != "part" and not tag.get("module"):
        raise tag.error("<follow> needs the module that reads the answer.")
    values = compile_fields(tag.children("value"), "name")
    body = tag.element.get("body")
    return FollowRule(tag.place, cast(FollowRole, role), tag.get("module"), select, script, url, body, values)


def _next(tag: Tag) -> PagingRule:
    params, url = tuple(tag.get("param").split()), tag.get("url")
    in_url = Pattern(tag.get("regex"), tag) if tag.get("regex") and not tag.text else None
    if not (params or tag.text or in_url or "{page}" in url):
        raise tag.error(
            '<next> needs param="...", a regex, a url with {page} in it, or a selector for the next address.'
        )
    cursor, first_page = compile_field(tag) if tag.text else None, int(tag.get("first-page", "1"))
    return PagingRule(
        params, url, in_url, first_page, int(tag.get("step", "1")), cursor, optional_selector(tag, "while")
    )
