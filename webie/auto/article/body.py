"""Which block holds the article's text."""

import math
from collections import defaultdict

from webie.auto.article.prose import TextDensity, in_named_body
from webie.page.blocks import Block
from webie.page.roles import BODY, CONTENT, HIDDEN

_PICTURE = 40  # the prose that a picture straight after the headline is worth
_LEVELS = 4
_SECTIONED, _LONG_PIECE = 3, 3000


def find_core(prose: TextDensity, summary: str) -> Block | None:
    """The block with the most text of its own, close after the headline. `summary` is the page's description."""
    own: dict[Block, float] = defaultdict(float)
    first: dict[Block, int] = {}
    summarised = set()
    opening = summary[:20] if len(summary) > 20 else None
    for number, (line, value) in enumerate(zip(prose.lines, prose.values, strict=True)):
        if value:
            container = prose.containers[line.block.start]
            own[container] += value * prose.trust[line.block.start] * (0.25 if number < prose.top else 1)
            first.setdefault(container, number)
            if opening and opening in line.text:
                summarised.add(container)
    for image in prose.page.images:
        if 0 <= prose.top < image.first_line <= prose.top + 6 and prose.trust[image.start] == 1:
            holder = next((block for block in image.ancestors(4) if block.roles & (BODY | CONTENT)), None)
            if holder and not holder.has_line(prose.top):
                own[holder] += _PICTURE
                first.setdefault(holder, image.first_line)
    _join_chunks(prose, own)

    def score(block: Block) -> float:
        named = 2.5 if in_named_body(block) else 1.2 if block.roles & CONTENT else 1
        value = own[block] * named * (1 - 0.7 * prose.link_share(block)) * (1.3 if block in summarised else 1)
        if 0 <= prose.top < first[block]:
            value /= 1 + prose.trusted_between(prose.top, first[block]) / 1000 + (first[block] - prose.top) / 60
        return value

    return max(own, key=score, default=None)


def _join_chunks(prose: TextDensity, own: dict[Block, float]) -> None:
    """Let the first of several like blocks stand for them all, so that a body in small chunks outweighs a summary."""
    firsts: dict[tuple[str, ...], Block] = {}
    for block, value in list(own.items()):
        if block.first_line > prose.top >= 0 and value > 100 and (shape := prose.shape(block))[-1]:
            first = firsts.setdefault(shape, block)
            if first is not block and first.first_line - prose.top < 40:
                own[first] += value * 0.4


def widen(prose: TextDensity, core: Block) -> Block:
    """Climb from the core while that brings in more of the same text: a body may be split over several blocks."""
    body = inner = core
    held = prose.between(core.first_line, core.end_line)
    named = False
    longest = max(range(core.first_line, core.end_line), key=prose.values.__getitem__, default=None)
    paragraph = None if longest is None else prose.paragraph_class(longest)
    refused, next_story = 0, _next_story(prose, core)
    while (outer := inner.parent) and refused < _LEVELS and not inner.roles & HIDDEN:
        if inner.has_line(prose.top) and not _is_one_article(prose, inner, outer):
            break
        named = named or bool(inner.roles & BODY)
        added = [
            *range(max(outer.first_line, prose.top + 1), inner.first_line),
            *range(inner.end_line, min(outer.end_line, next_story)),
        ]
        alike, other = _gain(prose, core, paragraph, outer, added)
        if inner.has_line(prose.top):
            needed = math.inf
        elif named:
            needed = 1.5
        elif outer.roles & (BODY | CONTENT) and not outer.has_line(prose.top):
            needed = 0.05 if outer.roles & BODY else 0.2
        else:
            needed = 0.5
        if alike > min(80, held * 0.2) or other > held * needed:
            body, held, refused = outer, held + alike + other, 0
        elif alike or other:
            refused += 1
        inner = outer
    return _in_sections(prose, body) or body


def _next_story(prose: TextDensity, core: Block) -> int:
    """The line where a page that scrolls on starts another article, under an <h1> like the first."""
    names = {
        block.element.attr("class") for block in prose.page.fields if block.tag == "h1" and block.has_line(prose.top)
    }
    later = (block for block in prose.page.fields if block.tag == "h1" and block.first_line >= core.end_line)
    return next(
        (block.first_line for block in later if block.element.attr("class") in names - {None}), len(prose.lines)
    )


def _in_sections(prose: TextDensity, body: Block) -> Block | None:
    """The block around a long piece in unlike sections, of which `body` is only the opening or one part."""
    held = prose.trusted_between(body.first_line, body.end_line)
    for outer in body.ancestors(9) if prose.top >= 0 and not in_named_body(body) else ():
        start = max(outer.first_line, prose.top + 1)
        if prose.trusted_between(start, outer.end_line) > max(_SECTIONED * held, _LONG_PIECE):
            lines = [line for line in prose.lines[start : outer.end_line] if prose.trust[line.block.start] == 1]
            tags = [block.tag for line in lines if not line.linked for block in line.block.ancestors(2)]
            is_one_piece = "h1" not in tags and tags.count("h2") + tags.count("h3") >= 3 and tags.count("p") >= 8
            return outer if is_one_piece else None
        if outer.tag == "article" and outer.has_line(prose.top):
            break
    return None


def _is_one_article(prose: TextDensity, inner: Block, outer: Block) -> bool:
    """Whether the text after the headline's block is the article's: an <article> around both says so."""
    return inner.tag != "article" and any(block.tag == "article" for block in outer.ancestors(3))


def _gain(
    prose: TextDensity, core: Block, paragraph: str | None, outer: Block, numbers: list[int]
) -> tuple[float, float]:
    """The text in these lines that is marked up like the core's, and that in plain blocks of other kinds."""
    alike = other = 0.0
    core_shape = prose.shape(core)
    beside = outer is core.parent
    for number in numbers:
        if not (value := prose.values[number]):
            continue
        block = prose.lines[number].block
        container = prose.containers[block.start]
        trusted = prose.trust[block.start] >= prose.trust[core.start]
        if (
            prose.shape(container) == core_shape
            and (core_shape[-1] or beside or container is outer)
            and prose.trust[block.start] > 0.02
        ):
            alike += value if trusted or prose.trust[block.start] == prose.trust[container.start] else 0
        elif (
            trusted
            and not core.roles & BODY
            and container is outer
            and block.tag in ("p", "font")
            and not (outer.has_line(prose.top) or prose.top < 0)
        ):
            alike += value  # the core is nested in the text, often by a tag left open
        elif trusted and paragraph and beside and prose.paragraph_class(number) == paragraph:
            alike += value
        elif (
            trusted and prose.link_share(container) < 0.25 and (beside or any(b.tag == "p" for b in block.ancestors(3)))
        ):
            other += value
    return alike, other
