"""Which text of a post names its writer."""

import re
from itertools import islice
from statistics import fmean

from webie.auto.thread.outline import SHORT, is_profile
from webie.auto.thread.slots import Slot
from webie.auto.thread.stamps import Stamp
from webie.auto.thread_words import LABELS, PHRASES, is_control, trimmed
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import (
    ICON,
    SIGNATURE,
    USER_FACT,
    WRITER,
)

LIKELY = 2.0  # the score from which a text is taken for a name
_EMPHASIS = frozenset("b strong cite h2 h3 h4 h5 h6 dt".split())
_PROSE = re.compile(r"[。，？！]|[?!,] |^\W*$|^https?:|(?:\S+ ){5}|\w[:：] ?\S")
_NICKNAME = re.compile(r" \(.*\)$")
_LEAD_IN = re.compile(
    r"^.{0,12}?(?:\bby |\bvon |\bpar |由 |[者人自][:：] ?)|^(?:#\d+|\d+[#楼樓F]) [-·|:]? ?", re.IGNORECASE
)
_LEAD_OUT = re.compile(r" (?:on|at|am|le|»|says|said|wrote|[发發]表[于於]|说道?)$")


class Names:
    """Reads and scores the texts of one page as writers' names."""

    def __init__(self, page: PageBlocks, stamps: list[Stamp], title: str | None, listed: set[Block]) -> None:
        """`listed` are the parts of rows that only lead to other pages."""
        self.page = page
        self.title = title
        self.stamps = {leaf: stamp for stamp in stamps for leaf in page.blocks[stamp.block.start : stamp.last.end]}
        self.scores: dict[Block, float] = {}
        pictured = [block.link for block in page.blocks if block.tag == "img" and block.link and not block.link.size]
        self.avatar_links = {href for link in pictured if "#" not in (href := link.attr("href")) and "(" not in href}
        self.portraits = {block.attr("alt") for block in page.blocks if block.tag == "img" and _is_portrait(block)}
        self.barred = listed | {leaf for stamp in stamps if stamp.is_edit for leaf in self._card_after(stamp)}

    def _card_after(self, edit: Stamp) -> list[Block]:
        """An edit may have a card of its own, like the writer's: its time, then the editor's portrait and name."""
        for card in edit.block.ancestors(7):
            rest = self.page.blocks[edit.last.end : card.end] if card.size < 8 * SHORT else []
            if any(block.tag == "a" and block.size and is_profile(block) for block in rest):
                before = self.page.blocks[card.start : edit.block.start]
                alone = not any(leaf in self.stamps for leaf in rest) and sum(bool(leaf.text) for leaf in before) < 2
                return rest if alone else []
        return []

    def name(self, leaf: Block) -> str:
        """The name that a text would give; empty if it cannot be one."""
        text = leaf.text
        if stamp := self.stamps.get(leaf):
            text = (
                text.partition(stamp.shown)[0] if stamp.shown and stamp.block is stamp.last and stamp.score > -2 else ""
            )
        elif leaf.link:
            whole = "".join(leaf.link.node.text.split())
            if len(whole) < 20 and all(block.tag in ("", "a", "font", "img") for block in self.page.within(leaf.link)):
                text = " ".join(leaf.link.node.text.split())
            return text.rstrip(" ·•:：") if len(text) <= SHORT and not is_control(text) else ""
        if len(text) > 2 * SHORT or is_control(text):
            return ""
        text = _NICKNAME.sub("", _LEAD_IN.sub("", text.strip()))
        text = _unwrapped(_LEAD_OUT.sub("", text.rstrip(" :：,|-·")))
        return text if len(text) <= SHORT and not is_control(text) and not _PROSE.search(text) else ""

    def score(self, leaf: Block) -> float:
        if (score := self.scores.get(leaf)) is None:
            name = self.name(leaf) if leaf.size < 200 and leaf not in self.barred else ""
            score = self.scores[leaf] = self._by_markup(leaf) + self._by_words(leaf, name) if name else -9.0
        return score

    def _by_markup(self, leaf: Block) -> float:
        score = 0.0
        if (link := leaf.link) and link.tag == "a":
            score += 0.7 + 2.3 * is_profile(link) + 1.5 * (link.attr("href") in self.avatar_links)
        near = list(leaf.ancestors(5))[1:]
        for distance, block in enumerate(near):
            if block.roles & USER_FACT and distance < 2 and not block.roles & WRITER:
                score -= 2
                break
            if block.roles & WRITER:
                score += 2.5 - 0.5 * distance
                break
        if any((block.tag == "blockquote" and not block.id) or block.roles & SIGNATURE for block in near[:3]):
            score -= 3
        if len(leaf.text) < 3 and near[0].roles & ICON:  # an initial in place of a portrait
            score -= 4
        return score + 0.6 * any(block.tag in _EMPHASIS for block in near[:3])

    def _by_words(self, leaf: Block, name: str) -> float:
        line = leaf.line
        if len(line) > 30:
            return -4
        place = line.index(leaf)
        before = line[place - 1].text if place else ""
        after = line[place + 1].text if place + 1 < len(line) else ""
        score = 0.0
        in_prose = sum(other.unlinked_size for other in line) > 120
        if not in_prose and PHRASES["before_author"].search(label := f"{before[-24:]} {leaf.text.partition(name)[0]}"):
            score += -3 if PHRASES["other_time"].search(label) else 2
        if PHRASES["after_author"].search(leaf.text.partition(name)[2] or after):
            score += 1.5
        if LABELS["anonymous"].fullmatch(name) or (name in self.portraits and not leaf.link):
            score += 2.5
        if (
            LABELS["rank"].fullmatch(name)
            or name.replace(",", "").rstrip(".").isdigit()
            or name[0] == "@"
            or before[-1:] == "@"
        ):
            score -= 3
        if not leaf.link and leaf.text[-1] in ":：":
            score -= 1
        if (len(before) > SHORT and not line[place - 1].link) or (
            self.title and len(name) > 3 and (self.title in name or name[4:] == self.title[:36])
        ):
            score -= 4
        if not leaf.link and self._precedes_rank(leaf):
            score += 1.2
        beside_time = not self.stamps.keys().isdisjoint(line)
        return score + beside_time * (0.5 if place or leaf.link else 1.3)

    def _precedes_rank(self, leaf: Block) -> bool:
        after = next((block for block in self.page.blocks[leaf.end : leaf.end + 4] if block.text), None)
        return after is not None and after.size < 24 and bool(LABELS["rank"].fullmatch(after.text))


def _is_portrait(image: Block) -> bool:
    return "avatar" in f"{image.attr('class')} {image.attr('src')}"


def _unwrapped(text: str) -> str:
    """Without separators around it, but with the bracket that closes a part of the name."""
    name = trimmed(text)
    if name.count(")") > name.count("(") and f"({name}" in text:
        return f"({name}"
    return f"{name})" if "(" in name and f"{name})" in text else name


def choose_authors(names: Names, slots: list[Slot]) -> dict[int, Block]:
    """The text that names the writer, for each box that has one."""
    count = len(slots[0].blocks)
    texts = [slot for slot in slots if not slot.tag and len(slot.blocks) * 3 >= count]
    texts.sort(key=lambda slot: fmean([block.start - slots[0].blocks[n].start for n, block in slot.blocks.items()]))
    ranked = [(_slot_score(names, slot, count), slot) for slot in texts]
    ranked = [(score, slot) for score, slot in ranked if score > -1]
    ranked = [(score + 1.2 / (1 + place), slot) for place, (score, slot) in enumerate(ranked)]
    ranked.sort(key=lambda pair: -pair[0])
    if not ranked or ranked[0][0] < LIKELY:
        return {}
    best = ranked[0][1]
    authors = {
        number: leaf for number, leaf in best.blocks.items() if names.name(leaf) or (leaf.link and leaf.size < 24)
    }
    for number in slots[0].blocks.keys() - authors.keys():
        if leaf := _stand_in(names, best, number):
            authors[number] = leaf
    return authors


def _slot_score(names: Names, slot: Slot, count: int) -> float:
    sample = list(islice(slot.blocks.values(), 8))
    if max(map(names.score, sample[:3])) < 0:
        return -9
    score = fmean([max(names.score(leaf), -2) for leaf in sample])
    texts = {names.name(leaf) if leaf in names.stamps else leaf.text for leaf in sample}
    if len(sample) > 1:
        addresses = {leaf.link.attr("href") for leaf in sample if leaf.link}
        if len(texts) == 1:
            score -= 4 if len(addresses) > 1 else 0.5
        else:
            score += 0.3 + min(len(texts) / len(sample), 0.7) - 1.5 * (len(addresses) > 1.5 * len(texts))
    return score - 4 * (1 - len(slot.blocks) / count)


def _stand_in(names: Names, usual: Slot, number: int) -> Block | None:
    """A guest's name has no link, or stands a level or two above where members have theirs."""
    slot = usual.parent
    for level in range(6):
        if slot is None:
            break
        if block := slot.blocks.get(number):
            leaves = [leaf for leaf in names.page.within(block)[:60] if leaf.text and names.name(leaf)]
            best = max(leaves, key=names.score, default=None)
            if best and names.score(best) >= LIKELY:
                return best
            if leaves and level < 3 and slot.parent and names.score(leaves[0]) >= 0 and block.size < 3 * SHORT:
                return leaves[0]
        slot = slot.parent
    return None
