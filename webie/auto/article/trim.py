"""Taking off an article's text the lines that are not the article: headline, byline, credits, notices and plugs."""

import re

from webie.auto.article.vocabulary import any_of, pattern
from webie.text.normalize import size_of, squeeze

_LEGAL = re.compile(any_of("legal"))  # searched in lower case, which is quicker than ignoring case
_ASCII_LEGAL = re.compile(any_of("legal", only_ascii=True))
_FURNITURE = pattern(rf"\W*{any_of('furniture')}\W*")
_PLUG = pattern(rf"\W*{any_of('plugs')}\s?[:：】>|]")
_NOTICE = pattern(rf"[\s(（【\[*]*{any_of('notices')}")
_CREDIT = pattern(
    rf"\W*{any_of('editor', 'source', 'other')}\s?[:：|｜丨/]|.{{0,30}}[\s(（【\[]{any_of('editor')}\s?[:：]"
)
_BARE_CREDIT = pattern(rf"{any_of('editor')} \w{{2,3}}(?: |$)|(?:【[^【】]{{1,8}}】\s?){{3}}")  # or a row of buttons
_BYLINE = pattern(rf"{any_of('written_by', 'by')}:? (?-i:[A-Z])[^.!?]{{2,60}}$")
_STAMP = re.compile(r"\d{2,4}\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d{1,4}[日,]?\s*(?:\d\d?:\d\d|[-|·] )")
_ENDING = pattern(rf"\W*{any_of('endings', 'responses')}\W*")
_TRAILING_CREDIT = pattern(
    rf"(?:[(（【\[]\s?{any_of('editor')}\s?[:：][^()（）]{{1,30}}[)）】\]]|{any_of('last_words')})$"
)
_ASIAN = re.compile("[\u3040-\ud7af]")
_SHORT = 150
_LONGEST_NOTICE = 900
_EDGE = 8


def is_legal(line: str) -> bool:
    """Whether a paragraph is a site's disclaimer or copyright notice."""
    if len(line) >= _LONGEST_NOTICE:
        return False
    return (_LEGAL if not line.isascii() and _ASIAN.search(line) else _ASCII_LEGAL).search(line.lower()) is not None


def clean_text(text: str, title: str | None = None) -> str:
    """An article's text without the lines that surround or interrupt it."""
    lines = [line for line in text.split("\n") if not _interrupts(line)]
    lines = lines[: _end_of_article(lines)]
    key = squeeze(title or "")
    lines[:_EDGE] = [line for line in lines[:_EDGE] if not _opens(line, key)]
    tail: list[str] = []  # short lines do not shield a notice above them
    while lines and len(tail) < _EDGE:
        if _closes(lines[-1]):
            lines.pop()
        elif size_of(lines[-1]) < _SHORT:
            tail.append(lines.pop())
        else:
            break
    lines += reversed(tail)
    if lines:
        lines[-1] = lines[-1][:-_SHORT] + _TRAILING_CREDIT.sub("", lines[-1][-_SHORT:]).rstrip()
    return "\n".join(lines).rstrip()


def _interrupts(line: str) -> bool:
    return len(line) < 200 and bool((len(line) < 50 and _FURNITURE.fullmatch(line)) or _PLUG.match(line))


def _end_of_article(lines: list[str]) -> int:
    """Where a heading such as "Related articles" starts the last, small part of the text."""
    end, after = len(lines), 0
    allowed = sum(map(len, lines)) * 0.25
    for number in range(len(lines) - 1, 0, -1):
        if after > allowed:
            break
        if len(lines[number]) < 100 and _ENDING.fullmatch(lines[number]):
            end = number
        after += len(lines[number])
    return end


def _opens(line: str, title_key: str) -> bool:
    if len(line) < 400 and title_key and squeeze(line) == title_key:
        return True
    if size_of(line) < _SHORT and (
        _CREDIT.match(line) or _BYLINE.match(line) or (_STAMP.search(line) and "，" not in line)
    ):
        return True
    return size_of(line) < 2 * _SHORT and _NOTICE.match(line) is not None


def _closes(line: str) -> bool:
    if size_of(line) < _SHORT and (_CREDIT.match(line) or (not line.isascii() and _BARE_CREDIT.match(line))):
        return True
    return is_legal(line) or (len(line) < _LONGEST_NOTICE and _NOTICE.match(line) is not None)
