"""Reading and writing many rows in few statements, on either database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

import orjson
from sqlalchemy import ColumnElement, Connection, Integer, Select, Table, bindparam, func, literal_column, select

from webie.store.schema.base import UtcTime

T = TypeVar("T")
Row = dict[str, Any]
_JOINED = 32  # rows a statement
_LISTED = select(literal_column("value", Integer)).select_from(func.json_each(bindparam("some")))


def chunks(values: Sequence[T], size: int = 2000) -> Iterator[Sequence[T]]:
    """Pieces short enough for one `IN (...)`."""
    return (values[start : start + size] for start in range(0, len(values), size))


def batches(items: Iterable[T], limit: float, weight: Callable[[T], float] = lambda _: 1) -> Iterator[list[T]]:
    """Lists of these items, each closed once it weighs `limit`."""
    batch: list[T] = []
    total = 0.0
    for item in items:
        batch.append(item)
        if (total := total + weight(item)) >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], *, update: Sequence[str] | None = None
) -> None:
    """Insert rows that all have the same keys. With `update`, a row that is there already gets those columns."""
    if rows:
        columns = zip(*(row.values() for row in rows), strict=True)
        insert_columns(connection, table, dict(zip(rows[0], columns, strict=True)), update=update)


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]], *, update: Sequence[str] | None = None
) -> None:
    """The same for rows that are given as the values of each column.

    This goes straight to the driver and leaves out columns that no row fills: for a post's 30 columns,
    Core's own `executemany` costs more than reading the post did.
    """
    filled = {
        name: [value and _stamp(value) for value in values] if isinstance(table.c[name].type, UtcTime) else values
        for name, values in columns.items()
        if values and (values[0] is not None or values.count(None) < len(values) or name in (update or ()))
    }
    rows = zip(*filled.values(), strict=True)
    # PyMySQL joins rows into long statements itself. In SQLite they take half the time.
    if connection.dialect.name == "sqlite" and (count := len(next(iter(filled.values()), ())) // _JOINED):
        values = chain.from_iterable(islice(rows, count * _JOINED))
        joined = list(zip(*[values] * (_JOINED * len(filled)), strict=True))
        connection.exec_driver_sql(_insert_statement(connection, table, list(filled), update, _JOINED), joined)
    if rest := list(rows):
        connection.exec_driver_sql(_insert_statement(connection, table, list(filled), update, 1), rest)


@lru_cache(maxsize=64)
def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ")[:19]


def _insert_statement(
    connection: Connection, table: Table, names: list[str], update: Sequence[str] | None, rows: int
) -> str:
    quote = connection.dialect.identifier_preparer.quote
    on_sqlite = connection.dialect.name == "sqlite"
    marks = "), (".join([", ".join(["?" if on_sqlite else "%s"] * len(names))] * rows)
    statement = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) VALUES ({marks})"
    if update is None:
        return statement
    if on_sqlite:
        changes = ", ".join(f"{name} = excluded.{name}" for name in map(quote, update))
        return f"{statement} ON CONFLICT DO {f'UPDATE SET {changes}' if update else 'NOTHING'}"
    # Not INSERT IGNORE, which also hides values that it cuts or garbles.
    changes = ", ".join(f"{name} = VALUES({name})" for name in map(quote, update))
    return f"{statement} ON DUPLICATE KEY UPDATE {changes or f'{quote(names[0])} = {quote(names[0])}'}"


def select_in(
    connection: Connection, query: Select[*tuple[Any, ...]], column: ColumnElement[Any], values: Iterable[Any]
) -> Iterator[Any]:
    """The rows of a query in which the column has one of any number of values."""
    for condition, some in among(connection, column, values):
        yield from connection.execute(query.where(condition), some).all()


def among(
    connection: Connection, column: ColumnElement[Any], values: Iterable[Any]
) -> Iterator[tuple[ColumnElement[bool], Row]]:
    """Conditions for the column to have one of some of these values, each with its parameters."""
    for some in chunks(sorted(values)):
        if connection.dialect.name == "sqlite" and isinstance(some[0], int | str):
            # Binding each value costs SQLAlchemy five times what SQLite needs to find it.
            yield column.in_(_LISTED), {"some": orjson.dumps(some).decode()}
        else:
            yield column.in_(bindparam("some", expanding=True)), {"some": some}
