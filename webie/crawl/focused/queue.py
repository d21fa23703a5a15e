"""A run that chooses each page only when it knows all that the pages before it showed."""

from collections.abc import Iterable

from webie.crawl.focused.parsing import FocusedParser
from webie.crawl.frontier.queue import SiteFrontier
from webie.crawl.requests import FetchFailure
from webie.store.crawl.frontier import PageState

PATIENCE = 500  # pages in a row with nothing relevant and new: the rest of the site, if it has an end, is left due
_UNTHROTTLED_WINDOW = 4


class FocusedFrontier(SiteFrontier):
    reader: FocusedParser

    @property
    def is_dry(self) -> bool:
        return self.reader.dry_pages >= PATIENCE

    def enqueue(self, pages: Iterable[PageState]) -> None:
        """A page that waits already may come again with a better rank."""
        fresh = {page.page_key: page for page in pages}
        self._queue = [
            (page.priority, order, page)
            for _, order, waiting in self._queue
            for page in [fresh.get(waiting.page_key, waiting)]
        ]
        super().enqueue(fresh.values())

    def feed(self) -> None:
        if self._asked:
            return
        if self._uncommitted:
            self._session.committer.flush()
            return
        window = 1 if self._session.is_polite else _UNTHROTTLED_WINDOW
        self._queue.sort(key=lambda entry: (-self.reader.prospects.worth(entry[2]), entry[1]))
        while self._queue and self._asked < window and self._session.may_fetch() and not self._is_over():
            self._ask(self._queue.pop(0)[2])
        if self._uncommitted and not self._asked:
            self._session.committer.flush()

    def miss(self, page: PageState, miss: FetchFailure) -> None:
        self.reader.prospects.learn(page, {}, is_relevant=False, is_new=False)
        super().miss(page, miss)

    def _must_stop(self) -> bool:
        return self.is_dry or super()._must_stop()
