"""Spam, subjects, risks, the user's marks, and messages other than alerts."""

from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    inspect,
)
from sqlalchemy.dialects import mysql
from sqlalchemy.sql.schema import SchemaItem

revision = "0002"
down_revision = "0001"

_metadata = MetaData()


def _table(name: str, *parts: SchemaItem) -> None:
    Table(name, _metadata, *parts, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin")


_table(
    "marks",
    Column("post", BigInteger, primary_key=True),
    Column("mark", String(16), primary_key=True),
    Column("topic", String(100), primary_key=True),
    Column("value", Boolean, nullable=False),
    Column("marked_at", DateTime, nullable=False),
    Index("ix_marks_kind", "mark", "topic", "marked_at"),
)
_table(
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
_table(
    "unanswered_posts",
    Column("account", BigInteger, primary_key=True),
    Column("post", BigInteger, primary_key=True),
)
_table(
    "messages",
    Column("alert", BigInteger, primary_key=True, autoincrement=False),
    Column("message_key", BigInteger, nullable=False, unique=True),
    Column("content", Text().with_variant(mysql.LONGTEXT(), "mysql"), nullable=False),
    Column("attachment", LargeBinary().with_variant(mysql.MEDIUMBLOB(), "mysql")),
)


def upgrade() -> None:
    # MySQL cannot roll DDL back, so a run that was cut short goes on from where it was.
    connection = op.get_bind()
    _metadata.create_all(connection)
    for table in _metadata.tables.values():
        for index in table.indexes:
            index.create(connection, checkfirst=True)
    added: list[tuple[str, Column[Any]]] = [
        ("posts", Column("spam", Boolean)),
        ("topics", Column("subject", Text)),
        ("topics", Column("aliases", Text)),
        ("topics", Column("seen_post", BigInteger, nullable=False, server_default="0")),
        ("alerts", Column("grade", String(8))),
    ]
    for name, column in added:
        if all(known["name"] != column.name for known in inspect(connection).get_columns(name)):
            op.add_column(name, column)
