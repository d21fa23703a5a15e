"""Recrawl planning. Which of a page's links to fetch: what is new, and what a list says has changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from webie.model import ListRow, Route
from webie.store.crawl.activity import bounds, has_changed
from webie.store.crawl.frontier import TRUST_IN_ABSENCE, PageState, Source

# A priority is, from its high bits down: how deep in the lists, how old, which page. The lowest goes first.
_DEPTH_SHIFT, _AGE_SHIFT = 44, 11
_LAST_PAGE, _MAX_DEPTH, _END_OF_TIME = 2**_AGE_SHIFT - 1, 2**18, 2**33 - 1
_SHORTEST_REST, _LIVELY = timedelta(hours=1), timedelta(days=30)
_TRUST_IN_BOARD_ROWS = _TRUST_IN_A_WALK = timedelta(hours=6)
_TRUST_IN_PROBES = timedelta(days=7)
_RETRY_OF_PROBES = timedelta(hours=6)
_REST_FOR_EACH_PAGE = timedelta(minutes=20)  # so a day's walks cost the logarithm of a list's length
_PAGES_TO_EXPLAIN = 50  # of a board that has changed, are searched for the thread that did
_UNREAD = ("missing", "failed")


@dataclass(slots=True)
class Link:
    """A link to follow, with its keys in the frontier."""

    url: str
    route: Route
    series_key: int
    page_key: int
    row: ListRow | None = None  # what the page says about the link's thread or board
    context: str | None = None  # set for a comment endpoint
    priority: int | None = None  # set by a crawl that ranks links by its own measure
    headline: str | None = None  # set for a file


class RecrawlPlanner:
    """The changes that a batch of pages makes to one source's frontier."""

    def __init__(self, source: Source, known: Iterable[PageState], now: datetime) -> None:
        self._source, self._now = source, now
        self._series: dict[int, dict[int, PageState]] = defaultdict(dict)
        for page in known:
            self._series[page.series_key][page.page_key] = page
        self.changed: dict[int, PageState] = {}
        self.due: list[PageState] = []
        self.reply_counts: dict[tuple[int, int], int] = {}  # by host and thread, where a list gives a new one

    def record(self, page: PageState) -> None:
        self._series[page.series_key][page.page_key] = self.changed[page.page_key] = page
        if page.state == "due":
            self.due.append(page)

    def start(self, link: Link) -> None:
        """A start is always read; so is the end of a thread that is one, where its new replies are."""
        if known := self._add(link, 0):
            known.url = link.url
            last = _end_of(self._pages_of(link.series_key))
            for page in (known, last) if known.role == "content" else (known,):
                page.state, page.priority = "due", 0
                self.record(page)

    def follow(self, page: PageState, links: list[Link], *, had_new_posts: bool) -> None:
        if page.role == "content":
            self._follow_from_content(page, links, had_new_posts)
            return
        threads: dict[int, list[Link]] = defaultdict(list)
        for link in links:
            if link.route.role == "content":
                threads[link.series_key].append(link)
        depth = page.priority >> _DEPTH_SHIFT
        moved = {key: self._follow_thread(group, depth + 1, page.role == "feed") for key, group in threads.items()}
        rows = {key: row for key, group in threads.items() if (row := _row_of(group)) and not row.pinned}
        # Lists put the latest activity first, so once their later rows are as they were, so is the next page.
        telling = list(rows)[len(rows) // 2 :] if rows else list(threads)
        times = [span[1] for row in rows.values() if (span := bounds(row))]
        lists = [link for link in links if link.route.role != "content"]
        later = [
            link
            for link in lists
            if link.series_key == page.series_key and _order(link.route.page) > _order(page.number)
        ]
        is_unsorted = sum(above < below for above, below in pairwise(times)) > max(2, len(times) // 4)
        latest = max(times if is_unsorted else times[-2:], default=None)
        rest = timedelta.min if any(moved[key] for key in telling) else timedelta.max
        # Not so a list in order of creation, where any page may hide new replies.
        if is_unsorted or self._may_be_by_creation([threads[key][0] for key in rows], rows):
            is_lively = latest and self._now - latest < _LIVELY
            rest = min(rest, max(_SHORTEST_REST if is_lively else _TRUST_IN_A_WALK, depth // 2 * _REST_FOR_EACH_PAGE))
            if any(moved.values()):
                self._source.unexplained.discard(page.series_key)
            elif page.series_key in self._source.unexplained and depth // 2 < _PAGES_TO_EXPLAIN:
                rest = timedelta.min
        self._turn_pages(later, depth, latest, rest, self._last_read(telling))
        for link in lists:
            if link.route.role == "probe":
                self._follow_probe(link, depth)
            elif link.series_key != page.series_key:
                self._follow_board(link, depth, is_on_start=page.page_key == self._source.start_key)
            elif link not in later:
                self._add(link, page.priority)

    def _may_be_by_creation(self, links: list[Link], rows: dict[int, ListRow]) -> bool:
        """Whether a list tells of replies, and no thread is seen to have risen by one."""
        if not any(row.reply_count is not None for row in rows.values()):
            return False
        numbers = [int(thread) for link in links if (thread := link.route.thread or "").isdecimal()]
        if len(numbers) == len(links):
            return numbers == sorted(numbers, reverse=True)
        spans = [(bounds(row), self._series[key].values()) for key, row in rows.items()]
        return any(not span or any((p.last_post or span[1]) > span[1] for p in pages) for span, pages in spans)

    def _last_read(self, threads: list[int]) -> datetime | None:
        pages = (page for key in threads for page in self._series[key].values() if page.state == "done")
        return max(filter(None, (page.fetched_at for page in pages)), default=None)

    def step_back(self, page: PageState, *, has_lost_posts: bool) -> None:
        """Read the page before one that has lost posts or only now has any. Lost ones may have just moved there."""
        earlier = [other for other in self._pages_of(page.series_key) if _order(other.number) < _order(page.number)]
        if earlier and (has_lost_posts or not self._is_fresh(earlier[-1])):
            self._make_due(earlier[-1], page.priority)

    def read_from_the_front(self, page: PageState, *, had_new_posts: bool) -> None:
        """A thread that shows its newest replies first is read from its first page, for as long as they are new."""
        series = self._pages_of(page.series_key)
        later = [other for other in series if had_new_posts and _order(other.number) > _order(page.number)]
        for other in (series[0], *later[:1]):
            if other.state in ("done", "held") and not self._is_fresh(other) and other.fetched_at:
                self._make_due(other, page.priority)

    def _pages_of(self, series_key: int) -> list[PageState]:
        return sorted(self._series[series_key].values(), key=lambda page: _order(page.number))

    def _follow_from_content(self, page: PageState, links: list[Link], had_new_posts: bool) -> None:
        depth = page.priority >> _DEPTH_SHIFT
        for link in links:
            if link.priority is not None:
                self._rank(link, link.priority)
                continue
            own = link.series_key == page.series_key or link.context is not None
            priority = page.priority >> _AGE_SHIFT << _AGE_SHIFT if own else _priority(depth + 1, None)
            known = self._add(link, priority + self._place(link.route.page))
            if known and link.context:
                self._follow_endpoint(page, link, priority, had_new_posts)
            elif known and own and self._may_be_there_now(known, thread_changed=True):
                self._make_due(known, priority + self._place(known.number))

    def _follow_endpoint(self, page: PageState, link: Link, priority: int, had_new_posts: bool) -> None:
        """An endpoint is asked again with its article, and its next page while the comments are new."""
        again = []
        if had_new_posts or not page.context:
            again = [known := self._series[link.series_key][link.page_key]]
            if not self._is_fresh(known):
                known.url, known.context = link.url, link.context  # a cursor moves as comments come
        elif page.number == 1:
            # One that lists the oldest first has the new ones at its end, before the last page, which was empty.
            again = self._pages_of(link.series_key)[-2:]
        for other in again:
            if not self._is_fresh(other):
                self._make_due(other, priority)

    def _rank(self, link: Link, priority: int) -> None:
        """A page that waits takes the best rank that any link gives it."""
        if (known := self._add(link, priority)) and known.state == "due" and priority < known.priority:
            known.priority = priority
            self.record(known)

    def _follow_thread(self, links: list[Link], depth: int, is_in_feed: bool) -> bool:
        """Says whether the thread is new or changed in this run."""
        row = _row_of(links)
        span = bounds(row) if row else None
        priority = _priority(depth, span[1] if span else None)
        series = self._series[links[0].series_key]
        known = self._pages_of(links[0].series_key)
        held_at = span[1] if span and self._is_old(span[1]) else None
        changed = bool(known) and has_changed(row, known)
        if changed or (known and self._is_worth_a_look(row, known)):
            # An unnumbered page shows the newest comments; otherwise they are on the last page.
            for page in (_end_of(known), *([known[0]] if known[0].number is None else [])):
                if changed and held_at:
                    self._hold(page, held_at)
                elif page.state != "due" and not self._is_fresh(page):
                    self._make_due(page, priority + self._place(page.number))
                elif page.state != "due" or page.page_key in self._source.requested:
                    row = None  # it may have changed after we read it: leave the row for the next visit to notice
        # A feed links to a comment by the number of its page, which is often the one that the article itself shows.
        is_old_news = is_in_feed and known and span and not (changed or self._source.full)
        for link in links:
            if is_old_news and link.page_key not in series:
                continue
            listed = self._add(link, place := priority + self._place(link.route.page), held_at)
            if listed and not held_at and self._may_be_there_now(listed, changed):
                self._make_due(listed, place)
        if row:
            self._note(min(series.values(), key=lambda page: _order(page.number)), row)
        return not known or changed or any(page.state == "due" or self._is_fresh(page) for page in known)

    def _may_be_there_now(self, page: PageState, thread_changed: bool) -> bool:
        """A list may name a page before it is there, or after a fault that has passed."""
        if page.state not in _UNREAD or self._is_fresh(page):
            return False
        return thread_changed or (page.state == "missing" and self._rest_of(page) > TRUST_IN_ABSENCE)

    def _is_worth_a_look(self, row: ListRow | None, known: list[PageState]) -> bool:
        """Where a list does not tell of new replies, look again each time a young thread has doubled its age."""
        if row and row.reply_count is not None:
            return False
        fetched = max(filter(None, (page.fetched_at for page in known)), default=None)
        latest = max(filter(None, (page.last_post for page in known)), default=None)
        if not (fetched and latest and any(page.takes_replies for page in known)) or self._is_old(latest):
            return False
        return fetched - latest < _LIVELY and self._now - fetched > max(_SHORTEST_REST, fetched - latest)

    def _turn_pages(
        self, later: list[Link], depth: int, last_time: datetime | None, rest: timedelta, last_read: datetime | None
    ) -> None:
        """Add a list's new pages, and read its next one again if that has been left alone for `rest`.

        A deletion during a walk moves a thread to a page that was already read. So the walk is repeated once, later,
        as far down as it found threads to read: `last_read` is when those on this page were.
        """
        held_at = last_time if last_time and self._is_old(last_time) else None
        later = sorted(later, key=lambda link: _order(link.route.page))
        # Under a date limit the walk goes page by page, so that it can stop.
        for step, link in enumerate(later[:1] if self._source.since else later, 1):
            priority = _priority(depth + 2 * step, None)
            known = self._add(link, priority, held_at)
            if not known or step > 1 or known.page_key in self._source.lists_read:
                continue
            rested = self._rest_of(known)
            is_unchecked = last_read and self._now - last_read < rested + _TRUST_IN_A_WALK and rested > _TRUST_IN_A_WALK
            if rested >= rest or is_unchecked:
                if held_at:
                    self._hold(known, held_at)
                else:
                    known.url = link.url  # a cursor moves as posts come
                    self._make_due(known, priority)

    def _follow_board(self, link: Link, depth: int, *, is_on_start: bool) -> None:
        is_first = (link.route.page or 0) <= 1
        if not is_first and self._source.since:
            return
        priority = _priority(depth if is_first else depth + 2, None)
        known = self._add(link, priority)
        if known and known.page_key in self._source.lists_read:
            # Only the start is surely older than that reading. A later row may show a change for the next visit to see.
            if link.row and is_on_start:
                self._note(known, link.row)
            return
        if known and is_first and not self._is_quiet(known, link.row):
            if link.row and link.row.reply_count is not None and has_changed(link.row, [known]):
                self._source.unexplained.add(link.series_key)
            # The one read longest ago goes first, so that short runs get round to every board.
            self._make_due(
                known, priority + (int(known.fetched_at.timestamp()) << _AGE_SHIFT if known.fetched_at else 0)
            )
        elif known and is_first:
            self._source.has_skipped_boards = True
        if link.row:
            self._note(self._series[link.series_key][link.page_key], link.row)

    def _follow_probe(self, link: Link, depth: int) -> None:
        """A menu link that led to no list is looked at again now and then: a new section may begin empty."""
        priority = _priority(depth + 2, None)
        known = self._add(link, priority)
        if known and self._rest_of(known) > (_RETRY_OF_PROBES if known.cause == "unreachable" else _TRUST_IN_PROBES):
            self._make_due(known, priority)

    def _is_quiet(self, board: PageState, row: ListRow | None) -> bool:
        if board.state != "done" or self._rest_of(board) > _TRUST_IN_BOARD_ROWS:
            return False
        is_counted = row and row.reply_count is not None and board.reply_count is not None
        # With no count, only the very same exact time will do: "today" may just label the day's number of posts.
        is_timed = (
            row and row.precision in ("second", "minute") and not row.relative and row.last_post == board.last_post
        )
        return bool(is_counted or is_timed) and not has_changed(row, [board])

    def _add(self, link: Link, priority: int, held_at: datetime | None = None) -> PageState | None:
        """Add a link that is new. For a known one, returns its page."""
        if known := self._series[link.series_key].get(link.page_key):
            if self._source.full and not (held_at or known.was_tried_since(self._source.rereading_since)):
                self._make_due(known, priority)
            if known.state == "due" and known.page_key in self.changed:
                known.url = link.url  # the one that the site gave before may no longer work
                known.context = link.context
            return known
        page = PageState(
            source_id=self._source.id,
            series_key=link.series_key,
            page_key=link.page_key,
            url=link.url,
            role=link.route.role,
            number=link.route.page,
            state="held" if held_at else "due",
            priority=priority,
            context=link.context,
            headline=link.headline,
            held_at=held_at,
        )
        self.record(page)
        return None

    def _make_due(self, page: PageState, priority: int) -> None:
        if page.state != "due":
            page.state, page.priority = "due", priority
            self.record(page)

    def _hold(self, page: PageState, held_at: datetime) -> None:
        if page.state != "due":
            page.state, page.held_at = "held", max(held_at, page.held_at or held_at)
            self.record(page)

    def _note(self, page: PageState, row: ListRow) -> None:
        span = bounds(row)
        count = page.reply_count if row.reply_count is None else min(row.reply_count, 2**62)
        latest = max(filter(None, (page.last_post, span[0].replace(microsecond=0) if span else None)), default=None)
        if (count, latest) != (page.reply_count, page.last_post):
            if count is not None and count != page.reply_count and page.host_id and page.thread_key is not None:
                self.reply_counts[page.host_id, page.thread_key] = count
            page.reply_count, page.last_post = count, latest
            self.changed[page.page_key] = page

    def _is_fresh(self, page: PageState) -> bool:
        return page.was_tried_since(self._source.started)

    def _rest_of(self, page: PageState) -> timedelta:
        return self._now - (page.fetched_at or self._now)

    def _is_old(self, moment: datetime) -> bool:
        return self._source.since is not None and moment < self._source.since

    def _place(self, number: int | None) -> int:
        """Under a date limit a thread is read from its end, and only as far as the limit."""
        place = min(number or 0, _LAST_PAGE)
        return _LAST_PAGE - place if self._source.since else place


def _end_of(series: list[PageState]) -> PageState:
    """A thread's last page that was really there: a pager may link past it."""
    return next((page for page in reversed(series) if page.problem is None), series[0])


def _row_of(links: list[Link]) -> ListRow | None:
    return next((link.row for link in links if link.row), None)


def _order(number: int | None) -> int:
    return -1 if number is None else number


def _priority(depth: int, moment: datetime | None) -> int:
    age = _END_OF_TIME - min(max(int(moment.timestamp()), 0), _END_OF_TIME) if moment else 0
    return min(depth, _MAX_DEPTH) << _DEPTH_SHIFT | age << _AGE_SHIFT
