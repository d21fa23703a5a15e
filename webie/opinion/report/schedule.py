"""Briefs that are sent to the alerts' channels every day, on Mondays, or on the first of the month."""

import json
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from webie.config import default_zone
from webie.errors import InputError
from webie.opinion.alerts import queue_message
from webie.opinion.alerts.channels import channel_named, list_channels
from webie.opinion.alerts.wording import inert
from webie.opinion.report import daily_brief, render_docx
from webie.opinion.report.periods import Period, start_of
from webie.opinion.report.wording import Wording
from webie.opinion.topics import check_name, list_topics
from webie.store import Store
from webie.store.bulk import insert_rows
from webie.store.queries import PostFilter
from webie.store.schema import utc_now
from webie.store.schema.events import brief_schedules

logger = logging.getLogger("webie")
_TIME = re.compile(r"\s*([01]?\d|2[0-3])[:：]([0-5]\d)\s*", re.ASCII)


@dataclass(frozen=True, slots=True)
class Schedule:
    """When a brief is sent, on which topics, and where to. No topics or no channels means all."""

    name: str
    period: Period = "day"
    at: str = "08:00"  # in the user's zone
    channels: Sequence[str] = ()
    topics: Sequence[str] = ()
    sent_at: datetime | None = None  # when its last brief was handed to the channels
    problem: str | None = None  # why the last one could not be made
    saved_at: datetime | None = field(default=None, compare=False)

    def last_due(self, now: datetime) -> datetime:
        hour, minute = map(int, self.at.split(":"))
        due = now.astimezone(default_zone()).replace(hour=hour, minute=minute, second=0, microsecond=0)
        due -= timedelta(days={"day": 0, "week": due.weekday(), "month": due.day - 1}[self.period])
        return due if due <= now else start_of(self.period, due)


def save_schedule(store: Store, schedule: Schedule) -> None:
    """Add a schedule, or change the one of the same name. Its first brief is the next that falls due."""
    now = utc_now()
    start_of(schedule.period, now)
    if not (time := _TIME.fullmatch(schedule.at)):
        raise InputError(f"{schedule.at[:20]!r} is not a time of day. Write it like 08:30.", field="at")
    list_topics(store, schedule.topics)
    for name in schedule.channels:
        channel_named(store, name)
    row = {"name": check_name(schedule.name), "period": schedule.period, "at": f"{time[1]:0>2}:{time[2]}"}
    lists = {"channels": json.dumps([*schedule.channels]), "topics": json.dumps([*schedule.topics])}
    whole = row | lists | {"saved_at": now, "problem": None}
    store.write(lambda connection: insert_rows(connection, brief_schedules, [whole], update=list(whole)[1:]))


def remove_schedule(store: Store, name: str) -> None:
    with store.writing() as connection:
        if not connection.execute(delete(brief_schedules).where(brief_schedules.c.name == name)).rowcount:
            raise InputError(f"There is no schedule '{name}'.")


def send_due_briefs(store: Store, now: datetime | None = None) -> list[Schedule]:
    """Queue each brief that is due, for the next `send_alerts`. After a pause, only a schedule's latest is sent."""
    now = now or utc_now()
    sent = []
    for schedule in list_schedules(store):
        if (due := schedule.last_due(now)) <= max(filter(None, (schedule.saved_at, schedule.sent_at))):
            continue
        try:
            _queue_brief(store, schedule, due)
            sent.append(replace(schedule, sent_at=now, problem=None))
            outcome: dict[str, object] = {"sent_at": now, "problem": None}
        except InputError as error:  # such as a topic that has been removed; it is tried again until that is mended
            outcome = {"problem": str(error)}
            if str(error) == schedule.problem:
                continue
            logger.warning("The brief '%s' was not sent: %s", schedule.name, error)
        with store.writing() as connection:
            connection.execute(update(brief_schedules).where(brief_schedules.c.name == schedule.name).values(outcome))
    return sent


def list_schedules(store: Store) -> list[Schedule]:
    with store.reading() as connection:
        rows = connection.execute(select(brief_schedules).order_by(brief_schedules.c.name)).all()
    return [
        replace(Schedule(**row._asdict()), channels=(*json.loads(row.channels),), topics=(*json.loads(row.topics),))
        for row in rows
    ]


def _queue_brief(store: Store, schedule: Schedule, due: datetime) -> None:
    channels = [channel_named(store, name) for name in schedule.channels] or list_channels(store)
    if not channels:
        raise InputError("There is no channel to send it to. Add one with `webie topics channel add`.")
    # A week or a month is the whole calendar one that has just ended.
    until = due if schedule.period == "day" else due.replace(hour=0, minute=0)
    brief = daily_brief(store, where=PostFilter(until=until), topics=schedule.topics, period=schedule.period)
    for language in sorted({channel.language for channel in channels}):
        wording = Wording(brief, language)
        texts = [sentence.text for paragraph in wording.summary() for sentence in paragraph]
        texts += [f"{heading}: {text}" for heading, text in wording.notes()]
        queue_message(
            store,
            f"brief {schedule.name} {due.isoformat()} {language}",
            inert(f"{wording.title()} {wording.period()}"),
            list(map(inert, texts)),
            channels=[channel.name for channel in channels if channel.language == language],
            data={
                "kind": "brief",
                "period": schedule.period,
                "since": brief.since.isoformat(),
                "until": until.isoformat(),
            },
            attachment=(f"{brief.file_stem}.docx", render_docx(brief, language)),
        )
