"""Feature extraction for sentiment."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import dropwhile, pairwise, takewhile
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from webie.ml import Floats, Hashes
from webie.opinion.folding import data_sections, fold
from webie.text.words import cut

# Of a long text, the opening and the conclusion say most.
_HEAD, _TAIL = 400, 200
_NOISE = re.compile(r"https?://[!-~]+|@[\w-]{1,20}[:\s]|[\0\ud800-\udfff]")
_DIGITS = re.compile(r"\d+")
_SPACES = re.compile(r"\s+")
_HAN = re.compile(r"[\u3400-\u9fff]+")
_FOREIGN_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{2,}")
_KANA_OR_HANGUL = re.compile(r"[ぁ-ねは-ゖァ-ヺ가-힣]")
_CLAUSE_ENDS = frozenset(",.!?;~。、… ")
_POLAR = ("very negative", "negative", "positive", "very positive")
_OPPOSITE = {"very negative": "not negative", "negative": "not negative"} | dict.fromkeys(_POLAR[2:], "not positive")
_NEGATION_REACH = {"zh": 3, "en": 12}  # characters between a negation and the word that it turns
_MARKS = {"exclamation": "!", "question": "?", "tilde": "~", "dots": "…", "number": "0", "colon": ":", "list": "、"}
_PAIR, _TRIPLE = np.uint64(2**21), np.uint64(2**42)  # a character takes 21 bits
_NAMED, CUE = np.uint64(3 << 61), np.uint64(1 << 63)  # set in hashed keys, so that they equal no run of characters

CUE_VALUE = 0.1  # cues are in every text, so at full value they would drown the words
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?|[:;=]-?[()dp/]|<0|[^\w\s]")
_LETTER = re.compile(r"[^\W\d_]")
_LATIN_WORD = re.compile(r"[a-z]+")
# The commonest words of English, and those of other languages in Latin letters that English lacks.
_ENGLISH = frozenset("the and is it to of you i that this was for not with have are but my be they so what".split())
_NOT_ENGLISH = frozenset(
    """der und ist nicht das ich ein eine mit sehr auch le les est et je une pas des vous tres que el los las una muy
    por es del con nao um uma che di il sono het een ik niet och att ar jest nie sie bir ve bu yang dan tidak
    khong cua""".split()
)

Keys = NDArray[np.uint64]


def features_of(text: str, language: str) -> tuple[Hashes, Floats]:
    """Of a normalized text: its runs of characters and its phrases, then cues, which are facts about the whole."""
    found = _find_cues(text, language)
    kinds = [kind for _, kind in found]
    phrases = _phrases(text) if language == "zh" else _english_phrases(text)
    named = _hashed([*phrases, *map("".join, found), *map("".join, pairwise(kinds))]) | _NAMED
    pieces = np.concatenate([character_runs(text), _distinct(named)]) if language == "zh" else _distinct(named)
    keys = np.concatenate([pieces, _hashed(_summary(text, kinds)) | CUE])
    values = np.full(len(keys), CUE_VALUE, np.float32)
    values[: len(pieces)] = (0.85 * len(pieces) + 10) ** -0.5  # together they weigh alike in a text of any length
    return narrow(keys), values


def character_runs(text: str) -> Keys:
    """The different runs of one to three characters."""
    singles = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.uint64)
    pairs = singles[:-1] * _PAIR + singles[1:]
    return _distinct(np.concatenate([singles, pairs, singles[:-2] * _TRIPLE + pairs[1:]]))


def narrow(keys: Keys) -> Hashes:
    """Keys as evenly spread 32-bit hashes."""
    return ((keys ^ keys >> np.uint64(31)) * _MIXER >> np.uint64(32)).astype(np.uint32)


def _distinct(keys: Keys) -> Keys:
    keys.sort()  # for so few, quicker than np.unique
    return np.concatenate([keys[:1], keys[1:][keys[1:] != keys[:-1]]])


def _hashed(names: list[str]) -> Keys:
    return np.fromiter(map(crc32, map(str.encode, names)), np.uint64, len(names))


def _phrases(text: str) -> list[str]:
    """Words, pairs of them too long for a run of characters, and again the words of the closing clause."""
    words = cut(text)
    pairs = [f"{a}|{b}" for a, b in pairwise(["^^^", *words, "$$$"]) if len(a) + len(b) > 3]
    closing = dropwhile(_CLAUSE_ENDS.__contains__, reversed(words))
    return [*words, *pairs, *[f"{word}$" for word in takewhile(lambda word: word not in _CLAUSE_ENDS, closing)]]


def _english_phrases(text: str) -> list[str]:
    """Words, their pairs, and their first letters, which stand for stems."""
    words = _WORD.findall(text.replace("\u2019", "'"))
    stems = [f"{word[:length]}-" for word in words for length in (4, 6) if len(word) >= length]
    return [*words, *stems, *map("|".join, pairwise(["^", *words, "$"]))]


def own_text(post: Mapping[Any, Any]) -> str:
    """What the author wrote. A reply's title is its thread's, and so is someone else's."""
    text: str = post["text"]
    return f"{post['title']} {text}" if post["title"] and post["kind"] != "reply" else text


def normalize(text: str) -> str:
    """The text as the model reads it: folded, with no addresses, and every number alike."""
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]} {text[-_TAIL:]}"
    return _DIGITS.sub("0", _SPACES.sub(" ", _NOISE.sub(" ", fold(text)))).strip()


def language_of(text: str) -> str | None:
    """`zh`, `en` or None, for a normalized text. One with no letters, such as +1 or an emoji, goes with English."""
    han = sum(map(len, _HAN.findall(text)))
    # Chinese may borrow English words and the odd の; Japanese and Korean borrow characters.
    if han > len(_FOREIGN_WORD.findall(text)) / 2 and han > 5 * len(_KANA_OR_HANGUL.findall(text)):
        return "zh"
    words = _LATIN_WORD.findall(text)
    is_latin = 2 * sum(map(len, words)) >= len(_LETTER.findall(text))
    is_other = len(_NOT_ENGLISH.intersection(words)) > len(_ENGLISH.intersection(words)) + 1
    return "en" if is_latin and not is_other else None


def _find_cues(text: str, language: str) -> list[tuple[str, str]]:
    """Each cue word and its kind, which a negation just before it turns."""
    pattern, kinds = _cue_words(language)
    found = []
    negation_end = None
    for match in pattern.finditer(text):
        kind = kinds[match[0]]
        if kind == "negation":
            negation_end = match.end()
        elif kind in _OPPOSITE and negation_end is not None:
            gap = text[negation_end : match.start()]
            is_one_clause = _CLAUSE_ENDS.isdisjoint(gap if language == "zh" else gap.replace(" ", ""))
            if is_one_clause and len(gap) <= _NEGATION_REACH[language]:
                kind = _OPPOSITE[kind]
            negation_end = None
        found.append((match[0], kind))
    return found


def _summary(text: str, kinds: list[str]) -> list[str]:
    counts = Counter(kinds)
    counts.update({name: text.count(mark) for name, mark in _MARKS.items() if mark in text})
    cues = ["bias", f"length {len(text).bit_length()}"]
    cues += [f"{kind} {step}" for kind, count in counts.items() for step in range(min(count.bit_length(), 3))]
    if polar := [kind for kind in kinds if kind in _OPPOSITE or kind.startswith("not ")]:
        good = 2 * counts["very positive"] + counts["positive"]
        bad = 2 * counts["very negative"] + counts["negative"] + 2 * counts["not positive"]
        lean = "positive" if good > bad else "negative"
        cues += [f"first {polar[0]}", f"last {polar[-1]}"]
        cues += [f"lean {lean} {step}" for step in range(min(abs(good - bad), 4))]
    else:
        cues.append("calm")
    if "contrast" in counts:
        cues += [f"after contrast {kind}" for kind in _POLAR if kind in kinds[kinds.index("contrast") :]]
    return cues


@cache
def _cue_words(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    lines = data_sections("cues.txt" if language == "zh" else "cues_en.txt")
    kinds = {normalize(word.replace("_", " ")): kind for kind, line in lines for word in line.split()}
    endings: dict[str, list[str]] = {}
    for word in sorted(kinds, key=len, reverse=True):
        edge = f"(?<![a-z]{re.escape(word)})(?![a-z])" if word.isascii() else ""
        endings.setdefault(re.escape(word[0]), []).append(re.escape(word[1:]) + edge)
    # `re` tries alternatives in turn, so narrow them down: to a group of first characters, then to one.
    firsts = list(endings)
    groups = [firsts[start : start + 30] for start in range(0, len(firsts), 30)]
    branches = {first: f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items()}
    choice = "|".join(f"(?=[{''.join(group)}])(?:{'|'.join(map(branches.__getitem__, group))})" for group in groups)
    return re.compile(f"(?=[{''.join(firsts)}])(?:{choice})"), kinds
