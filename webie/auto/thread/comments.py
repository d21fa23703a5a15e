"""The comments under an article. It reads as little of the page as it can, since most articles have none."""

from collections.abc import Container
from datetime import datetime, tzinfo
from itertools import takewhile

from webie.auto.thread.groups import Record
from webie.auto.thread.posts import Found, link_parents, make_posts
from webie.auto.thread.search import Search
from webie.auto.thread.single_post import find_unlike_replies
from webie.auto.thread.survey import Survey
from webie.auto.weights import tables
from webie.auto.words import mentions
from webie.page import Element, Html, Node, text_of
from webie.page.render import UNSEEN
from webie.page.roles import ANSWER, ASIDE, COLUMN, COMMENT, COMMENT_FEED, roles_of
from webie.text.times import looks_like_time

W, L = tables("comments")
_STEMS = ("comment", "cmt", "reply", "replies", "answer", "response", "pinglun")
_MARKED = ", ".join(f"[{name}*={stem} i]" for stem in _STEMS for name in ("id", "class"))
_NEVER_COMMENTS = UNSEEN | {"nav", "header"}


def comments_after(entry: Element, html: Html, now: datetime, zone: tzinfo, day_first: bool | None) -> list[Found]:
    """`entry` is the element of the article's text."""
    if not (regions := _regions(entry)):
        return []
    survey = Survey(html, now, zone, day_first, _all_but(regions))
    layouts = [
        group.records for group in Search(survey, 1).groups() if group.is_full and _belongs(survey, group.records[0])
    ]
    layouts = layouts or [[reply] for reply in find_unlike_replies(survey, 1, marked=True) if _belongs(survey, reply)]
    found = make_posts(survey, layouts, html.base_url)
    link_parents(found)
    return found


def may_show_comments(html: Html) -> bool:
    """A quick look, for a page whose article has not been found."""
    return bool(_dated(html.root.select(_MARKED), set(html.root.select("html, body"))))


def _belongs(survey: Survey, comment: Record) -> bool:
    return not survey.is_aside(comment.box) and not comment.box.within(COMMENT_FEED, L.feed_levels)


def _regions(entry: Element) -> list[Element]:
    """The boxes after the text that are named as comments and show a time; else those that talk of replies."""
    around = {entry, *entry.ancestors}
    siblings = (box for part in (entry, *entry.ancestors) for box in part.next_siblings if isinstance(box, Element))
    after = [box for box in siblings if len(box) and box.tag not in _NEVER_COMMENTS]
    named = entry.select(_MARKED)
    for box in after:
        named += [box] if box.matches(_MARKED) else box.select(_MARKED)
    if dated := _dated(named, around):
        # A comment's parts may be named though the comment is not.
        return [box.parent if isinstance(box.parent, Element) and box.parent not in around else box for box in dated]
    # The first test is quick, but it also reads scripts.
    cued = (box for box in after if mentions("comment_cue", box.text) and mentions("comment_cue", text_of(box)))
    return [box for box in cued if not _is_aside(box, around) and _shows_time(box)]


def _dated(named: list[Element], around: Container[Node]) -> list[Element]:
    inner = {box for box in named if box not in around}
    outermost = [box for box in named if box in inner and inner.isdisjoint(box.ancestors)]
    return [box for box in outermost if not _is_aside(box, around) and _shows_time(box)]


def _is_aside(box: Element, around: Container[Node]) -> bool:
    """The site's latest comments, in a side column or a foot, are about other articles."""
    for node in takewhile(lambda node: node not in around, (box, *box.ancestors)):
        if isinstance(node, Element):
            roles = roles_of(f"{node.attr('class') or ''} {node.attr('id') or ''}")
            if (
                node.tag in ("aside", "nav")
                or roles & COMMENT_FEED
                or (roles & (ASIDE | COLUMN) and not roles & (COMMENT | ANSWER))
            ):
                return True
    return False


def _shows_time(box: Element) -> bool:
    return box.select_one("time, abbr") is not None or any(map(looks_like_time, text_of(box).split("\n")))


def _all_but(regions: list[Element]) -> set[Node]:
    wanted = set(regions)
    outermost = [box for box in wanted if wanted.isdisjoint(box.ancestors)]
    spine: set[Node] = {above for box in outermost for above in box.ancestors}
    return {child for above in spine for child in above.children} - spine - wanted
