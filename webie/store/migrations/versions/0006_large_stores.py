"""The number of each segment's buckets, and indexes that spare the status and some pages a pass over a table."""

from alembic import op
from sqlalchemy import Column, Index, Integer, MetaData, Table, inspect, text

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # MySQL cannot roll DDL back, so a run that was cut short goes on from where it was.
    connection = op.get_bind()
    if all(known["name"] != "buckets" for known in inspect(connection).get_columns("index_segments")):
        op.add_column("index_segments", Column("buckets", Integer, nullable=False, server_default="0"))
    posts, runs, events = (Table(name, MetaData(), autoload_with=connection) for name in ("posts", "runs", "events"))
    for index in (
        Index("ix_posts_gone", posts.c.gone_at, sqlite_where=text("gone_at IS NOT NULL")),
        Index("ix_runs_finished", runs.c.finished_at, runs.c.ok, runs.c.cause),
        Index("ix_events_dropped", events.c.dropped, sqlite_where=text("dropped = 1")),
    ):
        index.create(connection, checkfirst=True)
