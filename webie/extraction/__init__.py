"""Picks the extractor for a page. The one entry for the API, the command line and the crawl."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import TYPE_CHECKING

from webie.config import default_zone
from webie.documents import Document, Format, Source, format_of, read_as
from webie.errors import InputError
from webie.extraction.drift import detect_drift
from webie.model import ListRow, Obstacle, Page, PageKind, Post, Route, SiteKind
from webie.page import Html, bare_host, declared_url, parse_html, text_of
from webie.page.dynamic.parts import attachments, file_text
from webie.templates import Library, Site, Template
from webie.templates.explanation import Explanation, explain_match
from webie.templates.library import build_library, template_files
from webie.templates.matching import TemplateMatch, match_site, match_unbound
from webie.templates.posts import ParseResult
from webie.templates.scope import PageContext

if TYPE_CHECKING:
    from webie.notice import Record

_MAY_BE_AN_ENDPOINT = ("text", "xml")  # a template can read comments from JSON or XML


def extract(
    html: bytes | str,
    url: str | None = None,
    *,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    kind: SiteKind | None = None,
    templates: Template | Sequence[Template] | None = None,
) -> Page:
    """The posts of one page. A PDF, Word, mail, XML or text file is one article; a feed has one for each entry.

    `fetched_at` is what "3 hours ago" counts from. `kind` is detected if it is None. `templates` is None for the
    user's and the shipped ones, or else the only one or ones to use.
    """
    found = _open(html, url, content_type, fetched_at, kind, templates)
    return page_from(found, kind) if isinstance(found, TemplateMatch) else _page_of(found)


def explain(
    html: bytes | str,
    url: str | None = None,
    *,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    kind: SiteKind | None = None,
    templates: Template | Sequence[Template] | None = None,
) -> Explanation:
    """What `extract` gives, with the rule and template that matched and the reason for each empty field."""
    found = _open(html, url, content_type, fetched_at, kind, templates)
    if isinstance(found, TemplateMatch):
        return explain_match(found, page_from(found, kind))
    return Explanation(_page_of(found), "none", "none", f"none; it was read as a document ({found.format})")


def read_document(
    body: bytes | str,
    url: str | None = None,
    *,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    templates: Template | Sequence[Template] | None = None,
) -> Document:
    """A file or a web page in the one document form. A page is classed, and read by the extractor of its class."""
    found = _open(body, url, content_type, fetched_at, None, templates)
    return _classed(found) if isinstance(found, TemplateMatch) else found


def read_page(
    html: Html, *, now: datetime, site: Site | None, route: Route | None, kind: SiteKind | None = None
) -> Page:
    """The posts of a parsed page whose site and route are known."""
    attempt = (
        match_site(html, now, site, route, detect_drift)
        if site
        else TemplateMatch(PageContext(html, now, None), route=route)
    )
    return page_from(attempt, kind)


def find_obstacle(html: Html) -> Obstacle | None:
    """Why a page shows no content, if it is a block page, a login wall, a script shell or a "not found" page."""
    from webie.auto.classify import obstacle

    return obstacle(html)


def find_rows(
    html: Html, links: Iterable[tuple[str, Route]], *, now: datetime, zone: tzinfo, day_first: bool | None = None
) -> list[ListRow]:
    """What a list page with no template says of each of `links`."""
    from webie.auto.lists import list_rows

    return list_rows(html, links, now=now, zone=zone, day_first=day_first)


def find_record(html: Html, *, now: datetime, zone: tzinfo) -> "Record":
    """A notice's fields, by the shipped and the user's catalogue."""
    from webie.notice import load_catalogue, read_record

    return read_record(html, load_catalogue(), now=now, zone=zone)


def _open(
    body: bytes | str,
    url: str | None,
    content_type: str | None,
    fetched_at: datetime | None,
    kind: SiteKind | None,
    templates: Template | Sequence[Template] | None,
) -> TemplateMatch | Document:
    if kind not in (None, "news", "forum", "blog"):
        raise InputError(f'kind={kind!r} is not known. Use "news", "forum", "blog" or None.')
    templates = [templates] if isinstance(templates, Template) else templates
    format = format_of(body, content_type)
    if format == "html" or format in _MAY_BE_AN_ENDPOINT:
        attempt = _attempt(parse_html(body, url, content_type), fetched_at, kind, templates)
        if format == "html" or attempt.result:
            return attempt
    if isinstance(body, str):
        body, content_type = body.encode(errors="replace"), "text/plain; charset=utf-8"
    return _read_file(format, Source(body, url, content_type))


def _read_file(format: Format, source: Source) -> Document:
    document = read_as(format, source)
    own = document.parts if format == "feed" else [document]
    document.posts = [_post_of(each, document) for each in own if each.text]
    return document


def _post_of(document: Document, within: Document) -> Post:
    url = document.url or within.url
    return Post(
        kind="article",
        site=bare_host(url),
        url=url,
        board=None if document is within else within.title,
        title=document.title,
        author=document.author,
        published=document.published,
        precision=document.precision if document.published else None,
        text="\n".join(filter(None, (document.body, *(part.text for part in document.parts)))),
        links=list(dict.fromkeys(link.url for link in document.links)),
        extra={"unread": " ".join(unread)}
        if (unread := [p for each in document.walk() for p in each.problems])
        else {},
    )


def _page_of(document: Document) -> Page:
    kind: PageKind = "list" if document.page_class == "directory" else "article"
    return Page(
        url=document.url, kind=kind, title=document.title, posts=document.posts, read_text=lambda: document.text
    )


def _classed(attempt: TemplateMatch) -> Document:
    """A directory page is wanted for its links, a structured one for its tables or record, the rest for their text."""
    from webie.documents.html import whole_page
    from webie.table import Query, read_tables

    context, page = attempt.context, page_from(attempt, None)
    document = whole_page(context.html)
    document.title, document.obstacle = page.title or document.title, page.obstacle
    linked = sum(len(link.text) for link in document.links)
    unlinked = len(document.body) - linked
    if page.obstacle or (not page.posts and linked > unlinked) or (page.kind == "list" and page.template):
        document.page_class = "directory"
        return document
    if page.kind != "thread":
        document.tables = [table.rows for table in read_tables(context.html, Query())]
        record = find_record(context.html, now=context.now, zone=context.zone)
        document.fields = record.fields if record.domain else {}
    labels = {link.text for link in document.links if link.text} if page.kind == "list" else set()
    cells = [cell for rows in document.tables for row in rows if labels.isdisjoint(row) for cell in row]
    is_tabular = len(cells) >= 4 and sum(len(cell) for cell in cells if len(cell) < 100) > unlinked / 2 > linked / 2
    if not is_tabular and (page.kind == "list" or _is_rows_of_links(page, document)):
        document.page_class = "directory"
        return document
    document.page_class = "structured" if is_tabular or document.fields else "content"
    if page.posts:
        first = page.posts[0]
        document.author, document.published, document.precision = first.author, first.published, first.precision
    if page.posts and not is_tabular:
        document.body, document.posts = "\n".join(post.text for post in page.posts), page.posts
    elif document.body:
        document.posts = [replace(_post_of(document, document), links=[])]
    return document


def _is_rows_of_links(page: Page, whole: Document) -> bool:
    """A list with summaries can pass for an article, but each of its short lines opens with a link."""
    lines = ("\n".join(post.text for post in page.posts) or whole.body).split("\n")
    rows = {link.context for link in whole.links if link.text and link.context.startswith(link.text)}
    linked = [line for line in lines if line in rows]
    return len(linked) >= 5 and sum(map(len, linked)) > 0.7 * sum(map(len, lines))


def _attempt(
    html: Html, fetched_at: datetime | None, kind: SiteKind | None, given: Iterable[Template] | None
) -> TemplateMatch:
    now = fetched_at or datetime.now(UTC)
    now = now if now.tzinfo else now.replace(tzinfo=default_zone())
    if given is not None and not given:
        return TemplateMatch(PageContext(html, now, None))
    library = build_library(template_files()) if given is None else Library.of(given)
    if site := library.site_for_page(html):
        return match_site(html, now, site, site.route(html.url) if html.url else None, detect_drift)
    # A template that the caller names is meant for this page. One that merely lies in the folder has to prove it.
    layouts = library.own_layouts if given is not None or not html.url else library.unbound_layouts
    return match_unbound(html, now, layouts, kind, named=given is not None)


def page_from(attempt: TemplateMatch, kind: SiteKind | None) -> Page:
    """The posts that the matching template gave, or else those found with none."""
    html, route, reading = attempt.context.html, attempt.route, attempt.result
    if route and route.role != "content":
        page = Page(url=html.url, kind="list", template=attempt.name)
    elif reading:
        page = _templated(reading, attempt)
    else:
        page = _read_without_template(
            attempt, kind or (attempt.site.kind_of(html.url) if attempt.site and route else None)
        )
    page.read_text = partial(text_of, html.root)
    if page.kind == "article" and page.posts and (files := attachments(html)):
        post = page.posts[0]
        post.links = list(dict.fromkeys([*post.links, *files]))
        # A file that is linked outside the article's box is still its text.
        left_out = [line for line in file_text(html) if line not in post.text and line != post.title]
        post.text = "\n".join(filter(None, (post.text, *left_out)))
    label = attempt.site.label if attempt.site and attempt.site.label else bare_host(html.url or declared_url(html))
    for post in page.posts:
        post.site, post.url = label, post.url or html.url
    return page


# The template-free readers are imported where they are used: a page that its template reads should not load them.


def _templated(reading: ParseResult, attempt: TemplateMatch) -> Page:
    context = attempt.context
    article = next((post for post in reading.posts if post.kind == "article"), None)
    if article and (reading.layout.parts.byline or reading.layout.tag.flag("trim")):
        from webie.auto.extract import finish_articles

        finish_articles(reading, context.html)
    if article and not article.author and attempt.site and attempt.site.template.is_engine:
        from webie.auto.article import read_article

        # An engine's themes put the byline anywhere.
        guessed = read_article(context.html, now=context.now, zone=context.zone)
        article.author = guessed.author if guessed else None
    if wanted := reading.layout.tag.get("fill"):
        from webie.auto.extract import fill_in

        reading.posts = fill_in(reading.posts, wanted.split(), context.html, now=context.now, zone=context.zone)
    kind: PageKind = "article" if article else "thread" if reading.layout.parts.posts else "other"
    page = Page(url=context.html.url, kind=kind, title=reading.title, posts=reading.posts, template=attempt.name)
    page.layout_key = reading.layout.key
    return page


def _read_without_template(attempt: TemplateMatch, kind: SiteKind | None) -> Page:
    from webie.auto.classify import obstacle
    from webie.auto.extract import extract_without_template

    context, route, position = attempt.context, attempt.route, attempt.position
    if attempt.fault and (met := obstacle(context.html)):
        return Page(url=context.html.url, kind="other", obstacle=met, template=attempt.name)
    page = extract_without_template(
        context.html, now=context.now, zone=context.zone, kind=kind, day_first=context.site_day_first
    )
    page.drift = attempt.fault
    if attempt.fault and attempt.nearest and page.kind == "article" and (replies := attempt.nearest.valid_replies):
        article = page.posts[0]
        article.board = replies[0].board or article.board
        page.posts = [article, *(replace(reply, title=article.title, board=article.board) for reply in replies)]
    if position.replies_only:
        page.posts = [post for post in page.posts if post.kind != "article"]
    for post in page.posts:
        post.thread = route.thread if route and route.thread else post.thread
        if post.kind == "topic" and (position.replies_only or position.first is False):
            post.kind = "reply"
    return page
