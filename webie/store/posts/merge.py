"""What a new reading of a post changes in its row. A value that the page no longer shows is kept."""

import json
from dataclasses import dataclass

from webie.store.bulk import Row
from webie.store.posts.dedup import SPANS, alike, compatible_times, same_thread
from webie.store.posts.rows import COUNTS, hash_of, to_json
from webie.text.normalize import squash

_TIME = ("published", "utc_offset", "time_precision", "time_relative")
_DETAILS = ("board", "title", "author", "source", "post_id", "parent_id", "floor", "quoted", "images", "links", "extra")
_CORRECTED = ("author", "source", "post_id", "parent_id", "floor", "quoted", "extra")  # even to nothing
PLACE = ("url", "thread", "host_id", "thread_key", "page_key")
# A change to any of these is reported as an update; counts and places change all the time.
WORDING = frozenset({"text", "title", "board", "author", "published"})


@dataclass(slots=True)
class Change:
    """The new values for a stored post's row."""

    values: Row
    revised: bool = False  # an earlier text or title is replaced, and must be kept


def is_cut_short(post: Row, row: Row, number: int | None) -> bool:
    stored: str = _parts(row).get(number or 0) or row["text"]
    return len(post["text"]) < len(stored) and stored.startswith(post["text"])


def merge(post: Row, row: Row, number: int | None, *, doubtful: bool) -> Change:
    """`number` is the page's place in its thread. A doubtful reading only fills gaps and records clear edits."""
    article = post["kind"] == row["kind"] == "article"
    # An article's other channels and later pages only add to it.
    adds_only = doubtful or (article and post["url"] != row["url"] and not _is_first_page(post, row, number))
    values = {name: post[name] for name in _DETAILS if post[name] is not None and not (adds_only and row[name])}
    values |= {name: post[name] for name in COUNTS if post[name] is not None}
    if not (article and adds_only):
        values |= {name: post[name] for name in PLACE if post[name] is not None}
    if article and row["parts"]:  # each page has its own
        values = {name: value for name, value in values.items() if name not in ("images", "links")}
    if _has_better_time(post, row, adds_only):
        values |= {name: post[name] for name in _TIME}
    revised = bool(row["title"]) and values.get("title", row["title"]) != row["title"]
    if article:
        revised |= _join_article(post, row, number or 0, values, doubtful)
    elif _is_edit(post["text"], row["text"], doubtful):
        values["text"], revised = post["text"], True
    values["hash"] = hash_of(row | values)
    return Change({name: value for name, value in values.items() if value != row[name]}, revised)


def correct(post: Row, row: Row, number: int | None) -> Change:
    """For a page that a changed template has read again: the new reading replaces the old, and nothing is an edit."""
    values = merge(post, row, number, doubtful=False).values
    if post["kind"] != "article" or row["kind"] != "article":
        values |= {name: post[name] for name in ("kind", "text", "parts", *_CORRECTED, *_TIME)}
    elif _is_first_page(post, row, number):
        values |= {name: post[name] for name in (*_CORRECTED, *_TIME)}
    values["hash"] = hash_of(row | values)
    return Change({name: value for name, value in values.items() if value != row[name]})


def _is_edit(text: str, stored: str, doubtful: bool) -> bool:
    return bool(text) and squash(text) != squash(stored) and not (doubtful and alike(text, stored))


def _has_better_time(post: Row, row: Row, adds_only: bool) -> bool:
    if post["published"] is None or row["published"] is None:
        return post["published"] is not None
    ours, theirs = ((side["time_relative"], SPANS[side["time_precision"]]) for side in (post, row))
    if compatible_times(post, row):
        if ours == theirs:  # the zone may have been corrected
            return not post["time_relative"]
        return bool(ours[::-1] < theirs[::-1])
    return not (adds_only or post["time_relative"])


def _is_first_page(post: Row, row: Row, number: int | None) -> bool:
    return same_thread(post, row) and (number or 0) <= min(_parts(row))


def _parts(row: Row) -> dict[int, str]:
    """An article's text by page. The row keeps each page's number and length."""
    parts, start = {}, 0
    for number, length in json.loads(row["parts"]) if row["parts"] else [(0, len(row["text"]))]:
        parts[number] = row["text"][start : start + length]
        start += length + 1
    return parts


def parts_column(parts: dict[int, str]) -> str | None:
    return None if list(parts) == [0] else to_json([(number, len(text)) for number, text in parts.items()])


def _join_article(post: Row, row: Row, number: int, values: Row, doubtful: bool) -> bool:
    """Put one page's text in its place, and say whether that replaces earlier words."""
    parts, text = _parts(row), post["text"]
    if not text:
        return False
    if number in parts:
        own_channel = same_thread(post, row) or post["url"] == row["url"]
        revised = own_channel and _is_edit(text, parts[number], doubtful)
        if not revised:
            return False
    elif squash(text) in squash(row["text"]):  # shown again above a page of comments
        return False
    else:
        revised = False
        parts = {at: part for at, part in parts.items() if squash(part) not in squash(text)}
    parts = dict(sorted((parts | {number: text}).items()))
    values |= {"text": "\n".join(parts.values()), "parts": parts_column(parts)}
    if values["parts"]:
        for name in ("images", "links"):
            if joined := [url for side in (row, post) for url in json.loads(side[name] or "[]")]:
                values[name] = to_json(list(dict.fromkeys(joined)))
    return revised
