import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest
from sqlalchemy import select

from webie import workers
from webie.opinion import indexer
from webie.opinion.events import catch_up_events
from webie.store.schema import posts
from webie.watch import analysis
from webie.workers import FEWEST_JOBS, Workers

UNGUARDED_SCRIPT = """
import os, time
from webie.workers import Workers
with Workers(2) as workers:
    while not (others := set(workers.start([os.getpid] * 10)()) - {os.getpid()}):
        time.sleep(0.05)
    print(*others, flush=True)
    time.sleep(60)
"""


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)


def test_a_few_jobs_start_no_process():
    with Workers() as pool:
        assert pool.start([os.getpid] * (FEWEST_JOBS - 1))() == [os.getpid()] * (FEWEST_JOBS - 1)


def test_results_keep_their_order_and_errors_reach_the_caller():
    before = psutil.Process().children()
    with Workers() as pool:
        assert pool.start([partial(abs, -number) for number in range(50)])() == list(range(50))
        with pytest.raises(ValueError, match="seven"):
            pool.start([partial(int, "seven")])()
        assert pool.start([partial(int, "7")] * 3)() == [7] * 3
    assert psutil.Process().children() == before


def in_workers(pool, jobs):
    """Waits, so that the caller takes none of the jobs."""
    results = pool.start(jobs)
    pool._threads.submit(int).result()
    return results()


def test_the_jobs_of_a_worker_that_died_are_done_by_the_caller():
    with Workers() as pool:
        (worker,) = set(in_workers(pool, [os.getpid] * FEWEST_JOBS))
        psutil.Process(worker).kill()
        assert in_workers(pool, [os.getpid] * 3) == [os.getpid()] * 3


def test_stray_output_of_a_worker_does_not_shift_its_answers():
    with Workers() as pool:
        jobs = [partial(os.write, 1, b"!"), *(partial(abs, number) for number in range(20))]
        assert in_workers(pool, jobs)[1:] == list(range(20))


def test_a_watcher_starts_no_worker_and_stops_within_a_batch(store, put, monkeypatch):
    put(*(f"第{number}帖" for number in range(2 * FEWEST_JOBS)))
    stop, read, asked = threading.Event(), [], []
    monkeypatch.setattr(indexer, "_JOB_WEIGHT", 1)
    monkeypatch.setattr(indexer, "fingerprints_of", lambda texts: read.append(stop.set()))
    monkeypatch.setattr(Workers, "_ask", asked.append)
    monkeypatch.setattr(analysis, "_SECONDS_BETWEEN_ROUNDS", 0)
    with analysis.analysing(store, stop, ()):
        assert stop.wait(60)
    assert (len(read), asked, indexer.pending_count(store)) == (1, [], 2 * FEWEST_JOBS)


def test_a_script_needs_no_guard_and_its_worker_ends_when_it_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE) as script:
        worker = psutil.Process(int(script.stdout.readline()))
        script.kill()
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_workers_label_as_the_writer_does(store, put, monkeypatch):
    def labels():
        with store.reading() as connection:
            return connection.execute(select(posts.c.sentiment_score, posts.c.spam).order_by(posts.c.id)).all()

    for number, text in enumerate(["太好吃了", "太难吃了", "代开各类发票，加我微信"] * 4):
        put(f"{text}{number}", post_id=str(number))
    answered, ask = [], Workers._ask
    monkeypatch.setattr(Workers, "_ask", lambda pool, job: answered.append(ask(pool, job)) or answered[-1])
    monkeypatch.setattr(workers, "FEWEST_JOBS", 2)
    monkeypatch.setattr(indexer, "_JOB_WEIGHT", 60)
    monkeypatch.setattr(indexer, "SEGMENT_WEIGHT", 250)
    catch_up_events(store)
    shared = labels()
    monkeypatch.undo()
    indexer.rebuild(store)
    assert answered and shared == labels()
