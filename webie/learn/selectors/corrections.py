"""Corrects the labels of training pages by the site's evidence: their list rows, and each other."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import timezone, tzinfo
from itertools import islice, pairwise

from webie.learn.evidence import begins_with_headline, is_same_day, shown_headline, text_nodes
from webie.learn.selectors.fields import elements_showing, is_in_comment
from webie.learn.selectors.furniture import relabel_furniture
from webie.learn.selectors.paths import MARKUP, holds
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage
from webie.model import Post
from webie.page import Element, Html, Node, stated_zone, text_of
from webie.text.normalize import squeeze
from webie.text.times import Moment, day_order, find_times

LONGEST_BYLINE = 200
_PUBLISHED, _NOT_PUBLISHED = (re.compile(MARKUP[name], re.IGNORECASE) for name in ("published", "not_published"))
_TITLE_SEPARATOR = re.compile(r" [-–—] |_")
_LABEL_LENGTH = 12


def correct_labels(pages: list[TrainingPage]) -> None:
    """Settle the site's order of day and month, and mend each page's title, text, date and author."""
    _settle_times(pages)
    relabel_furniture(pages)
    for page in pages:
        _correct_title(page)
        for article in page.samples.get("article", ()):
            _correct_date(article, page)
            _correct_author(article, page)


def _correct_title(page: TrainingPage) -> None:
    """With no row, the page's <title> may still tell a title from the labels around it."""
    title = page.title[0] or ""
    window = max(_TITLE_SEPARATOR.split(page.html.title), key=len)
    headline = (page.row and page.row.headline) or (window if window in title and title not in page.html.title else "")
    if headline and not begins_with_headline(title, headline):
        page.title = shown_headline(page.html, headline, title) or page.title


def _correct_author(article: LabelledPost, page: TrainingPage) -> None:
    """Take the row's author where the page shows that name and none was found, and the smallest element for either."""
    name = article.post.author or (page.row and page.row.author) or _sender(article)
    shown = elements_showing(article.nodes.get("author", page.html.root), name) if name else []
    own = next((box for box in shown if text_of(box) == name and not is_in_comment(box)), None)
    if own is not None and (not article.post.author or "author" in article.nodes):
        article.post.author, article.nodes["author"] = name, own


def _sender(article: LabelledPost) -> str | None:
    """An archived mail has a name and its address on the line above the date."""
    date = article.nodes.get("published")
    above = (
        list(islice((box for box in date.previous_siblings if isinstance(box, Element)), 3)) if date is not None else []
    )
    return next((text_of(name) for link, name in pairwise(above) if link.matches("a[href^='mailto:' i]")), None)


def _settle_times(pages: list[TrainingPage]) -> None:
    shown = {sample: _time_text(sample) for page in pages for sample in page.labelled}
    day_first = day_order(shown.values())
    for page in pages:
        page.context.site_day_first = day_first
    for sample, text in shown.items() if day_first is not None else ():
        other = find_times(text, now=sample.context.now, zone=sample.context.zone, day_first=not day_first)[:1]
        if other and other[0].time == sample.post.published and (moment := sample.context.read(text)):
            _set_time(sample.post, moment)


def usual_zone(pages: list[Html]) -> tzinfo | None:
    """The offset that most of a site's pages state, if others state none."""
    zones = [stated_zone(page) for page in pages]
    offsets = Counter(zone for zone in zones if isinstance(zone, timezone))
    return offsets.most_common(1)[0][0] if offsets and None in zones else None


def _time_text(sample: LabelledPost) -> str:
    return text_of(node)[:LONGEST_BYLINE] if (node := sample.nodes.get("published")) is not None else ""


def _set_time(post: Post, moment: Moment) -> None:
    post.published, post.precision, post.relative = moment.time, moment.precision, moment.relative


def _correct_date(article: LabelledPost, page: TrainingPage) -> None:
    """Find the smallest element that shows the time, or one with the row's date unless the page names another."""
    post, row = article.post, page.row
    shown = list(_times_shown(article, article.nodes.get("published", page.html.root)))
    own = next((found for found in shown if found[1].time == post.published), None)
    if row and row.published and not is_same_day(post, row) and not (own and _is_named_published(*own)):
        for element, moment, label in _times_shown(article, page.html.root):
            is_the_rows = is_same_day(Post(kind="article", published=moment.time), row)
            if is_the_rows and not _NOT_PUBLISHED.search(label) and not _is_elsewhere(element, label, article):
                own = element, moment, label
                _set_time(post, moment)
                break
    if own:
        article.nodes["published"] = own[0]
        if post.author and squeeze(post.author) in squeeze(text_of(own[0])[own[1].start : own[1].end]):
            post.author = None  # the name of a month or a weekday


def _is_named_published(element: Element, moment: Moment, label: str) -> bool:
    return bool(_PUBLISHED.search(label))


def _is_elsewhere(element: Element, label: str, article: LabelledPost) -> bool:
    """Whether a date is that of a link to the page, or the one that the text is signed with."""
    if (row := element.closest("li, aside")) is not None and row.select_one("a[href]") and not label:
        return True
    return holds(article.body, element) and text_of(element) in article.post.text.split("\n")[2:]


def _times_shown(article: LabelledPost, root: Node) -> Iterator[tuple[Element, Moment, str]]:
    """Each time below a node, with the smallest element that shows all of it and the words before it."""
    seen: set[Element] = set()
    before = ""
    for node in text_nodes(root):
        if len(node.data.strip()) < LONGEST_BYLINE and any(map(str.isdigit, node.data)):
            for element in islice(node.ancestors, 3):
                if not isinstance(element, Element) or len(element.text.strip()) > 5 * LONGEST_BYLINE:
                    break
                if element not in seen and len(text := text_of(element)) < LONGEST_BYLINE:
                    seen.add(element)
                    context = article.context
                    for moment in find_times(text, now=context.now, zone=context.zone, day_first=context.day_first):
                        if moment.has_year and moment.precision not in ("month", "year"):
                            yield element, moment, (text[: moment.start].strip() or before)[-_LABEL_LENGTH:]
        before = node.data.strip()
