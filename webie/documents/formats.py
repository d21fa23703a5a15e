"""Format sniffing. Servers and file names often lie, so the bytes come first."""

import re
from typing import Literal

Format = Literal["html", "pdf", "docx", "doc", "rtf", "mail", "feed", "rdf", "xml", "text", "binary"]

_HEAD = 4096
_SIGNATURES: dict[bytes, Format] = {b"%PDF": "pdf", b"PK\x03\x04": "docx", b"\xd0\xcf\x11\xe0": "doc", b"{\\rt": "rtf"}
_BY_TYPE: dict[str, Format] = {
    "application/pdf": "pdf",
    "message/rfc822": "mail",
    "application/rss+xml": "feed",
    "application/atom+xml": "feed",
    "text/turtle": "rdf",
    "application/n-triples": "rdf",
}
_BY_ROOT: dict[str, Format] = {"html": "html", "rss": "feed", "feed": "feed", "rdf": "rdf"}
_ROOT = re.compile(r"(?:\s++|<\?.*?>|<!--.*?-->|<!doctype[^>[]*+(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)[\s/>]", re.S)
_HTML_TAGS = (
    "html|head|title|meta|link|script|style|body|div|span|p|a|b|i|br|hr|img|h[1-6]|table|tr|td|ul|ol|li|font|center|"
    "form|article|section|main|header|nav|pre|iframe|frameset|blockquote|dl|strong|em"
)
_HTML_ROOT = re.compile(_HTML_TAGS)
_HTML_INSIDE = re.compile(r"<(?:!doctype html|html|head|body)[\s>]|</(?:div|p|td|script)>|<br ?/?>")
_HTML_TAG = re.compile(rf"</?(?:{_HTML_TAGS})(?:\s+[a-z-]+=[^<>]*+|\s*/?)>")
_PAGE_OPENS = re.compile(r"<(?:!doctype html|html|head|body)(?:\s[^<>]*+)?>\s*<")
_WORDS_FOLLOW = re.compile(r"[^<>]*+(?<!/)>\s*+[^<]")
_PLAIN_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_HEADER = re.compile(r"(?:from .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*+){2}")
_MAIL_HEADER = re.compile(r"^(?:from:.*@|(?:received|message-id|mime-version|return-path):)", re.M)
_TURTLE = re.compile(r"(?:\s++|#.*+)*+(?:@?(?:prefix\s+[\w.-]*:|base)\s*<|<\w+:[^\s>]*>\s+<\w+:)")
_CONTROLS = re.compile("[\0-\x08\x0e-\x19]")


def format_of(body: bytes | str, content_type: str | None = None) -> Format:
    if isinstance(body, bytes) and (signed := _SIGNATURES.get(body[:4])):
        return signed
    head = _head(body)
    if head.startswith(("<!doctype html", "<html")) or not head:
        return "html"
    stated = (content_type or "").partition(";")[0].strip().lower()
    if root := _ROOT.match(head):
        if by_root := _BY_ROOT.get(root[1]):
            return "feed" if by_root == "rdf" and re.search(r"purl\.org/rss/1|/rdf/simple/", head) else by_root
        is_xml = head.startswith("<?xml") or stated.endswith("xml")
        is_tag = _HTML_ROOT.fullmatch(root[1])
        if is_xml or not (stated in _PLAIN_TYPES if is_tag else _only_opens_a_text(root, body)):
            is_html = not is_xml and (is_tag or _HTML_INSIDE.search(head))
            return "html" if is_html or "html" in stated else _BY_TYPE.get(stated, "xml")
    if "html" in stated:
        return "html"
    return _BY_TYPE.get(stated) or _unmarked(head, stated)


def _only_opens_a_text(root: re.Match[str], body: bytes | str) -> bool:
    """A title in angle brackets has words after it, and is never closed."""
    # The first two bytes may be a byte order mark.
    tail = _head(body[:2] + body[-1024:] if isinstance(body, bytes) else body[-1024:])
    is_closed = re.search(rf"</(?:[\w.-]+:)?{re.escape(root[1])}\s*>", root.string + tail)
    return root.start(1) == 1 and not is_closed and bool(_WORDS_FOLLOW.match(root.string, root.end(1)))


def _is_marked_up(head: str) -> bool:
    """A page may open with a server's warning. Notes may mention tags, but few for their lines, or as code."""
    head = re.sub(r"```.*?(?:```|\Z)|`[^`\n]*`", "", head, flags=re.S)
    if head.startswith("<!") or _PAGE_OPENS.search(head):
        return True
    lines = sum(map(bool, head.split("\n")))
    return bool(_HTML_INSIDE.search(head)) and len(_HTML_TAG.findall(head)) > max(1, lines // 2)


def _head(body: bytes | str) -> str:
    if isinstance(body, str):
        return body[:_HEAD].lstrip("\ufeff \t\r\n").lower()
    encoding = "utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return body[:_HEAD].decode(encoding, "replace").lstrip().lower()


def _unmarked(head: str, stated: str) -> Format:
    head = head.replace("\r\n", "\n").replace("\r", "\n")
    if _HEADER.match(head) and _MAIL_HEADER.search(head):
        return "mail"
    if _TURTLE.match(head):
        return "rdf"
    if head.startswith("<?xml"):  # its root lies past a long comment or document type
        return "html" if "<!doctype html" in head else "xml"
    if stated not in _PLAIN_TYPES and _is_marked_up(head):
        return "html"
    if "%pdf-" in head[:1024] and " obj" in head:
        return "pdf"
    return "binary" if len(_CONTROLS.findall(head)) > max(2, len(head) // 100) else "text"
