"""Stored posts as a pandas frame."""

from contextlib import nullcontext

from webie.config import default_zone
from webie.errors import InputError, needs_extra
from webie.opinion.export.rows import select_rows
from webie.store import Store, open_store
from webie.store.export import POST_COLUMNS, TIME_COLUMNS, post_record
from webie.store.posts.rows import COUNTS
from webie.store.queries import PostFilter

with needs_extra("pandas", "`posts_frame`"):
    import pandas as pd


def posts_frame(
    store: Store | str | None = None,
    query: str = "",
    where: PostFilter | None = None,
    *,
    threads: bool = False,
    topic: str | None = None,
) -> pd.DataFrame:
    """The matching posts under the columns of an export, indexed by their ids. By default, of the user's store.

    With that store, the query may come first: `posts_frame("地铁")`.
    A column has one zone, so times are in the user's; `utc_offset` gives the site's, in minutes.
    """
    if isinstance(store, str):
        if query or "://" in store:
            raise InputError("Write posts_frame(QUERY, where=FILTER), or posts_frame(open_store(URL), QUERY, FILTER).")
        return posts_frame(None, store, where, threads=threads, topic=topic)
    with nullcontext(store) if store else open_store() as opened:
        rows, added = select_rows(opened, query, where, threads=threads, topic=topic)
        added = ["id", "utc_offset", "sentiment_score", *added]
        records = (post_record(row) | {name: row[name] for name in (*TIME_COLUMNS, *added)} for row in rows)
        frame = pd.DataFrame(records, columns=[*POST_COLUMNS, *added], dtype=object)
    for name in TIME_COLUMNS:
        frame[name] = pd.to_datetime(frame[name], utc=True).dt.tz_convert(default_zone())
    whole_numbers = dict.fromkeys(("floor", *COUNTS, "utc_offset", "event", "story"), "Int64")
    return frame.astype(whole_numbers).infer_objects().set_index("id")
