"""Alerts and other messages that wait to be delivered. Any number of processes may work through them."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from secrets import token_hex

from sqlalchemy import Connection, func, select, update

from webie.errors import InputError, LimitError
from webie.opinion.alerts.channels import Channel, DeliveryError, read_channels
from webie.opinion.alerts.quoting import quotations
from webie.opinion.alerts.records import MESSAGE, read_alerts
from webie.opinion.alerts.sending import send
from webie.opinion.alerts.wording import Message, message_of
from webie.store import Store
from webie.store.bulk import Row, insert_rows
from webie.store.posts.identity import key_of
from webie.store.schema import utc_now
from webie.store.schema.topics import alerts, channels, deliveries, messages

Text = str | Mapping[str, str]  # the latter by language

MAX_ATTACHMENT = 7 * 2**20  # bytes; MySQL takes twice that in one statement
_MESSAGES_A_MINUTE = 15  # a channel; DingTalk and WeCom take 20, and DingTalk then bars the robot for ten minutes
_GAP = 0.25  # seconds; Feishu takes 5 messages a second
_LEASE = timedelta(minutes=10)  # after which a process that was sending is taken to have died
_RETRY_PERIOD = timedelta(days=1)
_WAITING = deliveries.c.state == "waiting"


@dataclass(frozen=True, slots=True)
class Attempt:
    """One try at a delivery."""

    alert: int
    channel: str
    sent: bool
    problem: str | None


def queue_message(
    store: Store,
    key: str,
    subject: Text,
    paragraphs: Sequence[Text] = (),
    channels: Sequence[str] = (),
    data: Mapping[str, object] | None = None,
    attachment: tuple[str, bytes] | None = None,
) -> bool:
    """Have the next `send_alerts` send this to the named channels, or to all. False if `key` was queued before.

    Crawled text in it must have been through `inert`. Webhooks also get `data`, and mail the attached file.
    """
    file_name, file = attachment or (None, None)
    if file and len(file) > MAX_ATTACHMENT:
        raise LimitError(f"{file_name} is larger than the {MAX_ATTACHMENT >> 20} MB that a message may carry.")
    content = json.dumps({"texts": [subject, *paragraphs], "data": data or {}, "file": file_name})

    def work(connection: Connection) -> bool:
        known = _lock_channels(connection)
        if unknown := [name for name in channels if name not in known]:
            raise InputError(f"There is no channel '{unknown[0]}'. `webie topics list` shows them.", field="channels")
        if connection.execute(select(messages.c.alert).where(messages.c.message_key == key_of(key))).first():
            return False
        row = {"topic": "", "kind": MESSAGE, "raised_at": utc_now(), "posts": 0, "words": "[]", "ids": "[]"}
        alert = connection.execute(alerts.insert().values(row)).lastrowid
        message = {"alert": alert, "message_key": key_of(key), "content": content, "attachment": file}
        insert_rows(connection, messages, [message], update=())
        enqueue(connection, alert, channels, utc_now())
        return True

    return store.write(work)


def _lock_channels(connection: Connection) -> Sequence[str]:
    """Their names. Processes that would queue or send the same thing take turns by this lock."""
    return connection.execute(select(channels.c.name).order_by(channels.c.name).with_for_update()).scalars().all()


def enqueue(connection: Connection, alert: int, wanted: Sequence[str], now: datetime) -> None:
    shared = {"alert": alert, "state": "waiting", "attempts": 0, "due_at": now}
    names = [name for name in _lock_channels(connection) if name in wanted or not wanted]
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
        if channel.key_problem:
            attempts.append(_leave_waiting(store, channel))
            continue
        while row := store.write(lambda connection: _claim(connection, channel.name, clock())):  # noqa: B023
            attempts.append(_attempt(store, channel, row, clock()))
            if not attempts[-1].sent:
                break
            time.sleep(_GAP)
    return attempts


def _leave_waiting(store: Store, channel: Channel) -> Attempt:
    """A machine that has the key may still send them."""
    change = update(deliveries).where(_WAITING, deliveries.c.channel == channel.name)
    store.write(lambda connection: connection.execute(change.values(problem=channel.key_problem)))
    return Attempt(0, channel.name, False, channel.key_problem)


def _claim(connection: Connection, channel: str, now: datetime) -> Row | None:
    """Take the channel's next delivery, so that nobody else sends it."""
    _lock_channels(connection)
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
        query = select(messages, alerts.c.raised_at).join_from(messages, alerts, alerts.c.id == messages.c.alert)
        if queued := connection.execute(query.where(messages.c.alert == row["alert"])).first():
            content = json.loads(queued.content)
            subject, *rest = (text if isinstance(text, str) else text[channel.language] for text in content["texts"])
            attachment = (content["file"], queued.attachment) if queued.attachment else None
            return Message(row["token"], subject, rest, content["data"], attachment), queued.raised_at
        (alert,) = read_alerts(connection, alerts.c.id == row["alert"], limit=1)
        hits, thread = quotations(connection, alert)
    return message_of(alert, hits, channel.language, row["token"], thread), alert.raised_at
