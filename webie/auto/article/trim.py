"""Boilerplate removal by wording: the headline, byline, credits, notices and plugs among an article's lines."""

import re
from datetime import UTC

from webie.auto.weights import tables
from webie.auto.words import any_of, mentions, pattern
from webie.text.normalize import size_of, squeeze
from webie.text.times import ANY_DAY, find_times, looks_like_time
from webie.text.times.words import CJK

W, L = tables("trim")
_ASCII_LEGAL = re.compile(any_of("legal", only_ascii=True))
_FURNITURE = re.compile(rf"\W*{any_of('furniture')}\W*")
_PLUG = re.compile(rf"\W*{any_of('plugs')}\s?[:：】>|]")
_NOTICE = re.compile(rf"[\s(（【\[*]*{any_of('notices')}")
_SUMMARY = pattern(rf"\W*{any_of('summary')}\s?[:：】\] ]")
_CREDIT = pattern(
    rf"\W*{any_of('editor', 'source', 'other_label')}\s?[:：|｜丨/]|.{{0,30}}[\s(（【\[]{any_of('editor')}\s?[:：]"
)
_BARE_CREDIT = pattern(rf"{any_of('editor')} \w{{2,3}}(?: |$)|(?:【[^【】]{{1,8}}】\s?){{3}}")  # or a row of buttons
_BYLINE = pattern(rf"{any_of('written_by', 'by')}:? (?-i:[A-Z])[^.!?]{{2,60}}$")
_WORDS = re.compile(r"[^\W\d年月日]{2}")
_PROSE_OR_SPAN = re.compile(r"，|^\s?[-—~～至到]+\s?\d\d?[:：]")
_NEXT_FIELD = re.compile(r",?\s*[-|·] ")
_ENDING = re.compile(rf"\W*{any_of('endings', 'responses')}\W*")
_TRAILING_CREDIT = pattern(
    rf"(?:[(（【\[]\s?{any_of('editor')}\s?[:：][^()（）]{{1,30}}[)）】\]]|{any_of('last_words')})$"
)


def is_legal(line: str) -> bool:
    """Whether a paragraph is a site's disclaimer or copyright notice."""
    if len(line) >= L.longest_notice:
        return False
    return bool(
        mentions("legal", line) if not line.isascii() and CJK.search(line) else _ASCII_LEGAL.search(line.lower())
    )


def is_furniture(line: str) -> bool:
    """Whether a line is a button or a pointer to another page, wherever it stands."""
    if len(line) >= L.longest_plug:
        return False
    lower = line.lower()
    return bool((len(line) < L.longest_button and _FURNITURE.fullmatch(lower)) or _PLUG.match(lower))


def trim_text(text: str, title: str | None = None) -> str:
    """An article's text without the lines that surround or interrupt it."""
    lines = [line for line in text.split("\n") if not is_furniture(line)]
    lines = lines[: _end_of_article(lines)]
    key, edge = squeeze(title or ""), L.edge_lines
    lines[:edge] = [
        line for at, line in enumerate(lines[:edge]) if not _opens(line, key) and not _is_excerpt(lines, at)
    ]
    tail: list[str] = []  # short lines do not shield a notice above them
    while lines and len(tail) < edge:
        if _closes(lines[-1]):
            lines.pop()
        elif size_of(lines[-1]) < L.short:
            tail.append(lines.pop())
        else:
            break
    lines += reversed(tail)
    if lines:
        lines[-1] = lines[-1][: -L.short] + _TRAILING_CREDIT.sub("", lines[-1][-L.short :]).rstrip()
    return "\n".join(lines).rstrip()


def _end_of_article(lines: list[str]) -> int:
    """Where a heading such as "Related articles" starts the last, small part of the text."""
    end, after, allowed = len(lines), 0, sum(map(len, lines)) * W.most_after_ending
    for number in range(len(lines) - 1, 0, -1):
        if after > allowed:
            break
        if len(lines[number]) < L.longest_ending and _ENDING.fullmatch(lines[number].lower()):
            end = number
        after += len(lines[number])
    return end


def _is_excerpt(lines: list[str], at: int) -> bool:
    """A labelled summary that the site has cut from the text below it. One that the writer made says something new."""
    if not (label := _SUMMARY.match(lines[at])):
        return False
    opening = squeeze(lines[at][label.end() :])[: L.excerpt_opening]
    return opening in squeeze("".join(lines[at + 1 : at + L.edge_lines]))


def _opens(line: str, title_key: str) -> bool:
    size = size_of(line)
    if len(title_key) <= len(line) < L.padded_title * len(title_key) and squeeze(line) == title_key:
        return True
    if size < L.short and (_CREDIT.match(line) or _BYLINE.match(line) or _is_dateline(line)):
        return True
    return size < 2 * L.short and _NOTICE.match(line.lower()) is not None


def _is_dateline(line: str) -> bool:
    """A date in figures with a clock or another field after it. An event's time is in words, or is a span of hours."""
    if not looks_like_time(line) or line.endswith("。"):
        return False
    for found in find_times(line, now=ANY_DAY, zone=UTC):
        stamp, rest = line[found.start : found.end], line[found.end :]
        if found.has_year and not (found.relative or _WORDS.search(stamp) or _PROSE_OR_SPAN.search(rest)):
            return ":" in stamp or _NEXT_FIELD.match(rest) is not None
    return False


def _closes(line: str) -> bool:
    if size_of(line) < L.short and (_CREDIT.match(line) or (not line.isascii() and _BARE_CREDIT.match(line))):
        return True
    return is_legal(line) or (len(line) < L.longest_notice and _NOTICE.match(line.lower()) is not None)
