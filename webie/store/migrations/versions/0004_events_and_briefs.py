"""Events and stories, and the brief's notes, picks and schedules."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Index, Integer, LargeBinary, MetaData, String, Table, Text
from sqlalchemy.dialects import mysql
from sqlalchemy.sql.schema import SchemaItem

revision = "0004"
down_revision = "0003"

_metadata = MetaData()


def _table(name: str, *parts: SchemaItem, **options: Any) -> None:
    Table(name, _metadata, *parts, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin", **options)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


_table(
    "events",
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False),
    Column("story", BigInteger),
    Column("merged_into", BigInteger),
    Column("title", Text),
    *_required(Boolean, "edited", "dropped"),
    *_required(Integer, "threads"),
    *_required(BigInteger, "first_time", "last_time"),
    *_required(Text, "centroid"),
    Index("ix_events_story", "story", "last_time"),
)
_table(
    "event_threads",
    Column("thread", BigInteger, primary_key=True, autoincrement=False),
    *_required(BigInteger, "post", "time"),
    Column("event", BigInteger),
    Index("ix_event_threads_event", "event", "time"),
    sqlite_with_rowid=False,
)
_table(
    "story_terms", Column("term", String(40), primary_key=True), *_required(Text, "stories"), sqlite_with_rowid=False
)
_table(
    "event_state",
    Column("id", Integer, primary_key=True, autoincrement=False),
    *_required(BigInteger, "last_id"),
    *_required(LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql"), "background"),
)
_table("brief_notes", Column("brief", String(40), primary_key=True), *_required(Text, "title", "assessment", "advice"))
_table(
    "brief_picks",
    Column("kind", String(8), primary_key=True),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    *_required(Text, "title", "comment"),
    *_required(DateTime, "picked_at"),
)
_table(
    "brief_schedules",
    Column("name", String(100), primary_key=True),
    *_required(String(8), "period"),
    *_required(String(5), "at"),
    *_required(Text, "channels", "topics"),
    *_required(DateTime, "saved_at"),
    Column("sent_at", DateTime),
    Column("problem", Text),
)


def upgrade() -> None:
    # MySQL cannot roll DDL back, so a run that was cut short goes on from where it was.
    connection = op.get_bind()
    _metadata.create_all(connection)
    for table in _metadata.tables.values():
        for index in table.indexes:
            index.create(connection, checkfirst=True)
