"""The title field: the line on which a page's <title>, its metadata and its markup agree."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from webie.auto.fields.author.names import blog_owner
from webie.auto.fields.metadata import SEPARATOR, Metadata
from webie.auto.weights import tables
from webie.auto.words import any_of, is_phrase, mentions, pattern
from webie.page import Html, text_of
from webie.page.blocks import Block, Line, PageBlocks
from webie.page.links import leads_home
from webie.page.roles import BOILERPLATE, COMMENT, CRUMBS, HEADING, HIDDEN, PREFIX, SITE, TIME, TITLE, USER_CARD, WRITER
from webie.text.normalize import HAS_HAN, is_sentence, size_of, squeeze
from webie.text.times import looks_like_time

W, L = tables("title")
ARROWS = "›»>→＞〉►▶▸❯⟩➜≫‹"  # between the steps of a trail
_EMPHASIS = frozenset("b strong big center caption".split())
_NOT_A_HEADLINE = re.compile(r"[>»|。]|[，,]$|^.{2,4}[:：].{2,8}$")
_INSTITUTION = pattern(rf"\w{{2,18}}{any_of('institutions')}")
_SECTION = re.compile(r"[一二三四五六七八九十]、|\W*$")
_HEADINGS = {"h1": W.h1, "h2": W.h2, "h3": W.h3, "h4": W.h4, "h5": W.h5, "h6": W.h5}
_Span = tuple[Block, range, str, float]  # a block, its lines, its text, and what its markup is worth


@dataclass(slots=True)
class Headline:
    """A candidate for the title."""

    text: str
    block: Block | None = None  # None where only the metadata gives it
    lines: range = range(0)
    score: float = 0.0
    byline: int | None = None  # the line below it that dates it


class TitleHints:
    """The titles that a page states in its <title> and metadata."""

    def __init__(self, html: Html, page: PageBlocks, metadata: Metadata) -> None:
        self.html, tab = html, html.title
        stated = [title for title in (*metadata.title, tab) if title]
        self.sites = {squeeze(site) for site in (*metadata.site, *self._mastheads(page))}
        self.titles = [self._without_site(title) for title in stated]
        self.wordings = [*stated, *self.titles]  # with and without the site's name
        self.cores = {squeeze(title) for title in self.titles} - self.sites - {""}
        if not metadata.title and _INSTITUTION.fullmatch(tab):
            self.cores.clear()
        if last := list(SEPARATOR.finditer(tab))[1:]:  # the headline may have a dash of its own
            self.cores.add(squeeze(tab[: last[-1].start()]))
        self._all = "\n".join([*self.titles, SEPARATOR.split(tab)[0]])
        self._opening = self._all[: 2 * L.telling_edge] or "\n"
        self._wholes = {squeeze(title) for title in stated}
        self._first, *rest = map(squeeze, SEPARATOR.split(tab))
        self.sites |= set(rest) - self.cores

    @cached_property
    def _shingles(self) -> list[set[str]]:
        return [_shingles(core) for core in self.cores]

    def _mastheads(self, page: PageBlocks) -> Iterator[str]:
        """The site's name, in a link to its front page."""
        for line in page.lines[: L.masthead_lines]:
            for leaf in line if line.linked else ():
                if leaf.link and (leaf.text in self.html.title or leaf.within(HEADING, L.heading_levels)):
                    yield from [leaf.text] if leads_home(leaf.link.attr("href"), self.html) else []

    def _without_site(self, title: str) -> str:
        site, _, rest = title.partition(": ")
        parts = SEPARATOR.split(rest if (is_site_first := bool(rest) and squeeze(site) in self.sites) else title)
        if viewing := next((part for part in parts[:-1] if is_phrase("viewing", part)), None):
            return title.partition(viewing)[2].lstrip(" -–—•·»:")
        if is_site_first or squeeze(parts[0]) in self.sites:
            parts.reverse()
        parts = [part for part in parts if squeeze(part) not in self.sites] or [title]
        longest = max([parts[0], *(part for part in parts if not _INSTITUTION.fullmatch(part))], key=size_of)
        # A <title> names the page before the site, so a first part of fair length beats a longer site name.
        return parts[0] if size_of(parts[0]) >= W.fair_first_part * size_of(longest) else longest

    def may_agree(self, text: str) -> bool:
        """A quick test, for the many lines whose markup does not suggest a headline."""
        return text[: L.telling_edge] in self._all or text[-L.telling_edge :] in self._all or self._opening in text

    def agreement(self, text: str) -> float:
        """From 0 to 1; below 0 for the site's own name."""
        key = squeeze(text)
        if key in self.cores:
            return 1.0
        if key in self.sites:
            return W.names_site
        if any(key in whole for whole in self._wholes) and any(core in key for core in self.cores):
            return W.within_stated
        is_cut = any(key.startswith(core) for core in self.cores if size_of(core) >= L.long_title)
        if is_cut or (key == self._first and self.cores):
            return W.opens_stated
        ours = _shingles(key)
        shared = max((2 * len(ours & other) / (len(ours) + len(other)) for other in self._shingles), default=0.0)
        return max(0.0, (shared - W.chance_overlap) * W.overlap)


def _shingles(key: str) -> set[str]:
    step = L.han_shingle if HAS_HAN.search(key) else L.latin_shingle
    return {key[at : at + step] for at in range(len(key) - step + 1)} or {key}


def headline_candidates(page: PageBlocks, hints: TitleHints) -> list[Headline]:
    """The likeliest headlines, best first, judged without knowing where the text is."""
    found = []
    best_markup: dict[tuple[int, str], float] = {}
    for block, lines, text, markup in chain(_marked(page, hints), _agreeing(page, hints)):
        if markup <= best_markup.get((lines.start, text), -math.inf):
            continue
        best_markup[lines.start, text] = markup
        if 1 < len(text) <= L.longest and not _SECTION.match(text):
            agreement = hints.agreement(text) if markup >= 1 or hints.may_agree(text) else 0
            score = markup + W.score(agreement=agreement, is_short=size_of(text) < L.short)
            if score >= W.least_candidate:
                found.append(Headline(text, block, lines, score))
    found.sort(key=lambda headline: -headline.score)
    placed: list[Headline] = []
    for headline in found[: L.most_candidates]:
        if placed and headline.score < max(each.score for each in placed) - W.hopeless_gap:
            break
        placed.append(_placed(page, hints, headline))
    return sorted(placed, key=lambda headline: -headline.score)


def _marked(page: PageBlocks, hints: TitleHints) -> Iterator[_Span]:
    """Headings and blocks named as titles, and their parts: a heading may hold a kicker or a date as well."""
    for block in page.fields:
        if not block.roles & (HEADING | TITLE) or not 0 < block.height <= L.most_lines:
            continue
        numbers, lines = range(block.first_line, block.end_line), page.lines[block.first_line : block.end_line]
        whole = " ".join(line.text for line in lines)
        if len(whole) > 2 * L.longest or (block.tag != "h1" and lines[0].linked and not hints.may_agree(whole)):
            continue
        is_named = any(near.roles & TITLE for near in block.ancestors(L.near) if near.height <= L.most_lines)
        markup = _HEADINGS.get(block.tag, W.no_heading) + W.score(is_named=is_named, linked=lines[0].linked)
        has_parts = block.size > 0 and block.end - block.start < L.most_parts and (len(lines[0]) > 1 or len(lines) > 1)
        labels = _labels(page, block) if has_parts and squeeze(whole) not in hints.cores else []
        if labels:
            yield block, numbers, text_of(block.node, {part.node for part in labels}).replace("\n", " "), markup
        elif block.holds(lines[0].block) and (block.roles & HEADING or len(lines) == 1):
            yield block, numbers, whole, markup
        for number, line in enumerate(lines if len(lines) > 1 else (), numbers.start):
            yield line.block, range(number, number + 1), line.text, markup + W.one_of_lines
        for part in page.within(block) if has_parts else ():
            text = " ".join(part.element.text.split()) if part.tag else ""
            if len(whole) > len(text) > W.least_part * len(whole) and squeeze(text) in hints.cores:
                yield part, range(part.first_line, part.end_line), text, markup + W.one_part


def _labels(page: PageBlocks, heading: Block) -> list[Block]:
    """A heading's date, a prefix such as [Solved], or the trail that ends in the title."""
    children = [child for child in heading.children if child.size]
    dates = [part for part in page.within(heading)[1:] if part.roles & TIME and looks_like_time(page.text(part))]
    steps = [
        at for at, child in enumerate(children[1:], 1) if children[at - 1].link and child.text[:1] in tuple(ARROWS)
    ]
    if steps:
        return children[: steps[-1]]
    before = children[:-1]
    return dates + [child for child in before if child.roles & PREFIX or (child.link and page.text(child)[0] in "[【")]


def _agreeing(page: PageBlocks, hints: TitleHints) -> Iterator[_Span]:
    for number, line in enumerate(page.lines):
        if L.shortest_unmarked <= len(line.text) <= L.longest and hints.may_agree(line.text):
            text = next((title for title in hints.wordings if _follows_label(title, line)), line.text)
            yield line.block, range(number, number + 1), text, W.unmarked_link * line.linked


def _follows_label(title: str, line: Line) -> bool:
    """Whether a line has a label before the title, as in "Topic: ..."."""
    label, found, _ = line.text.partition(title)
    return bool(label and found) and (label.rstrip()[-1] in ":：" or any(leaf.text.startswith(title) for leaf in line))


def _placed(page: PageBlocks, hints: TitleHints, headline: Headline) -> Headline:
    """The headline, scored by what stands around it too."""
    block, text, line = headline.block, headline.text.lstrip(ARROWS + " "), page.lines[headline.lines.start]
    assert block is not None
    link = next((leaf.link for leaf in line if leaf.text in text), None) if line.linked > W.mostly_linked else None
    is_site = any(near.roles & SITE for near in block.ancestors(L.near) if near.height <= L.most_lines)
    byline = _byline_below(page, headline.lines.stop)
    score = headline.score + W.score(
        in_boilerplate=block.within(BOILERPLATE | COMMENT, L.heading_levels),
        in_trail=block.within(CRUMBS | HIDDEN, L.heading_levels),
        is_site=is_site or bool(blog_owner(text) or (link and leads_home(link.attr("href"), hints.html))),
        is_sentence="。" in text and squeeze(text) not in hints.cores,
        is_cut_short=text.endswith(("...", "…")),
        is_about_writer=block.within(WRITER | USER_CARD, 2) and not hints.may_agree(text),
        has_byline=byline is not None and not link,
    )
    return Headline(text, block, headline.lines, score, byline)


def _byline_below(page: PageBlocks, start: int) -> int | None:
    """A line with a time, straight below. Further down, or past a link to another page, it needs a label."""
    is_next = True
    for number, line in enumerate(page.lines[start : start + L.byline_lines], start):
        is_link = line.linked > W.mostly_linked and line.size > L.longest_date and not line.block.within(TIME)
        if len(line.text) > L.longest_byline or is_sentence(line.text):
            return None
        if not is_link and looks_like_time(line.text):
            return number if is_next or mentions("published", line.text) else None
        is_next = (
            is_next and number == start and line.size < L.longest_byline and not (line.linked and line.size > L.short)
        )
    return None


def choose_headline(candidates: list[Headline], hints: TitleHints, page: PageBlocks, text: range) -> Headline | None:
    """The best candidate, given the lines of the text where they are known; else the stated title."""

    def score(headline: Headline) -> float:
        first = headline.lines.start
        if first <= text.start or not text:
            return headline.score - min(W.far_above, max(text.start - first, 0) * W.per_line_above)
        passed = sum(line.size for line in page.lines[text.start : first])
        return headline.score - min(W.far_below, passed / L.size_per_point)

    above = [_placed(page, hints, headline) for headline in _above(page, text.start)] if text else []
    best = max([*candidates, *above], key=score, default=None)
    # A short stated title is often only the site's name, so less is asked of the page's own markup.
    is_stated = hints.cores and any(size_of(title) > L.long_title for title in hints.titles)
    if best and score(best) >= (W.needed if is_stated else W.needed_if_unstated):
        return best
    return Headline(hints.titles[0]) if hints.titles else best


def _above(page: PageBlocks, first: int) -> Iterator[Headline]:
    """Lines just above the text that look like a headline, for pages whose <title> is no help."""
    for number in range(max(0, first - L.lines_above), min(first, len(page.lines))):
        line = page.lines[number]
        if not L.shortest_above <= line.size <= L.longest_above or _NOT_A_HEADLINE.search(line.text):
            continue
        if not _SECTION.match(line.text) and not looks_like_time(line.text):
            own = [block for block in line.block.ancestors(L.heading_levels) if block.height == 1]
            score = max(
                W.marked_above * any(block.roles & (HEADING | TITLE) for block in own),
                W.emphasised_above * any(block.tag in _EMPHASIS for block in own),
                W.plain_above * (number == first - 1 or _byline_below(page, number + 1) == number + 1),
            )
            yield Headline(line.text, line.block, range(number, number + 1), score)
