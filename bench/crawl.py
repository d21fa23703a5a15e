"""The crawl beside a plain Scrapy spider: copies of a recorded Discuz! forum into MariaDB.

python -m bench.crawl --corpus FOLDER
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pymysql

from tests.support.mariadb import MariaDB


@dataclass
class Timing:
    posts: int
    cpu: float
    wall: float
    megabytes: float

    @property
    def per_cpu(self) -> float:
        return self.posts / self.cpu

    @property
    def per_second(self) -> float:
        return self.posts / self.wall


@contextmanager
def replaying(corpus: Path, *sites: str) -> Iterator[str]:
    """The URL of a proxy that answers from recorded sites."""
    command = [sys.executable, corpus / "tools/replay.py", *(corpus / "corpus/sites" / site for site in sites)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def timed(command: list[str | Path], folder: str, environment: dict[str, str]) -> tuple[float, float, float]:
    """CPU seconds, with those of its workers; seconds by the clock; and peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *command], cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument("--copies", type=int, default=20)
    arguments = parser.parse_args()
    corpus, copies = arguments.corpus.resolve(), arguments.copies

    with tempfile.TemporaryDirectory() as folder, MariaDB(Path(folder)) as server, replaying(corpus, "discuz") as proxy:

        def run(name: str, table: str, command: list[str | Path]) -> Timing:
            url = server.new_database(name)
            cost = timed(
                [url if part == "DATABASE" else part for part in command],
                folder,
                {"http_proxy": proxy, "WEBIE_DB": url},
            )
            with pymysql.connect(host="127.0.0.1", port=server.port, user="root", database=name) as connection:
                cursor = connection.cursor()
                cursor.execute(f"SELECT COUNT(*) FROM {table}")
                timing = Timing(cursor.fetchall()[0][0], *cost)
            print("{:18} {:7,} posts {:6.1f} CPU s {:6.1f} s {:5.0f} MB".format(name, timing.posts, *cost), flush=True)
            return timing

        def crawl(count: int, *options: str) -> list[str | Path]:
            starts = [f"http://c{number}.discuz.test/forum.php" for number in range(1, count + 1)]
            return ["-m", "webie", "crawl", *starts, "--delay", "0", *options]

        def spider(count: int) -> list[str | Path]:
            return [corpus / "tools/peers/plain_spider.py", "DATABASE", "--copies", str(count)]

        plain = run("plain", "plain_posts", spider(copies))
        one = run("webie", "posts", crawl(copies))
        two = run("webie_2_workers", "posts", crawl(copies, "--workers", "2"))
        half = max(copies // 2, 1)
        plain_half = run("plain_half", "plain_posts", spider(half))
        learned = run("no_templates_half", "posts", crawl(half, "--no-templates"))

    print(f"posts a CPU second, against the plain spider:      {one.per_cpu / plain.per_cpu:.2f}x")
    print(f"the same with no templates, learning included:     {learned.per_cpu / plain_half.per_cpu:.2f}x")
    print(f"posts a second on two workers, against the plain:  {two.per_second / plain.per_second:.2f}x")
    print(f"posts a second on two workers, against one:        {two.per_second / one.per_second:.2f}x")


if __name__ == "__main__":
    main()
