"""Single posts: reads a post that nothing repeats, from the name and the text nearest to a time or the title."""

from itertools import pairwise
from math import log, log1p

from webie.auto.fields.date import DateCandidate
from webie.auto.thread.body import Body, body_at, class_score, direct_size, loose_run, may_be_body
from webie.auto.thread.groups import Record
from webie.auto.thread.survey import Survey
from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import ANSWER, COMMENT, INSERTED, QUOTE, SIGNATURE, TEXT

W, L = tables("single_post")
_Scored = tuple[float, Record]


def best_single_post(survey: Survey, start: int, end: int, model: Block | None = None) -> _Scored | None:
    """The likeliest post between two blocks of the page. `model` is the body of another post."""
    return max(_single_posts(survey, start, end, model), key=lambda pair: pair[0], default=None)


def find_only_reply(survey: Survey, start: int, end: int | None = None, *, marked: bool = False) -> Record | None:
    """`marked` asks for a number or a comment's class too, since an article's foot also has a name and a time."""
    for score, reply in sorted(
        _single_posts(survey, start, end or len(survey.page.blocks), None), key=lambda pair: -pair[0]
    ):
        if not reply.author or not reply.date or reply.box.start < start or reply.has_headline(survey):
            continue
        is_marked = reply.box.is_numbered or reply.box.within(COMMENT | ANSWER, L.near_levels)
        needed = W.needed_for_marked_reply if is_marked or reply.is_by_member else W.needed_for_reply
        if score >= needed and (is_marked or not marked) and not survey.is_aside(reply.box):
            return reply
    return None


def find_unlike_replies(survey: Survey, start: int, *, marked: bool = False) -> list[Record]:
    """Where nothing repeats: the only reply, and any answer to it in markup of its own."""
    if (only := find_only_reply(survey, start, marked=marked)) is None:
        return []
    dates = [date for date in survey.dates_in(start, len(survey.page.blocks)) if date.score >= 0]
    for first, second in (pair for pair in pairwise(dates) if only.date in pair):
        box = [second.block, *(block for block in second.block.ancestors() if not block.holds(first.block))][-1]
        answer = None if box.within(QUOTE | SIGNATURE) else find_only_reply(survey, box.start, box.end)
        reply = find_only_reply(survey, start, box.start, marked=marked) if answer else None
        if answer and reply and reply.date is first:
            reply.box = box.parent if box.parent and box.parent.tag == "li" else reply.box
            return [reply, answer]
    return [only]


def _single_posts(survey: Survey, start: int, end: int, model: Block | None) -> list[_Scored]:
    dates = survey.dates_in(start, end)[: L.most_dates]
    dates = [date for date in dates if date.score > W.least_date and not survey.dates_teaser(date)]
    # The post is the first thing after the title, so few of the times before that matter.
    heading = survey.heading if survey.heading and start <= survey.heading.start < end else None
    top = heading.start if heading else start
    before = [date for date in dates if date.block.start < top]
    anchors = [(date.block, date) for date in before[-2:] + dates[len(before) :][: L.most_anchors]]
    found = [
        each
        for anchor, date in (*anchors, (heading, None))
        if anchor and (each := _around(survey, anchor, date, range(start, end), model))
    ]
    records = [record for _, record in found]
    return [(score + _among_rivals(survey, top, record, records), record) for score, record in found]


def _among_rivals(survey: Survey, top: int, record: Record, rivals: list[Record]) -> float:
    body = record.body.block
    # Of several times that would go with one text, the nearest is the likeliest.
    gaps = {
        rival: L.least_gap + max(body.start - rival.date.last.end, 2 * (rival.date.block.start - body.end), 0)
        for rival in rivals
        if rival.date and rival.body.block is body
    }
    passed = sum(
        block.unlinked_size
        for block in survey.page.blocks[top : record.box.start]
        if block.text and block.size > L.prose
    )
    return W.score(
        prose_before_post=log1p(passed / L.paragraph),
        detour=log(gaps[record] / min(gaps.values())) if record in gaps else 0,
        is_undated_twin=not record.date
        and any(rival.date and rival.author and rival.author is record.author for rival in rivals),
    )


def _around(
    survey: Survey, anchor: Block, date: DateCandidate | None, span: range, model: Block | None
) -> _Scored | None:
    blocks, heading, reach = survey.page.blocks, survey.heading, L.reach
    stop = min(span.stop, anchor.start + reach)
    distances = _Distances(anchor)
    author_score, author = _author(survey, blocks[max(span.start, anchor.start - reach) : stop], distances)
    if not date and author_score < W.needed_for_undated_name:
        author_score, author = 0, None
    byline = [block for block in dict.fromkeys((author, anchor, heading)) if block]
    # The name may sit in a side column, so the body is not held to be nearer than that.
    free_steps = min(distances.of(author), L.most_free_steps) if author else 1
    reading_from = max(anchor.end, author.end if author and author.start < anchor.start + L.name_after_date else 0)
    near = blocks[max(span.start, anchor.start - (L.reach_above_date if date else reach)) : stop]
    enclosing = [block for block in anchor.ancestors(L.near_levels + 1) if block.start < near[0].start]
    is_in_sentence = bool(date) and sum(leaf.unlinked_size for leaf in anchor.line) > L.prose
    best: tuple[float, Block] | None = None
    passed = 0
    for block in enclosing + near:
        if block.direct_size and may_be_body(block) and (size := _size(block, byline, span.stop)):
            holds = block.holds(anchor)
            score = _body_score(survey, block, size, model) + W.score(
                steps_away=max(distances.of(block) - free_steps, 0),
                holds_byline=holds,
                date_is_in_sentence=holds and is_in_sentence,
                precedes_byline=not holds and block.start < anchor.start,
                prose_before_body=log1p(passed) if not holds and block.start >= anchor.start else 0,
            )
            if best is None or score >= best[0]:
                best = score, block
        if block.text and block.start >= reading_from and block.line is not anchor.line:
            passed += block.unlinked_size
    if best is None:
        return None
    body = _body(best[1], byline, span.stop)
    if author and body.block.holds(author) and not any(block.holds(author) for block in body.beside):
        author = None
    record = Record(_box([block for block in (body.block, author, date and date.block) if block]), body, author, date)
    on_line = survey.dates_in(author.line[0].start, author.line[-1].end) if author else []
    named_with = [each for each in on_line if each.score > 0]
    return best[0] + W.score(
        name=min(author_score, W.full_name_score),
        is_dated=bool(date),
        is_undated=not date,
        date=min(date.score, 2) if date else 0,
        name_has_other_date=bool(date and named_with) and date not in named_with,
        is_aside=survey.is_aside(anchor),
        is_above_title=bool(heading and body.block.end <= heading.start),
        is_teaser=not (heading and record.box.holds(heading)) and record.has_headline(survey),
    ), record


class _Distances:
    """How many boxes one must climb from an anchor to reach another block. Mere wrappers do not count."""

    def __init__(self, anchor: Block) -> None:
        self.steps = [anchor]
        for block in anchor.paragraph.ancestors(L.most_levels):
            if block.size > self.steps[-1].size:
                self.steps.append(block)

    def of(self, block: Block) -> int:
        for count, step in enumerate(self.steps):
            if step.start <= block.start < step.end:
                return count
        return len(self.steps)


def _author(survey: Survey, near: list[Block], distances: _Distances) -> tuple[float, Block | None]:
    best: tuple[float, Block | None] = (W.least_name, None)
    anchor, heading, page = distances.steps[0], survey.heading, survey.page
    numbered = [block for block in anchor.ancestors(L.post_levels) if block.is_numbered]
    # A post that starts with a short text, before its time, starts with a name.
    boxes = [
        step for step in distances.steps[1 : L.near_levels] if not (heading and step.start < heading.start < step.end)
    ]
    openers = {next((block for block in page.within(box) if block.text), None) for box in boxes}
    for leaf in near:
        if not leaf.text or leaf.size >= L.longest_byline or (steps := distances.of(leaf)) > L.most_free_steps:
            continue
        score = survey.names.score(leaf)
        score += W.opens_post * (score > 0 and leaf in openers)
        if score >= W.possible_name:
            is_in_masthead = heading and leaf.start < heading.start - L.name_above_title and steps >= L.near_levels
            score += W.score(
                is_near=1,
                steps_to_name=steps,
                follows_date=leaf.start > anchor.start,
                blocks_to_name=abs(leaf.start - anchor.start),
                is_in_masthead=bool(is_in_masthead),
                is_outside_post=bool(numbered and not numbered[-1].holds(leaf)),
            )
            if score > best[0] + W.margin:
                best = score, leaf
    return best if best[1] else (0, None)


def _size(block: Block, byline: list[Block], end: int) -> int:
    """Of the children that make the body, where the box holds more than the body."""
    inside = [leaf for leaf in byline if block.holds(leaf)]
    if not inside and block.end <= end:
        return block.direct_size
    return direct_size([child for child in loose_run(block, inside) if child.end <= end])


def _body(block: Block, byline: list[Block], end: int) -> Body:
    while block.parent and _is_piece(block, block.parent) and block.parent.end <= end:
        if any(map(block.parent.holds, byline)) and block.parent.direct_size < W.wrapper_growth * block.direct_size:
            break
        block = block.parent
    body = body_at(block, byline)
    body.beside = list(dict.fromkeys([*body.beside, *(child for child in block.children if child.end > end)]))
    return body


def _is_piece(block: Block, parent: Block) -> bool:
    if block.id or block.roles & TEXT:
        return False
    if block.classes:
        return sum(child.classes == block.classes and bool(child.direct_size) for child in parent.children) > 1
    return block.tag not in ("td", "div", "article", "section", "body")


def _body_score(survey: Survey, block: Block, size: int, model: Block | None) -> float:
    text, title = survey.page.text(block) if block.size < L.longest_label else "", survey.title or "\n"
    wrappers = (
        above
        for above in list(block.ancestors(L.near_levels))[1:]
        if above.tag in ("blockquote", "form", "nav", "footer", "aside")
    )
    return W.score(
        size=log1p(min(size, L.full_size)),
        classes=class_score(block),
        is_numbered=block.is_numbered,
        is_inserted=size < L.paragraph
        and block.within(INSERTED, L.near_levels)
        and not (block.roles & TEXT and block.roles & INSERTED),
        is_like_reply=bool(model and model.classes and block.label == model.label),
        is_title=title in text and len(text) < len(title) + L.title_prefix,
        is_wrapped_apart=any(above.size < W.wrapper_apart * block.size + L.longest_label for above in wrappers),
        linked=1 - block.unlinked_size / max(block.size, block.unlinked_size) if block.size > L.prose else 0,
    )


def _box(fields: list[Block]) -> Block:
    """The smallest element around all of a post's fields, or a wrapper of it that has the post's number."""
    box = next(block for block in fields[0].ancestors() if all(map(block.holds, fields)))
    wrappers = (each for each in box.ancestors(L.near_levels + 1) if each.size <= W.wrapper_growth * box.size + L.prose)
    return next((block for block in wrappers if block.is_numbered), box)
