"""Mail messages, mbox files, and pages saved as MHTML, through Python's `email`."""

import re
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime

from webie.config import default_zone
from webie.documents import format_of, read_as
from webie.documents.model import Document, Source, one_line
from webie.errors import InputError, LimitError, WebieError

MAX_DEPTH = 20  # of parts within parts
MAX_PARTS = 1000
_HEADERS = ("From", "To", "Cc", "Message-ID")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_ENVELOPE = re.compile(rb"^From \S+ .*\d:\d\d.*\n(?=[!-9;-~]+:)", re.M)
_QUOTED_FROM = re.compile(rb"^>(?=>*From )", re.M)
_ARMOUR = b"-----BEGIN PGP MESSAGE-----"


def read(source: Source) -> Document:
    data = source.body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = source.decoded().encode()
    messages = [_QUOTED_FROM.sub(b"", each) for each in _ENVELOPE.split(data)[1:]] if _ENVELOPE.match(data) else [data]
    if len(messages) == 1:
        return _parse(messages[0], source.depth)
    mailbox = Document(format="mail")
    for number, message in enumerate(messages, 1):
        try:
            mailbox.parts.append(_parse(message, source.depth))
        except WebieError as error:
            mailbox.problems.append(f"Its message {number} was not read. {error}")
    return mailbox


def _parse(data: bytes, depth: int) -> Document:
    if len(re.findall(rb"(?im)^content-type:", data)) > MAX_PARTS:
        raise LimitError(f"This message has more than the limit of {MAX_PARTS:,} parts.")
    try:
        return _message(message_from_bytes(data), depth)
    except RecursionError:
        raise _too_deep() from None


def _too_deep() -> LimitError:
    return LimitError(f"This message nests its parts deeper than the limit of {MAX_DEPTH}.")


def _message(message: Message, depth: int) -> Document:
    fields = {name: value for name in _HEADERS if (value := _decoded(message[name]))}
    name, address = parseaddr(fields.get("From", ""))
    document = Document(
        format="mail", title=_decoded(message["Subject"]), author=name or address or None, fields=fields
    )
    try:
        sent = parsedate_to_datetime(str(message["Date"]))
        document.published = sent if sent.tzinfo else sent.replace(tzinfo=default_zone())
    except (ValueError, OverflowError):
        pass
    _take(document, message, depth)
    return document


def _take(document: Document, part: Message, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _too_deep()
    kind = part.get_content_type()
    if kind in _ENCRYPTED or (kind == "text/plain" and _payload(part).lstrip().startswith(_ARMOUR)):
        raise InputError("This message is encrypted. Save a decrypted copy from your mail program.")
    if not part.is_multipart():
        _take_content(document, part, depth)
    else:
        inner = [each for each in part.get_payload() if isinstance(each, Message)]
        if kind == "message/rfc822":
            document.parts += [_attached(each, part, depth + 1) for each in inner]
        elif kind == "multipart/alternative":
            _take_fullest(document, inner, depth + 1)
        else:
            for each in inner:
                _take(document, each, depth + 1)


def _attached(message: Message, wrapper: Message, depth: int) -> Document:
    """Some webmail encodes an attached message, against the standard, and `email` then sees only a body."""
    if not message.keys() and (encoding := wrapper["Content-Transfer-Encoding"]):
        message["Content-Transfer-Encoding"] = encoding
        message = message_from_bytes(_payload(message))
    return _message(message, depth)


def _take_fullest(document: Document, alternatives: list[Message], depth: int) -> None:
    """The last is the richest, but it may be only a picture or an invitation."""
    readings = [Document(format="mail") for _ in alternatives]
    for reading, alternative in zip(readings, alternatives, strict=True):
        _take(reading, alternative, depth)
        document.parts += reading.parts
        document.links += reading.links
    fullest = max((len(reading.body) for reading in readings), default=0)
    _add_text(document, next((each.body for each in reversed(readings) if 2 * len(each.body) >= fullest), ""))


def _take_content(document: Document, part: Message, depth: int) -> None:
    kind, name, data = part.get_content_type(), _decoded(part.get_filename()), _payload(part)
    source = Source(data, None, _with_charset(kind, part.get_content_charset()), depth + 1)
    if kind in ("text/plain", "text/html") and not name:
        inline = read_as("html" if kind == "text/html" else "text", source)
        _add_text(document, inline.body)
        document.links += inline.links
    elif name and kind.partition("/")[0] not in ("image", "audio", "video"):
        try:
            attachment = read_as(format_of(data, kind), source)
        except WebieError as error:
            document.problems.append(f"Its attachment {name} was not read. {error}")
        else:
            attachment.fields["File"] = name
            document.parts.append(attachment)


def _add_text(document: Document, text: str) -> None:
    document.body = "\n".join(filter(None, (document.body, text)))


def _payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _with_charset(kind: str, charset: str | None) -> str:
    return f"{kind}; charset={charset}" if charset and charset != "us-ascii" else kind


def _decoded(header: str | None) -> str | None:
    """With a browser's decoders: mail that says gb2312 is GBK, and some is raw bytes with no label."""
    try:
        pieces = decode_header(header or "")
    except HeaderParseError:
        return one_line(header)
    texts = (
        piece if isinstance(piece, str) else Source(piece, None, _with_charset("text/plain", charset)).decoded()
        for piece, charset in pieces
    )
    return one_line("".join(texts))
