"""What a user may ask of a crawl."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from webie.model import SiteKind


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices of `webie crawl`, for one call."""

    kind: SiteKind | None = None  # of a site that has no template; None detects it
    since: datetime | None = None
    max_pages: int | None = None  # for each start; the rest stays due
    max_seconds: float | None = None  # likewise
    full: bool = False
    reread: timedelta | None = None  # also read again the threads that were active this recently
    shipped_templates: bool = True
    waits_for_claim: bool = True  # otherwise a site that another run has is left to it
    ontology: str | None = None  # makes it a focused crawl, which keeps only the pages on that subject
    threshold: float | None = None  # the least relevance of such a page, from 0 to 1
