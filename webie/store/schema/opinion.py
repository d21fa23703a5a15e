"""The tables behind search and sentiment. The `index_` ones are derived from `posts` and can be built again."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, SmallInteger, String
from sqlalchemy.dialects import mysql

from webie.store.schema.base import LongText, RowId, UtcTime, table

Blob = LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql")

sentiment_corrections = table(
    "sentiment_corrections",
    Column("post", RowId, primary_key=True, autoincrement=False),
    Column("label", String(8), nullable=False),
    Column("corrected_at", UtcTime, nullable=False),
)

# One row. Every change to the index raises `generation`, which is how writers take turns and readers notice.
index_state = table(
    "index_state",
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("generation", BigInteger, nullable=False),
    Column("format", Integer, nullable=False),
)

# A segment is a set of posts that were indexed together. Only `superseded` ever changes.
index_segments = table(
    "index_segments",
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("size", Integer, nullable=False),
    Column("weight", Integer, nullable=False),
    Column("last_post", BigInteger, nullable=False),
    Column("earliest", BigInteger, nullable=False),
    Column("latest", BigInteger, nullable=False),
    Column("superseded", Blob, nullable=False),
    Column("buckets", Integer, nullable=False, server_default="0"),
)

index_posts = table(
    "index_posts",
    Column("segment", RowId, primary_key=True, autoincrement=False),
    Column("names", LongText, nullable=False),
    Column("data", Blob, nullable=False),
)

index_tokens = table(
    "index_tokens",
    Column("segment", BigInteger, primary_key=True),
    Column("bucket", SmallInteger, primary_key=True),
    Column("part", SmallInteger, primary_key=True),
    Column("data", Blob, nullable=False),
)
