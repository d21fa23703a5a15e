"""The headline that a page shows: the line on which its <title>, its metadata and its markup agree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from webie.auto.article.layout import Box, Layout
from webie.auto.article.metadata import HOME, Metadata
from webie.auto.article.people import blog_owner
from webie.auto.article.vocabulary import COMMENT, CRUMBS, HEADING, HIDDEN, NOISE, SITE, TIME, TITLE, any_of, pattern
from webie.page import Element
from webie.text.normalize import size_of, squeeze

SEPARATOR = re.compile(r"\s+[-–—·•»/:]+\s+|\s*(?:[|｜_]|::|--+|——)\s*|(?<=[^\x00-\x7f])[-－]|-(?=[^\x00-\x7f])")
_EMPHASIS = frozenset("b strong big center caption".split())
_NOT_A_HEADLINE = re.compile(r"[>»|。]|[，,]$|\d[-/.:年]\d+[-/.:月]\d|\d:\d\d|^.{2,4}[:：].{2,8}$")
_INSTITUTION = pattern(rf"\w{{2,14}}{any_of('institutions')}")
_STAMP = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d")
_DATE = re.compile(r"\d{4}")
_SECTION = re.compile(r"[一二三四五六七八九十]、|\W*$")
_HEADINGS = {"h1": 3.0, "h2": 1.5, "h3": 1.0, "h4": 0.6, "h5": 0.4, "h6": 0.4}
_LONGEST = 300
_KEPT = 12
_Span = tuple[Box, int, int, str, float]  # a box, its lines, its text, and what its markup is worth


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    node: Element | None = None  # None where only the metadata gives it
    start: int = -1  # its lines in the layout
    end: int = -1
    score: float = 0.0


class Witnesses:
    """The titles that a page states in its <title> and metadata."""

    def __init__(self, metadata: Metadata) -> None:
        stated = [title for title in (*metadata.title, metadata.tab) if title]
        self.sites = {squeeze(site) for site in (*metadata.site, *metadata.masthead)}
        self.titles = [self._without_site(title) for title in stated]
        self.cores = {squeeze(title) for title in self.titles} - {""}
        if not metadata.title and _INSTITUTION.fullmatch(metadata.tab):
            self.cores.clear()
        if last := list(SEPARATOR.finditer(metadata.tab))[1:]:  # the headline may have a dash of its own
            self.cores.add(squeeze(metadata.tab[: last[-1].start()]))
        self._all = "\n".join(self.titles)
        self.wholes = {squeeze(title) for title in stated}
        self.pairs = [_pairs(core) for core in self.cores]
        self.sites |= {squeeze(part) for part in SEPARATOR.split(metadata.tab)[1:]} - self.cores

    def _without_site(self, title: str) -> str:
        parts = [part for part in SEPARATOR.split(title) if squeeze(part) not in self.sites] or [title]
        longest = max(parts, key=size_of)
        # A tab names the page before the site, so a first part of fair length beats a longer site name.
        return parts[0] if size_of(parts[0]) * 1.5 >= size_of(longest) else longest

    def may_agree(self, text: str) -> bool:
        """A quick test, for the many lines whose markup does not suggest a headline."""
        return text[:6] in self._all or text[-6:] in self._all

    def states(self, text: str) -> bool:
        return squeeze(text) in self.cores

    def agreement(self, text: str) -> float:
        """From 0 to 1; below 0 for the site's own name."""
        key = squeeze(text)
        if key in self.cores:
            return 1.0
        if key in self.sites:
            return -0.5
        if any(key in whole for whole in self.wholes) and any(core in key for core in self.cores):
            return 0.95
        pairs = _pairs(key)
        shared = max((2 * len(pairs & other) / (len(pairs) + len(other)) for other in self.pairs), default=0.0)
        return max(0.0, (shared - 0.3) * 1.25)


def _pairs(key: str) -> set[str]:
    step = 3 if key.isascii() else 2
    return {key[at : at + step] for at in range(len(key) - step + 1)} or {key}


def headline_candidates(layout: Layout, witnesses: Witnesses) -> list[Headline]:
    """The likeliest headlines, best first, judged without knowing where the text is."""
    found = []
    best_markup: dict[tuple[int, str], float] = {}
    for box, start, end, text, markup in chain(_marked(layout, witnesses), _agreeing(layout, witnesses)):
        if markup <= best_markup.get((start, text), -math.inf):
            continue
        best_markup[start, text] = markup
        if 1 < len(text) <= _LONGEST and not _SECTION.match(text):
            agreement = witnesses.agreement(text) if markup >= 1 or witnesses.may_agree(text) else 0
            score = markup + 5 * agreement - (size_of(text) < 12)
            if score > 1:
                found.append(Headline(text, box.element, start, end, score - _out_of_place(box, text)))
    return sorted(found, key=lambda headline: -headline.score)[:_KEPT]


def _marked(layout: Layout, witnesses: Witnesses) -> Iterator[_Span]:
    """Headings and boxes named as titles, and their parts: a heading may hold a kicker or a date as well."""
    for box in layout.fields:
        if not box.marks & (HEADING | TITLE) or not 0 < box.end - box.start <= 3:
            continue
        lines = layout.lines[box.start : box.end]
        whole = " ".join(line.text for line in lines)
        if len(whole) > 2 * _LONGEST or (box.tag != "h1" and lines[0].linked and not witnesses.may_agree(whole)):
            continue
        named = any(near.marks & TITLE for near in box.lineage(3) if near.end - near.start <= 3)
        markup = _HEADINGS.get(box.tag, 0.2) + 0.8 * named - 0.7 * lines[0].linked
        if box.contains(lines[0].box) and (box.marks & HEADING or len(lines) == 1):
            yield box, box.start, box.end, whole, markup
        for number, line in enumerate(lines if len(lines) > 1 else (), box.start):
            yield line.box, number, number + 1, line.text, markup - 0.3
        parted = box.last - box.index < 10 and (box.last > box.index + 1 or not box.block)
        for part in layout.boxes[box.index : box.last] if parted else ():
            text = " ".join(part.element.text.split())
            if part.marks & TIME and _DATE.search(text) and text != whole and text in whole:
                yield box, box.start, box.end, whole.replace(text, "").strip(), markup + 0.1
            elif len(whole) > len(text) > len(whole) / 3 and witnesses.states(text):
                yield part, part.start, part.end, text, markup - 0.1


def _agreeing(layout: Layout, witnesses: Witnesses) -> Iterator[_Span]:
    for number, line in enumerate(layout.lines):
        if 3 < len(line.text) <= _LONGEST and witnesses.may_agree(line.text):
            yield line.box, number, number + 1, line.text, -1.5 * line.linked


def _out_of_place(box: Box, text: str) -> float:
    marks = 0
    for ancestor in box.lineage(4):
        marks |= ancestor.marks
    link = box.element if box.tag == "a" else box.element.select_one("a") if box.last - box.index < 8 else None
    home = link is not None and HOME.fullmatch(link.attr("href") or "") is not None
    site = home or blog_owner(text) or any(near.marks & SITE for near in box.lineage(3) if near.end - near.start < 4)
    return 1.0 * bool(marks & (NOISE | COMMENT)) + 1.5 * bool(marks & (CRUMBS | HIDDEN)) + 5 * bool(site)


def choose_headline(candidates: list[Headline], witnesses: Witnesses, layout: Layout, text: range) -> Headline | None:
    """The best candidate, given the lines of the text; else the stated title."""

    def score(headline: Headline) -> float:
        if headline.start <= text.start:
            return headline.score + 1.5 - min(2.5, (text.start - headline.start) / 20)
        passed = sum(line.size for line in layout.lines[text.start : headline.start])
        return headline.score + 1.5 - min(4.5, passed / 120)

    best = max([*candidates, *(_above(layout, text.start) if text else ())], key=score, default=None)
    # A short stated title is often only the site's name, so less is asked of the page's own markup.
    needed = 2.8 if any(size_of(title) > 30 for title in witnesses.titles) else 1.8
    if best and score(best) >= needed:
        return best
    return Headline(witnesses.titles[0]) if witnesses.titles else best


def _above(layout: Layout, first: int) -> Iterator[Headline]:
    """Lines just above the text that look like a headline, for pages whose <title> is no help."""
    for number in range(max(0, first - 6), min(first, len(layout.lines))):
        line = layout.lines[number]
        if 15 <= line.size <= 150 and not _NOT_A_HEADLINE.search(line.text) and not _SECTION.match(line.text):
            own = [box for box in line.box.lineage(4) if box.end - box.start == 1]
            marked = any(box.tag in _HEADINGS or box.marks & TITLE for box in own)
            below = layout.lines[number + 1 : first + 1][:1]
            marked = marked or any(not line.linked and len(b.text) < 80 and _STAMP.search(b.text) for b in below)
            score = 1.5 if marked else 0.9 if any(box.tag in _EMPHASIS for box in own) else 0.4 * (number == first - 1)
            yield Headline(line.text, line.box.element, number, number + 1, score - _out_of_place(line.box, line.text))
