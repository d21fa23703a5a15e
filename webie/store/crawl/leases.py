"""One owner for each site at a time, so that two runs never double the rate of requests."""

import os
import socket
import uuid
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import psutil
from sqlalchemy import Connection, select, update

from webie.store.bulk import insert_rows
from webie.store.schema import claims, utc_now

LAPSE = timedelta(seconds=30)


@dataclass(frozen=True)
class Owner:
    """The run that holds or asks for a lease."""

    machine: str = field(default_factory=socket.gethostname)
    process: int = field(default_factory=os.getpid)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Lease:
    """The answer to a request for a site's lease."""

    holder: str | None  # who has it instead, or None if it is ours
    rest_until: datetime | None = None  # what the site last asked of its owner
    was_used: bool = False


def claim(connection: Connection, name: str, owner: Owner) -> Lease:
    now = utc_now()
    ours = vars(owner) | {"expires_at": now + LAPSE}
    insert_rows(connection, claims, [{"name": name, **ours}], update=())
    row = connection.execute(select(claims).where(claims.c.name == name).with_for_update()).one()
    if row.token == owner.token:
        if row.expires_at < now + LAPSE:
            connection.execute(update(claims).where(claims.c.name == name).values(ours))
        return Lease(None, row.rest_until)
    if row.expires_at > now and not (row.machine == owner.machine and _is_dead(row.process)):
        return Lease(f"process {row.process} on {row.machine}")
    connection.execute(update(claims).where(claims.c.name == name).values(ours))
    return Lease(None, row.rest_until, was_used=row.expires_at > now)


def _is_dead(process: int) -> bool:
    try:
        return bool(psutil.Process(process).status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True


def renew(connection: Connection, names: Collection[str], owner: Owner) -> set[str]:
    """Extend these claims. Returns the ones that are still ours."""
    ours = claims.c.name.in_(names), claims.c.token == owner.token
    connection.execute(update(claims).where(*ours).values(expires_at=utc_now() + LAPSE))
    return set(connection.execute(select(claims.c.name).where(*ours)).scalars())


def release(connection: Connection, name: str, owner: Owner, rest_until: datetime | None) -> None:
    ours = claims.c.name == name, claims.c.token == owner.token
    connection.execute(
        update(claims).where(*ours).values(token="", expires_at=utc_now() - LAPSE, rest_until=rest_until)
    )
