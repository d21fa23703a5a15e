"""Learned rules as the XML of a parse template."""

from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

from webie.learn.selectors.blocks import LearnedBlock
from webie.learn.selectors.paths import MARKUP
from webie.learn.selectors.rules import FieldRule
from webie.templates.parse_template import FIELD_NAMES

_KINDS = {"article": "article", "topic": "topic", "reply": "reply", "nested": "reply"}


def document(layouts: list[str]) -> str:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', "<templates>", *layouts, "</templates>", ""])


def layout_xml(attributes: dict[str, str], page: dict[str, list[FieldRule]], blocks: list[LearnedBlock]) -> str:
    lines = [f"  <template{_attributes(**attributes)}>", *field_xml(page, "    ")]
    for block in blocks:
        topic_if = MARKUP["topic_if"] if block.role == "post" else ""
        opening = _attributes(kind=_KINDS.get(block.role, ""), select=block.select)
        if topic_if:
            opening += f"\n           topic-if={quoteattr(topic_if)}"
        lines += [f"    <posts{opening}>", *field_xml(block.fields, "      "), "    </posts>"]
    return "\n".join([*lines, "  </template>"])


def element_xml(layout: etree._Element) -> str:
    return "  " + etree.tostring(layout, encoding="unicode", with_tail=False).replace("&gt;", ">")


def field_xml(fields: dict[str, list[FieldRule]], indent: str) -> Iterator[str]:
    for name, rules in fields.items():
        tag, own_name = (name, "") if name in FIELD_NAMES else ("field", name)
        for rule in rules:
            attributes = _attributes(name=own_name, regex=rule.regex, drop=rule.drop, words=rule.words)
            yield f"{indent}<{tag}{attributes}>{escape(rule.selector).replace('&gt;', '>')}</{tag}>"


def _attributes(**values: str) -> str:
    return "".join(f" {name}={quoteattr(value).replace('&gt;', '>')}" for name, value in values.items() if value)
