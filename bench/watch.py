"""`webie watch` and `webie worker` as real processes, on replayed copies of recorded sites.

    python -m bench.watch --corpus FOLDER soak [--sites 2000 --unknown 200 --interval 15 --minutes 30]
    python -m bench.watch --corpus FOLDER cluster

soak: from an empty store. Some sites have no template and are learned, and one in a hundred fails. A third of the
way in, the forums gain new posts.
cluster: three workers on MariaDB; one is killed, and Redis is restarted.
"""

import argparse
import asyncio
import json
import os
import runpy
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import cycle, pairwise
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import psutil
from sqlalchemy import select

from tests.support.mariadb import MariaDB
from tests.support.programs import wait_until
from tests.support.redis import Redis
from webie.store import open_store
from webie.store.crawl.health import start_health
from webie.store.queries import read_posts
from webie.store.schema import claims, runs, utc_now
from webie.watch import watched_sites

STARTS = {"discuz": "/forum.php", "wordpress": "/", "phpbb": "/index.php"}
FAULTS = ("busy", "silent", "dropped", "slow")
SINCE = "2026-12-10"


class Sites:
    """A proxy that serves the copies, notes when each request came, and plays the faults."""

    def __init__(self, corpus: Path, copies: int, failing: int = 0, unknown: int = 0) -> None:
        self.folder = corpus / "corpus" / "sites"
        self.score = runpy.run_path(str(corpus / "tools" / "score.py"))["score_site"]
        self._tools = runpy.run_path(str(corpus / "tools" / "replay.py"))
        real = sorted((corpus / "corpus" / "real-sites").glob("*/site.json"))[:unknown]
        self._replay = self._tools["Replay"](self._tools["load"]([facts.parent for facts in real]), 0)
        self.serve(*STARTS)
        self.engines = {f"c{n}.{name}.test": name for n, name in zip(range(copies), cycle(STARTS))}
        self.starts = {host: f"http://{host}{STARTS[name]}" for host, name in self.engines.items()}
        for n, facts in zip(range(unknown), cycle(real)):
            start = json.loads(facts.read_text(encoding="utf-8"))["start_url"].replace("://", f"://c{n}.")
            self.starts[urlsplit(start).netloc] = start
        self.faults = dict(zip(list(self.engines)[copies - failing :], cycle(FAULTS)))
        self.log: dict[str, list[tuple[float, str]]] = defaultdict(list)
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._talk, "127.0.0.1", backlog=1024))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def serve(self, *names: str) -> None:
        self._replay.pages |= self._tools["load"]([self.folder / name for name in names])

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                url = (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode()
                host = urlsplit(url).netloc
                self.log[host].append((time.monotonic(), url))
                fault = self.faults.get(host)
                if fault == "dropped":
                    return
                await asyncio.sleep({"silent": 60, "slow": 20}.get(fault or "", 0))
                writer.write(self._tools["wire"](503, {}) if fault == "busy" else self._replay.answer(url))
                await writer.drain()
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()

    def gold(self, name: str) -> list[dict[str, Any]]:
        return list(map(json.loads, (self.folder / name / "gold.jsonl").read_text(encoding="utf-8").splitlines()))

    def shortest_gap(self, hosts: Iterable[str]) -> float:
        return min(later[0] - earlier[0] for host in hosts for earlier, later in pairwise(self.log[host]))


class Programs(ExitStack):
    def __init__(self, sites: Sites, home: Path, database: str, **more: str) -> None:
        super().__init__()
        self._home = home
        self._environment = os.environ | {"http_proxy": sites.url, "no_proxy": "", "WEBIE_DB": database} | more
        (home / "sites.txt").write_text("\n".join(sites.starts.values()))

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        log = self.enter_context((self._home / "log").open("ab"))
        command = [sys.executable, "-m", "webie", *arguments]
        process = subprocess.Popen(command, cwd=self._home, env=self._environment, stderr=log)
        self.callback(process.kill)
        return process

    def stop(self, *processes: subprocess.Popen[bytes]) -> None:
        began = time.monotonic()
        for process in processes:
            process.terminate()
        codes = [process.wait() for process in processes]
        tracebacks = (self._home / "log").read_text(encoding="utf-8").count("Traceback")
        print(f"SIGTERM: exit {codes} in {time.monotonic() - began:.1f} s; {tracebacks} tracebacks in the log")


def stored_by_host(database: str) -> dict[str, list[dict[str, Any]]]:
    found = defaultdict(list)
    with open_store(database) as store:
        for post in read_posts(store):
            row = {name: getattr(post, name) for name in ("author", "text", "title", "board", "kind")}
            published = post.published and post.published.isoformat()
            found[urlsplit(post.url or "").netloc].append(row | {"published": published})
    return found


def soak(sites: Sites, home: Path, interval: int, minutes: int) -> None:
    database = f"sqlite:///{home}/webie.db"
    with Programs(sites, home, database) as programs, open_store(database) as store:
        watch = programs.start("watch", "sites.txt", "--since", SINCE, "--interval", f"{interval}min")
        service, began = psutil.Process(watch.pid), time.monotonic()
        for minute in range(1, minutes + 1):
            peak = 0
            while time.monotonic() < began + 60 * minute:
                time.sleep(5)
                memory, seconds = usage(service)
                peak = max(peak, memory)
            if minute == minutes // 3:
                sites.serve("discuz-later")
            starts = start_health(store)
            late = max(utc_now() - start.watched.next_visit for start in starts if start.watched).total_seconds()
            print(
                f"minute {minute}: {peak} MB, {seconds:.0f} s of CPU, {sum(map(len, list(sites.log.values()))):,} "
                f"requests, latest by {max(late, 0):.0f} s, {dict(Counter(start.state for start in starts))}",
                flush=True,
            )
        ended = time.monotonic()
        programs.stop(watch)
    report_freshness(sites, database, ended)


def usage(service: psutil.Process) -> tuple[int, float]:
    """The megabytes and CPU seconds of the service and all that it has started."""
    memory, seconds = 0, 0.0
    for process in (service, *service.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory += process.memory_full_info().pss  # pages that processes share count once
            seconds += sum(process.cpu_times()[:4])
    return memory >> 20, seconds


def report_freshness(sites: Sites, database: str, ended: float) -> None:
    healthy = [host for host in sites.engines if host not in sites.faults]
    visits = {host: [at for at, url in sites.log[host] if url == sites.starts[host]] for host in healthy}
    waits = [later - earlier for host in healthy for earlier, later in pairwise([*visits[host], ended])]
    print(f"between visits to a healthy site: median {median(waits):.0f} s, longest {max(waits):.0f} s")
    print(f"shortest gap between requests to a healthy host: {sites.shortest_gap(healthy):.3f} s of 1 s")
    recordings = {name: name for name in STARTS} | {"discuz": "discuz-later"}
    gold = {name: [p for p in sites.gold(recordings[name]) if p["published"] >= SINCE] for name in STARTS}
    stored = stored_by_host(database)
    for name in STARTS:
        scores = [sites.score(stored[host], gold[name]) for host in healthy if sites.engines[host] == name]
        recall = min(score["recall"] for score in scores)
        print(f"{name}: {len(scores)} copies of {len(gold[name])} posts, lowest recall {recall:.4f}")
    with open_store(database) as store:
        failures = {site.claim: site.failures for site in watched_sites(store)}
    for fault in dict.fromkeys(sites.faults.values()):
        hosts = [host for host in sites.faults if sites.faults[host] == fault]
        requests, failed = max(len(sites.log[host]) for host in hosts), max(failures[host] for host in hosts)
        gap = sites.shortest_gap(hosts)
        print(f"{fault} sites: at most {requests} requests and {failed} failed visits each; shortest gap {gap:.3f} s")


def cluster(corpus: Path, home: Path, delay: float = 0.2) -> None:
    sites = Sites(corpus, 9)
    with MariaDB(home) as server, Redis() as redis:
        database = server.new_database("webie")
        with Programs(sites, home, database, WEBIE_BROKER=redis.url) as programs, open_store(database) as store:
            workers = [programs.start("worker", "--delay", str(delay)) for _ in range(3)]
            wait_until(lambda: (home / "log").read_text().count("Taking jobs") == 3)
            watch, began = programs.start("watch", "sites.txt", "--visit", "10s"), time.monotonic()

            def holders() -> list[int]:
                with store.reading() as connection:
                    return list(connection.execute(select(claims.c.process).where(claims.c.token != "")).scalars())

            wait_until(lambda: sum(map(len, list(sites.log.values()))) > 500)
            held = wait_until(holders)
            victim = max(workers, key=lambda worker: held.count(worker.pid))
            victim.kill()
            workers.remove(victim)
            print(f"killed a worker that held {held.count(victim.pid)} of {len(held)} sites")
            time.sleep(5)
            redis.kill()
            time.sleep(10)
            redis.start()
            wait_until(lambda: all((s.next_visit.timestamp() - time.time()) > 60 for s in watched_sites(store)), 900)
            with store.reading() as connection:
                visits = len(connection.execute(select(runs.c.id)).all())
            requests = sum(map(len, sites.log.values()))
            print(f"{visits} visits and {requests:,} requests in {time.monotonic() - began:.0f} s")
            programs.stop(watch, *workers)
        stored = stored_by_host(database)
    for host, name in sites.engines.items():
        score = sites.score(stored[host], sites.gold(name))
        print(host, {key: round(score[key], 4) for key in ("stored", "gold", "recall", "precision", "exact_text")})
    print(f"shortest gap between requests to a host: {sites.shortest_gap(sites.engines):.3f} s of {delay} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder that holds corpus/ and tools/")
    parser.add_argument("--sites", type=int, default=2000)
    parser.add_argument("--unknown", type=int, default=200, help="how many of them are real sites with no template")
    parser.add_argument("--interval", type=int, default=15, help="in minutes")
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("trial", choices=["soak", "cluster"])
    arguments = parser.parse_args()
    home = Path(tempfile.mkdtemp(prefix="webie-"))
    print(f"The store and the log are in {home}", flush=True)
    if arguments.trial == "soak":
        sites = Sites(arguments.corpus, arguments.sites - arguments.unknown, arguments.sites // 100, arguments.unknown)
        soak(sites, home, arguments.interval, arguments.minutes)
    else:
        cluster(arguments.corpus, home)


if __name__ == "__main__":
    main()
