"""Corrects the labels of training pages by the site's evidence: their list rows, and each other."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone
from itertools import islice, pairwise
from statistics import mode

from webie.learn.evidence import SampledPage, begins_with_headline, is_same_day, shown_headline, text_nodes
from webie.learn.selectors.fields import elements_showing, is_in_comment
from webie.learn.selectors.furniture import relabel_furniture
from webie.learn.selectors.paths import MARKUP, holds
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage, label_page
from webie.model import Post, SiteKind
from webie.page import Element, Node, stated_zone, text_of
from webie.templates.scope import PageContext
from webie.text.times import Moment, day_order, find_times

LONGEST_BYLINE = 200
_PUBLISHED, _NOT_PUBLISHED = (re.compile(MARKUP[name], re.IGNORECASE) for name in ("published", "not_published"))
_TITLE_SEPARATOR = re.compile(r" [-–—] |_")
_LABEL_LENGTH = 12


def corrected_pages(sampled: list[SampledPage], kind: SiteKind | None, now: datetime) -> list[TrainingPage]:
    """Those that show posts, read with one order of day and month and one zone, and then corrected."""
    day_first = day_order(page.html.root.text for page in sampled)
    zones = [stated_zone(page.html) for page in sampled]
    offsets = [zone for zone in zones if isinstance(zone, timezone)]
    zone = mode(offsets) if offsets and None in zones else None
    labelled = (
        label_page(PageContext(page.html, now, None, day_first, zone), kind, page.row, is_vetted=page.is_vetted)
        for page in sampled
    )
    pages = list(filter(None, labelled))
    relabel_furniture(pages)
    for page in pages:
        _correct_title(page)
        for article in page.samples.get("article", ()):
            _correct_date(article, page)
            _correct_author(article, page)
    return pages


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
    above = islice((box for box in (date.previous_siblings if date is not None else ()) if isinstance(box, Element)), 3)
    return next((text_of(name) for link, name in pairwise(above) if link.matches("a[href^='mailto:' i]")), None)


def _correct_date(article: LabelledPost, page: TrainingPage) -> None:
    """Find the smallest element that shows the time, or one with the row's date unless the page names another."""
    post, row = article.post, page.row
    shown = list(_times_shown(article, article.nodes.get("published", page.html.root)))
    own = next((found for found in shown if found[1].time == post.published), None)
    if row and row.published and not is_same_day(post, row) and not (own and _PUBLISHED.search(own[2])):
        for element, moment, label in _times_shown(article, page.html.root):
            is_the_rows = is_same_day(Post(kind="article", published=moment.time), row)
            if is_the_rows and not _NOT_PUBLISHED.search(label) and not _is_elsewhere(element, label, article):
                own = element, moment, label
                post.published, post.precision = moment.time, moment.precision
                break
    if own:
        article.nodes["published"] = own[0]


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
