"""PDF, through PDFium."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from webie.config import MAX_PAGE_BYTES, default_zone
from webie.documents.model import Anchor, Document, Source, one_line, opening_line
from webie.documents.reflow import reflow
from webie.errors import InputError, LimitError

MAX_PAGES = 10_000
_STAMP = 60  # characters: a scanner's mark or a page number is no text layer
_FILE_NAME = re.compile(r"^Microsoft \w+ - |\.\w{3,4}$|^(?:untitled|无标题|未命名)", re.IGNORECASE)
_DATE = re.compile(r"(?:D:)?(\d{14})(Z|[+-]\d\d)?'?(\d\d)?")
_PDFIUM = Lock()  # it is not safe in threads


def read(source: Source) -> Document:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(source.body)) as pdf:
            return _document(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError("This PDF is encrypted. Open it with its password, and save a copy with none.") from None
        raise InputError("This PDF is damaged or cut short. Get it again, or print it to a new PDF.") from None


def _document(pdf: pdfium.PdfDocument) -> Document:
    if len(pdf) > MAX_PAGES:
        raise LimitError(f"This PDF has more than the limit of {MAX_PAGES:,} pages. Split it.")
    document, texts, size, scans = Document(format="pdf"), [], 0, 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
            if (size := size + layer.count_chars()) > MAX_PAGE_BYTES:
                raise LimitError(f"This PDF has more than the limit of {MAX_PAGE_BYTES:,} characters. Split it.")
            texts.append(layer.get_text_range())
            scans += len(texts[-1].strip()) < _STAMP and _is_a_picture(page)
            document.links += map(Anchor, _links(pdf, page))
    document.body = reflow(texts)
    if scans == len(texts) or not document.body:
        raise InputError("This PDF has no text: it is scanned, or only pictures. Run OCR on it first (ocrmypdf).")
    if scans:
        document.problems.append(f"{scans} of its {len(texts)} pages are scanned, and were not read. Run OCR on it.")
    stated = {name: one_line(pdf.get_metadata_value(name)) for name in ("Title", "Author", "CreationDate")}
    title = stated["Title"]
    document.title = title if title and not _FILE_NAME.search(title) else opening_line(document.body)
    document.author, document.published = stated["Author"], _time(stated["CreationDate"] or "")
    return document


def _is_a_picture(page: pdfium.PdfPage) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _links(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    position, link, buffer = ctypes.c_int(0), raw.FPDF_LINK(), ctypes.create_string_buffer(4096)
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        size = raw.FPDFAction_GetURIPath(pdf, raw.FPDFLink_GetAction(link), buffer, len(buffer))
        if 0 < size <= len(buffer) and buffer.value.startswith((b"http://", b"https://")):
            yield one_line(buffer.value.decode(errors="replace")) or ""


def _time(text: str) -> datetime | None:
    if not (found := _DATE.match(text)):
        return None
    digits, hours, minutes = found.groups("")
    try:
        time = datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}{hours if hours == 'Z' else hours + minutes}")
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=default_zone())
