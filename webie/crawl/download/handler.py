"""Scrapy's download handler for HTTP, on aiohttp.

Scrapy's own cannot check the address that it connects to, and takes cut-off gzip for a whole page.
"""

import socket
import time
import zlib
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

from webie.crawl._compat import disable_reconnect
from webie.crawl.download.guard import PrivateAddressError, is_named, is_private_address, is_private_name

NAMED = "named_hosts"  # in a request's meta: the hosts that the user named, which may be private
_MAX_HEADER = 64 * 1024


class TooLargeError(IgnoreRequest):
    def __init__(self, limit: int) -> None:
        super().__init__(f"larger than the limit of {limit / 2**20:g} MB for one page")


def _public_socket(address: tuple[Any, ...]) -> socket.socket:
    family, kind, protocol, _, (host, *_) = address
    if is_private_address(host):
        raise PrivateAddressError(host)
    return socket.socket(family, kind, protocol)


class GuardedHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._limit = settings.getint("DOWNLOAD_MAXSIZE")
        # Added here, since two middlewares that set them on each request cost a twentieth of a crawl.
        usual = {**settings.getdict("DEFAULT_REQUEST_HEADERS"), "User-Agent": settings["USER_AGENT"]}
        self._usual_headers = {name.title(): value for name, value in usual.items() if value}
        # Two pools, so that a connection which was allowed for one request is not there for another.
        self._anywhere, self._public = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,
                    ssl=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
                    ttl_dns_cache=300,
                    socket_factory=factory,
                ),
                timeout=aiohttp.ClientTimeout(settings.getfloat("DOWNLOAD_TIMEOUT")),
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                max_field_size=_MAX_HEADER,
                read_bufsize=2**20,
                middlewares=(),
            )
            for factory in (None, _public_socket)
        )
        disable_reconnect(self._anywhere)
        disable_reconnect(self._public)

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
        except aiohttp.ClientConnectorError as error:
            raise DownloadConnectionRefusedError(f"no connection to {error.host}:{error.port}") from error
        except (aiohttp.ClientPayloadError, zlib.error) as error:
            raise ResponseDataLossError("the answer was cut off") from error
        except aiohttp.ClientResponseError as error:  # its own text would show the proxy's password
            raise DownloadFailedError(f"a broken answer ({error.status} {error.message[:80]})") from None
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
        began = time.monotonic()
        async with (self._anywhere if named or proxy else self._public).request(
            request.method,
            url,
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=tunnel,
        ) as answer:
            meta["download_latency"] = time.monotonic() - began
            body = await self._read(answer)
        received = list(answer.raw_headers)
        if body and answer.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip"):
            body = self._gunzip(body)
            received = [header for header in received if header[0].lower() != b"content-encoding"]
        is_html = answer.headers.get("Content-Type", "").startswith("text/html")
        kind = HtmlResponse if is_html else responsetypes.from_args(Headers(received), request.url, body=body)
        return kind(request.url, status=answer.status, headers=received, body=body)

    async def _read(self, answer: aiohttp.ClientResponse) -> bytes:
        if self._limit and (answer.content_length or 0) > self._limit:
            raise TooLargeError(self._limit)
        pieces, size = [], 0
        while piece := await answer.content.readany():
            pieces.append(piece)
            size += len(piece)
            if self._limit and size > self._limit:
                raise TooLargeError(self._limit)
        return b"".join(pieces)

    def _gunzip(self, body: bytes) -> bytes:
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        whole = inflater.decompress(body, self._limit)
        if not inflater.eof:
            raise TooLargeError(self._limit) if inflater.unconsumed_tail else zlib.error()
        return whole

    async def close(self) -> None:
        await self._anywhere.close()
        await self._public.close()
