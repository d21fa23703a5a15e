"""Finds the comments under an article, reading as little of the page as it can: most articles have none."""

import re
from collections.abc import Container
from datetime import datetime, tzinfo
from itertools import takewhile

from webie.auto.thread.groups import Record, Survey
from webie.auto.thread.search import find_groups, find_only_reply, is_full, survey_page
from webie.auto.thread_words import PHRASES
from webie.page import Element, Html, Node, text_of
from webie.page.render import UNSEEN
from webie.page.roles import (
    ANSWER,
    ASIDE,
    COLUMN,
    COMMENT,
    COMMENT_FEED,
    roles_of,
)

_MARKED = ", ".join(
    f"[{name}*={piece} i]"
    for piece in "comment cmt reply replies answer response pinglun".split()
    for name in ("id", "class")
)
_NEVER_COMMENTS = UNSEEN | {"nav", "header"}
_TIME = re.compile(r"\d[:/-]\d|\d ?[年月]|\d\d?,? 20\d\d|\w 20\d\d")


def comment_layouts(
    html: Html, now: datetime, zone: tzinfo, entry: Element
) -> tuple[Survey, list[list[Record]]] | None:
    """`entry` is the element of the article's text."""
    if not (regions := _regions(entry)):
        return None
    survey = survey_page(html, now, zone, _all_but(regions))
    groups = find_groups(survey, 1)
    layouts = [group.records for group in groups if is_full(group) and _belongs(survey, group.records[0])]
    if not layouts and (reply := find_only_reply(survey, 1, marked=True)) and _belongs(survey, reply):
        layouts = [[reply]]
    return survey, layouts


def _belongs(survey: Survey, comment: Record) -> bool:
    return not survey.is_aside(comment.box) and not comment.box.within(COMMENT_FEED, 4)


def _regions(entry: Element) -> list[Element]:
    """The boxes after the text that are named as comments and show a time; else those that talk of replies."""
    around = {entry, *entry.ancestors}
    siblings = (box for block in (entry, *entry.ancestors) for box in block.next_siblings if isinstance(box, Element))
    after = [box for box in siblings if len(box) and box.tag not in _NEVER_COMMENTS]
    named = entry.select(_MARKED)
    for box in after:
        named += [box] if box.matches(_MARKED) else box.select(_MARKED)
    if dated := _dated(named, around):
        # A comment's blocks may be named though the comment is not.
        return [box.parent if isinstance(box.parent, Element) and box.parent not in around else box for box in dated]
    return [box for box in after if not _is_aside(box, around) and _talks_of_replies(box)]


def _is_aside(box: Element, around: Container[Node]) -> bool:
    """The site's latest comments, in a side column or a foot, are about other articles."""
    for block in takewhile(lambda block: block not in around, (box, *box.ancestors)):
        if isinstance(block, Element):
            roles = roles_of(f"{block.attr('class') or ''} {block.attr('id') or ''}")
            if (
                block.tag in ("aside", "nav")
                or roles & COMMENT_FEED
                or (roles & (ASIDE | COLUMN) and not roles & (COMMENT | ANSWER))
            ):
                return True
    return False


def _shows_time(box: Element) -> bool:
    if box.select_one("time, abbr") is not None:
        return True
    text = text_of(box) if box.select_one("script, style") else box.text
    return bool(_TIME.search(text) or PHRASES["time_cue"].search(text))


def _talks_of_replies(box: Element) -> bool:
    # The first test is quick, but it also reads scripts.
    if not PHRASES["comment_cue"].search(box.text):
        return False
    return bool(PHRASES["comment_cue"].search(text_of(box))) and _shows_time(box)


def _all_but(regions: list[Element]) -> set[Node]:
    wanted = set(regions)
    outermost = [box for box in wanted if wanted.isdisjoint(box.ancestors)]
    spine: set[Node] = {above for box in outermost for above in box.ancestors}
    return {child for above in spine for child in above.children} - spine - wanted


def may_show_comments(html: Html) -> bool:
    """A quick look, for a page whose article has not been found."""
    return bool(_dated(html.root.select(_MARKED), set(html.root.select("html, body"))))


def _dated(named: list[Element], around: Container[Node]) -> list[Element]:
    inner = {box for box in named if box not in around}
    outermost = [box for box in named if box in inner and inner.isdisjoint(box.ancestors)]
    return [box for box in outermost if _shows_time(box) and not _is_aside(box, around)]
