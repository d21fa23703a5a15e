"""Alerts that wait to be delivered. Any number of processes may work through them."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from secrets import token_hex

from sqlalchemy import Connection, func, select, update

from webie.opinion.alerts.channels import Channel, DeliveryError, read_channels
from webie.opinion.alerts.critical_words import any_of
from webie.opinion.alerts.records import read_alerts
from webie.opinion.alerts.sending import send
from webie.opinion.alerts.wording import QUOTED, Message, message_of
from webie.opinion.query import parse_query
from webie.opinion.search import read_hits
from webie.opinion.topics import Topic
from webie.store import Store
from webie.store.bulk import Row, insert_rows
from webie.store.schema.topics import alerts, channels, deliveries, topics

_MESSAGES_A_MINUTE = (
    15  # messages a channel; DingTalk and WeCom take 20, and DingTalk then bars the robot for ten minutes
)
_GAP = 0.25  # seconds; Feishu takes 5 messages a second
_LEASE = timedelta(minutes=10)  # after which a process that was sending is taken to have died
_RETRY_PERIOD = timedelta(days=1)
_WAITING = deliveries.c.state == "waiting"


@dataclass(frozen=True, slots=True)
class Attempt:
    alert: int
    channel: str
    sent: bool
    problem: str | None


def enqueue(connection: Connection, alert: int, topic: Topic, now: datetime) -> None:
    shared = {"alert": alert, "state": "waiting", "attempts": 0, "due_at": now}
    names = [name for name in read_channels(connection) if name in topic.channels or not topic.channels]
    insert_rows(connection, deliveries, [shared | {"channel": name, "token": token_hex(16)} for name in names])


def deliver(store: Store, now: datetime) -> list[Attempt]:
    """Send what is due, oldest first. A channel that fails is left alone for the rest of the round."""
    started = time.monotonic()

    def clock() -> datetime:
        return now + timedelta(seconds=time.monotonic() - started)

    with store.reading() as connection:
        due = select(deliveries.c.channel).where(_WAITING, deliveries.c.due_at <= now)
        names = set(connection.execute(due).scalars())
        busy = [channel for channel in read_channels(connection).values() if channel.name in names]
    attempts = []
    for channel in busy:
        while row := store.write(lambda connection: _claim(connection, channel.name, clock())):  # noqa: B023
            attempts.append(_attempt(store, channel, row, clock()))
            if not attempts[-1].sent:
                break
            time.sleep(_GAP)
    return attempts


def _claim(connection: Connection, channel: str, now: datetime) -> Row | None:
    """Take the channel's next delivery, so that nobody else sends it. Its row lock makes processes take turns."""
    connection.execute(select(channels.c.name).where(channels.c.name == channel).with_for_update())
    own = deliveries.c.channel == channel
    lately = select(func.count()).where(own, deliveries.c.tried_at >= now - timedelta(minutes=1))
    due = select(deliveries).where(own, _WAITING, deliveries.c.due_at <= now).order_by(deliveries.c.alert).limit(1)
    row = connection.execute(due).mappings().first()
    if row is None or connection.execute(lately).scalar_one() >= _MESSAGES_A_MINUTE:
        return None
    claimed = {"attempts": row["attempts"] + 1, "tried_at": now, "due_at": now + _LEASE}
    connection.execute(update(deliveries).where(own, deliveries.c.alert == row["alert"]).values(claimed))
    return dict(row) | claimed


def _attempt(store: Store, channel: Channel, row: Row, now: datetime) -> Attempt:
    message, raised_at = _compose(store, channel, row)
    try:
        outcome: Row = {"state": "sent", "problem": send(channel, message)}
    except DeliveryError as error:
        retry = now + timedelta(minutes=min(2 ** (row["attempts"] - 1), 60))
        outcome = {
            "state": "failed" if retry - raised_at > _RETRY_PERIOD else "waiting",
            "problem": str(error),
            "due_at": retry,
        }
    this = deliveries.c.alert == row["alert"], deliveries.c.channel == channel.name
    store.write(lambda connection: connection.execute(update(deliveries).where(*this).values(outcome)))
    return Attempt(row["alert"], channel.name, outcome["state"] == "sent", outcome["problem"])


def _compose(store: Store, channel: Channel, row: Row) -> tuple[Message, datetime]:
    with store.reading() as connection:
        (alert,) = read_alerts(connection, alerts.c.id == row["alert"], limit=1)
        query = connection.execute(select(topics.c.query).where(topics.c.name == alert.topic)).scalar()
        hits = read_hits(
            connection, alert.ids[:QUOTED], any_of(alert.words) if alert.words else parse_query(query or "")
        )
    return message_of(alert, hits, channel.language, row["token"]), alert.raised_at
