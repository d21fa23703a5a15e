"""PDF, Word, mail, feeds, XML, RDF and plain text in one form. A reader sees only the bytes that it is given."""

from importlib import import_module

from webie.config import MAX_PAGE_BYTES
from webie.documents.formats import Format, format_of
from webie.documents.model import Anchor, Document, Source
from webie.errors import InputError, LimitError

__all__ = ["Anchor", "Document", "Format", "Source", "format_of", "read_as"]


def read_as(format: Format, source: Source) -> Document:
    """Read a document whose format `format_of` has told. Each reader is imported when it is first needed."""
    if len(source.body) > MAX_PAGE_BYTES:
        raise LimitError(f"The document is larger than the limit of {MAX_PAGE_BYTES >> 20} MB. Split it.")
    if format == "binary":
        raise InputError("This is no document that webie reads. Save it as PDF, Word, HTML or plain text.")
    document: Document = import_module(f"{__name__}.{format}").read(source)
    document.url = source.url
    return document
