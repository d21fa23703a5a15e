"""What politeness to one host takes: its pace, its pauses and its robots.txt."""

import time
from collections import deque
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz

from protego import Protego
from scrapy import Request

from webie.crawl.failures import FetchFailure

LONGEST_WAIT = 600.0  # seconds; a host that asks for more is left for a later run
_LONGEST_BACKOFF = 30.0
_FAILURES_TO_GIVE_UP = 15
_FAILURES_OF_A_SILENT_HOST = 4
_ROBOTS_LIFE = 24 * 3600
_ROBOTS_BYTES = 512 * 1024


@dataclass(eq=False)
class HostSlot:
    """One host's queue and pace. Times are those of `time.monotonic`."""

    delay: float
    concurrency: int
    waiting: deque[Request] = field(default_factory=deque)
    active: int = 0
    ready_at: float = 0.0
    has_timer: bool = False
    failures: int = 0  # in a row
    last_failure: FetchFailure | None = None
    has_answered: bool = False
    down: FetchFailure | None = None
    robots: Protego | None = None
    robots_until: float = 0.0
    awaits_robots: bool = False
    crawl_delay: float = 0.0

    @property
    def pace(self) -> float:
        return max(self.delay, self.crawl_delay)

    def has_room(self) -> bool:
        return self.active < (1 if self.pace or self.failures else self.concurrency)

    def delay_for(self, seconds: float) -> None:
        self.ready_at = max(self.ready_at, time.monotonic() + seconds)

    def record_success(self) -> None:
        self.failures, self.has_answered = 0, True

    def record_failure(self, failure: FetchFailure, *, answered: bool, retry_after: float | None = None) -> None:
        self.failures, self.last_failure = self.failures + 1, failure
        self.has_answered |= answered
        backoff = min(max(self.pace, 0.05) * 2 ** (self.failures - 1), _LONGEST_BACKOFF)
        self.delay_for(backoff if retry_after is None else retry_after)
        if retry_after and retry_after > LONGEST_WAIT:
            self.down = FetchFailure(
                failure.cause, f"it asked us to wait {retry_after / 60:.0f} minutes ({failure.detail})"
            )
        elif self.failures >= (_FAILURES_TO_GIVE_UP if self.has_answered else _FAILURES_OF_A_SILENT_HOST):
            self.down = failure

    def read_robots(self, body: bytes, agent: str) -> None:
        self.robots = Protego.parse(body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        self.robots_until = time.monotonic() + _ROBOTS_LIFE
        self.crawl_delay = self.robots.crawl_delay(agent) or 0.0
        if self.crawl_delay > LONGEST_WAIT:
            why = f"its robots.txt asks for {self.crawl_delay:g} s between requests, and webie waits {LONGEST_WAIT:g}"
            self.down, self.crawl_delay, self.robots_until = FetchFailure("robots", why), 0, 0
        self.delay_for(self.pace)


def seconds_to_wait(retry_after: bytes | None) -> float | None:
    """A Retry-After header holds seconds or a date."""
    text = (retry_after or b"").decode("latin-1").strip()
    try:
        seconds = float(text) if text[:1].isdigit() else mktime_tz(parsedate_tz(text)) - time.time()  # type: ignore[arg-type]
    except (ValueError, TypeError):
        return None
    return min(max(seconds, 0.0), 7 * 24 * 3600)
