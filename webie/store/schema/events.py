"""Events and stories, and what the analyst adds to the brief."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Text, text

from webie.store.schema.base import RowId, UtcTime, table
from webie.store.schema.opinion import Blob

# Events and stories share one series of ids. A merged row stays, so that its id still leads somewhere.
events = table(
    "events",
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("story", BigInteger),  # of an event; NULL in a story's own row
    Column("merged_into", BigInteger),
    Column("title", Text),  # the user's
    Column("edited", Boolean, nullable=False),
    Column("dropped", Boolean, nullable=False),
    Column("threads", Integer, nullable=False),
    Column("first_time", BigInteger, nullable=False),  # Unix seconds
    Column("last_time", BigInteger, nullable=False),
    Column("centroid", Text, nullable=False),
    Index("ix_events_story", "story", "last_time"),
    Index("ix_events_dropped", "dropped", sqlite_where=text("dropped = 1")),
)

# `thread` is the search index's key for a thread, and `post` opens it. Rows with no `event` are the queue.
event_threads = table(
    "event_threads",
    Column("thread", BigInteger, primary_key=True, autoincrement=False),
    Column("post", BigInteger, nullable=False),
    Column("time", BigInteger, nullable=False),
    Column("event", BigInteger),
    Index("ix_event_threads_event", "event", "time"),
)
event_threads.dialect_options["sqlite"]["with_rowid"] = False

# The inverted index from a term to a few of the stories that it marks.
story_terms = table(
    "story_terms",
    Column("term", String(40), primary_key=True),
    Column("stories", Text, nullable=False),
)
story_terms.dialect_options["sqlite"]["with_rowid"] = False

# One row, whose lock makes the writers of these tables take turns.
event_state = table(
    "event_state",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_id", BigInteger, nullable=False),
    Column("background", Blob, nullable=False),
)

brief_notes = table(
    "brief_notes",
    Column("brief", String(40), primary_key=True),
    Column("title", Text, nullable=False),
    Column("assessment", Text, nullable=False),
    Column("advice", Text, nullable=False),
)

brief_picks = table(
    "brief_picks",
    Column("kind", String(8), primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("title", Text, nullable=False),
    Column("comment", Text, nullable=False),
    Column("picked_at", UtcTime, nullable=False),
)

brief_schedules = table(
    "brief_schedules",
    Column("name", String(100), primary_key=True),
    Column("period", String(8), nullable=False),
    Column("at", String(5), nullable=False),
    Column("channels", Text, nullable=False),
    Column("topics", Text, nullable=False),
    Column("saved_at", UtcTime, nullable=False),
    Column("sent_at", UtcTime),
    Column("problem", Text),
)
