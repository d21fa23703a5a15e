"""Telling people when a topic meets a risk, spikes or turns negative."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from secrets import token_hex

from sqlalchemy import Connection, delete, select, update

from webie.opinion.alerts.channels import DeliveryError, channel_named
from webie.opinion.alerts.outbox import Attempt, deliver, enqueue, queue_message
from webie.opinion.alerts.records import Alert, recent_alerts, save_alert
from webie.opinion.alerts.rules import CheckContext, check_topic
from webie.opinion.alerts.sending import send
from webie.opinion.alerts.wording import Message
from webie.opinion.matching import searching
from webie.opinion.topics import Topic, list_topics, read_topics
from webie.opinion.wording import words_in
from webie.store import Store
from webie.store.bulk import insert_rows
from webie.store.schema import utc_now
from webie.store.schema.topics import alert_marks, topics

__all__ = ["Alert", "CheckResult", "queue_message", "recent_alerts", "send_alerts", "try_channel"]

logger = logging.getLogger("webie")
_KEYS_KEPT = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class CheckResult:
    """What one check of all topics did."""

    raised: list[Alert]
    attempts: list[Attempt]


def send_alerts(store: Store, now: datetime | None = None) -> CheckResult:
    """Check every topic, then deliver the new alerts and those to be retried. A failed delivery is logged."""
    now = now or utc_now()
    raised = _raise_alerts(store, now) if list_topics(store) else []
    attempts = deliver(store, now)
    for attempt in attempts:
        if attempt.problem:
            logger.warning("%s", attempt.problem)
    return CheckResult(raised, attempts)


def _raise_alerts(store: Store, now: datetime) -> list[Alert]:
    with searching(store) as index:
        context = CheckContext(store, index, now)
        saved = {row.name: row for row in index.connection.execute(select(topics))}
        checked = [
            (topic, saved[topic.name].turn, *check_topic(context, topic, saved[topic.name].created_at))
            for topic in read_topics(index.connection)
        ]
    raised: list[Alert] = []
    for topic, turn, found, keys in checked:
        if found or keys:
            raised += store.write(partial(_record, topic=topic, turn=turn, found=found, keys=keys, now=now))
    return raised


def _record(
    connection: Connection, topic: Topic, turn: int, found: list[Alert], keys: set[int], now: datetime
) -> list[Alert]:
    unchanged = update(topics).where(topics.c.name == topic.name, topics.c.turn == turn)
    if not connection.execute(unchanged.values(turn=turn + 1)).rowcount:
        return []  # another process was first; the next round starts from what it recorded
    expired = alert_marks.c.topic == topic.name, alert_marks.c.marked_at < now - _KEYS_KEPT
    connection.execute(delete(alert_marks).where(*expired))
    insert_rows(connection, alert_marks, [{"topic": topic.name, "mark": key, "marked_at": now} for key in keys])
    saved = [replace(alert, id=save_alert(connection, alert)) for alert in found]
    for alert in saved:
        enqueue(connection, alert.id, topic.channels, now)
    return saved


def try_channel(store: Store, name: str) -> None:
    """Send a test message. Raises DeliveryError if it does not get through."""
    channel = channel_named(store, name)
    words = words_in(channel.language)
    if problem := send(channel, Message(token_hex(16), words["prefix"] + words["test"], data={"kind": "test"})):
        raise DeliveryError(problem)
