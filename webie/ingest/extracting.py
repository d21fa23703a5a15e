"""Reading many kept pages on all cores, in order and in bounded memory, and storing their posts."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from webie.ingest.capture import Capture, Context, Damage
from webie.ingest.pages import Choices, PageReader, Result, Verdict
from webie.ingest.storing import Tally, store_sightings
from webie.store import Store, bulk
from webie.store.posts.writer import PagePosts
from webie.workers import FEWEST_JOBS, Workers, usable_cores

_BATCH_PAGES, _BATCH_BYTES = 50, 2 * 2**20
_EXPECTED = 100_000  # comment endpoints that another tool's archive may still show
_REMARKS = 20
Batch = list[Capture | Damage]


@dataclass
class Progress:
    """How many pages have been read, by what came of each."""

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
    for capture, result in _results(bulk.batches(captures, _BATCH_BYTES, _weight), reader, workers or usable_cores()):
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


def _weight(capture: Capture | Damage) -> int:
    return max(len(capture.body) if isinstance(capture, Capture) else 0, _BATCH_BYTES // _BATCH_PAGES)


def _results(batches: Iterator[Batch], reader: PageReader, cores: int) -> Iterator[tuple[Capture | Damage, Result]]:
    rounds = bulk.batches(batches, max(FEWEST_JOBS, 2 * cores))
    with Workers(cores) as workers:
        for some, results in workers.rounds(rounds, lambda some: [partial(_read_batch, each, reader) for each in some]):
            yield from zip(chain(*some), chain(*results), strict=True)


def _read_batch(batch: Batch, reader: PageReader) -> list[Result]:
    return [Result("failed", remark=each.cause) if isinstance(each, Damage) else reader.read(each) for each in batch]
