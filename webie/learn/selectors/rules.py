"""Chooses, for one field, the selectors that give on the training pages what is known to be right."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from webie.page import Element, Node, XPath, clean_text, text_of
from webie.templates.xpath import compile_xpath
from webie.text.normalize import squash

_MOST_ALTERNATIVES = 3
_ATTRIBUTE = re.compile(r"css:(.*)::attr\(([\w:-]+)\)")
_NEXT_FIELD = re.compile(r"\s+(?:[|·•/]|[^\W\d]{2,3}[:：])")
Hit = Element | str


@dataclass(frozen=True, slots=True)
class FieldRule:
    """One line of a template."""

    selector: str
    regex: str = ""
    drop: str = ""
    words: str = ""
    cost: float = field(default=0, compare=False)

    def values(self, root: Node) -> Iterable[str]:
        for hit in find(self.selector, root)[:8]:
            text = clean_text(hit) if isinstance(hit, str) else text_of(hit, self._dropped(hit))
            if self.regex:
                text = match[1].strip() if (match := re.search(self.regex, text)) else ""
            if text:
                yield text

    def _dropped(self, hit: Element) -> set[Element]:
        return set(hit.select(self.drop.removeprefix("css:"))) if self.drop else set()


@dataclass(frozen=True, slots=True)
class Expectation:
    """What a field should give below one node. None if that is not known."""

    root: Node
    wanted: object
    read: Callable[[str], object] = lambda text: text.replace("\n", " ")


def find(selector: str, root: Node) -> Sequence[Hit]:
    if not selector.startswith("css:"):
        found = _xpath(selector)(root)
        return [hit for hit in (found if isinstance(found, list) else [found]) if isinstance(hit, Element | str)]
    if match := _ATTRIBUTE.fullmatch(selector):
        return [value for element in root.select(match[1]) if (value := element.attr(match[2]))]
    return root.select(selector[4:])


@lru_cache(maxsize=1024)
def _xpath(expression: str) -> XPath:
    return compile_xpath(expression)


def with_attribute(selector: str, name: str) -> str:
    if selector == ".":
        return f"@{name}"
    return f"{selector}::attr({name})" if selector.startswith("css:") else f"{selector}/@{name}"


def outcome(rule: FieldRule, case: Expectation) -> object:
    return next((value for text in rule.values(case.root) if (value := case.read(text)) is not None), None)


def choose(
    candidates: Iterable[FieldRule],
    cases: list[Expectation],
    outcome: Callable[[FieldRule, Expectation], object] = outcome,
) -> list[FieldRule]:
    """Alternatives, of which the first that gives anything wins. Each later one serves the cases left empty."""
    rules = sorted(dict.fromkeys(candidates), key=lambda rule: rule.cost)
    chosen: list[FieldRule] = []
    while len(chosen) < _MOST_ALTERNATIVES and (known := sum(case.wanted is not None for case in cases)):
        best: tuple[float, FieldRule | None] = (0.0, None)
        for rule in rules:
            if best[1] and known - _penalty(rule) <= best[0]:
                break
            gain = _gain(rule, cases, outcome)
            score = gain - _penalty(rule) - 0.1 * _strays(rule, cases) if gain > 0 else 0
            if score > best[0]:
                best = score, rule
        if best[1] is None:
            break
        chosen.append(best[1])
        cases = [case for case in cases if outcome(best[1], case) is None]
    return chosen


def _penalty(rule: FieldRule) -> float:
    return min(rule.cost, 7) * 0.1


def _gain(rule: FieldRule, cases: list[Expectation], outcome: Callable[[FieldRule, Expectation], object]) -> float:
    gain = 0.0
    for number, case in enumerate(cases):
        if (value := outcome(rule, case)) is not None:
            gain += 1 if value == case.wanted else -0.3 if case.wanted is None else -1.5
        if number == 5 and gain < -6:
            break
    return gain


def _strays(rule: FieldRule, cases: list[Expectation]) -> float:
    """A selector that also hits other things is right only by their order."""
    return 0.8 * any(len(set(rule.values(case.root))) > 1 for case in cases[:4])


def support(rule: FieldRule, cases: list[Expectation]) -> int:
    """On how many pages, or posts, a rule gives what is known to be right."""
    return sum(case.wanted is not None and outcome(rule, case) == case.wanted for case in cases)


def harmless(rule: FieldRule, cases: list[Expectation]) -> bool:
    return all(outcome(rule, case) in (None, case.wanted) for case in cases)


def regex_for(text: str, value: str) -> str:
    """A regex for a value in a longer text, by the label before it and the mark after it. Empty if it is the text."""
    before, _, after = text.partition(value)
    if not before and not after:
        return ""
    lead = _lead(before)
    if not after or after[0] == "\n":
        return lead + ("(.+)" if " " in value or before.count(" ") < 2 else r"(\S+)")
    if after[0] == " " and " " not in value and not value.isascii() and not _NEXT_FIELD.match(after):
        return lead + r"(\S+)"
    mark = re.match(r"\s*(\d|[^\w\s]|[^\s\d]{1,3})", after)
    stop = r"\d" if not mark or mark[1].isdigit() else _escaped(mark[1])
    return rf"{lead}(.+?)(?:\s{'+' if after[0] == ' ' else '*'}{stop}|$)"


def _lead(before: str) -> str:
    if not before.strip():
        return "^"
    if before.endswith("\n"):
        return "(?m)^"
    if not any(map(str.isalnum, before)):
        return rf"^[\s{re.escape(''.join(sorted(set(squash(before)))))}]*"
    label = re.search(r"[^\s\d]{1,8}(?=\s*$)", before)
    return (_escaped(label[0]) if label else r"\d") + r"\s*"


def _escaped(text: str) -> str:
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)
