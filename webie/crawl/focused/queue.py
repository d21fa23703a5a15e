"""A frontier that chooses each page only when it knows all that the pages before it showed."""

from collections.abc import Iterable, Sequence

from webie.crawl.failures import FetchFailure
from webie.crawl.focused.parsing import FocusedParser
from webie.crawl.frontier.queue import SiteFrontier
from webie.store.crawl.frontier import PageState
from webie.store.crawl.recrawl import Link

PATIENCE = 500  # pages in a row with nothing relevant and new: the rest of the site, if it has an end, is left due
_UNTHROTTLED_WINDOW = 4


class FocusedFrontier(SiteFrontier):
    """Ranks its queue anew before each round of requests."""

    checks_outages = False  # a page's links must be known before the next is chosen
    parser: FocusedParser

    @property
    def is_dry(self) -> bool:
        return self.parser.dry_pages >= PATIENCE

    def enqueue(self, pages: Iterable[PageState]) -> None:
        """A page that waits already may come again with a better rank."""
        fresh = {page.page_key: page for page in pages}
        self._queue = [
            (page.priority, order, page)
            for _, order, waiting in self._queue
            for page in [fresh.get(waiting.page_key, waiting)]
        ]
        super().enqueue(fresh.values())

    @property
    def must_stop(self) -> bool:
        return self.is_dry or super().must_stop

    def _window(self, is_polite: bool) -> int:
        if self._pending or self._uncommitted:
            return 0
        self._queue.sort(key=lambda entry: (-self.parser.prospects.worth(entry[2]), entry[1]))
        return 1 if is_polite else _UNTHROTTLED_WINDOW

    def _pop(self) -> PageState:
        return self._queue.pop(0)[2]

    def page_failed(self, state: PageState, failure: FetchFailure, links: Sequence[Link] = ()) -> None:
        self.parser.prospects.learn(state, {}, is_relevant=False, is_new=False)
        super().page_failed(state, failure, links)
