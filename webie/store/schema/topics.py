"""Reposts, saved topics, their risks, marks and alerts, and the key behind pseudonyms."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, String, Text

from webie.store.schema.base import LongText, RowId, UtcTime, table
from webie.store.schema.opinion import Blob

# One row for each later copy of a text. Both columns are ids in `posts`.
reposts = table(
    "reposts",
    Column("post", RowId, primary_key=True, autoincrement=False),
    Column("original", BigInteger, nullable=False, index=True),
)

# Where to look for a text's copies. Rows that an edit outdated may stay, since a match is checked on the texts.
repost_keys = table(
    "repost_keys",
    Column("shingle", BigInteger, primary_key=True),
    Column("post", BigInteger, primary_key=True),
    Column("site_key", Integer, nullable=False),
)
repost_keys.dialect_options["sqlite"]["with_rowid"] = False

topics = table(
    "topics",
    Column("name", String(100), primary_key=True),
    Column("query", Text, nullable=False),
    Column("sites", Text, nullable=False),
    Column("channels", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    # Raised with each alert, so that of two processes which saw the same thing only one records it.
    Column("turn", Integer, nullable=False, server_default="0"),
    Column("subject", Text),
    Column("aliases", Text),
    Column("seen_post", BigInteger, nullable=False, server_default="0"),  # later posts are new in the inbox
)

# What the user said of a post. `topic` is empty, but for the mark `irrelevant`.
marks = table(
    "marks",
    Column("post", BigInteger, primary_key=True),
    Column("mark", String(16), primary_key=True),
    Column("topic", String(100), primary_key=True),
    Column("value", Boolean, nullable=False),
    Column("marked_at", UtcTime, nullable=False),
    Index("ix_marks_kind", "mark", "topic", "marked_at"),
)

# A cache of what a post's text means for a topic. A row holds while the post's `version` and the `basis` do: a hash
# of the topic's names, the word lists and the model. Reach and the user's marks change often, and are added on reading.
risks = table(
    "risks",
    Column("topic", String(100), primary_key=True),
    Column("post", BigInteger, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("basis", BigInteger, nullable=False),
    Column("log_odds", Float, nullable=False),
    Column("reasons", Text, nullable=False),
    Column("words", Text, nullable=False),
    Column("terms", Text, nullable=False),
)

# Posts with no reply and hardly a like, by a hash of their site and author: where to look for the rest of a campaign.
unanswered_posts = table(
    "unanswered_posts",
    Column("account", BigInteger, primary_key=True),
    Column("post", BigInteger, primary_key=True),
)

# `address`, `secret`, `sender` and `recipients` are encrypted.
channels = table(
    "channels",
    Column("name", String(100), primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("address", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("recipients", Text, nullable=False),
    Column("language", String(8), nullable=False),
)

alerts = table(
    "alerts",
    Column("id", RowId, primary_key=True),
    Column("topic", String(100), nullable=False),
    Column("kind", String(8), nullable=False),
    Column("raised_at", UtcTime, nullable=False, index=True),
    Column("posts", Integer, nullable=False),
    Column("hours", Integer),
    Column("expected", Float),
    Column("words", Text, nullable=False),
    Column("ids", Text, nullable=False),
    Column("grade", String(8)),
)

# What goes to channels and is no topic's alert. Each has a row of the kind `message` in `alerts`, for its deliveries.
messages = table(
    "messages",
    Column("alert", BigInteger, primary_key=True, autoincrement=False),
    Column("message_key", BigInteger, nullable=False, unique=True),
    Column("content", LongText, nullable=False),
    Column("attachment", Blob),
)

# The words of each post, text and thread that a topic's risk alerts have covered.
alert_marks = table(
    "alert_marks",
    Column("topic", String(100), primary_key=True),
    Column("mark", BigInteger, primary_key=True),
    Column("marked_at", UtcTime, nullable=False),
)

deliveries = table(
    "deliveries",
    Column("alert", BigInteger, primary_key=True),
    Column("channel", String(100), primary_key=True),
    Column("token", String(32), nullable=False),
    Column("state", String(8), nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due_at", UtcTime, nullable=False),
    Column("tried_at", UtcTime),
    Column("problem", Text),
    Index("ix_deliveries_due", "state", "due_at"),
    Index("ix_deliveries_tried", "channel", "tried_at"),
)

store_keys = table(
    "store_keys",
    Column("name", String(32), primary_key=True),
    Column("secret", String(64), nullable=False),
)
