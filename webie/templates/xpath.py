"""XPath as people write it, made to match a browser's tree."""

import re
from functools import cache, lru_cache

from webie.page import Node, XPath, parse_html

_LITERAL = re.compile(r"""("[^"]*"|'[^']*')""")
_MASK = re.compile(r"\0(\d+)\0")
_HAS_CLASS = re.compile(r"has-class\s*\(((?:\s*\0\d+\0\s*,?)+)\)")
_ROW_STEP = re.compile(r"(?<!/)/tr(?![\w-])")
_CALL = re.compile(r"([a-z][\w-]*(?::[\w-]+)?)\s*\(")
_REGEX_CALL = re.compile(r"(?<![\w-])(?:re:test|re:replace|matches)\s*\(")
_PREFIXED = re.compile(r"(?<![\w:-])([\w-]+:[\w*-]+)(?![\w:-]|\s*\()")
_NOT_FUNCTIONS = frozenset("and or div mod text node comment processing-instruction".split())
_FIRST_SECTION = "/descendant-or-self::*[self::tbody or self::thead or self::tfoot][1]"


@cache
def empty_page() -> Node:
    return parse_html("").root


@lru_cache(4096)
def compile_xpath(expression: str, *, with_owners: bool = False) -> XPath:
    """Raises ValueError for all that would otherwise fail only when some page reaches it."""
    pieces = _LITERAL.split(expression)
    literals = pieces[1::2]
    masked = "".join(f"\0{index // 2}\0" if index % 2 else piece.lower() for index, piece in enumerate(pieces))
    masked = _ROW_STEP.sub(_with_tbody, masked)
    masked = _HAS_CLASS.sub(lambda call: _class_test([literals[int(n)] for n in _MASK.findall(call[1])]), masked)
    _check_names(masked, literals)
    xpath = XPath(_MASK.sub(lambda mask: literals[int(mask[1])], masked), smart_strings=with_owners)
    try:
        xpath(empty_page())
    except TypeError as error:
        raise ValueError(error) from None
    return xpath


def _with_tbody(step: re.Match[str]) -> str:
    """A browser puts a <tbody> around rows that the source has straight in a <table>."""
    before, depth = step.string[: step.start()], 0
    end = len(before)
    while end and (depth or before[end - 1] == "]"):
        end -= 1
        depth += {"]": 1, "[": -1}.get(before[end], 0)
    parent = before[:end]
    if re.search(r"(?<![\w-])table$", parent):
        return "/tbody/tr"
    return f"{_FIRST_SECTION}/tr" if parent.endswith(("*", ".", ")")) and not parent.endswith("..") else "/tr"


def _class_test(literals: list[str]) -> str:
    # The plain `contains` comes first because it turns most elements away at a third of the cost.
    tests = (
        f"contains(@class,{name}) and contains(concat(' ',normalize-space(@class),' '),concat(' ',{name},' '))"
        for name in literals
    )
    return f"({' and '.join(tests)})"


def _check_names(masked: str, literals: list[str]) -> None:
    bare = _LITERAL.sub("''", masked)
    if "$" in bare:
        raise ValueError("variables are not available")
    if prefixed := _PREFIXED.search(bare):
        raise ValueError(f"{prefixed[1]} has a namespace prefix; write *[name()='{prefixed[1]}']")
    calls = set(_CALL.findall(bare)) - _NOT_FUNCTIONS
    for name in calls:
        if not _is_function(name):
            raise ValueError(f"there is no function {name}()")
    for call in _REGEX_CALL.finditer(masked):
        if (literal := _second_argument(masked, call.end())) and (mask := _MASK.fullmatch(literal)):
            _check_regex(literals[int(mask[1])])


def _second_argument(masked: str, start: int) -> str | None:
    depth, edges = 0, []
    for mark in re.finditer(r"[][(),]", masked[start:]):
        if depth == 0 and mark[0] in ",)":
            edges.append(start + mark.start())
        if len(edges) == 2:
            return masked[edges[0] + 1 : edges[1]].strip()
        depth += (mark[0] in "[(") - (mark[0] in "])")
    return None


def _check_regex(literal: str) -> None:
    if re.search(r"\(\?<?[=!]", literal):
        raise ValueError("look-around is not available in XPath; use the regex attribute")
    try:
        XPath(f"re:test('', {literal})")(empty_page())
    except (ValueError, re.error) as error:
        raise ValueError(f"{literal} is not a regular expression ({error})") from None


@cache
def _is_function(name: str) -> bool:
    try:
        XPath(f"{name}()")(empty_page())
    except (ValueError, TypeError) as error:
        return "unknown function" not in str(error) and "prefix" not in str(error)
    return True
