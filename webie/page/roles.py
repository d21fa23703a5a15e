"""Element roles: what a tag or a class name says that an element is for. The names are in roles.toml."""

import re
from collections import defaultdict
from functools import lru_cache

from webie.text.wordlists import any_word, load_words

# Bits of a plain integer: enum.Flag is too slow for every element of a page.
BODY, TEXT, MAIN, CODE, QUOTE, PICTURE, CAPTION, COMMENT, ANSWER = (1 << bit for bit in range(9))
HEADING, TITLE, PREFIX, AUTHOR, USER, SOURCE, TIME, UPDATED, OTHER_TIME = (1 << bit for bit in range(9, 18))
CRUMBS, SITE, ACCOUNT, USER_CARD, USER_FACT, SIGNATURE, ICON = (1 << bit for bit in range(18, 25))
BOILERPLATE, NAVIGATION, CONTROL, ASIDE, LEGAL, COLUMN = (1 << bit for bit in range(25, 31))
COMMENT_FEED, ANNOTATION, HIDDEN = (1 << bit for bit in range(31, 34))

CONTENT = TEXT | MAIN
WRITER = AUTHOR | USER
INSERTED = CONTROL | ANNOTATION | LEGAL  # put into a post by the site

_NAMES = load_words("webie.page", "roles.toml")
_STATES, _SUBJECTS, _UNRELATED = (frozenset(_NAMES[key].split()) for key in ("states", "subjects", "unrelated"))
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_LOWER_WORD = re.compile("[a-z]+")
_APART = re.compile(r"\d*(?:[-_]+|$)")
_LONGEST_NAME, _SHORT_WORD = 80, 3


def _table(key: str) -> dict[str, int]:
    table: dict[str, int] = defaultdict(int)
    for name, lists in _NAMES.items():
        for word in lists.get(key, "").split() if isinstance(lists, dict) else ():
            role = globals()[name.upper()]
            table[word] |= role | (BOILERPLATE if role & (NAVIGATION | CONTROL | ASIDE | LEGAL) else 0)
    return dict(table)


TAG_ROLES, _WORDS, _LAST, _WHOLE, _STEMS = map(_table, ("tags", "words", "last", "whole", "stems"))
_STEM = re.compile(any_word({*_STEMS, *_UNRELATED}))


@lru_cache(maxsize=16384)
def roles_of(names: str) -> int:
    """The roles of a class list, id, role or itemprop."""
    roles = 0
    for name in names.split():
        roles |= _roles_of_name(name)
    # A styling rule such as "md:block" may show what "hidden" hides.
    return roles_of(names.replace("hidden", "")) if ":" in names and "hidden" in names else roles


@lru_cache(maxsize=16384)
def _roles_of_name(name: str) -> int:
    if ":" in name or "[" in name:  # a styling rule
        return 0
    name = name[:_LONGEST_NAME]
    words = _LOWER_WORD.findall(name) if name.islower() else " ".join(_WORD.findall(name)).lower().split()
    if not words or not _STATES.isdisjoint(words[:-1]):
        return 0
    joined = "".join(words)
    roles = _LAST.get(words[-1], 0) | _WHOLE.get(joined, 0)
    for word in words:
        # Generated names such as "xAd3k" are full of short words, so a short word must stand apart.
        if word in _WORDS and (len(word) > _SHORT_WORD or word in _APART.split(name.lower())):
            roles |= _WORDS[word]
    for stem in _STEM.findall(joined):
        roles |= _roles_of_stem(stem)
    return roles if _SUBJECTS.isdisjoint(words[:-1]) else roles & (TEXT | TITLE | WRITER | TIME)


@lru_cache
def _roles_of_stem(stem: str) -> int:
    """A stem has the roles of the shorter ones in it too."""
    roles = _STEMS.get(stem, 0)
    for inner in () if stem in _UNRELATED else _STEMS:
        if inner in stem:
            roles |= _STEMS[inner]
    return roles
