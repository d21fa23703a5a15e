"""Rejoining names that the segmenter cut up, such as 魏则/西 and 雷/神山, by how their pieces stick together."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise

from webie.opinion.vocabulary import Vocabulary
from webie.text.words import is_known_word

Pair = tuple[str, str]

_ROUNDS = 3  # each can double a name's pieces
_CONTEXTS = 3  # for two whole words; one fewer for a lone character, and for a word that the segmenter guessed
_LONGEST = 7  # Chinese characters
_LONGEST_SPACED = 3  # words
_ALWAYS, _MOSTLY, _OFTEN = 0.95, 0.7, 0.25  # shares of a piece's occurrences


def join_names(words: Vocabulary, texts: Sequence[list[str]], others: Sequence[list[str]] = ()) -> list[list[str]]:
    """These cut texts and then the others, with the names joined that the first ones show."""
    joined = [[word for word in text if word != " "] for text in (*texts, *others)]
    for _ in range(_ROUNDS):
        if not (pairs := _collocations(words, joined[: len(texts)])):
            break
        joined = [_join(text, pairs) for text in joined]
    return joined


def _collocations(words: Vocabulary, texts: Sequence[list[str]]) -> set[Pair]:
    counts = Counter(word for text in texts for word in text)
    pairs = Counter(pair for text in texts for pair in pairwise(text))
    # Copies repeat every pair of a sentence, so a pair must be seen between different neighbours.
    framed = {four for text in texts for four in zip(["", *text], text, text[1:], [*text[2:], ""], strict=False)}
    contexts = Counter(four[1:3] for four in framed)
    found = set()
    for pair in (pair for pair, count in pairs.items() if count > 1):
        short, long = sorted(pair, key=len)
        of_short, of_long = pairs[pair] / counts[short], pairs[pair] / counts[long]
        # A lone character is seldom a word, so it need not be bound as tightly as a word must.
        is_fragment = len(short) == 1 and (of_long >= _MOSTLY or (of_short >= _MOSTLY and of_long >= _OFTEN))
        # Some names begin with a function word, as 和/颐 does.
        is_bound = len(pair[1]) == 1 and of_long >= _ALWAYS and contexts[pair] > _CONTEXTS
        if (is_fragment or min(of_short, of_long) >= _MOSTLY) and _may_join(words, *pair, is_bound):
            is_guess = len(long) > 1 and not long.isascii() and not is_known_word(long)
            if contexts[pair] >= _CONTEXTS - is_fragment - is_guess:
                found.add(pair)
    return found


def _may_join(words: Vocabulary, left: str, right: str, is_bound: bool) -> bool:
    is_head = not words.is_stopped(left) or (is_bound and left.isalpha() and not left.isascii())
    if not is_head or words.is_stopped(right) or left.isascii() != right.isascii():
        return False
    return len(f"{left} {right}".split()) <= _LONGEST_SPACED if left.isascii() else len(left + right) <= _LONGEST


def _join(text: list[str], pairs: Container[Pair]) -> list[str]:
    joined: list[str] = []
    previous = ""
    for word in text:
        if (previous, word) in pairs:
            joined[-1] += f" {word}" if word.isascii() else word
            previous = ""
        else:
            joined.append(previous := word)
    return joined
