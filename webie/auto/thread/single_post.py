"""Reads a post that has no like on its page: a topic in markup of its own, or the only post or reply."""

from math import log, log1p

from webie.auto.thread.authors import LIKELY
from webie.auto.thread.bodies import Body, body_at, loose_run, may_be_body, name_score, own_weight
from webie.auto.thread.groups import Record, Survey, dates_teaser, has_headline
from webie.auto.thread.outline import Part
from webie.auto.thread.stamps import Stamp
from webie.auto.thread_words import LABELS

_MOST_STAMPS = 6
_NEAR = 200  # parts between a post's time and its other fields


def read_lone(survey: Survey, start: int, end: int, model: Part | None = None) -> tuple[float, Record] | None:
    """The likeliest post between two places of the page, with its score. `model` is the body of another post."""
    return max(lone_posts(survey, start, end, model), key=lambda pair: pair[0], default=None)


def lone_posts(survey: Survey, start: int, end: int, model: Part | None = None) -> list[tuple[float, Record]]:
    stamps = [
        stamp
        for stamp in survey.stamps_in(start, end)[:200]
        if stamp.score > -2.5 and stamp not in survey.teased and not dates_teaser(survey, stamp)
    ]
    # The post is the first thing after the title, so few of the times before that matter.
    top = max(start, survey.heading.start if survey.heading and survey.heading.start < end else 0)
    before = [stamp for stamp in stamps if stamp.part.start < top]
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
    body = record.body.part
    gaps = {
        rival: 20 + max(body.start - rival.stamp.last.end, 2 * (rival.stamp.part.start - body.end), 0)
        for rival in rivals
        if rival.stamp and rival.body.part is body
    }
    return log(gaps[record] / min(gaps.values())) if record in gaps else 0


def _delay(survey: Survey, top: int, record: Record) -> float:
    """How much prose a reader passes before the post."""
    passed = sum(part.free for part in survey.outline.parts[top : record.box.start] if part.size > 60 and part.text)
    return log1p(passed / 100)


def _around(
    survey: Survey, stamp: Stamp | None, start: int, end: int, model: Part | None
) -> tuple[float, Record] | None:
    anchor = stamp.part if stamp else survey.heading
    if anchor is None:
        return None
    near = survey.outline.parts[max(start, anchor.start - _NEAR) : min(end, anchor.start + _NEAR)]
    distance = _Distances(anchor)
    author_score, author = _author(survey, near, distance)
    if not stamp and author_score < LIKELY + 1:
        author_score, author = 0, None
    heading = [part for part in (author, anchor) if part]
    if survey.heading and survey.heading is not anchor:
        heading.append(survey.heading)
    # The name may sit in a side column, so the body is not held to be nearer than that.
    reach = distance.of(author) if author else 1
    reading_from = max(anchor.end, author.end if author and author.start < anchor.start + 40 else 0)
    if stamp:
        near = survey.outline.parts[max(start, anchor.start - 4 * _NEAR) : min(end, anchor.start + _NEAR)]
    enclosing = [part for part in anchor.lineage(5) if part.start < near[0].start]
    best: tuple[float, Part] | None = None
    passed = 0
    for part in enclosing + near:
        if part.own and may_be_body(part) and (weight := _weight(part, heading, end)):
            score = _body_score(survey, part, weight, model) - 0.5 * max(distance.of(part) - min(reach, 6), 0)
            score -= 1.0 if part.holds(anchor) else 1.2 if part.start < anchor.start else 0.45 * log1p(passed)
            if stamp and anchor.line and part.holds(anchor) and sum(leaf.free for leaf in anchor.line) > 60:
                score -= 2  # a time in a sentence
            if best is None or score >= best[0]:
                best = score, part
        if part.text and part.start >= reading_from and part.line is not anchor.line:
            passed += part.free
    if best is None:
        return None
    body = _body(best[1], heading, end)
    if author and body.part.holds(author) and not any(part.holds(author) for part in body.beside):
        author = None
    score = best[0] + min(author_score, 5) * 0.6 + (1.5 + min(stamp.score, 2) * 0.7 if stamp else -0.5)
    score -= 2 * survey.is_aside(anchor) + 2 * bool(survey.heading and body.part.end <= survey.heading.start)
    box = _box([part for part in (body.part, author, stamp and stamp.part) if part])
    record = Record(box, body, author, stamp)
    return score - 3 * (not (survey.heading and box.holds(survey.heading)) and has_headline(survey, record)), record


class _Distances:
    """How many boxes one must climb from an anchor to reach another part. Mere wrappers do not count."""

    def __init__(self, anchor: Part) -> None:
        self.steps = [anchor]
        for part in anchor.block.lineage(40):
            if part.size > self.steps[-1].size:
                self.steps.append(part)

    def of(self, part: Part) -> int:
        for count, step in enumerate(self.steps):
            if step.start <= part.start < step.end:
                return count
        return len(self.steps)


def _author(survey: Survey, near: list[Part], distance: _Distances) -> tuple[float, Part | None]:
    best: tuple[float, Part | None] = (0.9, None)
    anchor, heading = distance.steps[0], survey.heading
    numbered = [part for part in anchor.lineage(14) if part.id[-1:].isdecimal()]
    # A post that starts with a short text, before its time, starts with a name.
    openers = {
        next((part for part in survey.outline.within(step) if part.text), None)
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


def _follows_portrait(survey: Survey, leaf: Part) -> bool:
    return any(
        part.tag == "img" and part.hinted("picture", 3) for part in survey.outline.parts[leaf.start - 5 : leaf.start]
    )


def _run(part: Part, heading: list[Part], end: int) -> list[Part] | None:
    """The children that make the body, where the box holds more than the body."""
    inside = [leaf for leaf in heading if part.holds(leaf)]
    if not inside and part.end <= end:
        return None
    return [kid for kid in loose_run(part, inside) if kid.end <= end]


def _weight(part: Part, heading: list[Part], end: int) -> int:
    run = _run(part, heading, end)
    return part.own if run is None else own_weight(run)


def _body(part: Part, heading: list[Part], end: int) -> Body:
    while part.parent and _is_piece(part, part.parent) and part.parent.end <= end:
        if any(map(part.parent.holds, heading)) and part.parent.own < 1.3 * part.own:
            break
        part = part.parent
    body = body_at(part, heading)
    body.beside = list(dict.fromkeys([*body.beside, *(kid for kid in part.kids if kid.end > end)]))
    return body


def _is_piece(part: Part, parent: Part) -> bool:
    if part.id or "body" in part.hints:
        return False
    if part.classes:
        return sum(kid.classes == part.classes and bool(kid.own) for kid in parent.kids) > 1
    return part.tag not in ("td", "div", "article", "section", "body")


def _body_score(survey: Survey, part: Part, weight: int, model: Part | None) -> float:
    score = 0.7 * log1p(min(weight, 1500)) + 1.5 * name_score(part) + 0.6 * part.id[-1:].isdecimal()
    score -= 2 * (weight < 100 and part.hinted("chrome", 4) and not {"body", "chrome"} <= part.hints)
    if model and model.classes and part.label == model.label:
        score += 2
    score -= 3 * (part.size < 400 and any(above.tag == "noscript" and above.size < 400 for above in part.lineage(3)))
    if part.size < 200:
        text = survey.outline.text(part)
        score -= 3 * bool(
            LABELS["rank"].fullmatch(text)
            or (survey.title and survey.title in text and len(text) < len(survey.title) + 8)
        )
    if any(
        above.tag in ("blockquote", "form", "nav", "footer", "aside") and above.size < 3 * part.size + 200
        for above in list(part.lineage(4))[1:]
    ):
        score -= 1.5
    return score - 1.5 * (1 - part.free / max(part.size, part.free)) * (part.size > 60)


def _box(fields: list[Part]) -> Part:
    """The smallest element around all of a post's fields, or a wrapper of it that has the post's number."""
    box = next(part for part in fields[0].lineage() if all(map(part.holds, fields)))
    for part in box.lineage(5):
        if part.size > 1.3 * box.size + 60:
            break
        if part.id[-1:].isdecimal():
            return part
    return box
