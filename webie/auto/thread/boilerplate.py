"""Boilerplate removal in a post: quotes, signatures, edit notices and buttons."""

import re
from collections.abc import Container
from itertools import takewhile

from webie.auto.thread.body import Body
from webie.auto.weights import tables
from webie.auto.words import is_phrase, mentions
from webie.page import text_of
from webie.page.blocks import Block, PageBlocks, line_text
from webie.page.roles import CODE, INSERTED, QUOTE, SIGNATURE

W, L = tables("post_boilerplate")
_FILLER = re.compile(r"(?!.*[A-Za-z]{3})[ -~\xa0]{2,48}")


def mark_boilerplate(page: PageBlocks, body: Body, apart: Container[Block], title: str | None) -> None:
    """Note the quoted posts and the site's own additions inside a body. `apart` are the boxes of all posts."""
    beside, place = set(body.beside), body.block.start + (body.block.tag != "rows")
    while place < body.block.end:
        block = page.blocks[place]
        found: Block | None = block
        if block in beside or (block.roles & CODE and block.tag == "code"):
            pass
        elif block in apart and not beside:
            # After an unclosed tag, later posts and the page's foot all lie in this body.
            spine = takewhile(lambda above: above is not body.block, block.ancestors())
            later = (
                child for above in spine if above.parent for child in above.parent.children if child.start > above.start
            )
            body.boilerplate += [block, *later]
            return
        elif block in apart or (block.tag and _is_inserted(block, body.block)):
            body.boilerplate.append(block)
        elif block.tag == "blockquote" or (block.roles & QUOTE and (block.breaks_line or page.text(block)[:1] == ">")):
            body.quotes.append(block)
        elif _is_button(page, block) or (
            title and block.text.endswith(title) and mentions("reply_subject", block.text)
        ):
            body.boilerplate.append(_alone_with(block, [block], body.block))
        else:
            found = _by_wording(block, body) if block.text and block is block.line[0] else None
        place = max(found.end, place + 1) if found else place + 1


def quoted_text(page: PageBlocks, quote: Block) -> str:
    """Without the line that names who is quoted."""
    blocks = page.within(quote)
    heads = {block.node for block in blocks if block.tag == "cite"}
    first = next((block for block in blocks if block.text), None)
    if first and not heads:
        text = line_text([leaf for leaf in first.line if not any(map(_is_filler, leaf.ancestors(2)))])
        if len(text) < L.longest_quote_head and mentions("quote_head", text):
            heads = {leaf.node for leaf in first.line}
    return text_of(quote.node, heads | {block.node for block in blocks if _is_filler(block)})


def _is_inserted(block: Block, body: Block) -> bool:
    if block.tag in ("button", "ignore_js_op", "form") or block.roles & SIGNATURE:
        return True
    if block.roles & INSERTED:
        return block.unlinked_size < L.longest_notice or block.unlinked_size * 2 < body.unlinked_size
    return _is_filler(block)


def _is_button(page: PageBlocks, link: Block) -> bool:
    """A "Reply" that leads nowhere is not a link that the writer made."""
    is_idle = link.tag == "a" and link.size < L.longest_button and link.attr("href").startswith(("#", "javascript"))
    return is_idle and bool(is_phrase("control", page.text(link)))


def _is_filler(block: Block) -> bool:
    """Random characters that a style sheet hides, put there to spoil copying. A writer's <font> has no class."""
    return (
        block.tag == "font" and bool(block.classes) and block.height <= 1 and bool(_FILLER.fullmatch(block.node.text))
    )


def _by_wording(leaf: Block, body: Body) -> Block | None:
    """Drop a line that is an edit notice, or what a quote's heading or a signature's rule opens."""
    line = [block for block in leaf.line if body.block.holds(block)]
    if sum(block.size for block in line) > L.longest_notice:
        return None
    text = line_text(line)
    if mentions("edit_notice", text):
        body.boilerplate += dict.fromkeys(_alone_with(block, line, body.block) for block in line)
        return line[-1]
    if mentions("quote_head", text):
        head = _alone_with(leaf, line, body.block)
        box = head.parent
        if box and box is not body.block and box.breaks_line and box.tag != "p" and box.size <= body.block.size:
            body.quotes.append(box)
            return box
        if head.breaks_line:
            body.boilerplate.append(head)
            return head
    if text[0] == "_" and mentions("signature_rule", text) and leaf.parent:
        rest = [child for child in leaf.parent.children if child.start >= leaf.start]
        if (
            sum(child.size for child in rest) < L.longest_signature
            and leaf.parent.end >= body.block.end - L.after_signature
        ):
            body.boilerplate += rest
            return rest[-1]
    return None


def _alone_with(leaf: Block, line: list[Block], body: Block) -> Block:
    """The largest block around a text that holds nothing beyond its line."""
    size, block = sum(each.size for each in line), leaf
    while block.parent and block.parent.start > body.start and block.parent.size <= size:
        block = block.parent
    return block
