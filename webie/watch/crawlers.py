"""Crawlers in processes of their own, so that analysis never slows one and one that dies can be replaced."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from multiprocessing.process import BaseProcess
from typing import Any

from webie.config import default_zone
from webie.crawl.launch import run_spider
from webie.crawl.spiders.watch import Schedule, WatchSpider
from webie.errors import CrawlError, WebieError

logger = logging.getLogger("webie")
PATIENT = {"WEBIE_DB_PATIENCE": float("inf")}  # a service waits for its database however long it is away
_SECONDS_BETWEEN_STARTS = 10
_SECONDS_TO_STOP = 20


def start_logging() -> None:
    zone, handler = default_zone(), logging.StreamHandler()
    formatter = logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S")
    formatter.converter = lambda seconds: datetime.fromtimestamp(seconds or 0, zone).timetuple()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logger.setLevel(logging.INFO)


def follow(schedule: Schedule, settings: Mapping[str, Any]) -> None:
    """Crawl in this process until the schedule ends or a signal comes."""
    settings = {"LOG_INSTALL_ROOT_HANDLER": False, **settings}
    if error := run_spider(WatchSpider, settings, schedule=schedule).outcome.error:
        raise CrawlError(error)


class CrawlerProcess:
    """One crawler in a child process."""

    def __init__(self, schedule: Schedule, settings: Mapping[str, Any]) -> None:
        self._arguments = (schedule, settings)
        self._stop_by = 0.0
        self._start()

    def _start(self) -> None:
        # Not forked: this process has threads and open connections.
        self._process = multiprocessing.get_context("spawn").Process(target=_serve, args=self._arguments)
        self._process.start()
        self._started = time.monotonic()

    @property
    def exit_code(self) -> int | None:
        return self._process.exitcode

    def revive(self) -> None:
        if self.exit_code is not None and time.monotonic() - self._started > _SECONDS_BETWEEN_STARTS:
            logger.warning("A crawler ended with code %d; starting another.", self.exit_code)
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()
        self._stop_by = time.monotonic() + _SECONDS_TO_STOP

    def join(self) -> None:
        self._process.join(max(self._stop_by - time.monotonic(), 0))
        self._process.kill()
        self._process.join()


def _serve(schedule: Schedule, settings: Mapping[str, Any]) -> None:
    start_logging()
    threading.Thread(target=_stop_with, args=(multiprocessing.parent_process(),), daemon=True).start()
    try:
        follow(schedule, settings)
    except WebieError as error:
        logger.error("%s", error)
        sys.exit(1)


def _stop_with(parent: BaseProcess) -> None:
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
