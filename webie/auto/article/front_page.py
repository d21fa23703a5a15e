"""Telling an article from the best that could be made of a portal's front page."""

from webie.auto.article.density import TextDensity
from webie.auto.fields.date import DateCandidate
from webie.auto.fields.surroundings import Surroundings
from webie.auto.weights import tables

W, L = tables("front_page")


def is_front_page(
    density: TextDensity, around: Surroundings, date: DateCandidate | None, *, titled: bool, credited: bool
) -> bool:
    """Whether a page full of links has neither a dated headline nor a solid text.

    `titled` says that the headline agrees with the <title>; `credited`, that an author or a source was found.
    """
    top, text, page = around.top, around.text, density.page.blocks[0]
    share = density.link_share(page)
    if share <= W.linked_page or share * density.size(page) <= L.least_linked:
        return False
    lines, prose = density.lines[text.start : text.stop], density.between(text.start, text.stop)
    is_plain = sum(line.size * line.linked for line in lines) < W.linked_text * sum(line.size for line in lines)
    per_line = prose / len(text) if is_plain else 0
    is_own = bool(top) and density.lines[top.start].linked < W.linked_headline  # a teaser's headline is a link
    gap, is_dense = text.start - top.start, per_line > L.dense
    if date and date.shown and date.score >= W.sure_date:
        opens_text = date.block.first_line - top.start in (1, 2) and gap <= L.byline_lines and is_dense
        if titled or ((is_own or not top) and (credited or opens_text)):
            return False
    if is_own and 0 < gap <= L.near:
        # A guide may be undated and full of links, but it has its own <h1> and something to say.
        is_guide = density.lines[top.start].block.node.closest("h1") is not None and prose >= L.short_text
        if is_guide or (titled and per_line >= L.sparse):
            return False
    long_paragraphs = sum(value for value in density.values[text.start : text.stop] if value > L.long_paragraph)
    return long_paragraphs < L.long_text or not is_dense
