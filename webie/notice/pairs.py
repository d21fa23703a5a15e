"""Names and values as a page's lines lay them out, before any domain gives them a meaning."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from webie.notice.catalogue import Catalogue
from webie.notice.language import pattern
from webie.notice.lines import Line
from webie.notice.vocabulary import LONGEST_LABEL, key_of

_COLON = re.compile(r"(?:(?<!\d)|(?![:：] ?\d))[:：︰∶]+(?!//)|】(?![:：])")
_CLAUSE_END = re.compile(r"[。；;，,！!|]|\s(?=[（(]?[\d一二三四五六七八九十]{1,2}[、.．)）]\D)")
_OPENING = re.compile(r"[（(【\[][^）)】\]]*$")
_WORDY = re.compile(r"[^\W\d][\w（）()/ -]{1,15}")
_LONGEST_KEY = 14


@dataclass(slots=True)
class Pair:
    """A name and the value beside or under it."""

    label: str
    value: str  # "" for a heading
    line: int  # where the value stands
    loose: bool = False  # nothing but their places joins the two
    record: int = 0  # shared by one row, or one column, of a table
    rank: int = 0  # of that record, in a ranking
    one_of_many: bool = False  # the table has other records


def pairs_in_line(line: Line, number: int, catalogue: Catalogue) -> list[Pair]:
    text = line.text
    colons = list(_COLON.finditer(text)) if ":" in text or "：" in text or "】" in text or "︰" in text else []
    if "】" in text:  # 【工作地点】北京
        named = {found.end() for found in re.finditer("【([^【】]{2,12})】", text) if catalogue.knows(found[1])}
        colons = [colon for colon in colons if colon[0] != "】" or colon.end() in named]
    if colons:
        return _split_at_colons(text, colons, number, catalogue)
    if len(text) > 2 * LONGEST_LABEL or line.linked:
        return []
    if catalogue.knows(text):
        return [Pair(text, "", number, loose=True)]
    return list(_neighbouring_leaves(line, number, catalogue))


def _split_at_colons(text: str, colons: list[re.Match[str]], number: int, catalogue: Catalogue) -> list[Pair]:
    labels = []  # start, end, and where the value starts
    floor = 0
    for colon in colons:
        floor = max(floor, colon.start() - 2 * LONGEST_LABEL)
        start = _label_start(text[floor : colon.start()], catalogue, opens_line=floor == 0)
        if start is not None:
            if start and (heading := _heading_start(text[floor : floor + start], catalogue, floor == 0)) is not None:
                labels.append((floor + heading, floor + start, floor + start))
            labels.append((floor + start, colon.start(), colon.end()))
        floor = colon.end()
    return [
        Pair(text[start:end].strip(" ，,"), text[value:following].strip(" :："), number, loose=end == value)
        for (start, end, value), (following, _, _) in pairwise([*labels, (len(text), 0, 0)])
    ]


def _heading_start(before: str, catalogue: Catalogue, opens_line: bool) -> int | None:
    """Where a heading starts that runs on into a name: 1.采购人信息 名称：…"""
    before = before.rstrip(" ，,")
    start = max((end.end() for end in _CLAUSE_END.finditer(before)), default=0 if opens_line else None)
    return start if start is not None and catalogue.knows(before[start:]) else None


def _label_start(before: str, catalogue: Catalogue, *, opens_line: bool) -> int | None:
    """Where the name starts in the text before a colon, which may begin with the value before it."""
    if opens_line and catalogue.knows(before):
        return 0
    clause = max((end.end() for end in _CLAUSE_END.finditer(before)), default=0)
    if opening := _OPENING.search(before, clause):
        clause = opening.start() + 1
    words = [clause, *(space.end() for space in re.finditer(" ", before) if space.start() >= clause)]
    for start in words:
        if catalogue.knows(before[start:]) and not _is_spaced_out(before, start):
            return start
    whole = pattern(r"^\W*{numbering}").sub("", before[clause:]).strip()
    if (opens_line or clause) and _WORDY.fullmatch(whole):
        return clause
    if len(words) > 1 and _WORDY.fullmatch(before[words[-1] :]):
        return words[-1]
    for start in range(max(clause, len(before) - _LONGEST_KEY), len(before) - 1):
        if before[start].isalpha() and catalogue.knows_exactly(key_of(before[start:])):
            return start
    spaced = re.search(r"(?<!\S)(?:[^\W\d] )+[^\W\d] ?$", before)
    return spaced.start() if spaced else 0 if _WORDY.fullmatch(before.strip()) else None


def _is_spaced_out(text: str, start: int) -> bool:
    """Whether this place is inside a name written as 质 疑 联 系 人."""
    return start >= 2 and text[start - 2].isalpha() and text[start - 3 : start - 2] in ("", " ")


def _neighbouring_leaves(line: Line, number: int, catalogue: Catalogue) -> Iterator[Pair]:
    """<span>学历</span><span>本科</span>, or the same with spaces between."""
    leaves = [leaf for each in line.leaves if (leaf := " ".join(each.split()))]
    leaves = leaves if len(leaves) > 1 else line.text.split()
    if len(leaves) > 1 and catalogue.knows(leaves[0]):
        names = [at for at, leaf in enumerate(leaves) if catalogue.knows(leaf)]
        for start, end in pairwise([*names, len(leaves)]):
            yield Pair(leaves[start], " ".join(leaves[start + 1 : end]), number, loose=True)
