"""A regex for the part of a line that was selected, checked against the selection and against other posts."""

import re
from collections.abc import Iterator, Sequence

from webie.errors import InputError

_LABEL_BEFORE = re.compile(r"[^\s\d]{1,8}(?=\s*$)")
_LABEL_AFTER = re.compile(r"\s*([^\w\s]|[^\s\d]{1,3})")
_ANY_LABEL = r"\s+[^\s\d]{1,6}[:：]"
_SPECIAL = re.compile(r"([\\.^$*+?()\[\]{}|])")


def selection_regex(text: str, start: int, end: int, others: Sequence[str], *, is_numeric: bool) -> str:
    """Of the regexes that give exactly text[start:end], the one that finds something in most of the other texts."""
    exact = [
        regex
        for regex in _candidates(text[:start], text[start:end], text[end:], is_numeric)
        if (found := re.search(regex, text)) and found.span(1) == (start, end)
    ]
    if not exact:
        raise InputError("No regex tells that selection from the rest of its line. Select more, or type a regex.")
    return max(exact, key=lambda regex: sum(bool(re.search(regex, other)) for other in others))


def _candidates(before: str, value: str, after: str, is_numeric: bool) -> Iterator[str]:
    """The most specific first, since it wins a tie."""
    label = _LABEL_BEFORE.search(before)
    at_line_start = not before.rpartition("\n")[2].strip()
    leads = [_escaped(label[0]) + r"\s*"] if label else []
    if at_line_start:
        leads.append("(?m)^" if before else "^")
    elif not label:  # it follows a number, such as a time
        leads.append(_shape(before.split()[-1]) + r"\s*")
    tails = _tails(after)
    if is_numeric and re.search(r"\d", value):
        yield from (f"{lead}({_shape(value)}){tail}" for lead in (*leads, "") for tail in (*tails, ""))
    for lead in leads:
        # After a label the value may also end its line. With no label, that would take any line whole.
        yield from (f"{lead}(.+?)(?:{tail}|$)" if label and tail != "$" else f"{lead}(.+?){tail}" for tail in tails)
    yield from (rf"{lead}(\S+)" for lead in leads)
    yield from (rf"(\S+){tail}" for tail in tails)


def _tails(after: str) -> list[str]:
    """Ways to tell where the value ends."""
    if not after.partition("\n")[0].strip():
        return [r"\n" if after else "$"]
    tails = [_ANY_LABEL] if re.match(_ANY_LABEL, after) else []
    if label := _LABEL_AFTER.match(after):
        return [*tails, r"\s*" + _escaped(label[1])]
    return [*tails, r"\s*\d{4}\D", r"\s+\d", r"\d"]


def _shape(text: str) -> str:
    return re.sub(r"\d+", r"\\d+", _escaped(text))


def _escaped(text: str) -> str:
    """Unlike `re.escape`, it leaves spaces and hyphens readable."""
    return _SPECIAL.sub(r"\\\1", text)
