"""Finds the posts of a page: the best group of like boxes, what nests in it, and a topic that stands apart."""

import re
from bisect import bisect_right
from collections.abc import Collection
from datetime import datetime, tzinfo

from webie.auto.thread.authors import Names
from webie.auto.thread.groups import Group, Record, Survey, has_headline, read_group
from webie.auto.thread.heading import find_title
from webie.auto.thread.outline import is_profile, weigh
from webie.auto.thread.records import guesses_by_time, guesses_without_time, promise
from webie.auto.thread.single_post import lone_posts, read_lone
from webie.auto.thread.stamps import Stamp, discounts_for, find_stamps
from webie.page import Html, Node
from webie.page.blocks import Block, PageBlocks, blocks_of, read_blocks
from webie.page.roles import (
    ANSWER,
    COMMENT,
    INSERTED,
    QUOTE,
    SIGNATURE,
    TEXT,
    WRITER,
)

_COUNTS = re.compile(r"\d[\d,]*(?: / [\d,]+)?")
_MOST_GUESSES = 9
_LONE_POST = 4.0  # the score from which a lone box is taken for a post
_LONE_REPLY = 6.0
_PLAIN_POST = 6.0


def survey_page(html: Html, now: datetime, zone: tzinfo, left_out: Collection[Node] = ()) -> Survey:
    page = read_blocks(html.body, left_out) if left_out else blocks_of(html)
    root = html.root.root
    stamps = find_stamps(page, now, zone, root.attr("lang") if root else None)
    weigh(page, discounts_for(page, stamps))
    title, heading = find_title(page, html.title)
    stamps = [
        stamp for stamp in stamps if not (title and stamp.shown and stamp.shown in title and title in stamp.block.text)
    ]
    listed = _counted_rows(page, stamps)
    stamps = [stamp for stamp in stamps if stamp.block not in listed]
    return Survey(page, stamps, Names(page, stamps, title, listed), title, heading)


def _counted_rows(page: PageBlocks, stamps: list[Stamp]) -> set[Block]:
    """The parts of dated table rows that have cells of bare numbers, as a list of boards, threads or members has."""
    dated = {next((block for block in stamp.block.ancestors(7) if block.tag == "tr"), None) for stamp in stamps}
    rows = [row for row in dated if row and _numbers_in(page, row) > 1]
    return {block for row in rows for block in page.within(row)} if len(rows) > 2 else set()


def _numbers_in(page: PageBlocks, row: Block) -> int:
    cells = [page.text(cell) for cell in row.children if 0 < cell.size < 20]
    return sum(cell.count("/") + 1 for cell in cells if _COUNTS.fullmatch(cell))


def find_groups(survey: Survey, start: int = 0) -> list[Group]:
    """The page's repeated posts from a place on, outermost first. Empty if nothing repeats as posts do."""
    guesses = _from(guesses_by_time(survey.stamps), start)
    best = _best(survey, guesses, start) or _best(survey, _from(guesses_without_time(survey.page), start), start)
    return _with_nested(survey, best, guesses) if best else []


def _from(guesses: list[list[Block]], start: int) -> list[list[Block]]:
    return [later for boxes in guesses if len(later := [box for box in boxes if box.start >= start]) > 1]


def _best(survey: Survey, guesses: list[list[Block]], start: int) -> Group | None:
    best = None
    for boxes in guesses[:_MOST_GUESSES]:
        # A list of dated lines that someone wrote in a post may outnumber the posts.
        around = best is not None and not _has_members(best) and _may_hold(survey, boxes, best)
        tighter = best is not None and len(boxes) == len(best.records) < len(best.boxes)
        if best and not (around or tighter) and best.score >= 0.85 * (promise(boxes) + 2 * len(boxes)):
            continue
        group = read_group(survey, boxes)
        better = best is None or _merit(group) > 1.03 * _merit(best) or (around and _is_written_in(best, group))
        if better and len(group.records) > 1 and _is_sound(survey, group, start):
            best = group
    return best


def _merit(group: Group) -> float:
    """Boxes that gave no post may be comments in markup of their own, which a tighter group leaves to be found."""
    return float(group.score * (len(group.records) / len(group.boxes)) ** 0.25)


def _may_hold(survey: Survey, boxes: list[Block], inner: Group) -> bool:
    """Whether boxes lie around a group, and have times of their own."""
    taken = {record.stamp for record in inner.records}
    dated = sum(not taken.issuperset(survey.stamps_in(box.start, box.end)[:1]) for box in boxes)
    return dated > 0.6 * len(boxes) and _enclosed(inner.boxes, boxes)


def _has_members(group: Group) -> bool:
    """Whether the markup sets the writers' names apart, by a link or a class."""
    names = [record.author for record in group.records[:10] if record.author]
    return any(name.link or name.within(WRITER, 3) for name in names)


def _is_written_in(inner: Group, outer: Group) -> bool:
    bodies = [record.body.block for record in outer.records if not record.body.beside]
    return is_full(outer) and _enclosed(inner.boxes, bodies)


def _is_sound(survey: Survey, group: Group, start: int) -> bool:
    records = group.records
    named = sum(bool(record.author) for record in records) / len(records)
    timed = sum(bool(record.stamp) for record in records) / len(records)
    worded = sum(record.body.weight for record in records) / len(records)
    if group.teasers >= 0.6 or group.score < 0.8 * len(records) or not (named > 0.5 or (worded > 40 and timed == 1)):
        return False
    if sum(bool(record.body.weight) for record in records) < 0.3 * len(records):
        return False
    if all(record.body.block is record.box and record.body.weight < 4 for record in records):  # bare bylines
        return False
    if not timed and any(not survey.names.barred.isdisjoint(survey.page.within(r.box)) for r in records[:10]):
        return False  # the tables around listed rows
    if len(records) < 4 and all(record.stamp in survey.teased for record in records):  # boxes of teasers
        return False
    if (timed < 0.5 and worded < 12) or (timed <= 0.5 and survey.is_aside(records[0].box)):
        return False
    numbered = named == timed == 1 and all(record.body.block.id[-3:].isdecimal() for record in records)
    plenty = len(records) > 3 or bool(start) or numbered
    if named > 0.5 and timed > 0.5 and plenty and _has_members(group) and not survey.is_aside(records[0].box):
        return True
    return _agrees_with_lone(survey, group, start)


def _agrees_with_lone(survey: Survey, group: Group, start: int) -> bool:
    """A few boxes may be alike by chance. They must then hold the page's plainest post, or follow it as replies."""
    if start not in survey.plainest:
        survey.plainest[start] = read_lone(survey, start, len(survey.page.blocks))
    score, lone = survey.plainest[start] or (0, None)
    if lone is None or score < _PLAIN_POST or not lone.stamp:
        return True
    body, records = lone.body.block, group.records
    for record in records:
        if record.body.block.holds(body) or body.holds(record.body.block):
            return record.body.weight * 2 >= lone.body.weight and bool(record.author or not lone.author)
    if any(record.box.holds(body) for record in records):
        outweighed = all(3 * record.body.weight < lone.body.weight for record in records)
        return is_full(group) and group.score > 12 and not (outweighed and body.roles & TEXT)
    if survey.is_aside(records[0].box) and not survey.is_aside(body):
        return False
    if is_full(group):
        return records[0].box.start > body.start or group.score > 20
    signed = sum(_is_signed(record) and bool(record.author) for record in records) / len(records)
    follows = records[0].box.start > body.start and not lone.box.holds(records[0].box)
    return follows and signed > 0.8 and group.score > 4 * len(records)


def _enclosed(inner: list[Block], outer: list[Block]) -> bool:
    starts = [box.start for box in outer]
    return all((at := bisect_right(starts, box.start - 1)) and outer[at - 1].holds(box) for box in inner)


def _with_nested(survey: Survey, best: Group, guesses: list[list[Block]]) -> list[Group]:
    """Comments on a reply often have markup of their own."""
    taken = {record.stamp for record in best.records}
    for boxes in guesses[: 3 * _MOST_GUESSES]:
        if _enclosed(best.boxes, boxes):
            if all(taken.issuperset(survey.stamps_in(box.start, box.end)[:1]) for box in boxes):
                continue
            outer = read_group(survey, boxes, best.boxes)
            if len(outer.records) > 1 and is_full(outer) and is_full(best):
                return [outer, best]
        elif _enclosed(boxes, best.boxes) and _stand_clear(survey, boxes, best):
            inner = read_group(survey, boxes)
            if inner.records and is_full(inner):
                return [read_group(survey, best.boxes, boxes), inner]
    only = _only_nested(survey, best)
    return [read_group(survey, best.boxes, only.boxes), only] if only else [best]


def _only_nested(survey: Survey, group: Group) -> Group | None:
    """A single comment on one of the replies, which shows as a time below a post's text that nothing accounts for."""
    spare = [
        record
        for record in group.records
        if any(s is not record.stamp and s.score >= 0 for s in survey.stamps_in(record.body.block.end, record.box.end))
    ]
    if len(spare) != 1 or any(map(spare[0].box.holds, set(group.boxes) - {spare[0].box})):
        return None
    host = spare[0]
    start = max(host.body.block.end, host.stamp.last.end if host.stamp else 0)
    reply = find_only_reply(survey, start, host.box.end)
    if reply is None or not reply.body.weight or not (reply.author and reply.author.link):
        return None
    if reply.box.size > 2 * reply.body.weight + 150 or reply.box.within(SIGNATURE, 3) or reply.box.within(INSERTED, 3):
        return None
    return Group([reply], boxes=[reply.box])


def _stand_clear(survey: Survey, boxes: list[Block], group: Group) -> bool:
    """Whether boxes inside posts are neither their headings nor quotes."""
    taken = {record.stamp for record in group.records}
    starts = [record.box.start for record in group.records]
    for box in boxes:
        stamps = survey.stamps_in(box.start, box.end)
        host = group.records[bisect_right(starts, box.start) - 1]
        if not taken.isdisjoint(stamps) or box.within(QUOTE, 3) or box.start < host.body.block.end:
            return False
    return True


def is_full(group: Group) -> bool:
    whole = sum(bool(record.author and record.stamp and record.body.weight) for record in group.records)
    return whole > 0.6 * len(group.boxes) and group.teasers < 0.5


def find_topic(survey: Survey, first: Record) -> Record | None:
    """The post before the first of a group, where it has markup of its own."""
    heading = survey.heading
    if heading and heading.start >= first.box.start:
        return None
    if not _has_room_for_topic(survey, first):
        return None
    start = max(heading.start - 150, 0) if heading else 0
    found = read_lone(survey, start, first.box.start, first.body.block)
    if found is None:
        return None
    score, topic = found
    body = topic.body.block
    if heading and body.end <= heading.start:
        return None
    if body.classes and body.classes == first.body.block.classes and not topic.body.beside and _is_signed(topic):
        return topic
    if not topic.stamp and not topic.author:
        return (
            topic
            if heading and body.roles & TEXT and body.attr("itemprop") and body.start - heading.end < 100
            else None
        )
    return topic if score >= _LONE_POST + 1 and not _describes_thread(topic, first) else None


def _has_room_for_topic(survey: Survey, first: Record) -> bool:
    """A quick look, which spares most pages the search: a topic has words, and a time of its own or many words."""
    top = survey.heading.end if survey.heading else 0
    words = max((block.direct_size for block in survey.page.blocks[top : first.box.start]), default=0)
    if words < 3 or words >= 40 or not first.stamp:
        return words >= 3
    stamps = survey.stamps_in(max(top - 150, 0), first.box.start)
    return any(stamp.score > -2 and stamp.moment.time <= first.stamp.moment.time for stamp in stamps)


def _describes_thread(topic: Record, first: Record) -> bool:
    """A line such as "Started by A on 3 May" is about the first post, and a notice near it is no post."""
    same_writer = bool(topic.author and first.author and topic.author.text == first.author.text)
    named, weight = topic.body.block.roles & TEXT, topic.body.weight
    if not topic.stamp or not first.stamp:
        return (same_writer and bool(first.stamp)) or weight < (20 if named else 120)
    ours, theirs = topic.stamp.moment, first.stamp.moment
    exact = ours.precision in ("minute", "second") and theirs.precision in ("minute", "second") and not ours.relative
    gap = (theirs.time - ours.time).total_seconds()
    if exact and (gap == 0 or (same_writer and gap < 60 and ours.precision != theirs.precision)):
        return True
    if gap < -86400 or (gap < 0 and exact):  # no reply is older than its topic
        return same_writer or weight < 200 or not named or topic.body.block.holds(first.box)
    if not exact and abs(gap) < 86400 and (same_writer or not topic.author):
        return weight < 200 or not named
    return not named and weight < (12 if topic.author and not same_writer and not topic.body.beside else 80)


def repeats_heading(above: Record, post: Record) -> bool:
    if not (above.author and above.stamp and post.author and post.stamp) or above.stamp.moment.precision == "day":
        return False
    same = above.author.text == post.author.text and above.stamp.moment.time == post.stamp.moment.time
    return same and not above.stamp.moment.relative and above.body.weight < 200


def find_only_post(survey: Survey) -> Record | None:
    found = survey.plainest.get(0) or read_lone(survey, 0, len(survey.page.blocks))
    if found is None or found[0] < _LONE_POST or not _is_signed(found[1]):
        return None
    # The better of two unlike posts may be the reply.
    return find_topic(survey, found[1]) or found[1]


def _is_signed(record: Record) -> bool:
    return bool(record.stamp or (record.author and record.author.link and is_profile(record.author.link)))


def find_only_reply(survey: Survey, start: int, end: int | None = None, *, marked: bool = False) -> Record | None:
    """`marked` asks for a number or a comment's class too, since an article's foot also has a name and a time."""
    found = lone_posts(survey, start, end or len(survey.page.blocks))
    for score, reply in sorted(found, key=lambda pair: -pair[0]):
        if not reply.author or not reply.stamp or reply.box.start < start or has_headline(survey, reply):
            continue
        is_marked = reply.box.is_numbered or reply.box.within(COMMENT | ANSWER, 4)
        if marked and not is_marked:
            continue
        is_member = bool(reply.author.link and is_profile(reply.author.link))
        if score >= (_LONE_POST - 0.5 if is_marked or is_member else _LONE_REPLY) and not survey.is_aside(reply.box):
            return reply
    return None
