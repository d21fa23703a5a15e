"""Post text measures: how much of each block is a writer's words, and not the site's."""

from webie.auto.thread_words import ADDRESSES, PHRASES, is_control, trimmed
from webie.page.blocks import Block, PageBlocks
from webie.page.links import is_profile_url
from webie.page.roles import ICON, INSERTED, QUOTE, SIGNATURE, TEXT, USER_FACT

_PROSE = frozenset("p pre ul ol li h1 h2 h3 h4 h5 h6 figure figcaption center tbody tr br hr".split())
PICTURE_WEIGHT = 6
SHORT = 40


def flows(block: Block) -> bool:
    """Whether a block reads as more of its parent's text, and not as a box of its own."""
    if block.roles & (SIGNATURE | QUOTE | INSERTED | USER_FACT):
        return False
    return block.tag in _PROSE or not (block.classes or block.id) or not block.breaks_line


def weigh(page: PageBlocks, discounts: dict[Block, int]) -> None:
    """Fill in each block's measures. `discounts` gives the bytes of a text that are known not to be prose."""
    for block in reversed(page.blocks):
        free = own = 0
        if text := block.text:
            if not block.link or text.startswith("http") or _is_linked_body(block.link):
                free = own = _prose_size(text, block.size - discounts.get(block, 0))
        elif block.tag == "img" and is_picture(block):
            free = own = PICTURE_WEIGHT
        for child in block.children:
            if child.unlinked_size:
                free += child.unlinked_size
                if child.direct_size and (child.text or flows(child)):
                    own += child.direct_size
        block.unlinked_size, block.direct_size = free, own


def _is_linked_body(link: Block) -> bool:
    """A comment's words may be one link, to the page of all comments."""
    box = link.parent
    return box is not None and box.tag == "p" and bool(box.roles & TEXT) and len(box.children) == 1


def _prose_size(text: str, size: int) -> int:
    """A label or a number counts for little, but not for nothing: "支持" and "666" are also whole posts."""
    if size <= SHORT and (is_control(text) or text.isdigit()):
        return int(size > 0 and bool(trimmed(text)))
    return 1 if text[:1] in "RA" and PHRASES["reply_subject"].search(text[:6]) else max(size, 0)


def is_picture(image: Block) -> bool:
    """Whether an image may be one that a writer posted."""
    width = image.attr("width")
    if image.within(ICON, 3) or (width.isdecimal() and len(width) < 3):
        return False
    source = image.attr("file") or image.attr("data-src") or image.attr("src")
    return not ADDRESSES["picture"].search(source[:300]) and not (image.link and is_profile(image.link))


def is_smiley(image: Block) -> bool:
    return bool(ADDRESSES["smiley"].search(f"{image.classes} {image.attr('src')[:300]}"))


def is_profile(link: Block) -> bool:
    return is_profile_url(link.attr("href"))
