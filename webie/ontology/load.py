"""Read an ontology file. The syntax goes by the content, and nothing but that one file is opened."""

import re
from collections.abc import Iterator
from functools import lru_cache
from os import PathLike
from pathlib import Path
from urllib.parse import quote

import pyoxigraph
from lxml import etree

from webie.errors import InputError, LimitError
from webie.ontology.model import Ontology
from webie.ontology.owl import BLANK, OWL, Literal, Statement, build_ontology
from webie.ontology.owl_xml import OwlXml
from webie.text.files import decode_xml, file_version

MAX_ONTOLOGY_BYTES = 200 * 1024 * 1024
SHIPPED = Path(__file__).with_name("shipped")

OntologyLike = Ontology | str | PathLike[str]

_XML_START = re.compile(r"\s*<(?:[?!]|[\w.:-]+\s|[\w.-]+>)")  # Turtle may open with <http://...>
_SAVE_AS = "In Protégé, use File > Save as, and choose RDF/XML, OWL/XML or Turtle."


def load_ontology(path: str | PathLike[str]) -> Ontology:
    """Read OWL as RDF/XML, OWL/XML or Turtle. `path` may also name a shipped ontology: 数据结构."""
    file = _locate(path)
    text = _source(file)
    try:
        ontology = _from_xml(text, file) if _XML_START.match(text) else _from_rdf(text, "TURTLE", file)
    except etree.XMLSyntaxError as error:
        hint = "Entities must be short and defined in the file itself." if "ntit" in error.msg else _SAVE_AS
        raise InputError(f"{file}:{error.lineno}: not well-formed XML ({error.msg}). {hint}") from None
    except (SyntaxError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{file}: not RDF/XML, OWL/XML or Turtle ({cause}). {_SAVE_AS}") from None
    if not (ontology.concepts or ontology.individuals or ontology.properties):
        raise InputError(f"{file}: has no classes, individuals or properties; imports are not followed. {_SAVE_AS}")
    ontology.path = file.absolute()
    return ontology


def _source(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_ONTOLOGY_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}). Name an OWL file, or 数据结构.") from None
    if len(data) > MAX_ONTOLOGY_BYTES:
        raise LimitError(f"{file}: larger than {MAX_ONTOLOGY_BYTES >> 20} MB. Export the part that you need.")
    return decode_xml(data)


def as_ontology(ontology: OntologyLike) -> Ontology:
    """An ontology as it is; for a path, one that is read once and again when the file changes."""
    if isinstance(ontology, Ontology):
        return ontology
    file = _locate(ontology).absolute()
    return _loaded(file, file_version(file))


@lru_cache(maxsize=16)
def _loaded(file: Path, version: object) -> Ontology:
    return load_ontology(file)


def _locate(path: str | PathLike[str]) -> Path:
    file = Path(path)
    shipped = SHIPPED / f"{file.name}.ttl"
    return shipped if not file.exists() and file == Path(file.name) and shipped.is_file() else file


def _base(file: Path) -> str:
    return f"http://example.org/{quote(file.stem, errors='replace')}"


def _from_xml(text: str, file: Path) -> Ontology:
    # lxml expands the file's own entities, which Protégé writes, and refuses external ones and expansion bombs.
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(text.encode(), parser)
    if root.tag == "Ontology":
        from webie.ontology.domain import read_domain  # it loads the template reader

        return read_domain(root, file)
    if root.tag == f"{{{OWL}}}Ontology":
        return build_ontology(OwlXml(root, _base(file)).statements(), file.stem)
    return _from_rdf(etree.tostring(root, encoding="unicode"), "RDF_XML", file)


def _from_rdf(text: str, syntax: str, file: Path) -> Ontology:
    # Lenient, since real files have IRIs with spaces and other characters that the standard forbids.
    quads = pyoxigraph.parse(text, getattr(pyoxigraph.RdfFormat, syntax), base_iri=_base(file), lenient=True)
    return build_ontology(_statements(quads), file.stem)


def _statements(quads: Iterator[pyoxigraph.Quad]) -> Iterator[Statement]:
    for quad in quads:
        value = quad.object
        if isinstance(value, pyoxigraph.Literal):
            yield _node(quad.subject), quad.predicate.value, Literal(value.value, value.language or "")
        else:
            yield _node(quad.subject), quad.predicate.value, _node(value)


def _node(node: object) -> str:
    return node.value if isinstance(node, pyoxigraph.NamedNode) else f"{BLANK}{node}"
