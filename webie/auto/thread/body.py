"""Post bodies: which block of each record holds the writer's words."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import log1p
from statistics import fmean

from webie.auto.records.align import Slot
from webie.auto.records.measures import flows
from webie.auto.weights import tables
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import INSERTED, QUOTE, SIGNATURE, TEXT, USER_CARD, USER_FACT, WRITER

W, L = tables("post_body")
_NEVER_BODY = frozenset("a b strong i em u h1 h2 h3 h4 h5 h6 img button label time br cite small dt tbody tr".split())
_PARAGRAPHS = frozenset("p pre ul ol li table code figure".split())
_Bylines = dict[int, list[Block]]  # the name and the time of each record, which a body does not hold


@dataclass(slots=True)
class Body:
    """The block of a post's text, and what in it is not the writer's."""

    block: Block
    beside: list[Block] = field(default_factory=list)  # children that are the post's byline or foot
    quotes: list[Block] = field(default_factory=list)
    boilerplate: list[Block] = field(default_factory=list)

    @property
    def size(self) -> int:
        return max(self.block.unlinked_size - sum(block.unlinked_size for block in self.beside), 0)


def class_score(block: Block) -> float:
    """What a block's tag, class and id say of its being the body."""
    roles, is_text = block.roles, bool(block.roles & TEXT)
    return W.score(
        is_text=is_text,
        has_itemprop=is_text and block.attr("itemprop") in ("text", "articleBody", "commentText"),
        is_user_fact=bool(roles & USER_FACT),
        is_name=bool(roles & WRITER),
        is_inserted=not is_text and bool(roles & INSERTED),
        is_quote=not is_text and bool(roles & QUOTE),
        is_signature=block.within(SIGNATURE),
        is_inline_or_list=block.tag in ("span", "font", "dd", "li", "ul", "dl"),
    )


def may_be_body(block: Block) -> bool:
    return bool(block.tag) and block.tag not in _NEVER_BODY and not block.link


def loose_run(block: Block, byline: list[Block]) -> list[Block]:
    """Of a box that also holds the name or the time, the longest run of children between those."""
    runs: list[list[Block]] = [[]]
    for child in block.children:
        if any(child.holds(leaf) or (not child.breaks_line and _on_line(child, leaf)) for leaf in byline):
            runs.append([])
        else:
            runs[-1].append(child)
    return max(runs, key=direct_size)


def _on_line(child: Block, leaf: Block) -> bool:
    """Whether a child is a label or a separator on the line of a name or a time."""
    if not leaf.line or child.end <= leaf.line[0].start or child.start > leaf.line[-1].start:
        return False
    return child.direct_size <= 1


def direct_size(children: list[Block]) -> int:
    return sum(child.direct_size for child in children if flows(child))


def body_at(block: Block, byline: list[Block]) -> Body:
    inside = [leaf for leaf in byline if block.holds(leaf)]
    if not inside:
        return Body(block)
    kept = {
        child for child in loose_run(block, inside) if flows(child) or child.tag == "blockquote" or child.roles & QUOTE
    }
    return Body(block, [child for child in block.children if child not in kept])


def choose_bodies(
    page: PageBlocks, slots: list[Slot], bylines: _Bylines, writers: dict[int, str], title: str | None
) -> dict[int, Body]:
    scored = {
        slot: _slot_score(page, slot, bylines, writers, title or "\n")
        for slot in slots
        if len(slot.blocks) * 2 >= len(bylines) and any(block.direct_size for block in slot.blocks.values())
        if may_be_body(next(iter(slot.blocks.values())))
    }
    if not scored:
        return {}
    # A signature can outweigh short posts, but it comes after them.
    best = _whole(_earlier_rival(max(reversed(scored), key=scored.__getitem__), scored, bylines), bylines)
    blocks = {
        number: best.blocks.get(number) or _stand_in(page, best, number, byline) for number, byline in bylines.items()
    }
    return {number: body_at(block, bylines[number]) for number, block in blocks.items() if block}


def _slot_score(page: PageBlocks, slot: Slot, bylines: _Bylines, writers: dict[int, str], title: str) -> float:
    sample = list(slot.blocks.items())[: L.sample]
    scores, texts = [], {}
    for number, block in sample:
        inside = [leaf for leaf in bylines[number] if block.holds(leaf)]
        run = loose_run(block, inside) if inside else [block]
        opening = page.blocks[run[0].start : min(run[-1].end, run[0].start + L.opening_blocks)] if run else []
        texts[number] = "".join([leaf.text for leaf in opening])
        fields_after = sum([block.start < leaf.start for leaf in bylines[number]])
        placing = W.holds_byline if inside else W.precedes_byline * fields_after**2
        size = direct_size(run) if inside else block.direct_size
        scores.append(log1p(size) + placing + W.is_in_card * _in_card(block, bylines[number]))
    distinct = set(texts.values())
    subjects = sum(
        title[: L.title_opening] in text and len(text) < len(title) + L.longest_label for text in texts.values()
    )
    return (
        fmean(scores)
        + class_score(sample[0][1])
        + W.score(
            variety=(len(distinct) - 1) / max(len(sample) - 1, 1),
            follows_writer=_follows_writer(texts, writers),
            is_always_the_same=len(distinct) == 1 < len(sample) and len(min(distinct)) > L.stock_reply,
            is_subject=subjects * 2 > len(texts),
            share_missing=1 - len(slot.blocks) / len(bylines),
        )
    )


def _in_card(block: Block, byline: list[Block]) -> bool:
    """Whether a block shares a cell or a writer's card with the name, away from the time."""
    for above in block.ancestors(L.card_levels) if byline else ():
        if len(byline) > 1 and above.holds(byline[1]):
            break
        if above.roles & USER_CARD:
            return above is block or not block.roles & TEXT
        if len(byline) > 1 and above.tag in ("td", "th", "aside", "dl") and above.holds(byline[0]):
            return not above.roles & TEXT
    return False


def _follows_writer(texts: dict[int, str], writers: dict[int, str]) -> bool:
    """Whether each writer always has the same text here, as with a signature or a home town."""
    by_writer = defaultdict(list)
    for number, text in texts.items():
        by_writer[writers.get(number, number)].append(text)
    repeated = [own for own in by_writer.values() if len(own) > 1]
    return bool(repeated) and all(len(set(own)) == 1 and len(own[0]) >= L.stock_reply for own in repeated)


def _earlier_rival(best: Slot, scored: dict[Slot, float], bylines: _Bylines) -> Slot:
    """The first box after the byline is the body, unless it is far less like one."""
    number, block = next(iter(best.blocks.items()))
    if block.roles & TEXT or max(each.direct_size for each in best.blocks.values()) > L.longest_signature:
        return best
    after = max((leaf.end for leaf in bylines[number]), default=block.start)
    for slot, score in scored.items():
        rival = slot.blocks.get(number)
        if rival and rival.breaks_line and after <= rival.start and rival.end <= block.start:
            margin = W.margin_if_numbered if rival.is_numbered else W.margin
            has_words = max(each.direct_size for each in slot.blocks.values()) > L.fewest_words
            if has_words and score > scored[best] - margin:
                return slot
    return best


def _whole(slot: Slot, bylines: _Bylines) -> Slot:
    """A paragraph that has others like it is only a piece of the body, and a bare one stands for the box around it."""
    while slot.parent and any(map(_has_twin, slot.blocks.values())):
        slot = slot.parent
    while slot.parent and all(map(_is_bare, slot.blocks.values())):
        if any(block.holds(leaf) for number, block in slot.parent.blocks.items() for leaf in bylines[number]):
            break
        slot = slot.parent
    return slot


def _has_twin(block: Block) -> bool:
    if block.parent is None or block.id or (block.tag != "p" and not block.classes):
        return False
    others = (child for child in block.parent.children if child is not block and child.direct_size)
    return any((other.tag, other.classes) == (block.tag, block.classes) for other in others)


def _is_bare(block: Block) -> bool:
    return not (block.classes or block.id) and (block.tag in _PARAGRAPHS or not block.breaks_line)


def _stand_in(page: PageBlocks, usual: Slot, number: int, byline: list[Block]) -> Block | None:
    """In a box whose markup differs, the block with the body's class, or else what is nearest to its place."""
    model = next(iter(usual.blocks.values()))
    slot, level = usual.parent, 0
    while slot and number not in slot.blocks:
        slot, level = slot.parent, level + 1
    if slot is None:
        return None
    box = slot.blocks[number]
    likes = (
        block for block in page.within(box) if model.label and block.tag == model.tag and block.label == model.label
    )
    return next(likes, box if level < L.near_levels and slot.parent and not any(map(box.holds, byline)) else None)
