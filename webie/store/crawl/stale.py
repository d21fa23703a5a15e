"""Stale pages: those that were read with a parse template which has changed since."""

import json

from sqlalchemy import Connection, or_, select, update

from webie.store.crawl.frontier import PageState, Source, make_due, save_pages
from webie.store.schema import pages, sources

# The layout keys of pages that no layout read. More learning is not expected to help the second kind.
UNFITTED, UNLEARNABLE = 0, 1
URL_RULES = "<site>"  # stands among the modules, for the key of the URL template
_LAST = 1 << 62  # a priority behind every new page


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
    read = pages.c.source_id == source.id, pages.c.role == "content", pages.c.thread_key.is_not(None)
    connection.execute(update(pages).where(*read, or_(*misread)).values(is_stale=True, etag=None, last_modified=None))
    if not is_learned:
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
