"""A page, decoded once and parsed once."""

import re
from dataclasses import dataclass
from functools import cached_property

import turbohtml
from turbohtml import Document, Element, Node, Text, XPath
from turbohtml.detect import Detection, detect
from w3lib.encoding import html_to_unicode

from webie.config import MAX_PAGE_BYTES
from webie.errors import LimitError

__all__ = ["Element", "Html", "Node", "Text", "XPath", "parse_html"]

MAX_ELEMENTS = 300_000  # a long thread or a portal's front page has some 10,000
_LONGEST_TITLE = 400
_PAST_META = b" " * 1024  # the detector takes a <meta> in the first 1,024 bytes at its word
# The encodings whose bytes are telling enough to overrule a page's own declaration.
_TELLING = frozenset(("utf-8", "gbk", "big5", "shift_jis", "euc-jp", "euc-kr", "windows-1251", "koi8-u"))
_SAVED_AS = Detection(allowed=_TELLING, threshold=0.33)
_RAW_TEXT = ("iframe", "textarea", "script[src]")  # one tag at a time is looked up, but a list is searched for
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_ATTRIBUTES = r"""(?:\s++[^\s<>="'/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?)*+\s*+"""
_SELF_CLOSED = re.compile(rf"<((?!(?:{_VOID})[\s/])[a-z][\w:-]*+)({_ATTRIBUTES})/>(?!\s*+</\1>)", re.IGNORECASE)
_SELF_CLOSED_RAW = re.compile(rf"<(?:iframe|textarea|script){_ATTRIBUTES}/>", re.IGNORECASE)


@dataclass(eq=False)
class Html:
    """A parsed page. Several extractors read one tree, so none may change it."""

    url: str | None
    source: str
    root: Document
    encoding: str = "utf-8"  # a browser sends the queries of the page's links in it
    rendered: bool = False  # a browser has run its scripts
    is_document: bool = False  # it stands for a PDF or Word file

    @cached_property
    def body(self) -> Element:
        """The <body>; an empty one for a page of frames."""
        body = self.root.find("body")
        return Element("body") if body is None else body

    @cached_property
    def title(self) -> str:
        """The <title>, which a picture may have too."""
        element = next((title for title in self.root.iter_elements("title") if not title.closest("svg")), None)
        return " ".join(element.text.split())[:_LONGEST_TITLE] if element else ""

    @property
    def language(self) -> str | None:
        return None if self.root.root is None else self.root.root.attr("lang")

    @cached_property
    def base_url(self) -> str:
        """What relative links are resolved against."""
        return self.root.base_url(self.url or "")


def parse_html(body: bytes | str, url: str | None = None, content_type: str | None = None) -> Html:
    if len(body) > MAX_PAGE_BYTES:
        raise LimitError(f"{url or 'The page'} is larger than the limit of {MAX_PAGE_BYTES >> 20} MB for one page.")
    if isinstance(body, str):
        encoding, source = "utf-8", body
    else:
        encoding, source = html_to_unicode(content_type or _saved_type(body), body, url=url)
    if len(source) > MAX_ELEMENTS * len("<p>") and source.count("<") - source.count("</") > MAX_ELEMENTS:
        raise LimitError(f"{url or 'The page'} has more than the limit of {MAX_ELEMENTS:,} elements for one page.")
    root = turbohtml.parse(source, positions=False)
    # A page written or saved as XHTML has <iframe/> or <textarea/>, which in HTML swallows all that follows.
    swallowed = any("</" in element.text for name in _RAW_TEXT for element in root.select(name))
    if swallowed and _SELF_CLOSED_RAW.search(source):
        root = turbohtml.parse(_SELF_CLOSED.sub(r"<\1\2></\1>", source), positions=False)
    return Html(url, source, root, encoding)


def _saved_type(body: bytes) -> str | None:
    """The content type of a file. No server vouches for its charset, and the tools that save it leave a stale meta."""
    found = detect(_PAST_META + body, _SAVED_AS).encoding
    return found and f"text/html; charset={found}"
