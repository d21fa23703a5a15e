"""Reads a list of like boxes as posts, and judges whether that is what they are."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass, field
from math import sqrt

from webie.auto.thread.authors import LIKELY, Names, choose_authors
from webie.auto.thread.bodies import Body, choose_bodies
from webie.auto.thread.outline import SHORT, is_profile
from webie.auto.thread.slots import Slot, align
from webie.auto.thread.stamps import Stamp
from webie.auto.thread.times import choose_stamps
from webie.auto.thread_words import PHRASES, is_control
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import (
    ANSWER,
    ASIDE,
    COLUMN,
    COMMENT,
    INSERTED,
    SIGNATURE,
)

_LARGEST_TEASER = 500
_ABOVE_BYLINE = 10  # blocks between a headline and the box of its name and time


@dataclass(slots=True)
class Survey:
    """What is known of a page before its posts are."""

    page: PageBlocks
    stamps: list[Stamp]
    names: Names
    title: str | None
    heading: Block | None
    plainest: dict[int, "tuple[float, Record] | None"] = field(default_factory=dict)  # lone posts, by where sought from
    teased: set[Stamp] = field(default_factory=set)  # the times of other pages, in rows that lead there
    _places: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self._places = [stamp.block.start for stamp in self.stamps]

    def stamps_in(self, start: int, end: int) -> list[Stamp]:
        return self.stamps[bisect_left(self._places, start) : bisect_left(self._places, end)]

    def is_aside(self, block: Block) -> bool:
        """Whether a part is in a side column or the like. A wrapper named "with-sidebar" holds most of the page."""
        most = self.page.blocks[0].size * 0.5
        for above in reversed(list(block.ancestors(8))):
            if (above.roles & (ASIDE | COLUMN) or above.tag in ("aside", "nav", "footer")) and above.size < most:
                return True
            if above.roles & (COMMENT | ANSWER) and above.parent:
                break  # a comment section has its own "hot" and "latest"
        return False


@dataclass(slots=True, eq=False)
class Record:
    """One post, as blocks of the page."""

    box: Block
    body: Body
    author: Block | None
    stamp: Stamp | None


@dataclass(slots=True, eq=False)
class Group:
    """Posts that share their markup."""

    records: list[Record]
    score: float = 0
    teasers: float = 0  # the share of boxes that lead to another page by a headline, as the rows of a list do
    boxes: list[Block] = field(default_factory=list)


def read_group(survey: Survey, boxes: list[Block], nested: Collection[Block] = ()) -> Group:
    """`nested` are posts of other markup that sit inside these."""
    apart = {*boxes, *nested}
    slots = align(boxes, apart)
    stamps = choose_stamps(survey.stamps_in(boxes[0].start, max(box.end for box in boxes)), slots)
    authors = choose_authors(survey.names, slots)
    headings = {
        number: [block for block in (authors.get(number), stamps[number].block if number in stamps else None) if block]
        for number in range(len(boxes))
    }
    writers = {number: leaf.text for number, leaf in authors.items()}
    bodies = choose_bodies(survey.page, slots, headings, writers, survey.title)
    own = [number for number in sorted(bodies) if _owner(bodies[number].block, apart) in (boxes[number], None)]
    records = _alike([Record(boxes[n], bodies[n], authors.get(n), stamps.get(n)) for n in own])
    for record in records:
        if record.author in survey.names.barred:
            record.author = None
        if (authors and not record.author) or (stamps and (not record.stamp or record.stamp.score < -2)):
            _complete(survey, record, apart)
    records = [record for record in records if record.author or record.stamp]
    if len(stamps) > 0.8 * len(boxes):  # then a box with no time and no id is an advert or a form
        records = [record for record in records if record.stamp or (record.box.id and record.body.weight)]
    if len(records) == 2 and len({r.stamp.block.start < r.body.block.end for r in records if r.stamp}) == 2:
        records = []  # like posts have their fields in like order
    group = Group(records, boxes=boxes)
    if records:
        group.teasers = max(_teasers(survey, slots, records), _bylines(survey, records))
        if group.teasers >= 0.6 and len(boxes) > 2:
            _note_teased(survey, boxes)
        group.score = _score(survey, group)
    return group


def _owner(block: Block, boxes: Container[Block]) -> Block | None:
    return next((above for above in block.ancestors(30) if above in boxes), None)


def _alike(records: list[Record]) -> list[Record]:
    """Without those whose body is reached through other classes than anyone else's: they only line up by chance."""
    spines = [
        [(block.tag, block.family) for block in record.body.block.ancestors(12) if record.box.holds(block)]
        for record in records
    ]
    counts = Counter(step for spine in spines for step in set(spine))
    enough = max(2, len(records) // 6)
    usual = {step for step, count in counts.items() if step[1] and count > max(2, 0.6 * len(records))}
    kept = []
    for record, spine in zip(records, spines, strict=True):
        named = [counts[step] >= enough for step in spine if step[1]]
        if usual and usual.isdisjoint(spine):
            continue
        if len(named) < 2 or sum(named) * 2 >= len(named) or (named[0] and len(named) < 4):
            kept.append(record)
    return kept


def _complete(survey: Survey, record: Record, apart: Container[Block]) -> None:
    """Look for a name or a time that is not where the other posts have theirs."""
    box, body = record.box, record.body.block

    def is_own(block: Block) -> bool:
        in_body = body.holds(block) and not any(child.holds(block) for child in record.body.beside)
        return not in_body and _owner(block, apart) in (box, None)

    stamps = [stamp for stamp in survey.stamps_in(box.start, box.end)[:20] if stamp.score >= 0 and is_own(stamp.block)]
    if stamps and (not record.stamp or record.stamp.score < -2):
        record.stamp = max(stamps, key=lambda stamp: stamp.score)
    if not record.author:
        around = survey.page.blocks[box.start : body.start][-150:] + survey.page.blocks[body.end : box.end][:150]
        names = [leaf for leaf in around if leaf.text and survey.names.score(leaf) >= LIKELY + 0.5 and is_own(leaf)]
        record.author = max(names, key=survey.names.score, default=None)


def _teasers(survey: Survey, slots: list[Slot], records: list[Record]) -> float:
    boxes = slots[0].blocks
    authors = {record.author.link for record in records if record.author}
    bodies = {record.box: record.body.block for record in records}
    best = 0.0
    for slot in slots:
        if slot.tag == "a" and len(slot.blocks) * 2 > len(boxes):
            links = [
                link
                for number, link in slot.blocks.items()
                if link.size >= 14
                and (body := bodies.get(boxes[number]))
                and (link.start < body.end or body.direct_size < 40)
            ]
            targets = {
                survey.page.text(link): link.attr("href") for link in links if _is_headline(survey, link, authors)
            }
            best = max(best, len(set(targets.values())) / len(boxes))
    return best


def _bylines(survey: Survey, records: list[Record]) -> float:
    """The share of boxes that are only the name and time under the headline of another page."""
    headlines = set()
    for before, record in zip([None, *records], records, strict=False):
        if record.body.weight < SHORT and record.box.size < 3 * SHORT and not record.body.block.is_numbered:
            start = max(record.box.start - _ABOVE_BYLINE, before.box.end if before else 0)
            headlines.update(_headlines_in(survey, start, record.box.start)[-1:])
    return len(headlines) / len(records)


def _note_teased(survey: Survey, rows: list[Block]) -> None:
    for row in rows:
        is_other = row.size < _LARGEST_TEASER and not (survey.heading and row.holds(survey.heading))
        if is_other and _headlines_in(survey, max(row.start - _ABOVE_BYLINE, 0), row.end):
            survey.teased.update(survey.stamps_in(row.start, row.end))


def _headlines_in(survey: Survey, start: int, end: int, authors: Collection[Block | None] = ()) -> list[str]:
    links = [block for block in survey.page.blocks[start:end] if block.tag == "a" and block.size >= 14]
    return [survey.page.text(link) for link in links if _is_headline(survey, link, authors)]


def _is_headline(survey: Survey, link: Block, authors: Collection[Block | None]) -> bool:
    text, href = survey.page.text(link), link.attr("href")
    if not href or "#" in href or href.startswith("javascript") or survey.stamps_in(link.start, link.end):
        return False
    if text.startswith(("http", "@")) or PHRASES["reply_subject"].search(text) or (survey.title or "\n") in text:
        return False
    return (
        not (is_profile(link) or is_control(text))
        and (link not in authors or link.size > 24)
        and not (link.within(SIGNATURE, 4) or link.within(INSERTED, 2))
    )


def _score(survey: Survey, group: Group) -> float:
    records = group.records
    score = sum(
        (2 + sqrt(min(record.body.weight, 600))) * (1 if record.author else 0.35) * (1 if record.stamp else 0.5)
        for record in records
    )
    if survey.is_aside(records[0].box):
        score *= 0.4
    if survey.heading and records[-1].box.end <= survey.heading.start:
        score *= 0.3
    # Boxes that each hold many posts are lists of posts.
    crowded = sum(len(survey.stamps_in(r.body.block.start, r.body.block.end)) > 2 for r in records) / len(records)
    return score * (1 - 0.9 * group.teasers) * (1 - 0.5 * crowded)


def has_headline(survey: Survey, record: Record) -> bool:
    """Whether a lone box is a teaser for another page."""
    return bool(
        _headlines_in(survey, record.box.start, record.body.block.start, [record.author and record.author.link])
    )


def dates_teaser(survey: Survey, stamp: Stamp) -> bool:
    """Whether a time's line holds nothing else but the headline of another page."""
    others = [leaf for leaf in stamp.block.line if not stamp.block.start <= leaf.start < stamp.last.end]
    link = others[0].link if len(others) == 1 else None
    return link is not None and link.size > 24 and _is_headline(survey, link, ())
