"""List rows: what a list page says about each thread, article or board that it links to, with no template."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from webie.auto.fields.author.bylines import read_byline
from webie.auto.fields.author.names import clean_name
from webie.auto.fields.date import DateReader
from webie.auto.records.find import own_boxes
from webie.auto.records.measures import is_profile_link
from webie.auto.records.teasers import is_mostly_time, look
from webie.auto.weights import tables
from webie.auto.words import any_of, mentions
from webie.model import ListRow, Route
from webie.page import Element, Html, Resolver, text_of
from webie.page.blocks import Block, line_text, read_blocks
from webie.page.roles import AUTHOR, HEADING, HIDDEN, TITLE
from webie.text.counts import parse_count
from webie.text.garbage import collecting_later
from webie.text.normalize import is_sentence
from webie.text.times import day_order

W, L = tables("lists")
_COUNT = r"\d[\d,]*(?:\.\d+)? ?[kKmM万千]?(?![\w:])|\d+(?=[^\x00-\x7f])"
_ONLY_COUNTS = re.compile(rf"\W*(?:{_COUNT})(?:\W+(?:{_COUNT}))?\W*")
_TOKEN = re.compile(rf"(?P<count>{_COUNT})|(?P<replies>{any_of('replies')})|(?P<other>{any_of('other_counts')})")
_MARKS = ("class", "id", "title", "alt", "src")
_LETTERS = re.compile(r"[^\W\d]+")


class _Cells:
    """The parts of one row, around the link that is its headline."""

    def __init__(self, row: Block, link: Block, reader: DateReader) -> None:
        self.row, self.link = row, link
        self.headline = _headline(link)
        self._blocks = list(row.descendants(self._is_left_out))
        leaves = [block for block in self._blocks if block.text]
        self._lines = [list(line) for _, line in groupby(leaves, key=attrgetter("first_line"))]
        cells = [line for line in (list(filter(_is_cell, line)) for line in self._lines) if line]
        dates = [date for line in cells if not _is_count(line) for date in reader.in_line(line)]
        texts = {leaf: leaf.text for line in cells for leaf in line}
        for date in dates:
            for leaf in date.block.line:
                if leaf in texts and date.block.start <= leaf.start <= date.last.start:
                    texts[leaf] = texts[leaf].replace(date.shown, " ").strip() if date.block is date.last else ""
        self.texts = [(leaf.element, text.lower()) for leaf, text in texts.items() if text]  # without their times
        latest = reader.now + timedelta(days=1)
        times = [date.moment for date in (*dates, *reader.unshown(self._blocks, dates))]
        self.times = [moment for moment in times if moment.time <= latest and moment.precision not in ("month", "year")]

    def _is_left_out(self, block: Block) -> bool:
        """The headline, and the links to a thread's pages. A link around a whole card holds its date too."""
        if block.parent is self.link:
            return (self.headline or "") in " ".join(block.node.text.split())
        return _is_named("pager_class", block.classes) and len(block.node.text.split()) < L.longest_pager

    def author(self) -> str | None:
        """The first name, unless it is that of the last reply's writer."""
        for block in self._blocks:
            is_person = is_profile_link(block) if block.tag == "a" else block.roles & AUTHOR
            # A hidden one is in a copy of the last reply's cell, for narrow screens.
            if not is_person or block is self.link or block.within(HIDDEN) or block.node.select_one("a") is not None:
                continue
            if name := clean_name(block.node.text):
                if any("last" in box.classes for box in block.ancestors() if box.start > self.row.start):
                    break
                return name
        return next(filter(None, (read_byline(line_text(line)).author for line in self._lines)), None)

    def is_pinned(self) -> bool:
        """By a word, class, id, tooltip or icon. An icon is often an empty element, which the page model leaves out."""
        row = self.row.element
        inside = [element for element in (row, *row.select("*")) if element != self.link.element]
        marks = {element.attr(name) for element in inside for name in _MARKS}
        marks.update(box.classes for box in self.row.ancestors(L.marked_levels + 1))
        is_marked = any(_is_named("pinned_class", mark) for mark in marks if mark)
        return is_marked or any(mentions("pinned_label", text) for _, text in self.texts)


@collecting_later()
def list_rows(
    html: Html, links: Iterable[tuple[str, Route]], *, now: datetime, zone: tzinfo, day_first: bool | None = None
) -> list[ListRow]:
    """One row for each thread, article or board among `links` of which the page gives a headline, a time or a count."""
    routes, resolve = dict(links), Resolver(html.base_url)
    urls = {a: resolve((a.attr("href") or "").strip().partition("#")[0]) for a in html.root.select("a[href]")}
    targets = {a: routes[url] for a, url in urls.items() if url in routes}
    # A script may show the rows a tab or a page at a time.
    page = read_blocks(html.body, revealed={box for a in targets for box in a.ancestors}, skim=False)
    anchors = {block: targets[block.element] for block in page.blocks if block.tag == "a" and block.element in targets}
    day_first = day_order([line.text for line in page.lines], html.language) if day_first is None else day_first
    reader = DateReader(now, zone, day_first)
    first_pages: dict[tuple[str, str], str] = {}
    for url, route in sorted(routes.items(), key=lambda link: link[1].page or 0):
        first_pages.setdefault((route.role, route.series), url)
    rows: list[ListRow] = []
    for role in ("content", "list"):
        found = []
        for row, series in _boxes(anchors, role).items():
            inside = [block for block in page.within(row) if block in anchors]
            if role == "content" or _is_board_row(row, inside, anchors, series):
                link = max(inside, key=_title_length) if inside[1:] else inside[0]
                found.append((first_pages[role, series], _Cells(row, link, reader)))
        rows += _summarise(found, html, counted=role == "content")
    return rows


def _boxes(anchors: dict[Block, Route], role: str) -> dict[Block, str]:
    """For each link, the largest box around it that names no other thread (or, for a board, no other like board)."""
    columns: dict[object, dict[Block, str]] = defaultdict(dict)
    for link, route in anchors.items():
        if route.role == role and (role == "content" or not link.node.text.strip().isdigit()):
            columns[look(link.node) if role == "list" else None][link] = route.series
    boxes: dict[Block, str] = {}
    linked = {link.node for link in anchors}
    for column in columns.values():
        is_alone = len(set(column.values())) == 1
        for link, box in own_boxes(column, alike=role == "list").items():
            if is_alone or (role == "list" and sum(a in linked for a in box.node.select("a")) > L.most_in_board_row):
                box = link.closest("tr", "li", "article") or link  # nothing marks where this row ends
            boxes.setdefault(box, column[link])
    return boxes


def _is_board_row(row: Block, links: list[Block], anchors: dict[Block, Route], series: str) -> bool:
    """A board named in a menu, inside a thread's row, or beside its parent board has no row of its own."""
    return row.size > links[0].size and next((anchors[link].series for link in links if link.size), None) == series


@lru_cache(maxsize=4096)
def _is_named(words: str, mark: str) -> bool:
    """A list's rows repeat their classes and icons."""
    return mentions(words, mark) is not None


def _is_cell(leaf: Block) -> bool:
    """The dates and numbers in an excerpt or another headline are not the row's, nor is a member called "2008"."""
    if leaf.link and (leaf.size > L.longest_link or is_profile_link(leaf.link)):
        return False
    return len(leaf.text) <= L.longest_cell and not is_sentence(leaf.text)


def _is_count(line: list[Block]) -> bool:
    return len(line) == 1 and _ONLY_COUNTS.fullmatch(line[0].text) is not None and "-" not in line[0].text


def _title_length(link: Block) -> tuple[bool, int]:
    return link.node.closest("h1, h2, h3, h4") is not None, sum(map(len, _LETTERS.findall(link.node.text)))


def _headline(link: Block) -> str | None:
    """The link's heading or longest line, or the tooltip that gives it in full."""
    heading = next((block for block in link.descendants() if block.roles & (HEADING | TITLE) and block.size), link)
    longest = len(heading.node.text) / 2 + L.longest_time
    parts = (part.node for part in heading.descendants() if part.tag in ("span", "time", "em", "i"))
    dates = {part for part in parts if len(part.text) < longest and is_mostly_time(" ".join(part.text.split()))}
    shown = max(text_of(heading.node, dates).split("\n"), key=len)
    tooltip = " ".join(link.attr("title").split())
    return (tooltip if tooltip.startswith(shown.rstrip(". …")) else shown) or None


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
            row = replace(row, headline=cells.headline, author=cells.author())
            if cells.times and (len(cells.times) > 1 or not count or not is_forum):
                first = min(cells.times, key=lambda moment: moment.time)
                row = replace(row, published=first.time, published_precision=first.precision)
        if row.last_post or row.reply_count is not None or row.headline:
            rows[url] = replace(row, pinned=True) if counted and cells.is_pinned() else row
    return list(_pin_out_of_order(list(rows.values()))) if counted else list(rows.values())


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
