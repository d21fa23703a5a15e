"""Where a site has no end: pagers that go on past the last page, and calendars."""

from webie.crawl.items import PageItem

_REMEMBERED = 5000
# How far links are followed through pages that show nothing new: three pages of a pager, or two years of a calendar.
_PATIENCE, _COST_OF_A_TURN = 24, 8


class TrapDetector:
    """Tells which pages of a visit lead on without end."""

    def __init__(self) -> None:
        self._first_shown: dict[int, int] = {}  # a page's content, hashed: the page that showed it first
        self._strayed: dict[int, int] = {}  # for each page that only idle pages led to, how far out it is

    def is_past_the_end(self, item: PageItem) -> bool:
        """Whether a page of a thread only shows the posts of an earlier one again."""
        if not item.posts or item.state.context:
            return False
        first, last, number = item.posts[0], item.posts[-1], item.route.page or 0
        ends = first.post_id, first.text, last.post_id, last.text, last.author, last.relative or last.published
        return number > max(1, self._remember(hash((item.route.series, len(item.posts), ends)), number))

    def trim(self, item: PageItem) -> None:
        """Drop the links that have led on for too long through pages with no posts and no threads of their own."""
        if item.posts or item.records or item.route.role == "feed":
            return
        strayed = self._strayed.pop(item.state.page_key, 0)
        if item.route.role == "list":
            listed = frozenset(link.series_key for link in item.links if link.route.role == "content")
            if listed and self._remember(hash(listed), item.state.page_key) == item.state.page_key:
                return
        if len(self._strayed) > _REMEMBERED:
            self._strayed.clear()
        kept = []
        for link in item.links:
            distance = strayed + (_COST_OF_A_TURN if link.series_key == item.state.series_key else 1)
            if distance <= _PATIENCE:
                self._strayed.setdefault(link.page_key, distance)
                kept.append(link)
        item.links = kept

    def _remember(self, shown: int, by: int) -> int:
        if len(self._first_shown) > _REMEMBERED:
            self._first_shown.clear()
        return self._first_shown.setdefault(shown, by)
