"""What is known of a page before its posts are: its times, its title, and which texts may be names."""

import re
from bisect import bisect_left
from collections.abc import Collection
from datetime import datetime, tzinfo

from webie.auto.fields.author.posts import Names
from webie.auto.fields.date import DateCandidate, find_post_dates, label_sizes
from webie.auto.fields.metadata import read_metadata
from webie.auto.fields.title import Headline, TitleHints, choose_headline, headline_candidates
from webie.auto.records.measures import is_profile_link, measure
from webie.auto.weights import tables
from webie.auto.words import is_control, mentions
from webie.page import Html, Node
from webie.page.blocks import Block, blocks_of, read_blocks
from webie.page.roles import ANSWER, ASIDE, COLUMN, COMMENT, INSERTED, SIGNATURE

W, L = tables("survey")
_COUNTS = re.compile(r"\d[\d,]*(?: / [\d,]+)?")


class Survey:
    """A whole page, or with `left_out` the part that holds an article's comments, which has no title."""

    def __init__(
        self, html: Html, now: datetime, zone: tzinfo, day_first: bool | None, left_out: Collection[Node] = ()
    ) -> None:
        self.page = page = read_blocks(html.body, left_out) if left_out else blocks_of(html)
        dates = find_post_dates(page, now, zone, day_first, html.language)
        measure(page, label_sizes(page, dates))
        headline = Headline("") if left_out else self._headline(html, dates)
        self.title, self.heading = title, _ = headline.text or None, headline.block
        dates = [
            date for date in dates if not (title and date.shown and date.shown in title and title in date.block.text)
        ]
        listed = self._counted_rows(dates)
        self.dates = [date for date in dates if date.block not in listed]
        self.names = Names(page, self.dates, title, listed)
        self.teased: set[DateCandidate] = set()  # the times of other pages, in rows that lead there
        self._places = [date.block.start for date in self.dates]

    def _headline(self, html: Html, dates: list[DateCandidate]) -> Headline:
        hints = TitleHints(html, self.page, read_metadata(html))
        end = dates[-1].block.first_line if dates else len(self.page.lines)  # a heading below every post is a sidebar's
        candidates = [
            each
            for each in headline_candidates(self.page, hints)
            if each.lines.start <= end or hints.agreement(each.text) == 1
        ]
        return choose_headline(candidates, hints, self.page, range(0)) or Headline("")

    def _counted_rows(self, dates: list[DateCandidate]) -> set[Block]:
        """The blocks of dated table rows that have cells of bare numbers, as a list of boards or threads has."""
        dated = {
            next((block for block in date.block.ancestors(L.row_levels) if block.tag == "tr"), None) for date in dates
        }
        rows = [row for row in dated if row and self._numbers_in(row) > 1]
        return {block for row in rows for block in self.page.within(row)} if len(rows) >= L.fewest_rows else set()

    def _numbers_in(self, row: Block) -> int:
        cells = [self.page.text(cell) for cell in row.children if 0 < cell.size < L.longest_count]
        return sum(cell.count("/") + 1 for cell in cells if _COUNTS.fullmatch(cell))

    def dates_in(self, start: int, end: int) -> list[DateCandidate]:
        return self.dates[bisect_left(self._places, start) : bisect_left(self._places, end)]

    def is_aside(self, block: Block) -> bool:
        """Whether a block is in a side column or the like. A wrapper named so holds most of the page."""
        for above in reversed(list(block.ancestors(L.aside_levels))):
            if (
                above.roles & (ASIDE | COLUMN) or above.tag in ("aside", "nav", "footer")
            ) and above.size * 2 < self.page.blocks[0].size:
                return True
            if above.roles & (COMMENT | ANSWER) and above.parent:
                break  # a comment section has its own "hot" and "latest"
        return False

    def is_headline(self, link: Block, authors: Collection[Block | None] = ()) -> bool:
        """Whether a block is a link that names another page. `authors` are the links that name writers."""
        if link.tag != "a" or link.size < L.shortest_headline or (link in authors and link.size <= L.longest_name):
            return False
        text, href = self.page.text(link), link.attr("href")
        if not href or "#" in href or href.startswith("javascript") or self.dates_in(link.start, link.end):
            return False
        if text.startswith(("http", "@")) or mentions("reply_subject", text) or (self.title or "\n") in text:
            return False
        return not (is_profile_link(link) or is_control(text) or link.within(SIGNATURE | INSERTED))

    def headlines_in(self, start: int, end: int, authors: Collection[Block | None] = ()) -> list[str]:
        links = (block for block in self.page.blocks[max(start, 0) : end] if block.tag == "a")
        return [self.page.text(link) for link in links if self.is_headline(link, authors)]

    def dates_teaser(self, date: DateCandidate) -> bool:
        """Whether a time is in the row of another page, or has only that page's headline on its line."""
        others = [leaf for leaf in date.block.line if not date.block.start <= leaf.start < date.last.end]
        link = others[0].link if len(others) == 1 else None
        return date in self.teased or (link is not None and self.is_headline(link, [link]))
