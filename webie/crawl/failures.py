"""Why a request gave no page."""

from dataclasses import dataclass
from http import HTTPStatus

from scrapy.exceptions import IgnoreRequest

from webie.model import Obstacle
from webie.store.crawl.health import Cause
from webie.text.urls import host_of

_CAUSES: dict[int, Cause] = {401: "login", **dict.fromkeys((403, 412, 418, 429, 451), "blocked")}


class DisallowedError(IgnoreRequest):
    """The site's robots.txt forbids the request."""

    def __init__(self) -> None:
        super().__init__("robots.txt disallows it")


class HostDownError(IgnoreRequest):
    """The host is left alone for the rest of this visit."""

    def __init__(self, why: str, url: str, cause: Cause = "unreachable") -> None:
        super().__init__(why)
        self.url, self.cause = url, cause


class WithdrawnError(IgnoreRequest):
    """The visit ended while the request was waiting for its host."""


@dataclass(frozen=True)
class FetchFailure:
    """A failed download: its cause for `webie status`, and whether the page or the whole host is given up."""

    cause: Cause
    detail: str
    is_gone: bool = False  # the site says that there is no such page
    down_host: str | None = None  # set if its whole host is given up
    blank_key: int | None = None  # of what the page showed, if that may be a notice

    @classmethod
    def of_status(cls, status: int) -> "FetchFailure":
        is_gone = status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        return cls(_CAUSES.get(status, "unreachable"), f"it answers {status}", is_gone)

    @classmethod
    def unreadable(cls, why: str) -> "FetchFailure":
        return cls("no-content", f"it could not be read: {why}")

    @classmethod
    def of_error(cls, error: BaseException | None) -> "FetchFailure":
        detail = str(error) or type(error).__name__
        if isinstance(error, HostDownError):
            return cls(error.cause, detail, down_host=host_of(error.url))
        return cls("robots" if isinstance(error, DisallowedError) else "unreachable", detail)


OBSTACLES: dict[Obstacle, FetchFailure] = {
    "blocked": FetchFailure("blocked", "it shows a block or captcha page"),
    "login": FetchFailure("login", "it asks for a login"),
    "shell": FetchFailure("shell", "it is an empty shell that scripts fill"),
    "missing": FetchFailure("no-content", "the site says there is no such page", is_gone=True),
    "maintenance": FetchFailure("maintenance", "it shows a notice of maintenance"),
}
NOTICE = FetchFailure("maintenance", "it shows the same notice as other pages")
REPLACED_LIST = FetchFailure("no-content", "it shows another page in place of its list", is_gone=True)
PAST_THE_END = FetchFailure("no-content", "it is past the last page", is_gone=True)
INTERCEPTED = FetchFailure(
    "store", "a middleware or pipeline took it before StorePipeline; to leave a page out, raise DropItem"
)
