"""The plain records that pass between the parts of webie."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

SiteKind = Literal["news", "forum", "blog"]
PageKind = Literal["list", "article", "thread", "other"]
PostKind = Literal["article", "topic", "reply"]
Sort = Literal["newest", "oldest", "relevance", "hottest"]
Precision = Literal["second", "minute", "hour", "day", "month", "year"]
# Why a page that should hold posts gave none: a block or captcha page, a login wall,
# a script shell with no content, the site's own "no such thread" page, or its notice of maintenance.
Obstacle = Literal["blocked", "login", "shell", "missing", "maintenance"]


@dataclass(slots=True, kw_only=True)
class Post:
    """One article, topic or reply. A field that the page does not show is None."""

    kind: PostKind
    site: str | None = None
    url: str | None = None
    board: str | None = None
    title: str | None = None
    author: str | None = None
    published: datetime | None = None
    precision: Precision | None = None
    relative: bool = False  # `published` was worked out from a time such as "3 小时前"
    text: str = ""
    source: str | None = None
    thread: str | None = None
    post_id: str | None = None
    parent_id: str | None = None
    floor: int | None = None
    reply_count: int | None = None
    view_count: int | None = None
    like_count: int | None = None
    quoted: str | None = None
    images: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    extra: dict[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class Page:
    """What one page holds."""

    url: str | None
    kind: PageKind
    title: str | None = None
    posts: list[Post] = field(default_factory=list)
    template: str | None = None
    layout_key: int | None = field(default=None, repr=False, compare=False)  # of the <template> that read it
    obstacle: Obstacle | None = None
    drift: str | None = None  # how the page's template failed, where the posts were read without it
    read_text: Callable[[], str] = field(default=str, repr=False, compare=False)

    @cached_property
    def text(self) -> str:
        """All visible text, made on demand."""
        return self.read_text()


@dataclass(frozen=True, slots=True)
class Route:
    """What a URL template says of one URL."""

    role: Literal["list", "content", "feed", "probe"]  # a probe is a menu link that no rule matches
    identity: str  # equal for every URL of one page, within an install
    series: str  # the identity without the page: equal for all pages of one thread or board
    thread: str | None = None
    page: int | None = None  # a page number or an offset: only its order means anything
    module: str | None = None
    extractor: Literal["posts", "tables", "records"] = "posts"
    keywords: str | None = None  # for the tables extractor, as is `scope`
    scope: str | None = None
    render: bool = False  # the page needs a browser
    body: str | None = None  # set for an endpoint that is asked by POST


class Call(NamedTuple):
    """A request that a page's script would make: by POST if it has a body."""

    url: str
    body: str | None = None


@dataclass(frozen=True, slots=True)
class ListRow:
    """What a list page says about one thread or article."""

    href: str
    reply_count: int | None = None
    last_post: datetime | None = None  # the latest time in the row
    precision: Precision | None = None
    relative: bool = False
    pinned: bool = False
    headline: str | None = None  # as the row shows it, which may be cut short with an ellipsis
    author: str | None = None
    published: datetime | None = None  # None where the row's only time may be that of the last reply
    published_precision: Precision | None = None


@dataclass(frozen=True, slots=True)
class SiteWarning:
    """A sign that what is stored of a site differs from the site."""

    code: str  # stable, for programs and translations
    count: int
    example_url: str | None
    message: str  # with the count, the example and the next step


@dataclass(frozen=True, slots=True)
class Fetched:
    """A page's bytes, from the web or from a file."""

    url: str | None
    body: bytes
    content_type: str | None
    name: str  # for messages: the URL as given, or the file's path
