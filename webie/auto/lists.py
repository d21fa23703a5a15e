"""List rows: what a list page says about each thread, article or board that it links to, with no template."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from functools import cache, partial
from itertools import islice

from webie.auto.fields.author.bylines import read_byline
from webie.auto.fields.author.names import clean_name
from webie.auto.records.find import own_boxes
from webie.auto.records.teasers import is_mostly_time, look
from webie.auto.weights import tables
from webie.auto.words import any_of, mentions
from webie.model import ListRow, Route
from webie.page import Element, Html, Node, Resolver, Text, text_of
from webie.page.links import is_profile_url
from webie.page.render import UNSEEN, is_hidden
from webie.text.counts import parse_count
from webie.text.normalize import is_sentence
from webie.text.times import Moment, day_order, find_times

W, L = tables("lists")
_COUNT = r"\d[\d,]*(?:\.\d+)? ?[kKmM万千]?(?![\w:])|\d+(?=[^\x00-\x7f])"
_ONLY_COUNTS = re.compile(rf"\W*(?:{_COUNT})(?:\W+(?:{_COUNT}))?\W*")
_TOKEN = re.compile(rf"(?P<count>{_COUNT})|(?P<replies>{any_of('replies')})|(?P<other>{any_of('other_counts')})")
_TIME_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "title")
_TimeFinder = Callable[[str], list[Moment]]


@dataclass
class _Cells:
    """The parts of one row."""

    times: list[Moment] = field(default_factory=list)
    texts: list[tuple[Element, str]] = field(default_factory=list)  # short ones, without their times
    marks: list[str] = field(default_factory=list)  # classes, ids, tooltips and icon names
    headline: str | None = None
    author: str | None = None


def list_rows(
    html: Html, links: Iterable[tuple[str, Route]], *, now: datetime, zone: tzinfo, day_first: bool | None = None
) -> list[ListRow]:
    """One row for each thread, article or board among `links` of which the page gives a headline, a time or a count."""
    day_first = day_order([html.root.text], html.language) if day_first is None else day_first
    times_in = cache(partial(find_times, now=now, zone=zone, day_first=day_first))
    routes = dict(links)
    first_pages: dict[tuple[str, str], str] = {}
    for url, route in sorted(routes.items(), key=lambda link: link[1].page or 0):
        first_pages.setdefault((route.role, route.series), url)
    anchors = _anchors(html, routes)
    rows: list[ListRow] = []
    for role in ("content", "list"):
        found = [
            (first_pages[role, series], _read_cells(node, anchors, times_in, now))
            for node, series in _row_nodes(anchors, routes, role).items()
        ]
        rows += _summarise(found, html, counted=role == "content")
    return rows


def _anchors(html: Html, routes: dict[str, Route]) -> dict[Element, str]:
    resolve = Resolver(html.base_url)
    urls = ((a, resolve((a.attr("href") or "").strip().partition("#")[0])) for a in html.root.select("a[href]"))
    return {anchor: url for anchor, url in urls if url in routes}


def _row_nodes(anchors: dict[Element, str], routes: dict[str, Route], role: str) -> dict[Node, str]:
    """For each link, the largest node around it that names no other thread (or, for a board, no other like board)."""
    columns: dict[object, dict[Node, str]] = defaultdict(dict)
    for anchor, url in anchors.items():
        if routes[url].role == role and (role == "content" or not anchor.text.strip().isdigit()):
            columns[look(anchor) if role == "list" else None][anchor] = routes[url].series
    rows: dict[Node, str] = {}
    for column in columns.values():
        is_alone = len(set(column.values())) == 1
        for link, row in own_boxes(column, alike=role == "list").items():
            if is_alone or (role == "list" and _holds_many_threads(row, anchors)):
                row = link.closest("tr, li, article") or link  # nothing marks where this row ends
            rows.setdefault(row, column[link])
    if role == "list":  # a board named inside a thread's row, or beside its parent board, has no row of its own
        return {node: series for node, series in rows.items() if _first_link(node, anchors, routes) == series}
    return rows


def _holds_many_threads(node: Node, anchors: dict[Element, str]) -> bool:
    return sum(anchor in anchors for anchor in node.select("a")) > L.most_in_board_row


def _first_link(node: Node, anchors: dict[Element, str], routes: dict[str, Route]) -> str | None:
    return next((routes[anchors[a]].series for a in node.select("a") if a in anchors and a.text.strip()), None)


def _read_cells(row: Node, anchors: dict[Element, str], times_in: _TimeFinder, now: datetime) -> _Cells:
    cells = _Cells()
    headline = max((a for a in row.select("a") if a in anchors), key=_title_length, default=row)
    cells.headline, cells.author = _headline(headline), _author(row, headline)
    around = [node for node in list(row.ancestors)[: L.marked_levels] if isinstance(node, Element)]
    cells.marks += [node.attr("class") or "" for node in around]
    stack = [row]
    while stack:
        node = stack.pop()
        if isinstance(node, Text) and isinstance(parent := node.parent, Element):
            _read_text(" ".join(node.data.split()), parent, cells, times_in)
        elif node == headline and len(node) > 1:  # a link around a whole card holds its date too
            stack += [child for child in reversed(node.children) if (cells.headline or "") not in _flat(child)]
        elif isinstance(node, Element) and node.tag not in UNSEEN and node != headline:
            cells.marks += [node.attr(name) or "" for name in ("class", "id", "title", "alt", "src")]
            if moment := _stated_time(node, times_in):
                cells.times.append(moment)
            elif not _is_aside(node):
                stack.extend(reversed(node.children))
    cells.times = [
        moment
        for moment in cells.times
        if moment.time <= now + timedelta(days=1) and moment.precision not in ("month", "year")
    ]
    return cells


def _flat(node: Node) -> str:
    return " ".join(node.text.split())


def _headline(link: Node) -> str | None:
    """The link's heading or longest line, or the tooltip that gives it in full."""
    heading = link.select_one("h1, h2, h3, h4, h5, [class*=title], [class*=tit]") or link
    dates = {
        part
        for part in heading.select("span, time, em, i")
        if len(part.text) < len(heading.text) / 2 + L.longest_time and is_mostly_time(_flat(part))
    }
    shown = max(text_of(heading, dates).split("\n"), key=len)
    tooltip = " ".join((link.attr("title") or "").split()) if isinstance(link, Element) else ""
    return (tooltip if tooltip.startswith(shown.rstrip(". …")) else shown) or None


def _author(row: Node, headline: Node) -> str | None:
    """The first name in a row, unless it is that of the last reply's writer."""
    for node in row.select("a[href], [class*=author], [class*=byline]"):
        is_person = node.tag != "a" or is_profile_url(node.attr("href") or "")
        if any(isinstance(box, Element) and is_hidden(box) for box in islice(node.ancestors, 2)):
            continue  # a copy of the last reply's cell, for narrow screens
        if is_person and node != headline and not node.select_one("a") and (name := clean_name(_flat(node))):
            return None if node.closest("[class*=last]") in row.select("[class*=last]") else name
    return next(filter(None, (read_byline(line).author for line in text_of(row, {headline}).split("\n"))), None)


def _title_length(anchor: Element) -> tuple[bool, int]:
    return anchor.closest("h1, h2, h3, h4") is not None, len(re.sub(r"[\d\W]", "", anchor.text))


def _is_aside(node: Element) -> bool:
    """A member called "2008" and the links to a thread's pages are not counts."""
    if node.tag == "a" and is_profile_url(node.attr("href") or ""):
        return True
    return bool(mentions("pager_class", node.attr("class") or "")) and len(node.text.split()) < L.longest_pager


def _stated_time(node: Element, times_in: _TimeFinder) -> Moment | None:
    for name in _TIME_ATTRIBUTES:
        value = (node.attr(name) or "").strip()
        moment = next(iter(times_in(value)), None) if value and len(node.text.strip()) < L.longest_label else None
        # "Today" in a tooltip labels the day's number of posts.
        if moment and moment.end - moment.start > len(value) / 2 and not (moment.relative and _is_count(node)):
            return moment
    return None


def _is_count(node: Element) -> bool:
    return bool(_ONLY_COUNTS.fullmatch(node.text))


def _read_text(text: str, parent: Element, cells: _Cells, times_in: _TimeFinder) -> None:
    if not text or len(text) > L.longest_cell or is_sentence(text):  # an excerpt's dates and numbers are not the row's
        return
    moments = [] if _ONLY_COUNTS.fullmatch(text) and not re.search(r"\d-\d", text) else times_in(text)
    cells.times += moments
    for moment in reversed(moments):
        text = f"{text[: moment.start]} {text[moment.end :]}"
    if text.strip():
        cells.texts.append((parent, text.strip().lower()))


def _summarise(found: list[tuple[str, _Cells]], html: Html, *, counted: bool) -> list[ListRow]:
    counts = _reply_counts([cells for _, cells in found], html) if counted else [None] * len(found)
    rows: dict[str, ListRow] = {}
    is_forum = any(counts) and html.root.select_one("article") is None
    for (url, cells), count in zip(found, counts, strict=True):
        row = rows.get(url) or ListRow(url)  # a thread may be named again in a sidebar
        latest = max(cells.times, key=lambda moment: moment.time, default=None)
        if latest and (row.last_post is None or latest.time > row.last_post):
            row = replace(row, last_post=latest.time, precision=latest.precision, relative=latest.relative)
        if count is not None and row.reply_count is None:
            row = replace(row, reply_count=count)
        if counted and not row.headline:
            row = replace(row, headline=cells.headline, author=cells.author)
            if cells.times and (len(cells.times) > 1 or not count or not is_forum):
                first = min(cells.times, key=lambda moment: moment.time)
                row = replace(row, published=first.time, published_precision=first.precision)
        if row.last_post or row.reply_count is not None or row.headline:
            rows[url] = replace(row, pinned=row.pinned or (counted and _is_pinned(cells)))
    return list(_pin_out_of_order(list(rows.values()))) if counted else list(rows.values())


def _is_pinned(cells: _Cells) -> bool:
    marked = mentions("pinned_class", " ".join(cells.marks))
    return bool(marked) or any(mentions("pinned_label", text) for _, text in cells.texts)


def _pin_out_of_order(rows: list[ListRow]) -> Iterator[ListRow]:
    """In a list that runs from new to old, what stands above the newest row was put there."""
    times = [(row.last_post, -index) for index, row in enumerate(rows) if row.last_post]
    newest = -max(times)[1] if times else 0
    is_sorted = sum(-place < newest for _, place in times) <= len(times) / 2
    for index, row in enumerate(rows):
        yield replace(row, pinned=True) if is_sorted and index < newest and row.last_post else row


def _reply_counts(rows: list[_Cells], html: Html) -> list[int | None]:
    """By its label, class or table's head; else, of two bare columns of numbers, the one that is never the greater."""
    labelled = [_labelled_count(cells) for cells in rows]
    bare = [_bare_counts(cells) for cells in rows]
    heads = " ".join(head.text for head in html.root.select("th")).lower()
    is_headed = mentions("replies", heads) and not mentions("other_counts", heads)
    if is_headed and not any(labelled) and max(map(len, bare), default=0) == 1:
        return [counts[0] if counts else count for count, counts in zip(labelled, bare, strict=True)]
    pairs = [counts for counts in bare if len(counts) == L.count_columns]
    smaller = Counter(int(second < first) for first, second in pairs if first != second)
    if len(pairs) * 2 <= sum(map(bool, bare)) or not smaller or not mentions("replies", html.root.text):
        return labelled
    column, votes = smaller.most_common(1)[0]
    if votes < W.nearly_all * smaller.total():
        return labelled
    return [
        counts[column] if count is None and len(counts) == L.count_columns else count
        for count, counts in zip(labelled, bare, strict=True)
    ]


def _bare_counts(cells: _Cells) -> list[int]:
    texts = (text for _, text in cells.texts if _ONLY_COUNTS.fullmatch(text))
    return [parse_count(number) or 0 for text in texts for number in re.findall(_COUNT, text)]


def _labelled_count(cells: _Cells) -> int | None:
    line = " ".join(text for _, text in cells.texts if len(text) < L.longest_label)
    tokens = _TOKEN.finditer(line)
    for run in _runs(line, tokens):
        kinds = [token.lastgroup for token in run]
        if "replies" in kinds and kinds.count("count") * 2 == len(run):
            # "回复 12 查看 345" and "12 replies 345 views" differ in what comes first.
            beside = kinds.index("replies") + (-1 if kinds[0] == "count" else 1)
            if 0 <= beside < len(run) and kinds[beside] == "count":
                return parse_count(run[beside][0])
    if mentions("no_replies", line):
        return 0
    classed = [
        text
        for parent, text in cells.texts
        if re.fullmatch(_COUNT, text) and mentions("reply_class", " ".join(_classes_around(parent)))
    ]
    return parse_count(classed[0]) if len(classed) == 1 else None


def _classes_around(node: Element) -> list[str]:
    near = [node, node.parent, *node.select("i, svg")]
    return [other.attr("class") or "" for other in near if isinstance(other, Element)]


def _runs(line: str, tokens: Iterable[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Counts and labels that alternate with at most a measure word between them."""
    runs: list[list[re.Match[str]]] = []
    for token in tokens:
        last = runs[-1][-1] if runs else None
        alternates = last is not None and (last.lastgroup == "count") != (token.lastgroup == "count")
        if last and alternates and len(re.sub(r"\W", "", line[last.end() : token.start()])) <= 1:
            runs[-1].append(token)
        elif token.lastgroup != "count" or not line[token.start() - 1 : token.start()].isalnum():  # not a name's end
            runs.append([token])
    return runs
