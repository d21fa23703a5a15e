"""Values with no name beside them: the row of facts under a job's title, the title itself, and sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from webie.notice.labelled import Found, Trust
from webie.notice.language import pattern, tight
from webie.notice.lines import HEADINGS, Line
from webie.notice.pairs import Pair
from webie.notice.values import mended, wording
from webie.notice.vocabulary import Slot, Vocabulary

_BETWEEN_FACTS = re.compile(r"[|｜丨]|\s+[/·•]\s*|[/·•]\s+|\s{2,}")
_EDGES = " /|·•,，;；【】[]\xa0"
_FACT_ROW = 8  # lines
_FACTS_WITHIN = 600  # lines
_LONGEST_FACTS = 100
_MOST_TRIES = 12
_MOST_SENTENCE_TEXT = 60_000

Titles = list[tuple[str, int | None]]  # each with its line


class Unlabelled:
    """Finds a page's values by their form and place."""

    def __init__(self, lines: list[Line], pairs: list[list[Pair] | None], titles: Titles) -> None:
        self._lines, self._pairs, self._titles = lines, pairs, titles

    def facts(self, domain: Vocabulary, named: list[Found]) -> list[Found]:
        """The first place where bare values of several attributes stand together, and the heading over it."""
        slots = [slot for slot in domain.attributes if "Bare" in slot.rules]
        row = self._fact_row(slots, named) if slots else []
        anchor = next((each.line for each in row + named if "common" not in each.slot.roles), None)
        headings = [
            found
            for slot in domain.attributes
            if "Heading" in slot.rules and anchor is not None
            for found in self._headings(slot, anchor, slots, named)
        ]
        return headings + row

    def _fact_row(self, slots: list[Slot], named: list[Found]) -> list[Found]:
        named_at = {each.line: each.slot for each in named if each.slot in slots}
        named_at |= next(({each.line: each.slot} for each in named if "common" not in each.slot.roles), {})
        run: list[Found] = []
        gap = 0
        for number, line in enumerate(self._lines[:_FACTS_WITHIN]):
            gap += bool(line.text) and not line.linked
            if gap > _FACT_ROW // 2:
                if self._is_fact_row(run, named_at):
                    break
                run = []
            if 0 < len(line.text) <= _LONGEST_FACTS and not self._pairs[number]:
                facts = [(slot, text) for piece in _pieces(line) for slot, text in _bare(slots, piece)]
                facts = [fact for fact in facts if "common" in fact[0].roles or not line.linked]
                if len(facts) <= len({slot for slot, _ in facts}) + 2:  # many of one kind are a menu
                    run += [Found(slot, text, number, Trust.NAMED) for slot, text in facts]
                    gap = 0 if facts else gap
        if not self._is_fact_row(run, named_at):
            return []
        # A lone place or firm further up belongs to the site's banner.
        start = next(each.line or 0 for each in run if "common" not in each.slot.roles)
        nearest: dict[Slot, Found] = {}
        for each in sorted(run, key=lambda each: abs((each.line or 0) - start - 0.4)):
            if (each.line or 0) >= start - 2:
                nearest.setdefault(each.slot, each)
        return list(nearest.values())

    def _is_fact_row(self, run: list[Found], named_at: dict[int | None, Slot]) -> bool:
        telling = [each for each in run if "common" not in each.slot.roles]
        if not telling:
            return False
        start = telling[0].line or 0
        near = {named_at[at] for at in range(start - 3, start + _FACT_ROW) if at in named_at}
        return len({each.slot for each in run} | near) > 1

    def _headings(self, slot: Slot, anchor: int, bare: list[Slot], named: list[Found]) -> Iterator[Found]:
        title = "".join(text for text, line in self._titles if line is None).replace(" ", "").lower()
        scored = []
        for number in range(max(anchor - 30, 0), anchor + 1):
            line = self._lines[number]
            text = self._heading_text(number, slot, bare)
            fitting = [rule for rule in slot.rules["Heading"] if text and rule.pattern.search(text)]
            if not fitting:
                continue
            fits = not all(rule.weak for rule in fitting)
            in_title = text.replace(" ", "").lower() in title
            level = 2 if line.element.tag == "h1" else 1 if line.element.tag in HEADINGS else 0
            score = 3 * fits + 2 * in_title + level - 2 * line.linked - (anchor - number) / 5
            if score >= 0.5 or (number >= anchor - 1 and score >= -0.2 and not named):
                scored.append((score, number, text))
        if scored:
            _, best, text = max(scored)
            yield Found(slot, text, best, Trust.SENTENCE)
            yield from self._later_headings(slot, best, bare, named)

    def _later_headings(self, slot: Slot, first: int, bare: list[Slot], named: list[Found]) -> Iterator[Found]:
        """Those of further positions on the page: marked up like the first, and followed by their own values."""
        model = self._lines[first].element
        starts = {each.line for each in named if "repeats" in each.slot.roles and "key" not in each.slot.roles}
        if self._lines[first].linked:  # the entries of a list have no names beside their values
            shown = enumerate(self._lines[:_FACTS_WITHIN])
            starts |= {at for at, line in shown if any(any(_bare(bare, piece)) for piece in _pieces(line))}
        for number in range(first + 1, len(self._lines)):
            element = self._lines[number].element
            alike = element.tag == model.tag and element.attr("class") == model.attr("class")
            if alike and not starts.isdisjoint((number + 1, number + 2)):
                text = self._heading_text(number, slot, bare)
                if text and any(rule.pattern.search(text) for rule in slot.rules["Heading"] if not rule.weak):
                    yield Found(slot, text, number, Trust.GUESS)

    def _heading_text(self, number: int, slot: Slot, bare: list[Slot]) -> str:
        line = self._lines[number]
        if not 2 <= len(line.text) <= 60 or self._pairs[number] or pattern("{breadcrumb}").search(line.text):
            return ""
        text = line.text
        for piece in _pieces(line)[1:]:
            if any(found.type != "text" for found, _ in _bare(bare, piece)):
                text = text[: text.find(piece)] if piece in text else text
        text = pattern("^{numbering}").sub("", text).strip(_EDGES.replace("【】[]", ""))
        return "" if any(_bare(bare, text)) or len(text) < 2 else wording(slot, text)

    def in_titles(self, slot: Slot) -> Iterator[Found]:
        for rule in slot.rules.get("Title", ()):
            for title, line in self._titles:
                if text := wording(slot, rule.pattern.pick(tight(title))):
                    yield Found(slot, text, line, Trust.GUESS if rule.weak else Trust.TITLE)

    def in_sentences(self, slot: Slot) -> Iterator[Found]:
        for rule in slot.rules.get("Sentence", ()):
            text, starts = self._text
            offset = 0
            for _ in range(_MOST_TRIES):
                if (match := rule.pattern.search(text[offset:])) is None:
                    break
                group = match.lastindex or 0
                if value := wording(slot, match[group]):
                    line = bisect_right(starts, offset + match.start(group)) - 1
                    yield Found(slot, value, line, Trust.GUESS if rule.weak else Trust.SENTENCE)
                    break
                offset += max(match.end(), 1)

    @cached_property
    def _text(self) -> tuple[str, list[int]]:
        texts = ["" if line.linked else mended(line.text) for line in self._lines]
        return "\n".join(texts)[:_MOST_SENTENCE_TEXT], [0, *accumulate(len(text) + 1 for text in texts)]


def _pieces(line: Line) -> list[str]:
    """The parts of a line that its markup or its separators set apart."""
    leaves: list[str] = []
    for leaf in line.leaves:
        if leaves and (
            pattern("{unit}").match(leaf.lstrip()) or pattern(r"\d[-~～]$|^招聘?$").search(leaves[-1].strip())
        ):
            leaves[-1] = leaves[-1].rstrip() + leaf.lstrip()
        elif not leaf.isspace():
            leaves.append(leaf)
    pieces = (piece.strip(_EDGES + "\n\t\r") for leaf in leaves for piece in _BETWEEN_FACTS.split(leaf))
    return [" ".join(piece.split()) for piece in pieces if piece]


def _bare(slots: list[Slot], piece: str) -> Iterator[tuple[Slot, str]]:
    if len(piece) > 40:
        return
    for slot in slots:
        for rule in slot.rules["Bare"]:
            if match := rule.pattern.fullmatch(piece):
                yield slot, match[match.lastindex or 0]
                return
    words = piece.split() if " " in piece else re.split("[/，,]", piece)
    if 1 < len(words) <= 8:
        found = [each for word in words for each in _bare(slots, word)]
        yield from found if " " in piece or len(found) > 1 else ()
