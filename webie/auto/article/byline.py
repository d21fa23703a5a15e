"""Finding an article's author and source on its page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from webie.auto.article.accounts import accounts
from webie.auto.article.board import FILED
from webie.auto.article.credits import (
    Credits,
    bare_name_in,
    beside_time,
    credits_in,
    is_label,
    names_other_role,
    poster_in,
    read_byline,
    source_name,
)
from webie.auto.article.metadata import Metadata
from webie.auto.article.people import clean_name, continues_names, is_han_name, is_outlet
from webie.auto.article.published import Stamp
from webie.auto.article.surroundings import Surroundings, links_in
from webie.auto.article.vocabulary import any_of, pattern
from webie.page import Element, text_of
from webie.page.blocks import MENU, Block, Line, line_text
from webie.page.links import is_profile_url
from webie.page.roles import AUTHOR, BOILERPLATE, CAPTION, COMMENT, CRUMBS, SOURCE, TIME
from webie.text.normalize import squeeze

_DOMAIN = re.compile(r"\w\.[a-z]{2,4}$")
_GLUE = re.compile(r"[a-z]{2}(?=[A-Z][a-z])")
_BLOG_ENGINE = pattern(any_of("blog_engines"))
_LINKS_IN_MENU = 6
_Found = tuple[Credits, Element | None, float]


@dataclass(frozen=True, slots=True)
class Credit:
    name: str
    node: Element | None
    score: float


def find_credits(
    around: Surroundings, metadata: Metadata, text: str, stamp: Stamp | None
) -> tuple[Credit | None, Credit | None]:
    """The author and the source. `text` is the body before trimming."""
    authors, sources = [*_marked_authors(around), *_linked_authors(around)], list(_marked_sources(around))
    found = [*_labelled(around, stamp), *_beside_stamp(around, stamp), (credits_in(text), None, 4.2)]
    for credits, node, score in found:
        if credits.author:
            authors.append(Credit(credits.author, node, score))
        if credits.source:
            sources.append(Credit(credits.source, node, score))
    sources += [Credit(name, None, 1) for name in metadata.source[:1] if not name.isdigit()]
    source = max(sources, key=lambda credit: credit.score, default=None)
    authors += [Credit(*account) for account in accounts(around, metadata, {credit.name for credit in sources})]
    if around.is_chinese and (name := bare_name_in(text)) and name not in around.title:
        authors.append(Credit(name, None, 3.05))
    return _best_author(authors, around, metadata), source


def _labelled(around: Surroundings, stamp: Stamp | None) -> Iterator[_Found]:
    lines = around.page.lines
    for number, nearness in around.nearness.items():
        line = lines[number]
        if line.text == MENU or around.is_prose(number):
            continue
        if (stamp and stamp.line == number) or FILED.search(line.text):  # the page's own byline, even at the foot
            nearness = 1
        if len(line.text) < 12 and number + 1 < len(lines) and is_label(line.text):
            credits, line = Credits(clean_name(lines[number + 1].text)), lines[number + 1]
        else:
            credits = read_byline(line.text)
            if not credits.author and around.is_chinese and around.top.stop <= number < around.text.start:
                credits = Credits(read_byline(line_text(line)).author, credits.source)
        poster = None if credits.author else poster_in(line.text)
        if (credits.author or credits.source or poster) and not _is_no_byline(line, around):
            yield credits, line.block.element, 2.5 + 3 * nearness
            yield Credits(poster), line.block.element, 1 + 2 * nearness


def _is_no_byline(line: Line, around: Surroundings) -> bool:
    """A caption, a trail or a menu may hold the words of a label too."""
    if any(
        block.roles & (CAPTION | CRUMBS) and not block.has_line(around.top.start) for block in line.block.ancestors(3)
    ):
        return True
    inner = around.page.blocks[line.block.start : line.block.end] if line.linked > 0.5 and around.is_chinese else []
    return sum(block.tag == "a" and block.first_line == block.end_line - 1 for block in inner) >= _LINKS_IN_MENU


def _beside_stamp(around: Surroundings, stamp: Stamp | None) -> Iterator[_Found]:
    if stamp and stamp.line is not None and around.is_chinese:
        line = around.page.lines[stamp.line]
        credits = beside_time(line.text[: stamp.moment.start], line.text[stamp.moment.end :])
        parts = {leaf.text for leaf in line if leaf.parent is not line.block}
        glued = credits.author and any(part != credits.author and part in credits.author for part in parts if part)
        yield Credits(None if glued else credits.author, credits.source), line.block.element, 3


def _best_author(shown: list[Credit], around: Surroundings, metadata: Metadata) -> Credit | None:
    sites = {squeeze(site) for site in metadata.site}
    stated = [name for value in metadata.author if (name := clean_name(value)) and not is_outlet(name)]
    keys = {squeeze(name) for name in stated if not _DOMAIN.search(name)} - sites
    credits = []
    for credit in shown:
        if len(credit.name) > 6 and around.is_chinese and around.title.startswith(credit.name):
            continue
        name = _without_affiliation(credit.name, stated)
        outlet = around.is_chinese and is_outlet(name)
        credits.append(Credit(name, credit.node, credit.score + 2 * (squeeze(name) in keys) - 1.5 * outlet))
    for name in stated[:3]:
        if squeeze(name) not in keys:
            continue
        lines = (around.page.lines[number] for number in around.nearness)
        line = next((line for line in lines if len(line.text) < 200 and name.casefold() in line.text.casefold()), None)
        if line and not names_other_role(line.text, name) and (not around.is_chinese or is_han_name(name)):
            credits.append(Credit(name, line.block.element, 5.6 if " " in name else 4))
        elif not line and (not around.is_chinese or any(map(_BLOG_ENGINE.match, metadata.generator))):
            credits.append(Credit(name, None, 3.5))
    best = max(credits, key=lambda credit: credit.score, default=None)
    return best if best and best.score >= 2.5 else None


def _without_affiliation(shown: str, stated: list[str]) -> str:
    """Cut "Ann Lee The Daily" after the last name in it that the metadata gives, unless more writers follow."""
    end = max((shown.rfind(name) + len(name) for name in stated if " " in name and name in shown), default=0)
    return shown[:end] if end and not continues_names(shown[end:]) else shown


def _marked(around: Surroundings, mark: int) -> Iterator[tuple[Block, float]]:
    for block in around.page.fields:
        if (
            block.roles & mark
            and block.first_line in around.nearness
            and 0 < block.height <= 4
            and block.end - block.start < 70
        ):
            yield block, around.nearness[block.first_line]


def _marked_authors(around: Surroundings) -> Iterator[Credit]:
    for block, nearness in _marked(around, AUTHOR):
        unwanted = (
            CAPTION | COMMENT | (BOILERPLATE if not around.top.start - 2 <= block.first_line < around.text.stop else 0)
        )
        if any(near.roles & unwanted and not near.has_line(around.text.start) for near in block.ancestors(4)):
            continue
        if around.is_chinese and around.is_prose(block.first_line):
            continue
        first = around.page.lines[block.first_line].block
        if first is not block and block.holds(first) and first.roles & BOILERPLATE and not first.roles & AUTHOR:
            continue  # a button, or words for a screen reader
        text = _first_field(block.element)
        name = clean_name(text) if len(text) < 120 else None
        if text.isdigit() and block.element.attr("rel") == "author":  # an account may be named by a number
            name = text
        if name and not names_other_role(around.page.lines[block.first_line].text, name):
            yield Credit(
                name, block.element, 2 + 3 * nearness + 0.3 * (block.tag == "a") - bool(block.roles & (TIME | SOURCE))
            )


def _linked_authors(around: Surroundings) -> Iterator[Credit]:
    """A link to a person's page, between the headline and the text."""
    lines = around.page.lines
    for number in range(around.top.stop, min(around.text.start, around.top.stop + 8)):
        line = lines[number]
        for link in links_in(line) if len(line.text) <= 120 else ():
            if (
                is_profile_url(link.attr("href") or "")
                and (name := clean_name(text_of(link)))
                and not names_other_role(line.text, name)
            ):
                yield Credit(name, link, 3.2)
                return


def _first_field(element: Element) -> str:
    """The first line, up to an element that only a style sheet parts from the name, as in "Ann LeeFounder"."""
    text = text_of(element).partition("\n")[0]
    for glue in _GLUE.finditer(text):
        if any(inner.text.startswith(text[glue.end() :][:12]) for inner in element.select("span, a, em, small")):
            return text if is_label(text[: glue.end()]) else text[: glue.end()]
    return text


def _marked_sources(around: Surroundings) -> Iterator[Credit]:
    for block, nearness in _marked(around, SOURCE):
        if (
            around.is_chinese
            and nearness > 0.6
            and not block.roles & TIME
            and (name := source_name(text_of(block.element).partition("\n")[0]))
        ):
            yield Credit(name, block.element, 1 + 3 * nearness)
