"""Chinese for the errors, warnings and causes that the rest of webie words in English.

They are translated as they are shown, so texts that were stored long ago are too. The keys of messages.toml are the
English messages with {} for each value. A value that is itself a message is translated in turn.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

CATALOGUE = Path(__file__).with_name("messages.toml")
HOLE = re.compile(r"\{\w*\}")
_LONGEST = 1000  # characters of a message that are looked at
_MOST_SENTENCES = 4
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z`]|webie)|\n|; ")
_PLACE = re.compile(r"(\S*[./:]\S*): (.+)", re.DOTALL)
_ENGLISH = re.compile(r"[A-Za-z]{2,},? [A-Za-z]+,? [A-Za-z]{2,}")
_UNKNOWN = "出现了未预料的问题。技术细节：{}"


class _Entry(NamedTuple):
    keyword: str  # its longest fixed part, which rules most messages out quickly
    pattern: re.Pattern[str]
    chinese: str


@cache
def _entries() -> list[_Entry]:
    """The most specific first. A closing full stop is optional, since callers add and remove it."""
    catalogue = tomllib.loads(CATALOGUE.read_text(encoding="utf-8"))
    catalogue |= catalogue.pop("elsewhere")
    entries = []
    for english in sorted(catalogue, key=lambda english: -len(HOLE.sub("", english))):
        parts = HOLE.split(english.removesuffix("."))
        pattern = re.compile("(.*?)".join(map(re.escape, parts)) + r"\.?", re.DOTALL)
        entries.append(_Entry(max(parts, key=len), pattern, catalogue[english]))
    return entries


def translate(message: str, language: str) -> str:
    """An English message that the catalogue lacks is shown as a technical detail."""
    if language != "zh":
        return message
    text = message.strip()[:_LONGEST]
    return to_chinese(text) or (_UNKNOWN.format(text) if _ENGLISH.search(text) else text)


@lru_cache(4096)
def to_chinese(text: str) -> str | None:
    """Of the ways to read it, the one that leaves least English."""
    return min(_readings(text), key=lambda chinese: len(_ENGLISH.findall(chinese)), default=None)


def _readings(text: str) -> Iterator[str]:
    """As a message with a file or a URL before it, as one message, or as several in a row."""
    if (placed := _PLACE.fullmatch(text)) and (cause := to_chinese(placed[2])):
        yield f"{placed[1]}：{cause}"
    if whole := _one_message(text):
        yield whole
    for cut in islice(_SENTENCE_END.finditer(text), _MOST_SENTENCES):
        if first := _one_message(text[: cut.start()]):
            yield f"{first.removesuffix('。')}。{translate(text[cut.end() :], 'zh')}"


def _one_message(text: str) -> str | None:
    for keyword, pattern, chinese in _entries():
        if keyword in text and (found := pattern.fullmatch(text)):
            return chinese.format(*(to_chinese(value.strip()) or value for value in found.groups()))
    return None
