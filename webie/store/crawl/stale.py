"""Stale pages: those that were read with a parse template which has changed since."""

import json
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, exists, or_, select, update

from webie.store.bulk import select_in
from webie.store.crawl.frontier import PageState, Source, find_pages, make_due, save_pages
from webie.store.crawl.recrawl import Link
from webie.store.schema import pages, posts, sources

# The layout keys of pages that no layout read. More learning is not expected to help the second kind.
UNFITTED, UNLEARNABLE = 0, 1
URL_RULES = "<site>"  # stands among the modules, for the key of the URL template
_LAST = 1 << 62  # a priority behind every new page
# Not so a page of a thread that was pruned, which reading it again would bring back.
_HAS_POSTS = exists().where(posts.c.host_id == pages.c.host_id, posts.c.thread_key == pages.c.thread_key)


def mark_stale(connection: Connection, source: Source, layouts: dict[str, list[int]], *, is_learned: bool) -> None:
    """`layouts` has the keys of each module's layouts, in order. `is_learned` says that this visit changed them."""
    is_this = sources.c.id == source.id
    stored = connection.execute(select(sources.c.layouts).where(is_this)).scalar()
    if (before := json.loads(stored or "null")) == layouts:
        return
    connection.execute(update(sources).where(is_this).values(layouts=json.dumps(layouts)))
    if before is None:
        return
    if before.pop(URL_RULES, None) != layouts.get(URL_RULES):  # new rules may match links on any list
        make_due(connection, source, pages.c.role == "list", pages.c.state == "done")
    if before == (layouts := {module: keys for module, keys in layouts.items() if module != URL_RULES}):
        return
    old, valid = ({key for keys in each.values() for key in keys} for each in (before, layouts))
    if not is_learned:
        # The first layout that fits is used, so one that is put before others may take over their pages.
        for module, keys in before.items():
            now = layouts.get(module, [])
            valid -= {key for place, key in enumerate(keys, 1) if keys[:place] != now[:place]}
    misread = [pages.c.layout_key.not_in([*valid, *[UNLEARNABLE] * is_learned])]
    if old - valid and not is_learned:
        misread.append(pages.c.layout_key.is_(None))  # read before the keys were kept
    _mark(connection, source, or_(*misread))
    if not is_learned:
        make_due(connection, source, pages.c.state == "failed")


def mark_relearned(connection: Connection, source: Source) -> None:
    """Rules that were learned afresh may find links on any page, and posts on those that gave none."""
    make_due(connection, source, pages.c.state.in_(["done", "failed"]), pages.c.thread_key.is_(None))
    _mark(connection, source)


def _mark(connection: Connection, source: Source, *conditions: ColumnElement[bool]) -> None:
    read = pages.c.source_id == source.id, pages.c.role == "content", _HAS_POSTS
    connection.execute(update(pages).where(*read, *conditions).values(is_stale=True, etag=None, last_modified=None))


def without_pruned(connection: Connection, source: Source, links: Sequence[Link]) -> list[Link]:
    was_read = pages.c.source_id == source.id, pages.c.thread_key.is_not(None)
    query = select(pages.c.series_key).where(*was_read, ~_HAS_POSTS)
    pruned = {key for (key,) in select_in(connection, query, pages.c.series_key, [link.series_key for link in links])}
    return [link for link in links if link.series_key not in pruned]


def take_stale_pages(connection: Connection, source: Source, limit: int) -> list[PageState]:
    """Make the newest stale pages due, and return them."""
    is_stale = pages.c.is_stale == True, pages.c.state == "done"  # noqa: E712
    found = find_pages(connection, source, *is_stale, _HAS_POSTS, limit=limit)
    for page in found:
        page.state, page.priority = "due", page.priority | _LAST
    save_pages(connection, found)
    return found
