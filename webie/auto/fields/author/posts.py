"""The authors of posts: which text in each record names its writer."""

import re
from itertools import islice
from statistics import fmean

from webie.auto.fields.date import DateCandidate
from webie.auto.records.align import Slot
from webie.auto.records.measures import is_profile_link
from webie.auto.weights import tables
from webie.auto.words import is_control, is_phrase, mentions, trimmed
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import HEADING, SIGNATURE, USER_FACT, WRITER

W, L = tables("post_author")
LIKELY = W.likely  # the score from which a text is taken for a name
_EMPHASIS = frozenset("b strong cite h2 h3 h4 h5 h6 dt".split())
_NOT_A_NAME = re.compile(r"[。，？！]|[?!,] |^\W*$|^https?:|(?:\S+ ){5}|\w[:：] ?\S")
_NICKNAME = re.compile(r" \(.*\)$")
_LEAD_IN = re.compile(r"(?i)^.{0,12}?(?:\bby |\bvon |\bpar |由 |[者人自][:：] ?)|^(?:#\d+|\d+[#楼樓F]) [-·|:]? ?")
_LEAD_OUT = re.compile(r" (?:on|at|am|le|»|says|said|wrote|[发發]表[于於]|说道?)$")


class Names:
    """Reads and scores the texts of one page as writers' names."""

    def __init__(self, page: PageBlocks, dates: list[DateCandidate], title: str | None, listed: set[Block]) -> None:
        """`listed` are the blocks of rows that only lead to other pages."""
        self.page, self.title = page, title
        self.dates = {leaf: date for date in dates for leaf in page.blocks[date.block.start : date.last.end]}
        self._scores: dict[Block, float] = {}
        pictured = [image.link.attr("href") for image in page.images if image.link and not image.link.size]
        self._avatar_links = {href for href in pictured if "#" not in href and "(" not in href}
        edits = (date for date in dates if date.label and is_phrase("edited", date.label))
        self.barred = listed | {leaf for date in edits for leaf in self._card_after(date)}

    def _card_after(self, edit: DateCandidate) -> list[Block]:
        """An edit may have a card of its own, like the writer's: its time, then the editor's portrait and name."""
        for card in edit.block.ancestors(L.card_levels):
            rest = self.page.blocks[edit.last.end : card.end] if card.size < L.largest_card else []
            if any(block.tag == "a" and block.size and is_profile_link(block) for block in rest):
                texts_before = sum(bool(leaf.text) for leaf in self.page.blocks[card.start : edit.block.start])
                return rest if self.dates.keys().isdisjoint(rest) and texts_before <= 1 else []
        return []

    def name(self, leaf: Block) -> str:
        """The name that a text would give; empty if it cannot be one."""
        text = leaf.text
        if date := self.dates.get(leaf):
            is_byline = date.shown and date.block is date.last and date.score > W.least_date
            text = text.partition(date.shown)[0] if is_byline else ""
        elif link := leaf.link:
            if link.size < L.longest and all(block.tag in ("", "a", "font", "img") for block in self.page.within(link)):
                text = " ".join(link.node.text.split())  # each letter may have a colour of its own
            return text.rstrip(" ·•:：") if len(text) <= L.longest and not is_control(text) else ""
        if len(text) > 2 * L.longest or is_control(text):
            return ""
        text = _NICKNAME.sub("", _LEAD_IN.sub("", text.strip()))
        text = _unwrapped(_LEAD_OUT.sub("", text.rstrip(" :：,|-·")))
        return text if len(text) <= L.longest and not is_control(text) and not _NOT_A_NAME.search(text) else ""

    def score(self, leaf: Block) -> float:
        if (score := self._scores.get(leaf)) is None:
            may_be = leaf.size < L.largest_text and len(leaf.line) <= L.most_texts and leaf not in self.barred
            name = self.name(leaf) if may_be else ""
            score = self._scores[leaf] = self._by_markup(leaf) + self._by_words(leaf, name) if name else W.no_name
        return score

    def _by_markup(self, leaf: Block) -> float:
        link = leaf.link if leaf.link and leaf.link.tag == "a" else None
        near = list(leaf.ancestors(L.class_levels))[1:]
        is_fact = next(
            (
                block.roles & (USER_FACT | WRITER) == USER_FACT
                for block in near[:2]
                if block.roles & (USER_FACT | WRITER)
            ),
            False,
        )
        distance = None if is_fact else next((at for at, block in enumerate(near) if block.roles & WRITER), None)
        return W.score(
            is_link=link is not None,
            links_to_profile=is_profile_link(link),
            shares_link_with_avatar=link is not None and link.attr("href") in self._avatar_links,
            is_user_fact=is_fact,
            has_author_class=distance is not None,
            levels_to_author_class=distance or 0,
            is_quoted=any(
                (block.tag == "blockquote" and not block.id) or block.roles & SIGNATURE for block in near[:-1]
            ),
            is_emphasised=any(block.tag in _EMPHASIS for block in near[:-1]),
        )

    def _by_words(self, leaf: Block, name: str) -> float:
        line, title = leaf.line, self.title
        place = line.index(leaf)
        before = line[place - 1].text if place else ""
        after = line[place + 1].text if place + 1 < len(line) else ""
        label = f"{before[-L.longest_label :]} {leaf.text.partition(name)[0]}"
        is_labelled = mentions("before_author", label) and sum(each.unlinked_size for each in line) <= L.longest_byline
        is_editor = bool(is_labelled and mentions("other_time", label))
        in_title = title is not None and leaf.within(HEADING) and any(title in other.text for other in line)
        is_subject = (
            title is not None
            and len(name) > L.longest_initial + 1
            and (title in name or name[len("Re: ") :] == title[: L.longest - len("Re: ")])
        )
        beside_date = not self.dates.keys().isdisjoint(line)
        return W.score(
            follows_label=bool(is_labelled) and not is_editor,
            is_editor=is_editor,
            precedes_verb=bool(mentions("after_author", leaf.text.partition(name)[2] or after)),
            is_guest=bool(is_phrase("anonymous", name)),
            is_rank_or_number=bool(is_phrase("rank", name)) or name.replace(",", "").rstrip(".").isdigit(),
            is_mention="@" in (name[0], before[-1:]),
            is_label=not leaf.link and leaf.text[-1] in ":：",
            is_in_text=(len(before) > L.longest and not line[place - 1].link)
            or is_subject
            or (in_title and name[0] in "[【"),
            precedes_rank=not leaf.link and self._precedes_rank(leaf),
            beside_date=beside_date,
            opens_date_line=beside_date and not place and not leaf.link,
        )

    def _precedes_rank(self, leaf: Block) -> bool:
        after = next((block for block in self.page.blocks[leaf.end : leaf.end + L.rank_blocks] if block.text), None)
        return after is not None and after.size < L.longest_label and bool(is_phrase("rank", after.text))


def _unwrapped(text: str) -> str:
    """Without separators around it, but with the bracket that closes a part of the name."""
    name = trimmed(text)
    return f"{name})" if "(" in name and f"{name})" in text else name


def choose_authors(names: Names, slots: list[Slot]) -> dict[int, Block]:
    """The text that names the writer, for each box that has one."""
    boxes = slots[0].blocks
    texts = [slot for slot in slots if not slot.tag and len(slot.blocks) >= W.least_filled * len(boxes)]
    texts.sort(key=lambda slot: fmean([block.start - boxes[number].start for number, block in slot.blocks.items()]))
    scored = [(score, slot) for slot in texts if (score := _slot_score(names, slot, len(boxes))) > -1]
    ranked = {slot: score + W.comes_first / place for place, (score, slot) in enumerate(scored, 1)}
    best = max(ranked, key=ranked.__getitem__, default=None)
    if best is None or ranked[best] < LIKELY:
        return {}
    authors = {
        number: leaf
        for number, leaf in best.blocks.items()
        if names.name(leaf) or (leaf.link and leaf.size < L.longest_label)
    }
    return authors | {
        number: leaf for number in boxes.keys() - authors.keys() if (leaf := _stand_in(names, best, number))
    }


def _slot_score(names: Names, slot: Slot, count: int) -> float:
    sample = list(islice(slot.blocks.values(), L.sample))
    if max(map(names.score, sample[: L.first_look])) < 0:
        return W.no_name
    texts = len({names.name(leaf) if leaf in names.dates else leaf.text for leaf in sample})
    addresses = len({leaf.link.attr("href") for leaf in sample if leaf.link})
    return fmean([max(names.score(leaf), W.least_counted) for leaf in sample]) + W.score(
        is_always_the_same=texts == 1 < len(sample),
        is_button=texts == 1 < addresses,
        varies=texts > 1,
        variety=min(texts / len(sample), W.full_variety) if texts > 1 else 0,
        addresses_vary_more=texts > 1 and addresses > W.addresses_per_name * texts,
        share_missing=1 - len(slot.blocks) / count,
    )


def _stand_in(names: Names, usual: Slot, number: int) -> Block | None:
    """A guest's name has no link, or stands a level or two above where members have theirs."""
    slot, level = usual.parent, 0
    while slot and level < L.stand_in_levels:
        if block := slot.blocks.get(number):
            leaves = [leaf for leaf in names.page.within(block)[: L.stand_in_blocks] if leaf.text and names.name(leaf)]
            best = max(leaves, key=names.score, default=None)
            if best and names.score(best) >= LIKELY:
                return best
            is_small = level < L.near_levels and slot.parent and block.size < L.longest_byline
            if leaves and is_small and names.score(leaves[0]) >= 0:
                return leaves[0]
        slot, level = slot.parent, level + 1
    return None
