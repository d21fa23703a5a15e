"""The tables that analysts query: posts, their sites and their earlier texts."""

from sqlalchemy import BigInteger, Boolean, Column, Float, Index, Integer, SmallInteger, String, Text, text

from webie.store.schema.base import Digest, LongText, RowId, UtcTime, table

hosts = table(
    "hosts",
    Column("id", Integer, primary_key=True),
    Column("host", String(255), nullable=False, unique=True),
    Column("site", String(255), nullable=False, index=True),
)

posts = table(
    "posts",
    Column("id", RowId, primary_key=True),
    Column("kind", String(8), nullable=False),
    Column("site", String(255), nullable=False),
    Column("url", Text),
    Column("board", Text),
    Column("title", Text),
    Column("author", Text),
    Column("published", UtcTime),
    Column("utc_offset", SmallInteger),
    Column("time_precision", String(8)),
    Column("time_relative", Boolean, nullable=False, server_default="0"),
    Column("text", LongText, nullable=False),
    Column("source", Text),
    Column("thread", Text),
    Column("post_id", Text),
    Column("parent_id", Text),
    Column("floor", BigInteger),
    Column("reply_count", BigInteger),
    Column("view_count", BigInteger),
    Column("like_count", BigInteger),
    Column("quoted", LongText),
    Column("images", LongText),
    Column("links", LongText),
    Column("extra", LongText),
    Column("sentiment", String(8)),
    Column("sentiment_score", Float),
    Column("first_seen", UtcTime, nullable=False),
    Column("last_seen", UtcTime, nullable=False),
    Column("gone_at", UtcTime),
    # A change of wording raises `version` and clears `analysed`, which the search index catches up by.
    Column("version", Integer, nullable=False, server_default="1"),
    Column("analysed", Boolean, nullable=False, server_default="0"),
    Column("host_id", Integer, nullable=False),
    Column("hash", Digest, nullable=False),
    Column("thread_key", BigInteger, nullable=False),
    Column("page_key", BigInteger, nullable=False),
    Column("parts", Text),
    Column("spam", Boolean),  # an advert or part of a campaign; NULL until analysed
    Index("ix_posts_hash", "host_id", "hash"),
    Index("ix_posts_thread", "host_id", "thread_key"),
    Index("ix_posts_published", "published"),
    Index("ix_posts_analysed", "analysed"),
    Index("ix_posts_gone", "gone_at", sqlite_where=text("gone_at IS NOT NULL")),
)

revisions = table(
    "revisions",
    Column("id", RowId, primary_key=True),
    Column("post", BigInteger, nullable=False, index=True),
    Column("title", Text),
    Column("text", LongText, nullable=False),
    Column("replaced_at", UtcTime, nullable=False),
)

records = table(
    "records",
    Column("id", RowId, primary_key=True),
    Column("site", String(255), nullable=False),
    Column("url", Text, nullable=False),
    Column("kind", String(8), nullable=False),
    Column("domain", String(255)),
    Column("title", Text),
    Column("data", LongText, nullable=False),
    Column("first_seen", UtcTime, nullable=False),
    Column("last_seen", UtcTime, nullable=False),
    Column("hash", Digest, nullable=False, unique=True),
)
