"""A post as a row of the `posts` table, and back."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta, timezone
from operator import attrgetter
from typing import Any

from webie.model import Post
from webie.store.bulk import Row
from webie.store.posts.identity import post_hash

_SHORT = 4000  # characters of a title, name or URL; MySQL's TEXT takes them at four bytes each
_MINUTE = timedelta(minutes=1)
_PLAIN = "kind site url board title author text source thread post_id parent_id floor quoted".split()
_texts_of = attrgetter(*(name for name in _PLAIN if name != "floor"))
COUNTS = ("reply_count", "view_count", "like_count")


def row_of(post: Post) -> Row:
    """The columns that come from the post itself."""
    if _is_broken(post):
        post = _mended(post)
    published = post.published
    offset = published.utcoffset() if published else None
    return {
        "kind": post.kind,
        "url": post.url and post.url[:_SHORT],
        "board": post.board and post.board[:_SHORT],
        "title": post.title and post.title[:_SHORT],
        "author": post.author and post.author[:_SHORT],
        "published": published,
        "utc_offset": None if offset is None else offset // _MINUTE,
        "time_precision": post.precision,
        "time_relative": int(post.relative),
        "text": post.text,
        "source": post.source and post.source[:_SHORT],
        "thread": post.thread and post.thread[:_SHORT],
        "post_id": post.post_id and post.post_id[:_SHORT],
        "parent_id": post.parent_id and post.parent_id[:_SHORT],
        "floor": post.floor and _fitting(post.floor),
        "reply_count": post.reply_count and _fitting(post.reply_count),
        "view_count": post.view_count and _fitting(post.view_count),
        "like_count": post.like_count and _fitting(post.like_count),
        "quoted": post.quoted,
        "images": to_json(post.images) if post.images else None,
        "links": to_json(post.links) if post.links else None,
        "extra": to_json(post.extra) if post.extra else None,
        "hash": post_hash(post.author, None if post.relative else published, post.precision, post.title),
    }


def hash_of(row: Row) -> bytes:
    time = None if row["time_relative"] else row["published"]
    return post_hash(row["author"], time, row["time_precision"], row["title"])


def _is_broken(post: Post) -> bool:
    """JSON can hold half of a surrogate pair, which neither driver can send."""
    extra = to_json(post.extra) if post.extra else ""
    try:
        "".join([*filter(None, _texts_of(post)), *post.images, *post.links, extra]).encode()
    except UnicodeEncodeError:
        return True
    return False


def _mended(post: Post) -> Post:
    texts = {name: getattr(post, name) for name in _PLAIN if isinstance(getattr(post, name), str)}
    mended: dict[str, Any] = {name: text.encode(errors="replace").decode() for name, text in texts.items()}
    for name in ("images", "links", "extra"):
        mended[name] = json.loads(to_json(getattr(post, name)).encode(errors="replace"))
    return replace(post, **mended)


def _fitting(count: int) -> int | None:
    return count if abs(count) < 2**63 else None


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def in_site_zone(row: Mapping[Any, Any]) -> Row:
    """A stored row with its time as the site showed it."""
    shown = dict(row)
    if shown["published"]:
        shown["published"] = shown["published"].astimezone(timezone(_MINUTE * (shown["utc_offset"] or 0)))
    return shown


def post_of(row: Mapping[Any, Any]) -> Post:
    """The post in a whole row of `posts`."""
    return Post(
        **{name: row[name] for name in (*_PLAIN, *COUNTS)},
        published=in_site_zone(row)["published"],
        precision=row["time_precision"],
        relative=bool(row["time_relative"]),
        images=json.loads(row["images"] or "[]"),
        links=json.loads(row["links"] or "[]"),
        extra=json.loads(row["extra"] or "{}"),
    )
