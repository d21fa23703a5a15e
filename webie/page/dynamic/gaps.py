"""Signs that a page loads more by a script that is not on it: an empty list, a dead pager, an empty comment box."""

import re
from itertools import islice
from typing import Literal

from webie.page.dynamic.scripts import HEADLINE, PAGER_ARGUMENTS, is_bare
from webie.page.dynamic.words import pattern
from webie.page.render import text_of
from webie.page.tree import Element, Html
from webie.text.normalize import size_of

Gap = Literal["content", "more", "scroll", "comments"]
_FULL_PAGE = 10  # rows, from which an empty pager may be one that a script fills
_MOST_BOXES = 3000
_LABEL = 200
_BOXES = ":is(div, ul, ol, tbody, section, main):is([id], [class]):not(:has(div, ul, li, p, a, img, iframe, input))"
_CONTROLS = "a, button, [onclick], [class*=more i], [id*=more i]"
_NAMES_LATER_PAGE = re.compile(r"\w\([^)]*[2-9]|__doPostBack|[Nn]ext\w*\(|\w\((?:this|event)\)")
_SCRIPTED = re.compile(r"\(|^#[/!]")
_UNFILLED = "[v-for], [ng-repeat], [x-for]"


def find_gap(html: Html, *, is_post: bool) -> Gap | None:
    """What a browser might add to a list or a post."""
    scripts = html.root.select("script")
    if not scripts:
        return None
    named = {box: f"{box.attr('id')} {box.attr('class')}" for box in html.root.select(_BOXES)[:_MOST_BOXES]}
    if is_post:
        has_gap = any(_is_empty(box) for box, names in named.items() if pattern("gap", "comments").search(names))
        services = pattern("gap", "comment_service").pattern.split("|")  # one by one, they are found sooner
        return "comments" if has_gap and not any(re.search(name, html.source) for name in services) else None
    boxes = {box: names for box, names in named.items() if _is_empty(box)}
    empty = " ".join(boxes.values())
    if html.root.select_one(_UNFILLED) or (pattern("gap", "content").search(empty) and is_bare(html)):
        return "content"
    controls = {control: " ".join(control.text[:_LABEL].split()) for control in html.root.select(_CONTROLS)}
    rows = sum(control.tag == "a" and size_of(label) >= HEADLINE for control, label in controls.items())
    turning = {
        x: label for x, label in controls.items() if label in ("1", "2") or pattern("gap", "next").fullmatch(label)
    }
    if sum(size_of(label) >= HEADLINE and _is_dead_link(x) for x, label in controls.items()) > rows / 2 > 1:
        return "content"
    if not rows or any(map(_is_link, turning)):
        return None
    # A last or only page has a dead "next" too, and a slide show has a dead "2".
    names_page = (
        _NAMES_LATER_PAGE.search(f"{x.attr('href')} {x.attr('onclick')}") for x in turning if not turning[x].isdecimal()
    )
    if any(names_page) or any(label == "2" and _is_in_pager(control) for control, label in turning.items()):
        return "more"
    if any(pattern("gap", "load_more").fullmatch(label) and not _is_link(x) for x, label in controls.items()):
        return "more"
    if rows < _FULL_PAGE or any(PAGER_ARGUMENTS.search(script.text) for script in scripts):
        return None
    has_script = any(re.search(r"(?i)pag(?:e|in)[^/]*$", script.attr("src") or "") for script in scripts)
    pagers = (box for box, names in boxes.items() if pattern("gap", "pager").search(names))
    if any(
        (has_script or pattern("gap", "pager").search(box.text)) and "document.write" not in box.text for box in pagers
    ):
        return "more"
    return "scroll" if any(text_of(box) for box in boxes) else None  # "loading"


def _is_link(control: Element) -> bool:
    is_dead = (control.attr("href") or "#").lower().startswith(("#", "javascript:"))
    return not is_dead or control.select_one("a") is not None


def _is_dead_link(control: Element) -> bool:
    """It calls a script, or names a page only after the "#"."""
    is_scripted = _SCRIPTED.search(f"{control.attr('href')} {control.attr('onclick')}")
    return is_scripted is not None and not _is_link(control)


def _is_in_pager(control: Element) -> bool:
    around = (box for box in islice(control.ancestors, 3) if isinstance(box, Element))
    names = " ".join(
        f"{x.attr('id')} {x.attr('class')} {x.attr('href')} {x.attr('onclick')}" for x in (control, *around)
    )
    return pattern("gap", "pager").search(names) is not None


def _is_empty(box: Element) -> bool:
    return pattern("gap", "placeholder").fullmatch(text_of(box)) is not None
