"""Signs that a page loads more by a script that is not on it: an empty list, a dead pager, an empty comment box."""

import re
from typing import Literal

from webie.page.dynamic.scripts import HEADLINE, is_bare
from webie.page.dynamic.words import pattern
from webie.page.tree import Element, Html
from webie.text.normalize import size_of

Gap = Literal["content", "more", "comments"]
_FULL_PAGE = 10  # rows, from which an empty pager may be one that a script fills
_MOST_BOXES = 3000
_TURNS = re.compile(r"\w\([^)]*[2-9]|__doPostBack|[Nn]ext\w*\(")
_UNFILLED = "[v-for], [ng-repeat], [x-for]"


def find_gap(html: Html, *, is_post: bool) -> Gap | None:
    """What a browser might add to a list or a post."""
    scripts = html.root.select("script")
    if not scripts:
        return None
    empty = " ".join(f"{box.attr('id')} {box.attr('class')}" for box in _empty_boxes(html))
    if is_post:
        is_elsewhere = pattern("gap", "comment_service").search(html.source)
        return "comments" if pattern("gap", "comments").search(empty) and not is_elsewhere else None
    if html.root.select_one(_UNFILLED) or (pattern("gap", "content").search(empty) and is_bare(html)):
        return "content"
    links: set[str] = set()
    dead: set[str] = set()
    rows = 0
    for control in html.root.select("a, button, [onclick], [class*=more i], [id*=more i]"):
        label = " ".join(control.text[:_MOST_BOXES].split())
        is_link = not (control.attr("href") or "#").lower().startswith(("#", "javascript:")) or control.select_one("a")
        turns = _TURNS.search(f"{control.attr('href')} {control.attr('onclick')}") and pattern("gap", "next").fullmatch(
            label
        )
        (links if is_link else dead).add("2" if turns and not is_link else label)
        rows += control.tag == "a" and size_of(label) >= HEADLINE
    if not rows or any(label == "2" or pattern("gap", "next").fullmatch(label) for label in links):
        return None
    # A last or only page has a dead "next" too, but no dead "2", and no call that names a later page.
    if "2" in dead or any(map(pattern("gap", "load_more").fullmatch, dead)):
        return "more"
    has_pager_script = any(re.search(r"(?i)pag(?:e|in)[^/]*$", script.attr("src") or "") for script in scripts)
    return "more" if rows >= _FULL_PAGE and has_pager_script and pattern("gap", "pager").search(empty) else None


def _empty_boxes(html: Html) -> list[Element]:
    boxes = html.root.select(":is(div, ul, ol, tbody, section, main):is([id], [class])")[:_MOST_BOXES]
    leaves = (box for box in boxes if box.select_one("div, ul, li, p, a, img, iframe, input, script") is None)
    return [box for box in leaves if pattern("gap", "placeholder").fullmatch(box.text.strip())]
