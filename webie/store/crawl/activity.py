"""What the times and counts on a page say about when a thread was last active."""

from datetime import datetime, time

from webie.model import ListRow, Post
from webie.store.crawl.frontier import PageState
from webie.store.posts.dedup import SPANS


def bounds(row: ListRow) -> tuple[datetime, datetime] | None:
    """The earliest and latest moment of a row's last post."""
    if row.last_post is None:
        return None
    span = SPANS[row.precision]
    earliest = row.last_post - span if row.relative else row.last_post
    return earliest, row.last_post if is_counted_back(row.last_post, row.relative) else row.last_post + span


def is_counted_back(moment: datetime, relative: bool) -> bool:
    """A time like "3 hours ago" is the latest moment that it can mean; a date, or "yesterday", is the earliest."""
    return relative and moment.time() != time.min


def is_newest_first(posts: list[Post]) -> bool:
    """Whether a page's replies run backwards in time, so that new ones appear on its thread's first page."""
    if len(posts) < 2:
        return False
    first, last = posts[posts[0].kind != "reply"].published, posts[-1].published
    return bool(first and last and first > last)


def has_changed(row: ListRow | None, known: list[PageState]) -> bool:
    if row is None:
        return False
    counted = row.reply_count is not None and known[0].reply_count is not None
    if counted and row.reply_count != known[0].reply_count:
        return True
    if (span := bounds(row)) is None:
        return False
    if span[0].replace(microsecond=0) > max(filter(None, (page.last_post for page in known)), default=span[0]):
        return True
    # A row that names only the day cannot show a second post on that day.
    fetched = max(filter(None, (page.fetched_at for page in known)), default=None)
    return not counted and fetched is not None and fetched < span[1]
