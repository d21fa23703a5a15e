"""The posts of a kept page, under the same keys as the crawl gives them."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from webie.errors import InputError, MissingExtraError
from webie.extraction import extract, read_page
from webie.ingest.capture import Capture, Context
from webie.ingest.places import UNNAMED_SITE, folder_of
from webie.model import Page, Route, SiteKind
from webie.page import Html, declared_url, parse_html
from webie.store.posts.identity import digest
from webie.store.posts.writer import PagePosts
from webie.templates import Library, Site, Template, load_library

Verdict = Literal["posts", "no posts", "no rule", "failed"]


@dataclass(frozen=True)
class Choices:
    """What the user chose for reading kept pages."""

    kind: SiteKind | None = None
    template_files: tuple[Path, ...] | None = None  # None: the user's and the shipped ones


@dataclass(slots=True)
class Result:
    """What came of reading one kept page."""

    verdict: Verdict
    sighting: PagePosts | None = None
    endpoints: dict[str, Context] = field(default_factory=dict)  # that this page leads to, by URL
    remark: str | None = None


class PageReader:
    """Reads kept pages as the crawl would have."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self._kind, files = choices.kind, choices.template_files
        self._templates = None if files is None else [Template.load(file) for file in files]
        self._library = load_library() if self._templates is None else Library.of(self._templates)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker loads the templates itself, once."""
        return _reader_for, (self.choices,)

    def read(self, capture: Capture) -> Result:
        try:
            return self._read(capture)
        except (InputError, MissingExtraError) as error:
            return Result("failed", remark=str(error))
        except Exception as error:  # one page must not cost the rest of an archive
            return Result("failed", remark=f"it could not be read ({error!r})")

    def _read(self, capture: Capture) -> Result:
        context = capture.context
        if not (context or capture.url is None or "html" in (capture.content_type or "html").lower()):
            site = self._library.site_for_url(capture.url)
            if not (site and site.route(capture.url)):
                return Result("no rule")
        html = parse_html(capture.body, capture.url, capture.content_type)
        site = self._site(html, context)
        route = context.route if context and context.origin else site.route(html.url) if site and html.url else None
        route = route or (context.route if context else None)
        if site and html.url and not route and site.template.rules:
            return Result("no rule")  # a print view or a profile, which a crawl would not have fetched
        if route and (route.role != "content" or route.extractor != "posts"):
            return Result("no posts")
        if site:
            page = read_page(html, now=capture.fetched_at, site=site, route=route, kind=self._kind)
        else:
            page = extract(
                capture.body,
                capture.url,
                content_type=capture.content_type,
                fetched_at=capture.fetched_at,
                kind=self._kind,
                templates=self._templates,
            )
        if not page.posts:
            return Result("no posts")
        result = Result("posts", self._sighting(capture, html, page, site, route))
        if site and route:
            origin = (context and context.origin) or capture.url
            for url, endpoint in site.follow_ups(html, page, route):
                result.endpoints[url] = Context(site.template.name, site.base, endpoint, origin)
        if page.drift:
            result.remark = f"read with no template, since its own does not fit ({page.drift})"
        return result

    def _site(self, html: Html, context: Context | None) -> Site | None:
        """In the crawl's order: a template written for the host, then the one that read the page before."""
        if context is None:
            return self._library.site_for_page(html)
        url = context.origin or html.url or ""
        by_host = self._library.site_for_url(url)
        if (
            by_host
            and not by_host.template.learned
            and by_host.template.name != context.template
            and by_host.route(url)
        ):
            return by_host
        return self._library.site(context.template, context.base) or self._library.site_for_page(html)

    def _sighting(self, capture: Capture, html: Html, page: Page, site: Site | None, route: Route | None) -> PagePosts:
        origin = capture.context and capture.context.origin
        url = origin or capture.url or declared_url(html)
        # A saved page's own address may be its thread's first page, so it names the thread and not the page.
        of_thread = route or (site.route(url) if site and url else None)
        for post in page.posts:
            post.url, post.site = origin or post.url or url, post.site or UNNAMED_SITE
            post.thread = post.thread or (None if url else _own_thread(page))
        return PagePosts(
            url,
            page.posts,
            capture.fetched_at,
            folder=folder_of(site),
            thread=(of_thread.thread or of_thread.series) if of_thread else None,
            identity=route.identity if route else None if capture.url else capture.name,
            number=route.page if route else None,
            doubtful=page.drift is not None,
            # A mended template may rightly give less text; only a page that may be cut off is not believed.
            confirmed=b"</html" in capture.body[-4096:].lower() or bool(origin),
        )


def _own_thread(page: Page) -> str | None:
    """Two articles with no address may share a title."""
    first = page.posts[0]
    return digest(f"{first.title}\n{first.published}", 8).hex() if first.kind == "article" else None


@cache
def _reader_for(choices: Choices) -> PageReader:
    return PageReader(choices)
