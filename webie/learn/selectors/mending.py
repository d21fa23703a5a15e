"""Mends single fields of a template that fits a site's pages, where the site's list rows contradict it."""

import copy
from collections.abc import Iterator
from datetime import datetime

from lxml import etree

from webie.learn.evidence import SampledPage, begins_with_headline, is_same_day, shown_headline
from webie.learn.selectors.corrections import corrected_pages
from webie.learn.selectors.fields import Known, elements_showing, line_rules, title_rules
from webie.learn.selectors.furniture import FEWEST_ALIKE
from webie.learn.selectors.rules import Expectation, FieldRule, support
from webie.learn.selectors.times import article_time_rules
from webie.learn.selectors.writing import element_xml, field_xml
from webie.model import Post
from webie.page import Element, Node
from webie.templates.parse_template import ParseTemplate

_NEARLY_ALL = 0.8
Reading = tuple[SampledPage, list[Post]]  # a page, and what the template gave for it


def mended(layout: ParseTemplate, readings: list[Reading], now: datetime) -> str | None:
    """The layout's XML with better rules put first. None if it is right, or no rule agrees with the rows."""
    rules = {"title": _title(readings), "author": _author(readings), "published": _published(readings, now)}
    if not any(rules.values()):
        return None
    element = copy.deepcopy(layout.tag.element)
    for place, line in enumerate(field_xml(rules, "")):
        element.insert(place, added := etree.fromstring(line))
        added.tail = element.text
    if rules["author"] or rules["published"]:
        element.set("page-first", "true")
    return element_xml(element)


def _title(readings: list[Reading]) -> list[FieldRule]:
    known: list[tuple[Node, str | None, Element | None]] = []
    for page, posts in readings:
        headline = page.row.headline if page.row else None
        if headline and begins_with_headline(posts[0].title, headline):
            known.append((page.html.root, posts[0].title, None))
        elif headline and (shown := shown_headline(page.html, headline, posts[0].title)) and shown[0] != posts[0].title:
            known.append((page.html.root, *shown))
    wrong = [each for each in known if each[2] is not None]
    if not wrong or len(wrong) < len(known) / 2:  # a few rows may name something else
        return []
    rules = title_rules(sorted(known, key=lambda each: each[2] is None))[:1]
    return [rule for rule in rules if _gives(rule, wrong)]


def _author(readings: list[Reading]) -> list[FieldRule]:
    """The opening post may name its author apart from its text. A row may name the last to reply instead."""
    rows = list(_starters(readings))
    wrong = [(name, posts) for _, name, posts in rows if name != posts[0].author]
    is_last_poster = sum(name == posts[-1].author for name, posts in wrong) * 2 > len(wrong)
    if len(wrong) < max(FEWEST_ALIKE, len(rows) / 2) or is_last_poster:
        return []
    known = [(root, name, next(iter(elements_showing(root, name)), None)) for root, name, _ in rows]
    return [rule for rule in line_rules(known, "author")[:1] if _gives(rule, known)]


def _starters(readings: list[Reading]) -> Iterator[tuple[Node, str, list[Post]]]:
    for page, posts in readings:
        if page.row and page.row.author and posts[0].kind == "topic":
            yield page.html.root, page.row.author, posts


def _gives(rule: FieldRule, known: Known) -> bool:
    return support(rule, [Expectation(root, value) for root, value, _ in known]) >= _NEARLY_ALL * len(known)


def _published(readings: list[Reading], now: datetime) -> list[FieldRule]:
    dated = [(page, page.row, posts[0]) for page, posts in readings if page.row and page.row.published]
    wrong = [post for _, row, post in dated if post.kind == "article" and not is_same_day(post, row)]
    if len(wrong) < max(FEWEST_ALIKE, len(dated) / 2):
        return []
    pages = corrected_pages([page for page, _, _ in dated], "news", now)
    right = [page.samples["article"][0] for page in pages if page.row and is_same_day(page.posts[0], page.row)]
    return article_time_rules(right) if len(right) >= _NEARLY_ALL * len(dated) else []
