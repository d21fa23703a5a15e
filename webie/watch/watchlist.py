"""The list of watched sites, as the store keeps it."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, delete, select, update

from webie.store import Store
from webie.store.bulk import chunks, insert_rows
from webie.store.schema import claims, utc_now, watched


@dataclass(frozen=True, kw_only=True)
class Listed:
    """What the user's file says of a site."""

    site_key: int
    address: str  # a URL or a site's name
    claim: str  # sites that share one are visited in turn
    name: str
    group_name: str
    interval_seconds: int


@dataclass(frozen=True, kw_only=True)
class Watched(Listed):
    """A row of `watched`."""

    site: str | None  # as in `posts.site`, once it has been visited
    wait_seconds: int  # between visits that succeed
    visits: int
    failures: int  # in a row
    problem: str | None
    last_visit: datetime | None
    next_visit: datetime
    last_reread: datetime


def watched_sites(store: Store) -> list[Watched]:
    """By group, then by name."""
    with store.reading() as connection:
        return sorted(read_sites(connection), key=lambda site: (site.group_name, site.name, site.address))


def read_sites(connection: Connection, *conditions: ColumnElement[bool]) -> list[Watched]:
    """The longest due come first."""
    query = select(watched).where(*conditions).order_by(watched.c.next_visit)
    return [Watched(**row) for row in connection.execute(query).mappings()]


def unclaimed() -> ColumnElement[bool]:
    return watched.c.claim.not_in(select(claims.c.name).where(claims.c.expires_at > utc_now()))


def save_list(connection: Connection, listed: Collection[Listed]) -> list[Watched]:
    """Make these the watched sites, and return those taken off. One that stays keeps its place in the schedule."""
    now, known = utc_now(), {site.site_key: site for site in read_sites(connection)}
    dropped = sorted(known.keys() - {site.site_key for site in listed})
    for keys in chunks(dropped):
        connection.execute(delete(watched).where(watched.c.site_key.in_(keys)))
    fresh = {"visits": 0, "failures": 0, "next_visit": now, "last_reread": now}
    ordered = sorted(listed, key=lambda site: site.site_key)
    rows = [asdict(site) | fresh | {"wait_seconds": site.interval_seconds} for site in ordered]
    insert_rows(connection, watched, rows, update=("address", "claim", "name", "group_name", "interval_seconds"))
    for site in listed:
        old = known.get(site.site_key)
        if old and old.interval_seconds != site.interval_seconds:
            due = old.last_visit + timedelta(seconds=site.interval_seconds) if old.last_visit else now
            change = {"wait_seconds": site.interval_seconds, "next_visit": min(due, old.next_visit)}
            connection.execute(update(watched).where(watched.c.site_key == site.site_key).values(change))
    return [known[key] for key in dropped]


def retry_failing(connection: Connection) -> None:
    """End their backoff, since the user may have mended the cause. A rest that a site asked for still holds."""
    connection.execute(update(watched).where(watched.c.failures > 0).values(next_visit=utc_now()))
