"""The date limit, where the lists give no dates and only the fetched pages show that the crawl has gone far enough."""

from datetime import datetime

from webie.crawl.items import PageItem
from webie.model import Post
from webie.store.crawl.activity import bounds, is_counted_back, is_newest_first
from webie.store.crawl.frontier import PageState
from webie.store.posts.dedup import SPANS

_REMEMBERED_THREADS = 20_000


def latest_moment(post: Post) -> datetime | None:
    """The end of the day or minute that the post shows."""
    if post.published is None or is_counted_back(post.published, post.relative):
        return post.published
    return post.published + SPANS[post.precision] - SPANS["second"]


class DateCutoff:
    """What it remembers is by series: of a thread, or of a list."""

    def __init__(self, since: datetime) -> None:
        self._since = since
        self._newest: dict[int, datetime] = {}
        self._old_pages: dict[int, tuple[int, datetime]] = {}
        self._newest_first: set[int] = set()
        self._listed: dict[int, tuple[set[int], set[int]]] = {}  # the threads on a list's last two pages

    def trim(self, item: PageItem) -> datetime | None:
        """Take the posts from before the limit out of a page. Returns the newest time among them."""
        series = item.state.series_key
        if len(self._newest) > _REMEMBERED_THREADS:
            for memory in (self._newest, self._old_pages, self._newest_first, self._listed):
                memory.clear()
        if item.route.role == "list":
            self._read_list(item)
        if is_newest_first(item.posts):
            self._newest_first.add(series)
        times = [(post, latest_moment(post)) for post in item.posts]
        item.posts = [post for post, time in times if time is None or time >= self._since]
        self._saw(series, max(filter(None, (time for _, time in times)), default=None))
        old = [(time, post) for post, time in times if time and time < self._since]
        if not old:
            return None
        if not item.posts:  # its neighbours are no younger
            item.links = [link for link in item.links if link.series_key == series or link.context]
        if item.state.number is not None and (replies := [time for time, post in old if post.kind == "reply"]):
            self._old_pages[series] = (item.state.number, max(replies))
        return max(time for time, _ in old)

    def _read_list(self, item: PageItem) -> None:
        links = [link for link in item.links if link.route.role == "content"]
        before, _ = self._listed.get(item.state.series_key, (set(), None))
        self._listed[item.state.series_key] = ({link.series_key for link in links}, before)
        for link in links:
            if link.row and (span := bounds(link.row)):
                self._saw(link.series_key, span[1])

    def _saw(self, series: int, moment: datetime | None) -> None:
        if moment:
            self._newest[series] = max(moment, self._newest.get(series, moment))

    def beyond(self, page: PageState) -> datetime | None:
        """For a page that can hold nothing within the limit, the newest time that it can hold."""
        if page.role == "list" and (page.number or 0) > 1:
            # What both pages list is pinned or in a sidebar, and says nothing of how far back the list has gone.
            last, before = self._listed.get(page.series_key, (set(), set()))
            newest = max(filter(None, map(self._newest.get, last - before)), default=None)
            return newest if newest and newest < self._since else None
        number, time = self._old_pages.get(page.series_key, (0, None))
        is_earlier = page.number is not None and page.number < number and page.series_key not in self._newest_first
        return time if is_earlier else None
