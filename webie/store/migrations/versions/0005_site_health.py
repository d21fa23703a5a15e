"""Health for each start address, the cause of each failed page, and the template that read each page."""

from hashlib import blake2b
from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Index,
    MetaData,
    String,
    Table,
    Text,
    func,
    inspect,
    select,
)

revision = "0005"
down_revision = "0004"

_health = Table(
    "health",
    MetaData(),
    Column("start_key", BigInteger, primary_key=True, autoincrement=False),
    Column("start_url", Text, nullable=False),
    Column("site", String(255), nullable=False),
    Column("state", String(8), nullable=False),
    Column("cause", String(16)),
    Column("detail", Text),
    Column("warnings", Text),
    Column("since", DateTime),
    Column("checked_at", DateTime, nullable=False),
    mysql_charset="utf8mb4",
    mysql_collate="utf8mb4_bin",
)


def upgrade() -> None:
    # MySQL cannot roll DDL back, so a run that was cut short goes on from where it was.
    connection = op.get_bind()
    _health.create(connection, checkfirst=True)
    added: list[tuple[str, Column[Any]]] = [
        ("pages", Column("cause", String(16))),
        ("pages", Column("headline", Text)),
        ("pages", Column("title_key", BigInteger)),
        ("pages", Column("layout_key", BigInteger)),
        ("pages", Column("is_stale", Boolean, nullable=False, server_default="0")),
        ("sources", Column("layouts", Text)),
        ("sources", Column("outage_since", DateTime)),
        ("watched", Column("start_url", Text)),
        ("watched", Column("paused", Boolean, nullable=False, server_default="0")),
        ("watched", Column("from_file", Boolean, nullable=False, server_default="1")),
    ]
    for name, column in added:
        if all(known["name"] != column.name for known in inspect(connection).get_columns(name)):
            op.add_column(name, column)
    pages, runs = (Table(name, MetaData(), autoload_with=connection) for name in ("pages", "runs"))
    Index("ix_pages_stale", pages.c.source_id, pages.c.is_stale, pages.c.priority).create(connection, checkfirst=True)
    connection.execute(_health.delete())
    latest = select(func.max(runs.c.id).label("id")).group_by(runs.c.start_url).subquery()
    for run in connection.execute(select(runs).join(latest, latest.c.id == runs.c.id)).all():
        state = "failing" if not run.ok else "warning" if run.cause else "ok"
        key = int.from_bytes(blake2b(run.start_url.encode(errors="replace"), digest_size=8).digest(), signed=True)
        row = {name: getattr(run, name) for name in ("start_url", "site", "cause", "detail")}
        times = {"since": None if state == "ok" else run.finished_at, "checked_at": run.finished_at}
        connection.execute(_health.insert().values(start_key=key, state=state, **row, **times))
