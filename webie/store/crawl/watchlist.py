"""The list of watched sites, as the store keeps it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, func, or_, select, update

from webie.store.bulk import insert_rows
from webie.store.database import Store
from webie.store.posts.identity import key_of
from webie.store.schema import claims, health, utc_now, watched

WATCHED_SITE = func.coalesce(watched.c.site, watched.c.claim)  # its claim stands in until the first visit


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
    start_url: str | None = None  # the first of a named site's, once it has been visited
    paused: bool = False
    from_file: bool = True  # or else it was added by a call, and stays when the file is read again


def watched_sites(store: Store) -> list[Watched]:
    """By group, then by name."""
    with store.reading() as connection:
        return sorted(read_sites(connection), key=lambda site: (site.group_name, site.name, site.address))


def site_names(store: Store) -> dict[str, str]:
    """What the user calls each site. Of several entries for one site, only its front page can name them all."""
    by_site = defaultdict(list)
    with store.reading() as connection:
        entries = connection.execute(select(*watched.c["group_name", "name", "address", "site", "claim"])).all()
    for entry in sorted(entries, key=lambda entry: (len(_place_of(entry)), entry[:3])):
        by_site[entry.site or entry.claim].append(entry)
    return {
        site: front.name
        for site, (front, *others) in by_site.items()
        if front.name not in front.address
        and all(each.name == front.name or _place_of(each).startswith(_place_of(front)) for each in others)
    }


def _place_of(entry: Row[Any]) -> str:
    """Empty for a site's name, which stands for all of it."""
    return str(entry.address).partition("://")[2].removeprefix("www.").partition("index.")[0]


def read_sites(connection: Connection, *conditions: ColumnElement[bool]) -> list[Watched]:
    """The longest due come first."""
    query = select(watched).where(*conditions).order_by(watched.c.next_visit)
    return [Watched(**row) for row in connection.execute(query).mappings()]


def is_available() -> ColumnElement[bool]:
    """Not paused, and not being crawled."""
    return ~watched.c.paused & watched.c.claim.not_in(select(claims.c.name).where(claims.c.expires_at > utc_now()))


def save_list(connection: Connection, listed: Collection[Listed]) -> list[Watched]:
    """Make these the sites from the file, and return those taken off."""
    keys = {site.site_key for site in listed}
    dropped = [site for site in read_sites(connection) if site.from_file and site.site_key not in keys]
    _retire(connection, dropped)
    _save(connection, listed, from_file=True)
    return dropped


def _save(
    connection: Connection, listed: Collection[Listed], *, from_file: bool, first_visit: datetime | None = None
) -> None:
    """A site that is already watched keeps its place in the schedule."""
    now, known = utc_now(), {site.site_key: site for site in read_sites(connection)}
    fresh = {"visits": 0, "failures": 0, "next_visit": first_visit or now, "last_reread": now, "from_file": from_file}
    given = [part.name for part in fields(Listed)]
    rows = [
        {name: getattr(site, name) for name in given} | fresh | {"wait_seconds": site.interval_seconds}
        for site in sorted(listed, key=lambda site: site.site_key)
    ]
    insert_rows(connection, watched, rows, update=given[1:])
    for site in listed:
        old = known.get(site.site_key)
        if old and old.interval_seconds != site.interval_seconds:
            due = old.last_visit + timedelta(seconds=site.interval_seconds) if old.last_visit else now
            next_visit = min(max(due, now), old.next_visit)
            _change(connection, site.site_key, wait_seconds=site.interval_seconds, next_visit=next_visit)


def _change(connection: Connection, site_key: int, **values: object) -> None:
    connection.execute(update(watched).where(watched.c.site_key == site_key).values(values))


def add_sites(store: Store, listed: Collection[Listed], first_visit: datetime | None = None) -> None:
    """Watch these too, by default from now on. They stay on the list when a file is read into it."""
    store.write(lambda connection: _save(connection, listed, from_file=False, first_visit=first_visit))


def update_site(store: Store, site_key: int, **changes: Any) -> None:
    """Change a site's `name`, `group_name` or `interval_seconds`."""
    with store.reading() as connection:
        sites = read_sites(connection, watched.c.site_key == site_key)
    add_sites(store, [replace(site, **changes) for site in sites])


def pause_site(store: Store, site_key: int, paused: bool = True) -> None:
    """Leave a site alone, and out of the sites in trouble, until it is resumed with `paused=False`."""
    store.write(lambda connection: _change(connection, site_key, paused=paused, next_visit=utc_now()))


def visit_now(store: Store, site_key: int) -> None:
    """Make a site due. A rest that it asked for still holds."""
    pause_site(store, site_key, paused=False)


def retire_site(store: Store, address: str) -> None:
    """Take an address off the list and out of the sites in trouble, until it is crawled again. Its posts stay."""
    is_this = or_(watched.c.address == address, watched.c.start_url == address)
    store.write(lambda connection: _retire(connection, read_sites(connection, is_this), address))


def _retire(connection: Connection, sites: list[Watched], *unwatched: str) -> None:
    retired = dict.fromkeys(("cause", "detail", "warnings", "since")) | {"state": "retired"}
    for url in (*unwatched, *(site.start_url or site.address for site in sites)):
        connection.execute(update(health).where(health.c.start_key == key_of(url)).values(retired))
    for site in sites:
        connection.execute(delete(watched).where(watched.c.site_key == site.site_key))


def retry_failing(connection: Connection) -> None:
    """End their backoff, since the user may have mended the cause. A rest that a site asked for still holds."""
    connection.execute(update(watched).where(watched.c.failures > 0).values(next_visit=utc_now()))
