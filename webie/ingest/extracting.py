"""Reading many kept pages on all cores, in order and in bounded memory, and storing their posts."""

import multiprocessing
import os
import signal
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice

from webie.errors import WebieError
from webie.ingest.capture import Capture, Context, Damage
from webie.ingest.pages import Choices, PageReader, Result, Verdict
from webie.ingest.storing import Tally, store_sightings
from webie.store import Store, bulk
from webie.store.posts.writer import PagePosts

_BATCH_PAGES, _BATCH_BYTES = 50, 2 * 2**20
_EXPECTED = 100_000  # comment endpoints that another tool's archive may still show
_REMARKS = 20
Batch = list[Capture | Damage]


@dataclass
class Progress:
    pages: Counter[Verdict] = field(default_factory=Counter)
    remarks: int = 0


def read_captures(
    captures: Iterable[Capture | Damage],
    choices: Choices,
    workers: int | None,
    progress: Progress,
    warn: Callable[[str], None],
) -> Iterator[PagePosts]:
    """The posts of each page that has some. `warn` is told of the first pages that gave trouble."""
    reader = PageReader(choices)  # a broken template is reported before any work starts
    expected: OrderedDict[str | None, Context] = OrderedDict()
    for capture, result in _results(bulk.batches(captures, _BATCH_BYTES, _weight), reader, workers or _cores()):
        if isinstance(capture, Capture) and not capture.context:
            # Only its article says what an endpoint is, and another process read that.
            if context := expected.get(capture.url):
                result = reader.read(replace(capture, context=context))
            expected.update(result.endpoints)
            while len(expected) > _EXPECTED:
                expected.popitem(last=False)
        progress.pages[result.verdict] += 1
        if result.remark:
            progress.remarks += 1
            if progress.remarks <= _REMARKS or result.verdict == "failed":
                warn(f"{capture.name}: {result.remark}.")
        if result.sighting:
            yield result.sighting


def store_captures(
    store: Store,
    captures: Iterable[Capture | Damage],
    choices: Choices | None = None,
    *,
    workers: int | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> tuple[Progress, Tally]:
    progress = Progress()
    return progress, store_sightings(store, read_captures(captures, choices or Choices(), workers, progress, warn))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _weight(capture: Capture | Damage) -> int:
    return max(len(capture.body) if isinstance(capture, Capture) else 0, _BATCH_BYTES // _BATCH_PAGES)


def _results(batches: Iterator[Batch], reader: PageReader, workers: int) -> Iterator[tuple[Capture | Damage, Result]]:
    first = list(islice(batches, 2))
    if workers == 1 or len(first) < 2:
        for batch in chain(first, batches):
            yield from zip(batch, _read_batch(batch, reader), strict=True)
        return
    waiting: deque[tuple[Batch, Future[list[Result]]]] = deque()
    pool = ProcessPoolExecutor(workers, initializer=_begin_worker)
    try:
        for upcoming in chain(first, batches, [[]]):
            if upcoming:
                waiting.append((upcoming, pool.submit(_read_in_worker, upcoming, reader.choices)))
            while len(waiting) > (4 * workers if upcoming else 0):
                batch, results = waiting.popleft()
                yield from zip(batch, results.result(), strict=True)
    except BrokenProcessPool:
        raise WebieError("A worker died. What was stored is kept, and the same command adds the rest.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _begin_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


_worker_reader = cache(PageReader)


def _read_in_worker(batch: Batch, choices: Choices) -> list[Result]:
    return _read_batch(batch, _worker_reader(choices))


def _read_batch(batch: Batch, reader: PageReader) -> list[Result]:
    return [Result("failed", remark=each.cause) if isinstance(each, Damage) else reader.read(each) for each in batch]
