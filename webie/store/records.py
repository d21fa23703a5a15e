"""Storing the tables and notices that a crawl finds, one row each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from webie.store.bulk import insert_rows
from webie.store.posts.identity import digest
from webie.store.posts.rows import to_json
from webie.store.posts.writer import Stored
from webie.store.schema import records, utc_now


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A table or a notice, as the store keeps it."""

    site: str
    url: str
    identity: str  # the same whenever this table or notice is read again
    kind: Literal["table", "notice"]
    domain: str | None
    title: str | None
    data: Mapping[str, object]


def write_records(connection: Connection, findings: Sequence[StoredRecord], result: Stored) -> None:
    now = utc_now()
    rows = {
        (key := digest(f"{found.kind}\n{found.identity}", 12)): {
            "hash": key,
            "site": found.site,
            "url": found.url,
            "kind": found.kind,
            "domain": found.domain,
            "title": found.title and found.title[:4000],
            "data": to_json(found.data),
            "first_seen": now,
            "last_seen": now,
        }
        for found in findings
    }
    known = connection.execute(select(records.c.hash, records.c.data).where(records.c.hash.in_(rows))).all()
    same = sum(rows[key]["data"] == data for key, data in known)
    result.new += len(rows) - len(known)
    result.updated += len(known) - same
    result.duplicate += same
    insert_rows(connection, records, list(rows.values()), update=("url", "domain", "title", "data", "last_seen"))
