"""Page classification: list, article or thread, by what is left once teasers and navigation are set aside."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse, pairwise, takewhile

from webie.auto.classify.outline import Outline, outline_of, prose_size, unlinked_size
from webie.auto.fields.metadata import SEPARATOR
from webie.auto.records.teasers import look
from webie.auto.weights import tables
from webie.auto.words import mentions
from webie.model import PageKind
from webie.page import Html, declared_url
from webie.page.blocks import Line, blocks_of
from webie.text.normalize import is_sentence

W, L = tables("page_type")
_TYPE = re.compile(r'"@type"\s*:\s*"(\w+)"')
_DATE_LABEL = re.compile(r"\w{2}(?:日期|时间|時間)")
_REPLY_CLASS = re.compile(r"repl(?:y|ies)|floor|answer|postbit|message")


def page_kind(html: Html) -> PageKind:
    outline = outline_of(html)
    prose = prose_size(outline.own)
    if not outline.dates and not _declares_post(html):
        if outline.teasers and prose < max(_room(outline), outline.teaser_size * W.prose_in_list):
            return "list"
        if prose < L.shortest_text:
            links = sum(1 if line else L.links_in_menu for line in outline.own if line.linked > W.wholly_linked)
            is_menu = links >= L.links_in_menu and links > W.links_per_label * sum(
                line.linked <= W.wholly_linked for line in outline.own
            )
            return "list" if is_menu else "other"
    cues = _thread_cues(html, outline)
    if cues + _layout_score(outline) <= 0:
        return "article"
    # A portal's front page has columns of times too, but neither a forum's words nor any text to speak of.
    is_portal = (
        outline.teasers - outline.dated_teasers >= L.headlines_in_portal
        and prose < outline.teaser_size * W.prose_in_portal
    )
    return "list" if cues <= 0 and is_portal else "thread"


def is_evident_list(html: Html) -> bool:
    """A list beyond doubt, even where the caller expects posts."""
    if _declares_post(html):
        return False
    outline = outline_of(html)
    prose = prose_size(outline.own)
    if outline.teasers <= 1 or prose >= outline.teaser_size * W.prose_in_evident_list:
        return False
    return prose < _room(outline) * W.room_in_evident_list and not outline.dates


def is_teased(html: Html, numbers: Sequence[int]) -> bool:
    """Whether these lines lie mostly in the rows that lead to other pages."""
    lines, zones = blocks_of(html).lines, outline_of(html).zones
    return sum(lines[number].size * (1 if zones[number] == "teaser" else -1) for number in numbers) > 0


def _room(outline: Outline) -> int:
    """How much prose a list may have. A board index dates its rows, and has statistics and rules to tell."""
    is_index = (
        outline.dated_teasers >= L.boards_in_index and max(map(unlinked_size, outline.own), default=0) < L.longest_rule
    )
    return L.prose_in_index if is_index else L.prose_in_list


def _declares_post(html: Html) -> bool:
    return html.root.select_one("meta[property='article:published_time']") is not None


def _thread_cues(html: Html, outline: Outline) -> float:
    """How strongly the words speak for a thread rather than an article."""
    marked = html.root.select("meta[name=generator], [itemtype]")
    described = [node.attr("itemtype") or node.attr("content") or "" for node in marked]
    types = _TYPE.findall("".join(node.text for node in html.root.select("script[type='application/ld+json']")))
    parts = SEPARATOR.split(html.title)  # the first is the headline, which may be about anything
    head = " ".join([*(parts[1:] or parts), *described, *types])
    labels = [line.text for line in outline.own if len(line.text) < L.longest_label]
    places = (
        (html.url or declared_url(html) or "", ("thread_address", "forum_address", "article_address")),
        (head, ("forum_engine", "forum_name", "article_engine")),
        (" ".join(labels), ("reply_count", "forum_words")),
        (" ".join(filterfalse(is_sentence, labels)), ("article_words",)),  # a post may quote the news
    )
    return W.score(**{name: bool(mentions(name, text)) for text, names in places for name in names})


def _is_index_card(column: list[Line], outline: Outline) -> bool:
    """An official paper names each of its dates (成文日期, 发布日期), whereas a thread's posts share one label."""
    dates = set(map(id, column))
    labels = [
        found[0]
        for before, line in pairwise(outline.own)
        if id(line) in dates and (found := _DATE_LABEL.search(line.text) or _DATE_LABEL.search(before.text))
    ]
    return len(set(labels)) == len(labels) > max(1, len(column) / 2)


def _layout_score(outline: Outline) -> float:
    """A thread is dated posts from its start; an article has none, or has them as comments after its text."""
    columns: dict[tuple[str, ...], list[Line]] = defaultdict(list)
    for line in outline.dates:
        if len(line.text) < L.longest_byline and not line[0].element.closest("p:not([class]), blockquote"):
            columns[look(line[0].element)].append(line)
    column = max(columns.values(), key=len, default=[])
    if len({line[0].element for line in column}) <= 1 or _is_index_card(column, outline):
        return W.no_column_of_dates
    lead = prose_size(takewhile(lambda line: line is not column[0], outline.own))
    markup = " ".join(
        f"{block.id} {block.classes}" for block in list(column[-1][0].ancestors(L.post_levels))[2:]
    ).lower()
    return W.score(
        starts_with_date=lead < L.prose_in_list,
        starts_with_text=lead >= L.long_text,
        has_reply_class=bool(_REPLY_CLASS.search(markup)),
        has_comment_class="comment" in markup,
    )
