"""What a crawl remembers: its sources, their pages, who is crawling what, and how each run went."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Text

from webie.store.schema.base import RowId, UtcTime, table

sources = table(
    "sources",
    Column("id", Integer, primary_key=True),
    Column("source_key", BigInteger, nullable=False, unique=True),
    Column("site", String(255), nullable=False),
    Column("start_url", Text, nullable=False),
    Column("template", String(255), nullable=False),
    Column("base", Text, nullable=False),
    Column("full_since", UtcTime),
    Column("layouts", Text),
    Column("outage_since", UtcTime),
)

pages = table(
    "pages",
    Column("source_id", Integer, primary_key=True, autoincrement=False),
    Column("series_key", BigInteger, primary_key=True, autoincrement=False),
    Column("page_key", BigInteger, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False),
    Column("role", String(8), nullable=False),
    Column("number", BigInteger),
    Column("state", String(8), nullable=False),
    Column("priority", BigInteger, nullable=False),
    Column("context", Text),
    Column("reply_count", BigInteger),
    Column("last_post", UtcTime),
    Column("held_at", UtcTime),
    Column("fetched_at", UtcTime),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("problem", Text),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("host_id", Integer),
    Column("thread_key", BigInteger),
    Column("takes_replies", Boolean, nullable=False, server_default="0"),
    Column("lost_posts", Boolean, nullable=False, server_default="0"),
    Column("cause", String(16)),
    Column("headline", Text),
    Column("title_key", BigInteger),
    Column("layout_key", BigInteger),
    Column("is_stale", Boolean, nullable=False, server_default="0"),
    Index("ix_pages_stale", "source_id", "is_stale", "priority"),
    Index("ix_pages_state", "source_id", "state", "priority"),
    Index("ix_pages_lost", "source_id", "lost_posts"),
)

claims = table(
    "claims",
    Column("name", String(255), primary_key=True),
    Column("machine", String(255), nullable=False),
    Column("process", Integer, nullable=False),
    Column("token", String(32), nullable=False),
    Column("expires_at", UtcTime, nullable=False),
    Column("rest_until", UtcTime),
)

runs = table(
    "runs",
    Column("id", RowId, primary_key=True),
    Column("site", String(255), nullable=False),
    Column("start_url", Text, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    Column("finished_at", UtcTime, nullable=False),
    *(
        Column(count, Integer, nullable=False)
        for count in "requests pages content_pages failed posts new updated gone no_author no_time drifted".split()
    ),
    Column("ok", Boolean, nullable=False),
    Column("cause", String(16)),
    Column("detail", Text),
    Index("ix_runs_site", "site", "id"),
    Index("ix_runs_finished", "finished_at", "ok", "cause"),
)

health = table(
    "health",
    Column("start_key", BigInteger, primary_key=True, autoincrement=False),
    Column("start_url", Text, nullable=False),
    Column("site", String(255), nullable=False),
    Column("state", String(8), nullable=False),
    Column("cause", String(16)),
    Column("detail", Text),
    Column("warnings", Text),
    Column("since", UtcTime),
    Column("checked_at", UtcTime, nullable=False),
)
