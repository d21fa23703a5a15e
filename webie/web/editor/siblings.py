"""Other pages of a site that are of the open page's kind, to check a draft on."""

import re
from itertools import islice
from urllib.parse import urlsplit

from sqlalchemy import select

from webie.page import Resolver
from webie.page.links import hrefs
from webie.store import Store
from webie.store.schema import hosts, posts
from webie.text.urls import host_of
from webie.web.editor.drafts import site_of
from webie.web.editor.pages import OpenPage

_WANTED = 3
_STORED_LOOKED_AT = 500


def sibling_urls(store: Store, page: OpenPage) -> list[str]:
    """Taken from the stored posts, and then from the page's own links."""
    if not (url := page.html.url):
        return []
    of_host = posts.c.host_id.in_(select(hosts.c.id).where(hosts.c.host == host_of(url)))
    with store.reading() as connection:
        stored = connection.execute(select(posts.c.url).where(of_host).limit(_STORED_LOOKED_AT)).scalars().all()
    site, resolve = site_of(page), Resolver(page.html.base_url)

    def kind_of(address: str) -> tuple[str, str | None]:
        parts, route = urlsplit(address), site.route(address) if site else None
        return parts.netloc, f"{route.role} {route.module}" if route else re.sub(r"\d+", "0", parts.path + parts.query)

    known = dict.fromkeys(each.partition("#")[0] for each in (*stored, *map(resolve, hrefs(page.html))) if each)
    own = kind_of(url)
    return list(islice((each for each in known if each != url and kind_of(each) == own), _WANTED))
