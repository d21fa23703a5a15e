"""Heat: how much attention a post, or the posts of one event, have had."""

import json
from collections.abc import Mapping
from math import log
from typing import Any

from webie.text.counts import parse_count

_THREAD, _REPOST, _LIKE = 4, 2, 0.25  # against a reply
_REPOST_FIELDS = "repost_count reposts_count reposts retweet_count share_count 转发 转发数 转发量".split()


def post_heat(row: Mapping[Any, Any], stored_replies: int = 0) -> float:
    """From a row's `reply_count`, `like_count` and `extra`. A post that nobody has answered has 1."""
    replies = max(row["reply_count"] or 0, stored_replies)
    return 1 + replies + _REPOST * repost_count(row["extra"]) + _LIKE * max(row["like_count"] or 0, 0)


def repost_count(extra: str | None) -> int:
    """`Post` has no such field, so an import or a template leaves it in `extra`."""
    fields = {name.lower(): value for name, value in json.loads(extra).items()} if extra else {}
    return next((parse_count(str(fields[name])) or 0 for name in _REPOST_FIELDS if name in fields), 0)


def spread_heat(heat: float, threads: int, sites: int) -> int:
    """The summed heat of some posts, raised by the threads that they opened and the sites that they reached."""
    return round((heat + _THREAD * threads) * (1 + log(max(sites, 1))))
