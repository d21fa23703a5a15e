"""Stale pages: those that were read with a parse template which has changed since."""

import json

from sqlalchemy import Connection, or_, select, update

from webie.store.crawl.frontier import PageState, Source, make_due, save_pages
from webie.store.posts.identity import key_of
from webie.store.schema import pages, sources

UNFITTED = 0  # the module key of a page that was read without a template
_LAST = 1 << 62  # a priority behind every new page


def mark_stale(connection: Connection, source: Source, layouts: dict[str, list[int]]) -> None:
    """`layouts` are the keys of each module's layouts, in order. One added at the end changes no old reading."""
    is_this = sources.c.id == source.id
    stored = connection.execute(select(sources.c.layouts).where(is_this)).scalar()
    if (before := json.loads(stored or "null")) == layouts:
        return
    connection.execute(update(sources).where(is_this).values(layouts=json.dumps(layouts)))
    if before is None:
        return
    changed = [key_of(module) for module, keys in before.items() if keys != layouts.get(module, [])[: len(keys)]]
    misread = [pages.c.module_key.in_([UNFITTED, *changed]), *([pages.c.module_key.is_(None)] if changed else [])]
    read = pages.c.source_id == source.id, pages.c.role == "content", pages.c.fetched_at.is_not(None)
    connection.execute(update(pages).where(*read, or_(*misread)).values(is_stale=True, etag=None, last_modified=None))
    make_due(connection, source, pages.c.state == "failed")


def take_stale_pages(connection: Connection, source: Source, limit: int) -> list[PageState]:
    """Make the newest stale pages due, and return them."""
    is_stale = pages.c.source_id == source.id, pages.c.is_stale == True, pages.c.state == "done"  # noqa: E712
    query = select(pages).where(*is_stale).order_by(pages.c.priority).limit(limit)
    found = [PageState(**row) for row in connection.execute(query).mappings()]
    for page in found:
        page.state, page.priority = "due", page.priority | _LAST
    save_pages(connection, found)
    return found
