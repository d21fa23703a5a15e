"""Rich Text Format, which many a `.doc` file really is."""

from striprtf.striprtf import rtf_to_text

from webie.documents.model import Document, Source, opening_line, tidy
from webie.errors import InputError


def read(source: Source) -> Document:
    try:
        text: str = rtf_to_text(source.body.decode("latin-1"), errors="replace")  # type: ignore[no-untyped-call]
    except (LookupError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"This RTF file is damaged ({error}). Save it again from Word.") from None
    body = tidy(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))  # RTF spells emoji in halves
    return Document(format="rtf", title=opening_line(body), body=body)
