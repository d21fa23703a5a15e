"""Rejoining names that the segmenter cut up, such as 魏则/西 and 雷/神山, by how their pieces stick together."""

import numpy as np

from webie.opinion.vocabulary import Vocabulary
from webie.text.words import is_known_word

_ROUNDS = 3  # each adds a piece to a name
_CONTEXTS = 3  # for two whole words; one fewer for a lone character, and for a word that the segmenter guessed
_LONGEST = 7  # Chinese characters
_LONGEST_SPACED = 3  # words
_ALWAYS, _MOSTLY, _OFTEN = 0.95, 0.7, 0.25  # shares of a piece's occurrences


def join_names(words: Vocabulary, texts: list[list[str]], others: list[list[str]]) -> list[list[str]]:
    """These cut texts and then the others, with the names joined that the first ones show."""
    numbers = {"": 0}  # which stands between texts
    flat = [word for text in (*texts, *others, []) for word in ("", *text) if word != " "]
    run = np.array([numbers.setdefault(word, len(numbers)) for word in flat])
    pieces = list(numbers)
    for _ in range(_ROUNDS):
        size, shown = len(pieces), run[: np.flatnonzero(run == 0)[len(texts)] + 1]
        counts, around = np.bincount(shown), np.append(shown, 0)
        pairs, pair_at, seen = np.unique(shown[:-1] * size + shown[1:], return_inverse=True, return_counts=True)
        # Copies repeat every pair of a sentence, so a pair must be seen between different neighbours.
        framed = np.sort((pair_at * size + np.roll(around, 1)[:-2]) * size + around[2:])
        contexts = np.bincount(framed[np.diff(framed, prepend=-1) > 0] // size**2)
        lefts, rights = pairs // size, pairs % size
        shares = seen / counts[lefts], seen / counts[rights]
        names = np.zeros(len(pairs) + 1, int)
        for at in np.flatnonzero((seen > 1) & (np.maximum(*shares) >= _MOSTLY)).tolist():
            left, right = pieces[lefts[at]], pieces[rights[at]]
            if _is_name(words, left, right, shares[0][at], shares[1][at], contexts[at]):
                name = f"{left} {right}" if left.isascii() else left + right
                names[at] = numbers.setdefault(name, len(numbers))
        pieces = list(numbers)
        codes = run[:-1] * size + run[1:]
        places = pairs.searchsorted(codes)
        joined = np.where(np.append(pairs, -1)[places] == codes, names[places], 0)
        starts = np.flatnonzero((joined > 0) & (np.roll(joined, 1) == 0))
        run[starts] = joined[starts]
        run = np.delete(run, starts + 1)
    return [[pieces[number] for number in text[1:].tolist()] for text in np.split(run, np.flatnonzero(run == 0))[1:-1]]


def _is_name(words: Vocabulary, left: str, right: str, of_left: float, of_right: float, contexts: int) -> bool:
    long, of_long, of_short = (left, of_left, of_right) if len(left) > len(right) else (right, of_right, of_left)
    # A lone character is seldom a word, so it need not be bound as tightly as a word must.
    is_fragment = min(len(left), len(right)) == 1 and of_long >= _OFTEN
    if not (is_fragment or min(of_short, of_long) >= _MOSTLY) or left.isascii() != right.isascii():
        return False
    is_guess = len(long) > 1 and not long.isascii() and not is_known_word(long)
    if contexts < _CONTEXTS - is_fragment - is_guess or words.is_stopped(right):
        return False
    if left.isascii():
        return not words.is_stopped(left) and len(f"{left} {right}".split()) <= _LONGEST_SPACED
    # Some names begin with a function word, as 和/颐 does.
    is_bound = left.isalpha() and len(right) == 1 and of_right >= _ALWAYS and contexts > _CONTEXTS
    return (is_bound or not words.is_stopped(left)) and len(left + right) <= _LONGEST
