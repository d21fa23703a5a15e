"""Which block of a post holds the writer's words, and what in it is not theirs."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import takewhile
from math import log1p

from webie.auto.thread.outline import flows
from webie.auto.thread.slots import Slot
from webie.auto.thread_words import LABELS, PHRASES
from webie.page.blocks import Block, PageBlocks, line_text
from webie.page.roles import (
    INSERTED,
    QUOTE,
    SIGNATURE,
    TEXT,
    USER_CARD,
    USER_FACT,
    WRITER,
)

_NEVER_BODY = frozenset("a b strong i em u h1 h2 h3 h4 h5 h6 img button label time br cite small dt tbody tr".split())
_PARAGRAPHS = frozenset("p pre ul ol li table code figure".split())
_CELLS = frozenset(("td", "th", "aside", "dl"))
_FILLER = re.compile(r"(?!.*[A-Za-z]{3})[ -~\xa0]{2,48}")


@dataclass(slots=True)
class Body:
    block: Block
    beside: list[Block] = field(default_factory=list)  # children that are the post's heading or foot
    quotes: list[Block] = field(default_factory=list)
    boilerplate: list[Block] = field(default_factory=list)

    @property
    def weight(self) -> int:
        return max(self.block.unlinked_size - sum(block.unlinked_size for block in self.beside), 0)


def name_score(block: Block) -> float:
    """What a box's class and id say of its being the body."""
    roles = block.roles
    score = 0.7 * bool(roles & TEXT) - 2 * bool(roles & USER_FACT) - bool(roles & WRITER)
    if roles & TEXT:
        score += block.attr("itemprop") in ("text", "articleBody", "commentText")
    else:
        score -= 1.5 * bool(roles & INSERTED) + 0.7 * bool(roles & QUOTE)
    return score - 4 * block.within(SIGNATURE, 3) - (block.tag in ("span", "font", "dd", "li", "ul", "dl")) * 0.3


def may_be_body(block: Block) -> bool:
    return bool(block.tag) and block.tag not in _NEVER_BODY and not block.link


def loose_run(block: Block, heading: list[Block]) -> list[Block]:
    """Of a box that also holds the name or the time, the longest run of children between those."""
    runs: list[list[Block]] = [[]]
    for child in block.children:
        if any(child.holds(leaf) or (not child.breaks_line and _on_line(child, leaf)) for leaf in heading):
            runs.append([])
        else:
            runs[-1].append(child)
    return max(runs, key=own_weight)


def _on_line(child: Block, leaf: Block) -> bool:
    """Whether a child is a label or a separator on the line of a name or a time."""
    if not leaf.line or child.end <= leaf.line[0].start or child.start > leaf.line[-1].start:
        return False
    return child.direct_size < 2 or (child.size < 12 and child.node.text.rstrip().endswith((":", "：")))


def own_weight(children: list[Block]) -> int:
    return sum(child.direct_size for child in children if flows(child))


def body_at(block: Block, heading: list[Block]) -> Body:
    inside = [leaf for leaf in heading if block.holds(leaf)]
    if not inside:
        return Body(block)
    kept = {
        child for child in loose_run(block, inside) if flows(child) or child.tag == "blockquote" or child.roles & QUOTE
    }
    return Body(block, [child for child in block.children if child not in kept])


def choose_bodies(
    page: PageBlocks, slots: list[Slot], headings: dict[int, list[Block]], writers: dict[int, str], title: str | None
) -> dict[int, Body]:
    """`headings` gives each box's name and time, which a body does not hold."""
    count = len(slots[0].blocks)
    scored = {
        slot: _slot_score(page, slot, count, headings, writers, title)
        for slot in slots
        if len(slot.blocks) * 2 >= count and any(block.direct_size for block in slot.blocks.values())
        if may_be_body(next(iter(slot.blocks.values())))
    }
    if not scored:
        return {}
    # A signature can outweigh short posts, but it comes after them.
    best = max(reversed(scored), key=scored.__getitem__)
    best = _narrowed(_widened(_earlier_rival(best, scored, headings)), headings)
    bodies = {number: body_at(block, headings[number]) for number, block in best.blocks.items()}
    for number in slots[0].blocks.keys() - bodies.keys():
        if block := _stand_in(page, best, number, headings[number]):
            bodies[number] = body_at(block, headings[number])
    return bodies


def _slot_score(
    page: PageBlocks,
    slot: Slot,
    count: int,
    headings: dict[int, list[Block]],
    writers: dict[int, str],
    title: str | None,
) -> float:
    sample = list(slot.blocks.items())[:20]
    weights, texts = [], {}
    placing = 0.0
    for number, block in sample:
        inside = [leaf for leaf in headings[number] if block.holds(leaf)]
        run = loose_run(block, inside) if inside else [block]
        weights.append(log1p(own_weight(run) if inside else block.direct_size))
        opening = page.blocks[run[0].start : min(run[-1].end, run[0].start + 12)] if run else []
        texts[number] = "".join([leaf.text for leaf in opening])
        later = sum([block.start < leaf.start for leaf in headings[number]])
        placing -= (0.6 if inside else 0.22 * later**2) + 2 * _in_card(block, headings[number])
    score = (sum(weights) + placing) / len(sample) + name_score(sample[0][1])
    if len(sample) > 1:
        score += 1.5 * (len(set(texts.values())) - 1) / (len(sample) - 1) - 1.5 * _follows_writer(texts, writers)
        score -= 1.5 * (len(set(texts.values())) == 1 and len(texts[sample[0][0]]) > 3)
    if title and sum(title[:30] in text and len(text) < len(title) + 12 for text in texts.values()) * 2 > len(texts):
        score -= 3
    return score - 6 * (1 - len(slot.blocks) / count)


def _in_card(block: Block, heading: list[Block]) -> bool:
    """Whether a part shares a cell or a writer's card with the name, away from the time."""
    for above in block.ancestors(7) if heading else ():
        if len(heading) > 1 and above.holds(heading[1]):
            break
        if above.roles & USER_CARD:
            return above is block or not block.roles & TEXT
        if len(heading) > 1 and above.tag in _CELLS and above.holds(heading[0]):
            return not above.roles & TEXT
    return False


def _follows_writer(texts: dict[int, str], writers: dict[int, str]) -> bool:
    """Whether each writer always has the same text here, as with a signature or a home town."""
    by_writer = defaultdict(list)
    for number, text in texts.items():
        by_writer[writers.get(number, number)].append(text)
    repeated = [own for own in by_writer.values() if len(own) > 1]
    return bool(repeated) and all(len(set(own)) == 1 and len(own[0]) > 2 for own in repeated)


def _earlier_rival(best: Slot, scored: dict[Slot, float], headings: dict[int, list[Block]]) -> Slot:
    """The first box after the heading is the body, unless it is far less like one."""
    number, block = next(iter(best.blocks.items()))
    if block.roles & TEXT or max(each.direct_size for each in best.blocks.values()) > 400:
        return best
    after = max((leaf.end for leaf in headings[number]), default=block.start)
    for slot, score in scored.items():
        rival = slot.blocks.get(number)
        if rival and rival.breaks_line and after <= rival.start and rival.end <= block.start:
            margin = 2.5 if rival.is_numbered and not block.id else 1
            worded = max(each.direct_size for each in slot.blocks.values()) > 20
            if worded and score > scored[best] - margin and len(slot.blocks) >= len(best.blocks):
                return slot
    return best


def _widened(slot: Slot) -> Slot:
    """A paragraph that has others like it is only a piece of the body."""
    while slot.parent and any(_has_twin(block) for block in slot.blocks.values()):
        slot = slot.parent
    return slot


def _has_twin(block: Block) -> bool:
    if block.parent is None or block.id or (block.tag != "p" and not block.classes):
        return False
    return any(
        child is not block and child.direct_size and (child.tag, child.classes) == (block.tag, block.classes)
        for child in block.parent.children
    )


def _narrowed(slot: Slot, headings: dict[int, list[Block]]) -> Slot:
    """A bare paragraph stands for the box around it, where other posts may have more."""
    while slot.parent and all(_is_bare(block) for block in slot.blocks.values()):
        if any(block.holds(leaf) for number, block in slot.parent.blocks.items() for leaf in headings[number]):
            break
        slot = slot.parent
    return slot


def _is_bare(block: Block) -> bool:
    return not (block.classes or block.id) and (block.tag in _PARAGRAPHS or not block.breaks_line)


def _stand_in(page: PageBlocks, usual: Slot, number: int, heading: list[Block]) -> Block | None:
    """In a box whose markup differs, the part with the body's class, or else what is nearest to its place."""
    model = next(iter(usual.blocks.values()))
    slot, level = usual.parent, 0
    while slot and number not in slot.blocks:
        slot, level = slot.parent, level + 1
    if slot is None:
        return None
    box = slot.blocks[number]
    if model.label:
        for block in page.within(box):
            if block.tag == model.tag and block.label == model.label:
                return block
    return box if level < 3 and slot.parent and not any(map(box.holds, heading)) else None


def clean(page: PageBlocks, body: Body, apart: Container[Block], title: str | None) -> None:
    """Note the quoted posts and the site's own additions inside a body."""
    beside = set(body.beside)
    place, end = body.block.start + (body.block.tag != "rows"), body.block.end
    while place < end:
        block = page.blocks[place]
        found: Block | None = block
        if block in beside:
            pass
        elif block in apart and not beside:
            # After an unclosed tag, later posts and the page's foot all lie in this body.
            spine = takewhile(lambda above: above is not body.block, block.ancestors())
            body.boilerplate += [
                block,
                *(
                    child
                    for above in spine
                    if above.parent
                    for child in above.parent.children
                    if child.start > above.start
                ),
            ]
            return
        elif block in apart or _is_chrome(block, body.block):
            body.boilerplate.append(block)
        elif block.tag == "blockquote" or (block.roles & QUOTE and (block.breaks_line or page.text(block)[:1] == ">")):
            body.quotes.append(block)
        elif (block.tag == "a" and _is_button(page, block)) or (title and _is_subject(block.text, title)):
            body.boilerplate.append(_alone_with(block, [block], body.block))
        elif block.text and block is block.line[0]:
            found = _by_wording(block, body)
        else:
            found = None
        place = max(found.end, place + 1) if found else place + 1


def _is_chrome(block: Block, body: Block) -> bool:
    if block.tag in ("button", "ignore_js_op", "form") or block.roles & SIGNATURE:
        return True
    if block.roles & INSERTED:
        return block.unlinked_size < 300 or block.unlinked_size * 2 < body.unlinked_size
    return is_filler(block)


def _is_subject(text: str, title: str) -> bool:
    return text.endswith(title) and bool(PHRASES["reply_subject"].search(text))


def _is_button(page: PageBlocks, link: Block) -> bool:
    """A "Reply" that leads nowhere is not a link that the writer made."""
    if not 0 < link.size < 20 or not link.attr("href").startswith(("#", "javascript")):
        return False
    return bool(LABELS["control"].fullmatch(page.text(link)))


def is_filler(block: Block) -> bool:
    """Random characters that a style sheet hides, put there to spoil copying. A writer's <font> has no class."""
    return block.tag == "font" and bool(block.classes) and block.size < 50 and bool(_FILLER.fullmatch(block.node.text))


def _by_wording(leaf: Block, body: Body) -> Block | None:
    """Drop a line that is an edit notice, or what a quote's heading or a signature's rule opens."""
    line = [block for block in leaf.line if body.block.holds(block)]
    if sum(block.size for block in line) > 300:
        return None
    text = line_text(line)
    if PHRASES["edit_notice"].search(text):
        notice = _alone_with(leaf, line, body.block)
        if notice.tag and PHRASES["edit_notice"].search(notice.node.text.strip()):
            body.boilerplate.append(notice)  # the writer's words may follow it on the same line
            return notice
        body.boilerplate += dict.fromkeys(_alone_with(block, line, body.block) for block in line)
        return line[-1]
    if PHRASES["quote_head"].search(text):
        head = _alone_with(leaf, line, body.block)
        box = head.parent
        if box and box is not body.block and box.breaks_line and box.tag != "p" and box.size < body.block.size + 1:
            body.quotes.append(box)
            return box
        if head.breaks_line:
            body.boilerplate.append(head)
            return head
    if text[0] == "_" and PHRASES["signature_rule"].search(text) and leaf.parent:
        rest = [child for child in leaf.parent.children if child.start >= leaf.start]
        if sum(child.size for child in rest) < 600 and leaf.parent.end >= body.block.end - 3:
            body.boilerplate += rest
            return rest[-1]
    return None


def _alone_with(leaf: Block, line: list[Block], body: Block) -> Block:
    """The largest block around a text that holds nothing beyond its line."""
    size = sum(block.size for block in line)
    block = leaf
    while block.parent and block.parent.start > body.start and block.parent.size <= size:
        block = block.parent
    return block
