"""RSS and Atom, through feedparser, which also reads the many that are not well-formed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from io import BytesIO
from typing import Any

import feedparser
from lxml import etree

from webie.config import default_zone
from webie.documents.html import whole_page
from webie.documents.model import Anchor, Document, Source, one_line, tidy
from webie.documents.xml_parser import parse, with_ampersands_escaped, without_declaration
from webie.errors import InputError
from webie.page.links import Resolver
from webie.page.tree import parse_html
from webie.text.times import Moment, find_time

_DECLARES_ENTITIES = re.compile(rb"<!ENTITY\s[^>]*>\s*(?:<!|\])")


def read(source: Source) -> Document:
    data = without_declaration(source)
    if _DECLARES_ENTITIES.search(data, 0, 100_000):
        data = etree.tostring(parse(data))
    parsed = _parsed(with_ampersands_escaped(data))
    document = _entry(parsed.feed, source.url or parsed.feed.get("link") or "")
    document.parts = [_entry(entry, document.url or "") for entry in parsed.entries]
    document.links = [Anchor(part.url, part.title or "", part.body[:120]) for part in document.parts if part.url]
    document.page_class = "directory"
    return document


def entries(xml: bytes, base: str, zone: tzinfo) -> Iterator[tuple[str, str | None, Moment | None]]:
    """Each entry's link, title and latest time, for a crawl that takes the feed as a list."""
    for entry in _parsed(xml).entries:
        if url := _link(entry, base):
            title = one_line(_content(entry.get("title_detail"), url).body)
            yield url, title, _time(dict(entry), ("updated", "published", "created"), zone)


def _link(entry: Any, base: str) -> str | None:
    href = one_line(entry.get("link"))
    return Resolver(base)(href) if href else None


def _parsed(data: bytes) -> Any:
    headers = {"content-type": "application/xml; charset=utf-8"}
    with suppress(TypeError, ValueError, OverflowError):  # as for a character reference out of range
        # Given anything but a stream, feedparser would take it for a file's name or a URL.
        parsed = feedparser.parse(
            BytesIO(data), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
        if parsed.entries or parsed.feed:
            return parsed
    raise InputError("This feed is empty or damaged. Get it again.")


def _entry(entry: Any, base: str) -> Document:
    url = _link(entry, base)
    details = (*entry.get("content", ()), entry.get("summary_detail"), entry.get("subtitle_detail"))
    whole, *others = sorted((_content(each, url) for each in details), key=lambda each: -len(each.body))
    # A summary that is not the opening of the full text says something of its own.
    squeezed = "".join(whole.body.split())
    own = [each.body for each in others if "".join(each.body.split())[:20].rstrip(".…") not in squeezed]
    whole.url, whole.body = url or None, "\n".join(filter(None, (*dict.fromkeys(own), whole.body)))
    whole.title = one_line(_content(entry.get("title_detail"), url).body)
    whole.author = one_line(entry.get("author_detail", {}).get("name") or entry.get("author"))
    if moment := _time(dict(entry), ("published", "created", "updated"), default_zone()):
        whole.published, whole.precision = moment.time.astimezone(moment.offset or default_zone()), moment.precision
    return whole


def _content(detail: Any, url: str | None) -> Document:
    if not isinstance(detail, dict):
        return Document(format="feed")
    if "html" in detail.get("type", ""):
        page = whole_page(parse_html(detail.get("value", ""), url))
        return Document(format="feed", body=page.body, links=page.links)
    return Document(format="feed", body=tidy(detail.get("value", "")))


def _time(entry: dict[str, Any], names: tuple[str, ...], zone: tzinfo) -> Moment | None:
    """feedparser takes a time with no zone for UTC, so ours reads it first."""
    if not (name := next((name for name in names if entry.get(name)), None)):
        return None
    now, parts = datetime.now(UTC), entry.get(f"{name}_parsed")
    moment = find_time(entry[name], now=now, zone=zone)
    if moment is None and parts and parts.tm_year > 1900:
        return find_time(datetime(*parts[:6]).replace(tzinfo=UTC).isoformat(), now=now, zone=zone)
    return moment
