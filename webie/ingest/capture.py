"""A page as it was at one time."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from webie.model import Route


@dataclass(frozen=True, slots=True)
class Context:
    """What the crawl knew of a page, and the page itself may not show."""

    template: str
    base: str
    route: Route
    origin: str | None = None  # for a comment endpoint, its article


@dataclass(slots=True)
class Capture:
    """A page's bytes, with where and when they were fetched."""

    url: str | None
    body: bytes
    content_type: str | None
    fetched_at: datetime
    name: str = ""  # for messages
    context: Context | None = None
    record_id: str | None = None


@dataclass(frozen=True, slots=True)
class Damage:
    """A page that could not be read."""

    name: str
    cause: str

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


def is_warc(path: Path) -> bool:
    return path.name.lower().removesuffix(".open").endswith((".warc", ".warc.gz"))


def index_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.idx")
