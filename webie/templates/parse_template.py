"""A parse template's <template> elements, compiled."""

import re
from dataclasses import dataclass
from functools import cached_property

from webie.page import Html
from webie.templates.fields import Field, Fields, compile_field, compile_fields
from webie.templates.selectors import Selector, compile_selector, optional_selector
from webie.templates.source import Tag
from webie.templates.url_template import host_of_page, host_pattern, read_host

FIELD_NAMES = tuple(
    "title board thread author published text source post_id parent_id floor reply_count view_count like_count "
    "quoted images".split()
)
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


@dataclass(frozen=True, slots=True)
class FollowRule:
    """A request that a page leads to without linking to it."""

    place: str
    module: str
    url: str
    values: Fields


@dataclass(frozen=True, slots=True)
class PagingRule:
    """An endpoint's pagination: a parameter that is counted up, or set to a cursor."""

    param: str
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


class ParseTemplate:
    """One <template> element, which reads one page layout. Its selectors are compiled on first use."""

    def __init__(self, tag: Tag) -> None:
        self.tag = tag
        self.modules = tuple(tag.get("module").split())
        self.hosts = [read_host(tag, host) for host in tag.get("host").split()]

    def is_for(self, html: Html) -> bool:
        if not self.hosts:
            return True
        host = host_of_page(html)
        return len(host) < 300 and host_pattern(self.hosts).fullmatch(host) is not None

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
    )
    if block.select and block.select.is_json:
        for child in tag.children():
            if not child.text.startswith("json:"):
                raise child.error(f'<{tag.name}> selects JSON, so <{child.name}> must too: write "json:{child.text}".')
    return block


def _rows(tag: Tag) -> RecordSpec:
    block = _block(tag, ("link", "reply_count", "last_post", "pinned"))
    if "link" not in block.fields:
        raise tag.error("<rows> needs a <link>.")
    return block


def _follow(tag: Tag) -> FollowRule:
    url = tag.get("url").strip()
    if not url.startswith(("http://", "https://", "/")):
        raise tag.error(f'<follow> needs a url that starts with http://, https:// or /, not "{url}".')
    return FollowRule(tag.place, tag.get("module"), url, compile_fields(tag.children("value"), "name"))


def _next(tag: Tag) -> PagingRule:
    condition = compile_selector(tag.get("while"), tag) if tag.get("while") else None
    return PagingRule(tag.get("param"), int(tag.get("step", "1")), compile_field(tag) if tag.text else None, condition)
