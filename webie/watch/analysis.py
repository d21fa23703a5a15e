"""Keeping the search index, sentiment and alerts up to date while sites are crawled."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from webie.errors import WebieError
from webie.opinion.alerts import send_alerts
from webie.opinion.events import update_events
from webie.opinion.indexer import catch_up
from webie.opinion.report.schedule import send_due_briefs
from webie.store import Store
from webie.watch.background import in_background
from webie.watch.trouble import queue_trouble
from webie.workers import shared_workers

logger = logging.getLogger("webie")
_SECONDS_BETWEEN_ROUNDS = 15


class _StoppedError(Exception):
    pass


def analyse(store: Store, stop: threading.Event, notify: Sequence[str] = (), cores: int | None = None) -> None:
    def go_on() -> None:
        if stop.is_set():
            raise _StoppedError

    with suppress(_StoppedError), shared_workers(cores, go_on):
        catch_up(store)
        if notify:
            queue_trouble(store, notify)
        send_alerts(store)  # first, since they are the most urgent; a brief goes out in the next round
        update_events(store)
        send_due_briefs(store)


@contextmanager
def analysing(store: Store, stop: threading.Event, notify: Sequence[str]) -> Iterator[None]:
    """Analyse in a thread, now and then, until `stop` is set or the block ends."""
    with in_background(lambda: _keep_analysing(store, stop, notify), stop):
        yield


def _keep_analysing(store: Store, stop: threading.Event, notify: Sequence[str]) -> None:
    last_fault = None
    while not stop.wait(_SECONDS_BETWEEN_ROUNDS):
        try:
            analyse(store, stop, notify, cores=1)  # the other cores, and the memory, are for crawling
            last_fault = None
        except Exception as error:  # crawling goes on without it
            if str(error) != last_fault:
                logger.warning("Analysis is behind: %s", error, exc_info=not isinstance(error, WebieError))
            last_fault = str(error)
