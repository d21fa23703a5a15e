"""Importing and analysing posts, against filling an SQLite FTS5 trigram index with them.

    python -m bench.analysis --corpus FOLDER --posts 100000

The posts have 80 characters of real sentences. Each step of webie's is a new process, and its CPU includes its
start-up and its workers. The index is filled in this process, from texts that are already in memory.
"""

import argparse
import csv
import os
import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.store import real_texts

START = datetime(2025, 12, 1)
LENGTH = 80
THREADS = {"stand-alone posts": 1, "comments in threads of ten": 10}
ANALYSE = """
from webie.opinion.events import catch_up_events
from webie.store import open_store
catch_up_events(open_store())
"""


def made_posts(sentences: list[str], count: int, thread: int) -> Iterator[dict[str, str]]:
    """A month of posts from 20 sites. Only threads have titles."""
    chance = random.Random(0)
    for at in range(count):
        if at % thread == 0:
            url, title = f"http://site{int(20 ** chance.random())}.test/t/{at}", chance.choice(sentences)[:18]
        text = ""
        while len(text) < LENGTH:
            text += chance.choice(sentences)
        published = START + timedelta(days=30) * at / count
        own = {"author": f"user{chance.randrange(count // 5)}", "published": f"{published:%Y-%m-%d %H:%M:%S}"}
        yield {"url": url, "title": title if thread > 1 else "", "text": text[:LENGTH]} | own


def fill_fts(path: Path, texts: list[str]) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE VIRTUAL TABLE posts USING fts5(text, tokenize='trigram')")
        connection.executemany("INSERT INTO posts VALUES (?)", zip(texts))


def run_python(folder: Path, *words: str) -> None:
    settings = os.environ | {"WEBIE_HOME": str(folder), "WEBIE_DB": f"sqlite:///{folder / 'webie.db'}"}
    subprocess.run([sys.executable, *words], cwd=folder, env=settings, check=True, stdout=subprocess.DEVNULL)


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Of CPU, and by the clock."""
    cpu, clock = sum(os.times()[:4]), time.perf_counter()
    work()
    return sum(os.times()[:4]) - cpu, time.perf_counter() - clock


def measure(folder: Path, rows: list[dict[str, str]]) -> None:
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    steps = {
        "FTS5 trigram index": partial(fill_fts, folder / "fts.db", [row["text"] for row in rows]),
        "webie import": partial(run_python, folder, "-m", "webie", "import", "posts.csv"),
        "index, labels, reposts, events": partial(run_python, folder, "-c", ANALYSE),
    }
    peer = None
    for name, step in steps.items():
        cpu, clock = seconds(step)
        peer = peer or (cpu, clock)
        print(f"  {name:32} CPU {cpu:6.2f} s, {cpu / peer[0]:5.2f}x   clock {clock:6.2f} s, {clock / peer[1]:5.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--posts", type=int, default=100_000)
    arguments = parser.parse_args()
    sentences = real_texts(arguments.corpus)
    for shape, thread in THREADS.items():
        print(f"{arguments.posts:,} {shape}", flush=True)
        with TemporaryDirectory() as folder:
            measure(Path(folder), list(made_posts(sentences, arguments.posts, thread)))


if __name__ == "__main__":
    main()
