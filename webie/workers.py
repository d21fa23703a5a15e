"""Running pure functions on the other cores.

A worker is a new interpreter that reads jobs from a pipe. Unlike those of `multiprocessing`, it neither copies a
process that has threads nor imports the user's script again, and it ends when its parent does, however that ends.
"""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Self, TypeVar

from webie import config

T = TypeVar("T")
Round = TypeVar("Round")

FEWEST_JOBS = 10  # each of about a tenth of a second; fewer are done before a worker has started
_ENOUGH_CORES = 4  # for analysis, whose one writer cannot keep up with more
_PIPE_BYTES = 2**20
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from webie.workers import serve; serve()"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Starts processes when it is first given enough jobs, and ends them with its `with` block."""

    def __init__(self, cores: int | None = None, check: Callable[[], object] = lambda: None) -> None:
        """The caller's own process counts among the `cores`. Between jobs it calls `check`, which may raise."""
        is_python = Path(sys.executable or "").name.lower().startswith("py")  # not so within uWSGI or a frozen program
        count = (cores or min(usable_cores(), _ENOUGH_CORES)) - 1 if is_python else 0
        self._threads = ThreadPoolExecutor(count) if count else None  # each talks to one process
        self._processes: dict[int, Popen[bytes]] = {}
        self._check = check

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
            for process in self._processes.values():
                with suppress(OSError), process:
                    process.kill()

    def start(self, jobs: Sequence[Callable[[], T]]) -> Callable[[], list[T]]:
        """Gives a function for the results. Its caller does the jobs that no worker has begun, or that one failed."""
        is_ending = not threading.main_thread().is_alive()  # an executor then takes no jobs
        if is_ending or not (self._threads and (self._processes or len(jobs) >= FEWEST_JOBS)):
            return lambda: list(map(self._do, jobs))
        futures = [self._threads.submit(self._ask, job) for job in jobs]

        def results() -> list[T]:
            self._check()
            own = {at: self._do(jobs[at]) for at in reversed(range(len(jobs))) if futures[at].cancel()}
            return [
                own[at] if at in own else self._do(jobs[at]) if future.exception() else future.result()
                for at, future in enumerate(futures)
            ]

        return results

    def rounds(
        self, rounds: Iterable[Round], jobs_of: Callable[[Round], Sequence[Callable[[], T]]]
    ) -> Iterator[tuple[Round, list[T]]]:
        """Each round with its results. Workers do the next one while the caller uses these."""
        started = ((each, self.start(jobs_of(each))) for each in rounds)
        ahead = next(started, None)
        while ahead:
            (each, results), ahead = ahead, next(started, None)
            yield each, results()

    def _do(self, job: Callable[[], T]) -> T:
        self._check()
        return job()

    def _ask(self, job: Callable[[], Any]) -> Any:
        if (thread := threading.get_ident()) not in self._processes:
            command = [sys.executable, "-c", _SERVE, *map(str, sys.path)]
            settings = os.environ | {"WEBIE_HOME": str(config.home()), "OMP_NUM_THREADS": "1"}
            pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "pipesize": _PIPE_BYTES}
            self._processes[thread] = Popen(command, env=settings, **pipes)
        process = self._processes[thread]
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(job))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except Exception:
            process.kill()
            process.stdout.close()  # what is left in it must not pass for the next job's answer
            raise


_shared: ContextVar[Workers] = ContextVar("workers")


@contextmanager
def shared_workers(cores: int | None = None, check: Callable[[], object] = lambda: None) -> Iterator[Workers]:
    """The workers of this thread's outermost such block, so that its limits hold for all that it calls."""
    if outer := _shared.get(None):
        yield outer
        return
    with Workers(cores, check) as workers:
        token = _shared.set(workers)
        try:
            yield workers
        finally:
            _shared.reset(token)


def serve() -> None:
    """Answer jobs until the pipe closes or one fails."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        answers.write(pickle.dumps(pickle.load(sys.stdin.buffer)()))
        answers.flush()
