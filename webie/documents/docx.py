"""Word's XML. It is walked directly, since python-docx leaves out text boxes, form fields, insertions and notes."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from posixpath import basename, dirname, join
from zipfile import BadZipFile, ZipFile

from lxml.etree import _Element as Element

from webie.documents.model import Anchor, Document, Rows, Source, one_line, opening_line, tidy
from webie.documents.xml_parser import parse
from webie.errors import InputError, LimitError

MAX_UNPACKED = 100 * 1024 * 1024
_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A fallback repeats its text box, `rt` is a pronunciation, and the properties hold tab stops.
_UNSHOWN = frozenset({"Fallback", "del", "moveFrom", "rt", "pPr", "rPr"})
_AROUND = re.compile(r"word/(?:footnotes|endnotes|header\d*|footer\d*)\.xml")
FIELD_LINK = re.compile(r'HYPERLINK\s+"(https?://[^"\s]+)"')


def read(source: Source) -> Document:
    try:
        with ZipFile(BytesIO(source.body)) as package:
            return _read_package(package)
    except RuntimeError:
        raise InputError("This file is encrypted, or packed in an unusual way. Save a copy with no password.") from None
    except (BadZipFile, zlib.error, EOFError, OSError, OverflowError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("This Word file is damaged or cut short. Get it again, or let Word repair it.") from None


def _read_package(package: ZipFile) -> Document:
    names = dict.fromkeys(package.namelist())
    main = next((name for name in names if re.fullmatch(r"word/document\d*\.xml", name)), None)
    if main is None:
        raise InputError("This is a ZIP archive or a spreadsheet, not a Word file. Unpack it, or save it as PDF.")
    texts, relations = [main, *filter(_AROUND.fullmatch, names)], join(dirname(main), "_rels", f"{basename(main)}.rels")
    wanted = [name for name in (*texts, relations, "docProps/core.xml") if name in names]
    if sum(package.getinfo(name).file_size for name in wanted) > MAX_UNPACKED:
        raise LimitError(f"This Word file unpacks to more than the limit of {MAX_UNPACKED >> 20} MB. Split it.")
    roots = {}
    for name in wanted:
        with package.open(name) as part:  # no further than its stated size, whatever it holds
            roots[name] = parse(part.read(package.getinfo(name).file_size))
    targets = {each.get("Id", ""): each.get("Target", "") for each in roots.get(relations, ())}
    document = read_bodies([roots[name] for name in texts], targets)
    if (core := roots.get("docProps/core.xml")) is not None:
        document.author = one_line(core.findtext("{*}creator"))
        document.title = document.title or one_line(core.findtext("{*}title"))
        with suppress(ValueError):
            created = datetime.fromisoformat((core.findtext("{*}created") or "").strip())
            document.published = created if created.tzinfo else created.replace(tzinfo=UTC)
    return document


def read_bodies(bodies: list[Element], targets: Mapping[str, str]) -> Document:
    """`targets` has the address of each hyperlink's id."""
    document = Document(format="docx")
    document.body = tidy("\n".join(dict.fromkeys("".join(_pieces(body, document.tables)) for body in bodies)))
    if not document.body:
        raise InputError("This Word file has no text: it is empty, or only scanned pictures. Run OCR on those first.")
    document.title = opening_line(document.body)
    for link in bodies[0].iter("{*}hyperlink", "{*}instrText"):
        ids = (str(value) for name, value in link.attrib.items() if str(name).endswith("}id"))
        if (url := targets.get(next(ids, ""), "")).startswith(("http://", "https://")):
            document.links.append(Anchor(url, one_line("".join(_pieces(link, []))) or ""))
        document.links += map(Anchor, FIELD_LINK.findall(link.text or ""))
    return document


def _pieces(parent: Element, tables: list[Rows]) -> Iterator[str]:
    """The parser refuses XML deeper than 256, which bounds the recursion."""
    for element in parent:
        name = element.tag.rpartition("}")[2]
        if name == "t":
            yield element.text or ""
        elif name in _MARKS:
            yield _MARKS[name]
        elif name == "tbl":
            rows = [[_cell(cell, tables) for cell in _own(row, "tc")] for row in _own(element, "tr")]
            tables.append(rows)
            yield from (f"{' '.join(row)}\n" for row in rows)
        elif name not in _UNSHOWN and len(element):
            yield from _pieces(element, tables)
            if name == "p":
                yield "\n"


def _own(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, also those wrapped in a form field."""
    for child in parent:
        if child.tag.endswith(f"}}{name}"):
            yield child
        else:
            yield from _own(child, name)


def _cell(cell: Element, tables: list[Rows]) -> str:
    return one_line("".join(_pieces(cell, tables))) or ""
