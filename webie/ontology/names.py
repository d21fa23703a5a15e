"""Named entity recognition: people, places, organisations, titles, dates, money and numbers."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import accumulate, starmap
from operator import itemgetter
from typing import NamedTuple

import regex

from webie.ontology.language import kind_named, words
from webie.text.money import find_amounts
from webie.text.times import find_times
from webie.text.words import Token, is_known_word, stop_words

VALUE_KINDS = frozenset({"date", "money", "number"})
MINUS = "-−－﹣负負"
# Opens a sentence with a capital, but is no name.
PARTICIPLE = r"(?:Starring|(?:[A-Za-z]{3,}ed|Born|Built|Made|Run|Set|Written)\s(?:by|[io]n|a[st]|for|with|and|around))"

_ANY_DAY = datetime(2000, 6, 1, tzinfo=UTC)  # only where a date stands is used, not what it means
_TITLE = re.compile(r"(?<=《)[^《》\n]{1,80}(?=》)")
_QUOTED_TITLE = re.compile(r'(?<![^\s(])["“]([A-Z0-9(.][^"“”\n\u3000-\u9fff]{0,60}?),?["”](?!\w)')
_DATE_HINT = re.compile(
    r"[\d一二三四五六七八九十半两](?:\s?[月日号点时]|个?(?:分钟|小时|天|周|月|年)前|[-/.:]\d)"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b| ago\b"
)
_PADDING = "\n\ufffd\n"
_YEAR = r"(?:1[0-9]|20)[0-9]{2}"
# Dates of history and bare years, which the reader of posts' times leaves alone.
_CHINESE_YEAR = re.compile(r"(?<![0-9.])[0-9]{3,4}年(?:[0-9]{1,2}月(?:[0-9]{1,2}[日号])?)?(?!代)")
_ENGLISH_YEAR = re.compile(rf"(?<=[a-z,] ){_YEAR}(?![\w%]|[.,][0-9])|(?<=\(){_YEAR}(?=\))")
_MONTH_BEFORE = re.compile(r"(?:\b[0-9]{1,2} )?\b([A-Z][a-z]+)(?: [0-9]{1,2})?,? \Z")
_NUMBER = re.compile(r"\d(?<![A-Za-z\d]\d)\d*(?:,\d{3})*(?:\.\d+)?(?:[%％]|[十百千万亿]+)?")
_SCALED = re.compile(r"(?<=\d)[百千万亿]")  # no surname: 3万人
_RANGE_OPENS = re.compile(r"[\d十百千万亿][%％℃°]?[^\W\d]{0,3} ?\Z")
_MEASURED = re.compile(r"\d+(?:[.,]\d|[%％℃°度十百千万亿]|摄氏)")
_CAPITAL_WORD = r"(?:\p{Lu}\.(?:\p{Lu}\.)*|(?:[dl]')?\p{Lu}[\p{Ll}\p{Lu}\p{M}\d]*+(?:[-'’](?!s\b)[\p{Ll}\p{Lu}\d]++)*+)"
_WORD_BEFORE = re.compile(r"([A-Za-z]+)\.? \Z")
_PARTICIPLE = re.compile(PARTICIPLE + " ")
_SHORTEST_CUT_NAME = 4
_DOTS = frozenset("·•・‧")
# One letter a token, so that a regular expression finds the few tokens worth a look.
_CODES = {"nr": "P", "nrt": "P", "nrfg": "P", "ns": "S", "nt": "O", "v": "v", "m": "m", "eng": "e"}
_FUNCTION_TAGS = frozenset("pcurye")
_NAME_TOKEN = re.compile(r"[PFSne]?[PFSne](?:\.[PFSnev][PFS]?)+|[PFS]|O+")
_ORGANIZATION_BODY = re.compile(r"(?:S[Sn]{0,3}?[nvmePF]{0,3}S?|[PF]?)[nePF]{0,4}(?:\(S\)[nve]{0,3})?\Z")
_AFTER_VERB = re.compile(r"S+[nmePF]+v(?=[PF])")


class Name(NamedTuple):
    """`kind` is person, place, country, organization, title, date, money or number; or name, for any other."""

    start: int
    end: int
    kind: str


def find_names(text: str, tokens: list[Token]) -> list[Name]:
    """In text order, and never overlapping."""
    chinese = [] if text.isascii() else list(_chinese_names(_join_transliterations(text, tokens)))
    names = without_overlaps(
        len(text),
        (Name(*match.span(), "title") for match in _TITLE.finditer(text)),
        (Name(*match.span(1), "title") for match in _QUOTED_TITLE.finditer(text) if not match[1].endswith(".")),
        (Name(amount.start, amount.end, "money") for amount in find_amounts(text)),
        sorted(_dates(text), key=lambda name: name.start - name.end),
        sorted((name for name in chinese if name.kind == "organization"), key=_organization_rank(text)),
        (name for name in chinese if not _SCALED.match(text, name.start)),
        _latin_names(text),
        (Name(*match.span(), "number") for match in _NUMBER.finditer(text)),
    )
    for at, (start, end, kind) in enumerate(names):
        is_free = start > (names[at - 1].end if at else 0)
        if (
            is_free
            and text[start - 1] in MINUS
            and kind in ("money", "number")
            and _is_negative(text, tokens, names[at])
        ):
            names[at] = Name(start - 1, end, kind)
    return names


def _is_negative(text: str, tokens: list[Token], value: Name) -> bool:
    """Whether the dash or 负 before a value is its sign, not part of a range (3万-5万), a code (歼-20) or a word."""
    sign = value.start - 1
    if not sign:
        return True
    word, start, end, tag = tokens[bisect(tokens, sign - 1, key=itemgetter(1)) - 1]
    lead = text[start:sign]
    if lead in words("grammar.copulas") or lead in words("grammar.links"):
        return not lead.isascii() or lead == ":"
    if end > sign or word[-1] in MINUS or (word.isascii() and word[-1].isalnum()):
        return False
    if not word.isascii() and tag[0] in "vpcd" and len(word) > 1:
        return True
    if _RANGE_OPENS.search(text, max(0, sign - 6), sign) and not (word == " " and text[sign - 2].isalpha()):
        return False
    if not word.isalpha() or value.kind == "money" or text[sign].isalpha() or word in stop_words():
        return word not in ")）"
    return bool(_MEASURED.match(text, value.start)) or kind_named(word) in VALUE_KINDS


def _organization_rank(text: str) -> Callable[[Name], tuple[bool, int]]:
    """The longest wins, but a university comes before its departments."""
    return lambda name: (not text.endswith(_endings("whole_school"), name.start, name.end), -name.end)


def without_overlaps(size: int, *groups: Iterable[Name]) -> list[Name]:
    """Of two names that overlap, the one given first is kept."""
    taken = bytearray(size)
    kept = []
    for group in groups:
        for name in group:
            if taken.find(1, name.start, name.end) < 0:
                taken[name.start : name.end] = b"\1" * (name.end - name.start)
                kept.append(name)
    return sorted(kept)


def _times(text: str) -> Iterator[Name]:
    """Only the stretches around a hint of a date go to `find_times`, which would otherwise take a third of the time."""
    windows: list[list[int]] = []
    for hint in _DATE_HINT.finditer(text):
        start, end = max(0, hint.start() - 14), hint.end() + 14
        if windows and start <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start, end])
    offsets = list(accumulate((len(text[start:end]) + len(_PADDING) for start, end in windows), initial=0))
    for moment in find_times("".join(text[start:end] + _PADDING for start, end in windows), now=_ANY_DAY, zone=UTC):
        at = bisect(offsets, moment.start) - 1
        yield Name(moment.start + (shift := windows[at][0] - offsets[at]), moment.end + shift, "date")


def _dates(text: str) -> Iterator[Name]:
    yield from _times(text)
    yield from (Name(*match.span(), "date") for match in _CHINESE_YEAR.finditer(text))
    for year in _ENGLISH_YEAR.finditer(text):
        month = _MONTH_BEFORE.search(text, max(0, year.start() - 18), year.start())
        if month and month[1].lower() in words("places.calendar"):
            yield Name(month.start(), year.end(), "date")
        elif not (month and month[0] == f"{month[1]} " and month[1].lower() not in stop_words()):  # not Apollo 1969
            yield Name(*year.span(), "date")


@cache
def _endings(kind: str) -> tuple[str, ...]:
    return tuple(word for word in words(f"endings.{kind}") if not word.isascii())


@lru_cache(maxsize=200_000)
def _code(word: str, tag: str) -> str:
    if word in _DOTS:
        return "."
    if _is_listed_place(word):
        return "S"
    if word.endswith(_endings("organization")) and tag[0] in "njx" and (len(word) > 1 or word == "厂"):
        return "O" if word[-1] != "局" or tag == "nt" or len(word) > 2 else "n"
    if not word[0].isalnum() or tag[0] in _FUNCTION_TAGS or word in stop_words():
        return "(" if word in "(（" else ")" if word in ")）" else " "
    if word in words("people.surnames") and _CODES.get(tag) != "v":
        return "F"
    if 1 < len(word) < 4 and word[0] in words("people.surnames") and not is_known_word(word) and tag != "ns":
        return "P"
    code = _CODES.get(tag, "n")
    return "n" if code == "O" and len(word) < 3 else code


@cache
def _syllable_run() -> re.Pattern[str]:
    return re.compile(f"[{''.join(words('people.syllables'))}]{{{_SHORTEST_CUT_NAME},}}")


def _join_transliterations(text: str, tokens: list[Token]) -> list[Token]:
    """jieba cuts a long foreign name into shorter ones: 斯特劳 斯特鲁普. Famous names stay apart: 马克思 恩格斯."""
    for run in reversed(list(_syllable_run().finditer(text))):
        first, last = bisect(tokens, run.start(), key=itemgetter(2)), bisect(tokens, run.end(), key=itemgetter(2))
        named = [at for at in range(first, last) if _may_be_name_part(tokens[at], run.start())]
        parts = tokens[named[0] : named[-1] + 1] if named else []
        is_person = any(part.tag != "ns" for part in parts) and not any(_is_listed_place(part.text) for part in parts)
        if is_person and not words("people.famous").issuperset(part.text for part in parts):
            start, end = max(run.start(), parts[0].start), parts[-1].end
            tokens = [*tokens[: named[0]], Token(text[start:end], start, end, "nrt"), *tokens[named[-1] + 1 :]]
    return tokens


def _may_be_name_part(token: Token, name_start: int) -> bool:
    is_inside = token.start + (token.text[0] in words("grammar.glue")) >= name_start
    return is_inside and (token.tag.startswith(("nr", "ns", "nz")) or not is_known_word(token.text))


def _is_listed_place(word: str) -> bool:
    return word in words("places.countries") or word in words("places.regions")


def _chinese_names(tokens: list[Token]) -> Iterator[Name]:
    codes = "".join(starmap(_code, map(itemgetter(0, 3), tokens)))
    for match in _NAME_TOKEN.finditer(codes):
        first, last = match.start(), match.end() - 1
        if match[0] == "S":
            word = tokens[first].text
            if word in words("places.countries"):
                yield Name(tokens[first].start, tokens[first].end, "country")
            elif _is_place(tokens, codes, first):
                yield Name(tokens[first].start, tokens[first].end, "place")
        elif match[0][0] == "O":
            start = _organization_start(codes, first)
            if 0 < start == first - 1 and _is_cut_brand(tokens[start - 1].text, tokens[start].text, codes[start - 1]):
                start -= 1
            if start < last or (tokens[last].tag == "nt" and tokens[last].text not in _endings("organization")):
                glued = [token.start + 1 for token in tokens[start:first] if _has_glued_word(token.text)]
                yield Name(max([tokens[start].start, *glued]), tokens[last].end, "organization")
        elif last > first:
            first += codes[first] in "nS" and codes[first + 1] != "." and len(tokens[first].text) > 1
            if {"P", "F"} & set(match[0]):
                yield _foreign_name(tokens, codes, first, last)
        elif person := _person(tokens, codes, first):
            yield person


def _is_cut_brand(before: str, word: str, code: str) -> bool:
    """A brand is seldom one character: jieba has cut a foreign one in two, and called its first half a verb."""
    return len(word) == 1 and code != " " and words("people.syllables").issuperset(before)


def _has_glued_word(word: str) -> bool:
    """jieba guesses that 于瑞丰 in 效力于瑞丰医药公司 is a name."""
    return len(word) > 2 and word[0] in words("grammar.glue") and not is_known_word(word)


def _foreign_name(tokens: list[Token], codes: str, first: int, last: int) -> Name:
    """jieba cuts a transliteration into scraps; those made of the usual characters belong to it."""
    syllables = words("people.syllables")
    while first > 0 and codes[first - 1] != " " and syllables.issuperset(tokens[first - 1].text):
        first -= 1
    while last + 1 < len(tokens) and codes[last + 1] != " " and syllables.issuperset(tokens[last + 1].text):
        last += 1
    return Name(tokens[first].start, tokens[last].end, "person")


def _is_place(tokens: list[Token], codes: str, index: int) -> bool:
    """jieba's dictionary calls 青春 and 太阳 places, so its tag needs support."""
    word = tokens[index].text
    if word in words("places.regions") or (len(word) > 1 and word.endswith(_endings("place"))):
        return True
    follows_preposition = index > 0 and tokens[index - 1].text.endswith(_endings("before_place"))
    return len(word) > 2 or (len(word) == 2 and (follows_preposition or codes[index - 1 : index] == "S"))


def _organization_start(codes: str, ending: int) -> int:
    """Names run place, brand, trade, ending: 郑州 露露 饮料 有限公司. Only a brand may look like a verb."""
    body = _ORGANIZATION_BODY.search(codes, max(0, ending - 12), ending)
    if body is None:
        return ending
    verb = _AFTER_VERB.match(codes, body.start(), ending)
    return verb.end() if verb else body.start()


def _person(tokens: list[Token], codes: str, index: int) -> Name | None:
    """jieba glues a name to the word before it, or cuts its last character off; a surname shows where it starts."""
    word, start, end, tag = tokens[index]
    surnames = words("people.surnames")
    if len(word) > 1 and word[0] in stop_words() and word[0] not in surnames and not is_known_word(word):
        word, start = word[1:], start + 1
    if word[-1:] in stop_words() and len(word) > 2 and not is_known_word(word):
        return Name(start, end - 1, "person")
    surname = 2 if word[:2] in surnames else 1 if word[0] in surnames else 0
    if not surname:
        is_foreign = len(word) > 2 or (len(word) == 2 and not is_known_word(word))
        return Name(start, end, "person") if is_foreign else None
    if index + 1 < len(tokens) and (codes[index + 1] in "nPFS" or _is_stranded(tokens, codes, index + 1)):
        following = tokens[index + 1].text
        is_given_name = len(following) == 1 or codes[index + 1] != "n" or tag == "nr"
        if is_given_name and len(word) + len(following) <= surname + 2:
            end += len(following)
            if end - start == 2 and codes[index + 2 : index + 3] in ("n", "F") and len(tokens[index + 2].text) == 1:
                end += 1
            return Name(start, end, "person")
    return Name(start, end, "person") if len(word) > surname else None


def _is_stranded(tokens: list[Token], codes: str, index: int) -> bool:
    """A lone character before a mark or the sentence's end, whatever its tag."""
    is_last = index + 1 == len(tokens) or not tokens[index + 1].text[0].isalnum()
    return is_last and len(tokens[index].text) == 1 and codes[index] in "vm"


@cache
def _capital_run() -> regex.Pattern[str]:
    particles = "|".join(map(regex.escape, sorted(words("people.particles"), key=len, reverse=True)))
    word = _CAPITAL_WORD
    return regex.compile(
        rf"(?<![\p{{Ll}}\p{{Lu}}\d]){word}(?: (?:(?:{particles}) ){{0,2}}{word}){{0,8}}(?: \d{{1,4}}\b)?"
    )


def _latin_names(text: str) -> Iterator[Name]:
    for match in _capital_run().finditer(text):
        start, parts = match.start(), match[0].lower().split(" ")
        before = _WORD_BEFORE.search(text, max(0, start - 12), start)
        previous = before[1].lower() if before else ""
        if not before and _PARTICIPLE.match(text, start):
            previous = parts.pop(0)
            start += len(previous) + 1
        while parts and _opens_no_name(parts, in_sentence=bool(before)):
            previous = parts.pop(0)
            start += len(previous) + 1
        joint = next((at for at, part in enumerate(parts[:-1]) if part in ("of", "for")), 0)
        kind = _latin_kind(parts[:joint], previous) if joint else ""
        is_for = joint and parts[joint] == "for" and parts[joint - 1] not in words("grammar.before_for")
        if is_for or (joint > 1 and kind == "person"):  # of a firm or a town; not Joan of Arc
            yield Name(start, start + len(" ".join(parts[:joint])), kind)
            joint += 1 + (parts[joint + 1] == "the")
            start, parts, previous = start + len(" ".join(parts[:joint])) + 1, parts[joint:], ""
        if parts and start < match.end() - 1 and " ".join(parts) not in words("places.calendar"):
            yield Name(start, match.end(), _latin_kind(parts, previous))


def _opens_no_name(parts: list[str], *, in_sentence: bool) -> bool:
    word = parts[0]
    if word in words("people.honorifics") or word in words("places.nationalities"):
        return len(parts) == 1 or _latin_kind(parts, "") == "name"
    return word in stop_words() and (len(parts) == 1 or not (in_sentence or word == "the"))


def _latin_kind(parts: list[str], previous: str) -> str:
    head = parts[parts.index("of") - 1] if "of" in parts else parts[-1]
    if " ".join(parts) in words("places.countries"):
        return "country"
    for kind in ("organization", "place"):
        if len(parts) > 1 and head in words(f"endings.{kind}"):
            return kind
    has_initial = any(len(part) == 2 and part[1] == "." for part in parts[:-1])
    if previous in words("people.honorifics") or has_initial:
        return "person"
    if parts[0] in words("people.given_names") and 1 < len(parts) < 5 and not parts[-1].isdigit():
        return "person"
    return "place" if previous in words("places.prepositions") and len(parts) < 3 else "name"
