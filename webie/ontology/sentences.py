"""Sentence splitting."""

import re
from collections.abc import Iterator
from itertools import accumulate

from webie.documents.reflow import wrapped_latin
from webie.ontology.language import words

LONGEST_SENTENCE = 600  # characters; text without full stops is cut at a comma, which bounds the work on pairs

_STOP = re.compile(
    r"""《[^《》\n]{1,80}》                     # a title may hold any mark
    | (?P<hard>[。！？]+[”’」』）)]*|[!?]+(?=[\u4e00-\u9fff]))
    | (?P<soft>(?<![.!?])[.!?]+["”’')\]]*)(?=\s+["“(]?[^\W_a-z]|\s*\n)
    | (?P<line>\n)""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_WRAPPED = re.compile(r"(?<=[a-z,])\r?\n[a-z]|(?<=[a-z,]\r)\n[a-z]")


def split_sentences(text: str) -> Iterator[tuple[int, int]]:
    """(start, end) of each sentence, without the space around it."""
    start, lines = 0, text.split("\n")
    line_ends = list(accumulate(len(line) + 1 for line in lines))
    wraps = {line_ends[at] for at in wrapped_latin(lines)}
    ends = (stop.end() for stop in _STOP.finditer(text) if stop.end() not in wraps and _ends_sentence(text, stop))
    for end in (*ends, len(text)):
        while start < end:
            stop = end if end - start <= LONGEST_SENTENCE else _pause(text, start)
            piece = text[start:stop]
            if size := len(piece.strip()):
                first = stop - len(piece.lstrip())
                yield first, first + size
            start = stop


def _pause(text: str, start: int) -> int:
    limit = start + LONGEST_SENTENCE
    pauses = (text.rfind(mark, limit - LONGEST_SENTENCE // 2, limit) for mark in "；;，, ")
    return next((at + 1 for at in pauses if at >= 0), limit)


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop.lastgroup == "line":
        return not _WRAPPED.match(text, stop.start())
    if stop["soft"] == ".":
        before = _LAST_WORD.search(text, max(0, stop.start() - 12), stop.start())
        word = before[0].rpartition(".")[2] if before else ""
        return not (len(word) == 1 and word.isalpha()) and word.lower() not in words("sentences.abbreviations")
    return stop.lastgroup is not None
