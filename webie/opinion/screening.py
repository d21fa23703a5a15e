"""Ruling out most of many regular expressions in one pass over a text, by the literal strings that they need."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import regex
from ahocorasick_rs import AhoCorasick

_PART = regex.compile(r"(?P<atom>\\.|\[[^\]]+\]|\((?:(?&atom)|[?*+])*\)|[^()?*+])(?P<repeat>[?*+]\??|\{[\d,]+\}\??)?")
_LITERAL = regex.compile(r"[^.^$|]|\\\W")
_PLAIN_SET = regex.compile(r"\[([^-^\\]+)\]")


class Screen:
    """For patterns with no flags."""

    def __init__(self, patterns: Sequence[str]) -> None:
        holders = defaultdict(set)
        for number, pattern in enumerate(patterns):
            for literal in needed_literals(pattern):
                holders[literal].add(number)
        self._always = holders.pop("", set())
        self._holders = dict(holders)
        self._automaton = AhoCorasick(list(holders), store_patterns=True)

    def possible(self, text: str) -> set[int]:
        """The numbers of the patterns that may match somewhere in the text."""
        found = self._automaton.find_matches_as_strings(text, overlapping=True)
        return self._always.union(*map(self._holders.__getitem__, found))


def needed_literals(pattern: str) -> list[str]:
    """Strings, as long as can be, of which every match holds one. The empty string is among them if none is known."""
    if pattern.isalnum():
        return [pattern]
    branches: list[list[regex.Match[str]]] = [[]]
    for part in _PART.finditer(pattern):
        if part[0] == "|":
            branches.append([])
        else:
            branches[-1].append(part)
    return [literal for branch in branches for literal in _needed_by_branch(branch)]


def _needed_by_branch(parts: list[regex.Match[str]]) -> list[str]:
    choices = [[""]]
    for is_literal, group in groupby(parts, lambda part: bool(_LITERAL.fullmatch(part[0]))):
        run = list(group)
        choices += [["".join(part[0][-1] for part in run)]] if is_literal else map(_needed_by_part, run)
    return max(choices, key=lambda choice: (min(map(len, choice)), -len(choice)))


def _needed_by_part(part: regex.Match[str]) -> list[str]:
    atom = part["atom"]
    if (part["repeat"] or "").startswith(("?", "*", "{0", "{,")):
        return [""]
    if atom.startswith("(?:"):
        return needed_literals(atom[3:-1])
    return list(listed[1]) if (listed := _PLAIN_SET.fullmatch(atom)) else [""]
