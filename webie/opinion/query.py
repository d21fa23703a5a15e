"""The query language: words, "phrases", AND, OR, NOT and brackets."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from webie.errors import InputError, LimitError
from webie.opinion.tokens import tokenize

MAX_LENGTH = 10_000
MAX_DEPTH = 30

_OPERATORS = {"and": "and", "&": "and", "&&": "and", "+": "and", "or": "or", "|": "or", "not": "not", "-": "not"}
_PLAIN = str.maketrans("（）｜－＆＋“”＂「」\0ＡＮＤＯＲＴａｎｄｏｒｔ", '()|-&+""""" ANDORTandort')
_HAN = r"\u3400-\u9fff"
_LETTER = rf"[^\W\d{_HAN}]"
# Chinese is typed without spaces, so an operator may touch its words: SU7+起火, 地铁&涨价, 地铁OR公交.
_JOINED = "|".join(
    (
        r'(?<=[\w)"\s])\+(?=[\w("])(?!(?<=[\d\s]\+)\d+(?![\da-z]))',  # text in C++, 互联网+, 1+1 and +86
        r'(?<=[)"\s])\+(?=\s+\S)',
        rf'(?<=[{_HAN})"])&+|&+(?=[{_HAN}("])',  # text in AT&T
        rf"(?<=[{_HAN}])(?:and|or|not)(?!{_LETTER})|(?<!{_LETTER})(?:and|or|not)(?=[{_HAN}])",
    )
)
_PIECE = re.compile(
    rf'"(?P<phrase>[^"]*)"|(?P<sign>[()"]|\|+|-(?=\S)|{_JOINED})|(?P<word>(?:(?!{_JOINED})[^\s()"|])+)', re.IGNORECASE
)
_SEPARATOR = re.compile(r"[、，;；]|,(?!\d)")


@dataclass(frozen=True, slots=True)
class Term:
    """Tokens that must follow one another."""

    keys: tuple[int, ...]
    text: str = field(default="", compare=False)
    is_quoted: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Not:
    """Matches the posts that its part does not."""

    part: "Query"


@dataclass(frozen=True, slots=True)
class And:
    """Matches the posts that all its parts match."""

    parts: tuple["Query", ...]  # with none, every post matches


@dataclass(frozen=True, slots=True)
class Or:
    """Matches the posts that any of its parts matches."""

    parts: tuple["Query", ...]


Query = Term | Not | And | Or


def parse_query(text: str) -> Query:
    """An empty query matches every post. NOT binds tightest, then AND, which a space also means, then OR."""
    if len(text) > MAX_LENGTH:
        raise LimitError(f"The query has {len(text):,} characters; the limit is {MAX_LENGTH:,}. Split it.")
    pieces = deque(_pieces(text.strip()))
    if not pieces:
        return And(())
    query = _read_or(pieces, 0)
    if pieces:
        raise _mistake("a ) has no ( before it")
    return query


def list_separator(text: str) -> str | None:
    """An unquoted comma or the like. It is searched for as text, though a list was probably meant."""
    words = (piece["word"] for piece in _PIECE.finditer(text.translate(_PLAIN)))
    return next((found[0] for word in words if word and (found := _SEPARATOR.search(word))), None)


def list_hint(text: str) -> str:
    """What to tell someone whose query has such a separator; else nothing."""
    advice = "Write OR between alternatives, as in 地铁 OR 公交, a space for AND, or quote text to find as it stands."
    return f" The '{sign}' in the query is taken as text. {advice}" if (sign := list_separator(text)) else ""


def literal(text: str, *, is_quoted: bool = False) -> Term:
    """The term that finds exactly this text."""
    return Term(tuple(tokenize(text).keys.tolist()), text, is_quoted)


def any_of(texts: Iterable[str]) -> Query:
    """The query that finds any of these texts."""
    return Or(tuple(map(literal, sorted(texts))))


def terms_of(query: Query, *, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether the query wants it rather than excludes it."""
    if isinstance(query, Term):
        yield query, wanted
    elif isinstance(query, Not):
        yield from terms_of(query.part, wanted=not wanted)
    else:
        for part in query.parts:
            yield from terms_of(part, wanted=wanted)


def _pieces(text: str) -> Iterator[Term | str]:
    for match in _PIECE.finditer(text.translate(_PLAIN)):
        sign, word = match["sign"], match["word"]
        if sign == '"':
            raise _mistake("a quotation mark is not closed")
        if sign:
            yield _OPERATORS.get(sign[0], sign.lower())
        elif word and word not in ("-", "+") and word.lower() in _OPERATORS:
            yield _OPERATORS[word.lower()]
        else:
            term = literal(text[slice(*match.span(match.lastgroup or 0))].replace("\0", " "), is_quoted=not word)
            if not term.keys:
                raise _mistake("a term is empty")
            yield term


def _read_or(pieces: deque[Term | str], depth: int) -> Query:
    parts = [_read_and(pieces, depth)]
    while _take(pieces, "or"):
        parts.append(_read_and(pieces, depth))
    return parts[0] if len(parts) == 1 else Or(tuple(dict.fromkeys(parts)))


def _read_and(pieces: deque[Term | str], depth: int) -> Query:
    parts = [_read_one(pieces, depth)]
    while pieces and pieces[0] not in ("or", ")"):
        _take(pieces, "and")
        parts.append(_read_one(pieces, depth))
    return parts[0] if len(parts) == 1 else And(tuple(dict.fromkeys(parts)))


def _read_one(pieces: deque[Term | str], depth: int) -> Query:
    if depth > MAX_DEPTH:
        raise LimitError(f"The query is nested more than {MAX_DEPTH} deep. Use fewer brackets.")
    if _take(pieces, "not"):
        return Not(_read_one(pieces, depth + 1))
    if _take(pieces, "("):
        inner = _read_or(pieces, depth + 1)
        if not _take(pieces, ")"):
            raise _mistake("a ( is not closed")
        return inner
    if not pieces:
        raise _mistake("a word is missing at the end")
    piece = pieces.popleft()
    if isinstance(piece, str):
        raise _mistake(f"a word is missing before {piece.upper()}")
    return piece


def _take(pieces: deque[Term | str], sign: str) -> bool:
    if pieces and pieces[0] == sign:
        pieces.popleft()
        return True
    return False


def _mistake(cause: str) -> InputError:
    return InputError(
        f"In the query, {cause}. Write it like: (地铁 OR 公交) 涨价 -广告. To find a sign or AND, OR, NOT, quote it."
    )
