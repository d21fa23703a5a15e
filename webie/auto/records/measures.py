"""Text measures of records: how much of each block is a writer's words, and not the site's."""

from webie.auto.weights import tables
from webie.auto.words import is_control, mentions, trimmed
from webie.page.blocks import Block, PageBlocks
from webie.page.links import is_profile_url
from webie.page.roles import ICON, INSERTED, QUOTE, SIGNATURE, TEXT, USER_FACT

W, L = tables("measures")
_PROSE = frozenset("p pre ul ol li h1 h2 h3 h4 h5 h6 figure figcaption center tbody tr br hr".split())


def flows(block: Block) -> bool:
    """Whether a block reads as more of its parent's text, and not as a box of its own."""
    if block.roles & (SIGNATURE | QUOTE | INSERTED | USER_FACT):
        return False
    return block.tag in _PROSE or not (block.classes or block.id) or not block.breaks_line


def measure(page: PageBlocks, discounts: dict[Block, int]) -> None:
    """Fill in each block's sizes. `discounts` gives how much of a text is known not to be prose."""
    for block in reversed(page.blocks):
        unlinked = direct = 0
        if text := block.text:
            if not block.link or text.startswith("http") or _is_linked_body(block.link):
                unlinked = direct = _prose_size(text, block.size - discounts.get(block, 0))
        elif block.tag == "img" and _is_posted_picture(block):
            unlinked = direct = L.picture_size
        for child in block.children:
            if child.unlinked_size:
                unlinked += child.unlinked_size
                if child.direct_size and (child.text or flows(child)):
                    direct += child.direct_size
        block.unlinked_size, block.direct_size = unlinked, direct


def _is_linked_body(link: Block) -> bool:
    """A comment's words may be one link, to the page of all comments."""
    box = link.parent
    return box is not None and box.tag == "p" and bool(box.roles & TEXT) and len(box.children) == 1


def _prose_size(text: str, size: int) -> int:
    """A label or a number counts for little, but not for nothing: "支持" and "666" are also whole posts."""
    if size <= L.longest_label and (is_control(text) or text.isdigit()):
        return int(size > 0 and bool(trimmed(text)))
    return max(size, 0)


def _is_posted_picture(image: Block) -> bool:
    width = image.attr("width")
    if image.within(ICON) or (width.isdecimal() and len(width) <= L.icon_width_digits):
        return False
    source = image.attr("file") or image.attr("data-src") or image.attr("src")
    return not mentions("icon_address", source[: L.longest_address]) and not is_profile_link(image.link)


def is_smiley(image: Block) -> bool:
    return bool(mentions("smiley_address", f"{image.classes} {image.attr('src')[: L.longest_address]}"))


def is_profile_link(link: Block | None) -> bool:
    return link is not None and is_profile_url(link.attr("href"))
