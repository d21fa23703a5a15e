"""Search, trends, each page of the dashboard and the commands, timed on a large store.

    python -m bench.search --corpus FOLDER --folder SCRATCH --database mariadb --posts 10000000

The store is grown once (see `bench.store`) and kept in SCRATCH; ten million posts need about 20 GB. Requests go to
`webie serve`. CPU time is that of webie and the database's server together. Each run adds some posts to the store.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from functools import partial
from itertools import product
from operator import eq
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import numpy as np
import regex
from sqlalchemy import delete, func, select, update

from bench.store import SEED, TOPICS, copy_store, grow, make_seed, real_texts, take_posts, threads
from tests.support.mariadb import MariaDB
from tests.support.programs import free_port, is_listening, wait_until
from webie.opinion.alerts import send_alerts
from webie.opinion.events import find_events
from webie.opinion.holdings import holdings
from webie.opinion.indexer import pending_count, rebuild
from webie.opinion.search import search
from webie.opinion.trends import trend
from webie.store import Store, open_store
from webie.store.posts.writer import save_posts
from webie.store.queries import PostFilter
from webie.store.schema import posts, utc_now, watched
from webie.text.words import cut

MARIADB = [
    "buffer-pool-size=4G",
    "log-file-size=1G",
    "flush-method=fsync",
    "doublewrite=0",
    "flush-log-at-trx-commit=2",
]
PAGES = "/ /search /trends /inbox /events /topics /alerts /brief /brief/preview".split()
PANELS = "/parts/terms /parts/events /parts/reposts /parts/inboxes".split()
_open = build_opener(ProxyHandler({})).open


def last_post(store: Store) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.max(posts.c.id))) or 0


@contextmanager
def grown_store(folder: Path, database: str, size: int, texts: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Its URL, and the process of its server."""
    with ExitStack() as stack:
        seed = stack.enter_context(open_store(f"sqlite:///{folder}/seed.db"))
        if not last_post(seed):
            make_seed(seed, texts)
        url, servers = f"sqlite:///{folder}/posts_{size}.db", []
        if database == "mariadb":
            server = stack.enter_context(MariaDB(folder, *(f"--innodb-{option}" for option in MARIADB)))
            stack.callback(lambda: (server.execute("SHUTDOWN"), server.process.wait()))
            url, servers = f"mysql://root@127.0.0.1:{server.port}/posts_{size}", [server.process.pid]
            source, seed = seed, stack.enter_context(open_store(url.replace(f"posts_{size}", "seed")))
            if not last_post(seed):
                copy_store(source, seed)
        with open_store(url) as store:
            if not last_post(store):
                grow(seed, store, size // SEED)
            if pending_count(store) > SEED:
                sys.exit(f"{store.name} has an index of an earlier format. Delete it and its seed, to grow them again.")
            store.write(lambda connection: connection.execute(update(watched).values(next_visit=utc_now())))
        yield url, servers


def queries(texts: list[str]) -> dict[str, list[str]]:
    dice = random.Random(1)
    counts = Counter(word for text in texts[::4] for word in cut(text) if regex.fullmatch(r"\p{Han}+", word))
    common = [word for word, _ in counts.most_common() if len(word) > 1][:300]
    clauses = [run for text in dice.sample(texts, 200) for run in regex.findall(r"\p{Han}{6}", text)]
    return {
        "an uncommon word": dice.sample([word for word, count in counts.items() if count < 9 and len(word) > 1], 12),
        "the commonest words": common[:12],
        "the commonest characters": [word for word, _ in counts.most_common() if len(word) == 1][:6],
        "six characters": dice.sample(clauses, 12),
        "five common words": ["({} OR {} OR {}) {} -{}".format(*dice.sample(common, 5)) for _ in range(12)],
        "two common words": [" ".join(dice.sample(common, 2)) for _ in range(12)],
        "English": ["the", "AI", "film", '"directed by"', "C++", "NOT the"],
    }


def addresses(store: Store, by_kind: dict[str, list[str]]) -> dict[str, list[str]]:
    """The requests of each row of the table."""
    asked = {kind: [f"q={quote(query)}" for query in own] for kind, own in by_kind.items()}
    mixed = [query for own in asked.values() for query in own[:2]]
    topics = [f"topic={quote(name)}" for name in TOPICS]
    usual = ["", "", *topics[:3], f"group={quote('分组1')}", "sentiment=negative", asked["the commonest words"][-1]]
    rows = {f"search: {kind}": [f"/api/search?{query}" for query in own] for kind, own in asked.items()}
    for name, start in {
        "search: with filters": "/api/search?site=site1.test&site=site2.test&sentiment=negative&",
        "search: through threads": "/api/search?threads=true&",
        "search: by relevance": "/api/search?sort=relevance&",
        "search: by heat": "/api/search?sort=hottest&",
        "trend by day": "/api/trend?step=day&",
    }.items():
        rows[name] = [start + query for query in mixed]
    rows |= {page: [f"{page}?{query}" for query in usual] for page in PAGES}
    rows["/brief/preview"] = rows["/brief/preview"][1:5]
    rows |= {panel: [f"{panel}?since=7d&{query}" for query in usual] for panel in PANELS}
    hottest = find_events(store, where=PostFilter(since=utc_now() - timedelta(days=7)), limit=3).events
    rows["/events/ID"] = [f"/events/{number}" for event in hottest for number in (event.id, event.story)]
    rows["/posts/ID"] = [f"/posts/{post}" for post in random.Random(2).sample(range(1, last_post(store)), 6)]
    rows["/sites"] = ["/sites", "/sites?state=trouble", "/sites/details?address=http://site1.test/", "/channels"]
    ever = ["", topics[0], asked["the commonest words"][-2], asked["an uncommon word"][0]]
    for page in ("/", "/search", "/trends", "/events", "/parts/terms", "/parts/reposts"):
        rows[f"{page}, all time"] = [f"{page}?since=all&{query}" for query in ever]
    rows["/inbox, read posts too"] = [f"/inbox?show=all&{topic}" for topic in topics[:3]]
    rows["/api/sites"] = ["/api/sites"]
    return rows


class Timer:
    """Prints milliseconds by the clock, and of the CPU time of some processes and their finished children."""

    def __init__(self, processes: list[int], only: str) -> None:
        self.processes, self._only = processes, re.compile(only)
        print(f"{'':<34} {'calls':>5} {'median':>7} {'95th':>7} {'CPU':>7} {'95th':>7}")

    def _now(self) -> np.ndarray:
        own = sum(time.clock_gettime(~process << 3 | 2) for process in self.processes)  # Linux's clock of a process
        return np.array([time.perf_counter(), own + os.times().children_user + os.times().children_system]) * 1000

    def row(self, name: str, *calls: Callable[[], object]) -> None:
        if self._only.search(name):
            times = [-self._now() + (call(), self._now())[1] for call in calls]
            figures = np.percentile(times, [50, 95], axis=0).T.ravel()
            print(f"{name:<34} {len(calls):>5}", *(f"{figure:7,.0f}" for figure in figures), flush=True)


def measure(url: str, servers: list[int], texts: list[str], only: str) -> None:
    by_kind, port = queries(texts), free_port()
    webie, options = [sys.executable, "-m", "webie"], {"env": os.environ | {"WEBIE_DB": url}}
    quiet = options | {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}

    def get(address: str) -> Callable[[], object]:
        return lambda: _open(f"http://127.0.0.1:{port}{address}").read()

    with open_store(url) as store:
        rows, timer = addresses(store, by_kind), Timer(servers, only)
        new = threads(texts, utc_now(), timedelta(hours=1), first=last_post(store))
        for command in (["search", "地铁", "--since", "7d"], ["search", "地铁"], ["status"]):
            timer.row(f"webie {' '.join(command)}", partial(subprocess.run, [*webie, *command], **quiet))
        with subprocess.Popen([*webie, "serve", f"--port={port}"], stderr=subprocess.DEVNULL, **options) as server:
            try:
                timer.processes = [*servers, server.pid]
                timer.row(
                    "webie serve, until it answers",
                    lambda: (wait_until(lambda: is_listening(port)), get("/api/topics")()),
                )
                wait_until(lambda: is_listening(port))
                timer.row("/, just after the start", get("/"))
                for name, own in rows.items():
                    if re.search(only, name):
                        get(own[-1].partition("?")[0] + "?since=1h" if name in PAGES + PANELS else "/api/status")()
                    timer.row(name, *map(get, own))
                for _ in range(2):
                    save_posts(store, take_posts(new, 200))
                    timer.row("/, just after 200 new posts", get("/"))
                peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
            finally:
                server.terminate()
        timer.processes = [*servers, os.getpid()]
        timer.row("the first alert check", partial(send_alerts, store))
        timer.row("a later alert check", *[partial(send_alerts, store)] * 3)
        last, batches = last_post(store), [take_posts(new, 4000) for _ in range(3)]
        timer.row("storing 4,000 posts", *(partial(save_posts, store, batch) for batch in batches))
        store.write(lambda connection: connection.execute(delete(posts).where(posts.c.id > last)))
        print(f"{last:,} posts in {store.name}; the server's memory peaked at {int(peak) >> 10} MB")


def check(url: str, texts: list[str]) -> None:
    """Compare the answers with those after all posts are really indexed. Use a small store."""
    asked = ["", *TOPICS.values(), *(own[0] for own in queries(texts).values())]
    filters = [PostFilter(), PostFilter(since=utc_now() - timedelta(days=3), until=utc_now(), sentiments=["negative"])]

    def answers() -> list[object]:
        calls = product((search, partial(search, sort="hottest"), trend), asked, filters, (False, True))
        return [holdings(store), *(ask(store, query, where, threads=whole) for ask, query, where, whole in calls)]

    with open_store(url) as store:
        grown = answers()
        rebuild(store)
        print(f"{sum(map(eq, grown, answers()))} of {len(grown)} answers are the same")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--folder", type=Path, required=True)
    parser.add_argument("--database", choices=["sqlite", "mariadb"], default="sqlite")
    parser.add_argument("--posts", type=int, default=100_000, help=f"a multiple of {SEED}")
    parser.add_argument("--only", default="", help="a pattern for the names of the rows to time")
    parser.add_argument("--check", action="store_true", help="compare it with a really indexed store instead")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    texts = real_texts(arguments.corpus)
    with grown_store(arguments.folder.resolve(), arguments.database, arguments.posts, texts) as (url, servers):
        if arguments.check:
            check(url, texts)
        else:
            measure(url, servers, texts, arguments.only)


if __name__ == "__main__":
    main()
