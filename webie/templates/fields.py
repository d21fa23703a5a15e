"""A field's selector with its regex and drop rule, and the text that they give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from webie.page import Element, Node, clean_text, parse_html, text_of
from webie.templates.patterns import Pattern
from webie.templates.selectors import Selector, compile_selector, compile_url, optional_selector
from webie.templates.source import Tag


@dataclass(frozen=True, slots=True)
class Field:
    """One field of a parse template, compiled."""

    place: str
    selector: Selector
    pattern: Pattern | None
    drop: Selector | None
    holds_html: bool
    words: tuple[str, ...]  # the names of the first floors
    reads_url: bool  # a <value> with no selector reads the page's address

    def value(self, hit: Any) -> str:
        """A hit as text, cut down by the field's regex."""
        if type(hit) is Element:
            text = hit.text if hit.tag == "script" else text_of(hit, set(self.drop.find(hit)) if self.drop else ())
        elif type(hit) is str and not self.holds_html:
            text = clean_text(hit)
        elif self.holds_html:
            node = as_node(hit)
            text = text_of(node, set(self.drop.find(node)) if self.drop else ())
        else:
            text = "" if isinstance(hit, dict | list) else clean_text(str(hit))
        return clean_text(self.pattern.pick(text)) if self.pattern else text


Fields = dict[str, tuple[Field, ...]]


def compile_field(tag: Tag) -> Field:
    field = Field(
        tag.place,
        _selector_of(tag),
        Pattern(tag.get("regex"), tag) if tag.get("regex") else None,
        optional_selector(tag, "drop"),
        tag.flag("html"),
        tuple(tag.get("words").split()),
        not tag.text,
    )
    if field.drop and field.drop.is_json:
        raise tag.error("drop takes XPath or CSS, not json:.")
    return field


def _selector_of(tag: Tag) -> Selector:
    if tag.name == "link" and not tag.text:
        return compile_url(tag.get("url"), tag)
    return compile_selector(tag.text or ("." if tag.name == "value" else ""), tag)


def compile_fields(tags: Iterable[Tag], key: str = "") -> Fields:
    """The alternatives of each field in order, by element name or by the attribute `key`."""
    fields: Fields = {}
    for tag in tags:
        name = tag.get(key) if key else tag.name
        fields[name] = (*fields.get(name, ()), compile_field(tag))
    return fields


def first_value(fields: Iterable[Field], node: Node) -> str | None:
    for field in fields:
        for hit in field.selector.find(None if field.selector.is_json else node):
            if value := field.value(hit):
                return value
    return None


def as_node(markup: object) -> Node:
    return parse_html(str(markup), dynamic=False).root
