"""The account or blog that published an article, where no label names a writer."""

from collections.abc import Iterator

from webie.auto.article.headline import SEPARATOR
from webie.auto.article.metadata import Metadata
from webie.auto.article.people import blog_owner, clean_name, is_bare_name
from webie.auto.article.surroundings import Surroundings
from webie.auto.article.vocabulary import any_of, pattern
from webie.page import Element
from webie.page.blocks import Line
from webie.page.roles import ACCOUNT, AUTHOR, COMMENT, HEADING, SITE

_FOLLOW = pattern(any_of("follow"))
_BLOG_HOST = pattern(any_of("blog_host"))
_MASTHEAD = 15  # lines
_LONGEST_ACCOUNT = 20
Account = tuple[str, Element | None, float]  # a name, its node and its score


def accounts(around: Surroundings, metadata: Metadata, sources: set[str]) -> Iterator[Account]:
    yield from _owners(around, metadata)
    if around.is_chinese:
        yield from _under_headline(around, metadata)
    # A source, or an author that only the metadata gives, may turn out to have a card on the page.
    stated = metadata.author[:1] if around.is_chinese else []
    for line in around.page.lines if sources or stated else ():
        if line.text in sources and line.block.within(ACCOUNT):
            yield line.text, line.block.element, 4.5
        elif line.text in stated and line.block.within(ACCOUNT | AUTHOR) and not line.block.within(COMMENT):
            yield line.text, line.block.element, 2  # enough only with the metadata's own weight


def _owners(around: Surroundings, metadata: Metadata) -> Iterator[Account]:
    """The owner of a blog, from its masthead or from the <title>."""
    parts = SEPARATOR.split(metadata.tab)[1:]
    hosted = parts[:-1] if parts and _BLOG_HOST.search(parts[-1]) else []
    for line in around.page.lines[: min(around.top.start, _MASTHEAD)]:
        if len(line.text) < 40 and line.block.within(SITE | HEADING):
            if owner := blog_owner(line.text):
                yield owner, None, 4.5
            elif around.is_chinese and (line.text in hosted or (line.linked and is_bare_name(line.text))):
                yield line.text, None, 2.8
    for owner in filter(None, map(blog_owner, parts)):
        yield owner, None, 2.9


def _under_headline(around: Surroundings, metadata: Metadata) -> Iterator[Account]:
    """A name on a line of its own, known by its card, its button, its family name or the metadata."""
    lines = around.page.lines[around.top.stop : min(around.text.start, around.top.stop + 6)]
    for at, line in enumerate(lines[:4]):
        if not _is_only_a_name(line):
            continue
        followed = at == 0 and any(_FOLLOW.fullmatch(near.text) for near in lines[1:4])
        carded = any(block.roles & ACCOUNT and block.height < 6 for block in line.block.ancestors(3))
        if followed or carded or line.text in metadata.author:
            yield line.text, line.block.element, 3.1
            return
        if is_bare_name(line.text) and not _is_told_of(line.text, around):
            yield line.text, line.block.element, 2.9


def _is_only_a_name(line: Line) -> bool:
    text = line.text
    return len(text) <= _LONGEST_ACCOUNT and not text[0].isdigit() and "／" not in text and clean_name(text) == text


def _is_told_of(name: str, around: Surroundings) -> bool:
    """Then the name is a caption or a tag."""
    lines = around.page.lines[around.text.start : around.text.stop]
    return name in around.title or any(name in line.text for line in lines)
