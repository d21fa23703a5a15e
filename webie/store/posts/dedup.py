"""Dedup: which stored row, if any, each post of a page is."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from datetime import timedelta

from webie.store.bulk import Row
from webie.text.normalize import squash

SPANS: dict[str | None, timedelta] = {
    "second": timedelta(seconds=1),
    "minute": timedelta(minutes=1),
    None: timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "month": timedelta(days=31),
    "year": timedelta(days=366),
}
_CLOCK_SKEW = timedelta(minutes=2)
_STOCK_REPLY = 12  # characters; people repeat a shorter text word for word
_ALIKE = 0.8
CROWD = 50  # rows; past this, a shared author, title or thread no longer singles any out
_PREFIXED_NUMBER = re.compile(r"[A-Za-z]+[-_]?(\d+)")


def overlap(first: str, second: str) -> float:
    """How much of the shorter text is in the longer one."""
    ours, theirs = (
        {text[at : at + 4] for at in range(len(text) - 3)} or {text} for text in map(squash, (first, second))
    )
    return len(ours & theirs) / min(len(ours), len(theirs))


def alike(first: str, second: str) -> bool:
    return overlap(first, second) >= _ALIKE


def compatible_times(first: Row, second: Row) -> bool:
    """Whether two readings can be of one moment, given how exact each is."""
    if first["published"] is None or second["published"] is None:
        return True
    spans = SPANS[first["time_precision"]], SPANS[second["time_precision"]]
    if first["time_relative"] or second["time_relative"]:
        return bool(abs(first["published"] - second["published"]) <= spans[0] + spans[1] + _CLOCK_SKEW)
    ours, theirs = first["published"], second["published"]
    # Wall times too, since the site's zone may have been corrected.
    return any(
        start < other + spans[1] and other < start + spans[0]
        for start, other in ((ours, theirs), (ours.replace(tzinfo=None), theirs.replace(tzinfo=None)))
    )


def bare_id(row: Row) -> str | None:
    """`post_12` from one reader and `12` from another are one id."""
    found = row["post_id"] and _PREFIXED_NUMBER.fullmatch(row["post_id"])
    return found[1] if found else row["post_id"]


def _opens(row: Row) -> bool:
    return bool(row["kind"] != "reply")


def same_thread(post: Row, row: Row) -> bool:
    return bool(post["thread_key"] == row["thread_key"] and post["host_id"] == row["host_id"])


def _same_page(post: Row, row: Row) -> bool:
    return bool(post["url"] and post["url"] == row["url"]) or (
        post["page_key"] == row["page_key"] and same_thread(post, row)
    )


def ids_differ(post: Row, row: Row) -> bool:
    """An article has an id of its own in each channel; a topic or a reply has only one, and so has a file."""
    if (post["url"] or "").startswith("file:") and not same_thread(post, row):
        return bool(post["text"] != row["text"])  # a copy is the same document, and a second draft is not
    return bool(post["post_id"] and row["post_id"]) and post["kind"] != "article" and bare_id(post) != bare_id(row)


def _by_id(post: Row, row: Row) -> bool:
    if not post["post_id"] or bare_id(post) != bare_id(row):
        return False
    # A blog numbers its entries and its comments apart.
    return _opens(post) == _opens(row) or (post["author"] == row["author"] and post["published"] == row["published"])


def _by_text(post: Row, row: Row) -> bool:
    if squash(post["text"]) != squash(row["text"]) or not compatible_times(post, row):
        return False
    if post["author"] and row["author"] and post["author"] != row["author"]:
        return False
    if _same_page(post, row) or (not (post["url"] or row["url"]) and same_thread(post, row)):
        return True
    if not post["text"] and post["images"] != row["images"]:
        return False
    dated = post["published"] is not None and row["published"] is not None
    if same_thread(post, row):
        # Deletions only move a post up, so a short one on a later floor was written again.
        is_later = bool(post["floor"] and row["floor"]) and post["floor"] > row["floor"]
        return len(post["text"]) > _STOCK_REPLY or (dated and post["author"] == row["author"] and not is_later)
    return len(post["text"]) > _STOCK_REPLY or dated


def _by_text_in_place(post: Row, row: Row) -> bool:
    return _same_page(post, row) and _by_text(post, row)


def _by_opening(post: Row, row: Row) -> bool:
    """A thread has one topic, and an article's pages are one article."""
    if not (_opens(post) and _opens(row)):
        return False
    if not same_thread(post, row):
        return post["kind"] == "article" and (_same_page(post, row) or _in_two_channels(post, row))
    if post["kind"] == "article" and (post["title"] == row["title"] or post["page_key"] != row["page_key"]):
        return True
    return alike(post["text"], row["text"]) or (post["published"] is not None and _by_edit(post, row))


def _in_two_channels(post: Row, row: Row) -> bool:
    """For articles with one author, time and title. Different pages of one have no words to share."""
    if post["text"] and alike(post["text"], row["text"]):
        return True
    numbers = [{max(number, 1) for number, _ in json.loads(side["parts"] or "[[0, 0]]")} for side in (post, row)]
    return post["published"] is not None and numbers[0].isdisjoint(numbers[1])


def _by_edit(post: Row, row: Row) -> bool:
    if post["author"] != row["author"] or not _same_page(post, row) or not compatible_times(post, row):
        return False
    # With no exact time to go by, a different text may as well be a different post.
    exact = all(side["time_precision"] in ("second", "minute") and side["published"] for side in (post, row))
    return exact or _opens(post) or overlap(post["text"], row["text"]) >= 0.5


def _at_one_time(post: Row, row: Row) -> bool:
    return post["published"] is not None and post["published"] == row["published"]


def _by_edit_and_move(post: Row, row: Row) -> bool:
    """For a page that has lost a post, and so takes one over from the next. That may have been edited as well."""
    is_alike = len(row["text"]) > _STOCK_REPLY and alike(post["text"], row["text"])
    return is_alike and _at_one_time(post, row) and same_thread(post, row) and post["author"] == row["author"]


def _by_renaming(post: Row, row: Row) -> bool:
    """An account that is renamed or closed leaves its posts in place, under another name."""
    return _at_one_time(post, row) and len(post["text"]) > _STOCK_REPLY and post["text"] == row["text"]


def _by_other_reader(post: Row, row: Row) -> bool:
    """Read with a template and without: the thread may be named otherwise, and the text differ at its edges."""
    if same_thread(post, row):
        return _same_page(post, row) and compatible_times(post, row) and _lost_author(post, row)
    return post["published"] is not None and len(post["text"]) > _STOCK_REPLY and alike(post["text"], row["text"])


def _lost_author(post: Row, row: Row) -> bool:
    return (
        not (post["author"] and row["author"]) and len(post["text"]) > _STOCK_REPLY and alike(post["text"], row["text"])
    )


def _by_words(post: Row, row: Row) -> bool:
    """The text alone, for a row whose other fields may have been read wrongly."""
    is_telling = len(post["text"]) > _STOCK_REPLY or _same_page(post, row)
    return bool(post["text"]) and is_telling and squash(post["text"]) == squash(row["text"])


def _by_any_field(post: Row, row: Row) -> bool:
    """Likewise, where the text is one of those. A post that shares nothing with a row is another post."""
    agrees = any(post[name] is not None and post[name] == row[name] for name in ("post_id", "published"))
    is_like = (_opens(post) and _opens(row)) or alike(post["text"], row["text"])
    return _same_page(post, row) and (agrees or is_like or (post["author"], post["floor"]) == _named_floor(row))


def _named_floor(row: Row) -> tuple[str, int | None] | None:
    return (row["author"], row["floor"]) if row["author"] else None


def is_named(post: Row) -> bool:
    """Posts with neither author nor title share their hash with too many others to be found by it."""
    return bool(post["author"] or post["title"])


class Candidates:
    """The rows that a batch's posts may be, findable in the ways that the rules need."""

    def __init__(self) -> None:
        self._rows: dict[Hashable, list[Row]] = defaultdict(list)
        self._sorted: Counter[Hashable] = Counter()  # how many rows of each crowd are filed by their text

    def add(self, row: Row) -> None:
        rows, thread = self._rows, (row["host_id"], row["thread_key"])
        rows[row["hash"]].append(row)
        rows[thread, "all"].append(row)
        rows[thread, row["page_key"]].append(row)
        rows[thread, "by", row["author"]].append(row)
        if row["post_id"]:
            rows[thread, "id", row["post_id"]].append(row)
        if row["kind"] != "reply":
            rows[thread].append(row)

    def on_page(self, host_id: int, thread_key: int, page_key: int) -> list[Row]:
        return self._rows.get(((host_id, thread_key), page_key), [])

    def opening(self, post: Row) -> Row | None:
        return next(iter(self._rows.get((post["host_id"], post["thread_key"]), ())), None)

    def pair(self, posts: list[Row]) -> list[Row | None]:
        """For each post its row, one to one. Surer rules go first, over all the posts."""
        paired: list[Row | None] = [None] * len(posts)
        taken: set[int] = set()
        waiting = [(at, post, rows) for at, post in enumerate(posts) if (rows := self._near(post))]
        for rule in (_by_id, _by_text, _by_opening, _by_edit, _by_other_reader, _by_edit_and_move, _by_renaming):
            if rule in (_by_edit_and_move, _by_renaming) and not (lost := self._lost(posts, taken)):
                break
            if rule is _by_renaming:
                waiting = [(at, post, [lost]) for at, post in enumerate(posts) if paired[at] is None]
            for at, post, groups in waiting:
                fits = _by_text_in_place if rule is _by_id and not post["post_id"] else rule
                free = (row for rows in groups for row in rows if id(row) not in taken and not ids_differ(post, row))
                if row := next((row for row in free if fits(post, row)), None):
                    paired[at] = row
                    taken.add(id(row))
            waiting = [entry for entry in waiting if paired[entry[0]] is None]
        return paired

    def _lost(self, posts: list[Row], taken: set[int]) -> list[Row]:
        """The rows that were on these posts' page, and are paired with none."""
        before = self.on_page(posts[0]["host_id"], posts[0]["thread_key"], posts[0]["page_key"]) if posts else []
        return [row for row in before if id(row) not in taken]

    def pair_reread(self, posts: list[Row], *, corrects: bool) -> list[Row | None]:
        """As `pair`, for a page that is read in another way than before. Any field of a row may be wrong."""
        thread = posts[0]["host_id"], posts[0]["thread_key"]
        paired: list[Row | None] = [None] * len(posts)
        taken: set[int] = set()
        for rule in (_by_text_in_place, _by_words, None, _by_any_field) if corrects else (None, _by_words):
            waiting = [at for at, row in enumerate(paired) if row is None]
            usual = self.pair([posts[at] for at in waiting]) if rule is None else []
            for number, at in enumerate(waiting):
                post = posts[at]
                near = self.on_page(*thread, post["page_key"]) + self._with_text((thread, "all"), post["text"])
                fitting = (row for row in near if rule(post, row)) if rule else filter(None, [usual[number]])
                paired[at] = next((row for row in fitting if id(row) not in taken), None)
                taken.add(id(paired[at]))
        return paired

    def _near(self, post: Row) -> list[list[Row]]:
        thread, author = (post["host_id"], post["thread_key"]), post["author"]
        if (thread, "all") not in self._rows and post["hash"] not in self._rows:
            return []
        keys = (
            (thread, "id", post["post_id"]),
            None if post["kind"] == "reply" else thread,
            post["hash"] if is_named(post) else None,
            (thread, "by", author),
            (thread, "by", None) if author else (thread, post["page_key"]),
        )
        near = [(key, rows) for key in keys if (rows := self._rows.get(key))]
        groups = [rows if len(rows) <= CROWD else self._with_text(key, post["text"]) for key, rows in near]
        if any(len(rows) > CROWD for _, rows in near):
            groups.append(self.on_page(*thread, post["page_key"]))
        return groups

    def _with_text(self, crowd: Hashable, text: str) -> list[Row]:
        rows = self._rows[crowd]
        for row in rows[self._sorted[crowd] :]:
            self._rows[crowd, "text", squash(row["text"])].append(row)
        self._sorted[crowd] = len(rows)
        return self._rows.get((crowd, "text", squash(text)), [])[:CROWD]
