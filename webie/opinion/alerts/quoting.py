"""Choosing the posts that an alert's message quotes."""

from collections import Counter

from sqlalchemy import Connection, select

from webie.opinion.alerts.records import Alert
from webie.opinion.heat import post_heat
from webie.opinion.learning import terms_of_text
from webie.opinion.query import any_of, parse_query
from webie.opinion.search import Hit, read_hits
from webie.opinion.sentiment.features import own_text
from webie.store.schema import posts
from webie.store.schema.topics import topics

_QUOTED = 5  # posts a message
_FEWEST_TERMS, _ENOUGH_TERMS = 2, 8  # a post with fewer tells nothing, and one with more tells no more


def quotations(connection: Connection, alert: Alert) -> tuple[list[Hit], str | None]:
    """The posts that tell most, and the title of the thread that a spike or a negative turn mostly comes from."""
    if alert.hours is None:
        return read_hits(connection, alert.ids[:_QUOTED], any_of(alert.words)), None
    rows = connection.execute(select(posts).where(posts.c.id.in_(alert.ids))).mappings().all()
    threads = Counter((row["host_id"], row["thread_key"]) for row in rows)
    told = {terms: row for row in rows if (terms := tuple(terms_of_text(own_text(row))))}  # one of each wording

    def rank(terms: tuple[str, ...]) -> tuple[float, ...]:
        row = told[terms]
        return min(len(terms), _ENOUGH_TERMS), threads[row["host_id"], row["thread_key"]], post_heat(row)

    telling = [terms for terms in told if len(terms) >= _FEWEST_TERMS] or told
    ids = [told[terms]["id"] for terms in sorted(telling, key=rank, reverse=True)[:_QUOTED]]
    query = connection.execute(select(topics.c.query).where(topics.c.name == alert.topic)).scalar()
    main = [thread for thread, count in threads.most_common(1) if count > 1]
    return read_hits(connection, ids, parse_query(query or "")), _title(connection, *main[0]) if main else None


def _title(connection: Connection, host: int, thread: int) -> str:
    query = select(posts.c.title, posts.c.text).where(posts.c.host_id == host, posts.c.thread_key == thread)
    opening = connection.execute(query.order_by(posts.c.kind == "reply", posts.c.id).limit(1)).one()
    return str(opening.title or opening.text[:80])
