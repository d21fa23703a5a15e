"""Feeds and sitemaps as real servers give them."""

import gzip
from datetime import UTC, datetime

import pytest

from webie.crawl.syndication import is_feed, read_entries
from webie.documents import Source

ITEMS = "<item><link>/1</link><description><![CDATA[摘要@]]></description></item><item><link>/2</link></item>"
URLS = b"<urlset><url><loc>/1</loc></url><url><loc/></url><url><loc> /2 </loc></url></urlset>"


def links(body):
    pages, _ = read_entries(Source(body, "http://x.test/"), datetime.now(UTC), UTC)
    return [row.href.removeprefix("http://x.test") for row in pages]


@pytest.mark.parametrize(
    "body",
    [
        f'<?xml version="1.0" encoding="gb2312"?><rss><channel>{ITEMS}</channel></rss>'.encode("gbk").replace(
            b"@", b"\xcf"
        ),
        f'<b>Warning</b>: no such key<br /><?xml version="1.0"?><rss><channel>{ITEMS}</channel></rss>'.encode(),
        b'<rss><channel><item><guid>/1</guid></item><item><atom:link rel="self" href="/"/><link>/2</link></item></channel></rss>',
        b"\xef\xbb\xbf\r\n" + URLS,
        gzip.compress(URLS)[:-6],
        b"http://x.test/1\r\n\r\nhttp://x.test/2",
    ],
    ids=["cut character", "warning first", "guid and atom:link", "bom", "cut gzip", "text"],
)
def test_every_entry_is_found(body):
    assert is_feed(body) and links(body) == ["/1", "/2"]


@pytest.mark.parametrize(
    "xml",
    [
        "<rss><channel><item><title>a&nbsp;& b</title><link>{}</link></item></channel></rss>",
        "<urlset><url><loc>{}</loc></url></urlset>",
    ],
)
def test_a_bare_ampersand_stays_in_its_link(xml):
    assert links(xml.format("/a?id=1&copy=2&amp;reg=3").encode()) == ["/a?id=1&copy=2&reg=3"]


@pytest.mark.parametrize("body", [b"", b"\x1f\x8b junk", b"<urlset ", b"<rss></rss>"])
def test_one_that_is_broken_lists_nothing(body):
    assert links(body) == []
