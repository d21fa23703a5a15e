"""Bytes to an XML tree, for every format that is XML inside."""

import re

from lxml import etree

from webie.documents.model import Source
from webie.errors import InputError
from webie.text.files import XML_DECLARATION

_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.DOTALL)


def without_declaration(source: Source) -> bytes:
    """The text in UTF-8, whatever it said of itself."""
    return XML_DECLARATION.sub("", source.decoded()).strip().encode(errors="replace")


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
