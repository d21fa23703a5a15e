"""Reads a post that has no like on its page: a topic in markup of its own, or the only post or reply."""

from math import log, log1p

from webie.auto.thread.authors import LIKELY
from webie.auto.thread.bodies import Body, body_at, loose_run, may_be_body, name_score, own_weight
from webie.auto.thread.groups import Record, Survey, dates_teaser, has_headline
from webie.auto.thread.stamps import Stamp
from webie.auto.thread_words import LABELS
from webie.page.blocks import Block
from webie.page.roles import (
    ICON,
    INSERTED,
    TEXT,
)

_MOST_STAMPS = 6
_NEAR = 200  # blocks between a post's time and its other fields


def read_lone(survey: Survey, start: int, end: int, model: Block | None = None) -> tuple[float, Record] | None:
    """The likeliest post between two places of the page, with its score. `model` is the body of another post."""
    return max(lone_posts(survey, start, end, model), key=lambda pair: pair[0], default=None)


def lone_posts(survey: Survey, start: int, end: int, model: Block | None = None) -> list[tuple[float, Record]]:
    stamps = [
        stamp
        for stamp in survey.stamps_in(start, end)[:200]
        if stamp.score > -2.5 and stamp not in survey.teased and not dates_teaser(survey, stamp)
    ]
    # The post is the first thing after the title, so few of the times before that matter.
    top = max(start, survey.heading.start if survey.heading and survey.heading.start < end else 0)
    before = [stamp for stamp in stamps if stamp.block.start < top]
    stamps = before[-2:] + stamps[len(before) :][:_MOST_STAMPS]
    anchors = [*stamps, None] if survey.heading and start <= survey.heading.start < end else stamps
    found = [each for stamp in anchors if (each := _around(survey, stamp, start, end, model))]
    timed = {record.author for _, record in found if record.stamp and record.author}
    records = [record for _, record in found]
    return [
        (
            score
            - 0.5 * _delay(survey, top, record)
            - _detour(record, records)
            - 2 * (not record.stamp and record.author in timed),
            record,
        )
        for score, record in found
    ]


def _detour(record: Record, rivals: list[Record]) -> float:
    """Of several times that would go with one text, the nearest is the likeliest."""
    body = record.body.block
    gaps = {
        rival: 20 + max(body.start - rival.stamp.last.end, 2 * (rival.stamp.block.start - body.end), 0)
        for rival in rivals
        if rival.stamp and rival.body.block is body
    }
    return log(gaps[record] / min(gaps.values())) if record in gaps else 0


def _delay(survey: Survey, top: int, record: Record) -> float:
    """How much prose a reader passes before the post."""
    passed = sum(
        block.unlinked_size for block in survey.page.blocks[top : record.box.start] if block.size > 60 and block.text
    )
    return log1p(passed / 100)


def _around(
    survey: Survey, stamp: Stamp | None, start: int, end: int, model: Block | None
) -> tuple[float, Record] | None:
    anchor = stamp.block if stamp else survey.heading
    if anchor is None:
        return None
    near = survey.page.blocks[max(start, anchor.start - _NEAR) : min(end, anchor.start + _NEAR)]
    distance = _Distances(anchor)
    author_score, author = _author(survey, near, distance)
    if not stamp and author_score < LIKELY + 1:
        author_score, author = 0, None
    heading = [block for block in (author, anchor) if block]
    if survey.heading and survey.heading is not anchor:
        heading.append(survey.heading)
    # The name may sit in a side column, so the body is not held to be nearer than that.
    reach = distance.of(author) if author else 1
    reading_from = max(anchor.end, author.end if author and author.start < anchor.start + 40 else 0)
    if stamp:
        near = survey.page.blocks[max(start, anchor.start - 4 * _NEAR) : min(end, anchor.start + _NEAR)]
    enclosing = [block for block in anchor.ancestors(5) if block.start < near[0].start]
    best: tuple[float, Block] | None = None
    passed = 0
    for block in enclosing + near:
        if block.direct_size and may_be_body(block) and (weight := _weight(block, heading, end)):
            score = _body_score(survey, block, weight, model) - 0.5 * max(distance.of(block) - min(reach, 6), 0)
            score -= 1.0 if block.holds(anchor) else 1.2 if block.start < anchor.start else 0.45 * log1p(passed)
            if stamp and anchor.line and block.holds(anchor) and sum(leaf.unlinked_size for leaf in anchor.line) > 60:
                score -= 2  # a time in a sentence
            if best is None or score >= best[0]:
                best = score, block
        if block.text and block.start >= reading_from and block.line is not anchor.line:
            passed += block.unlinked_size
    if best is None:
        return None
    body = _body(best[1], heading, end)
    if author and body.block.holds(author) and not any(block.holds(author) for block in body.beside):
        author = None
    score = best[0] + min(author_score, 5) * 0.6 + (1.5 + min(stamp.score, 2) * 0.7 if stamp else -0.5)
    score -= 2 * survey.is_aside(anchor) + 2 * bool(survey.heading and body.block.end <= survey.heading.start)
    box = _box([block for block in (body.block, author, stamp and stamp.block) if block])
    record = Record(box, body, author, stamp)
    return score - 3 * (not (survey.heading and box.holds(survey.heading)) and has_headline(survey, record)), record


class _Distances:
    """How many boxes one must climb from an anchor to reach another block. Mere wrappers do not count."""

    def __init__(self, anchor: Block) -> None:
        self.steps = [anchor]
        for block in anchor.paragraph.ancestors(40):
            if block.size > self.steps[-1].size:
                self.steps.append(block)

    def of(self, block: Block) -> int:
        for count, step in enumerate(self.steps):
            if step.start <= block.start < step.end:
                return count
        return len(self.steps)


def _author(survey: Survey, near: list[Block], distance: _Distances) -> tuple[float, Block | None]:
    best: tuple[float, Block | None] = (0.9, None)
    anchor, heading = distance.steps[0], survey.heading
    numbered = [block for block in anchor.ancestors(14) if block.is_numbered]
    # A post that starts with a short text, before its time, starts with a name.
    openers = {
        next((block for block in survey.page.within(step) if block.text), None)
        for step in distance.steps[1:4]
        if not (heading and step.start < heading.start < step.end)
    }
    for leaf in near:
        if not leaf.text or leaf.size >= 120 or (steps := distance.of(leaf)) >= 7:
            continue
        score = survey.names.score(leaf)
        if leaf in openers:
            score += 0.9 if score > 0 else 1.5 * (score == 0 and _follows_portrait(survey, leaf))
        if score >= LIKELY - 0.8:
            score += 0.8 - 0.35 * steps - 0.5 * (leaf.start > anchor.start) - abs(leaf.start - anchor.start) / 400
            score -= 2.5 * bool(heading and leaf.start < heading.start - 12 and steps > 3)
            score -= 2.5 * bool(numbered and not numbered[-1].holds(leaf))
            if score > best[0] + 0.3:
                best = score, leaf
    return best if best[1] else (0, None)


def _follows_portrait(survey: Survey, leaf: Block) -> bool:
    return any(
        block.tag == "img" and block.within(ICON, 3) for block in survey.page.blocks[leaf.start - 5 : leaf.start]
    )


def _run(block: Block, heading: list[Block], end: int) -> list[Block] | None:
    """The children that make the body, where the box holds more than the body."""
    inside = [leaf for leaf in heading if block.holds(leaf)]
    if not inside and block.end <= end:
        return None
    return [child for child in loose_run(block, inside) if child.end <= end]


def _weight(block: Block, heading: list[Block], end: int) -> int:
    run = _run(block, heading, end)
    return block.direct_size if run is None else own_weight(run)


def _body(block: Block, heading: list[Block], end: int) -> Body:
    while block.parent and _is_piece(block, block.parent) and block.parent.end <= end:
        if any(map(block.parent.holds, heading)) and block.parent.direct_size < 1.3 * block.direct_size:
            break
        block = block.parent
    body = body_at(block, heading)
    body.beside = list(dict.fromkeys([*body.beside, *(child for child in block.children if child.end > end)]))
    return body


def _is_piece(block: Block, parent: Block) -> bool:
    if block.id or block.roles & TEXT:
        return False
    if block.classes:
        return sum(child.classes == block.classes and bool(child.direct_size) for child in parent.children) > 1
    return block.tag not in ("td", "div", "article", "section", "body")


def _body_score(survey: Survey, block: Block, weight: int, model: Block | None) -> float:
    score = 0.7 * log1p(min(weight, 1500)) + 1.5 * name_score(block) + 0.6 * block.is_numbered
    score -= 2 * (weight < 100 and block.within(INSERTED, 4) and not (block.roles & TEXT and block.roles & INSERTED))
    if model and model.classes and block.label == model.label:
        score += 2
    score -= 3 * (
        block.size < 400 and any(above.tag == "noscript" and above.size < 400 for above in block.ancestors(3))
    )
    if block.size < 200:
        text = survey.page.text(block)
        score -= 3 * bool(
            LABELS["rank"].fullmatch(text)
            or (survey.title and survey.title in text and len(text) < len(survey.title) + 8)
        )
    if any(
        above.tag in ("blockquote", "form", "nav", "footer", "aside") and above.size < 3 * block.size + 200
        for above in list(block.ancestors(4))[1:]
    ):
        score -= 1.5
    return score - 1.5 * (1 - block.unlinked_size / max(block.size, block.unlinked_size)) * (block.size > 60)


def _box(fields: list[Block]) -> Block:
    """The smallest element around all of a post's fields, or a wrapper of it that has the post's number."""
    box = next(block for block in fields[0].ancestors() if all(map(block.holds, fields)))
    for block in box.ancestors(5):
        if block.size > 1.3 * box.size + 60:
            break
        if block.is_numbered:
            return block
    return box
