"""The words of names.toml and phrases.toml, ready to match."""

import re
from functools import lru_cache
from typing import Final

from webie.text.wordlists import any_word, load_words

_NAMES = load_words("webie.auto", "article/names.toml")
_PHRASES = load_words("webie.auto", "article/phrases.toml")

# What an element is for, as bits. Plain integers: enum.Flag is too slow for every element of a page.
COMMENT, NOISE, NOTICE, COLUMN, CAPTION, CRUMBS, HIDDEN = (1 << bit for bit in range(7))
CONTENT, BODY, HEADING, TITLE, SITE = (1 << bit for bit in range(7, 12))
AUTHOR, PROFILE, SOURCE, TIME, UPDATED, PICTURE = (1 << bit for bit in range(12, 18))
_MARKS: Final = {
    "comment": COMMENT,
    "noise": NOISE,
    "content": CONTENT,
    "body": BODY,
    "title": TITLE,
    "author": AUTHOR,
    "time": TIME,
    "updated": UPDATED,
    "source": SOURCE,
    "caption": CAPTION,
    "picture": PICTURE,
    "crumbs": CRUMBS,
    "site": SITE,
    "notice": NOTICE | NOISE,
    "column": COLUMN,
    "profile": PROFILE,
    "heading": HEADING,
}
TAG_MARKS = {tag: _MARKS[mark] for mark, tags in _NAMES["tags"].items() for tag in tags.split()}
META_FIELDS = {key: (rank, name) for name, keys in _NAMES["meta"].items() for rank, key in enumerate(keys.split())}
SURNAMES = frozenset("".join(_PHRASES["surnames"].split()))
PLAIN_SURNAMES = str(_PHRASES["plain_surnames"])
_HIDING = frozenset(_NAMES["hiding"].split())
_STATES = frozenset(_NAMES["states"].split())
_STEM_MARKS: dict[str, int] = dict.fromkeys(_NAMES["unrelated"].split(), 0)
_WORD_MARKS: dict[str, int] = {}
for _name, _mark in _MARKS.items():
    for _table, _key in ((_WORD_MARKS, "words"), (_STEM_MARKS, "stems")):
        for _word in _NAMES.get(_name, {}).get(_key, "").split():
            _table[_word] = _table.get(_word, 0) | _mark
_STEM = re.compile(any_word(_STEM_MARKS))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LOWER_WORD = re.compile("[a-z]+")
_APART = re.compile(r"\d*(?:[-_]+|$)")
_LONGEST_NAME = 80


@lru_cache(maxsize=16384)
def marks_of(names: str) -> int:
    """The marks of a class list, id, role or itemprop."""
    each = names.split()
    marks = NOISE if ":" not in names and not _HIDING.isdisjoint(each) else 0
    for name in each:
        marks |= _name_marks(name)
    return marks


@lru_cache(maxsize=16384)
def _name_marks(name: str) -> int:
    if ":" in name or "[" in name:  # a styling rule
        return 0
    name = name[:_LONGEST_NAME]
    words = _LOWER_WORD.findall(name) if name.islower() else " ".join(_WORD.findall(name)).lower().split()
    marks = 0
    for word in words:
        # Generated names such as "xAd3k" are full of short words, so a short word must stand apart.
        if word in _WORD_MARKS and (len(word) > 3 or word in _APART.split(name.lower())):
            marks |= _WORD_MARKS[word]
    for stem in _STEM.findall("".join(words)):
        marks |= _STEM_MARKS[stem]
    return marks if marks and _STATES.isdisjoint(words[:-1]) else 0


def any_of(*lists: str, only_ascii: bool = False) -> str:
    """A pattern for any phrase of the named lists. With few phrases, it is searched much faster."""
    phrases = (phrase for name in lists for phrase in _PHRASES[name] if phrase.isascii() or not only_ascii)
    return "(?:" + "|".join(phrases) + ")"


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)
