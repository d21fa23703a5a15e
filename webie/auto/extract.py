"""Template-free extraction: the posts of any page."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, tzinfo

from webie.auto.article import Article, find_article, finish_article, read_byline
from webie.auto.classify import is_evident_list, is_teased, obstacle, page_kind
from webie.auto.classify.outline import outline_of
from webie.auto.fields.author.names import adds_names
from webie.auto.thread import Thread, fill_bylines, find_comments, find_thread, may_show_comments, read_thread
from webie.auto.weights import tables
from webie.auto.words import mentions
from webie.model import Obstacle, Page, PageKind, Post, SiteKind
from webie.page import Element, Html, text_of
from webie.page.blocks import blocks_of
from webie.templates.posts import ParseResult
from webie.text.garbage import collecting_later
from webie.text.normalize import is_sentence

W, L = tables("extract")
_BYLINE_BREAK = re.compile(r"(?<![:：])(?<![Bb]y)\n")  # a name may stand below its label


def extract_without_template(
    html: Html, *, now: datetime, zone: tzinfo, kind: SiteKind | None, day_first: bool | None = None
) -> Page:
    """The posts of any page. The caller's `kind` is trusted, but for obstacles and lists."""
    with collecting_later():
        page = _Reader(html, now, zone, day_first).read(kind)
        for cached in (outline_of, blocks_of):  # freed now, the model is never seen by the collector
            cached.cache_clear()
        return page


class _Reader:
    def __init__(self, html: Html, now: datetime, zone: tzinfo, day_first: bool | None) -> None:
        self.html, self.now, self.zone, self.day_first = html, now, zone, day_first

    def read(self, kind: SiteKind | None) -> Page:
        html = self.html
        page = None if kind is None else self._thread(kind) if kind == "forum" else self._article(kind)
        if page and any(post.published and len(post.text) > L.sure_text for post in page.posts):
            return page  # most pages are spared the tests below
        met = obstacle(html)
        if met not in (None, "shell"):
            return self._empty("other", met)
        if page is None:
            found = page_kind(html)
            page = (
                self._thread(None)
                if found == "thread"
                else self._article(None)
                if found == "article" or met
                else self._empty(found)
            )
        # A script shell counts as read when it gives a post of some length.
        return self._empty("other", met) if met and all(len(post.text) < L.shell_text for post in page.posts) else page

    def _thread(self, kind: SiteKind | None) -> Page:
        html = self.html
        thread = find_thread(html, now=self.now, zone=self.zone, day_first=self.day_first)
        posts = thread.posts
        if not _is_plainly_a_thread(posts, html):
            is_thin = len(posts) <= 1 and not any(post.published for post in posts)
            if is_evident_list(html) or (is_thin and page_kind(html) == "list") or _is_in_rows(thread, html):
                return self._empty("list")
        is_signed = any(post.published or post.author for post in posts)  # unlike a forum's help or terms
        return thread.page(html) if is_signed or kind else self._empty("other")

    def _article(self, kind: SiteKind | None) -> Page:
        html = self.html
        article = find_article(html, now=self.now, zone=self.zone, day_first=self.day_first)
        if article is None:
            return self._empty("list" if is_evident_list(html) else "other")
        if article.on_front_page or (not _is_plainly_an_article(article, html) and _is_listing(article, html)):
            return self._empty("list")
        if kind and _is_only_navigation(article, html):
            return self._empty("other")
        posts = [article.post, *self.comments(article)]
        return Page(url=html.url, kind="article", title=posts[0].title, posts=posts)

    def comments(self, article: Article) -> list[Post]:
        if not article.may_have_comments:
            return []
        found = find_comments(self.html, now=self.now, zone=self.zone, after=article.body, day_first=self.day_first)
        return [_placed_like(article.post, each.post) for each in found]

    def _empty(self, kind: PageKind, met: Obstacle | None = None) -> Page:
        return Page(url=self.html.url, kind=kind, title=self.html.title or None, obstacle=met)


def _is_plainly_a_thread(posts: list[Post], html: Html) -> bool:
    """The rows of a list are short and unnumbered, or whole entries with linked headlines."""
    signed = [post for post in posts if post.author and post.published]
    return (
        sum(len(post.text) > L.sure_text and not post.links for post in signed) > 1
        or len({post.floor for post in signed if post.floor and post.text}) > 1
    ) and html.root.select_one("article h2 > a") is None


def _is_in_rows(thread: Thread, html: Html) -> bool:
    """Whether the "posts" are the counts and excerpts in a board's rows."""
    bodies = [found.record.body.block for found in thread.found if len(found.post.text) <= L.sure_text]
    return len(bodies) == len(thread.found) and is_teased(
        html, [n for body in bodies for n in range(body.first_line, body.end_line)]
    )


def _is_plainly_an_article(article: Article, html: Html) -> bool:
    """A dated text under the headline that the <title> states, with no headline of another page before or in it."""
    post = article.post
    if article.evident or not (article.is_titled and post.published and len(post.text) > L.sure_text):
        return article.evident
    between = blocks_of(html).lines[article.headline_lines.stop : article.text_lines.start + 1]
    has_teaser = any(
        line and line.size * line.linked > L.shortest_teaser and line.linked > W.linked_teaser for line in between
    )
    has_rows = len(article.body.select("h1 a, h2 a, h3 a, h4 a, li > a, dt > a")) > 1
    return not (has_teaser or has_rows or mentions("listing_address", html.url or ""))


def _is_listing(article: Article, html: Html) -> bool:
    """Whether the "article" is one of a list's teasers, or the list itself."""
    post, top, date = article.post, article.headline_lines, article.date_line
    if (
        top
        and date == top.stop
        and mentions("published", blocks_of(html).lines[date].text)
        and not is_teased(html, [top.start])
    ):
        return bool(mentions("listing_address", html.url or "")) and not article.is_titled
    if not html.url and top and len(post.text) > L.sure_text:  # its link to itself cannot be told from a teaser's
        return is_evident_list(html)
    if is_evident_list(html) or (
        not article.is_titled and (is_teased(html, top) or mentions("listing_address", html.url or ""))
    ):
        return True
    is_dated = (
        bool(top) and date is not None and abs(date - top.start) < L.lines_to_date and not is_teased(html, [date])
    )
    if is_dated or (article.is_titled and post.published and date is None):
        return False
    is_stray = len(post.text) < L.stray_text and not post.images  # such as the count above a short archive
    return (
        is_teased(html, article.text_lines)
        or (date is not None and is_teased(html, [date]) and not is_sentence(post.text))
        or (is_stray and page_kind(html) == "list")
    )


def _is_only_navigation(article: Article, html: Html) -> bool:
    """Whether a page with menus has no date, no picture and not one sentence."""
    post = article.post
    is_bare = not (post.published or post.images or article.is_titled or is_sentence(post.text))
    return (
        is_bare
        and len(post.text) <= L.sure_text
        and sum(line.linked > 0 for line in blocks_of(html).lines) > L.fewest_links
    )


def finish_articles(result: ParseResult, html: Html) -> None:
    """Do what a template's `byline` and `trim` ask for."""
    byline = result.layout.parts.byline
    for article in (post for post in result.posts if post.kind == "article"):
        for hit in byline.find(html.root)[: L.most_bylines] if byline else ():
            text = text_of(hit) if isinstance(hit, Element) else str(hit)
            for credits in (read_byline(line.replace("\n", " ")) for line in _BYLINE_BREAK.split(text)):
                if credits.author and (not article.author or adds_names(credits.author, article.author)):
                    article.author = credits.author
                article.source = article.source or credits.source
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
        if len(found) <= 1:
            return posts
        found[0].kind = first.kind  # the template's own first post may have swallowed the others
        return [_placed_like(first, post) for post in found]
    seeks_author = "author" in wanted and not first.author
    seeks_replies = seeks_replies and may_show_comments(html)
    article = find_article(html, now=now, zone=zone) if seeks_author or seeks_replies else None
    if article and seeks_author:
        first.author = article.post.author
    if article and seeks_replies:
        return [first, *(_placed_like(first, post) for post in _Reader(html, now, zone, None).comments(article))]
    return posts


def _placed_like(model: Post, post: Post) -> Post:
    return replace(post, title=model.title or post.title, board=model.board or post.board, thread=model.thread)
