"""Main text detection: which block holds the article's text."""

import math
import re
from collections import defaultdict

from webie.auto.article.density import TextDensity
from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import ASIDE, BODY, CONTENT, LEGAL, NAVIGATION

W, L = tables("article_body")
FILE = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|wps|zip|rar)\b")


def find_core(density: TextDensity, summary: str) -> Block | None:
    """The block with the most text of its own, close after the headline. `summary` is the page's description."""
    own: dict[Block, float] = defaultdict(float)
    first: dict[Block, int] = {}
    summarised = set()
    top, opening = density.top, summary[: L.summary_opening] if len(summary) > L.summary_opening else None
    for number, (line, value) in enumerate(zip(density.lines, density.values, strict=True)):
        if value:
            container = density.containers[line.block.start]
            own[container] += value * density.trust[line.block.start] * (W.above_headline if number < top else 1)
            first.setdefault(container, number)
            if opening and opening in line.text:
                summarised.add(container)
    for image in density.page.images:
        if 0 <= top < image.first_line <= top + L.lines_to_picture and density.trust[image.start] == 1:
            holder = next((block for block in image.ancestors(L.picture_levels) if block.roles & CONTENT), None)
            if holder and not holder.has_line(top):
                own[holder] += L.picture_size
                first.setdefault(holder, image.first_line)
    _join_chunks(density, own)

    def score(block: Block) -> float:
        named = W.named_body if block.within(BODY) else W.named_content if block.roles & CONTENT else 1
        value = own[block] * named * (1 - W.linked * density.link_share(block))
        if 0 <= top < first[block]:
            passed = density.trusted_between(top, first[block])
            value /= 1 + passed / L.halving_prose + (first[block] - top) / L.halving_lines
        return value * (W.summarised if block in summarised else 1)

    return max(own, key=score, default=None)


def _join_chunks(density: TextDensity, own: dict[Block, float]) -> None:
    """Let the first of several like blocks stand for them all, so that a body in small chunks outweighs a summary."""
    firsts: dict[tuple[str, ...], Block] = {}
    for block, value in list(own.items()):
        if block.first_line > density.top >= 0 and value > L.smallest_chunk and (shape := density.shape(block))[-1]:
            first = firsts.setdefault(shape, block)
            if first is not block and first.first_line - density.top < L.lines_to_chunk:
                own[first] += value * W.later_chunk


def is_only_boilerplate(density: TextDensity, core: Block, byline: int) -> bool:
    """Whether the best text of a page with a dated headline is the site's own, so that the article has none."""
    below = range(max(core.first_line, byline + 1), core.end_line)
    own = [
        number for number in below if density.values[number] and density.trust[density.lines[number].block.start] == 1
    ]
    size = density.of(core)
    if not own and (size < L.largest_stray or core.within(ASIDE | LEGAL | NAVIGATION)):
        return core.height > 0 and not core.roles & BODY
    is_far = bool(own) and own[0] > byline + L.lines_to_text and not core.within(BODY)
    return is_far and sum(density.values[number] for number in own) < L.smallest_far_text


def empty_body(density: TextDensity, byline: int) -> Block | None:
    """The block for the text, straight after the byline. It may hold a picture or a link to a file."""
    after = density.lines[byline][-1].end
    for block in density.page.blocks[after : after + L.blocks_to_text]:
        if block.first_line > byline + L.lines_to_text:
            break
        if density.trust[block.start] == 1 and block.height <= L.lines_to_text:
            if block.roles & CONTENT:
                return block
            if block.tag == "a" and block.size and FILE.search(f"{block.attr('href')} {block.node.text}"):
                container = density.containers[block.start]
                return block if container.has_line(byline) else container
    return None


def widen(density: TextDensity, core: Block) -> Block:
    """Climb from the core while that brings in more of the same text: a body may be split over several blocks."""
    body = inner = core
    held, top, is_named = density.of(core), density.top, False
    next_story = _next_story(density, core)
    while outer := inner.parent:
        # The text after the headline's block may be this article's only if an <article> is around both.
        in_one_article = inner.tag != "article" and any(block.tag == "article" for block in outer.ancestors(L.near))
        if inner.has_line(top) and not in_one_article:
            break
        is_named = is_named or bool(inner.roles & BODY)
        added = [
            *range(max(outer.first_line, top + 1), inner.first_line),
            *range(inner.end_line, min(outer.end_line, next_story)),
        ]
        alike, other = _gain(density, core, outer, added)
        if inner.has_line(top):
            needed = math.inf
        elif is_named:
            needed = W.gain_beyond_named
        elif outer.roles & CONTENT and not outer.has_line(top):
            needed = W.gain_in_named_body if outer.roles & BODY else W.gain_in_content
        else:
            needed = W.gain
        if alike > min(L.enough_alike, held * W.gain_alike) or other > held * needed:
            body, held = outer, held + alike + other
        inner = outer
    return _in_sections(density, body) or body


def _next_story(density: TextDensity, core: Block) -> int:
    """The line where a page that scrolls on starts another article, under an <h1> like the first."""
    headings = [block for block in density.page.fields if block.tag == "h1" and block.classes]
    names = {block.classes for block in headings if block.has_line(density.top)}
    later = (block.first_line for block in headings if block.first_line >= core.end_line and block.classes in names)
    return next(later, len(density.lines))


def _in_sections(density: TextDensity, body: Block) -> Block | None:
    """The block around a long piece in unlike sections, of which `body` is only the opening or one part."""
    enough = max(W.times_one_section * density.trusted_between(body.first_line, body.end_line), L.long_piece)
    for outer in body.ancestors(L.section_levels) if density.top >= 0 and not body.within(BODY) else ():
        start = max(outer.first_line, density.top + 1)
        if density.trusted_between(start, outer.end_line) > enough:
            lines = [line for line in density.lines[start : outer.end_line] if density.trust[line.block.start] == 1]
            tags = [block.tag for line in lines if not line.linked for block in line.block.ancestors(2)]
            has_sections = tags.count("h2") + tags.count("h3") >= L.fewest_sections and "h1" not in tags
            return outer if has_sections and tags.count("p") >= L.fewest_paragraphs else None
        if outer.tag == "article" and outer.has_line(density.top):
            break
    return None


def _gain(density: TextDensity, core: Block, outer: Block, numbers: list[int]) -> tuple[float, float]:
    """The text in these lines that is marked up like the core's, and that in plain blocks of other kinds."""
    alike = other = 0.0
    shape, is_beside = density.shape(core), outer is core.parent
    # The core may be nested in the text, often by a tag left open.
    may_be_nested = not core.roles & BODY and density.top >= 0 and not outer.has_line(density.top)
    for number in numbers:
        if not (value := density.values[number]):
            continue
        block = density.lines[number].block
        container, trust = density.containers[block.start], density.trust[block.start]
        is_trusted = trust >= density.trust[core.start]
        if (
            density.shape(container) == shape
            and (shape[-1] or is_beside or container is outer)
            and trust > W.least_trust
        ):
            alike += value if is_trusted or trust == density.trust[container.start] else 0
        elif not is_trusted:
            continue
        elif may_be_nested and container is outer and block.tag in ("p", "font"):
            alike += value
        elif density.link_share(container) < W.most_linked and (is_beside or block.paragraph.tag == "p"):
            other += value
    return alike, other
