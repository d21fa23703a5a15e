"""Page classification by site evidence: a page is a post, a list or neither by what it does not share with others."""

from collections import Counter
from statistics import median
from typing import Literal, NamedTuple

from webie.learn.urls.addresses import is_index, says
from webie.learn.urls.links import LONGEST_LABEL, Link
from webie.learn.urls.sampled import FetchedPage
from webie.learn.urls.vocabulary import vocabulary
from webie.page.blocks import PROSE_LINE
from webie.text.normalize import size_of, squeeze

PageRole = Literal["post", "list", "other"]
_FEWEST_REPEATS = 3  # pages that must share a line or a link before it is boilerplate
_MOST_PAGES = 60  # from which boilerplate is counted
_LIST_PROSE = 200  # the size of what a list may say beside its rows
_PROSE_BESIDE_ROWS = 0.5  # or this share of the size of its rows
_MANY_ROWS = 5
_HEADLINE_START = 16  # letters by which a headline is known again where it is cut short


class Boilerplate:
    """The lines and links that most pages of a site show."""

    def __init__(self) -> None:
        self._pages: set[object] = set()
        self._counts: Counter[int] = Counter()  # by hash, so that it keeps no page's text in memory

    def add(self, page: FetchedPage) -> None:
        if page.address not in self._pages and len(self._pages) < _MOST_PAGES:
            self._pages.add(page.address)
            self._counts.update({hash(line.text) for line in page.lines})
            self._counts.update(set(map(_mark, page.links)))

    def __len__(self) -> int:
        """The number of pages counted."""
        return len(self._pages)

    def __contains__(self, part: str | Link) -> bool:
        count = self._counts[hash(part) if isinstance(part, str) else _mark(part)]
        return count >= _FEWEST_REPEATS and count * 2 > len(self._pages)


def _mark(link: Link) -> int:
    return hash((link.column, link.address, link.row_text))


def own_rows(page: FetchedPage, boilerplate: Boilerplate) -> list[Link]:
    """The headlines that lead to other pages of the site, but for those in every page's sidebar."""
    host = page.address.host
    return [link for link in page.headlines if link.address.host.endswith(host) and link not in boilerplate]


class _OwnContent(NamedTuple):
    """What a page has beside the boilerplate."""

    rows: int
    promised: int  # the rows that surely lead to posts
    dates: int  # lines with a date, outside the rows
    prose: int
    is_mostly_rows: bool  # or else nearly empty

    @classmethod
    def of(cls, page: FetchedPage, boilerplate: Boilerplate) -> "_OwnContent":
        lines = [line for line in page.lines if line.text not in boilerplate]
        own = [line for line in lines if not line.is_in_row]
        prose = sum(size for line in own if (size := size_of(line.unlinked_text)) >= PROSE_LINE)
        room = max(_LIST_PROSE, sum(size_of(line.text) for line in lines if line.is_in_row) * _PROSE_BESIDE_ROWS)
        # What a page with a link to "the next article" lists beside it is never its point.
        is_one_post = any(vocabulary("page", "post").match(line.text.lstrip("【[«‹← ").lower()) for line in page.lines)
        rows = [] if is_one_post else own_rows(page, boilerplate)
        dates = sum(line.has_date for line in own)
        return cls(len(rows), sum(link.promises_post for link in rows), dates, prose, prose < room)

    @property
    def has_byline(self) -> bool:
        """More dates than rows that were missed would explain."""
        return self.dates > self.promised / _MANY_ROWS


def role_of(page: FetchedPage, came_by: Link | None, boilerplate: Boilerplate) -> PageRole:
    """What a page is, given the link that led to it, if that is known."""
    if page.is_document:
        return "post"
    if is_index(page.address.path):
        return "list"
    own = _OwnContent.of(page, boilerplate)
    if own.is_mostly_rows and says(page.address.path, "listing") and came_by and not came_by.is_dated:
        return "list" if own.rows else "other"
    if came_by and came_by.promises_post:
        return _role_behind_headline(page, came_by, own)
    is_label = came_by is not None and came_by.role != "headline" and bool(came_by.text)
    is_short_post = (own.has_byline and not is_label) or (page.kind == "thread" and own.dates > max(own.rows / 2, 1))
    is_article = page.kind == "article" and own.prose >= _LIST_PROSE and bool(came_by and came_by.has_card)
    if own.rows and (
        page.kind == "list" or (own.promised and own.is_mostly_rows and not (is_short_post or is_article))
    ):
        return "list"
    has_card = came_by is None or came_by.has_card
    if not (own.dates or page.has_time):
        return "post" if has_card and page.kind != "list" and not _is_in_own_menu(page) else "other"
    is_static = _is_in_own_menu(page, is_dated=True) or (is_label and not own.prose)
    return "post" if not is_static and (has_card or page.asked.has_id or _is_dated_post(page, came_by)) else "other"


def _role_behind_headline(page: FetchedPage, headline: Link, own: _OwnContent) -> PageRole:
    """A post, unless it plainly is none: a notice may have no text, and a post may have many related headlines."""
    if not own.is_mostly_rows:
        return "post"
    if own.promised and page.kind != "thread" and not (own.has_byline or shows_headline(page, headline.text)):
        return "list"
    if own.dates:
        return "post"
    if own.promised >= _MANY_ROWS and page.kind == "list":
        return "list"
    is_menu_entry = _is_in_own_menu(page, headline.column) or not (headline.is_dated or page.asked.has_id)
    return "other" if is_menu_entry and not headline.is_marked else "post"


def _is_dated_post(page: FetchedPage, came_by: Link | None) -> bool:
    """For a page with a short title and a plain URL: its markup says what it is, or its link has no label."""
    return not (came_by and came_by.text) or page.kind == "thread" or page.is_marked_as_post


def shows_headline(page: FetchedPage, headline: str) -> bool:
    """Whether the page shows the headline as its own, and not as a link to another."""
    start = headline_key(headline)
    return bool(start) and (
        start in squeeze(page.title)
        or any(start in squeeze(line.unlinked_text) for line in page.lines if line.unlinked_text)
    )


def headline_key(text: str) -> str:
    return squeeze(text)[:_HEADLINE_START]


def _is_in_own_menu(page: FetchedPage, column: tuple[str, ...] = (), *, is_dated: bool = False) -> bool:
    """A page such as "About us" is in the menu that it shows: in this column, or else in one of short labels."""
    here = (page.address, page.asked)
    labels = [link for link in page.links if link.text and link.role != "pager" and not link.fragment]
    own = {link.column for link in labels if link.address in here and (column or not link.promises_post)}
    if column:
        return column in own
    if is_dated:  # a box of recent posts has the page too, but is not named as a menu
        own &= {link.column for link in labels if link.is_in_menu}
    sizes = ([size_of(x.text) for x in labels if x.column == each and x.address not in here] for each in own)
    return any(median(others) <= LONGEST_LABEL for others in sizes if others)
