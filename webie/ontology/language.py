"""The word lists of language.toml and thesaurus.toml."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from webie.text.normalize import fold
from webie.text.wordlists import load_words


@cache
def _tables() -> dict[str, dict[str, str]]:
    return load_words("webie.ontology", "language.toml") | load_words("webie.ontology", "thesaurus.toml")


@cache
def words(name: str) -> frozenset[str]:
    """The list named `table.key`."""
    table, key = name.split(".")
    return frozenset(word.replace("_", " ") for word in _tables()[table][key].split())


def related(table: str, label: str) -> frozenset[str]:
    """The thesaurus entry whose key stands first in an English label; of two, the longer key's."""
    found = [
        (at, -len(key), keys)
        for keys in _tables()[table]
        for key in keys.split()
        if (at := f" {label.lower()} ".find(f" {key.replace('_', ' ')} ")) >= 0
    ]
    return words(f"{table}.{min(found)[2]}") if found else frozenset()


def phrase_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Matches the longest of the phrases, as whole words."""
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True))) or '(?!)'})\b")


def head_noun(phrase: str) -> str:
    """The noun that an English phrase is built on: `award` in Academy Award for Best Picture."""
    return re.split(" (?:of|for|in) ", phrase)[0].rpartition(" ")[2]


@lru_cache(maxsize=50_000)
def kind_named(label: str) -> str:
    """The general kind that a class's or a property's label speaks of, or ""."""
    label = fold(label)
    head = head_noun(label)
    endings = (
        [head, head.removesuffix("s"), " ".join(label.split()[-2:])]
        if label.isascii()
        else [label[-size:] for size in (3, 2, 1)]
    )
    return next((kind for end in endings for kind in _tables()["classes"] if end in words(f"classes.{kind}")), "")


def plurals(term: str) -> list[str]:
    """The regular plurals of an English term, without telling which of them is the right one."""
    if not (len(term) > 2 and term.isascii() and term[-1].isalpha()):
        return []
    head, of, rest = term.partition(" of ")
    endings = ["es", "s"] if head.endswith(("s", "x", "z", "h", "o")) else ["s"]
    return [
        f"{form}{of}{rest}" for form in (*(head + end for end in endings), *[f"{head[:-1]}ies"] * head.endswith("y"))
    ]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A lower-case English word without its ending, so that founder, founded and founding meet."""
    if word in _irregular():
        return _irregular()[word]
    if word.isascii():
        for length in range(min(7, len(word) - 4), 0, -1):
            if word[-length:] in words("grammar.english_endings"):
                return word[:-length]
    return word


@cache
def _irregular() -> dict[str, str]:
    families = [family.split("/") for family in words("grammar.english_forms")]
    return {form: family[0].removesuffix("e") for family in families for form in family}


@cache
def general_classes() -> frozenset[str]:
    """The names of classes that any subject has: 人物, company, date."""
    return frozenset().union(*(words(f"classes.{kind}") for kind in _tables()["classes"]))
