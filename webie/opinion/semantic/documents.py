"""Documents go into the store as posts, so that search, export and the dashboard need nothing new for them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from webie.documents import Document
from webie.model import Post
from webie.page import clean_text
from webie.store import Store
from webie.store.bulk import batches
from webie.store.posts.identity import digest
from webie.store.posts.writer import PagePosts, Stored, save_posts

FILES_SITE = "documents"
_BATCH_CHARACTERS = 2_000_000

logger = logging.getLogger("webie")


def store_documents(store: Store, documents: Iterable[tuple[Path | None, Document]]) -> Stored:
    """Each document comes with its file, if it has one. One that is stored already is updated, and never doubled."""
    counts: Counter[str] = Counter()
    sightings = (sighting for path, document in documents for sighting in _sightings(path, document))
    for batch in batches(sightings, _BATCH_CHARACTERS, lambda page: sum(len(post.text) + 2000 for post in page.posts)):
        for stored in save_posts(store, batch):
            counts.update(new=stored.new, updated=stored.updated, duplicate=stored.duplicate, refused=stored.refused)
    return Stored(counts["new"], counts["updated"], counts["duplicate"], counts["refused"])


def source_of(url: str | None) -> str:
    """A post's address as people know it: for a file, its path."""
    return unquote(url.removeprefix("file://")) if url and url.startswith("file://") else url or ""


def _sightings(path: Path | None, document: Document) -> Iterator[PagePosts]:
    own = document.url or (path.resolve().as_uri() if path else None)
    if not document.posts:
        is_list = document.page_class == "directory" and document.links
        cause = "it is a directory page, mostly links" if is_list else "it has no text to read"
        logger.warning("%s: not stored, since %s.", clean_text(str(path or own or "A document")), cause)
    groups = [[post] for post in document.posts] if document.parts and document.format == "feed" else [document.posts]
    for posts in filter(None, groups):
        url = posts[0].url or own
        # Without an address of its own, as from a pipe or as a feed's entry with no link, a text is known by its words.
        is_nameless = url is None or (len(groups) > 1 and url == own)
        name = digest(f"{posts[0].title}\n{posts[0].text}", 12).hex() if is_nameless else None
        yield PagePosts(url, [_placed(post, url) for post in posts], thread=name, identity=name, confirmed=True)


def _placed(post: Post, url: str | None) -> Post:
    """A file was never published. With no time it is in no period, and so in no trend, alert or brief."""
    post = replace(post, url=post.url or url)
    if post.site:
        return post
    created = {"created": post.published.isoformat()} if post.published else {}
    return replace(post, site=FILES_SITE, published=None, precision=None, extra=post.extra | created)
