"""The `sentiment` and `spam` columns of the store: the models' labels, and the user's, which always win."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

from sqlalchemy import Connection, delete, select, update

from webie.errors import InputError
from webie.opinion.index import advance, take_turn
from webie.opinion.learning import Neighbours, marked_texts
from webie.opinion.sentiment import score_texts
from webie.opinion.sentiment.examples import Example, parse_label
from webie.opinion.sentiment.features import normalize_each, own_text
from webie.opinion.sentiment.model import current_model
from webie.opinion.spam import flag_spam, save_unanswered, text_points
from webie.store import Store
from webie.store.bulk import Row, chunks, insert_rows
from webie.store.schema import posts, utc_now
from webie.store.schema.opinion import sentiment_corrections as corrections
from webie.store.schema.topics import marks, risks, unanswered_posts

Verdict = tuple[str | None, float | None, float]  # of a text: its sentiment, that score, and its points as spam

_LABELS = ("sentiment", "sentiment_score", "spam")
_SCORES = {"negative": -1, "neutral": 0, "positive": 1}


def label_rows(connection: Connection, rows: Sequence[Row], verdicts: Sequence[Verdict] | None = None) -> None:
    """Set the sentiment and the spam flag of these rows of `posts`, given in order of id."""
    verdicts = verdicts or read_judge(connection)(list(map(own_text, rows)))
    in_range = corrections.c.post.between(rows[0]["id"], rows[-1]["id"])
    corrected = dict(connection.execute(select(corrections.c.post, corrections.c.label).where(in_range)).all())
    for row, (label, score, _) in zip(rows, verdicts, strict=True):
        if chosen := corrected.get(row["id"]):
            label, score = chosen, _SCORES[chosen]
        row["sentiment"], row["sentiment_score"] = label, score
    flag_spam(connection, rows, (points for _, _, points in verdicts))


def read_judge(connection: Connection) -> Callable[[Sequence[str]], list[Verdict]]:
    """A function of texts alone, which a worker can run."""
    return partial(_judge, marked_texts(connection, "spam"), marked_texts(connection, "spam", value=False))


def _judge(spam: Neighbours, not_spam: Neighbours, texts: Sequence[str]) -> list[Verdict]:
    normalized = normalize_each(texts)
    return [
        (label, score and round(score, 2), text_points(text, spam, not_spam))
        for (label, score), text in zip(score_texts(texts, normalized, current_model()), normalized, strict=True)
    ]


def save_labels(connection: Connection, rows: Sequence[Row]) -> None:
    """Store what `label_rows` set, and mark the rows as analysed."""
    if connection.dialect.name == "sqlite":
        statement = "UPDATE posts SET sentiment = ?, sentiment_score = ?, spam = ?, analysed = 1 WHERE id = ?"
        for some in chunks(rows):
            connection.exec_driver_sql(statement, list(map(itemgetter(*_LABELS, "id"), some)))
    else:  # each row would be a trip to the server
        alike = defaultdict(list)
        for row in rows:
            alike[itemgetter(*_LABELS)(row)].append(row["id"])
        for labels, ids in alike.items():
            change = update(posts).values(dict(zip(_LABELS, labels, strict=True), analysed=True))
            for some in chunks(ids):
                connection.execute(change.where(posts.c.id.in_(some)))
    save_unanswered(connection, rows)


def correct(store: Store, ids: Sequence[int], label: str | None) -> None:
    """Give stored posts a label that no recrawl and no model changes. None takes their corrections back."""
    chosen = None if label is None else parse_label(label)
    values = {"sentiment": chosen, "sentiment_score": chosen and _SCORES[chosen], "analysed": False}

    def work(connection: Connection) -> None:
        take_turn(connection)
        advance(connection)
        for post in sorted(set(ids)):
            change = update(posts).where(posts.c.id == post).values(values)
            if not 0 < post < 2**63 or not connection.execute(change).rowcount:
                raise InputError(f"No stored post has the id {post}, so none was changed. `webie search` shows ids.")
            connection.execute(delete(corrections).where(corrections.c.post == post))
            if chosen:
                insert_rows(connection, corrections, [{"post": post, "label": chosen, "corrected_at": utc_now()}])

    store.write(work)


def drop_stray_corrections(connection: Connection) -> None:
    """The corrections, marks and risks of deleted posts: SQLite gives the highest ids out again."""
    for table in (corrections, marks, risks, unanswered_posts):
        connection.execute(delete(table).where(table.c.post.not_in(select(posts.c.id))))


def corrected_examples(store: Store) -> list[Example]:
    query = select(posts.c.kind, posts.c.title, posts.c.text, corrections.c.label).join_from(
        corrections, posts, corrections.c.post == posts.c.id
    )
    with store.reading() as connection:
        return [Example(own_text(row), row["label"], "corrections") for row in connection.execute(query).mappings()]
