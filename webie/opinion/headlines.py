"""A line that can stand for a post in a list."""

import re

_LONGEST, _SHORTEST = 45, 6
_LEAD = re.compile(r"【([^】]{8,})】")
_HASHTAG = re.compile(r"#([^#\n]{8,40})#")
_MARKUP = re.compile(r"https?://\S+|(?://)?@[\w-]+[:：]?|//:?|[#\u200b]")
_SENTENCE = re.compile(rf".{{{_SHORTEST},}}?(?:[。！？!?\n]|\. |$)", re.DOTALL)
_CLAUSES = re.compile(r"(.{15,})[，,；; ]")
# Sites append their name, or keywords, to a headline.
_SEPARATOR = r"[|｜_]| [-–—] |(?<=[\u4e00-\u9fff])[-—](?=[\u4e00-\u9fff])"
_TAIL = re.compile(rf"(.{{{_SHORTEST},}})(?:{_SEPARATOR})[^，：:]{{1,16}}")


def headline_of(title: str | None, text: str) -> str:
    """Its title; or else, as microblogs have none, its bracketed lead, its hashtag or its first sentence."""
    if title:
        line = title[: 3 * _LONGEST]
        while bare := _TAIL.fullmatch(line):
            line = bare[1]
    elif lead := _LEAD.search(text[: 3 * _LONGEST]) or _HASHTAG.search(text[:_LONGEST]):
        line = _MARKUP.sub(" ", lead[1])
    else:
        line = _MARKUP.sub(" ", text[: 3 * _LONGEST]).strip()
        line = sentence[0].rstrip("。. \n") if (sentence := _SENTENCE.match(line)) else line
    line = " ".join(line.split())
    longest = _LONGEST * 2 if line.isascii() else _LONGEST
    if len(line) <= longest:
        return line
    clauses = _CLAUSES.match(line[:longest])
    return (clauses[1] if clauses else line[: longest - 1]) + "…"
