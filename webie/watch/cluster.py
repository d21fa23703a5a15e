"""Sharing the due sites out among machines, through Celery on Redis.

A job names the due sites of one host and is never delivered twice. All that matters is in the store: sites whose job
was lost are still due, and are offered again.
"""

import logging
import os
import queue
import signal
import ssl
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from webie.crawl.spiders.watch import CrawlJob
from webie.errors import CrawlError, InputError, needs_extra
from webie.store import Store
from webie.store.crawl.watchlist import Watched
from webie.watch.crawlers import PATIENT, follow
from webie.watch.pacing import VisitLimits
from webie.watch.schedules import BatchSchedule, Ticket

with needs_extra("cluster", "Crawling on several machines"):
    from celery import Celery
    from kombu.exceptions import ChannelError, OperationalError
    from redis import AuthenticationError, RedisError, ResponseError

logger = logging.getLogger("webie")
QUEUE = "webie"
_TASK = "webie.visit"
_SECONDS_TO_OFFER_AGAIN = 15
_BROKER_ERRORS = (OperationalError, RedisError, OSError)
_CONFIG = {
    "task_default_queue": QUEUE,
    "task_serializer": "json",
    "accept_content": ["json"],
    "task_ignore_result": True,
    "task_publish_retry": False,
    "worker_prefetch_multiplier": 1,
    "worker_enable_remote_control": False,
    "worker_cancel_long_running_tasks_on_connection_loss": True,
    "broker_connection_retry_on_startup": True,
    "broker_connection_max_retries": None,
    "broker_channel_error_retry": True,
    "broker_transport_options": {
        "ack_emulation": False,  # or Redis would bring a dead worker's jobs back an hour later
        "socket_timeout": 10,  # or a connection that was cut without a word would hang for ever
        "socket_connect_timeout": 5,
        "socket_keepalive": True,
    },
}


class Broker:
    """The connection to the queue of jobs."""

    def __init__(self, url: str) -> None:
        self.name = _describe(url.strip())
        self.app = Celery("webie", set_as_current=False)
        # These two come before CELERY_BROKER_URL, which may be meant for another program.
        self.app.conf.update(_CONFIG, broker_read_url=url.strip(), broker_write_url=url.strip())
        if self.name.startswith("rediss:"):  # left to itself, kombu would accept any certificate
            self.app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
        self._check_access()

    def _check_access(self) -> None:
        """A server that is away may come back, but a wrong password or certificate will not mend itself."""
        try:
            self.waiting_jobs()
        except _BROKER_ERRORS as error:
            cause = error.__cause__ or error
            if isinstance(cause, AuthenticationError):
                raise InputError(f"{self.name} refused the password. Check WEBIE_BROKER.") from None
            if isinstance(cause, ResponseError) and "DB index" in str(cause):
                raise InputError(f"{self.name} is a database that the server lacks. Check WEBIE_BROKER.") from None
            if isinstance(refusal := cause.__context__, ssl.SSLCertVerificationError):
                raise InputError(
                    f"{self.name} has a certificate that cannot be trusted ({refusal.verify_message}). "
                    "For an authority of your own, end WEBIE_BROKER with ?ssl_ca_certs=FILE."
                ) from None

    def waiting_jobs(self) -> int:
        with self.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            try:
                return int(connection.default_channel.queue_declare(QUEUE, passive=True).message_count)
            except ChannelError:  # Redis keeps no empty list
                return 0


def _describe(url: str) -> str:
    """The broker's name for messages, which never holds the password."""
    with suppress(ValueError):
        parts = urlsplit(url)
        database = parts.path.strip("/")
        is_whole = parts.hostname and "@" not in parts.query + parts.fragment and (database or "0").isdecimal()
        if parts.scheme in ("redis", "rediss") and is_whole and ";" not in url:
            return f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}/{database or 0}"
    raise InputError(
        "WEBIE_BROKER is not a Redis URL. Use redis://:PASSWORD@HOST:PORT/0; in a password, "
        "write / as %2F, # as %23, ? as %3F and ; as %3B."
    )


class Dispatcher:
    """Offers the due sites to the workers."""

    def __init__(self, url: str, limits: VisitLimits) -> None:
        self._broker = Broker(url)
        self._limits = vars(limits) | {"since": limits.since and limits.since.isoformat()}
        self._offered: dict[tuple[int, int], float] = {}
        self._trouble: str | None = None
        self._last_empty = time.monotonic()

    def offer(self, due: Iterable[Watched]) -> None:
        """Send nothing while earlier jobs are waiting, so the queue never holds a site twice."""
        now = time.monotonic()
        self._offered = {visit: at for visit, at in self._offered.items() if now - at < _SECONDS_TO_OFFER_AGAIN}
        jobs: dict[str, list[tuple[int, int]]] = {}
        for site in due:
            if (visit := (site.site_key, site.visits)) not in self._offered:
                jobs.setdefault(site.claim, []).append(visit)
        if not jobs:
            return
        try:
            if not self._broker.waiting_jobs():
                self._send(jobs.values())
                self._last_empty = now
                self._report(None)
            elif now - self._last_empty > _SECONDS_TO_OFFER_AGAIN:
                self._report(f"Jobs are waiting in {self._broker.name}. Start more workers with: webie worker")
        except _BROKER_ERRORS as error:
            self._report(f"{self._broker.name} does not answer ({type(error).__name__}); waiting for it.")

    def _send(self, jobs: Iterable[list[tuple[int, int]]]) -> None:
        with self._broker.app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for visits in jobs:
                self._broker.app.send_task(_TASK, (visits, self._limits), connection=connection, ignore_result=True)
                self._offered.update(dict.fromkeys(visits, time.monotonic()))

    def _report(self, trouble: str | None) -> None:
        if trouble != self._trouble:
            logger.warning("%s", trouble or "Handing out jobs again.")
        self._trouble = trouble


class Jobs(BatchSchedule):
    """A round that never ends. It takes one job at a time, so that a burst is spread over the workers."""

    def __init__(self) -> None:
        super().__init__({})
        self._arrived: queue.Queue[dict[int, Ticket]] = queue.Queue(1)

    def hand(self, visits: list[list[int]], limits: dict[str, Any]) -> None:
        """Blocks while the crawler is full, which leaves further jobs to other workers."""
        since = limits["since"] and datetime.fromisoformat(limits["since"])
        agreed = VisitLimits(
            visit_seconds=int(limits["visit_seconds"]), reread_seconds=int(limits["reread_seconds"]), since=since
        )
        self._arrived.put({int(key): Ticket(count, agreed) for key, count in visits})

    def due(self, store: Store, busy: Collection[str], room: int) -> list[CrawlJob]:
        return super().due(store, busy, room) or []

    def wait(self) -> None:
        with suppress(queue.Empty):
            self.tickets |= self._arrived.get(timeout=0.5)


def work(url: str, settings: Mapping[str, Any]) -> None:
    """Take jobs until SIGTERM or Ctrl-C. Celery only listens, in a thread; one crawler makes all the visits."""
    broker, jobs = Broker(url), Jobs()

    def visit(visits: list[list[int]], limits: dict[str, Any]) -> None:
        jobs.hand(visits, limits)

    broker.app.task(visit, name=_TASK, shared=False)
    broker.app.set_default()  # where Celery's thread looks for the task
    consumer = broker.app.WorkController(
        pool_cls="solo", concurrency=1, without_heartbeat=True, without_mingle=True, without_gossip=True
    )
    gave_up = threading.Event()

    def listen() -> None:
        consumer.start()
        gave_up.set()
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=listen, daemon=True).start()
    logger.info("Taking jobs from %s.", broker.name)
    follow(jobs, {**PATIENT, **settings})
    if gave_up.is_set():
        raise CrawlError(f"Celery gave up on {broker.name}; the log says why.")
