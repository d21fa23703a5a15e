"""The user's marks on posts: read, starred, not relevant to a topic, and spam. They outlast edits and recrawls."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, select, update

from webie.errors import InputError, LimitError
from webie.opinion.index import advance, take_turn
from webie.opinion.learning import Neighbours, terms_of_text
from webie.opinion.sentiment.features import own_text
from webie.opinion.topics import Topic, list_topics
from webie.store import Store
from webie.store.bulk import chunks, insert_rows, select_in
from webie.store.schema import posts, utc_now
from webie.store.schema.topics import marks

MAX_POSTS = 10_000  # marked in one call
_JUDGED_AGAIN = 3000  # the latest posts, among which a spam mark also applies to those like it
_TEXTS = select(posts.c.id, posts.c.kind, posts.c.title, posts.c.text)


@dataclass(frozen=True, slots=True)
class Marks:
    """What the user has said of one post."""

    read: bool = False
    starred: bool = False
    irrelevant: bool = False
    spam: bool | None = None  # None leaves it to the model


def set_marks(
    store: Store,
    ids: Collection[int],
    topic: Topic | str | None = None,
    *,
    read: bool | None = None,
    starred: bool | None = None,
    irrelevant: bool | None = None,
    spam: bool | None = None,
) -> None:
    """Mark all of these posts or none. A mark that is not given stays as it is; `irrelevant` is for one `topic`."""
    if len(ids) > MAX_POSTS:
        raise LimitError(f"At most {MAX_POSTS:,} posts can be marked at a time.", field="ids")
    name = _name_of(topic)
    if irrelevant is not None:
        if not name:
            raise InputError("Say which topic the posts are not relevant to.", field="topic")
        list_topics(store, [name])
    with store.reading() as connection:
        found = select_in(connection, select(posts.c.id), posts.c.id, [post for post in ids if 0 < post < 2**63])
        if unknown := set(ids).difference(post for (post,) in found):
            raise InputError(f"No stored post has the id {min(unknown)}, so none was marked.", field="ids")
        alike = [] if spam is None else _recent_alike(connection, ids)
    given = {("read", ""): read, ("starred", ""): starred, ("irrelevant", name): irrelevant, ("spam", ""): spam}
    rows = [
        {"post": post, "mark": mark, "topic": scope, "value": value, "marked_at": utc_now()}
        for post in sorted(set(ids))
        for (mark, scope), value in given.items()
        if value is not None
    ]

    def work(connection: Connection) -> None:
        if spam is not None:  # the index holds the flag, so these posts must pass through it again
            take_turn(connection)
            advance(connection)
            for changed, values in ((alike, {}), (ids, {"spam": spam})):
                for some in chunks(sorted(changed)):
                    connection.execute(update(posts).where(posts.c.id.in_(some)).values(analysed=False, **values))
        insert_rows(connection, marks, rows, update=("value", "marked_at"))

    store.write(work)


def _recent_alike(connection: Connection, ids: Collection[int]) -> list[int]:
    marked = Neighbours(terms_of_text(own_text(row._mapping)) for row in select_in(connection, _TEXTS, posts.c.id, ids))
    recent = connection.execute(_TEXTS.order_by(posts.c.id.desc()).limit(_JUDGED_AGAIN)).mappings()
    return [row["id"] for row in recent if marked.likeness(terms_of_text(own_text(row)))]


def marks_of(store: Store, ids: Collection[int], topic: Topic | str | None = None) -> dict[int, Marks]:
    """The marks of each of these posts."""
    query = select(marks.c.post, marks.c.mark, marks.c.value).where(marks.c.topic.in_(["", _name_of(topic)]))
    found: dict[int, dict[str, bool]] = defaultdict(dict)
    with store.reading() as connection:
        for post, mark, value in select_in(connection, query, marks.c.post, ids):
            found[post][mark] = value
    return {post: Marks(**found[post]) for post in ids}


def _name_of(topic: Topic | str | None) -> str:
    return topic.name if isinstance(topic, Topic) else topic or ""
