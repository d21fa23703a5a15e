"""The user's list of sites to keep fresh, and when each is next due."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, String, Text

from webie.store.schema.base import UtcTime, table

watched = table(
    "watched",
    Column("site_key", BigInteger, primary_key=True, autoincrement=False),
    Column("address", Text, nullable=False),
    Column("claim", String(255), nullable=False),
    Column("name", Text, nullable=False),
    Column("group_name", Text, nullable=False),
    Column("interval_seconds", Integer, nullable=False),
    Column("site", String(255)),
    Column("wait_seconds", Integer, nullable=False),
    Column("visits", Integer, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("problem", Text),
    Column("last_visit", UtcTime),
    Column("next_visit", UtcTime, nullable=False),
    Column("last_reread", UtcTime, nullable=False),
    Column("start_url", Text),
    Column("paused", Boolean, nullable=False, server_default="0"),
    Column("from_file", Boolean, nullable=False, server_default="1"),
)
