"""Corrects the labels of training pages by the site's evidence: their list rows, and each other."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import timezone, tzinfo
from itertools import islice

from webie.learn.evidence import is_headline, is_same_day, shown_headline, text_nodes
from webie.learn.selectors.fields import is_in_comment
from webie.learn.selectors.paths import MARKUP, holds
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage
from webie.model import Post
from webie.page import Element, Html, Node, stated_zone, text_of
from webie.text.normalize import squeeze
from webie.text.times import Moment, day_order, find_times

FEWEST_ALIKE = 3  # pages that must share a value for it to be the site's
LONGEST_BYLINE = 200
_PUBLISHED, _NOT_PUBLISHED = (re.compile(MARKUP[name], re.IGNORECASE) for name in ("published", "not_published"))
_CLOCK = re.compile(r"(?:[上下]午)?\d\d?:\d\d(?: ?[AaPp][Mm]| ?[上下]午)?")
_LABEL_LENGTH = 12


def correct_labels(pages: list[TrainingPage]) -> None:
    """Settle the site's order of day and month, and mend each page's title and date."""
    _settle_times(pages)
    titles = Counter(page.title[0] for page in pages)
    for page in pages:
        _correct_title(page, titles[page.title[0]] >= FEWEST_ALIKE and len(_threads(pages, page.title[0])) > 1)
        for article in page.samples.get("article", ()):
            _correct_date(article, page)
            _add_clock(article)


def _threads(pages: list[TrainingPage], title: str | None) -> set[str]:
    """The different headlines that led to pages with one title."""
    return {page.row.headline for page in pages if page.title[0] == title and page.row and page.row.headline}


def _correct_title(page: TrainingPage, is_constant: bool) -> None:
    headline = page.row.headline if page.row else None
    is_listed = bool(headline and is_headline(page.title[0], headline))
    if is_listed and squeeze(page.title[0] or "").startswith(squeeze(headline or "")):
        return
    if headline and (shown := shown_headline(page.html, headline)):
        page.title = shown
    elif is_constant and not is_listed:
        page.title = None, None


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


def _add_clock(article: LabelledPost) -> None:
    """A diary gives the day above an entry, and the hour below it: "posted by Ann at 4:03 PM"."""
    day = article.nodes.get("published")
    if day is None or article.post.precision != "day":
        return
    for foot in islice((box for box in article.body.next_siblings if isinstance(box, Element)), 2):
        clock = next((box for box in foot.iter_elements() if _CLOCK.fullmatch(box.text.strip())), None)
        is_byline = clock is not None and len(text_of(foot)) < LONGEST_BYLINE and not is_in_comment(clock)
        if clock is not None and is_byline and (moment := article.context.read(f"{text_of(day)} {text_of(clock)}")):
            article.nodes["clock"] = clock
            _set_time(article.post, moment)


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
