"""One domain's reading of a page's pairs, in page order: each name is taken in the light of those above it."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import takewhile

from webie.notice.language import pattern, tight
from webie.notice.lines import HEADINGS, Line
from webie.notice.pairs import Pair
from webie.notice.values import is_organisation, wording
from webie.notice.vocabulary import Meaning, Slot, Vocabulary, spellings

_MOST_PROSE_LINES = 60


class Trust(IntEnum):
    """Where a value came from, best first."""

    NAMED = 0
    LISTED = 1  # named, but in a table or by its place alone
    SENTENCE = 2
    WEAK_NAME = 3
    TITLE = 4
    GUESS = 5
    RUNNER_UP = 6  # belongs to its group, never to the record


@dataclass(slots=True)
class Found:
    """A candidate value of one attribute."""

    slot: Slot
    text: str
    line: int | None  # None: the page's <title>
    trust: Trust
    label: str = ""
    record: int = 0


def _stands_for_itself(slot: Slot, text: str) -> bool:
    """Whether a value that only follows its name is not the next item, or its number."""
    if slot.type == "organisation":
        return is_organisation(text)
    if slot.type == "money":
        return len(text) > 1
    return slot.type not in ("text", "name") or not pattern("{numbering}").match(text)


class Reading:
    """The values that one domain finds among a page's pairs."""

    def __init__(self, domain: Vocabulary, lines: list[Line], pairs: list[list[Pair] | None]) -> None:
        """`pairs` has those of each line: none for plain text, None where a table has used the line."""
        self.domain, self._lines, self._pairs = domain, lines, pairs
        self.found: list[Found] = []
        self.extras: list[Pair] = []
        self.records: dict[str, set[int]] = {}  # the table records in which each text stands
        self._first, self._rest = (
            next((slot for slot in domain.attributes if role in slot.roles), None) for role in ("first", "rest")
        )
        self._heading: Pair | None = None  # the last name that had no value
        self._awaited: tuple[Meaning, ...] = ()
        self._owners: list[Slot] = []  # whose sub-attributes may follow; two where columns stand side by side
        self._owner_row = -1
        self._owner_record = 0  # an owner named in a table's record owns nothing outside it
        self._seen = Counter[tuple[int, str]]()
        for number, line in enumerate(lines):
            if (own := pairs[number]) is not None and line.text.strip(":："):
                for pair in own:
                    self._read_pair(pair)
                if not own:
                    self._read_text(number)

    def _read_pair(self, pair: Pair) -> None:
        if pair.record:
            self.records.setdefault(tight(pair.value), set()).add(pair.record)
        if self._owner_record not in (0, pair.record):
            self._owners, self._owner_record = [], 0
        meanings = self._in_context(pair) or self.domain.meanings(pair.label)
        meanings = meanings or self._candidate(pair) or self._summed(pair)
        if not pair.value:
            self._open(pair, meanings)
        elif meanings:
            for slot, weak in meanings:
                self._take(slot, pair, weak=weak or (len(meanings) > 1 and slot.type in ("text", "prose")))
            self._set_owner(meanings, pair)
        elif not self._take_awaited(pair):
            self.extras.append(pair)
            if is_organisation(pair.value) and not pair.record:
                self._owners = []

    def _in_context(self, pair: Pair) -> tuple[Meaning, ...]:
        keys = spellings(pair.label)[0]
        ranked = self._rest if pair.rank > 1 else self._first
        owners = [ranked] if pair.rank and ranked else self._owners
        parts = [part for owner in owners for key in keys[:2] if (part := owner.parts.get(key))]
        if parts:
            parts = list(dict.fromkeys(parts))
            place = (self._lines[pair.line].row, keys[-1])
            self._seen[place] += 1
            return ((parts[(self._seen[place] - 1) % len(parts)], False),)
        if self._heading and keys and len(keys[-1]) == 2:  # 时间 under 开标, or under 开标时间及地点
            ending = [(slot, weak) for slot, weak in self._awaited if any(key.endswith(keys[-1]) for key in slot.keys)]
            heading = spellings(self._heading.label)[0]
            return tuple(ending) or (self.domain.meanings(heading[-1] + keys[-1]) if heading else ())
        return ()

    def _candidate(self, pair: Pair) -> tuple[Meaning, ...]:
        """The first firm in a ranked record is the candidate, whatever its column is called."""
        if not (pair.rank and self._first and is_organisation(pair.value)):
            return ()
        of_record = takewhile(lambda each: each.record == pair.record, reversed(self.found))
        return () if any(each.slot.type == "organisation" for each in of_record) else ((self._first, True),)

    def _summed(self, pair: Pair) -> tuple[Meaning, ...]:
        """合计 after an amount, with only lots between the two, is the total of that attribute."""
        if pair.record or not (self.found and self.found[-1].slot.adds_up and pattern("{total}").fullmatch(pair.label)):
            return ()
        between = self._lines[(self.found[-1].line or 0) + 1 : pair.line]
        return ((self.found[-1].slot, False),) if all(pattern("{lot}").match(line.text) for line in between) else ()

    def _open(self, pair: Pair, meanings: tuple[Meaning, ...]) -> None:
        self._heading, self._awaited = pair, meanings
        if meanings or pair.loose or pattern("{numbering}").match(pair.label):
            self._set_owner(meanings, pair)
        for slot, weak in meanings:
            if slot.type == "prose":
                self._take(slot, pair, weak=weak)

    def _set_owner(self, meanings: tuple[Meaning, ...], pair: Pair) -> None:
        owners = [slot.owner or slot for slot, _ in meanings if slot.owner or slot.parts]
        row = self._lines[pair.line].row
        if owners and owners[0] in self._owners and (row != self._owner_row or meanings[0][0].owner):
            return
        if owners and row == self._owner_row and not pair.record:
            self._owners = list(dict.fromkeys(self._owners + owners))
        elif owners or not (pair.record or (meanings and "repeats" in meanings[0][0].roles)):
            self._owners, self._owner_record = owners, pair.record
        self._owner_row = row if owners else -1

    def _read_text(self, number: int) -> None:
        line, heading = self._lines[number], self._heading
        if heading and 0 < number - heading.line <= 2 and self._take_awaited(Pair("", line.text, number, True)):
            return
        self._awaited = ()
        if len(line.text) < 24 and (line.element.tag in HEADINGS or pattern("{numbering}").match(line.text)):
            self._heading, self._owners = Pair(line.text, "", number), []
        elif len(line.text) > 40 or pattern("{org_end}").search(line.text):
            self._heading, self._owners = None, []

    def _take_awaited(self, pair: Pair) -> bool:
        """A value under the name that stood alone above it, or behind an inner name: 中标金额：总价：5 万元."""
        heading = self._heading
        if heading is None or pair.record or pair.line - heading.line > 2:
            return False
        if pair.label and not (
            pair.line == heading.line or pattern(r"\W*{numbering}?(?:{lot}|[大小]写|人民币)").match(pair.label)
        ):
            return False
        joined = Pair(heading.label, pair.value, pair.line, loose=heading.loose or pair.line > heading.line)
        awaited = [(slot, weak) for slot, weak in self._awaited if slot.type != "prose"]
        taken = [slot for slot, weak in awaited if self._take(slot, joined, weak=weak)]
        if not pair.label:
            self._awaited = tuple(meaning for meaning in self._awaited if taken and meaning[0] not in taken)
        return bool(taken)

    def _take(self, slot: Slot, pair: Pair, *, weak: bool) -> bool:
        if pair.rank > 1 and slot is self._first:
            slot = self._rest or slot
        text = self._prose(pair) if slot.type == "prose" else wording(slot, pair.value)
        if not text or (pair.loose and not _stands_for_itself(slot, text)):
            return False
        trust = Trust.WEAK_NAME if weak else Trust.LISTED if pair.record or pair.loose else Trust.NAMED
        if slot.type == "organisation" and not is_organisation(text):
            trust = Trust.WEAK_NAME
        if pair.one_of_many and "repeats" not in slot.roles:  # an item's name is not the project's
            trust = Trust.GUESS
        self.found.append(
            Found(slot, text, pair.line, Trust.RUNNER_UP if pair.rank > 1 else trust, pair.label, pair.record)
        )
        if slot.adds_up and (total := pattern("{total_after}").search(pair.value)):
            self._take(slot, replace(pair, label=total[1], value=total[2]), weak=weak)
        if slot.owner:
            self._owner_row = -1 if len(self._owners) < 2 else self._owner_row
        return True

    def _prose(self, pair: Pair) -> str:
        """The value with the lines after it, up to the next name or heading or the end of their box."""
        texts = [pair.value] if pair.value else []
        box = self._lines[pair.line].element.parent if pair.value else None
        stop = pair.line if self._pairs[pair.line] is None else pair.line + _MOST_PROSE_LINES
        for number in range(pair.line + 1, min(stop, len(self._lines))):
            line, own = self._lines[number], self._pairs[number]
            box = box or line.element.parent
            named = own and (self.domain.meanings(own[0].label) and line.text.startswith(own[0].label))
            heading = line.element.tag in HEADINGS or pattern("[一二三四五六七八九十]+[、.．]").match(line.text)
            if own is None or named or (heading and texts) or line.linked or line.element.parent != box:
                break
            texts.append(line.text)
        return "" if pattern("{nothing}").fullmatch(text := "\n".join(texts).strip()) else text
