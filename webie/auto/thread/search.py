"""The search for a page's posts: the best group of like boxes, and the comments that nest in them."""

from bisect import bisect_right
from functools import cached_property
from itertools import permutations, takewhile
from statistics import fmean

from webie.auto.records.find import guess_records
from webie.auto.records.measures import is_profile_link
from webie.auto.thread.groups import Group, Record, best_score, read_group
from webie.auto.thread.single_post import best_single_post, find_only_reply
from webie.auto.thread.survey import Survey
from webie.auto.weights import tables
from webie.page.blocks import Block
from webie.page.roles import COMMENT, INSERTED, QUOTE, SIGNATURE, WRITER

W, L = tables("search")


class Search:
    """Looks for repeated posts from a block of the page on."""

    def __init__(self, survey: Survey, start: int = 0) -> None:
        self.survey, self.start = survey, start

    @cached_property
    def plainest(self) -> tuple[float, Record] | None:
        """The best post that can be made without looking for repeats, and its score."""
        return best_single_post(self.survey, self.start, len(self.survey.page.blocks))

    def groups(self) -> list[Group]:
        """Outermost first. Empty if nothing repeats as posts do."""
        guesses = self._guesses([date.block for date in self.survey.dates if date.score > W.least_date])
        best = self._best(guesses) or self._best(self._guesses(list(filter(_is_mark_of_post, self.survey.page.blocks))))
        return (self._split(best, guesses) or self._with_nested(best, guesses)) if best else []

    def _guesses(self, anchors: list[Block]) -> list[list[Block]]:
        guesses = ([box for box in boxes if box.start >= self.start] for boxes in guess_records(anchors))
        return [boxes for boxes in guesses if len(boxes) > 1]

    def _best(self, guesses: list[list[Block]]) -> Group | None:
        best = None
        for boxes in guesses[: L.most_guesses]:
            tighter = best is not None and len(boxes) == len(best.records) < len(best.boxes)
            if best and not tighter and best.score >= W.usual_share_of_best * best_score(boxes):
                continue
            group = read_group(self.survey, boxes)
            better = best is None or _merit(group) > (1 if tighter else W.margin) * _merit(best)
            if better and len(group.records) > 1 and self._is_sound(group):
                best = group
        return best

    def _is_sound(self, group: Group) -> bool:
        survey, records = self.survey, group.records
        is_named = fmean(bool(record.author) for record in records) > W.half
        dated = fmean(bool(record.date) for record in records)
        size, is_aside = fmean(record.body.size for record in records), survey.is_aside(records[0].box)
        if (
            group.is_list
            or not (is_named or (size > L.unnamed_text and dated == 1))
            or fmean(bool(record.body.size) for record in records) < W.least_with_text
            or (not dated and any(not survey.names.barred.isdisjoint(survey.page.within(each.box)) for each in records))
            or (dated < W.half and size < L.undated_text)
        ):
            return False
        is_numbered = dated == 1 and all(each.body.block.id[-L.id_digits :].isdecimal() for each in records)
        is_sure = len(records) >= L.plenty or self.start or is_numbered
        is_plain = is_named and dated > W.half and is_sure and group.has_members
        return bool(is_plain and not is_aside) or self._agrees_with_plainest(group)

    def _agrees_with_plainest(self, group: Group) -> bool:
        """A few boxes may be alike by chance. They must then hold the page's plainest post, or follow it as replies."""
        score, single = self.plainest or (0, None)
        if single is None or score < W.plain_post or not single.date:
            return True
        body, records, first = single.body.block, group.records, group.records[0].box
        for record in records:
            if record.body.block.holds(body) or body.holds(record.body.block):
                return record.body.size * 2 >= single.body.size and bool(record.author or not single.author)
        if group.is_full:
            return first.start > body.start or group.score > W.needed_above_post
        is_signed = fmean(record.is_signed and bool(record.author) for record in records) > W.nearly_all
        follows = first.start > body.start and not single.box.holds(first)
        return follows and is_signed and group.score > W.needed_per_reply * len(records)

    def _split(self, best: Group, guesses: list[list[Block]]) -> list[Group]:
        """Replies and the comments on them may pass for one group, in which some lose their names."""
        named = sum(bool(record.author) for record in best.records)
        for outer, inner in permutations(guesses[: L.most_guesses], 2) if 0 < named < len(best.boxes) else ():
            if len(outer) + len(inner) == len(best.boxes) and _enclosed(inner, outer):
                groups = [read_group(self.survey, outer, inner), read_group(self.survey, inner)]
                if sum(bool(record.author) for group in groups for record in group.records) > named:
                    return groups
        return []

    def _with_nested(self, best: Group, guesses: list[list[Block]]) -> list[Group]:
        """Comments on a reply often have markup of their own."""
        survey = self.survey
        for boxes in guesses[: L.most_nested_guesses]:
            if _enclosed(best.boxes, boxes):
                if best.is_full and self._have_own_dates(boxes, best):
                    outer = read_group(survey, boxes, best.boxes)
                    if len(outer.records) > 1 and outer.is_full:
                        return [outer, best]
            elif _enclosed(boxes, best.boxes) and self._stand_clear(boxes, best):
                inner = read_group(survey, boxes)
                if inner.records and inner.is_full:
                    return [read_group(survey, best.boxes, boxes), inner]
        only = self._only_nested(best)
        return [read_group(survey, best.boxes, [only.box]), Group([only], [only.box])] if only else [best]

    def _have_own_dates(self, boxes: list[Block], inner: Group) -> bool:
        taken = {record.date for record in inner.records}
        return any(not taken.issuperset(self.survey.dates_in(box.start, box.end)[:1]) for box in boxes)

    def _only_nested(self, group: Group) -> Record | None:
        """A single comment on a reply, which shows as a time below a post's text that nothing accounts for."""
        hosts = [
            record
            for record in group.records
            if any(
                date is not record.date and date.score >= 0
                for date in self.survey.dates_in(record.body.block.end, record.box.end)
            )
        ]
        if len(hosts) != 1 or any(map(hosts[0].box.holds, set(group.boxes) - {hosts[0].box})):
            return None
        host = hosts[0]
        reply = find_only_reply(
            self.survey, max(host.body.block.end, host.date.last.end if host.date else 0), host.box.end
        )
        if reply is None or not reply.body.size or not reply.author:
            return None
        # A moderator's note has a name and a time too, but neither a link to the writer nor a comment's class.
        around = takewhile(lambda block: block is not host.box, reply.box.ancestors())
        if not (reply.author.link or any(block.roles & COMMENT for block in around)):
            return None
        is_tight = reply.box.size <= 2 * reply.body.size + L.byline_of_nested
        return reply if is_tight and not reply.box.within(SIGNATURE | INSERTED) else None

    def _stand_clear(self, boxes: list[Block], group: Group) -> bool:
        """Whether boxes inside posts are neither their bylines nor quotes."""
        taken = {record.date for record in group.records}
        starts = [record.box.start for record in group.records]
        return all(
            taken.isdisjoint(self.survey.dates_in(box.start, box.end))
            and not box.within(QUOTE)
            and box.start >= group.records[bisect_right(starts, box.start) - 1].body.block.end
            for box in boxes
        )


def _is_mark_of_post(block: Block) -> bool:
    """What repeats with each post where no time does: a name, or a numbered id."""
    return bool(
        block.roles & WRITER
        or (block.tag == "a" and block.size and is_profile_link(block))
        or block.id[-2:].isdecimal()
    )


def _merit(group: Group) -> float:
    """Boxes that gave no post may be comments in markup of their own, which a tighter group leaves to be found."""
    return float(group.score * (len(group.records) / len(group.boxes)) ** W.tightness)


def _enclosed(inner: list[Block], outer: list[Block]) -> bool:
    starts = [box.start for box in outer]
    return all((at := bisect_right(starts, box.start - 1)) and outer[at - 1].holds(box) for box in inner)
