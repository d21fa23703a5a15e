"""An open store: its transactions, and its schema brought up to date."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, event
from sqlalchemy.exc import DBAPIError

from webie import config
from webie.store.connection import connect, describe, error_code, explain, is_conflict, parse_url
from webie.store.migrations import migrate

T = TypeVar("T")
_UNKNOWN_DATABASE = 1049
_CONFLICT_TRIES = 6


class Store:
    """One database. It may be shared by threads, since each transaction takes a connection of its own."""

    def __init__(self, url: URL) -> None:
        self.name = describe(url)
        self.engine = connect(url)
        self.largest_statement = 10**9  # in bytes; a longer one would cost the connection
        self.waits_for_index = True  # otherwise a search answers from what is indexed, and someone else catches up
        self._writer = self.engine.execution_options(writing=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that may read and then write."""
        with self._explained(), self._writer.begin() as connection:
            yield connection

    def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work` in a transaction, and again if it lost a deadlock."""
        with self._explained():
            attempt = 1
            while True:
                try:
                    with self._writer.begin() as connection:
                        return work(connection)
                except DBAPIError as error:
                    if attempt == _CONFLICT_TRIES or not is_conflict(error):
                        raise
                    time.sleep(0.02 * attempt)
                    attempt += 1

    def heed_packet_limit(self) -> None:
        with self.reading() as connection:
            self.largest_statement = connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar_one()
        self._writer.update_execution_options(largest_statement=self.largest_statement)
        event.listen(self.engine, "before_cursor_execute", self._fit_packets)

    def _fit_packets(self, _connection: Connection, cursor: Any, *_: object) -> None:
        """PyMySQL joins rows into statements of up to 1 MB, which is more than some servers take."""
        cursor.max_stmt_length = min(cursor.max_stmt_length, self.largest_statement // 2)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise explain(error, self.engine.url) from error


def open_store(url: str | None = None) -> Store:
    """The store at `url`, or else at WEBIE_DB. It is created on first use and migrated if it is older."""
    address = parse_url(url or config.database_url())
    store = Store(address)
    try:
        try:
            migrate(store.engine)
        except DBAPIError as error:
            if error_code(error) != _UNKNOWN_DATABASE:
                raise
            _create_database(address)
            migrate(store.engine)
    except DBAPIError as error:
        raise explain(error, address) from error
    if address.drivername != "sqlite":
        store.heed_packet_limit()
    return store


def _create_database(url: URL) -> None:
    server = connect(url.set(database="information_schema"))
    name = server.dialect.identifier_preparer.quote_identifier(str(url.database))
    with server.begin() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE IF NOT EXISTS {name} CHARACTER SET utf8mb4 COLLATE utf8mb4_bin")
    server.dispose()
