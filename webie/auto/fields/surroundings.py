"""The byline area: the lines where an article's time and credits may stand, and how near each is."""

import re
from collections.abc import Callable

from webie.auto.weights import tables
from webie.page.blocks import Block, Line, PageBlocks
from webie.text.normalize import HAS_HAN

W, L = tables("surroundings")
_KANA = re.compile("[\u3040-\u30ff]")


def links_in(line: Line) -> list[Block]:
    return list(dict.fromkeys(leaf.link for leaf in line if leaf.link and leaf.link.tag == "a"))


class Surroundings:
    """The lines around a headline (`top`) and a text. `is_comment` tells of a line after the text."""

    def __init__(
        self, page: PageBlocks, title: str, top: range, text: range, is_comment: Callable[[int], bool]
    ) -> None:
        self.page, self.title, self.text = page, title, text
        self.top = top = top or range(text.start, text.start)
        self.nearness = {number: 1.0 for number in top if page.lines[number].text not in title}  # from 0 to 1
        below = min(top.stop + L.below_headline, max(text.start, top.stop) + L.into_text)
        for numbers, nearness, fade in (
            (range(top.stop, below), 1.0, W.fade_below_headline),
            (range(text.start - 1, max(text.start - L.above_text, top.stop - 1), -1), W.above_text, W.fade),
            (range(top.start - 1, top.start - L.above_headline, -1), W.above_headline, W.fade_above_headline),
            (range(text.stop - 1, max(text.stop - L.into_text, text.start), -1), W.end_of_text, W.fade),
            (range(text.stop, text.stop + L.below_text), W.below_text, W.fade_below_text),
        ):
            for step, number in enumerate(numbers):
                if 0 <= number < len(page.lines) and (number < text.stop or not is_comment(number)):
                    self.nearness[number] = max(self.nearness.get(number, 0), nearness - fade * step)
        sample = "".join(line.text[: L.sample_width] for line in page.lines[text.start : text.start + L.sample_lines])
        shares = (title, W.han_in_title), (sample, W.han_in_text)
        in_han = any(sum(map(len, HAS_HAN.findall(part))) > len(part) * share for part, share in shares)
        self.is_chinese = in_han and not _KANA.search(sample + title)

    def is_prose(self, number: int) -> bool:
        line = self.page.lines[number]
        last = line.text.rstrip('"”’')[-1:]
        is_long_sentence = last == "." and line.size * (1 - line.linked) > L.shortest_sentence
        return len(line.text) > L.longest_byline or last in ("。", "！", "？") or is_long_sentence
