"""The opening post, where its markup differs from that of the replies or it is the only post."""

from datetime import timedelta

from webie.auto.thread.groups import Record
from webie.auto.thread.single_post import best_single_post
from webie.auto.thread.survey import Survey
from webie.auto.weights import tables
from webie.page.roles import TEXT

W, L = tables("topic")


def find_topic(survey: Survey, first: Record) -> Record | None:
    """The post before the first of a group."""
    heading, model = survey.heading, first.body.block
    if (heading and heading.start >= first.box.start) or not _has_room(survey, first):
        return None
    found = best_single_post(
        survey, max(heading.start - L.blocks_above_title, 0) if heading else 0, first.box.start, model
    )
    if found is None or (heading and found[1].body.block.end <= heading.start):
        return None
    score, topic = found
    body = topic.body.block
    if body.classes and body.classes == model.classes and not topic.body.beside and topic.is_signed:
        return topic
    if not topic.date and not topic.author:
        is_near = heading and body.start - heading.end < L.blocks_below_title
        return topic if is_near and body.roles & TEXT and body.attr("itemprop") else None
    return topic if score >= W.needed and not _describes_thread(topic, first) else None


def find_only_post(survey: Survey, plainest: tuple[float, Record] | None) -> Record | None:
    if plainest is None or plainest[0] < W.needed_if_alone or not plainest[1].is_signed:
        return None
    return find_topic(survey, plainest[1]) or plainest[1]  # the better of two unlike posts may be the reply


def _has_room(survey: Survey, first: Record) -> bool:
    """A quick look, which spares most pages the search: a topic has words, and a time of its own or many words."""
    top = survey.heading.end if survey.heading else 0
    size = max((block.direct_size for block in survey.page.blocks[top : first.box.start]), default=0)
    if size < L.shortest or size >= L.many_words or not first.date:
        return size >= L.shortest
    dates = survey.dates_in(max(top - L.blocks_above_title, 0), first.box.start)
    return any(date.score > W.least_date and date.moment.time <= first.date.moment.time for date in dates)


def _describes_thread(topic: Record, first: Record) -> bool:
    """A line such as "Started by A on 3 May" is about the first post, and a notice near it is no post."""
    same_writer = bool(topic.author and first.author and topic.author.text == first.author.text)
    is_named, size = bool(topic.body.block.roles & TEXT), topic.body.size
    if not topic.date or not first.date:
        return (same_writer and bool(first.date)) or size < (L.undated_named if is_named else L.undated)
    ours, theirs = topic.date.moment, first.date.moment
    is_exact = {ours.precision, theirs.precision} <= {"minute", "second"} and not ours.relative
    gap, is_slight = theirs.time - ours.time, size < L.solid or not is_named
    if is_exact and (not gap or (same_writer and gap < timedelta(minutes=1) and ours.precision != theirs.precision)):
        return True
    if gap < -timedelta(days=0 if is_exact else 1):  # no reply is older than its topic
        return same_writer or is_slight or topic.body.block.holds(first.box)
    if not is_exact and gap < timedelta(days=1) and (same_writer or not topic.author):
        return is_slight
    has_own_writer = topic.author and not same_writer and not topic.body.beside
    return not is_named and size < (L.unnamed_by_other if has_own_writer else L.unnamed)
