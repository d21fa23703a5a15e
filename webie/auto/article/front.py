"""Telling an article from the best that could be made of a portal's front page."""

from webie.auto.article.published import Stamp
from webie.auto.article.surroundings import Surroundings

_LINKED_SHARE, _LINKED_SIZE = 0.3, 1000  # of a page that may be a front page
_PARAGRAPH, _LONG_TEXT = 200, 1200  # prose
_DENSE, _SPARSE = 100, 60  # prose a line
_SURE_TIME = 2.5
_NEAR = 12  # lines
_SHORT_TEXT = 400


def is_front_page(around: Surroundings, stamp: Stamp | None, *, titled: bool, credited: bool) -> bool:
    """Whether a page full of links has neither a dated headline nor a solid text.

    `titled` says that the headline agrees with the <title>; `credited`, that an author or a source was found.
    """
    prose, top, text = around.prose, around.top, around.text
    page = around.page.blocks[0]
    share = prose.link_share(page)
    if share <= _LINKED_SHARE or share * prose.size(page) <= _LINKED_SIZE:
        return False
    lines = prose.lines[text.start : text.stop]
    is_plain = sum(line.size * line.linked for line in lines) < 0.2 * sum(line.size for line in lines)
    density = prose.between(text.start, text.stop) / len(text) if is_plain else 0
    is_own = bool(top) and prose.lines[top.start].linked < 0.5  # a teaser's headline is a link
    gap = text.start - top.start
    if stamp and stamp.line is not None and stamp.score >= _SURE_TIME:
        opens_text = 0 < stamp.line - top.start <= 2 and gap <= 4 and density > _DENSE
        if titled or ((is_own or not top) and (credited or opens_text)):
            return False
    if is_own and 0 < gap <= _NEAR and ((titled and density >= _SPARSE) or _is_under_h1(around)):
        return False
    long_paragraphs = sum(value for value in prose.values[text.start : text.stop] if value > _PARAGRAPH)
    return long_paragraphs < _LONG_TEXT or density <= _DENSE


def _is_under_h1(around: Surroundings) -> bool:
    """A guide may be undated and full of links, but it has its own <h1> and something to say."""
    headed = any(block.tag == "h1" for block in around.page.lines[around.top.start].block.ancestors(3))
    return headed and around.prose.between(around.text.start, around.text.stop) >= _SHORT_TEXT
