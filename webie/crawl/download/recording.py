"""What a page's scripts asked for in the browser."""

from dataclasses import dataclass, field

from webie.model import Call

RECORDING = "recording"


@dataclass
class Recording:
    """In a request's meta: has the browser note what the page's scripts ask for, and the text of each answer."""

    clicks: bool  # then scroll down and click its "more" or "next"
    before: list[tuple[Call, str]] = field(default_factory=list)
    after: list[tuple[Call, str]] = field(default_factory=list)  # the click
