"""A topic's inbox: what is new since the user last looked, by risk or heat, with copies folded and spam aside."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, get_args

from sqlalchemy import select, update

from webie.errors import InputError
from webie.opinion.index import Index
from webie.opinion.marks import Marks, marks_of
from webie.opinion.matching import Matches, match, searching
from webie.opinion.query import parse_query
from webie.opinion.ranking import hottest_ids
from webie.opinion.reposts.spread import originals_of
from webie.opinion.risk import Risk, risks_of
from webie.opinion.search import Hit, read_hits
from webie.opinion.subsets import among_ids, having, in_both
from webie.opinion.topics import Topic, list_topics, marked_posts
from webie.store import Store
from webie.store.queries import PostFilter
from webie.store.schema.topics import topics

Show = Literal["new", "all", "starred", "spam", "irrelevant"]
Sort = Literal["risk", "heat", "newest"]
MAX_RANKED = 10_000  # posts at a time, from the newest on
_RANKED_AGAIN = 2000  # where those that were read are shown too, and so a topic's whole history


@dataclass(frozen=True, slots=True)
class Item:
    """A post, which also stands for its copies."""

    hit: Hit
    risk: Risk
    marks: Marks
    copies: list[int]  # the ids of the others


@dataclass(frozen=True, slots=True)
class Inbox:
    """One page of an inbox."""

    total: int  # items on all pages
    spam: int  # posts that were set aside
    newest: int  # the last post stored, for `mark_seen`
    items: list[Item]
    unranked: int = 0  # older posts, which are on none of these pages
    next_skip: int = 0  # the `skip` that lists them


def inbox(
    store: Store,
    topic: Topic | str,
    where: PostFilter | None = None,
    *,
    within: Matches | None = None,
    show: Show = "new",
    sort: Sort = "risk",
    limit: int = 20,
    offset: int = 0,
    skip: int = 0,
) -> Inbox:
    """`new` is what was stored since `mark_seen` and is not marked as read. `within` narrows it, as by a search.

    Only so many of the newest posts are ranked at a time. `skip` passes over some, to reach the older ones.
    """
    if show not in get_args(Show) or sort not in get_args(Sort) or min(limit, offset, skip) < 0:
        raise InputError(f"An inbox cannot show '{show}' by '{sort}', with the limit {limit} and the offset {offset}.")
    topic = topic if isinstance(topic, Topic) else list_topics(store, [topic])[0]
    with searching(store) as index:
        connection, newest = index.connection, max((entry.last_post for entry in index.entries), default=0)
        shown, spam = inbox_posts(index, topic, where, within, show)
        size = min(max(_RANKED_AGAIN, limit), MAX_RANKED) if show == "all" else MAX_RANKED
        ids = shown.first_ids(skip + size)[skip:]
        originals = originals_of(connection, ids)
        ranks: dict[int, float] = {}
        if sort == "heat":
            ranks = {post: -rank for rank, post in enumerate(hottest_ids(index, among_ids(shown, ids), len(ids)))}
    risks = risks_of(store, topic, ids) if sort == "risk" else {}
    ranks |= {post: risk.score for post, risk in risks.items()}
    groups = defaultdict(list)
    for post in sorted(ids, key=lambda post: -ranks.get(post, 0)):  # of equals, the newest stays first
        groups[originals.get(post, post)].append(post)
    page = {first: copies for first, *copies in list(groups.values())[offset : offset + limit]}
    with store.reading() as connection:
        hits = read_hits(connection, list(page), parse_query(topic.query))
    risks, marks = risks or risks_of(store, topic, page), marks_of(store, page, topic)
    items = [Item(hit, risks[hit.id], marks[hit.id], page[hit.id]) for hit in hits]
    return Inbox(len(groups), spam, newest, items, max(len(shown) - skip - len(ids), 0), skip + len(ids))


def inbox_posts(
    index: Index, topic: Topic, where: PostFilter | None, within: Matches | None, show: Show
) -> tuple[Matches, int]:
    """The posts to show, and how many more are spam."""
    connection = index.connection
    if show == "irrelevant":
        found = match(index, parse_query(topic.query), topic.within(where), threads=True)
        found = among_ids(found, marked_posts(connection, show, topic.name))
    elif show == "new":
        seen = connection.execute(select(topics.c.seen_post).where(topics.c.name == topic.name)).scalar() or 0
        found = among_ids(
            topic.match(index, where, after=seen), marked_posts(connection, "read", after=seen), invert=True
        )
    else:
        found = topic.match(index, where)
    if within is not None:
        found = in_both(found, within)
    if show == "starred":
        found = among_ids(found, marked_posts(connection, show))
    spam = having(found, "spam", True)
    if show in ("new", "all"):
        return in_both(found, spam, invert=True), len(spam)
    return (spam if show == "spam" else found), 0


def preview(store: Store, topic: Topic, limit: int = 5) -> Inbox:
    """The newest posts that a topic would have. It need not be saved."""
    return inbox(store, topic, show="all", sort="newest", limit=limit)


def mark_seen(store: Store, name: str, newest: int) -> None:
    """Only posts after `newest`, which an `Inbox` gave, are new from now on. What arrived meanwhile stays new."""
    list_topics(store, [name])
    change = update(topics).where(topics.c.name == name, topics.c.seen_post < newest).values(seen_post=newest)
    store.write(lambda connection: connection.execute(change))
