"""Pausing the garbage collector while a reader builds many small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_later() -> Iterator[None]:
    """A reader's thousands of objects live until it returns, so collecting garbage meanwhile only costs time."""
    if was_enabled := gc.isenabled():  # else another thread may enable it just now, and it would stay off for good
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
