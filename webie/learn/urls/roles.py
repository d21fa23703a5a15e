"""Page classification by site evidence: a page is a post, a list or neither by what it does not share with others."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import Literal

from webie.auto.classify import has_date
from webie.auto.records.teasers import look
from webie.learn.urls.sampled import LONGEST_LABEL, FetchedPage, Link, is_index
from webie.learn.urls.vocabulary import vocabulary
from webie.page.blocks import PROSE_LINE, Line
from webie.text.normalize import size_of, squash, squeeze

PageRole = Literal["post", "list", "other"]
_FEWEST_REPEATS = 3  # pages that must share a line or a link before it is boilerplate
_MOST_PAGES = 60  # from which boilerplate is counted
_LIST_PROSE = 200  # the size of what a list may say beside its rows
_PROSE_BESIDE_ROWS = 0.5  # or this share of the size of its rows
_MANY_ROWS = 5
_TALLEST_ROW = 12  # lines
_HEADLINE_START = 16  # letters by which a headline is known again where it is cut short


class Boilerplate:
    """The lines and links that most pages of a site show."""

    def __init__(self) -> None:
        self._pages: set[object] = set()
        self._counts: Counter[object] = Counter()

    def add(self, page: FetchedPage) -> None:
        if page.address not in self._pages and len(self._pages) < _MOST_PAGES:
            self._pages.add(page.address)
            self._counts.update({line.text for line in page.lines})
            self._counts.update(set(map(_mark, page.links)))

    def __len__(self) -> int:
        """The number of pages counted."""
        return len(self._pages)

    def __contains__(self, part: str | Link) -> bool:
        count = self._counts[part if isinstance(part, str) else _mark(part)]
        return count >= _FEWEST_REPEATS and count * 2 > len(self._pages)


def _mark(link: Link) -> object:
    return link.column, link.address, link.row_text


def own_rows(page: FetchedPage, boilerplate: Boilerplate) -> list[Link]:
    """The headlines that lead to other pages of the site, but for those in every page's sidebar."""
    host = page.address.host
    return [link for link in page.headlines if link.address.host.endswith(host) and link not in boilerplate]


def role_of(page: FetchedPage, came_by: Link | None, boilerplate: Boilerplate) -> PageRole:
    """What a page is, given the link that led to it, if that is known."""
    rows = own_rows(page, boilerplate)
    promised = [link for link in rows if link.promises_post]
    in_rows, own = _split_lines(page, boilerplate)
    prose = sum(size for line in own if (size := size_of(line.unlinked_text)) >= PROSE_LINE)
    stamps = sum(map(has_date, own))
    is_mostly_rows = prose < max(_LIST_PROSE, sum(size_of(line.text) for line in in_rows) * _PROSE_BESIDE_ROWS)
    if is_index(page.address.path):
        return "list"
    if any(vocabulary("page", "post").match(line.text.lstrip("【[«‹← ").lower()) for line in page.lines):
        rows, promised = [], []
    if came_by and came_by.promises_post:
        is_named = shows_headline(page, came_by.text)
        if is_mostly_rows and not is_named and promised and stamps <= len(promised) / _MANY_ROWS:
            return "list"
        if is_mostly_rows and not stamps and len(promised) >= _MANY_ROWS and page.kind != "article":
            return "list"
        return "other" if is_mostly_rows and not stamps and _is_in_own_menu(page, came_by.column) else "post"
    is_label = came_by is not None and came_by.role != "headline" and bool(came_by.text)
    # A short post has a time of its own, and may have a few related headlines.
    is_short_post = stamps > len(promised) / _MANY_ROWS and not is_label
    is_thread = page.kind == "thread" and stamps > max(len(rows) / 2, 1)
    if rows and (page.kind == "list" or (promised and is_mostly_rows and not (is_short_post or is_thread))):
        return "list"
    if stamps or page.html.root.select_one("time"):
        return "other" if _is_in_own_menu(page, is_dated=True) or (is_label and not prose) else "post"
    has_card = came_by is None or len(came_by.row_text) > len(came_by.text) + LONGEST_LABEL
    return "post" if has_card and page.kind != "list" and not _is_in_own_menu(page) else "other"


def _split_lines(page: FetchedPage, boilerplate: Boilerplate) -> tuple[list[Line], list[Line]]:
    """The lines of the page's rows, with their dates and summaries, and its other lines that are not boilerplate."""
    rows = page.headlines
    columns = {squash(link.text): link.column for link in rows if link.text}
    places = defaultdict(list)
    for place, line in enumerate(page.lines):
        if line.linked:
            text = squash(line.text)
            places[next((column for start, column in columns.items() if start in text), None)].append(place)
    taken: set[int] = set()
    for column in (found for key, found in places.items() if key is not None):
        spans = [range(top, end) for top, end in pairwise(column) if end - top <= _TALLEST_ROW]
        last = range(column[-1], column[-1] + min(map(len, spans), default=1))
        taken.update(column, last, *spans)
    row_texts = "\n".join(squash(link.row_text) for link in rows)
    taken.update(place for place, line in enumerate(page.lines) if squash(line.text) in row_texts)
    # A row whose link has been taken away still looks like the others.
    looks = Counter(look(page.lines[place][0].element) for place in taken if place < len(page.lines))
    in_rows: list[Line] = []
    others: list[Line] = []
    for place, line in enumerate(page.lines):
        if line.text not in boilerplate:
            (in_rows if place in taken or looks[look(line[0].element)] > 1 else others).append(line)
    return in_rows, others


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
        own = {each for each in own if vocabulary("link", "menu").search(" ".join(each).lower())}
    sizes = ([size_of(x.text) for x in labels if x.column == each and x.address not in here] for each in own)
    return any(median(others) <= LONGEST_LABEL for others in sizes if others)
