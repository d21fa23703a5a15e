"""One row of another tool's table as a post."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, cast, get_args

from webie.errors import InputError
from webie.ingest.dates import DateReader
from webie.model import Post, PostKind, Precision
from webie.page import clean_text
from webie.sheets import Row
from webie.store.posts.rows import COUNTS
from webie.text.counts import parse_count
from webie.text.wordlists import load_words

_WORDS = load_words("webie.ingest", "columns.toml")
COLUMNS: dict[str, list[str]] = _WORDS["columns"]
_KINDS: dict[str, PostKind] = {word: kind for kind, words in _WORDS["kinds"].items() for word in words}
_EMPTY = frozenset(["", *_WORDS["cells"]["empty"]])
_TOTALS = frozenset(_WORDS["cells"]["totals"])
_TEXTS = ("site", "board", "title", "author", "source", "quoted")
_IDS = ("thread", "post_id", "parent_id")
_ID_COLUMNS = {"note_id": "thread", "comment_id": "post_id"}  # these columns also tell a row's kind
_NUMBERED = frozenset([*_ID_COLUMNS, *_IDS, "floor", *COUNTS])
_PRECISIONS = get_args(Precision)
_SPARE = {"url": "video_url", "text": "desc"}  # an app's post is read from these, where it lacks the usual column
_PLATFORM_ID = re.compile(r"\d{10,}")  # a shorter `id` may only number the file's rows
_PLACING = ("url", "published", "date", "post_id")
_HISTORY = ("first_seen", "last_seen", "gone_at")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,18}|\d(?:\.\d+)?E\+?[01]?\d", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?://)?([\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?].*)?)")
_CLOCK = re.compile(r"\D{0,3}\d\d?[:：]\d\d")
_PROSE = re.compile(
    r"(?!https?:|[\[{])(?=.{8})(?:.*[，。！？；]|.*[a-z][,.!?] \w|[\u3400-\u9fff ]{30}|(?:\S+ ){8})", re.DOTALL
)
_PROSE_SHARE = 0.3
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_DERIVED = ("sentiment", "event", "story", "spam", "risk")


@dataclass(slots=True)
class Entry:
    """A row as a post, with what else the row says."""

    post: Post
    has_kind: bool
    history: dict[str, datetime]  # when it was seen, if the file says
    is_exported: bool  # by webie, so that the row is known to be a post of its own
    is_app_post: bool = False  # a note or a video, or a comment on one, joined by that one's id
    day_first: datetime | None = None  # its time if the day comes first, where that is another time


def check_text_column(rows: list[Row]) -> None:
    """Refuse a file whose text is in a column of an unknown name. A list of headlines has none, and passes."""
    if not rows or any("text" in row.cells for row in rows):
        return
    prose = Counter(name for row in rows for name, cell in row.extra.items() if _PROSE.match(cell))
    for name, count in prose.most_common(1):
        if count > _PROSE_SHARE * len(rows):
            raise InputError(
                f"{rows[0].place}: no column of text is known, though '{name[:40]}' holds sentences. "
                "Name that one text or 正文, or add an empty column of that name to import headlines alone."
            )
    if "title" not in rows[0].cells:
        raise InputError(f"{rows[0].place}: there is no column of text. Name one text, content, 正文 or 内容.")


class RowReader:
    """Reads the rows of one file."""

    def __init__(self, fetched_at: datetime | None) -> None:
        self.dates = DateReader()
        self._fetched_at = fetched_at

    def read(self, row: Row) -> Entry | None:
        """None for a row of totals. Raises InputError with the cause."""
        cells = {name: text for name, cell in row.cells.items() if (text := cell.strip())}
        is_exported = "first_seen" in cells and "precision" in row.cells
        if not is_exported and _is_totals(cells):
            return None
        if "note_id" in cells:
            cells = {name: row.extra[spare].strip() for name, spare in _SPARE.items() if spare in row.extra} | cells
        elif not is_exported and "url" not in cells and (own_id := _platform_id(row)):
            cells.setdefault("post_id", own_id)
        post = Post(kind="article", text=clean_text(cells.get("text", "")), extra=_extra(row, cells, is_exported))
        for name in _TEXTS:
            if name in cells:
                setattr(post, name, clean_text(cells[name]) or None)
        post.site = post.site and post.site[:255]
        filled = {name: text for name, text in cells.items() if len(text) > 4 or text.lower() not in _EMPTY}
        if not filled.keys().isdisjoint(_NUMBERED):
            _fill_numbers(post, filled)
        post.url = cells.get("url") if is_exported else _url(filled.get("url", ""))
        if "images" in filled or "links" in filled:
            post.images, post.links = _urls(filled.get("images", "")), _urls(filled.get("links", ""))
        is_placed = is_exported or "comment_id" in filled or not cells.keys().isdisjoint(_PLACING)
        is_headline = post.title and (is_placed or "text" not in row.cells)
        if not (post.text or is_headline or post.images or post.quoted or is_exported):
            raise InputError("it has no text, so it does not look like a post.")
        entry = Entry(post, _fill_kind(post, cells), {}, is_exported, "note_id" in cells)
        self._fill_times(entry, filled)
        return entry

    def _fill_times(self, entry: Entry, cells: dict[str, str]) -> None:
        for name in _HISTORY:
            if name in cells:
                one, other = self.dates.read(cells[name], None)
                entry.history |= {name: one.time} if one == other else {}
        post, text, date = entry.post, cells.get("published", ""), cells.get("date")
        if date and (not text or _CLOCK.match(text)):
            text = f"{date.removesuffix('T00:00:00')} {text}".strip()
        elif date:
            post.extra["date"] = date
        if not text:
            return
        dated, other = self.dates.read(text, entry.history.get("last_seen") or self._fetched_at)
        entry.day_first = other.time if other != dated else None
        post.published, post.precision, post.relative = dated.time, dated.precision, dated.relative
        if (precision := cells.get("precision", "").lower()) in _PRECISIONS:
            post.precision = cast(Precision, precision)
            post.relative = cells.get("relative", "").lower() in ("true", "1")


def _platform_id(row: Row) -> str | None:
    ids = (row.extra.get(name, "").strip() for name in ("id", "mid", "_id"))
    return next(filter(_PLATFORM_ID.fullmatch, ids), None)


def _is_totals(cells: dict[str, str]) -> bool:
    """The word for it comes first, in whichever column, and no other cell gives an address, a time or an id."""
    name, text = next(iter(cells.items()), ("", ""))
    return text.lower().rstrip(":：") in _TOTALS and (cells.keys() - {name}).isdisjoint(_PLACING)


def _fill_kind(post: Post, cells: dict[str, str]) -> bool:
    if kind := _KINDS.get(cells.get("kind", "").lower()):
        post.kind = kind
        return True
    if "kind" in cells:
        post.extra["kind"] = _storable(cells["kind"])
    if "note_id" in cells:
        post.kind = "reply" if "comment_id" in cells else "topic"
    elif post.floor is not None or post.parent_id:
        post.kind = "reply" if post.parent_id or (post.floor or 0) > 1 else "topic"
    return post.kind != "article"


def _fill_numbers(post: Post, cells: dict[str, str]) -> None:
    for name, field in _ID_COLUMNS.items():
        if name in cells:
            post.extra |= {field: _storable(cells[field])} if field in cells else {}
            cells[field] = cells[name]
    for name in _IDS:
        if text := cells.get(name):
            if _ROUNDED.fullmatch(text):
                raise InputError(f"a spreadsheet has rounded the {name} to {text}. Save that column as text.")
            setattr(post, name, _storable(text.removesuffix(".0") if text[:-2].isdecimal() else text))
    if post.parent_id in ("0", post.post_id):
        post.parent_id = None
    for name in ("floor", *COUNTS):
        if text := cells.get(name):
            count = _count(text)
            setattr(post, name, count)
            if count is None:
                post.extra[name] = _storable(text)


def _count(text: str) -> int | None:
    if _NUMBER.fullmatch(text):
        return int(Decimal(text))
    return None if text.startswith("#") and text.endswith(("!", "?")) else parse_count(text)  # #DIV/0! is no zero


def _url(text: str) -> str | None:
    if not text or text[:8].lower().startswith(("http://", "https://")):
        return _storable(text) or None
    if bare := _BARE_HOST.fullmatch(text):
        return f"http://{_storable(bare[1])}"
    raise InputError(f"'{text[:60]}' is not a web address. It must start with http:// or https://, or be empty.")


def _json(text: str) -> Any:
    try:
        return json.loads(text) if text[:1] in ("[", "{") else None
    except (ValueError, RecursionError):
        return None


def _urls(text: str) -> list[str]:
    if text in ("", "[]"):
        return []
    listed = _json(text)
    parts = map(str, listed) if isinstance(listed, list) else re.split(r"[\s,;|，；'\[\]]+(?=http|$)|\s+", text)
    return [_storable(part) for part in parts if part]


def _extra(row: Row, cells: dict[str, str], is_exported: bool) -> dict[str, str]:
    if not row.extra and "extra" not in cells:
        return {}
    extra = {name: cell.strip() for name, cell in row.extra.items() if cell.strip()}
    if is_exported:  # worked out again from the text
        extra = {name: text for name, text in extra.items() if name not in _DERIVED}
    if (text := cells.get("extra", "{}")) != "{}":
        own = _json(text)
        extra |= own if isinstance(own, dict) else {"extra": text}
    return {_storable(name): _storable(str(value)) for name, value in extra.items()}


def _storable(text: str) -> str:
    return text if text.isprintable() else _UNSTORABLE.sub("", text)
