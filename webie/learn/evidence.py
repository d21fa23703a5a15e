"""The evidence from which a site's fields are learned and checked: its list rows, and what its pages have in common."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice, pairwise

from webie.model import ListRow, Post
from webie.page import Element, Html, Node, Text, text_of
from webie.page.render import UNSEEN, is_hidden
from webie.text.normalize import size_of, squeeze

_SHORTEST_STEM = 16  # by size_of: a headline this long identifies a title that merely begins with it
_MOST_OF = 0.6  # the share of a title that a headline must make up, or the other way round
_ALIKE = 0.4  # the share of character pairs that two wordings of a headline have in common
_TITLE_NAME = re.compile("tit|head|subject|biaoti|bt", re.IGNORECASE)
_SEPARATORS = " >»›/|:："
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True, eq=False)
class SampledPage:
    """The page of an article or a thread, with the list row that led to it, if one did."""

    html: Html
    row: ListRow | None = None
    is_vetted: bool = False  # it is known to be neither a list nor a block page


def is_headline(title: str | None, headline: str) -> bool:
    """Whether a title is the headline of a row, which may cut it short or add a label to it."""
    if title == headline:
        return True
    ours, theirs = squeeze(title or ""), squeeze(headline)
    if ours.startswith(theirs) and size_of(theirs) >= _SHORTEST_STEM:
        return True
    short, long = sorted((ours, theirs), key=len)
    return short in long and len(short) >= _MOST_OF * len(long)


def resembles(title: str | None, headline: str) -> bool:
    """Whether a title is a row's headline, or an editor's other wording of it."""
    if is_headline(title, headline):
        return True
    ours, theirs = (set(pairwise(squeeze(text))) for text in (title or "", headline))
    return bool(ours) and len(ours & theirs) >= _ALIKE * len(theirs)


def begins_with_headline(title: str | None, headline: str) -> bool:
    return is_headline(title, headline) and squeeze(title or "").startswith(squeeze(headline))


def has_other_title(html: Html, title: str | None, headline: str) -> bool:
    """Whether a page shows its row's headline, and neither that nor its <title> bears out the title that was read."""
    if begins_with_headline(title, headline):
        return False
    ours, theirs, window = squeeze(title or ""), squeeze(headline), squeeze(html.title)
    if theirs in ours:  # behind a label
        return ours not in window
    is_borne_out = resembles(title, headline) or (ours and ours in window and theirs not in window)
    return not is_borne_out and theirs in squeeze(html.root.text)


def is_same_day(post: Post, row: ListRow) -> bool:
    """Whether a post has its row's date. Their zones may differ, and a row may leave out the year."""
    if post.published is None or row.published is None:
        return False
    ours, theirs = post.published.replace(tzinfo=None), row.published.replace(tzinfo=None)
    is_near = row.published_precision != "day" and abs(ours - theirs) < _DAY
    return is_near or (ours.month, ours.day) == (theirs.month, theirs.day)


def has_other_date(html: Html, post: Post, row: ListRow) -> bool:
    """Whether an article lacks the date of its row, though its page shows that date too."""
    if post.kind != "article" or row.published is None or is_same_day(post, row):
        return False
    year, month, day = row.published.year, f"0?{row.published.month}", f"0?{row.published.day}"
    name = rf"{_MONTHS[row.published.month - 1]}\w*\W+"
    forms = rf"{year}\D\s?{month}\D\s?{day}\D|\D(?:{day}\W{month}\W|{month}\W{day}\W|{day}\w*\W+{name}){year}"
    return re.search(rf"{forms}|{name}{day}\D+{year}", text_of(html.root)) is not None


def text_nodes(root: Node) -> Iterator[Text]:
    """The visible pieces of text below a node, in order."""
    stack = [root]
    while stack:
        node = stack.pop()
        if type(node) is Text:
            if not node.data.isspace():
                yield node
        elif type(node) is not Element or not (node.tag in UNSEEN or is_hidden(node)):
            stack.extend(reversed(node.children))


def shown_headline(html: Html, headline: str, title: str | None) -> tuple[str, Element] | None:
    """A row's headline as the page shows it, with its element. `title` is what was read as the page's title."""
    wanted = squeeze(headline)
    # A link may be in a list of other articles, so it counts only where it rids the title of a label.
    takes_links = wanted in squeeze(title or "")
    found: list[tuple[str, Element]] = []
    for node in text_nodes(html.root):
        piece = squeeze(node.data)
        if piece and (piece in wanted or wanted in piece):
            boxes = [box for box in islice(node.ancestors, 3) if isinstance(box, Element)]
            is_heading = takes_links or boxes[0].closest("h1, h2, h3") is not None
            found += [(" ".join(text_of(box).split()), box) for box in boxes if is_heading or not _is_link(box)]
            if is_heading or boxes[0].closest("a") is None:  # it may end a breadcrumb trail
                found.append((" ".join(node.data.split()).lstrip(_SEPARATORS), boxes[0]))
    titles = (each for each in found if is_headline(each[0], headline))
    return max(titles, key=lambda each: (squeeze(each[0]).startswith(wanted), _prominence(each[1])), default=None)


def _is_link(element: Element) -> bool:
    return element.closest("a") is not None or any(link.text.strip() for link in element.select("a"))


def _prominence(element: Element) -> tuple[bool, bool, bool]:
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    return not _is_link(element), element.closest("h1, h2, h3, h4") is not None, bool(_TITLE_NAME.search(names))
