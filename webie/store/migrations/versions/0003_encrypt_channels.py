"""Encrypting the channels' addresses and secrets, and clearing them from the record of failed deliveries."""

import re

from alembic import op
from sqlalchemy import column, select, table, update

from webie.store.encryption import PREFIX, encrypt

revision = "0003"
down_revision = "0002"

_ENCRYPTED = ("address", "secret", "sender", "recipients")
_channels = table("channels", column("name"), *map(column, _ENCRYPTED))
_deliveries = table("deliveries", column("problem"))
_HOST_OR_MAILBOX = re.compile(r" \(\S+\)(?= failed)| ?[\w.+'=-]+@[\w.-]+|(?<=valid for )'\S+'")


def upgrade() -> None:
    connection = op.get_bind()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete=ON")  # else the old text stays in the file's free space
    for row in connection.execute(select(_channels)).mappings().all():
        if not row["address"].startswith(PREFIX):
            values = {name: encrypt(row[name]) for name in _ENCRYPTED}
            connection.execute(update(_channels).where(_channels.c.name == row["name"]).values(values))
    for problem in connection.execute(select(_deliveries.c.problem).distinct()).scalars().all():
        if problem and (cleared := _HOST_OR_MAILBOX.sub("", problem)) != problem:
            connection.execute(update(_deliveries).where(_deliveries.c.problem == problem).values(problem=cleared))
