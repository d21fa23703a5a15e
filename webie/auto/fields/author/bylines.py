"""Byline parsing: the author and the source in a byline, a dateline or a sign-off."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from webie.auto.fields.author.names import (
    AUTHOR_LABEL,
    BY_LABEL,
    CLAUSE_MARK,
    HAN,
    LONGEST_LINE,
    clean_name,
    is_bare_name,
    is_han_name,
    is_name,
    is_outlet,
    is_pen_name,
    reporters_in,
    up_to_next_label,
)
from webie.auto.weights import tables
from webie.auto.words import any_of, pattern
from webie.text.normalize import HAS_HAN

W, L = tables("bylines")
_JOB = any_of("reporter", "stringer")
_COLONS = re.compile("[∶﹕︰]")
_LABEL_SIGN = re.compile(rf"[:：|｜丨/／](?<!\d.)|\s(?<={HAN}.)")
_BY_WORD = re.compile(any_of("by"))  # far quicker than the label, which looks at what stands before it
_WRITTEN_BY = pattern(any_of("written_by"))
_WRITTEN_BY_ON = pattern(r"(?:posted|published|submitted|this entry was posted) .{0,40}\d,? by")
_POSTER = pattern(rf"{any_of('poster')}\s?[:：|｜丨/／]\s*")
_SOURCE = pattern(rf"{any_of('source')}\s?[:：|｜丨]\s*")
_LABEL = pattern(rf"{any_of('author', 'written_by', 'by')}\s?[:：]?")
_OTHER_ROLE = pattern(rf"{any_of('editor', 'source')}[\s:：|｜丨/]*$")
_BADGE = pattern(rf"^\W*{any_of('badges')}\s*")
_NOT_AN_ACCOUNT = pattern(
    rf"{any_of('published', 'any_time', 'updated', 'other_label', 'weekdays')}|[:：>(（]|[于於]$|\.(?:com|cn|net)"
)
_HAN_WORD = re.compile(f"{HAN}{{3,12}}")
_BRACKETED = re.compile(r"[(（【〔\[]([^()（）【】〔〕\[\]]{2,60})[)）】〕\]]")
_BRACKETED_LABEL = pattern(rf"【({any_of('author', 'reporter', 'stringer')})】\s?")
_BEFORE_REPORTER = re.compile(rf"，(?={_JOB}\s)")
_DATELINE = r"(?:[讯訊电電]|消息)"
_REPORTS = r"[^，。：]{2,24}[报報][道導导]"
_OPEN_DATELINE = re.compile(
    rf".{{0,20}}?{_DATELINE}\W{{0,2}}(.{{0,8}}{_JOB}(?:{_REPORTS}| ?{HAN}{{2,3}}(?: {HAN}{{2,3}})*(?= )))"
    rf"|(\w{{0,10}}{_JOB}{_REPORTS})[:：]|\w{{2,10}}[网網报報] ?({_JOB} {HAN}{{2,3}}(?: {HAN}{{2,3}})*(?= ))"
)
_AFTER_LAST_STOP = re.compile(r"[。”！？]\s?([^，。！？”（(]{2,40})$")
_NAMES = rf"((?:{HAN}{{2,3}}[ 、]){{0,2}}{HAN}{{2,3}})"
_BRACKETED_DATELINE = re.compile(rf"[^，。]{{2,20}}?{_DATELINE}\s*[(（]{_NAMES}[)）]")
_LEARNED_DATELINE = re.compile(rf"[^，。]{{2,20}}?{_DATELINE}\s*{_JOB}([^\W日天晚午]{{2,3}}){any_of('learned')}")
_SIGNED = re.compile(
    rf"[□◎■●◆]\s?{_NAMES}|(?:{any_of('desk')}[ /／]?)?{_NAMES}{any_of('signed')}(?: \w{{2,4}}[/／]\w\w?)*"
)
_SIGN_OFF = re.compile(rf"(?:^|[。”！？]\s?)[(（]{_NAMES}[)）]$")
_PLACED_SIGN_OFF = re.compile(  # a name with its outlet, its office or its bearer's post
    rf"(?:^|[。”！？]\s?)[(（](?:(?!.*{any_of('editor', 'source', 'other_label', 'photo')})\w{{3,14}}[ ：]{_NAMES}"
    rf"|{_NAMES}[/／]\w{{3,10}}|作者{_NAMES}[系为是].{{2,40}}|{_NAMES}[ ，]作者[系为是].{{2,40}})[)）]$"
)
_FINIS = re.compile(r"\s?[(（]完[)）]$")
_POST_HELD = re.compile(r"[(（][^()（）]{4,30}[)）]$")
_BARE_SIGN_OFF = re.compile(rf"[。”！？]\s?{_NAMES}$")
_SLASHED = re.compile(r"([^，。/／:：]{2,30}?)\s?[/／]\s?文(?:\s|$)")
_POSTED = pattern(rf"(?:由\s?)?(\S{{2,20}}?)\s?(?:{any_of('after_account')}|(?<=\s)[在于於](?: \w,)?)\s?[:：]?")


@dataclass(slots=True)
class Credits:
    """Who wrote an article, and the outlet that it came from."""

    author: str | None = None
    source: str | None = None


def read_byline(line: str) -> Credits:
    """The labelled names in a short line, such as "2024-05-09 来源：新华社 作者：张三" or "By Ann Lee | May 9"."""
    if len(line) > LONGEST_LINE:
        return Credits()
    author = source = None
    line = line if line.isascii() else _COLONS.sub("：", line)
    if "【" in line:
        line = _BRACKETED_LABEL.sub(r" \1：", line)
    labelled = _LABEL_SIGN.search(line) is not None  # far quicker than looking for the labels themselves
    if label := (labelled and AUTHOR_LABEL.search(line)) or _by_label(line):
        author = clean_name(line[label.end() :])
    if labelled and (label := _SOURCE.search(line)):
        source = source_name(line[label.end() :])
        beside = up_to_next_label(line[label.end() :]).partition(" ")[2]
        author = author or (beside if source and is_bare_name(beside) and not reporters_in(line) else None)
    if line.isascii():
        return Credits(author, source)
    is_person = is_pen_name if "/" in line or "／" in line else is_han_name
    author = author or reporters_in(line) or _people(_SIGNED.fullmatch(line), is_person)
    if not author and (slashed := _SLASHED.match(line)) and (name := clean_name(slashed[1])) and not is_outlet(name):
        author = name
    return Credits(author, source)


def _by_label(line: str) -> re.Match[str] | None:
    """A word such as "by", unless it merely starts a sentence."""
    label = BY_LABEL.search(line) if _BY_WORD.search(line.lower()) else None
    is_bare = label and not _WRITTEN_BY.search(label[0]) and not _WRITTEN_BY_ON.match(line)
    words = up_to_next_label(line[label.end() :]).split()[:2] if label and is_bare else []
    return None if len(words) > 1 and all(map(str.islower, words)) else label


def _people(found: re.Match[str] | None, is_person: Callable[[str], bool] = is_han_name) -> str | None:
    names = re.split("[ 、]", found[found.lastindex or 0]) if found else []
    return " ".join(names) if names and all(map(is_person, names)) else None


def source_name(text: str) -> str | None:
    """The outlet at the start of a text, after any label."""
    label = _SOURCE.match(text)
    name = up_to_next_label(text[label.end() if label else 0 : LONGEST_LINE].lstrip("[【 "))
    name = name.partition(" ")[0] if HAS_HAN.search(name) else name
    return name if len(name) <= L.longest_source and is_name(name) else None


def poster_in(line: str) -> str | None:
    label = None if line.isascii() else _POSTER.search(line[:LONGEST_LINE])
    return clean_name(line[label.end() :]) if label else None


def credits_in(text: str) -> Credits:
    """The credits in an article's own first and last lines."""
    lines = text.split("\n")
    author = source = None
    for line in dict.fromkeys([*lines[: L.edge_lines], *reversed(lines[-L.edge_lines :])]):
        for found in map(read_byline, _credit_places(line)):
            author, source = author or found.author, source or found.source
    return Credits(author or _unlabelled(lines), source)


def _credit_places(line: str) -> list[str]:
    """The pieces of a paragraph that may be a byline."""
    places = [*_BRACKETED.findall(line[: L.opening]), *_BRACKETED.findall(line[-L.ending :])]
    if not line.isascii():
        places = [piece for place in places for piece in _BEFORE_REPORTER.split(place)]
        edges = _OPEN_DATELINE.match(line), _AFTER_LAST_STOP.search(line[-L.after_last_stop :])
        places += [found[found.lastindex or 0] for found in edges if found]
    if len(line) < L.ending and not CLAUSE_MARK.search(line):
        places.append(line)
    return places


def _unlabelled(lines: list[str]) -> str | None:
    """Names that only their place marks: straight after the dateline, or in brackets at the end."""
    heads = [line for line in lines[: L.unlabelled_lines] if not line.isascii()]
    tails = [
        _FINIS.sub("", line[-L.ending :])
        for line in reversed(lines[-L.unlabelled_lines :])
        if line.endswith((")", "）"))
    ]
    found = [
        *(_people(_BRACKETED_DATELINE.match(line), is_pen_name) for line in heads),
        *(_people(_LEARNED_DATELINE.match(line)) for line in heads),
        *(_people(form.search(line)) for line in tails for form in (_SIGN_OFF, _PLACED_SIGN_OFF)),
        _people(_SIGN_OFF.search(lines[-1][-L.ending :]), is_pen_name),
    ]
    return next(filter(None, found), None)


def bare_name_in(text: str) -> str | None:
    """A name alone on the first or last line, or after the last stop. One that the text tells of is a caption."""
    first, last = text.partition("\n")[0], text.rpartition("\n")[2]
    names = (
        _people(_BARE_SIGN_OFF.search(last[-L.longest_name :])),
        last,
        _POST_HELD.sub("", first[: L.longest_source]),
    )
    return next((name for name in names if name and is_bare_name(name) and text.count(name.split()[0]) == 1), None)


def beside_time(before: str, after: str) -> Credits:
    """The unlabelled names around a time, as in "原创 某号 2019-09-04" or "2019-09-04 18:10 某某日报 张三"."""
    lead = _BADGE.sub("", before).strip(" ·|•")
    words = up_to_next_label(after.replace("[", " ").replace("]", " ").lstrip(" ·•|")).split()[: L.words_after_time]
    words = words[1:] if words[:1] == ["由"] else words
    if posted := _POSTED.fullmatch(lead):
        lead = posted[1]
    elif lead.count(" ") == 1 and _BADGE.match(before):  # the writer, then the account
        lead = lead.partition(" ")[0]
    if lead:
        plain = " " not in lead and lead == up_to_next_label(lead) and not _NOT_AN_ACCOUNT.search(lead)
        account = lead if plain else None
    else:  # after a badge, as in "posted @ TIME name"
        account = words[0] if before.strip() and words else None
    names = [word for word in (account, *words) if word and 1 < len(word) <= L.longest_name]
    source = next(filter(is_outlet, names), None)
    author = next((name for name in names if name != source and (name == account or is_han_name(name))), None)
    if not source and not author and len(words) == 1 and _HAN_WORD.fullmatch(words[0]):
        source = words[0]
    return Credits(clean_name(author) if author else None, source)


def is_label(line: str) -> bool:
    """Whether a line is only the label of a byline, with the name on the next."""
    return _LABEL.fullmatch(line) is not None


def names_other_role(line: str, name: str) -> bool:
    """Whether a line gives this name as the editor or the source."""
    return name in line and _OTHER_ROLE.search(line[:LONGEST_LINE].partition(name)[0]) is not None
