"""Where an imported post belongs: its site, install and page, as a crawl would name them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from urllib.parse import urlsplit

from sqlalchemy import select

from webie.model import Post, Route
from webie.page import Resolver, bare_host
from webie.store import Store
from webie.store.posts.identity import thread_key
from webie.store.posts.imports import Strays
from webie.store.schema import hosts, posts, sources
from webie.templates import Library, Site
from webie.text.urls import before_path, host_of

UNNAMED_SITE = "imported"
_DEEPEST_INSTALL = 3  # folders
_NOTE_IDS = ("note_id", "aweme_id", "video_id", "content_id")
_TRIES = 20  # pages of a host that no engine knows, before the engines are left alone


class Places:
    """Looks up sites and routes in the store and the templates."""

    def __init__(self, store: Store, library: Library) -> None:
        self._store, self._library = store, library
        self._engines = [template.name for template in library.url_templates if template.is_engine]
        self._installs: dict[str, list[Site]] = defaultdict(list)
        self._misses: Counter[str] = Counter()
        with store.reading() as connection:
            known = connection.execute(select(hosts)).all()
            crawled = connection.execute(select(sources.c.template, sources.c.base).distinct()).all()
        self._labels: dict[str, str] = {row.host: row.site for row in known}
        crawled_hosts = {host_of(base) for _, base in crawled}
        self._uncrawled = [row.id for row in known if row.host == row.site and row.host not in crawled_hosts]
        for name, base in crawled:
            if site := library.site(name, base):
                self._installs[host_of(base)].append(site)
        self._by_origin: dict[str, Site | None] = {}

    def label(self, url: str | None, given: str | None) -> str | None:
        """A host has one label in the store, and an import does not change it."""
        if not (url and (host := host_of(url))):
            return self._labels.get(given or "", given)
        if host not in self._labels:
            site = self._by_host(url)
            self._labels[host] = given or (site.label if site else bare_host(url)) or host
        return self._labels[host]

    def site_of_thread(self, thread: str) -> str | None:
        """The site under which an earlier import stored a thread that has an id and no address."""
        key = thread_key("/", thread)
        query = select(posts.c.site).where(posts.c.host_id.in_(self._uncrawled), posts.c.thread_key == key).limit(1)
        with self._store.reading() as connection:
            return connection.execute(query).scalar() if self._uncrawled else None

    def strays(self) -> Strays:
        """The apps' posts that webie 0.1.0 imported. It gave them no thread, and kept their note's id in `extra`."""
        unplaced = posts.c.host_id.in_(self._uncrawled), posts.c.thread.is_(None), posts.c.extra.contains('_id"')
        query = select(posts.c.id, posts.c.version, posts.c.post_id, posts.c.extra).where(*unplaced)
        found: Strays = {}
        with self._store.reading() as connection:
            for row in connection.execute(query):
                if note := next(filter(None, map(json.loads(row.extra).get, _NOTE_IDS)), None):
                    found[note, row.post_id] = row.id, row.version
        return found

    def locate(self, post: Post) -> tuple[Site, Route] | None:
        if not post.url:
            return None
        host = host_of(post.url)
        for site in filter(None, (*self._installs.get(host, ()), self._by_host(post.url))):
            if route := _route(site, post):
                return site, route
        if post.thread and self._misses[host] < _TRIES:
            # Two installs on one host number their threads apart.
            for site in self._possible_installs(post.url):
                if (route := _route(site, post)) and route.thread:
                    self._installs[host].append(site)
                    return site, route
            self._misses[host] += 1
        return None

    def _by_host(self, url: str) -> Site | None:
        origin = before_path(url)
        if origin not in self._by_origin:
            self._by_origin[origin] = self._library.site_for_url(url)
        return self._by_origin[origin]

    def _possible_installs(self, url: str) -> Iterator[Site]:
        here = Resolver(url)
        folders = [f"{name}/" for name in here.folder[len(here.origin) :].split("/")[1:-1]]
        for base in accumulate(folders[:_DEEPEST_INSTALL], initial=f"{here.origin}/"):
            yield from filter(None, (self._library.site(name, base) for name in self._engines))


def folder_of(site: Site | None) -> str:
    return urlsplit(site.base).path if site and site.template.is_engine and site.base else "/"


def _route(site: Site, post: Post) -> Route | None:
    route = site.route(post.url or "")
    fits = route and route.role == "content" and (route.thread == post.thread or not (route.thread and post.thread))
    return route if fits else None
