"""Bringing a database's tables up to date. Alembic is imported only when there is something to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from sqlalchemy import Connection, Engine, func, inspect, select, text

from webie.errors import StoreError
from webie.store.connection import connect

FOLDER = Path(__file__).parent
VERSION_TABLE = "webie_version"
_LOCK_SECONDS = 3600


def known_versions() -> list[str]:
    """A migration's file is named after its version."""
    return sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def migrate(engine: Engine) -> None:
    with engine.connect() as connection:
        if _is_current(connection):
            return
    from alembic import command
    from alembic.config import Config

    patient = connect(engine.url, patient=True)  # changing a large table takes minutes
    try:
        with patient.execution_options(writing=True).connect() as connection, _alone(connection):
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
            command.upgrade(config, "head")
            connection.commit()
    finally:
        patient.dispose()


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table(VERSION_TABLE):
        # Asked twice, since another process may be creating both right now.
        if inspect(connection).has_table("posts") and not inspect(connection).has_table(VERSION_TABLE):
            raise StoreError("The database has a table `posts` that is not webie's. Name another database in WEBIE_DB.")
        return False
    version = connection.execute(text(f"SELECT version_num FROM {VERSION_TABLE}")).scalar()
    if version is not None and version not in known_versions():
        raise StoreError(f"The store has version {version}, from a newer webie. Upgrade webie to open it.")
    return version == known_versions()[-1]


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    """Several processes may open a new store at once. SQLite's transaction keeps them apart; MySQL's DDL has none."""
    if connection.dialect.name == "sqlite":
        connection.begin()
        yield
        return
    name = f"webie_{blake2b(str(connection.engine.url.database).encode(), digest_size=16).hexdigest()}"
    connection.execute(select(func.get_lock(name, _LOCK_SECONDS)))
    try:
        yield
    finally:
        connection.execute(select(func.release_lock(name)))
