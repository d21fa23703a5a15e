"""Growing a large store from a small one, since analysing ten million posts takes hours.

The seed is two days of 2,000 sites and five topics, stored and analysed by webie itself. The large store repeats it
back in time under new ids: posts, labels, index segments, events, reposts, risks and alerts. So each copy has its own
events and reposts, where a real analysis would join them. What only the analysis of new posts reads, such as the keys
of reposts, is kept for the last copy alone.
"""

import json
import lzma
import random
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, Table, func, select, update

from webie.config import default_zone
from webie.model import Post
from webie.opinion.alerts import send_alerts
from webie.opinion.events import catch_up_events, find_events
from webie.opinion.marks import set_marks
from webie.opinion.report.notes import Pick, save_pick
from webie.opinion.risk import risks_of
from webie.opinion.segments import UNDATED, StoredSegment
from webie.opinion.topics import add_topic, list_topics, make_topic
from webie.store import Store
from webie.store.bulk import insert_rows
from webie.store.connection import connect
from webie.store.crawl.health import RunReport, save_report
from webie.store.crawl.watchlist import Listed, add_sites
from webie.store.posts.identity import key_of
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.queries import PostFilter
from webie.store.schema import metadata, posts, runs, utc_now, watched
from webie.store.schema.events import event_state
from webie.store.schema.opinion import index_posts, index_state
from webie.store.schema.topics import topics

SEED, SPAN, SITES = 50_000, timedelta(days=2), 2000
TOPICS = {
    "交通": "地铁 OR 公交",
    "医疗": "医院 OR 医生",
    "快递": "快递 -好评",
    "教育": "高考 OR 幼儿园",
    "苹果": "iphone OR 苹果手机",
}
_VISIT, _VISITS_KEPT = timedelta(minutes=15), 3 * 96


def real_texts(corpus: Path) -> list[str]:
    texts = []
    for name in ("sentiment", "triples-zh", "triples-en"):
        with lzma.open(corpus / name / "train.jsonl.xz") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    return texts


def threads(texts: list[str], end: datetime, span: timedelta, first: int = 1) -> Iterator[PagePosts]:
    """Of clauses of real texts. A fifth share their news with others, a tenth are old, and a few have no time."""
    dice = random.Random(first)
    clauses = [clause for text in texts for clause in re.findall(r"[^，。！？]{2,80}[，。！？]?", text)]
    happenings = [dice.choice([text for text in dice.sample(texts, 200) if len(text) > 90]) for _ in range(300)]

    def prose(size: int) -> str:
        return "".join(dice.choices(clauses, k=size))

    for thread in count(first):
        site, kind = int((SITES + 1) ** dice.random()) if thread > SITES else thread, dice.choice(["topic", "article"])
        title, text = prose(3)[:18], prose(22 if kind == "article" else 6)
        if dice.random() < 0.2:
            told = happenings[int(len(happenings) ** dice.random())]
            title, text = told[:12] + prose(1)[:6], told if dice.random() < 0.4 else told + prose(12)
        replies = min(int(dice.paretovariate(1.25) * 3) - 3, 300)
        opened = end - (span * dice.random() if dice.random() > 0.1 else timedelta(days=300) * dice.random())
        shared = {"url": f"http://site{site}.test/thread-{thread}.html", "thread": str(thread), "title": title}
        shared |= {"board": f"版块{site % 400}-{dice.randrange(12)}", "precision": "minute"}
        times = [opened, *sorted(min(opened + timedelta(hours=dice.expovariate(1)), end) for _ in range(replies))]
        shown = [
            Post(
                kind="reply" if floor else kind,
                author=f"用户{dice.randrange(100_000)}",
                published=None if thread % 200 == 0 else time.astimezone(default_zone()),
                post_id=f"{thread}-{floor}",
                text=prose(dice.randint(1, 8)) if floor else text,
                reply_count=None if floor else replies,
                source=f"日报{dice.randrange(50)}" if kind == "article" and not floor else None,
                **shared,
            )
            for floor, time in enumerate(times)
        ]
        yield PagePosts(shared["url"], shown, seen_at=max(opened, end - span))


def take_posts(source: Iterator[PagePosts], size: int) -> list[PagePosts]:
    pages = []
    while size:
        pages.append(page := next(source))
        del page.posts[size:]
        size -= len(page.posts)
    return pages


def make_seed(store: Store, texts: list[str], size: int = SEED) -> None:
    now = utc_now()
    pages = iter(sorted(take_posts(threads(texts, now, SPAN), size), key=lambda page: page.seen_at))
    while batch := list(islice(pages, 500)):
        save_posts(store, batch)
    add_topic(store, *(make_topic(name, query) for name, query in TOPICS.items()))
    listed = [
        Listed(site_key=key_of(host), address=f"http://{host}/", claim=host, name=f"站点{at}", **group)
        for at in range(1, SITES + 1)
        for host, group in [(f"site{at}.test", {"group_name": f"分组{at % 10}", "interval_seconds": _VISIT.seconds})]
    ]
    add_sites(store, listed)
    with store.writing() as connection:
        connection.execute(update(topics).values(created_at=now - SPAN))
        connection.execute(update(posts).where(posts.c.id % 100 == 0).values(gone_at=now))
        connection.execute(update(watched).values(site=watched.c.claim, start_url=watched.c.address, last_visit=now))
        for at, site in enumerate(listed):
            report = RunReport(site=site.claim, start_url=site.address, finished_at=now, content_pages=1, posts=9)
            if at % 50 == 49:
                report.fail("unreachable", "It did not answer")
            save_report(connection, report)
    catch_up_events(store)
    for topic in list_topics(store):
        risks_of(store, topic, topic.find(store).column("id").tolist())
    for hours in (36, 24, 12, 0):
        send_alerts(store, now - timedelta(hours=hours))


def copy_store(source: Store, target: Store) -> None:
    with source.reading() as reading, target.writing() as writing:
        for table in metadata.tables.values():
            insert_rows(writing, table, [dict(row) for row in reading.execute(select(table)).mappings()])


def grow(seed: Store, store: Store, copies: int) -> None:
    """Fill an empty store. On MariaDB the seed is a database of the same server."""
    store.close()  # SQLite changes its journal only for a lone connection
    with seed.reading() as connection:
        size, last_event, generation, sites = (
            connection.execute(select(func.max(column))).scalar_one()
            for column in (posts.c.id, event_state.c.last_id, index_state.c.generation, runs.c.id)
        )
        segments = [StoredSegment.unpack(*row) for row in connection.execute(select(index_posts))]
    engine = connect(store.engine.url, patient=True)
    with engine.connect() as connection:
        on_sqlite = connection.dialect.name == "sqlite"
        fast = ["PRAGMA journal_mode=OFF", "PRAGMA synchronous=OFF", "PRAGMA cache_size=-1000000"]
        for statement in [*fast, f"ATTACH '{seed.name}' AS seed"] if on_sqlite else ["SET unique_checks=0"]:
            connection.connection.cursor().execute(statement)
        indexes = [index for table in metadata.tables.values() for index in table.indexes]
        for index in indexes:
            index.drop(connection)
        for table in metadata.tables.values():
            for copy in range(_VISITS_KEPT if table is runs else copies):
                shift = _Shift(on_sqlite, copy, copies, size, last_event, generation, sites)
                if table is index_posts:
                    insert_rows(connection, table, [shift.segment(segment).pack() for segment in segments])
                elif (changes := shift.changes(table)) is not None:
                    _copy_rows(connection, "seed" if on_sqlite else str(seed.engine.url.database), table, changes)
                connection.commit()
        for index in indexes:
            index.create(connection)
        connection.commit()
    engine.dispose()
    _use(store, size * copies)


def _copy_rows(connection: Connection, seed: str, table: Table, changes: dict[str, str]) -> None:
    names = {column.name: connection.dialect.identifier_preparer.quote(column.name) for column in table.c}
    values = ", ".join(changes.get(name, "{}").replace("{}", quoted) for name, quoted in names.items())
    connection.exec_driver_sql(
        f"INSERT INTO {table.name} ({', '.join(names.values())}) SELECT {values} FROM {seed}.{table.name}"
    )


class _Shift:
    """How one copy differs from the seed. The last has its times, and the ids of its events."""

    def __init__(self, on_sqlite: bool, copy: int, copies: int, size: int, events: int, segments: int, sites: int):
        self.on_sqlite, self.copy, self.age, self.sites = on_sqlite, copy, copies - 1 - copy, sites
        self.posts, self.events, self.segments = copy * size, self.age * events, copy * segments
        self.seconds = self.age * int(SPAN.total_seconds())
        self.salt = copy << 28 | copy * 2654435761 % 2**28  # XORed with a thread's key

    def segment(self, stored: StoredSegment) -> StoredSegment:
        ids, times, keys = (stored.columns[name].astype(np.int64) for name in ("id", "time", "threads"))
        changed = {"id": ids + self.posts, "time": times - self.seconds * (times != UNDATED)}
        changed["threads"], changed["thread"] = np.unique(
            keys[stored.columns["thread"]] ^ self.salt, return_inverse=True
        )
        return StoredSegment(stored.number + self.segments, stored.columns | changed, stored.names)

    def _earlier(self, seconds: int) -> str:
        return f"datetime({{}}, '-{seconds} seconds')" if self.on_sqlite else f"{{}} - INTERVAL {seconds} SECOND"

    def changes(self, table: Table) -> dict[str, str] | None:
        """SQL for the columns that change, where {} is the seed's value. None if this copy leaves the table out."""
        post, event, segment = (f"{{}} + {step}" for step in (self.posts, self.events, self.segments))
        time, seconds = (
            self._earlier(self.seconds),
            f"CASE WHEN {{}} = {UNDATED} THEN {{}} ELSE {{}} - {self.seconds} END",
        )
        thread = f"{{}} + {self.salt} - 2 * CAST({{}} & {self.salt} AS SIGNED)"
        visit = self._earlier((_VISITS_KEPT - 1 - self.copy) * _VISIT.seconds)
        in_each = {
            "posts": {"id": post, "thread_key": thread}
            | dict.fromkeys(("published", "first_seen", "last_seen", "gone_at"), time),
            "index_segments": {"id": segment, "last_post": post, "earliest": seconds, "latest": seconds},
            "index_tokens": {"segment": segment},
            "events": {"id": event, "story": event, "merged_into": event, "first_time": seconds, "last_time": seconds},
            "event_threads": {"thread": thread, "post": post, "time": seconds, "event": event},
            "reposts": {"post": post, "original": post},
            "risks": {"post": post},
            "alerts": {"id": f"{{}} + {1000 * self.copy}", "raised_at": time},
            "runs": {"id": f"{{}} + {self.sites * self.copy}", "started_at": visit, "finished_at": visit},
        }
        in_last = {"post": post, "generation": segment, "last_id": f"{{}} * {self.copy + 1}"}
        return in_each.get(table.name, None if self.age else in_last)


def _use(store: Store, size: int) -> None:
    """As an analyst would have, who read her inboxes a day ago."""
    store.write(lambda connection: connection.execute(update(topics).values(seen_post=size - SEED // SPAN.days)))
    for topic in list_topics(store):
        newest = topic.find(store).first_ids(20)
        set_marks(store, newest[::2], starred=True)
        set_marks(store, newest[1::4], topic, irrelevant=True)
    save_pick(store, Pick("post", size))
    for event in find_events(store, where=PostFilter(since=utc_now() - timedelta(days=1)), limit=2).events:
        save_pick(store, Pick("event", event.id))
