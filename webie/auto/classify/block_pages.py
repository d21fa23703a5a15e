"""Pages that arrive in place of the one asked for: blocks, login walls, script shells and soft 404s."""

from webie.auto.classify.outline import post_dates, prose_size, unlinked_size
from webie.auto.fields.metadata import SEPARATOR
from webie.auto.records.measures import is_profile_link
from webie.auto.weights import tables
from webie.auto.words import mentions
from webie.model import Obstacle
from webie.page import Html, text_of
from webie.page.blocks import Line, blocks_of

W, L = tables("block_pages")
_SPOKEN: tuple[Obstacle, ...] = ("maintenance", "blocked", "missing", "login")
_MOUNTS = "#app, #root, #__next, #__nuxt, app-root, [ng-view], [data-reactroot]"


def obstacle(html: Html) -> Obstacle | None:
    """Why the page has no content of its own. A page that shows a dated post or real prose has none."""
    title, lines = html.title, blocks_of(html).lines
    # A challenge may explain itself at length, under a title that says nothing else.
    said = mentions("blocked", title)
    is_titled = said is not None and len(title) <= len(said[0]) + 2
    if prose_size(lines) > L.most_prose * (1 + is_titled):
        return None
    own = [line for line in lines if line and not line.block.node.closest("aside, footer, nav")]
    if dates := post_dates(own, title):
        return "missing" if len(dates) == 1 and _is_withdrawn(title, own) else None
    if is_titled and html.root.select_one("article p") is None:
        return "blocked"
    notices = [title, *(line.text for line in lines if line.linked < 1 and line.size <= L.longest_notice)]
    for kind in _SPOKEN:
        if any(mentions(kind, text) for text in notices) and not _only_mentions(kind, lines, html):
            return kind
    if mentions("login_title", title) and html.root.select_one("input[type=password i]") is not None:
        return None if _only_mentions("blocked", lines, html) else "login"
    return "shell" if _is_shell(html, lines) else None


def announced_obstacle(notice: str) -> Obstacle | None:
    """The obstacle that a short text tells of."""
    return next((kind for kind in _SPOKEN if any(mentions(kind, line) for line in notice.split("\n"))), None)


def _is_withdrawn(title: str, lines: list[Line]) -> bool:
    """A withdrawn article may keep its frame and a date, with the notice as both its headline and its text."""
    headline = SEPARATOR.split(title)[0]
    if len(headline) > L.longest_headline or not mentions("missing", headline) or prose_size(lines) >= L.longest_notice:
        return False
    is_said = any(line.text != headline and not line.linked and mentions("missing", line.text) for line in lines)
    return is_said and not any(is_profile_link(leaf.link) for line in lines for leaf in line)


def _only_mentions(kind: Obstacle, lines: list[Line], html: Html) -> bool:
    """An undated page about the matter goes on at length; a login box sits beside other prose."""
    is_beside = kind == "login" or html.root.select_one("article p") is not None
    other = prose_size(line for line in lines if not mentions(kind, line.text))
    return other > (L.prose_beside if is_beside else L.prose_about)


def _is_shell(html: Html, lines: list[Line]) -> bool:
    shown = [line for line in lines if not mentions("shell", line.text)]
    has_script = html.root.select_one("script") is not None
    if not shown:
        return has_script or html.root.select_one("body img, body video, a[data-entry]") is None
    if not has_script or any(line.linked < 1 and line.block.node.closest("h1, article") for line in shown):
        return False
    is_waiting = len(shown) < len(lines) or any(
        mentions("shell", text_of(note)) for note in html.root.select("noscript")
    )
    has_empty_mount = any(not mount.text.strip() for mount in html.root.select(_MOUNTS))
    return (has_empty_mount or is_waiting) and sum(map(unlinked_size, shown)) < L.prose_beside
