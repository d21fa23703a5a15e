"""Connecting to SQLite or MySQL, and saying in the user's terms why that failed."""

import re
import sqlite3
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError, DBAPIError

from webie import config
from webie.errors import InputError, StoreError

_FORMS = "Use sqlite:///FILE or mysql://USER:PASSWORD@HOST/DATABASE; write @ in a password as %40."
_CONFLICTS = {1205, 1213}  # a lock wait that timed out; a deadlock
_AWAY = {1040, 1053, 1927, 2002, 2003, 2006, 2013}  # the server is full, stopping or unreachable
_AWAY |= {1226, 1317}  # the user's share of it is used up; a statement was interrupted
_READ_ONLY = {1290, 1792, 1836}  # in a failover
_SILENCE_SECONDS = 60  # a little more than MySQL waits for a lock
_DISK_FULL = {3, 1021, 1114}


class UnreachableError(StoreError):
    """The server is away or busy: the same call may work later."""


class RefusedError(StoreError):
    """The database will not take these values, though it would take others."""


def parse_url(text: str) -> URL:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise InputError(f"WEBIE_DB is not a database URL. {_FORMS}") from None
    backend = url.get_backend_name().lower()
    if backend in ("mysql", "mariadb") and url.database and "@" not in (url.host or ""):
        return url.set(drivername="mysql+pymysql").update_query_dict({"charset": "utf8mb4"})
    if backend == "sqlite" and url.database and url.database != ":memory:":
        return url.set(drivername="sqlite")
    raise InputError(f"WEBIE_DB names no SQLite file and no MySQL database. {_FORMS}")


def describe(url: URL) -> str:
    """The database's name for messages, which never holds the password."""
    if url.drivername == "sqlite":
        return str(url.database)
    return f"mysql://{url.host or 'localhost'}{f':{url.port}' if url.port else ''}/{url.database}"


def connect(url: URL, *, patient: bool = False) -> Engine:
    """Unless `patient`, a MySQL connection that stays silent counts as lost."""
    if url.drivername == "sqlite":
        # Each connection has a page cache of its own, so the latest one is used again.
        options = {"timeout": 60, "isolation_level": None}
        engine = create_engine(url, hide_parameters=True, pool_use_lifo=True, connect_args=options)
        event.listen(engine, "connect", _tune_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
        return engine
    limits = {} if patient else dict.fromkeys(["read_timeout", "write_timeout"], _silence_seconds())
    # Under the default REPEATABLE READ, writers deadlock on the gaps that their look-ups lock.
    engine = create_engine(
        url, hide_parameters=True, pool_pre_ping=True, isolation_level="READ COMMITTED", connect_args=limits
    )
    event.listen(engine, "handle_error", _leave_read_only_server)
    return engine


def _silence_seconds() -> int:
    text = config.setting("WEBIE_DB_TIMEOUT") or str(_SILENCE_SECONDS)
    if not text.isdecimal() or not int(text):
        raise InputError(f"WEBIE_DB_TIMEOUT={text} is not a whole number of seconds above 0.")
    return int(text)


def _leave_read_only_server(context: ExceptionContext) -> None:
    """The pooled connections lead to the old primary, and only a new one finds its successor."""
    if isinstance(error := context.sqlalchemy_exception, DBAPIError) and error_code(error) in _READ_ONLY:
        context.is_disconnect = True


def _tune_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=NORMAL", "cache_size=-32000", "wal_autocheckpoint=32000"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads and then writes fails at once if another wrote in between.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")


def error_code(error: DBAPIError) -> object:
    return error.orig.args[0] if error.orig and error.orig.args else None


def is_conflict(error: DBAPIError) -> bool:
    return error_code(error) in _CONFLICTS


def explain(error: DBAPIError, url: URL) -> StoreError:
    code = error_code(error)
    cause = str(error.orig.args[-1]) if error.orig and error.orig.args else type(error).__name__
    place = f"The store {describe(url)}"
    if code in _DISK_FULL or re.search(r"disk is full|No space left|disk I/O error", cause):
        return StoreError(f"{place} cannot be written ({cause}): its disk may be full. Free some space and run again.")
    if code in _AWAY or code in _CONFLICTS or error.connection_invalidated or "database is locked" in cause:
        return UnreachableError(f"{place} does not answer: {cause}. Check that it is running, and WEBIE_DB.")
    if code in (1153, 1264, 1292, 1366, 1406) or "too big" in cause:
        return RefusedError(f"{place} refused a value: {cause}")
    return StoreError(f"{place} cannot be used: {cause}. Check WEBIE_DB.")
