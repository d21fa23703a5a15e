"""Feeds and sitemaps, read as list pages: each entry is a link with a time."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo

from lxml import etree

from webie.config import MAX_PAGE_BYTES
from webie.documents import Source
from webie.documents.xml_parser import with_ampersands_escaped
from webie.errors import InputError
from webie.model import ListRow
from webie.page import Html, Resolver
from webie.text.times import Moment, find_time

_GZIP = b"\x1f\x8b"
_ROOT = r"<(?:\w+:)?(rss|feed|RDF|urlset|sitemapindex)[\s>]"  # a server's warning may come before it
_OPENING = re.compile(rb"\A(?:\xef\xbb\xbf)?(?:\s*https?://\S+){2}|" + _ROOT.encode())
_HEAD = 2048


def is_feed(body: bytes) -> bool:
    """Whether an answer is a feed or a sitemap, whatever its server calls it."""
    found = _OPENING.search(head := body[:_HEAD].replace(b"\0", b""))  # as UTF-16 has them
    return body.startswith(_GZIP) or bool(found and b"<html" not in head[: found.start()].lower())


def announced_feeds(html: Html) -> list[str]:
    resolve = Resolver(html.base_url)
    links = html.root.select('link[rel~=alternate i]:is([type*="rss+xml" i], [type*="atom+xml" i])')
    return [url for link in links if (url := resolve(link.attr("href") or ""))]


def read_entries(source: Source, now: datetime, zone: tzinfo) -> tuple[list[ListRow], list[ListRow]]:
    """The pages that a feed or sitemap lists, and the further sitemaps. One that cannot be read lists none."""
    with suppress(InputError, zlib.error):
        if source.body.startswith(_GZIP):
            source = Source(
                zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(source.body, MAX_PAGE_BYTES), source.url
            )
        text = source.decoded()
        if not (root := re.search(_ROOT, text)):
            return [ListRow(line) for line in text.split() if line.startswith(("http://", "https://"))], []
        xml = with_ampersands_escaped(text[root.start() :].encode(errors="replace"))
        if root[1] in ("urlset", "sitemapindex"):
            rows = list(_sitemap_rows(xml, source.url or "", now, zone))
            return (rows, []) if root[1] == "urlset" else ([], rows)
        from webie.documents.feed import entries  # feedparser is slow to load

        return [_row(*entry) for entry in entries(xml, source.url or "", zone)], []
    return [], []


def _sitemap_rows(xml: bytes, url: str, now: datetime, zone: tzinfo) -> Iterator[ListRow]:
    root, resolve = etree.fromstring(xml, etree.XMLParser(recover=True, resolve_entities=False)), Resolver(url)
    for entry in root.iterchildren("{*}url", "{*}sitemap") if root is not None else ():
        shown = entry.findtext("{*}lastmod") or entry.findtext("{*}news/{*}publication_date") or ""
        if (link := (entry.findtext("{*}loc") or "").strip()) and (href := resolve(link)):
            yield _row(href, entry.findtext("{*}news/{*}title"), find_time(shown, now=now, zone=zone))


def _row(url: str, title: str | None, moment: Moment | None) -> ListRow:
    time, precision = (moment.time, moment.precision) if moment else (None, None)
    return ListRow(url, last_post=time, precision=precision, headline=title)
