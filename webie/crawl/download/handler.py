"""Scrapy's download handler for HTTP, on aiohttp.

Scrapy's own cannot check the address that it connects to, and takes cut-off gzip for a whole page.
"""

import socket
import ssl
import time
import zlib
from functools import cached_property, lru_cache
from http import HTTPStatus
from typing import Any

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
    IgnoreRequest,
    ResponseDataLossError,
)
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from webie.crawl._compat import disable_reconnect, use_protocol
from webie.crawl.download.guard import PrivateAddressError, is_named, is_private_address, is_private_name
from webie.crawl.download.sloppy import TolerantProtocol, gunzip, tls_context
from webie.errors import InputError

NAMED = "named_hosts"  # in a request's meta: the hosts that the user named, which may be private
_timeout = lru_cache(16)(aiohttp.ClientTimeout)
_MAX_HEADER, _MAX_HEADERS = 64 * 1024, 1000


class TooLargeError(IgnoreRequest):
    """An answer is larger than DOWNLOAD_MAXSIZE."""

    def __init__(self, limit: int) -> None:
        super().__init__(f"larger than the limit of {limit / 2**20:g} MB for one page")


def _public_socket(address: tuple[Any, ...]) -> socket.socket:
    family, kind, protocol, _, (host, *_) = address
    if is_private_address(host):
        raise PrivateAddressError(host)
    return socket.socket(family, kind, protocol)


def _session(socket_factory: aiohttp.SocketFactoryType | None) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(limit=0, ttl_dns_cache=300, socket_factory=socket_factory)
    use_protocol(connector, TolerantProtocol)
    session = aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        max_field_size=_MAX_HEADER,
        max_headers=_MAX_HEADERS,
        read_bufsize=2**20,
        middlewares=(),
    )
    disable_reconnect(session)
    return session


class GuardedHandler(BaseDownloadHandler):
    """Downloads a page within the limits of time and size, and from no private address that the user did not name."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._limit = settings.getint("DOWNLOAD_MAXSIZE")
        # Added here, since two middlewares that set them on each request cost a twentieth of a crawl.
        usual = {**settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": settings["USER_AGENT"]}
        self._usual_headers = {name.title(): value for name, value in usual.items() if value}
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        # Two pools, so that a connection which was allowed for one request is not there for another.
        self._anywhere, self._public = _session(None), _session(_public_socket)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        settings = self.crawler.settings
        verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        return tls_context(settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or "DEFAULT", verify=verify)

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except TimeoutError as error:
            raise DownloadTimeoutError("no answer in time") from error
        except aiohttp.ClientConnectorDNSError as error:
            raise CannotResolveHostError(f"the name {error.host} is not known") from error
        except aiohttp.ClientConnectorCertificateError as error:
            reason = getattr(error.certificate_error, "verify_message", error.certificate_error)
            raise IgnoreRequest(f"its certificate is not valid: {reason}") from error
        except aiohttp.ClientSSLError as error:
            raise DownloadConnectionRefusedError(
                f"no secure connection to {error.host}:{error.port}; DOWNLOADER_CLIENT_TLS_CIPHERS may lack its ciphers"
            ) from error
        except aiohttp.ClientConnectorError as error:
            raise DownloadConnectionRefusedError(f"no connection to {error.host}:{error.port}") from error
        except (aiohttp.ClientPayloadError, zlib.error) as error:
            raise ResponseDataLossError("the answer was cut off") from error
        except aiohttp.ClientResponseError as error:  # its own text would show the proxy's password
            raise DownloadFailedError(f"a broken answer ({error.status} {error.message[:80]})") from None
        except InputError as error:
            raise IgnoreRequest(str(error)) from error
        except ValueError as error:
            raise IgnoreRequest("not a usable URL") from error
        except aiohttp.ClientError as error:
            raise DownloadFailedError("the connection was dropped") from error

    async def _download(self, request: Request) -> Response:
        url, meta = URL(request.url, encoded=True), request.meta  # as the site wrote it
        proxy = meta.get("proxy")
        named = is_named(request.url, meta[NAMED]) if NAMED in meta else "redirect_urls" not in meta
        if not named and is_private_name(url.host or ""):
            raise PrivateAddressError(url.host or "")
        headers = self._usual_headers | {
            name.decode(): b", ".join(values).decode(errors="replace") for name, values in request.headers.items()
        }
        tunnel = None
        if proxy and url.scheme == "https" and "Proxy-Authorization" in headers:
            tunnel = {"Proxy-Authorization": headers.pop("Proxy-Authorization")}
        limit = meta.get("download_maxsize", self._limit)
        began = time.monotonic()
        async with (self._anywhere if named or proxy else self._public).request(
            request.method,
            url,
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=tunnel,
            ssl=self._tls if url.scheme == "https" else True,
            timeout=_timeout(meta.get("download_timeout") or self._timeout),
        ) as answer:
            meta["download_latency"] = time.monotonic() - began
            body = await self._read(answer, limit)
        received = list(answer.raw_headers)
        if body and answer.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip"):
            if (whole := gunzip(body, limit)) is None:
                raise TooLargeError(limit)
            body = whole
            received = [header for header in received if header[0].lower() != b"content-encoding"]
        is_html = answer.headers.get("Content-Type", "").startswith("text/html")
        kind = HtmlResponse if is_html else responsetypes.from_args(Headers(received), request.url, body=body)
        # A cache or a proxy says 203 of the same page.
        status = 200 if answer.status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION else answer.status
        return kind(request.url, status=status, headers=received, body=body)

    async def _read(self, answer: aiohttp.ClientResponse, limit: int) -> bytes:
        if limit and (answer.content_length or 0) > limit:
            raise TooLargeError(limit)
        pieces, size = [], 0
        while piece := await answer.content.readany():
            pieces.append(piece)
            size += len(piece)
            if limit and size > limit:
                raise TooLargeError(limit)
        return b"".join(pieces)

    async def close(self) -> None:
        await self._anywhere.close()
        await self._public.close()
