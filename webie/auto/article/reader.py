"""From a page to its article: headline, then body, then the time and credits around them."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo

from webie.auto.article.board import find_board
from webie.auto.article.body import find_core, widen
from webie.auto.article.byline import find_credits
from webie.auto.article.credits import credits_in
from webie.auto.article.front import is_front_page
from webie.auto.article.headline import Headline, TitleHints, choose_headline, headline_candidates
from webie.auto.article.metadata import read_metadata
from webie.auto.article.prose import TextDensity, prose_in
from webie.auto.article.prune import Pruner
from webie.auto.article.published import TimeFinder
from webie.auto.article.surroundings import Surroundings
from webie.auto.article.trim import clean_text
from webie.model import Post
from webie.page import Element, Html, content_of
from webie.page.blocks import Block, PageBlocks, blocks_of

_LIKELY, _AGREED = 3, 5  # scores of a headline
_ENTRY_ID = re.compile(r"(?:post|entry|article|node)-(\d{1,20})")
_TITLED = 0.7  # agreement with the <title>
_HEADLINES_IN_A_TEXT = 4
_AMPLE = 600  # prose


@dataclass(slots=True, kw_only=True)
class Article:
    """An article and the nodes it was read from. A field taken from metadata or from the text has no node."""

    post: Post
    body: Element
    dropped: list[Element]
    title: Element | None
    published: Element | None
    author: Element | None
    source: Element | None
    board: Element | None
    evident: bool  # headline, metadata and text all say so: the page is no list and no obstacle
    on_front_page: bool  # it is only a teaser or a blurb among a portal's links
    may_have_comments: bool  # where this is False, the search for comments can be spared


def read_article(html: Html, *, now: datetime, zone: tzinfo) -> Post | None:
    """The article on a news or blog page, or None if the page has no text."""
    article = find_article(html, now=now, zone=zone)
    return article.post if article else None


def find_article(html: Html, *, now: datetime, zone: tzinfo) -> Article | None:
    page, metadata = blocks_of(html), read_metadata(html)
    hints = TitleHints(metadata)
    candidates = headline_candidates(page, hints)
    prose = TextDensity(page, _opening(candidates, page), live=metadata.live)
    core = find_core(prose, metadata.description[0] if metadata.description else "")
    if core is None:
        return None
    body = Pruner(prose, widen(prose, core), core).prune()
    span = body.span
    headline = choose_headline(candidates, hints, page, span)
    title = headline.text if headline else None
    dropped = [block.element for block in body.dropped]
    text, images, links = content_of(body.block.element, html.base_url, set(dropped))
    around = Surroundings(prose, headline, span)
    stamp = TimeFinder(around, metadata, now=now, zone=zone).find()
    author, source = find_credits(around, metadata, text, stamp)
    board, board_node = find_board(around, metadata, body.block)
    post = Post(kind="article", title=title, text=clean_text(text, title), images=images, links=links, board=board)
    post.author, post.source = author.name if author else None, source.name if source else None
    post.post_id = _entry_id(body.block)
    if stamp:
        post.published, post.precision, post.relative = stamp.moment.time, stamp.moment.precision, stamp.moment.relative
    is_titled = bool(around.top) and hints.agreement(around.title) > _TITLED
    return Article(
        post=post,
        body=body.block.element,
        dropped=dropped,
        title=headline.node if headline else None,
        published=stamp.node if stamp else None,
        author=author.node if author else None,
        source=source.node if source else None,
        board=board_node,
        evident=bool(
            metadata.published
            and headline
            and headline.score >= _AGREED
            and prose.between(span.start, span.stop) >= _AMPLE
        ),
        on_front_page=not metadata.published
        and is_front_page(around, stamp, titled=is_titled, credited=bool(author or source)),
        may_have_comments=prose.hints_at_comments(span.stop),
    )


def _opening(candidates: list[Headline], page: PageBlocks) -> Headline | None:
    """The headline to look for the text under. The best one may be a subhead or a share block that repeats it."""
    likely = [headline for headline in candidates if headline.score >= _LIKELY]
    if not likely:
        return None
    best = likely[0]
    for earlier in () if _is_h1(best) else likely[1:]:
        is_rival = (earlier.text == best.text or _is_h1(earlier)) and not page.lines[earlier.start].linked
        if is_rival and sum(map(prose_in, page.lines[earlier.end : best.start])) >= _AMPLE:
            return earlier
    return best


def _is_h1(headline: Headline) -> bool:
    return headline.node is not None and headline.node.closest("h1") is not None


def _entry_id(body: Block) -> str | None:
    """The number that a blog engine puts in the id of the element around an entry."""
    matches = (_ENTRY_ID.fullmatch(block.element.attr("id") or "") for block in body.ancestors(5))
    return next((found[1] for found in matches if found), None)


def finish_article(post: Post) -> None:
    """Trim the text of an article that a template has read, and fill in the credits that only the text gives."""
    credits = credits_in(post.text)
    post.author = post.author or credits.author
    post.source = post.source or credits.source
    # A short notice may say little but its headline.
    is_long = len(post.text) > _HEADLINES_IN_A_TEXT * len(post.title or "")
    post.text = clean_text(post.text, post.title if is_long else None)
