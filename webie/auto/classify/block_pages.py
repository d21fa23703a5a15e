"""Pages that arrive in place of the one asked for: blocks, login walls, script shells and "no such thread"."""

from webie.auto.classify.lines import SENTENCE, Line, lines_of, post_stamps
from webie.auto.classify.vocabulary import pattern
from webie.model import Obstacle
from webie.page import Html
from webie.text.normalize import size_of

MOST_PROSE = 1200  # a page that says more than this is content, whatever it talks about
LONGEST_NOTICE = 400
_SPOKEN: tuple[Obstacle, ...] = ("maintenance", "blocked", "missing", "login")
_MOUNTS = "#app, #root, #__next, #__nuxt, app-root, [ng-view], [data-reactroot]"


def obstacle(html: Html) -> Obstacle | None:
    """Why the page has no content of its own. A page that shows a dated post or real prose has none."""
    title = html.title
    # A challenge may explain itself at length, under a title that says nothing else.
    said = pattern("obstacles", "blocked").search(title.lower())
    is_titled = said is not None and len(title) <= len(said[0]) + 2
    lines = _few_lines(html, MOST_PROSE * (2 if is_titled else 1))
    if lines is None:
        return None
    if post_stamps([line for line in lines if not line.holder.closest("aside, footer, nav")], title):
        return None
    if is_titled and html.root.select_one("article p") is None:
        return "blocked"
    notices = [
        title.lower(),
        *(line.text.lower() for line in lines if line.plain and size_of(line.text) <= LONGEST_NOTICE),
    ]
    prose = [line.plain.lower() for line in lines if size_of(line.plain) >= SENTENCE]
    for kind in _SPOKEN:
        if any(map(pattern("obstacles", kind).search, notices)) and not _only_mentions(kind, prose, html):
            return kind
    if html.root.select_one("input[type=password i]") and pattern("words", "login_title").search(title.lower()):
        return None if _only_mentions("blocked", prose, html) else "login"
    return "shell" if _is_shell(html, lines) else None


def announced_obstacle(notice: str) -> Obstacle | None:
    """The obstacle that a short text tells of."""
    lines = notice.lower().split("\n")
    return next((kind for kind in _SPOKEN if any(map(pattern("obstacles", kind).search, lines))), None)


def _few_lines(html: Html, most: int) -> list[Line] | None:
    """The page's lines, or None as soon as they prove to be content."""
    lines = []
    prose = 0
    for line in lines_of(html):
        lines.append(line)
        if (size := size_of(line.plain)) >= SENTENCE:
            prose += size
        if prose > most:
            return None
    return lines


def _only_mentions(kind: Obstacle, prose: list[str], html: Html) -> bool:
    """An undated page about the matter goes on at length; a login box sits beside other prose."""
    said = pattern("obstacles", kind)
    other = sum(size_of(text) for text in prose if not said.search(text))
    return other > (200 if kind == "login" or html.root.select_one("article p") else 700)


def _is_shell(html: Html, lines: list[Line]) -> bool:
    waiting = pattern("obstacles", "shell")
    shown = [line for line in lines if not waiting.search(line.text.lower())]
    if not shown:
        return html.root.select_one("body img, body video") is None or html.root.select_one("script") is not None
    if not html.root.select_one("script") or any(line.holder.closest("h1, article") and line.plain for line in shown):
        return False
    empty_mount = any(not mount.text.strip() for mount in html.root.select(_MOUNTS))
    return (empty_mount or len(shown) < len(lines)) and sum(size_of(line.plain) for line in shown) < 200
