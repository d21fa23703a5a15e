"""Any XML, as its text."""

import re
from collections.abc import Iterator

from lxml import etree

from webie.documents.model import Document, Source, one_line, opening_line, tidy
from webie.errors import InputError

_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>")
_OF_XML_ITSELF = re.compile(r"\{http://www\.w3\.org/(?:XML/|2001/XMLSchema)")  # xml:lang, xsi:schemaLocation
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)
_WORD = re.compile("wordprocessingml|/word/2003/")  # Word's own two flat formats


def without_declaration(source: Source) -> bytes:
    """The text in UTF-8, whatever it said of itself."""
    return _DECLARATION.sub("", source.decoded()).strip().encode(errors="replace")


def with_ampersands_escaped(xml: bytes) -> bytes:
    """Addresses are often pasted into XML with a bare "&", which parsers drop or take for an entity."""
    return _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", xml)


def parse(data: bytes) -> etree._Element:
    """lxml expands the file's own entities, and refuses external ones, expansion bombs and endless nesting."""
    try:
        return etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, no_network=True))
    except etree.XMLSyntaxError as error:
        hint = "Entities must be short and defined in the file itself." if "ntit" in error.msg else "Mend it there."
        raise InputError(f"This is not well-formed XML ({error.msg}). {hint}") from None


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
