"""The document model that every format's reader returns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple
from unicodedata import normalize

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from webie.model import Obstacle, Post, Precision
from webie.text.files import decode_text
from webie.text.normalize import clean_text

PageClass = Literal["directory", "structured", "content"]
Rows = list[list[str]]

_LINE_ENDS = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_LONGEST_TITLE = 80
_DECLARATION = re.compile(rb"""\A(?:\xef\xbb\xbf)?\s*<\?xml\s[^>]*encoding=["'](?:utf-?8|gb)[^>]*>""", re.IGNORECASE)
_USUAL = ("utf-8", "gb18030")
# A summary that is cut in the middle of a character would take the "]" after it for its second half.
_CDATA_END = b"]]>"


@dataclass(frozen=True, slots=True)
class Source:
    """The bytes to read, and where they came from."""

    body: bytes
    url: str | None = None
    content_type: str | None = None
    depth: int = 0  # how many messages it is attached in

    def decoded(self) -> str:
        # Editors save UTF-8 or GBK without changing the declaration, so the bytes decide between the two.
        if declared := _DECLARATION.match(self.body):
            body = self.body[declared.end() :]
            texts = ("]]>".join(part.decode(name, "replace") for part in body.split(_CDATA_END)) for name in _USUAL)
            return min(texts, key=lambda text: text.count("\ufffd"))
        is_labelled = http_content_type_encoding(self.content_type) or html_body_declared_encoding(self.body)
        return html_to_unicode(self.content_type, self.body)[1] if is_labelled else decode_text(self.body)


class Anchor(NamedTuple):
    """A link in a document."""

    url: str
    text: str = ""
    context: str = ""  # the words around it


@dataclass(kw_only=True)
class Document:
    """The text, metadata, tables and links of a file or page."""

    format: str
    url: str | None = None
    title: str | None = None
    author: str | None = None
    published: datetime | None = None
    precision: Precision | None = "second"
    body: str = ""  # a paragraph or a table row a line
    tables: list[Rows] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # a message's headers, or a notice's record
    links: list[Anchor] = field(default_factory=list)
    parts: list["Document"] = field(default_factory=list)  # a feed's entries, an mbox's messages, attachments
    problems: list[str] = field(default_factory=list)  # what in it could not be read
    page_class: PageClass = "content"
    posts: list[Post] = field(default_factory=list, repr=False)  # as the store takes it
    obstacle: Obstacle | None = None

    @property
    def text(self) -> str:
        """The title and the body, and then those of each part."""
        title = None if self.title and self.title in self.body[:1000].split("\n") else self.title
        return "\n".join(filter(None, (title, self.body, *(part.text for part in self.parts))))

    def walk(self) -> Iterator["Document"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def tidy(text: str) -> str:
    """macOS may write é as a letter and an accent, which no term would match."""
    # Line by line, so that only the few lines which need it take the slow path.
    return clean_text("\n".join([normalize("NFC", line) for line in _LINE_ENDS.sub("\n", text).split("\n")]))


def one_line(text: object) -> str | None:
    return clean_text(" ".join(str(text or "").split())) or None


def opening_line(body: str) -> str | None:
    """The title of a document that states none."""
    line = body[:1000].partition("\n")[0]
    return line if 0 < len(line) <= _LONGEST_TITLE else None
