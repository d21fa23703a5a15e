"""Reading and writing many rows in few statements, on either database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Select, Table, bindparam

from webie.store.schema.base import UtcTime

T = TypeVar("T")
Row = dict[str, Any]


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
    """Insert rows that all have the same keys. With `update`, a row that is there already gets those columns.

    This goes straight to the driver and leaves out columns that no row fills: for a post's 30 columns,
    Core's own `executemany` costs more than reading the post did.
    """
    if not rows:
        return
    columns = {}
    for name, values in zip(rows[0], zip(*(row.values() for row in rows), strict=True), strict=True):
        if values.count(None) < len(rows) or name in (update or ()):
            is_time = isinstance(table.c[name].type, UtcTime)
            columns[name] = [value and _stamp(value) for value in values] if is_time else values
    statement = _insert_statement(connection, table, list(columns), update)
    connection.exec_driver_sql(statement, list(zip(*columns.values(), strict=True)))


@lru_cache(maxsize=64)
def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ")[:19]


def _insert_statement(connection: Connection, table: Table, names: list[str], update: Sequence[str] | None) -> str:
    quote = connection.dialect.identifier_preparer.quote
    on_sqlite = connection.dialect.name == "sqlite"
    marks = ", ".join(["?" if on_sqlite else "%s"] * len(names))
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
    query = query.where(column.in_(bindparam("some", expanding=True)))
    for some in chunks(sorted(values)):
        yield from connection.execute(query, {"some": some}).all()
