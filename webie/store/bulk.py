"""Reading and writing many rows in few statements, on either database."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeVar

import orjson
from sqlalchemy import ColumnElement, Connection, Integer, Select, Table, bindparam, func, literal_column, select

from webie.store.schema.base import UtcTime

T = TypeVar("T")
Row = dict[str, Any]
_JOINED = 32  # rows a statement
_LONGEST = 2 << 20  # bytes of a statement for MySQL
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
    if not filled:
        return
    head, tail = _insert_statement(connection, table, list(filled), update)
    insert = _insert_in_sqlite if connection.dialect.name == "sqlite" else _insert_in_mysql
    insert(connection, head, list(filled.values()), tail)


def _insert_in_sqlite(connection: Connection, head: str, columns: list[Sequence[Any]], tail: str) -> None:
    """Statements of many rows take half the time."""
    rows, marks = zip(*columns, strict=True), ",".join("?" * len(columns))
    if count := len(columns[0]) // _JOINED:
        values = chain.from_iterable(islice(rows, count * _JOINED))
        joined = list(zip(*[values] * (_JOINED * len(columns)), strict=True))
        connection.exec_driver_sql(f"{head} ({'),('.join([marks] * _JOINED)}) {tail}", joined)
    if rest := list(rows):
        connection.exec_driver_sql(f"{head} ({marks}) {tail}", rest)


def _insert_in_mysql(connection: Connection, head: str, columns: list[Sequence[Any]], tail: str) -> None:
    """PyMySQL would escape every value character by character, though most repeat and few need it."""
    escape = partial(connection.connection.cursor().mogrify, "%s")
    rows = map(",".join, zip(*(_literals(values, escape) for values in columns), strict=True))
    room = min(connection.get_execution_options().get("largest_statement", _LONGEST), _LONGEST) // 8  # characters
    for batch in batches(rows, room, len):
        # Only the last row can be long, and that one may need a whole statement.
        for some in (batch[:-1], batch[-1:]) if len(batch) > 1 and len(batch[-1]) > room // 2 else (batch,):
            connection.exec_driver_sql(f"{head} ({'),('.join(some)}) {tail}", execution_options={"no_parameters": True})


def _literals(values: Sequence[Any], escape: Callable[[tuple[Any]], str]) -> Iterator[str]:
    known = {}
    for value in set(values):
        if (kind := type(value)) is str and "'" not in value and "\\" not in value:  # nothing else can end a string
            known[value] = f"'{value}'"
        else:
            known[value] = str(value) if kind is int else f"X'{value.hex()}'" if kind is bytes else escape((value,))
    return map(known.__getitem__, values)


@lru_cache(maxsize=64)
def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(" ")[:19]


def _insert_statement(
    connection: Connection, table: Table, names: list[str], update: Sequence[str] | None
) -> tuple[str, str]:
    """What comes before the rows, and what after."""
    quote = connection.dialect.identifier_preparer.quote
    head = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, names))}) VALUES"
    if update is None:
        return head, ""
    if connection.dialect.name == "sqlite":
        changes = ", ".join(f"{name} = excluded.{name}" for name in map(quote, update))
        return head, f"ON CONFLICT DO {f'UPDATE SET {changes}' if update else 'NOTHING'}"
    # Not INSERT IGNORE, which also hides values that it cuts or garbles.
    changes = ", ".join(f"{name} = VALUES({name})" for name in map(quote, update))
    return head, f"ON DUPLICATE KEY UPDATE {changes or f'{quote(names[0])} = {quote(names[0])}'}"


def select_in(
    connection: Connection, query: Select[*tuple[Any, ...]], column: ColumnElement[Any], values: Iterable[Any]
) -> Iterator[Any]:
    """The rows of a query in which the column has one of any number of values."""
    for some in chunks(sorted(values)):
        if connection.dialect.name == "sqlite" and isinstance(some[0], int | str):
            # Binding each value costs SQLAlchemy five times what SQLite needs to find it.
            found = connection.execute(query.where(column.in_(_LISTED)), {"some": orjson.dumps(some).decode()})
        else:
            found = connection.execute(query.where(column.in_(bindparam("some", expanding=True))), {"some": some})
        yield from found.all()
