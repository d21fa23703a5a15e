"""Rejoining names that the segmenter cut up, such as 魏则/西 and 雷/神山, by how their pieces stick together."""

from collections import defaultdict
from itertools import chain, count

import numpy as np

from webie.opinion.keysets import KeySet
from webie.opinion.tokens import Places
from webie.opinion.vocabulary import Vocabulary
from webie.text.words import is_known_word

_ROUNDS = 3  # each adds a piece to a name
_CONTEXTS = 3  # for two whole words; one fewer for a lone character, and for a word that the segmenter guessed
_LONGEST = 7  # Chinese characters
_LONGEST_SPACED = 3  # words
_ALWAYS, _MOSTLY, _OFTEN = 0.95, 0.7, 0.25  # shares of a piece's occurrences


def join_names(words: Vocabulary, texts: list[list[str]], showing: int) -> tuple[Places, list[str]]:
    """These cut texts, with the names joined that the first `showing` of them show.

    Gives all their words as indexes into a list, with a 0 before each text and after the last; and that list.
    """
    numbers: dict[str, int] = defaultdict(count().__next__)
    run = np.fromiter(map(numbers.__getitem__, chain([""], *(chain(text, [""]) for text in texts))), np.intp)
    run = run[run != numbers.get(" ", -1)]
    for _ in range(_ROUNDS):
        pieces, size, end = list(numbers), len(numbers), np.flatnonzero(run == 0)[showing]
        codes, counts = run[:-1] * size + run[1:], np.bincount(run[: end + 1])
        pairs, seen = np.unique(codes[:end], return_counts=True)
        is_bound = (seen > 1) & (seen / np.minimum(counts[pairs // size], counts[pairs % size]) >= _MOSTLY)
        pairs, seen = pairs[is_bound], seen[is_bound]
        places = np.flatnonzero(KeySet(pairs).holds(codes))
        pair_at = pairs.searchsorted(codes[places])
        # Copies repeat every pair of a sentence, so a pair must be seen between different neighbours.
        framed = (pair_at * size + run[places - 1]) * size + run.take(places + 2, mode="clip")
        contexts = np.bincount(np.unique(framed[places < end]) // size**2)
        lefts, rights = np.divmod(pairs, size)
        is_lone = np.fromiter(map(len, pieces), np.intp, size) == 1
        likely = np.flatnonzero(contexts + (is_lone[lefts] | is_lone[rights]) >= _CONTEXTS - 1)
        facts = np.arange(len(pairs)), lefts, rights, seen / counts[lefts], seen / counts[rights], contexts
        names = np.zeros(len(pairs), int)
        for at, left, right, *ties in zip(*(column[likely].tolist() for column in facts), strict=True):
            if _is_name(words, left := pieces[left], right := pieces[right], *ties):
                names[at] = numbers[f"{left} {right}" if left.isascii() else left + right]
        if not names.any():
            break
        joined = np.zeros(len(codes), int)
        joined[places] = names[pair_at]
        starts = np.flatnonzero((joined > 0) & (np.roll(joined, 1) == 0))
        run[starts] = joined[starts]
        run = np.delete(run, starts + 1)
    return run, list(numbers)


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
