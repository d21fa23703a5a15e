"""Telling an outage from deletions and edits: many pages going the same way at once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from webie.crawl.items import PageItem
from webie.model import Post
from webie.page import Html, text_of
from webie.store.crawl.frontier import PageState
from webie.store.posts.identity import key_of
from webie.store.posts.writer import PagePosts

Look = tuple[str | None, str]  # the title and the text of a page's only post
ABSENT: Look = (None, "404")  # what all pages that are not found look like
_ALIKE_WITHOUT_CANARY = 3  # pages in a row, where no page is known to be there
_ALIKE_BEYOND_DOUBT = 5  # threads with one text are a notice, even if the rest of the site answers
_GROUPS_HELD = 16
Suspect = tuple[PageItem, PagePosts]


def look_of(posts: list[Post]) -> Look:
    return posts[0].title, posts[0].text


def blank_key(html: Html) -> int:
    """For a page with no post. A notice may show the time or the number of the request."""
    return key_of(re.sub(r"\d+", "", text_of(html.body)))


def title_key(item: PageItem) -> int:
    """0 for a page that neither has posts nor lists any."""
    if item.posts:
        return key_of(item.posts[0].title or "")
    return key_of(item.list_title) if item.state.role == "list" and _lists_posts(item) else 0


def _lists_posts(item: PageItem) -> bool:
    return any(link.route.role == "content" for link in item.links)


def is_replaced_list(item: PageItem) -> bool:
    """Whether a notice stands where a list of posts stood. A board that is merely empty keeps its title or its menu."""
    if item.state.role != "list" or item.state.context or item.has_endpoints or _lists_posts(item):
        return False
    is_retitled = item.state.title_key not in (None, 0, key_of(item.list_title))
    return is_retitled and len({link.series_key for link in item.links}) <= 1


@dataclass
class Streak:
    """How a visit's latest answers looked, for its pages or else for its comment endpoints."""

    look: Look | None = None  # None after an answer that raised no doubt
    length: int = 0
    successes: int = 0
    last_read: PageState | None = None  # of the pages that gave posts
    absent: list[PageState] = field(default_factory=list)
    blank: dict[int, list[PageState]] = field(default_factory=dict)  # that gave no post, by what they showed

    def add(self, look: Look | None) -> None:
        self.look, self.length = look, self.length + 1 if look == self.look else 1
        self.successes += look is None

    @property
    def is_outage_without_canary(self) -> bool:
        if self.look == ABSENT:
            return not self.successes
        return self.look is not None and self.length >= _ALIKE_WITHOUT_CANARY


class NoticeDetector:
    """Holds back pages that could be a notice in a post's place, until others show whether they all say the same."""

    def __init__(self) -> None:
        self._groups: dict[Look, list[Suspect]] = {}
        self._notices: set[Look] = set()
        self.held = 0

    def is_suspect(self, item: PageItem) -> bool:
        """A notice is one post, and it has no date, fits no template or stands where another title stood."""
        if len(item.posts) != 1 or item.state.context:
            return False
        is_odd = item.drift or item.posts[0].published is None or _is_retitled(item)
        return bool(is_odd or (self._notices and look_of(item.posts) in self._notices))

    def hold(self, item: PageItem, posts: PagePosts) -> Iterator[tuple[Suspect, bool]]:
        """Gives the pages that need no longer be held, each with whether it is a notice."""
        group = self._groups.setdefault(look := look_of(item.posts), [])
        group.append((item, posts))
        self.held += 1
        if look in self._notices or _is_notice(group):
            yield from self._release(look, is_notice=True)
        elif len(self._groups) > _GROUPS_HELD:
            yield from self._release(next(iter(self._groups)), is_notice=False)

    def release_all(self, notice: Look | None) -> Iterator[tuple[Suspect, bool]]:
        for look in list(self._groups):
            yield from self._release(look, is_notice=look == notice)

    def _release(self, look: Look, *, is_notice: bool) -> Iterator[tuple[Suspect, bool]]:
        if is_notice:
            self._notices.add(look)
        for suspect in self._groups.pop(look):
            self.held -= 1
            yield suspect, is_notice


def _is_retitled(item: PageItem) -> bool:
    return bool(item.state.title_key) and item.state.title_key != title_key(item)


def _is_notice(group: list[Suspect]) -> bool:
    """One article may stand at a few addresses, but not at two that held different ones."""
    threads = {item.state.series_key: item.state.title_key for item, _ in group}
    were_different = len(set(threads.values())) > 1 and any(_is_retitled(item) for item, _ in group)
    return were_different or len(threads) >= _ALIKE_BEYOND_DOUBT
