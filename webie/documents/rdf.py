"""RDF/XML, Turtle and N-Triples, as a few lines about each thing."""

import re
from collections import defaultdict
from urllib.parse import unquote

import pyoxigraph
from lxml import etree
from pyoxigraph import Literal, NamedNode, RdfFormat

from webie.documents import xml
from webie.documents.model import Document, Source, one_line, tidy
from webie.documents.xml_parser import parse, without_declaration
from webie.errors import InputError

_XML = re.compile(rb"<(?:[?!]|[\w.:-]+\s)")
_NAMING = ("label", "prefLabel", "name", "title")


def read(source: Source) -> Document:
    data, syntax = without_declaration(source), RdfFormat.TURTLE
    if _XML.match(data):
        data, syntax = etree.tostring(parse(data)), RdfFormat.RDF_XML  # with its entities safely expanded
    try:
        quads = list(pyoxigraph.parse(data, syntax, base_iri="http://example.org/", lenient=True))
    except (SyntaxError, ValueError) as error:
        if syntax == RdfFormat.RDF_XML:
            return xml.read(source)
        raise InputError(f"This is not valid Turtle ({error}). Mend it there.") from None
    about: dict[object, list[tuple[str, object]]] = defaultdict(list)
    names: dict[object, str] = {}
    for subject, predicate, value, _ in quads:
        about[subject].append((_name(predicate), value))
        if isinstance(value, Literal) and _name(predicate) in _NAMING:
            names.setdefault(subject, value.value)
    lines = []
    for subject, statements in about.items():
        lines.append(names.get(subject) or _name(subject))
        lines += [f"{verb}: {shown}" for verb, value in statements if (shown := names.get(value) or _name(value))]
    return Document(format="rdf", title=one_line(next(filter(None, lines), None)), body=tidy("\n".join(lines)))


def _name(node: object) -> str:
    if isinstance(node, NamedNode):
        return unquote(re.split("[#/]", node.value.rstrip("#/"))[-1])
    return node.value if isinstance(node, Literal) else ""
