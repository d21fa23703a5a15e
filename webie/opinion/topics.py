"""Saved queries. A topic's posts are those that match, and the replies in threads that do."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import category

from sqlalchemy import Connection, delete, select, update

from webie.errors import InputError
from webie.opinion.index import Index
from webie.opinion.matching import Matches, find, match, searching
from webie.opinion.query import list_hint, parse_query
from webie.opinion.subsets import among_ids
from webie.sheets import read_rows
from webie.store import Store
from webie.store.bulk import Row, insert_rows
from webie.store.queries import PostFilter
from webie.store.schema import utc_now
from webie.store.schema.events import brief_schedules
from webie.store.schema.topics import alert_marks, alerts, channels, deliveries, marks, risks, topics

LONGEST_NAME = 100
_COLUMNS = {
    "name": ["topic", "名称", "话题", "主题", "专题"],
    "query": ["keywords", "keyword", "查询", "关键词", "关键字", "检索式"],
    "subject": ["主体", "对象", "监测对象"],
    "aliases": ["alias", "别名", "简称"],
}
_MAX_ALIASES = 50
_LIST_SEPARATOR = re.compile(r"[、，,;；|\n]")
_NO_QUOTES = dict.fromkeys(map(ord, '"“”＂「」'), " ")
_OWNED = (alert_marks, marks, risks)  # tables whose rows go with their topic


@dataclass(frozen=True, slots=True)
class Topic:
    """A saved query, and the subject whose good name it watches."""

    name: str
    query: str
    sites: tuple[str, ...] = ()  # none means all
    channels: tuple[str, ...] = ()  # that get its alerts; none means all
    subject: str = ""  # with none, risk is judged for whatever the query finds
    aliases: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """What its subject is called."""
        return (self.subject or self.name, *self.aliases) if self.subject or self.aliases else ()

    def match(self, index: Index, where: PostFilter | None = None, *, after: int = 0) -> Matches:
        """Its posts, less those marked as not relevant to it."""
        found = match(index, parse_query(self.query), self.within(where), threads=True, after=after)
        return among_ids(found, marked_posts(index.connection, "irrelevant", self.name), invert=True)

    def find(self, store: Store, where: PostFilter | None = None) -> Matches:
        """The same, from a store."""
        with searching(store) as index:
            return self.match(index, where)

    def within(self, where: PostFilter | None = None) -> PostFilter:
        """The filter for its posts, to use with `threads=True`."""
        where = where or PostFilter()
        if not self.sites:
            return where
        # No site has an empty name, whereas an empty list would take them all.
        return replace(where, sites=[site for site in self.sites if site in (where.sites or self.sites)] or [""])


def marked_posts(connection: Connection, mark: str, topic: str = "", *, after: int = 0) -> list[int]:
    """The ids of the posts that have this mark."""
    query = select(marks.c.post).where(marks.c.mark == mark, marks.c.topic == topic, marks.c.post > after)
    return list(connection.execute(query.where(marks.c.value)).scalars())


def make_topic(
    name: str,
    query: str = "",
    subject: str = "",
    aliases: Sequence[str] = (),
    sites: Sequence[str] = (),
    channels: Sequence[str] = (),
) -> Topic:
    """A checked topic, from what a user typed. With no query, it is the posts that name its subject, or else it."""
    name, subject = check_name(name), subject.strip()
    listed = [aliases] if isinstance(aliases, str) else aliases
    others = dict.fromkeys(alias.strip() for each in listed for alias in _LIST_SEPARATOR.split(each) if alias.strip())
    if not query.strip():
        if hint := list_hint((subject or name).translate(_NO_QUOTES)):
            raise InputError(f"The topic '{name}' needs a query, since its name is a list.{hint}", field="query")
        query = " OR ".join(f'"{each.translate(_NO_QUOTES).strip()}"' for each in (subject or name, *others))
    topic = Topic(name, query.strip(), tuple(sites), tuple(channels), subject, tuple(others))
    _row_of(topic)
    return topic


def check_name(name: str, field: str = "name") -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or any(category(each) in ("Cc", "Cs") for each in name):
        message = f"{name[:LONGEST_NAME]!r} cannot be a name. Use 1 to {LONGEST_NAME} printable characters."
        raise InputError(message, field=field)
    return name


def add_topic(store: Store, *added: Topic, replace: bool = False) -> None:
    """Save all of these or none. With `replace`, a topic of the same name is changed and keeps its past alerts."""
    store.write(lambda connection: _save(connection, added, replace=replace))


def edit_topic(store: Store, name: str, changed: Topic) -> None:
    """Change the topic that is called `name`, perhaps its name too. Its alerts and marks stay, and none is resent."""
    list_topics(store, [name])
    new_name = check_name(changed.name)

    def work(connection: Connection) -> None:
        if new_name != name:
            if connection.execute(select(topics.c.name).where(topics.c.name == new_name)).first():
                raise InputError(f"The topic '{new_name}' exists already. Choose another name.", field="name")
            connection.execute(update(topics).where(topics.c.name == name).values(name=new_name))
            for table in _OWNED:
                connection.execute(delete(table).where(table.c.topic == new_name))
            for table in (*_OWNED, alerts):
                connection.execute(update(table).where(table.c.topic == name).values(topic=new_name))
            for schedule in connection.execute(select(brief_schedules)).all():
                names = json.dumps([new_name if each == name else each for each in json.loads(schedule.topics)])
                connection.execute(update(brief_schedules).filter_by(name=schedule.name).values(topics=names))
        _save(connection, [changed], replace=True)

    store.write(work)


def _save(connection: Connection, added: Sequence[Topic], *, replace: bool) -> None:
    rows = [_row_of(topic) for topic in added]
    known = connection.execute(select(channels.c.name)).scalars().all()
    if unknown := [name for topic in added for name in topic.channels if name not in known]:
        message = f"There is no channel '{unknown[0]}'. Add it first, with `webie topics channel add`."
        raise InputError(message, field="channels")
    saved = {row.name: row for row in connection.execute(select(topics))}
    if not replace and (taken := [row["name"] for row in rows if row["name"] in saved]):
        raise InputError(f"The topic '{taken[0]}' exists already. Use --replace to change it.", field="name")
    for row in rows:
        # To a changed query or list of sites, what is out already is backfill.
        if (old := saved.get(row["name"])) and (old.query, old.sites) == (row["query"], row["sites"]):
            row["created_at"] = old.created_at
    insert_rows(connection, topics, rows, update=("query", "sites", "channels", "subject", "aliases", "created_at"))


def site_warnings(store: Store, sites: Sequence[str]) -> list[str]:
    """A topic may name a site before it is crawled, but a mistyped one would keep it silent."""
    known = find(store).count_by("site") if sites else {}
    unknown = [site for site in sites if site not in known]
    return [f"No stored post has the site '{site}' yet. `webie status` lists the names." for site in unknown]


def _row_of(topic: Topic) -> Row:
    name = check_name(topic.name)
    try:
        parse_query(topic.query)
    except InputError as error:
        error.field = "query"
        raise
    # As text to find, such a list would match nothing, and the topic would stay silent for good.
    if hint := list_hint(topic.query):
        raise InputError(f"The topic '{name}' cannot be saved.{hint}", field="query")
    if len(topic.aliases) > _MAX_ALIASES:
        raise InputError(f"A subject can have at most {_MAX_ALIASES} aliases.", field="aliases")
    subject = topic.subject and check_name(topic.subject, "subject")
    aliases = [check_name(alias, "aliases") for alias in topic.aliases]
    lists = {"sites": json.dumps(topic.sites), "channels": json.dumps(topic.channels), "aliases": json.dumps(aliases)}
    return {"name": name, "query": topic.query.strip(), "subject": subject, "created_at": utc_now(), **lists}


def topics_in_file(path: Path) -> list[Topic]:
    """From text, CSV or XLSX: a name on each line, then perhaps a query, a subject and its aliases."""
    found: dict[str, Topic] = {}
    for row in read_rows(path, _COLUMNS, headerless=True):
        name, query = row["name"] or row["query"][:LONGEST_NAME], row["query"]
        try:
            topic = make_topic(name, query, row["subject"], row["aliases"])
            if found.setdefault(check_name(name), topic) != topic:
                raise InputError(f"'{name}' is listed twice, with different queries. Rename one.")
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    if not found:
        raise InputError(f"{path} lists no topics. Write a name on each line.")
    return list(found.values())


def list_topics(store: Store, names: Sequence[str] = ()) -> list[Topic]:
    """The topics with these names, or all, by name."""
    with store.reading() as connection:
        saved = {topic.name: topic for topic in read_topics(connection)}
    if unknown := [name for name in names if name not in saved]:
        raise InputError(f"There is no topic '{unknown[0]}'. `webie topics list` shows them.")
    return [saved[name] for name in names or saved]


def read_topics(connection: Connection) -> list[Topic]:
    def listed(text: str | None) -> tuple[str, ...]:
        return tuple(json.loads(text or "[]"))

    return [
        Topic(row.name, row.query, listed(row.sites), listed(row.channels), row.subject or "", listed(row.aliases))
        for row in connection.execute(select(topics).order_by(topics.c.name))
    ]


def remove_topic(store: Store, name: str) -> None:
    """Its past alerts stay on record; those not yet sent never will be."""
    list_topics(store, [name])
    its_alerts = deliveries.c.alert.in_(select(alerts.c.id).where(alerts.c.topic == name))
    with store.writing() as connection:
        connection.execute(delete(topics).where(topics.c.name == name))
        for table in _OWNED:
            connection.execute(delete(table).where(table.c.topic == name))
        connection.execute(
            update(deliveries).where(its_alerts, deliveries.c.state == "waiting").values(state="dropped")
        )
