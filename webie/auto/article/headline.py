"""The headline that a page shows: the line on which its <title>, its metadata and its markup agree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from webie.auto.article.metadata import HOME, Metadata
from webie.auto.article.people import blog_owner
from webie.auto.article.vocabulary import any_of, pattern
from webie.page import Element
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import BOILERPLATE, COMMENT, CRUMBS, HEADING, HIDDEN, SITE, TIME, TITLE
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
_Span = tuple[Block, int, int, str, float]  # a block, its lines, its text, and what its markup is worth


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    node: Element | None = None  # None where only the metadata gives it
    start: int = -1  # its lines in the layout
    end: int = -1
    score: float = 0.0


class TitleHints:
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


def headline_candidates(page: PageBlocks, hints: TitleHints) -> list[Headline]:
    """The likeliest headlines, best first, judged without knowing where the text is."""
    found = []
    best_markup: dict[tuple[int, str], float] = {}
    for block, start, end, text, markup in chain(_marked(page, hints), _agreeing(page, hints)):
        if markup <= best_markup.get((start, text), -math.inf):
            continue
        best_markup[start, text] = markup
        if 1 < len(text) <= _LONGEST and not _SECTION.match(text):
            agreement = hints.agreement(text) if markup >= 1 or hints.may_agree(text) else 0
            score = markup + 5 * agreement - (size_of(text) < 12)
            if score > 1:
                found.append(Headline(text, block.element, start, end, score - _out_of_place(block, text)))
    return sorted(found, key=lambda headline: -headline.score)[:_KEPT]


def _marked(page: PageBlocks, hints: TitleHints) -> Iterator[_Span]:
    """Headings and blocks named as titles, and their parts: a heading may hold a kicker or a date as well."""
    for block in page.fields:
        if not block.roles & (HEADING | TITLE) or not 0 < block.height <= 3:
            continue
        lines = page.lines[block.first_line : block.end_line]
        whole = " ".join(line.text for line in lines)
        if len(whole) > 2 * _LONGEST or (block.tag != "h1" and lines[0].linked and not hints.may_agree(whole)):
            continue
        named = any(near.roles & TITLE for near in block.ancestors(3) if near.height <= 3)
        markup = _HEADINGS.get(block.tag, 0.2) + 0.8 * named - 0.7 * lines[0].linked
        if block.holds(lines[0].block) and (block.roles & HEADING or len(lines) == 1):
            yield block, block.first_line, block.end_line, whole, markup
        for number, line in enumerate(lines if len(lines) > 1 else (), block.first_line):
            yield line.block, number, number + 1, line.text, markup - 0.3
        parted = block.end - block.start < 20 and (len(page.within(block)) > 2 or not block.breaks_line)
        for part in page.blocks[block.start : block.end] if parted else ():
            text = " ".join(part.element.text.split()) if part.tag else ""
            if part.roles & TIME and _DATE.search(text) and text != whole and text in whole:
                yield block, block.first_line, block.end_line, whole.replace(text, "").strip(), markup + 0.1
            elif len(whole) > len(text) > len(whole) / 3 and hints.states(text):
                yield part, part.first_line, part.end_line, text, markup - 0.1


def _agreeing(page: PageBlocks, hints: TitleHints) -> Iterator[_Span]:
    for number, line in enumerate(page.lines):
        if 3 < len(line.text) <= _LONGEST and hints.may_agree(line.text):
            yield line.block, number, number + 1, line.text, -1.5 * line.linked


def _out_of_place(block: Block, text: str) -> float:
    roles = 0
    for ancestor in block.ancestors(4):
        roles |= ancestor.roles
    link = (
        block.element if block.tag == "a" else block.element.select_one("a") if block.end - block.start < 14 else None
    )
    home = link is not None and HOME.fullmatch(link.attr("href") or "") is not None
    site = home or blog_owner(text) or any(near.roles & SITE for near in block.ancestors(3) if near.height < 4)
    return 1.0 * bool(roles & (BOILERPLATE | COMMENT)) + 1.5 * bool(roles & (CRUMBS | HIDDEN)) + 5 * bool(site)


def choose_headline(candidates: list[Headline], hints: TitleHints, page: PageBlocks, text: range) -> Headline | None:
    """The best candidate, given the lines of the text; else the stated title."""

    def score(headline: Headline) -> float:
        if headline.start <= text.start:
            return headline.score + 1.5 - min(2.5, (text.start - headline.start) / 20)
        passed = sum(line.size for line in page.lines[text.start : headline.start])
        return headline.score + 1.5 - min(4.5, passed / 120)

    best = max([*candidates, *(_above(page, text.start) if text else ())], key=score, default=None)
    # A short stated title is often only the site's name, so less is asked of the page's own markup.
    needed = 2.8 if any(size_of(title) > 30 for title in hints.titles) else 1.8
    if best and score(best) >= needed:
        return best
    return Headline(hints.titles[0]) if hints.titles else best


def _above(page: PageBlocks, first: int) -> Iterator[Headline]:
    """Lines just above the text that look like a headline, for pages whose <title> is no help."""
    for number in range(max(0, first - 6), min(first, len(page.lines))):
        line = page.lines[number]
        if 15 <= line.size <= 150 and not _NOT_A_HEADLINE.search(line.text) and not _SECTION.match(line.text):
            own = [block for block in line.block.ancestors(4) if block.height == 1]
            marked = any(block.tag in _HEADINGS or block.roles & TITLE for block in own)
            below = page.lines[number + 1 : first + 1][:1]
            marked = marked or any(not line.linked and len(b.text) < 80 and _STAMP.search(b.text) for b in below)
            score = (
                1.5 if marked else 0.9 if any(block.tag in _EMPHASIS for block in own) else 0.4 * (number == first - 1)
            )
            yield Headline(
                line.text, line.block.element, number, number + 1, score - _out_of_place(line.block, line.text)
            )
