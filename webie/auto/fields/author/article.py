"""An article's author and source: candidates from labels, markup, links and metadata, ranked by their features."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from webie.auto.fields.author.bylines import (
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
from webie.auto.fields.author.names import (
    blog_owner,
    clean_name,
    continues_names,
    is_bare_name,
    is_han_name,
    is_outlet,
    known_name_in,
)
from webie.auto.fields.date import DateCandidate
from webie.auto.fields.metadata import SEPARATOR, Metadata
from webie.auto.fields.surroundings import Surroundings, links_in
from webie.auto.records.measures import is_profile_link
from webie.auto.weights import tables
from webie.auto.words import is_phrase, mentions
from webie.page import Element, text_of
from webie.page.blocks import Block, Line, line_text
from webie.page.roles import ACCOUNT, AUTHOR, BOILERPLATE, CAPTION, COMMENT, CRUMBS, HEADING, SITE, SOURCE, TIME
from webie.text.normalize import squeeze

W, L = tables("article_author")
_DOMAIN = re.compile(r"\w\.[a-z]{2,4}$")
_GLUE = re.compile(r"[a-z]{2}(?=[A-Z][a-z])")
_Found = tuple[Credits, Element | None, dict[str, float]]  # names, the node that shows them, and their features


@dataclass(slots=True)
class Credit:
    """A candidate for the author or the source."""

    name: str
    node: Element | None
    features: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return W.score(**self.features)


def find_credits(
    around: Surroundings, metadata: Metadata, text: str, date: DateCandidate | None
) -> tuple[Credit | None, Credit | None]:
    """The author and the source. `text` is the body before trimming."""
    found: list[_Found] = [*_marked(around), *_linked(around), *_labelled(around, date), *_beside_date(around, date)]
    found.append((credits_in(text), None, {"in_text": 1}))
    sources = [Credit(credits.source, node, features) for credits, node, features in found if credits.source]
    sources += [Credit(name, None, {"stated_source": 1}) for name in metadata.source[:1] if not name.isdigit()]
    shown = [Credit(credits.author, node, features) for credits, node, features in found if credits.author]
    shown += [*_owners(around, metadata), *_with_cards(around, metadata, {credit.name for credit in sources})]
    shown += _unlabelled(around)
    if around.is_chinese:
        shown += _under_headline(around, metadata)
        if (name := bare_name_in(text)) and name not in around.title:
            shown.append(Credit(name, None, {"alone_at_edge": 1}))
    author = max(_with_metadata(shown, around, metadata), key=lambda credit: credit.score, default=None)
    source = max(sources, key=lambda credit: credit.score, default=None)
    return author if author and author.score >= W.needed else None, source


def _labelled(around: Surroundings, date: DateCandidate | None) -> Iterator[_Found]:
    lines = around.page.lines
    for number, nearness in around.nearness.items():
        line = lines[number]
        if not line or around.is_prose(number):
            continue
        if len(line.text) < L.longest_label and number + 1 < len(lines) and is_label(line.text):
            credits, line = Credits(clean_name(lines[number + 1].text)), lines[number + 1]
        else:
            credits = read_byline(line.text)
            if (
                not credits.author
                and len(line) > 1
                and around.is_chinese
                and around.top.stop <= number < around.text.start
            ):
                credits = Credits(read_byline(line_text(line)).author, credits.source)  # only markup may part the words
        poster = None if credits.author else poster_in(line.text)
        if (credits.author or credits.source or poster) and not _is_no_byline(line, around):
            if (date and date.block.first_line == number) or mentions("filed", line.text):
                nearness = 1  # the page's own byline, even at the foot
            yield credits, line.block.element, {"labelled": 1, "nearness": nearness}
            yield Credits(poster), line.block.element, {"poster": 1, "poster_nearness": nearness}


def _is_no_byline(line: Line, around: Surroundings) -> bool:
    """A caption, a trail or a menu may hold the words of a label too."""
    near = line.block.ancestors(L.near_levels)
    if any(block.roles & (CAPTION | CRUMBS) and not block.has_line(around.top.start) for block in near):
        return True
    return around.is_chinese and line.linked > W.mostly_linked and len(links_in(line)) >= L.links_in_menu


def _beside_date(around: Surroundings, date: DateCandidate | None) -> Iterator[_Found]:
    if date and date.shown and around.is_chinese:
        element = around.page.lines[date.block.first_line].block.element
        yield beside_time(date.before, date.after), element, {"beside_date": 1}


def _marked(around: Surroundings) -> Iterator[_Found]:
    for block in around.page.fields:
        nearness = around.nearness.get(block.first_line)
        if not block.roles & (AUTHOR | SOURCE) or nearness is None:
            continue
        if not 0 < block.height <= L.tallest_marked or block.end - block.start >= L.largest_marked:
            continue
        if block.roles & AUTHOR and (name := _marked_name(block, around)):
            features = {"marked": 1, "nearness": nearness, "is_link": block.tag == "a"}
            yield Credits(name), block.element, features | {"is_other_field": bool(block.roles & (TIME | SOURCE))}
        if block.roles & (SOURCE | TIME) == SOURCE and around.is_chinese and nearness > W.least_source_nearness:
            source = source_name(text_of(block.node).partition("\n")[0])
            yield Credits(None, source), block.element, {"marked_source": 1, "nearness": nearness}


def _marked_name(block: Block, around: Surroundings) -> str | None:
    is_outside = not around.top.start - 2 <= block.first_line < around.text.stop
    unwanted = CAPTION | COMMENT | (BOILERPLATE if is_outside else 0)
    if any(
        near.roles & unwanted and not near.has_line(around.text.start) for near in block.ancestors(L.near_levels + 1)
    ):
        return None
    line = around.page.lines[block.first_line]
    if around.is_chinese and around.is_prose(block.first_line):
        return None
    text = _first_field(block.element)
    if text.isdigit() and block.attr("rel") == "author":  # an account may be named by a number
        return text
    name = clean_name(text) if len(text) < L.longest_byline else None
    return name if name and not names_other_role(line.text, name) else None


def _first_field(element: Element) -> str:
    """The first line, up to an element that only a style sheet parts from the name, as in "Ann LeeFounder"."""
    text = text_of(element).partition("\n")[0]
    for glue in _GLUE.finditer(text):
        rest = text[glue.end() :][: L.longest_label]
        if any(inner.text.startswith(rest) for inner in element.select("span, a, em, small")):
            return text if is_label(text[: glue.end()]) else text[: glue.end()]
    return text


def _linked(around: Surroundings) -> Iterator[_Found]:
    """Between the headline and the text: a link to a person's page, or a name and then a mail address."""
    for line in around.page.lines[around.top.stop : min(around.text.start, around.top.stop + L.linked_lines)]:
        for link in filter(is_profile_link, links_in(line) if len(line.text) <= L.longest_byline else ()):
            if (name := clean_name(text_of(link.node))) and not names_other_role(line.text, name):
                yield Credits(name), link.element, {"links_to_profile": 1}
                return
        has_address = any((link.attr("href") or "").startswith("mailto:") for link in links_in(line))
        if has_address and line[0].element.tag in ("b", "strong") and (name := clean_name(line[0].text)):
            yield Credits(name), line[0].element, {"before_address": 1}


def _unlabelled(around: Surroundings) -> Iterator[Credit]:
    """In the byline: a name after the icon of a person, with a member's class, or known by its given name."""
    for line in around.page.lines[around.top.stop : min(around.text.start, around.top.stop + L.account_lines)]:
        if not line or len(line.text) > L.longest_byline or line.block.within(CAPTION | COMMENT):
            continue
        for icon in line.block.paragraph.element.select("i[class*=-user], svg[class*=-user], i[class*=author]"):
            after = next((node.text for node in icon.next_siblings if node.text.strip()), "")
            if name := clean_name(after):
                yield Credit(name, line.block.element, {"follows_icon": 1})
        for leaf in line:
            name = clean_name(leaf.text) if "user" in (leaf.element.attr("class") or "") else known_name_in(leaf.text)
            if name and not names_other_role(line.text, name):
                yield Credit(name, leaf.element, {"unlabelled": 1})


def _owners(around: Surroundings, metadata: Metadata) -> Iterator[Credit]:
    """The owner of a blog, from its masthead or from the <title>."""
    for line in around.page.lines[: min(around.top.start, L.masthead_lines)]:
        if line.block.within(SITE | HEADING):
            if owner := blog_owner(line.text):
                yield Credit(owner, None, {"owner_in_masthead": 1})
            elif around.is_chinese and line.linked and is_bare_name(line.text):
                yield Credit(line.text, None, {"name_as_masthead": 1})
    for owner in filter(None, map(blog_owner, SEPARATOR.split(metadata.tab)[1:])):
        yield Credit(owner, None, {"owner_in_title": 1})


def _with_cards(around: Surroundings, metadata: Metadata, sources: set[str]) -> Iterator[Credit]:
    """A source, or an author that only the metadata gives, may turn out to have an account's card on the page."""
    stated = metadata.author[:1] if around.is_chinese else []
    for line in around.page.lines if sources or stated else ():
        if line.text in sources and line.block.within(ACCOUNT):
            yield Credit(line.text, line.block.element, {"source_with_card": 1})
        elif line.text in stated and line.block.within(ACCOUNT | AUTHOR) and not line.block.within(COMMENT):
            yield Credit(line.text, line.block.element, {"stated_with_card": 1})


def _under_headline(around: Surroundings, metadata: Metadata) -> Iterator[Credit]:
    """A name on a line of its own, known by its card, its button, its family name or the metadata."""
    page, top, text = around.page, around.top, around.text
    lines = page.lines[top.stop : min(text.start, top.stop + L.account_lines)]
    for at, line in enumerate(lines):
        name = line.text
        if len(name) > L.longest_account or name[0].isdigit() or "／" in name or clean_name(name) != name:
            continue
        is_followed = at == 0 and any(is_phrase("follow", near.text) for near in lines[1:])
        has_card = any(
            block.roles & ACCOUNT and block.height < L.tallest_card for block in line.block.ancestors(L.near_levels)
        )
        if is_followed or has_card or name in metadata.author:
            yield Credit(name, line.block.element, {"account": 1})
            return
        # A name that the text tells of is a caption or a tag.
        if is_bare_name(name) and not any(
            name in each.text for each in page.lines[top.start : top.stop] + page.lines[text.start : text.stop]
        ):
            yield Credit(name, line.block.element, {"alone_under_headline": 1})


def _with_metadata(shown: list[Credit], around: Surroundings, metadata: Metadata) -> Iterator[Credit]:
    """The shown names, with what the metadata says of them, and the metadata's own."""
    stated = [name for value in metadata.author if (name := clean_name(value)) and not is_outlet(name)]
    keys = {squeeze(name) for name in stated if not _DOMAIN.search(name)} - {squeeze(site) for site in metadata.site}
    for credit in shown:
        if not (around.is_chinese and len(credit.name) > L.longest_han_name and around.title.startswith(credit.name)):
            name = _without_affiliation(credit.name, stated)
            features = {"is_stated": squeeze(name) in keys, "is_outlet": around.is_chinese and is_outlet(name)}
            yield Credit(name, credit.node, credit.features | features)
    for name in (name for name in stated[: L.most_stated] if squeeze(name) in keys):
        lines = (around.page.lines[number] for number in around.nearness if not around.is_prose(number))
        line = next((line for line in lines if name.casefold() in line.text.casefold()), None)
        if line and not names_other_role(line.text, name) and (not around.is_chinese or is_han_name(name)):
            yield Credit(name, line.block.element, {"stated_and_shown": 1, "is_full_name": " " in name})
        elif not line and (not around.is_chinese or mentions("blog_engines", " ".join(metadata.generator))):
            yield Credit(name, None, {"only_stated": 1})


def _without_affiliation(shown: str, stated: list[str]) -> str:
    """Cut "Ann Lee The Daily" after the last name in it that the metadata gives, unless more writers follow."""
    end = max((shown.rfind(name) + len(name) for name in stated if " " in name and name in shown), default=0)
    return shown[:end] if end and not continues_names(shown[end:]) else shown
