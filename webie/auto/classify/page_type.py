"""Telling lists, articles and threads apart, by what is left of a page once its teasers and chrome are set aside."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, takewhile

from webie.auto.classify.lines import SENTENCE, Line, is_stamp, lines_of, look, post_stamps
from webie.auto.classify.teasers import teasers_of
from webie.auto.classify.vocabulary import pattern, thread_cues
from webie.model import PageKind
from webie.page import Element, Html, Node, declared_url
from webie.text.normalize import size_of

_TYPE = re.compile(r'"@type"\s*:\s*"(\w+)"')


@dataclass
class Outline:
    """How a page's text is shared out."""

    title: str
    own: list[Line]  # in neither a teaser nor the chrome
    stamps: list[Line]  # those of them that may date a post
    teasers: int
    teaser_text: int
    dated_teasers: int


def page_kind(html: Html) -> PageKind:
    outline = _outline(html)
    prose = _prose(outline.own)
    if not outline.stamps:
        if outline.teasers and prose < max(_room(outline), outline.teaser_text / 5) and not _declares_post(html):
            return "list"
        if prose < 150 and not _declares_post(html):
            menu = sum(not line.plain for line in outline.own)
            return "list" if menu > 4 and menu > 0.7 * len(outline.own) else "other"
    cues = _thread_cues(html, outline)
    if cues + _layout_score(outline) <= 0:
        return "article"
    # A portal's front page has columns of times too, but neither a forum's words nor any text to speak of.
    headlines = outline.teasers - outline.dated_teasers
    return "list" if cues <= 0 and headlines >= 20 and prose < outline.teaser_text / 10 else "thread"


def is_evident_list(html: Html) -> bool:
    """A list beyond doubt, even where the caller expects posts."""
    if _declares_post(html):
        return False
    outline = _outline(html)
    return (
        outline.teasers >= 2
        and not outline.stamps
        and _prose(outline.own) < min(_room(outline) * 1.5, outline.teaser_text * 0.7)
    )


def _room(outline: Outline) -> int:
    """How much prose a list may have. A board index dates its rows, and has statistics and rules to tell."""
    return (
        600
        if outline.dated_teasers >= 3 and max((size_of(line.plain) for line in outline.own), default=0) < 250
        else 200
    )


def _declares_post(html: Html) -> bool:
    return html.root.select_one("meta[property='article:published_time']") is not None


def _prose(lines: Iterable[Line]) -> int:
    return sum(size for line in lines if (size := size_of(line.plain)) >= SENTENCE)


def _thread_cues(html: Html, outline: Outline) -> int:
    marked = html.root.select("meta[name=generator], [itemtype]")
    described = [node.attr("itemtype") or node.attr("content") or "" for node in marked]
    types = _TYPE.findall("".join(node.text for node in html.root.select("script[type='application/ld+json']")))
    labels = " ".join(line.text for line in outline.own if len(line.text) < 80)
    return (
        thread_cues("url", html.url or declared_url(html) or "")
        + thread_cues("head", " ".join([outline.title[-30:], *described, *types]))
        + thread_cues("text", labels)
    )


def _layout_score(outline: Outline) -> int:
    """A thread is dated posts from its start; an article has none, or has them as comments after its text."""
    columns: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for line in outline.stamps:
        if len(line.text) < 70 and not line.holder.closest("p:not([class]), blockquote"):
            columns[look(line.holder)].append(line)
    column = max(columns.values(), key=len, default=[])
    if len({line.holder for line in column}) < 2:
        return -2
    lead = _prose(takewhile(lambda line: line is not column[0], outline.own))
    around = islice(column[-1].holder.ancestors, 6)
    markup = " ".join(f"{node.attr('id')} {node.attr('class')}" for node in around if isinstance(node, Element))
    return (2 if lead < 200 else 0 if lead < 1500 else -1) + thread_cues("markup", markup)


def _outline(html: Html) -> Outline:
    title = html.title
    rows = [teaser.row for teaser in teasers_of(html, title)]
    zones: dict[Node, str] = dict.fromkeys(rows, "teaser") | dict.fromkeys(_chrome(html, title), "chrome")
    shown = sum(zones[row] == "teaser" and _zone(row.parent, zones) != "chrome" for row in rows)
    lines: dict[str, list[Line]] = defaultdict(list)
    for line in lines_of(html):
        lines[_zone(line.holder, zones)].append(line)
    # A row with an unusual headline is missed as a teaser, but its time looks like those of the others.
    listed = Counter(look(line.holder) for line in lines["teaser"] if is_stamp(line))
    stamps = post_stamps(lines["own"], title)
    own = Counter(look(line.holder) for line in stamps)
    stamps = [line for line in stamps if listed[mark := look(line.holder)] < 3 * own[mark] + 2]
    return Outline(
        title, lines["own"], stamps, shown, sum(size_of(line.text) for line in lines["teaser"]), listed.total()
    )


def _zone(node: Node | None, zones: dict[Node, str]) -> str:
    """The zone of the nearest marked ancestor. Each node passed is marked too, so that none is climbed twice."""
    passed = []
    while node is not None and node not in zones:
        passed.append(node)
        node = node.parent
    zone = "own" if node is None else zones[node]
    zones.update(dict.fromkeys(passed, zone))
    return zone


def _chrome(html: Html, title: str) -> list[Element]:
    """Menus, sidebars and footers; but a wrapper of the whole page may be named "has-sidebar" too."""
    named = pattern("words", "chrome")
    found = [
        node
        for node in html.root.select("div, section, ul, nav, aside, footer")
        if node.tag in ("nav", "aside", "footer")
        or named.search(f"{node.attr('id') or ''} {node.attr('class') or ''}".lower())
    ]
    half = sum(len(node.text) for node in html.root.select("body > :not(script, style)")) / 2
    around_headline = {
        node for heading in html.root.select("h2") if _opens_title(heading, title) for node in heading.ancestors
    }
    return [
        node
        for node in found
        if node not in around_headline
        and not node.closest("article")
        and not node.select_one("h1, main")
        and len(node.text) < half
    ]


def _opens_title(heading: Element, title: str) -> bool:
    text = heading.text.strip()
    return size_of(text) > 18 and title.startswith(text) and heading.select_one("a") is None
