"""Article extraction: the headline, then the body, then the time and credits around them."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from webie.auto.article.body import empty_body, find_core, is_only_boilerplate, widen
from webie.auto.article.boilerplate import Body, Pruner
from webie.auto.article.density import TextDensity
from webie.auto.article.front_page import is_front_page
from webie.auto.article.trim import trim_text
from webie.auto.fields.author.article import find_credits
from webie.auto.fields.author.bylines import credits_in
from webie.auto.fields.board import board_of_article
from webie.auto.fields.date import ArticleDate, DateReader, stamp
from webie.auto.fields.metadata import Metadata, read_metadata
from webie.auto.fields.post_id import entry_id
from webie.auto.fields.surroundings import Surroundings
from webie.auto.fields.title import Headline, TitleHints, choose_headline, headline_candidates
from webie.auto.weights import tables
from webie.model import Post
from webie.page import Element, Html, content_of
from webie.page.blocks import blocks_of
from webie.text.times import day_order

W, L = tables("article")


@dataclass(slots=True, kw_only=True)
class Article:
    """An article and the nodes it was read from. A field taken from metadata or from the text has no node."""

    post: Post
    body: Element  # for an article with no text, it may be the byline
    dropped: list[Element]
    title: Element | None
    published: Element | None
    author: Element | None
    source: Element | None
    board: Element | None
    headline_lines: range  # these three count the lines of the page model
    text_lines: range
    date_line: int | None
    is_titled: bool  # the headline that it shows agrees with the <title>
    evident: bool  # headline, metadata and text all say so: the page is no list and no obstacle
    on_front_page: bool  # it is only a teaser or a blurb among a portal's links
    may_have_comments: bool  # where this is False, the search for comments can be spared


def read_article(html: Html, *, now: datetime, zone: tzinfo) -> Post | None:
    """The article on a news or blog page, or None if the page has neither a text nor a dated headline."""
    article = find_article(html, now=now, zone=zone)
    return article.post if article else None


def find_article(html: Html, *, now: datetime, zone: tzinfo, day_first: bool | None = None) -> Article | None:
    """The same, with its nodes. `day_first` outranks what the page suggests for a date such as 03/05/2019."""
    page, metadata = blocks_of(html), read_metadata(html)
    hints = TitleHints(html, page, metadata)
    candidates = headline_candidates(page, hints)
    opening = _opening(candidates)
    density = TextDensity(page, opening)
    if (body := _find_body(density, opening, metadata)) is None:
        return None
    span, dropped = body.span, [block.element for block in body.dropped]
    headline = choose_headline(candidates, hints, page, span) or Headline("")
    text, images, links = (
        ("", [], []) if body.block in body.dropped else content_of(body.block.node, html.base_url, set(dropped))
    )
    around = Surroundings(page, headline.text, headline.lines, span, lambda number: density.is_comment(number, span))
    reader = DateReader(now, zone, day_order([], html.language) if day_first is None else day_first)
    moment, date = ArticleDate(around, reader, metadata.published).find()
    author, source = find_credits(around, metadata, text, date)
    board, board_node = board_of_article(html, around, metadata.board, body.block) or (None, None)
    post = Post(kind="article", title=headline.text or None, board=board, images=images, links=links)
    post.text, post.post_id = trim_text(text, post.title), entry_id(body.block)
    post.author, post.source = author.name if author else None, source.name if source else None
    stamp(post, moment)
    is_titled = bool(headline.block) and hints.agreement(headline.text) > W.titled
    is_ample = density.between(span.start, span.stop) >= L.ample_prose
    return Article(
        post=post,
        body=body.block.element,
        dropped=dropped,
        title=headline.block.element if headline.block else None,
        published=date.element if date else None,
        author=author.node if author else None,
        source=source.node if source else None,
        board=board_node,
        headline_lines=headline.lines,
        text_lines=span,
        date_line=date.block.first_line if date else None,
        is_titled=is_titled,
        evident=bool(metadata.published) and is_titled and is_ample,
        on_front_page=not metadata.published
        and is_front_page(density, around, date, titled=is_titled, credited=bool(author or source)),
        may_have_comments=any(map(density.may_be_comment, range(span.stop, len(page.lines)))),
    )


def _opening(candidates: list[Headline]) -> Headline | None:
    """The headline to look for the text under."""
    likely = (each for each in candidates if each.score >= (W.likely if each.byline is None else W.likely_if_dated))
    return next(likely, None)


def _find_body(density: TextDensity, headline: Headline | None, metadata: Metadata) -> Body | None:
    """A notice may be only a headline and a date, with a picture or a file at most."""
    core = find_core(density, metadata.description[0] if metadata.description else "")
    byline = headline.byline if headline else None
    if byline is None or (core and not is_only_boilerplate(density, core, byline)):
        return Pruner(density, widen(density, core), core).prune() if core else None
    if core := empty_body(density, byline):
        return Pruner(density, core, core).prune()
    block = density.lines[byline].block
    return Body(block, [block], range(byline + 1, byline + 1))


def finish_article(post: Post) -> None:
    """Trim the text of an article that a template has read, and fill in the credits that only the text gives."""
    credits = credits_in(post.text)
    post.author = post.author or credits.author
    post.source = post.source or credits.source
    # A short notice may say little but its headline.
    is_long = len(post.text) > L.headlines_in_a_text * len(post.title or "")
    post.text = trim_text(post.text, post.title if is_long else None)
