"""Plain text."""

from webie.documents.model import Document, Source, opening_line
from webie.documents.reflow import unwrap


def read(source: Source) -> Document:
    body = unwrap(source.decoded())
    return Document(format="text", title=opening_line(body), body=body)
