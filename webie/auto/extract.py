"""Reading a page that has no template."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import partial

from webie.auto.article import Article, find_article, finish_article, read_byline
from webie.auto.classify import is_evident_list, obstacle, page_kind
from webie.auto.thread import fill_bylines, may_show_comments, read_comments, read_thread
from webie.model import Obstacle, Page, PageKind, Post, SiteKind
from webie.page import Element, Html, text_of
from webie.templates.posts import ParseResult
from webie.text.garbage import collecting_later

SHELL_TEXT = 100  # a script shell counts as read when its metadata gives a post this long
STRAY_TEXT = 60
MOST_BYLINES = 4
_BYLINE_BREAK = re.compile(r"(?<![:：])(?<![Bb]y)\n")  # a name may stand below its label


def extract_without_template(html: Html, *, now: datetime, zone: tzinfo, kind: SiteKind | None) -> Page:
    """The posts of any page. The caller's `kind` is trusted, but for obstacles and evident lists."""
    with collecting_later():
        return _read(html, now, zone, kind)


def _read(html: Html, now: datetime, zone: tzinfo, kind: SiteKind | None) -> Page:
    page, is_sure = _as_told(html, now, zone, kind) if kind else (None, True)
    if page and is_sure and page.posts and page.posts[0].published:  # spares most pages the walks below
        return page
    met = obstacle(html)
    if met not in (None, "shell"):
        return _empty(html, "other", met)
    page = page or _detected(html, now, zone, is_shell=bool(met))
    is_undated = kind == "forum" and not any(post.published for post in page.posts)
    is_thin = (is_undated and len(page.posts) < 2) or _is_stray_line(page)
    if not is_sure and (is_evident_list(html) or (is_thin and page_kind(html) == "list")):
        return _empty(html, "list")
    if met and all(len(post.text) < SHELL_TEXT for post in page.posts):
        return _empty(html, "other", met)
    return page


def _is_stray_line(page: Page) -> bool:
    """Whether an "article" may be no more than the count above a short archive."""
    return (
        page.kind == "article"
        and len(page.posts) == 1
        and len(page.posts[0].text) < STRAY_TEXT
        and not page.posts[0].images
    )


def _as_told(html: Html, now: datetime, zone: tzinfo, kind: SiteKind) -> tuple[Page, bool]:
    """The page as one of this kind, and whether it is plainly no list."""
    if kind == "forum":
        page = read_thread(html, now=now, zone=zone)
        return page, _is_plainly_a_thread(page, html)
    article = find_article(html, now=now, zone=zone)
    is_sure = article is not None and (article.evident or _is_plainly_an_article(article, html))
    return _with_comments(article, html, now, zone), is_sure


def _detected(html: Html, now: datetime, zone: tzinfo, *, is_shell: bool) -> Page:
    kind = page_kind(html)
    if kind == "thread":
        page = read_thread(html, now=now, zone=zone)
        is_signed = any(post.published or post.author for post in page.posts)  # unlike a forum's help or terms
        return page if is_signed else _empty(html, "other")
    if kind == "article" or is_shell:
        return _with_comments(find_article(html, now=now, zone=zone), html, now, zone)
    return _empty(html, kind)


def _is_plainly_a_thread(page: Page, html: Html) -> bool:
    """The rows of a list are short, unnumbered and newest first, or whole entries with linked headlines."""
    signed = [post for post in page.posts if post.author and post.published]
    times = [
        post.published for post in signed if post.published and len(post.post_id or "") > 2 and len(post.text) > 20
    ]
    return (
        sum(len(post.text) > 200 and not post.links for post in signed) >= 2
        or len({post.floor for post in signed if post.floor and post.text}) >= 2
        or (len(set(times)) >= 5 and times == sorted(times))
    ) and html.root.select_one("article h2 > a") is None


def _is_plainly_an_article(article: Article, html: Html) -> bool:
    if not article.post.title or len(article.post.text) <= 200:
        return False
    return article.post.title[:12] in html.title and len(article.body.select("h2 > a, h3 > a, li > a")) < 2


def _with_comments(article: Article | None, html: Html, now: datetime, zone: tzinfo) -> Page:
    if article is None:
        return _empty(html, "other")
    if article.on_front_page:
        return _empty(html, "list")
    post = article.post
    comments = read_comments(html, now=now, zone=zone, after=article.body) if article.may_have_comments else []
    for comment in comments:
        comment.title, comment.board = post.title, post.board
    posts = [post, *comments]
    return Page(url=html.url, kind="article", title=post.title, posts=posts, read_text=partial(text_of, html.root))


def _empty(html: Html, kind: PageKind, met: Obstacle | None = None) -> Page:
    title = html.title or None
    return Page(url=html.url, kind=kind, title=title, obstacle=met, read_text=partial(text_of, html.root))


def finish_articles(result: ParseResult, html: Html) -> None:
    """Do what a template's `byline` and `trim` ask for."""
    byline = result.layout.parts.byline
    for article in (post for post in result.posts if post.kind == "article"):
        for hit in byline.find(html.root)[:MOST_BYLINES] if byline else ():
            text = text_of(hit) if isinstance(hit, Element) else str(hit)
            for credits in (read_byline(line.replace("\n", " ")) for line in _BYLINE_BREAK.split(text)):
                article.author, article.source = article.author or credits.author, article.source or credits.source
        if result.layout.tag.flag("trim"):
            finish_article(article)


def fill_in(posts: list[Post], wanted: Collection[str], html: Html, *, now: datetime, zone: tzinfo) -> list[Post]:
    """A template's posts, with what its `fill` names looked for as if there were no template."""
    if not posts:
        return posts
    first, seeks_replies = posts[0], "replies" in wanted and len(posts) == 1
    if first.kind != "article":
        if "author" in wanted:
            fill_bylines(posts, html, now=now, zone=zone)
        found = read_thread(html, now=now, zone=zone).posts if seeks_replies else []
        if len(found) < 2:
            return posts
        found[0].kind = first.kind  # the template's own first post may have swallowed the others
        return [_placed_like(first, post) for post in found]
    seeks_author = "author" in wanted and not first.author
    seeks_replies = seeks_replies and may_show_comments(html)
    article = find_article(html, now=now, zone=zone) if seeks_author or seeks_replies else None
    if article and seeks_author:
        first.author = article.post.author
    if article and seeks_replies:
        return [first, *(_placed_like(first, post) for post in _with_comments(article, html, now, zone).posts[1:])]
    return posts


def _placed_like(model: Post, post: Post) -> Post:
    return replace(post, title=model.title or post.title, board=model.board or post.board, thread=model.thread)
