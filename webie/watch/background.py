"""A background thread that lasts as long as a block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def in_background(work: Callable[[], object], stop: threading.Event) -> Iterator[None]:
    """Run `work` in a thread. At the end of the block, set `stop` and wait for it."""
    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
