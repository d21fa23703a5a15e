"""Feature extraction for sentiment."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, dropwhile, pairwise, takewhile
from operator import add
from typing import Any

import numpy as np

from webie.ml import Hashes, Rows, hash_row
from webie.opinion.folding import codes_of, fold_each
from webie.opinion.ragged import run_starts
from webie.opinion.sentiment.cues import CLAUSE_ENDS, cue_features
from webie.opinion.tokens import Keys, Places
from webie.text.words import cut

# Of a long text, the opening and the conclusion say most.
_HEAD, _TAIL = 400, 200
_NOISE = re.compile(r"https?://[!-~]+|@[\w-]{1,20}[:\s]|[\0\ud800-\udfff]")
_DIGITS = re.compile(r"\d+")
_HAN = re.compile(r"[\u3400-\u9fff]+")
_FOREIGN_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{2,}")
_KANA_OR_HANGUL = re.compile(r"[ぁ-ねは-ゖァ-ヺ가-힣]")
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


def features_of(texts: Sequence[str], language: str) -> Rows:
    """Of normalized texts: their runs of characters and their phrases, then cues, which are facts about the whole."""
    # Each step runs through all the texts, so that its tables stay in the processor's cache.
    cues, facts = zip(*[cue_features(text, language) for text in texts], strict=True)
    phrases = map(_phrases, list(map(cut, texts))) if language == "zh" else map(_english_phrases, texts)
    named = list(map(add, cues, map(hash_row, phrases)))
    # A feature is tagged with its part: twice its text's number, and one more for a cue. One sort then orders all.
    parts = np.arange(2 * len(texts) + 1, dtype=np.uint64) << np.uint64(32)
    groups = [_tagged(named, _NAMED, parts[:-1:2]), _tagged(facts, CUE, parts[1::2])]
    if language == "zh":
        groups += [narrow(keys) | parts[:-1:2].take(owners) for keys, owners in _runs(texts)]
    tagged = np.concatenate(groups)
    tagged.sort()
    tagged = tagged[run_starts(tagged)]
    edges = tagged.searchsorted(parts)
    sizes = edges[1:] - edges[:-1]
    values = np.full(len(sizes), CUE_VALUE, np.float32)
    values[::2] = (0.85 * sizes[::2] + 10) ** -0.5  # together they weigh alike in a text of any length
    return Rows(tagged.astype(np.uint32), edges[::2], values.repeat(sizes))


def _tagged(rows: Sequence[list[int]], mark: np.uint64, parts: Keys) -> Keys:
    sizes = list(map(len, rows))
    return narrow(np.fromiter(chain.from_iterable(rows), np.uint64, sum(sizes)) | mark) | parts.repeat(sizes)


def _runs(texts: Sequence[str]) -> list[tuple[Keys, Places]]:
    """The runs of one, of two and of three characters, each with the number of its text."""
    singles = codes_of("".join(texts)).astype(np.uint64)
    owners = np.arange(len(texts)).repeat(list(map(len, texts)))
    pairs = singles[:-1] * _PAIR + singles[1:]
    triples = singles[:-2] * _TRIPLE + pairs[1:]
    is_pair, is_triple = owners[1:] == owners[:-1], owners[2:] == owners[:-2]
    return [(singles, owners), (pairs[is_pair], owners[1:][is_pair]), (triples[is_triple], owners[2:][is_triple])]


def character_runs(text: str) -> Hashes:
    """The different runs of one to three characters."""
    return narrow(np.unique(np.concatenate([keys for keys, _ in _runs([text])])))


def narrow(keys: Keys) -> Hashes:
    """Keys as evenly spread 32-bit hashes."""
    return ((keys ^ keys >> np.uint64(31)) * _MIXER >> np.uint64(32)).astype(np.uint32)


def _phrases(words: list[str]) -> list[str]:
    """Words, pairs of them too long for a run of characters, and again the words of the closing clause."""
    pairs = [f"{a}|{b}" for a, b in pairwise(["^^^", *words, "$$$"]) if len(a) + len(b) > 3]
    closing = dropwhile(CLAUSE_ENDS.__contains__, reversed(words))
    return [*words, *pairs, *[f"{word}$" for word in takewhile(lambda word: word not in CLAUSE_ENDS, closing)]]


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
    return normalize_each([text])[0]


def normalize_each(texts: Iterable[str]) -> list[str]:
    """The texts as the model reads them: folded, with no addresses, and every number alike."""
    folded = fold_each([f"{text[:_HEAD]} {text[-_TAIL:]}" if len(text) > _HEAD + _TAIL else text for text in texts])
    quiet = (
        _NOISE.sub(" ", text) if "@" in text or "://" in text or not text.isprintable() else text for text in folded
    )
    return [_DIGITS.sub("0", " ".join(text.split())) for text in quiet]


def language_of(text: str) -> str | None:
    """`zh`, `en` or None, for a normalized text. One with no letters, such as +1 or an emoji, goes with English."""
    han = sum(map(len, _HAN.findall(text)))
    # Chinese may borrow English words and the odd の; Japanese and Korean borrow characters.
    is_mostly_han = 2 * han > len(text) or han > len(_FOREIGN_WORD.findall(text)) / 2
    if is_mostly_han and han > 5 * len(_KANA_OR_HANGUL.findall(text)):
        return "zh"
    words = _LATIN_WORD.findall(text)
    is_latin = 2 * sum(map(len, words)) >= len(_LETTER.findall(text))
    is_other = len(_NOT_ENGLISH.intersection(words)) > len(_ENGLISH.intersection(words)) + 1
    return "en" if is_latin and not is_other else None
