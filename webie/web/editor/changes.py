"""One field of a draft, set to a typed selector or to one written for a clicked element."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lxml import etree

from webie.errors import InputError
from webie.learn.selectors.examples import box_of
from webie.learn.selectors.rules import regex_for
from webie.page import Element, Node, text_of
from webie.templates.parse_template import FIELD_NAMES
from webie.web.editor.drafts import Draft, tree_of, xml_of
from webie.web.editor.pages import OpenPage
from webie.web.editor.picking import box_around, boxes_selector, field_selector
from webie.web.editor.trials import BOXES, boxes_of, checked


@dataclass(frozen=True, kw_only=True)
class Change:
    layout: int = 0
    block: int | None = None
    field: str
    nth: int = 0
    selector: str = ""  # as typed; empty removes it
    element: int | None = None  # as clicked, in place of all the field's selectors
    value: str = ""  # the part of that element's text that is wanted


def changed(page: OpenPage, draft: Draft, change: Change) -> Draft:
    layouts = checked(draft).layouts
    root = tree_of(draft.parse_xml)
    try:
        tag, holder = layouts[change.layout].tag, root.findall("template")[change.layout]
        if change.block is not None:
            tag, holder = list(tag.children("posts"))[change.block], holder.findall("posts")[change.block]
        clicked = None if change.element is None else page.elements[change.element]
    except IndexError:
        raise InputError("The draft has no such layout or block, or the page no such element.") from None
    if change.field == BOXES and change.block is not None:
        _set_boxes(
            holder, change.selector.strip() if clicked is None else boxes_selector(page, clicked, boxes_of(page, tag))
        )
    elif change.field not in FIELD_NAMES:
        raise InputError(f"There is no field '{change.field}'. Use one of {', '.join(FIELD_NAMES)}.")
    elif clicked is None:
        _set_typed(holder, change)
    else:
        _set_clicked(holder, change, clicked, boxes_of(page, tag))
    etree.indent(root)
    return replace(draft, parse_xml=xml_of(root))


def _printable(text: str) -> str:
    if not all(character.isprintable() or character.isspace() for character in text):
        raise InputError("A selector cannot hold control characters.")
    return " ".join(text.splitlines())


def _set_boxes(block: etree._Element, selector: str) -> None:
    block.set("select", _printable(selector))
    if not selector:
        del block.attrib["select"]


def _set_typed(holder: etree._Element, change: Change) -> None:
    old = holder.findall(change.field)[change.nth :][:1]
    if selector := _printable(change.selector.strip()):
        (old[0] if old else _new_field(holder, change.field)).text = selector
    elif old:
        holder.remove(old[0])


def _new_field(holder: etree._Element, name: str) -> etree._Element:
    element = etree.Element(name)
    later = holder.find(name) if holder.find(name) is not None else holder.find("posts")
    holder.insert(len(holder) if later is None else holder.index(later), element)
    return element


def _set_clicked(holder: etree._Element, change: Change, clicked: Element, boxes: Sequence[Node]) -> None:
    box = box_around(clicked, boxes)
    is_text = change.field == "text"
    target = box_of(clicked, box) if is_text and clicked != box else clicked
    old, element = holder.findall(change.field), _new_field(holder, change.field)
    element.text = field_selector(target, box, boxes, "body" if is_text else change.field)
    shown, value = text_of(target), _printable(change.value.strip())
    if value and not is_text and value in shown and (regex := regex_for(shown, value)):
        element.set("regex", regex)
    for each in old:
        holder.remove(each)
