"""Taking the answers of sloppy servers as browsers and curl take them."""

import re
import ssl
import struct
import zlib
from typing import Any

from aiohttp.client_proto import ResponseHandler

from webie.errors import InputError

MAX_HEAD_BYTES = 256 * 1024
_HEAD_END = re.compile(rb"\r?\n\r?\n")
_LINE_END = re.compile(rb"\r?\n(?![ \t])")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
# A head that needs no mending: one length, and no other header that tells where the body ends.
_HEADERS = rb"(?:\r\n(?!content-length|transfer-encoding)[\w-]++:[^\r\n]*+)*+"
_USUAL_HEAD = re.compile(
    rb"(?i)HTTP/1\.[01] 200[ \w]*%b\r\ncontent-length: (\d{1,19})%b\r\n\r\n" % (_HEADERS, _HEADERS)
)
_LAST_CHUNK = re.compile(rb"\n0+\r\n\r\n")
_GZIP_MAGIC = b"\x1f\x8b"
_LEGACY_SERVER_CONNECT = 0x4  # of OpenSSL; Python names it from 3.12 on


def tls_context(ciphers: str, *, verify: bool) -> ssl.SSLContext:
    """Python's own choice of ciphers, and its refusal of old renegotiation, shut out many government sites."""
    context = ssl.create_default_context()
    context.options |= _LEGACY_SERVER_CONNECT
    try:
        context.set_ciphers(ciphers)
    except ssl.SSLError:
        raise InputError(f"DOWNLOADER_CLIENT_TLS_CIPHERS={ciphers} names no cipher that OpenSSL has.") from None
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


class TolerantProtocol(ResponseHandler):
    """Mends an answer's head before aiohttp's strict parser sees it, and lets no bytes after its body spoil it."""

    _head: bytes | None = None  # so far, while one is awaited
    _body_left: int | None = None  # where the head gives a length

    def set_response_params(self, **params: Any) -> None:
        self._head = b""
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        if self._head == b"" and (usual := _USUAL_HEAD.match(data)):
            self._head, self._body_left = None, usual.end() + int(usual[1])
        elif self._head is not None and data:
            data = (self._head + data).lstrip()
            if not (end := _HEAD_END.search(data)) and len(data) < MAX_HEAD_BYTES:
                self._head = data
                return
            self._head = None
            if end:
                head, self._body_left = _mended(data[: end.start()])
                super().data_received(head)
                data = data[end.end() :]
                if head[9:10] == b"1":  # an interim answer, with the real head to come
                    self._head = b""
                    self.data_received(data)
                    return
        # The parser drops a whole answer if it is given a fault in the same piece.
        if self._body_left is not None:
            cut, self._body_left = self._body_left, max(self._body_left - len(data), 0)
        else:
            cut = last.end() if (last := _LAST_CHUNK.search(data)) else len(data)
        super().data_received(data[:cut])
        if rest := data[cut:]:
            super().data_received(rest)


def _mended(head: bytes) -> tuple[bytes, int | None]:
    """Without headers that have no valid name, and with at most one length. Also that length."""
    status, *lines = _LINE_END.split(head)
    kept, is_chunked = [status], False
    lengths: set[bytes] = set()
    for line in lines:
        name, _, value = line.partition(b":")
        name = name.rstrip()
        if (lower := name.lower()) == b"content-length":
            lengths.update(value.replace(b",", b" ").split())
        elif _NAME.fullmatch(name):
            kept.append(name + b":" + value)
            is_chunked |= lower == b"transfer-encoding" and b"chunked" in value.lower()
    if is_chunked:
        lengths.clear()
    kept += [b"Content-Length: " + length for length in lengths]  # lengths that differ are still refused
    length = lengths.pop() if len(lengths) == 1 else b""
    return b"\r\n".join([*kept, b"", b""]), int(length) if length.isdigit() and len(length) < 20 else None


def gunzip(body: bytes, limit: int) -> bytes | None:
    """Every member, or None past `limit` bytes (0 for none). Raises zlib.error if the data is cut off."""
    pieces: list[bytes] = []
    size = 0
    while not pieces or body.startswith(_GZIP_MAGIC):
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        pieces.append(piece := inflater.decompress(body, limit and limit - size + 1))
        size += len(piece)
        if limit and size > limit:
            return None
        if not inflater.eof:  # if only the trailer is missing, the right one ends the stream
            inflater.decompress(struct.pack("<II", zlib.crc32(piece), len(piece) % 2**32), 1)
        if not inflater.eof:
            raise zlib.error
        body = inflater.unused_data
    return b"".join(pieces)
