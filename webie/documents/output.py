"""Documents as XML."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree

from webie.documents.model import Document

_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def to_xml(documents: Iterable[tuple[str, Document]]) -> Iterator[str]:
    """The pieces of one XML file. Each document comes with the name of its source."""
    yield '<?xml version="1.0" encoding="utf-8"?>\n<documents>\n'
    for source, document in documents:
        yield etree.tostring(_element(document, source), encoding="unicode", pretty_print=True)
    yield "</documents>\n"


def _element(document: Document, source: str | None) -> etree._Element:
    root = etree.Element("document")
    _fill(root, None, {"source": source, "format": document.format, "class": document.page_class})
    published = document.published.isoformat() if document.published else None
    for name, value in (("title", document.title), ("author", document.author), ("published", published)):
        if value:
            _add(root, name, value)
    for name, value in document.fields.items():
        _add(root, "field", value, name=name)
    body = _add(root, "body")
    for line in filter(None, document.body.split("\n")):
        _add(body, "p", line)
    for rows in document.tables:
        table = _add(root, "table")
        for cells in rows:
            row = _add(table, "row")
            for cell in cells:
                _add(row, "cell", cell)
    for url, text in dict.fromkeys((link.url, link.text) for link in document.links):
        _add(root, "link", text, href=url)
    for problem in document.problems:
        _add(root, "problem", problem)
    root.extend([_element(part, part.url) for part in document.parts])
    return root


def _add(parent: etree._Element, tag: str, text: str | None = None, **attributes: str | None) -> etree._Element:
    return _fill(etree.SubElement(parent, tag), text, attributes)


def _fill(element: etree._Element, text: str | None, attributes: dict[str, str | None]) -> etree._Element:
    element.text = _NOT_IN_XML.sub("", text) if text else None
    element.attrib.update({name: _NOT_IN_XML.sub("", value) for name, value in attributes.items() if value})
    return element
