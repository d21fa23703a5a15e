"""The lines where an article's time and credits may stand, and how near each is to the headline or the text."""

import re

from webie.auto.article.headline import Headline
from webie.auto.article.prose import TextDensity, prose_in
from webie.page import Element
from webie.page.blocks import MENU, Line
from webie.page.roles import COMMENT

_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


def links_in(line: Line) -> list[Element]:
    """The first few links of a line that is no menu."""
    if not line.linked or line.text == MENU:
        return []
    element = line.block.element
    return [link for link in (element.closest("a"), *element.select("a[href]")[:4]) if link is not None]


class Surroundings:
    def __init__(self, prose: TextDensity, headline: Headline | None, text: range) -> None:
        self.prose = prose
        self.page = page = prose.page
        self.text = text
        self.nearness: dict[int, float] = {}  # by line number, from 0 to 1
        top = range(headline.start, headline.end) if headline and headline.node else range(text.start, text.start)
        self.top = top
        self.title = headline.text if headline else ""
        self.nearness |= {number: 1.0 for number in top if page.lines[number].text not in self.title}
        self._add(range(top.stop, min(top.stop + 25, max(text.start + 4, top.stop + 4))), 1.0, 0.025)
        self._add(range(text.start - 1, max(text.start - 12, top.stop - 1), -1), 0.8, 0.03)
        self._add(range(top.start - 1, top.start - 9, -1), 0.75, 0.07)
        self._add(range(text.stop - 1, max(text.stop - 4, text.start), -1), 0.45, 0.03)
        self._add(range(text.stop, text.stop + 10), 0.5, 0.035)
        sample = "".join(line.text[:100] for line in page.lines[text.start : text.start + 10])
        in_han = any(len(_HAN.findall(part)) > len(part) * share for part, share in ((self.title, 0.6), (sample, 0.3)))
        self.is_chinese = in_han and not _KANA.search(sample + self.title)

    def _add(self, numbers: range, nearness: float, fade: float) -> None:
        lines = self.page.lines
        for step, number in enumerate(numbers):
            if 0 <= number < len(lines) and not self._is_comment(number):
                self.nearness[number] = max(self.nearness.get(number, 0), nearness - fade * step)

    def _is_comment(self, number: int) -> bool:
        if number < self.text.stop:
            return False
        blocks = (
            self.page.lines[number].block.ancestors(8)
            if self.prose.trust[self.page.lines[number].block.start] < 1
            else ()
        )
        return self.prose.is_response(number) or any(
            block.roles & COMMENT and not block.has_line(self.text.start) for block in blocks
        )

    def is_prose(self, number: int) -> bool:
        line = self.page.lines[number]
        return len(line.text) > 200 or (
            line.text.rstrip('"”’')[-1:] in ("。", "！", "？") or (line.text[-1] == "." and prose_in(line) > 90)
        )
