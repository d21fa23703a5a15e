"""Thread extraction: the topic and replies of a forum page, or the comments under an article."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from webie.auto.article import find_article
from webie.auto.fields.board import board_in_title, board_in_trail
from webie.auto.thread.comments import comments_after
from webie.auto.thread.groups import Record
from webie.auto.thread.posts import Found, link_parents, make_posts
from webie.auto.thread.search import Search
from webie.auto.thread.single_post import find_unlike_replies
from webie.auto.thread.survey import Survey
from webie.auto.thread.topic import find_only_post, find_topic
from webie.auto.weights import tables
from webie.auto.words import is_phrase, mentions, number_in
from webie.model import Page, PageKind, Post
from webie.page import Element, Html

W, L = tables("thread")


@dataclass(slots=True)
class Thread:
    """A page's posts, with the blocks of the page that gave them."""

    found: list[Found]
    survey: Survey
    board: Element | None = None
    topic_apart: bool = False  # the first post has markup of its own, as an article above its comments has

    @property
    def posts(self) -> list[Post]:
        return [each.post for each in self.found]

    def page(self, html: Html) -> Page:
        kind: PageKind = "thread" if self.found else "other"
        return Page(url=html.url, kind=kind, title=self.survey.title, posts=self.posts)


def read_thread(html: Html, *, now: datetime, zone: tzinfo) -> Page:
    """The topic and replies of a forum page. Its kind is "other" if it shows none."""
    return find_thread(html, now=now, zone=zone).page(html)


def read_comments(html: Html, *, now: datetime, zone: tzinfo) -> list[Post]:
    """The comments under an article or blog entry."""
    return [found.post for found in find_comments(html, now=now, zone=zone)]


def find_comments(
    html: Html, *, now: datetime, zone: tzinfo, after: Element | None = None, day_first: bool | None = None
) -> list[Found]:
    """`after` is the element of the article's text, if that is known."""
    if after is None and (article := find_article(html, now=now, zone=zone)):
        after = article.body
    return [] if after is None else comments_after(after, html, now, zone, day_first)


def find_thread(html: Html, *, now: datetime, zone: tzinfo, day_first: bool | None = None) -> Thread:
    """`day_first` outranks what the page suggests for a date such as 03/05/2019."""
    survey = Survey(html, now, zone, day_first)
    search = Search(survey)
    layouts = [group.records for group in search.groups()]
    topic = find_topic(survey, layouts[0][0]) if layouts else find_only_post(survey, search.plainest)
    if topic and not layouts:
        layouts = [[reply] for reply in find_unlike_replies(survey, _end_of(topic))]
    topic_apart = bool(topic and layouts)
    found = make_posts(survey, [[topic], *layouts] if topic else layouts, html.base_url)
    if not found:
        return Thread([], survey)
    page, title, first = survey.page, survey.title, found[0]
    board = board_in_trail(html, page, title, first.record.box.first_line + 1)
    name, node = board or board_in_title(html, page, title, first.record.body.block.start) or (None, None)
    if topic_apart or not ((first.post.floor or 0) > 1 or _is_later_page(html, title)):
        first.post.kind = "topic"
    for each in found:
        each.post.board = name
    link_parents(found)
    return Thread(found, survey, node, topic_apart)


def _end_of(record: Record) -> int:
    body = record.body
    kept = [child for child in body.block.children if child not in set(body.beside)] if body.beside else [body.block]
    return max(block.end for block in (*kept[-1:], record.author, record.date and record.date.last) if block)


def _is_later_page(html: Html, title: str | None) -> bool:
    url = (html.url or "").partition("#")[0]
    if number := mentions("page_address", url) or mentions("page_title", html.title.replace(title or "", "", 1)):
        return number_in(number) > 1
    if mentions("offset_address", url) or html.root.select_one("head link[rel=prev]:not([title])") is not None:
        return True
    links = html.root.select("a[href]:not([href=''], [href^='#'], [href^=javascript])")
    return any(
        len(text := link.text.strip()) < L.longest_pager_link and is_phrase("previous_page", text) for link in links
    )


def fill_bylines(posts: list[Post], html: Html, *, now: datetime, zone: tzinfo) -> None:
    """Give a template's posts the author or time that only some of them lack, as a guest's or an edited one may."""
    if len({bool(post.author) for post in posts}) <= 1 and len({bool(post.published) for post in posts}) <= 1:
        return
    found = find_thread(html, now=now, zone=zone).posts
    for post in (post for post in posts if not (post.author and post.published)):
        twin, *others = [other for other in found if _is_same(post, other)] or [post]
        if not others:
            post.author = post.author or twin.author
            if not post.published:
                post.published, post.precision, post.relative = twin.published, twin.precision, twin.relative


def _is_same(post: Post, other: Post) -> bool:
    if post.post_id and other.post_id:
        return post.post_id == other.post_id
    opens_alike = post.text[: L.telling_opening] == other.text[: L.telling_opening]
    return opens_alike and (post.author == other.author or post.published == other.published)
