"""Threads and comments, read with no template."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from webie.auto.article import find_article
from webie.auto.thread import search
from webie.auto.thread.comments import comment_layouts, may_show_comments
from webie.auto.thread.groups import Record, Survey
from webie.auto.thread.heading import find_board, is_later_page
from webie.auto.thread.posts import Found, link_parents, make_posts
from webie.model import Page, PageKind, Post
from webie.page import Element, Html, text_of
from webie.page.blocks import Block

__all__ = [
    "Found",
    "Thread",
    "fill_bylines",
    "find_comments",
    "find_thread",
    "may_show_comments",
    "read_comments",
    "read_thread",
]


@dataclass(slots=True)
class Thread:
    """A page's posts, with the parts of the page that gave them."""

    found: list[Found]
    survey: Survey
    board: Block | None = None
    repeated: int = 0  # how many of the posts share their markup with another
    topic_apart: bool = False  # the first post has markup of its own, as an article above its comments has

    @property
    def posts(self) -> list[Post]:
        return [each.post for each in self.found]

    def page(self, html: Html) -> Page:
        kind: PageKind = "thread" if self.found else "other"
        return Page(
            url=html.url, kind=kind, title=self.survey.title, posts=self.posts, read_text=lambda: text_of(html.root)
        )


def read_thread(html: Html, *, now: datetime, zone: tzinfo) -> Page:
    """The topic and replies of a forum page. Its kind is "other" if it shows none."""
    return find_thread(html, now=now, zone=zone).page(html)


def read_comments(html: Html, *, now: datetime, zone: tzinfo, after: Element | None = None) -> list[Post]:
    """The comments under an article or blog entry. `after` is the element of its text, if that is known."""
    return [found.post for found in find_comments(html, now=now, zone=zone, after=after)]


def fill_bylines(posts: list[Post], html: Html, *, now: datetime, zone: tzinfo) -> None:
    """Give a template's posts the author or time that only some of them lack, as a guest's or an edited one may."""
    if len({bool(post.author) for post in posts}) < 2 and len({bool(post.published) for post in posts}) < 2:
        return
    found = find_thread(html, now=now, zone=zone).posts
    for post in (post for post in posts if not (post.author and post.published)):
        twins = [other for other in found if _is_same(post, other)]
        if len(twins) == 1:
            post.author = post.author or twins[0].author
            if not post.published:
                post.published, post.precision, post.relative = (
                    twins[0].published,
                    twins[0].precision,
                    twins[0].relative,
                )


def _is_same(post: Post, other: Post) -> bool:
    if post.post_id and other.post_id:
        return post.post_id == other.post_id
    return post.text[:60] == other.text[:60] and (post.author == other.author or post.published == other.published)


def find_thread(html: Html, *, now: datetime, zone: tzinfo) -> Thread:
    survey = search.survey_page(html, now, zone)
    layouts = [group.records for group in search.find_groups(survey)]
    repeated = sum(map(len, layouts))
    topic = search.find_topic(survey, layouts[0][0]) if layouts else search.find_only_post(survey)
    if topic and not layouts and (reply := search.find_only_reply(survey, _end_of(topic))):
        # What stands above the only post may repeat its name and time.
        topic, layouts = (reply, []) if search.repeats_heading(topic, reply) else (topic, [[reply]])
    topic_apart = bool(topic and layouts)
    found = make_posts(survey, [[topic], *layouts] if topic else layouts, html.base_url)
    if not found:
        return Thread([], survey)
    window, first = html.title, found[0]
    board = find_board(survey.page, survey.title, window, first.record.body.block.start)
    if topic_apart or not ((first.post.floor or 0) > 1 or is_later_page(html, survey.page, window, survey.title)):
        first.post.kind = "topic"
    for each in found:
        each.post.board = board.text if board else None
    link_parents(found)
    return Thread(found, survey, board, repeated, topic_apart)


def _end_of(record: Record) -> int:
    body = record.body
    kept = [child for child in body.block.children if child not in set(body.beside)] if body.beside else [body.block]
    return max(block.end for block in (*kept[-1:], record.author, record.stamp and record.stamp.last) if block)


def find_comments(html: Html, *, now: datetime, zone: tzinfo, after: Element | None = None) -> list[Found]:
    if after is None and (article := find_article(html, now=now, zone=zone)):
        after = article.body
    survey, layouts = (after is not None and comment_layouts(html, now, zone, after)) or (None, [])
    found = make_posts(survey, layouts, html.base_url) if survey else []
    link_parents(found)
    return found
