"""Any XML, as its text."""

import re
from collections.abc import Iterator

from lxml import etree

from webie.documents.model import Document, Source, one_line, opening_line, tidy
from webie.documents.xml_parser import parse, without_declaration

_OF_XML_ITSELF = re.compile(r"\{http://www\.w3\.org/(?:XML/|2001/XMLSchema)")  # xml:lang, xsi:schemaLocation
_WORD = re.compile("wordprocessingml|/word/2003/")  # Word's own two flat formats


def read(source: Source) -> Document:
    root = parse(without_declaration(source))
    if bodies := [body for body in root.iter("{*}body") if _WORD.search(body.tag)]:
        from webie.documents.docx import read_bodies

        return read_bodies(bodies, {})
    body = tidy("\n".join(_lines(root)))
    title = next((each for each in (*root, *root.iterfind("*/*")) if etree.QName(each).localname == "title"), None)
    opening = tidy(next(_lines(root, attributes=False), body))  # a version or an id is no title
    return Document(format="xml", title=opening_line(opening) if title is None else one_line(title.text), body=body)


def _lines(root: etree._Element, *, attributes: bool = True) -> Iterator[str]:
    """An element with words of its own is a paragraph, with all inside it. Data may also lie in attributes."""
    waiting = [root]
    while waiting:
        element = waiting.pop()
        has_words = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
        if attributes:
            yield from map(_values, element.iter("*") if has_words else [element])
        if has_words:
            yield "".join(map(str, element.itertext()))
        else:
            waiting.extend(reversed(element))


def _values(element: etree._Element) -> str:
    return " ".join(str(value) for name, value in element.items() if not _OF_XML_ITSELF.match(str(name)))
