"""What a page says of its thread as a whole: the title, the board, and whether this is the first page."""

import re

from webie.auto.thread.outline import is_profile
from webie.auto.thread_words import ADDRESSES, LABELS, PHRASES, number_in, trimmed
from webie.page import Html, Node, text_of
from webie.page.blocks import Block, PageBlocks
from webie.page.roles import (
    CRUMBS,
    INSERTED,
    PREFIX,
)
from webie.text.normalize import squeeze

_SEPARATOR = re.compile(r" [-–—|•·»:]+ |[|｜]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<=[^ -~])-|-(?=[^ -~])")
_ARROWS = frozenset("› » > → >> -> ＞ 〉 ► ▶ ▸ ❯ ⟩ ➜ ≫".split())
_RANKS = {"h1": 3.0, "h2": 2.0, "h3": 1.2, "h4": 0.6}
_HOME = re.compile(r"((https?:)?//[^/]+|\.)?/?((index|forum)\.\w+(\?sid=\w+)?)?")


def find_title(page: PageBlocks, window: str) -> tuple[str | None, Block | None]:
    """The heading that the window's title repeats; else the first heading, or the window's title alone."""
    texts = [leaf for line in page.lines for leaf in line if leaf.size > 2 and leaf.text[:12] in window]
    pieces = _pieces(window, {leaf.text for leaf in texts if _leads_home(leaf)})
    keys = list(map(squeeze, pieces))
    headings = [block for block in page.blocks if block.tag in _RANKS and 0 < block.size < 600]
    scores = {
        block: _title_score(page, block, keys)
        for block in headings[:60] + sorted(texts, key=lambda leaf: -leaf.size)[:12]
    }
    found = max(scores, key=scores.__getitem__, default=None)
    if found is None or scores[found] <= 2.2:
        tops = (block for block in headings if block.tag == "h1" and not _leads_home(page.within(block)[-1]))
        found = next((block for block in tops if len(keys) < 2 or squeeze(page.text(block)) != keys[-1]), None)
    if found is None:
        return (pieces[0] if pieces else None), None
    if found.text:
        return found.text, found
    return text_of(found.node, _prefixes(found)).replace("\n", " "), found


def _pieces(window: str, site_names: set[str]) -> list[str]:
    """The parts of a window's title, the thread's first. Some engines start with the site and end with the thread."""
    pieces = [piece.strip() for piece in _SEPARATOR.split(window) if piece.strip()]
    for piece in pieces[:-1]:
        if LABELS["viewing"].fullmatch(piece):
            return [window.partition(piece)[2].lstrip(" -–—•·»:")]
    name = min(site_names) if len(site_names) == 1 and len(pieces) > 1 else None
    if name and name != pieces[-1] and (pieces[0] == name or window.startswith(f"{name}:")):
        return [*filter(None, (piece.removeprefix(name).lstrip(": ") for piece in reversed(pieces))), name]
    return pieces


def _title_score(page: PageBlocks, block: Block, pieces: list[str]) -> float:
    text, whole = squeeze(page.text(block)), "".join(pieces)
    if not text or not (text in whole or (len(text) > 20 and whole[:18] == text[:18])):
        return 0
    score = max(_RANKS.get(above.tag, 0) for above in block.ancestors(4)) + 4 * min(len(text) / len(whole), 1)
    score += 2 * whole.startswith(text[:18]) - 3 * (len(pieces) > 1 and text == pieces[-1])
    if all(len(text) < 0.6 * len(piece) for piece in pieces if text in piece) and any(text in p for p in pieces):
        score -= 3  # a word of the title
    leaf = page.blocks[block.end - 1]
    return score - 0.5 * bool(block.link) - 3 * _leads_home(leaf) - block.start / len(page.blocks)


def _leads_home(leaf: Block) -> bool:
    return bool(leaf.link and _HOME.fullmatch(leaf.link.attr("href")))


def _prefixes(heading: Block) -> set[Node]:
    """The labels before a title, such as [Solved]."""
    children = [child for child in heading.children if child.size]
    longest = max(children, key=lambda child: child.size)
    return {child.node for child in children if child.start < longest.start and (child.link or child.roles & PREFIX)}


def find_board(page: PageBlocks, title: str | None, window: str, end: int) -> Block | None:
    """The last link of the trail that leads to the thread, or else a link that the window's title names."""
    trails: dict[int, list[Block]] = {}
    named = None
    pieces = [trimmed(piece) for piece in _SEPARATOR.split(window)][:-1]
    for leaf in page.blocks[:end]:
        if leaf.text and leaf.link and leaf.size < 90 and _may_be_board(leaf, leaf.link, title):
            if evidence := _trail_evidence(page, leaf):
                trail = trails.setdefault(evidence, [])
                if not trail or (leaf.start - trail[-1].start < 14 and _depth(leaf) <= _depth(trail[-1]) + 1):
                    trail.append(leaf)
            if leaf.text in pieces and not is_profile(leaf.link):
                named = named or leaf
    if not trails:
        return named
    trail = trails[max(trails)]
    return trail[-1] if max(trails) > 1 or not named or named.text == trail[-1].text else named


def _may_be_board(leaf: Block, link: Block, title: str | None) -> bool:
    text = leaf.text
    if LABELS["previous_page"].fullmatch(text) or link.roles & INSERTED:
        return False
    if text in _ARROWS or text.isdigit() or link.tag != "a" or link.attr("href")[:1] in ("", "#"):
        return False
    if title and (title in text or (len(text) > 11 and title.startswith(text.rstrip(". …")[:20]))):
        return False
    return not LABELS["home"].fullmatch(text)


def _depth(block: Block) -> int:
    return sum(1 for _ in block.ancestors(60))


def _trail_evidence(page: PageBlocks, leaf: Block) -> int:
    if any(block.attr("itemprop") == "itemListElement" for block in leaf.ancestors(4)):
        return 3
    if any(block.text in _ARROWS for block in page.blocks[max(leaf.start - 4, 0) : leaf.start]):
        return 2
    return int(leaf.within(CRUMBS, 5))


def is_later_page(html: Html, page: PageBlocks, window: str, title: str | None) -> bool:
    url = (html.url or "").partition("#")[0]
    for match in (ADDRESSES["page"].search(url), PHRASES["page"].search(window.replace(title or "", "", 1))):
        if match:
            return number_in(match) > 1
    if ADDRESSES["offset"].search(url) or html.root.select_one("head link[rel=prev]:not([title])"):
        return True
    return any(
        LABELS["previous_page"].fullmatch(leaf.text) and leaf.link.attr("href")[:1] not in ("", "#", "j")
        for line in page.lines
        for leaf in line
        if leaf.link and leaf.size < 18
    )
