"""The word lists of language.toml."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

from webie.text.normalize import fold


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("language.toml").read_text(encoding="utf-8"))


@cache
def words(name: str) -> frozenset[str]:
    """The list named `table.key`."""
    table, key = name.split(".")
    return frozenset(word.replace("_", " ") for word in _tables()[table][key].split())


def kind_named(label: str) -> str:
    """The general kind that a class's or a property's label speaks of, or ""."""
    label = fold(label)
    head = label.partition(" of ")[0].rpartition(" ")[2]
    endings = [head, head.removesuffix("s")] if label.isascii() else [label[-size:] for size in (3, 2, 1)]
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
