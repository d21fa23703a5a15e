"""Storing posts into a small store and into a large one, on SQLite and MariaDB.

python -m bench.store --folder FOLDER

The large store is filled by SQL, with copies of the small one under new threads and hashes. It is kept in FOLDER,
which needs about 10 GB. The timed posts go through the crawl's own writer, into both stores in turn.
"""

import argparse
import random
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path

from sqlalchemy import func, select

from tests.support.mariadb import MariaDB
from webie.model import Post
from webie.store import Store, open_store
from webie.store.posts.identity import digest
from webie.store.posts.writer import PagePosts, save_posts
from webie.store.schema import posts

SMALL, SITES, PER_PAGE, BATCH_PAGES, ROUNDS = 100_000, 200, 10, 400, 20
NEW_HASH = {
    "sqlite": "rehash(thread_key + {shift}, hash)",
    "mysql": "CONCAT(LEFT(UNHEX(MD5(thread_key + {shift})), 6), RIGHT(hash, 6))",
}


def pages(first_thread: int) -> Iterator[PagePosts]:
    """Threads of one page from many sites, as a watch over them brings."""
    dice = random.Random(first_thread)
    prose = "".join(chr(dice.randrange(0x4E00, 0x5E00)) for _ in range(5000))
    for thread in count(first_thread):
        url = f"http://bbs{thread % SITES}.test/thread-{thread}.html"
        opened = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=dice.randrange(3_000_000))
        shared = {"url": url, "thread": str(thread), "title": f"主题 {thread}", "board": "闲聊", "precision": "minute"}
        yield PagePosts(
            url,
            [
                Post(
                    kind="reply" if floor else "topic",
                    author=f"用户{dice.randrange(100_000)}",
                    published=opened + timedelta(minutes=floor * 7),
                    post_id=str(thread * PER_PAGE + floor),
                    text=prose[(start := dice.randrange(4800)) : start + dice.randrange(10, 110)],
                    **shared,
                )
                for floor in range(PER_PAGE)
            ],
        )


def last_id(store: Store) -> int:
    with store.reading() as connection:
        return connection.execute(select(func.max(posts.c.id))).scalar() or 0


def fill(store: Store, size: int) -> None:
    if not last_id(store):
        source = pages(1)
        for _ in range(SMALL // PER_PAGE // BATCH_PAGES):
            save_posts(store, list(islice(source, BATCH_PAGES)))
    dialect = store.engine.dialect.name
    kept = ", ".join(column.name for column in posts.c if column.name not in ("id", "hash", "thread_key"))
    with store.reading() as connection:
        held = connection.execute(select(func.count()).select_from(posts)).scalar_one()
    for shift in range(held, size, SMALL):
        with store.writing() as connection:
            if dialect == "sqlite":
                rehash = lambda thread, old: digest(str(thread), 6) + old[6:]  # noqa: E731
                connection.connection.create_function("rehash", 2, rehash)
            connection.exec_driver_sql(
                f"INSERT INTO posts ({kept}, thread_key, hash) SELECT {kept}, thread_key + {shift}, "
                f"{NEW_HASH[dialect].format(shift=shift)} FROM posts ORDER BY id LIMIT {SMALL}"
            )


def compare(name: str, urls: list[str], size: int) -> None:
    for url, wanted in zip(urls, (SMALL, size), strict=True):
        with open_store(url) as store:
            fill(store, wanted)
    opening, storing, stores = [], [0.0, 0.0], []
    for url in urls:
        began = time.perf_counter()
        stores.append(open_store(url))
        opening.append(time.perf_counter() - began)
    sources = [pages(10**8 + last_id(store)) for store in stores]
    for _ in range(ROUNDS):
        for at, store in enumerate(stores):
            batch = list(islice(sources[at], BATCH_PAGES))
            began = time.perf_counter()
            save_posts(store, batch)
            storing[at] += time.perf_counter() - began
    small, large = (ROUNDS * BATCH_PAGES * PER_PAGE / seconds for seconds in storing)
    print(f"{name}: {small:,.0f} posts a second at {SMALL:,}, {large:,.0f} at {size:,} ({large / small:.0%})", end="; ")
    print(f"opening takes {opening[0] * 1e3:.0f} ms and {opening[1] * 1e3:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--posts", type=int, default=10_000_000)
    parser.add_argument("--buffer-pool", default="1G", help="MariaDB's innodb_buffer_pool_size")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for file in folder.glob("small.db*"):
        file.unlink()
    compare("SQLite", [f"sqlite:///{folder}/{name}.db" for name in ("small", "large")], arguments.posts)
    with MariaDB(folder, f"--innodb-buffer-pool-size={arguments.buffer_pool}", "--innodb-log-file-size=1G") as server:
        server.execute("DROP DATABASE IF EXISTS small")
        compare(
            "MariaDB", [f"mysql://root@127.0.0.1:{server.port}/{name}" for name in ("small", "large")], arguments.posts
        )


if __name__ == "__main__":
    main()
