"""Record groups: reads a list of like boxes as posts, and scores how well they make posts."""

from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass

from webie.auto.fields.author.posts import choose_authors
from webie.auto.fields.date import DateCandidate, choose_dates
from webie.auto.records.align import Slot, align
from webie.auto.records.find import worth
from webie.auto.records.measures import is_profile_link
from webie.auto.thread.body import Body, choose_bodies
from webie.auto.thread.survey import Survey
from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import WRITER

W, L = tables("groups")


@dataclass(slots=True, eq=False)
class Record:
    """One post, as blocks of the page."""

    box: Block
    body: Body
    author: Block | None
    date: DateCandidate | None

    @property
    def is_by_member(self) -> bool:
        return self.author is not None and is_profile_link(self.author.link)

    @property
    def is_signed(self) -> bool:
        return self.date is not None or self.is_by_member

    def has_headline(self, survey: Survey) -> bool:
        """Whether it is a teaser for another page."""
        return bool(survey.headlines_in(self.box.start, self.body.block.start, [self.author and self.author.link]))


@dataclass(slots=True, eq=False)
class Group:
    """Posts that share their markup."""

    records: list[Record]
    boxes: list[Block]
    score: float = 0
    teasers: float = 0  # the share of boxes that lead to another page by a headline, as the rows of a list do

    @property
    def is_list(self) -> bool:
        return self.teasers >= W.teasers_in_list

    @property
    def is_full(self) -> bool:
        """Whether most boxes gave an author, a time and a text."""
        whole = sum(bool(record.author and record.date and record.body.size) for record in self.records)
        return whole > W.most * len(self.boxes) and self.teasers < W.teasers_in_full

    @property
    def has_members(self) -> bool:
        """Whether the markup sets the writers' names apart, by a link or a class."""
        return any(record.author and (record.author.link or record.author.within(WRITER)) for record in self.records)


def read_group(survey: Survey, boxes: list[Block], nested: Collection[Block] = ()) -> Group:
    """`nested` are posts of other markup that sit inside these."""
    apart = {*boxes, *nested}
    lists = {box.parent for box in nested if box.parent}
    slots = align(boxes, apart | {box for box in lists if apart.issuperset(box.children)})
    dates = choose_dates(survey.dates_in(boxes[0].start, max(box.end for box in boxes)), slots)
    authors = choose_authors(survey.names, slots)
    bylines = {
        n: [block for block in (authors.get(n), dates[n].block if n in dates else None) if block]
        for n in range(len(boxes))
    }
    bodies = choose_bodies(survey.page, slots, bylines, {n: leaf.text for n, leaf in authors.items()}, survey.title)
    own = [number for number in sorted(bodies) if _owner(bodies[number].block, apart) in (boxes[number], None)]
    records = _alike([Record(boxes[n], bodies[n], authors.get(n), dates.get(n)) for n in own])
    for record in records:
        if record.author in survey.names.barred:
            record.author = None
        if (authors and not record.author) or (dates and _lacks_date(record)):
            _complete(survey, record, apart)
    records = [record for record in records if record.author or record.date]
    if len(dates) > W.nearly_all * len(boxes):  # then a box with no time and no id is an advert or a form
        records = [record for record in records if record.date or (record.box.id and record.body.size)]
    if len({each.date.block.start < each.body.block.end for each in records if each.date}) == len(records) > 1:
        records = []  # a pair of like posts would have their fields in like order
    group = Group(records, boxes)
    if records:
        group.teasers = max(_teasers(survey, slots, records), _bylines(survey, records))
        if group.is_list and len(boxes) >= L.fewest_rows:
            _note_teased(survey, boxes)
        group.score = _score(survey, group)
    return group


def _lacks_date(record: Record) -> bool:
    return record.date is None or record.date.score < W.least_date


def _owner(block: Block, boxes: Container[Block]) -> Block | None:
    return next((above for above in block.ancestors(L.box_levels) if above in boxes), None)


def _alike(records: list[Record]) -> list[Record]:
    """Without those whose body is reached through other classes than anyone else's: they only line up by chance."""
    spines = [
        [(block.tag, block.family) for block in record.body.block.ancestors(L.body_levels) if record.box.holds(block)]
        for record in records
    ]
    counts = Counter(step for spine in spines for step in set(spine))
    enough = max(2, int(len(records) * W.shared_class))
    usual = {step for step, count in counts.items() if step[1] and count > max(2, W.most * len(records))}
    kept = []
    for record, spine in zip(records, spines, strict=True):
        named = [counts[step] >= enough for step in spine if step[1]]
        is_shared = len(named) <= 1 or sum(named) * 2 >= len(named)
        if is_shared and not (usual and usual.isdisjoint(spine)):
            kept.append(record)
    return kept


def _complete(survey: Survey, record: Record, apart: Container[Block]) -> None:
    """Look for a name or a time that is not where the other posts have theirs."""
    box, body, reach = record.box, record.body.block, L.blocks_from_body

    def is_own(block: Block) -> bool:
        in_body = body.holds(block) and not any(child.holds(block) for child in record.body.beside)
        return not in_body and _owner(block, apart) in (box, None)

    dates = [
        date for date in survey.dates_in(box.start, box.end)[: L.most_dates] if date.score >= 0 and is_own(date.block)
    ]
    if dates and _lacks_date(record):
        record.date = max(dates, key=lambda date: date.score)
    if not record.author:
        blocks, score = survey.page.blocks, survey.names.score
        around = (
            blocks[max(box.start, body.start - reach) : body.start] + blocks[body.end : min(box.end, body.end + reach)]
        )
        names = [leaf for leaf in around if leaf.text and score(leaf) >= W.least_stray_name and is_own(leaf)]
        record.author = max(names, key=score, default=None)


def _teasers(survey: Survey, slots: list[Slot], records: list[Record]) -> float:
    boxes = slots[0].blocks
    authors = {record.author.link for record in records if record.author}
    bodies = {record.box: record.body.block for record in records}
    best = 0
    for slot in slots:
        if slot.tag == "a" and len(slot.blocks) * 2 > len(boxes):
            links = (
                link
                for number, link in slot.blocks.items()
                if (body := bodies.get(boxes[number])) and (link.start < body.end or body.direct_size < L.short_text)
            )
            targets = {survey.page.text(link): link.attr("href") for link in links if survey.is_headline(link, authors)}
            best = max(best, len(set(targets.values())))
    return best / len(boxes)


def _bylines(survey: Survey, records: list[Record]) -> float:
    """The share of boxes that are only the name and time under the headline of another page."""
    headlines = set()
    for before, record in zip([None, *records], records, strict=False):
        if record.body.size < L.short_text and record.box.size < L.longest_byline and not record.body.block.is_numbered:
            start = max(record.box.start - L.headline_to_byline, before.box.end if before else 0)
            headlines.update(survey.headlines_in(start, record.box.start)[-1:])
    return len(headlines) / len(records)


def _note_teased(survey: Survey, rows: list[Block]) -> None:
    for row in rows:
        is_other = row.size < L.largest_teaser and not (survey.heading and row.holds(survey.heading))
        if is_other and survey.headlines_in(row.start - L.headline_to_byline, row.end):
            survey.teased.update(survey.dates_in(row.start, row.end))


def best_score(boxes: list[Block]) -> float:
    """The most that these boxes could score as a group."""
    return sum(W.each_post + worth(box.unlinked_size) for box in boxes)


def _score(survey: Survey, group: Group) -> float:
    records = group.records
    score = sum(
        (W.each_post + worth(record.body.size))
        * (1 if record.author else W.unnamed)
        * (1 if record.date else W.undated)
        for record in records
    )
    if survey.is_aside(records[0].box):
        score *= W.aside
    if survey.heading and records[-1].box.end <= survey.heading.start:
        score *= W.above_title
    # Boxes that each hold many posts are lists of posts.
    counts = (len(survey.dates_in(record.body.block.start, record.body.block.end)) for record in records)
    crowded = sum(count > L.most_dates_in_body for count in counts) / len(records)
    return score * (1 - W.teasers * group.teasers) * (1 - W.crowded * crowded)
