"""The item that passes through the pipelines: one for each page."""

from dataclasses import dataclass, field
from datetime import datetime

from webie.model import ListRow, Obstacle, Post, Route
from webie.page import Html
from webie.store.crawl.frontier import PageState
from webie.store.crawl.recrawl import Link
from webie.store.records import StoredRecord


@dataclass(slots=True, eq=False, repr=False)
class PageItem:
    """The spider sets the first group of fields; ExtractPipeline fills in the rest and drops the body."""

    visit_id: int
    state: PageState  # the page's row in the frontier, as it was before this request
    url: str
    route: Route
    body: bytes
    headers: dict[str, str]
    fetched_at: datetime
    is_archived: bool = False  # read again from the archive, and not fetched now

    html: Html | None = None  # while it is read: the page with its frames and files
    needs_no_parts: bool = False  # its scripts and frames add nothing
    rows: list[ListRow] = field(default_factory=list)  # those of a list endpoint
    posts: list[Post] = field(default_factory=list)
    records: list[StoredRecord] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    list_title: str = ""  # the <title> of a list
    blank_key: int | None = None  # of what a page shows, where it should have given posts and gave none
    obstacle: Obstacle | None = None
    drift: str | None = None
    layout_key: int | None = None  # of the <template> that read it
    has_endpoints: bool = False
    is_postless: bool = False  # rightly so, as a page of comments may be

    def __repr__(self) -> str:
        return f"<PageItem {self.url}: {len(self.posts)} posts>"
