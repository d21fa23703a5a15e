"""The time zone that a page states or implies."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from webie.page.tree import Element, Html
from webie.text.times import find_time

_STATED = re.compile(r"(?:GMT|UTC) ?([+-]) ?(\d\d?)(?::(\d\d)|(\.\d+))?(?!\d)")
_DAY = 24 * 60


def stated_zone(html: Html) -> tzinfo | None:
    """The zone in the page's footer ("GMT+8"), or else the one that its machine-readable times imply."""
    return _footer_zone(html) or _implied_zone(html)


def _footer_zone(html: Html) -> tzinfo | None:
    for selector in ("div#ft", "div#page-footer, div#footer, div.footer, footer, div.copyright"):
        for footer in reversed(html.root.select(selector)):
            if found := _STATED.search(footer.text):
                return _named_zone(footer) or _offset(found)
    return None


def _offset(found: re.Match[str]) -> tzinfo | None:
    minutes = int(found[2]) * 60 + int(found[3] or 0) + round(float(found[4] or 0) * 60)
    return _fixed(-minutes if found[1] == "-" else minutes)


@lru_cache(128)
def _fixed(minutes: int) -> tzinfo | None:
    return timezone(timedelta(minutes=minutes)) if -12 * 60 <= minutes <= 14 * 60 and minutes % 15 == 0 else None


def _named_zone(footer: Element) -> tzinfo | None:
    """A name such as Europe/Berlin behind the offset, which is right in summer and in winter."""
    label = footer.select_one('span[title*="/"]')
    try:
        return ZoneInfo(label.attr("title") or "") if label is not None else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def _implied_zone(html: Html) -> tzinfo | None:
    zone = None
    for element in html.root.select('time[datetime], meta[property="article:published_time"]')[:8]:
        try:
            moment = datetime.fromisoformat(element.attr("datetime") or element.attr("content") or "")
        except ValueError:
            continue
        if moment.utcoffset():
            return moment.tzinfo
        # Many sites write UTC for machines whatever their zone; the clock shown beside it tells.
        shown = find_time(element.text, now=moment, zone=UTC) if moment.tzinfo else None
        if shown and shown.precision in ("minute", "second") and ":" in element.text:
            clock = shown.time.astimezone(shown.offset or UTC)
            ahead = ((clock.hour - moment.hour) * 60 + clock.minute - moment.minute) % _DAY
            return _fixed(ahead if ahead <= 13 * 60 else ahead - _DAY)
        # Such sites write "Z" or use a <meta>; "+00:00" on a shown date is a site's own offset.
        if (element.attr("datetime") or "").endswith("+00:00") and re.search(r"\d{4}", element.text):
            zone = UTC
    return zone
