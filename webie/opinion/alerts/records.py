"""An alert, and the store's record of them."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, select

from webie.store import Store
from webie.store.schema.topics import alerts, deliveries

Kind = Literal["risk", "spike", "negative", "grave"]  # the last only in stores of release 0.1.0
MESSAGE = "message"  # the kind of the rows that only carry a queued message's deliveries
LISTED = 100  # posts kept with an alert


@dataclass(frozen=True, slots=True, kw_only=True)
class Alert:
    """Something about a topic that its channels are told of."""

    topic: str
    kind: Kind
    raised_at: datetime
    posts: int  # in the window; negative ones; or risky ones
    ids: list[int]  # of the newest of them, or the riskiest
    hours: int | None = None  # the window of a spike or a negative turn
    expected: float | None = None  # what `posts` would usually be
    words: list[str] = field(default_factory=list)
    grade: str | None = None  # high, medium or low
    id: int = 0
    deliveries: dict[str, str] = field(default_factory=dict)  # by channel: waiting, sent, failed or dropped
    problems: dict[str, str] = field(default_factory=dict)  # by channel: why the last attempt fell short


def recent_alerts(
    store: Store, since: datetime | None = None, until: datetime | None = None, *, limit: int = 50
) -> list[Alert]:
    """The newest first."""
    conditions = [alerts.c.raised_at >= since] if since else []
    conditions += [alerts.c.raised_at < until] if until else []
    with store.reading() as connection:
        return read_alerts(connection, *conditions, limit=limit)


def read_alerts(connection: Connection, *conditions: ColumnElement[Any], limit: int) -> list[Alert]:
    query = select(alerts).where(alerts.c.kind != MESSAGE, *conditions).order_by(alerts.c.id.desc()).limit(limit)
    found = {
        row["id"]: Alert(**dict(row, words=json.loads(row["words"]), ids=json.loads(row["ids"])))
        for row in connection.execute(query).mappings()
    }
    for row in connection.execute(select(deliveries).where(deliveries.c.alert.in_(found))):
        found[row.alert].deliveries[row.channel] = row.state
        if row.problem:
            found[row.alert].problems[row.channel] = row.problem
    return list(found.values())


def save_alert(connection: Connection, alert: Alert) -> int:
    row = {column.name: getattr(alert, column.name) for column in alerts.c[1:]}
    row |= {"words": json.dumps(alert.words, ensure_ascii=False), "ids": json.dumps(alert.ids)}
    number: int = connection.execute(alerts.insert().values(row)).lastrowid
    return number
