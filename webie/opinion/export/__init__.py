"""Stored posts and records, written to a file. What only some exports need is imported when they run."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from webie import sheets
from webie.errors import InputError
from webie.opinion.export.rows import select_rows
from webie.sheets import Target, write_rows
from webie.store import Store
from webie.store.bulk import Row
from webie.store.export import POST_COLUMNS, RECORD_COLUMNS, post_record, stored_records
from webie.store.queries import PostFilter

FORMATS = (*sheets.FORMATS, "parquet")
_ABOUT = ("site", "url", "first_seen", "last_seen")


def export_posts(
    store: Store,
    target: Target,
    format: str,
    query: str = "",
    where: PostFilter | None = None,
    *,
    threads: bool = False,
    pseudonyms: bool = False,
    topic: str | None = None,
    event: int | None = None,
    ids: Sequence[int] | None = None,
) -> int:
    """Write the matching posts in the order stored, a few at a time, and give their number.

    `topic` narrows them to a topic's and adds `risk`; `event` to an event's or a story's. `ids` lists them outright.
    """
    rows, added = select_rows(store, query, where, threads=threads, topic=topic, event=event, ids=ids)
    if pseudonyms:
        from webie.opinion.export.pseudonyms import with_pseudonyms

        rows = with_pseudonyms(store, rows)
    if format == "parquet":
        from webie.opinion.export.parquet import write_parquet

        return write_parquet(target, rows, added)
    records = (post_record(row) | {name: row[name] for name in added} for row in rows)
    return write_rows(target, format, [*POST_COLUMNS, *added], records)


def export_records(
    store: Store, target: Target, format: str, where: PostFilter, kind: str | None = None, *, groups: bool = False
) -> int:
    """Write what crawls found. A spreadsheet gets a column for each field of a notice, or the rows of the tables."""
    count = 0

    def found() -> Iterator[Row]:
        nonlocal count
        for record in stored_records(store, where):
            if kind in (None, record["kind"]):
                count += 1
                yield record

    if format == "jsonl":
        write_rows(target, format, RECORD_COLUMNS, found())
    elif format in sheets.FORMATS:
        _write_spreadsheet(target, format, found(), groups)
    else:
        raise InputError(f"Records have no fixed columns, so they cannot be {format}. Use {', '.join(sheets.FORMATS)}.")
    return count


def _write_spreadsheet(target: Target, format: str, records: Iterator[Row], groups: bool) -> None:
    from webie.notice.output import write_records
    from webie.table import Table
    from webie.table.output import write_tables

    first = next(records, None)
    if first is None:
        write_rows(target, format, _ABOUT, [])
        return
    alike = _all_of(first["kind"], chain([first], records))
    if first["kind"] == "notice":
        notices = ({name: row[name] for name in _ABOUT} | row["data"] for row in alike)
        write_records(target, format, notices, groups=groups)
    else:
        found = ((row["url"], row["data"]) for row in alike)
        tables = ((url, Table(own["header"], own["rows"], own["caption"], own["table"], "table")) for url, own in found)
        write_tables(target, format, tables, name_pages=True)


def _all_of(kind: str, records: Iterable[Row]) -> Iterator[Row]:
    for record in records:
        if record["kind"] != kind:
            raise InputError(
                "Both notices and tables match, and they need different columns. Add --only notices or --only tables."
            )
        yield record
