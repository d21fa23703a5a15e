"""Answers that break the HTTP standard in ways that browsers and curl forgive."""

import asyncio
import gzip
import socketserver
import ssl
import threading
import time
import zlib
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request
from scrapy.exceptions import DownloadTimeoutError

from webie.crawl.download.handler import GuardedHandler, TooLargeError
from webie.crawl.download.sloppy import gunzip
from webie.crawl.download.slots import seconds_to_wait
from webie.crawl.launch import crawl_settings

TEXT = "记者从市交通运输局获悉，地铁三号线北延段将于下月开通，沿线的公交线路同步调整。"
PAGE = f"<title>地铁开通</title><h1>地铁开通</h1><p>{TEXT}</p><p>{TEXT}全文完。</p>".encode()
CHUNKED = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
LENGTH = b"Content-Length: %d" % len(PAGE)


def answer(*headers, body=PAGE, status=b"200 OK"):
    return b"\r\n".join([b"HTTP/1.1 " + status, *headers, b"Content-Type: text/html; charset=utf-8", b"", body])


def packed(body):
    return answer(b"Content-Encoding: gzip", b"Content-Length: %d" % len(body), body=body)


ANSWERS = {
    "space-in-a-name": answer(b"X Powered By: cms", b"Content-Length : %d" % len(PAGE)),
    "repeated-length": answer(LENGTH, LENGTH),
    "length-and-chunks": answer(b"Content-Length: 7", b"Transfer-Encoding: chunked", body=CHUNKED),
    "bytes-after-the-body": answer(LENGTH, body=PAGE + b"<!-- 0.02 s -->"),
    "bytes-after-the-chunks": answer(b"Transfer-Encoding: chunked", body=CHUNKED + b"junk"),
    "many-headers": answer(LENGTH, *(b"X-%d: 1" % n for n in range(140))),
    "gzip-with-no-trailer": packed(gzip.compress(PAGE)[:-8]),
    "gzip-in-members": packed(gzip.compress(PAGE[:150]) + gzip.compress(PAGE[150:])),
    "status-203": answer(LENGTH, status=b"203 Non-Authoritative Information"),
    "interim-answer": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + answer(LENGTH, LENGTH),
    "no-length": answer(),
}


@contextmanager
def serve(tls=None):
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with tls.wrap_socket(self.request, server_side=True) if tls else self.request as client:
                name = client.recv(9000).split()[1].decode().lstrip("/")
                data = ANSWERS.get(name, answer(b"Content-Length: 0", body=b"", status=b"404 Not Found"))
                client.sendall(data[:30])  # a head may come in pieces
                time.sleep(0.01)
                client.sendall(data[30:])

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def settings(home, text=""):
    (home / "scrapy.cfg").write_text("[settings]\ndefault = webie_settings\n")
    (home / "webie_settings.py").write_text(f"from webie.crawl.settings import *\nDOWNLOAD_DELAY = 0\n{text}")


def test_each_gives_the_whole_page(home, cli):
    settings(home)
    with serve() as host:
        done = cli("extract", "--format", "jsonl", *(f"http://{host}/{name}" for name in ANSWERS))
    whole = [line for line in done.stdout.splitlines() if "全文完" in line]
    assert [name for name in ANSWERS if not any(f"/{name}" in line for line in whole)] == []


def test_old_ciphers_are_spoken_and_the_certificate_is_still_checked(home, cli, monkeypatch):
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("AES128-SHA")  # RSA key exchange, with CBC and SHA-1
    authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA).configure_cert(tls)
    settings(home)
    with serve(tls) as host:
        url = f"https://{host}/status-203"
        assert "certificate is not valid" in cli("extract", url, code=1).stderr
        authority.cert_pem.write_to_path(home / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(home / "authority.pem"))
        assert "全文完" in cli("extract", url).stdout
        settings(home, 'DOWNLOADER_CLIENT_TLS_CIPHERS = "ECDHE+AESGCM"')
        assert "DOWNLOADER_CLIENT_TLS_CIPHERS" in cli("extract", url, code=1).stderr


@given(st.lists(st.binary(min_size=1, max_size=300), min_size=1, max_size=3), st.integers(9, 40))
def test_gzip_is_whole_or_refused(parts, cut):
    body, whole = b"".join(map(gzip.compress, parts)), b"".join(parts)
    assert gunzip(body, 0) == gunzip(body[:-8], len(whole)) == whole
    assert len(whole) == 1 or gunzip(body, len(whole) - 1) is None
    with pytest.raises(zlib.error):
        gunzip(gzip.compress(whole + bytes(range(256)))[:-cut], 0)


def test_retry_after_in_asctime_form():
    assert 50 < seconds_to_wait((datetime.now(UTC) + timedelta(minutes=1)).ctime().encode()) <= 60


def test_a_request_may_have_limits_of_its_own():
    async def fetch(url, **meta):
        handler = GuardedHandler(SimpleNamespace(settings=crawl_settings({})))
        try:
            return await handler.download_request(Request(url, meta=meta))
        finally:
            await handler.close()

    with serve() as host:
        url = f"http://{host}/no-length"
        assert asyncio.run(fetch(url)).body == PAGE
        with pytest.raises(TooLargeError):
            asyncio.run(fetch(url, download_maxsize=100))
        with pytest.raises(DownloadTimeoutError):
            asyncio.run(fetch(url, download_timeout=0.005))
