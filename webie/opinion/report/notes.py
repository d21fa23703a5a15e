"""What the analyst adds to a brief: its title, her assessment (研判) and advice (建议), and her picks."""

import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, delete, select

from webie.errors import InputError, LimitError
from webie.opinion.event_threads import thread_keys
from webie.opinion.events.clusters import find_cluster
from webie.opinion.report.periods import brief_key as brief_key
from webie.store import Store
from webie.store.bulk import insert_rows
from webie.store.schema import utc_now
from webie.store.schema.events import brief_notes, brief_picks

PickKind = Literal["post", "event"]  # a story is picked as an event is

LONGEST_TITLE, LONGEST_NOTE = 200, 10_000
_KEY = re.compile(r"(?:day|week|month|other):[\dW-]{1,20}|story:\d{1,18}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Notes:
    """The analyst's own words in one brief."""

    title: str = ""
    assessment: str = ""
    advice: str = ""


@dataclass(frozen=True, slots=True)
class Pick:
    """A post, an event or a story that the brief must show, under the analyst's title if she gives one."""

    kind: PickKind
    id: int
    title: str = ""
    comment: str = ""
    picked_at: datetime = field(default_factory=utc_now, compare=False)


def save_notes(store: Store, key: str, notes: Notes) -> None:
    """`key` is a brief's `key`."""
    if not _KEY.fullmatch(key):
        raise InputError(f"{key[:40]!r} is not the key of a brief.", field="key")
    row = {name: _checked(text, name) for name, text in asdict(notes).items()}
    with store.writing() as connection:
        key = _story_key(connection, key) if key.startswith("story:") else key
        insert_rows(connection, brief_notes, [{"brief": key} | row], update=list(row))


def read_notes(store: Store, key: str) -> Notes:
    with store.reading() as connection:
        row = connection.execute(select(brief_notes).where(brief_notes.c.brief == key)).first()
        if not row and key.startswith("story:"):  # they may be on a story that was merged into this one
            others = connection.execute(select(brief_notes).where(brief_notes.c.brief.like("story:%"))).all()
            row = next((own for own in others if _story_key(connection, own.brief) == key), None)
    return Notes(row.title, row.assessment, row.advice) if row else Notes()


def _story_key(connection: Connection, key: str) -> str:
    return brief_key(None, story=find_cluster(connection, int(key.removeprefix("story:"))).id)


def save_pick(store: Store, pick: Pick) -> None:
    """Add a pick, or change the one for the same item."""
    row = asdict(pick) | {name: _checked(getattr(pick, name), name) for name in ("title", "comment")}
    with store.writing() as connection:
        if pick.kind == "event":
            find_cluster(connection, pick.id)
        elif pick.kind != "post" or not thread_keys(connection, [pick.id]):
            raise InputError(f"No stored post has the id {pick.id}. `webie search` shows ids.")
        insert_rows(connection, brief_picks, [row], update=("title", "comment", "picked_at"))


def remove_pick(store: Store, kind: PickKind, number: int) -> None:
    if 0 < number < 2**63:
        picked = delete(brief_picks).where(brief_picks.c.kind == kind, brief_picks.c.id == number)
        store.write(lambda connection: connection.execute(picked))


def list_picks(store: Store, since: datetime | None = None) -> list[Pick]:
    """In the order picked."""
    query = select(brief_picks).order_by(brief_picks.c.picked_at, brief_picks.c.id)
    with store.reading() as connection:
        rows = connection.execute(query.where(brief_picks.c.picked_at >= since) if since else query)
        return [Pick(**row._asdict()) for row in rows]


def _checked(text: str, name: str) -> str:
    if len(text) > (longest := LONGEST_TITLE if name == "title" else LONGEST_NOTE):
        raise LimitError(f"That text is longer than {longest:,} characters. Shorten it.", field=name)
    text = text.encode(errors="replace").decode()
    return " ".join(text.split()) if name == "title" else "\n".join(text.strip().splitlines())
