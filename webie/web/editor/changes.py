"""One field of a draft, set to a typed selector or to one written for a clicked element."""

from dataclasses import dataclass, replace

from lxml import etree

from webie.errors import InputError
from webie.learn.selectors.examples import box_of
from webie.page import Element, text_of
from webie.templates.parse_template import FIELD_NAMES
from webie.templates.post_fields import COUNTS
from webie.templates.source import Tag
from webie.web.editor.drafts import Draft, tree_of, xml_of
from webie.web.editor.pages import OpenPage
from webie.web.editor.picking import box_around, boxes_selector, field_selector
from webie.web.editor.regexes import selection_regex
from webie.web.editor.trials import BOXES, boxes_of, checked, found

_NUMERIC = COUNTS | {"published", "post_id", "parent_id"}


@dataclass(frozen=True, kw_only=True)
class Change:
    """The user's edit of one field."""

    layout: int = 0
    block: int | None = None
    field: str
    nth: int = 0
    selector: str = ""  # as typed; empty removes it
    regex: str | None = None  # with `drop`, typed for the selector that is there; empty removes it
    drop: str | None = None
    element: int | None = None  # as clicked, in place of all the field's selectors
    value: str = ""  # the part of that element's text that is wanted
    before: str = ""  # the element's text up to there, since the value may occur several times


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
        selector = change.selector.strip() if clicked is None else boxes_selector(page, clicked, boxes_of(page, tag))
        _set_attribute(holder, "select", selector)
    elif change.field not in FIELD_NAMES:
        raise InputError(f"There is no field '{change.field}'. Use one of {', '.join(FIELD_NAMES)}.")
    elif clicked is None:
        _set_typed(holder, change)
    else:
        _set_clicked(holder, tag, change, clicked, page)
    etree.indent(root)
    return replace(draft, parse_xml=xml_of(root))


def _printable(text: str) -> str:
    if not all(character.isprintable() or character.isspace() for character in text):
        raise InputError("A selector cannot hold control characters.")
    return " ".join(text.splitlines())


def _set_attribute(element: etree._Element, name: str, text: str) -> None:
    element.set(name, _printable(text))
    if not text.strip():
        del element.attrib[name]


def _set_typed(holder: etree._Element, change: Change) -> None:
    old = holder.findall(change.field)[change.nth :][:1]
    attributes = {name: text for name, text in (("regex", change.regex), ("drop", change.drop)) if text is not None}
    if attributes:
        if not old:
            raise InputError("Give the field a selector first.")
        for name, text in attributes.items():
            _set_attribute(old[0], name, text)
    elif selector := _printable(change.selector.strip()):
        element = old[0] if old else _new_field(holder, change.field)
        if selector != (element.text or "").strip():
            _set_attribute(element, "regex", "")  # it was written for another element's text
        element.text = selector
    elif old:
        holder.remove(old[0])


def _new_field(holder: etree._Element, name: str) -> etree._Element:
    element = etree.Element(name)
    later = holder.find(name) if holder.find(name) is not None else holder.find("posts")
    holder.insert(len(holder) if later is None else holder.index(later), element)
    return element


def _set_clicked(holder: etree._Element, tag: Tag, change: Change, clicked: Element, page: OpenPage) -> None:
    boxes = boxes_of(page, tag)
    box = box_around(clicked, boxes)
    is_text = change.field == "text"
    target = box_of(clicked, box) if is_text and clicked != box else clicked
    old, element = holder.findall(change.field), _new_field(holder, change.field)
    element.text = selector = field_selector(target, box, boxes, "body" if is_text else change.field)
    shown, value = text_of(target), " ".join(_printable(change.value).split())
    if value and value != shown and not is_text:
        everywhere = [box for each in (page, *page.others) for box in boxes_of(each, tag)]
        others = [text_of(hit) for box in everywhere for hit in found(selector, tag, box)[:1]]
        start = _start_of(value, shown, change.before)
        element.set(
            "regex", selection_regex(shown, start, start + len(value), others, is_numeric=change.field in _NUMERIC)
        )
    for each in old:
        if is_text and "drop" not in element.attrib:
            _set_attribute(element, "drop", each.get("drop", ""))
        holder.remove(each)


def _start_of(value: str, text: str, before: str) -> int:
    """Where the selection starts. A browser spaces the text in its own way, so spaces are not counted."""
    starts = [start for start in range(len(text)) if text.startswith(value, start)]
    if not starts:
        raise InputError("Select text within one line.")
    return min(starts, key=lambda start: abs(len("".join(text[:start].split())) - len("".join(before.split()))))
