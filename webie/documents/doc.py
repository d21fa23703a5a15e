"""Binary Word (97 to 2003, and WPS): olefile opens the container, and the piece table of [MS-DOC] gives the text."""

import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise
from typing import Any

import olefile

from webie.config import MAX_PAGE_BYTES
from webie.documents.docx import FIELD_LINK
from webie.documents.model import Anchor, Document, Source, one_line, opening_line, tidy
from webie.errors import InputError, LimitError

_WORD_97 = 0xC0  # the least version with this layout
_IS_ENCRYPTED, _USES_SECOND_TABLE, _IS_ONE_BYTE = 0x0100, 0x0200, 1 << 30
_PIECES_AT, _RUNS_AT = 0x01A2, 0x00FA
_PAGE = 512
_IS_DELETED = 0x0800
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)  # by a property's top three bits; None: it gives its own
_FIELD_BEGINS, _FIELD_SHOWS, _FIELD_ENDS = "\x13", "\x14", "\x15"
_ENCRYPTED = "This Word file is encrypted. Open it with its password, and save a copy with none."


def read(source: Source) -> Document:
    try:
        with olefile.OleFileIO(BytesIO(source.body)) as container:
            return _document(container, len(source.body))
    except (OSError, struct.error, IndexError, ValueError, TypeError, OverflowError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError("This Word file is damaged or cut short. Get it again, or let Word repair it.") from None


def _document(container: "olefile.OleFileIO[str]", size: int) -> Document:
    def stream(name: str) -> bytes:
        if container.get_size(name) > size:  # its sectors would be read in a circle
            raise ValueError(name)
        return container.openstream(name).read()

    if container.exists("EncryptedPackage"):  # a .docx with a password
        raise InputError(_ENCRYPTED)
    if not container.exists("WordDocument"):
        raise InputError("This is an Office file, but not Word's. Save it as PDF; save Outlook's mail as .eml.")
    main = stream("WordDocument")
    version, flags = struct.unpack_from("<H6xH", main, 2)
    if flags & _IS_ENCRYPTED:
        raise InputError(_ENCRYPTED)
    if version < _WORD_97:
        raise InputError("This file is from Word 95 or earlier. Save it again as .docx.")
    tables = stream("1Table" if flags & _USES_SECOND_TABLE else "0Table")
    text = "".join(_pieces(_without_deletions(main, _part(main, tables, _RUNS_AT)), _part(main, tables, _PIECES_AT)))
    # A cell ends with \x07, and a row with one more.
    body = tidy("".join(_shown(text)).replace("\x07\x07", "\n").replace("\x07", " ").replace("\x1e", "-"))
    if not body:
        raise InputError("This Word file has no text: it is empty, or only scanned pictures. Run OCR on those first.")
    links = list(map(Anchor, FIELD_LINK.findall(text)))
    document = Document(format="doc", title=opening_line(body), body=body, links=links)
    if container.exists(summary := "\x05SummaryInformation") and container.get_size(summary) <= size:
        _describe(document, vars(container.get_metadata()))
    return document


def _describe(document: Document, metadata: dict[str, Any]) -> None:
    if isinstance(author := metadata["author"], bytes):
        page = (metadata["codepage"] or 0) & 0xFFFF
        charset = {936: "gbk", 950: "big5", 932: "shift_jis", 949: "euc-kr", 65001: "utf-8"}.get(page, f"cp{page}")
        author = Source(author, None, f"text/plain; charset={charset}").decoded()
    document.author = one_line(author)
    if isinstance(created := metadata["create_time"], datetime) and created.year > 1980:
        document.published = created.replace(tzinfo=UTC)


def _part(main: bytes, tables: bytes, at: int) -> bytes:
    start, length = struct.unpack_from("<II", main, at)
    return tables[start : start + length]


def _without_deletions(main: bytes, runs: bytes) -> bytes:
    """Tracked changes keep deleted words in the text, marked in their formatting. Here they become NULs."""
    count, deleted = max(0, len(runs) - 4) // 8, []
    for number in set(struct.unpack_from(f"<{count}I", runs, 4 * count + 4) if count else ()):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        edges = struct.unpack_from(f"<{page[-1] + 1}I", page)
        for span, half in zip(pairwise(edges), page[4 * len(edges) :], strict=False):
            if half and _is_deleted(page[2 * half + 1 :][: page[2 * half]]):
                deleted.append(span)
    kept, done = bytearray(main), 0
    for start, end in sorted(deleted):
        start, done = max(start, done), max(done, min(end, len(main)))
        kept[start:done] = bytes(max(0, done - start))
    return bytes(kept)


def _is_deleted(properties: bytes) -> bool:
    at = 0
    while at + 2 < len(properties):
        name, value = struct.unpack_from("<HB", properties, at)
        if name == _IS_DELETED:
            return bool(value & 1)
        at += 2 + (_OPERAND_SIZES[name >> 13] or 1 + value)
    return False


def _pieces(main: bytes, table: bytes) -> Iterator[str]:
    """The text lies in pieces, in any order, each in UTF-16 or in one byte a character."""
    at = 0
    while table[at] == 1:  # formatting comes first
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = (struct.unpack_from("<I", table, at + 1)[0] - 4) // 12
    edges = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    if list(edges) != sorted(edges):
        raise ValueError("the pieces are out of order")
    if edges[-1] > MAX_PAGE_BYTES:
        raise LimitError(f"This Word file has more than the limit of {MAX_PAGE_BYTES:,} characters. Split it.")
    for number in range(count):
        (place,) = struct.unpack_from("<I", table, at + 5 + 4 * len(edges) + 8 * number + 2)
        length = edges[number + 1] - edges[number]
        start, width = ((place - _IS_ONE_BYTE) // 2, 1) if place & _IS_ONE_BYTE else (place, 2)
        if start + width * length > len(main):
            raise ValueError("a piece lies past the end")
        yield main[start : start + width * length].decode("cp1252" if width == 1 else "utf-16-le", "replace")


def _shown(text: str) -> Iterator[str]:
    """Of each field, such as a hyperlink or a page number, its result and not its instruction."""
    fields: list[bool] = []  # for each open field, whether it hides what follows
    for piece in re.split("([\x13-\x15])", text):
        if piece == _FIELD_BEGINS:
            fields.append(True)
        elif piece == _FIELD_ENDS:
            del fields[-1:]
        elif piece == _FIELD_SHOWS:
            fields[-1:] = [len(fields) > 1 and fields[-2]]
        elif not (fields and fields[-1]):
            yield piece
