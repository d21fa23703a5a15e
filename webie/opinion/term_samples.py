"""The candidates for hot and rising terms: the words and names of a sample of posts."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from sqlalchemy import func, select

from webie.opinion.folding import fold_each
from webie.opinion.headlines import headline_of
from webie.opinion.index import Index
from webie.opinion.matching import Matches
from webie.opinion.names import join_names
from webie.opinion.ragged import run_starts
from webie.opinion.tokens import Places
from webie.opinion.vocabulary import user_words
from webie.store.bulk import select_in
from webie.store.schema import posts
from webie.text.garbage import collecting_later
from webie.text.words import is_known_word, stop_words, tokenize

SAMPLE = 1500  # posts
_EARLIER_SAMPLE = 1000  # it names no candidates, and only helps to rank them
_FEW = 10  # posts, among which a word counts even if only one holds it
_OPENING = 300  # characters of each
_SHORTLIST, _LONGEST_SHORTLIST = 15, 1000  # words weighed for each that is wanted
_PLAIN_WORD = 0.5  # the weight of a known word that is not a noun
_DOUBTFUL_WORD = 0.15  # and of one that the segmenter may have made up
_IN_HEADLINES = 3  # added to the weight of a word that is always in its post's headline
_SAME_POSTS, _REPEATED = 0.7, 0.8  # a word with this share of its posts among a listed one's keeps that weight


class Sample:
    """Cut texts as `join_names` gives them, and how many of them hold each word."""

    def __init__(self, run: Places, words: list[str], headlines: list[str]) -> None:
        self._run, self._headlines, self._numbers = run, headlines, {word: at for at, word in enumerate(words)}
        self._texts = (run == 0).cumsum() - 1  # of each place
        self.size = int(self._texts[-1])
        numbers, places = np.divmod(np.sort(run * len(run) + np.arange(len(run))), len(run))
        firsts = run_starts(numbers) | run_starts(self._texts[places])
        counts = np.bincount(numbers[firsts], minlength=len(words))
        self._places, self._ends = places[firsts], counts.cumsum()  # where each word first stands in each text
        self.counts: dict[str, int] = dict(zip(words[1:], counts[1:].tolist(), strict=True))

    def _places_of(self, word: str) -> Places:
        end = self._ends[self._numbers[word]]
        return self._places[end - self.counts[word] : end]

    def best(self, score: Callable[[str], float], limit: int) -> list[str]:
        """The keywords that score highest, with names and the words of headlines preferred."""
        repeated = (word for word, count in self.counts.items() if count > (self.size >= _FEW) and len(word) > 1)
        ranked = sorted(repeated, key=lambda word: (-score(word), word))
        shortlist = islice(filter(user_words().is_keyword, ranked), min(_SHORTLIST * limit, _LONGEST_SHORTLIST))
        holders = {word: set(self._texts[self._places_of(word)].tolist()) for word in shortlist}
        scores = {word: score(word) * self._weight(word, own) for word, own in holders.items()}
        return list(islice(_varied(scores, holders), limit))

    def _weight(self, word: str, holders: set[int]) -> float:
        weight = 1 + _IN_HEADLINES * sum(word in self._headlines[number] for number in holders) / len(holders)
        if word.isascii():
            return weight
        if is_known_word(word):
            return weight if tokenize(word)[0].tag[0] in "nj" else weight * _PLAIN_WORD
        # What the dictionary lacks is a name if it stands between different words, and else a piece of one sentence.
        sides = (self._run[self._places_of(word) + step].tolist() for step in (-1, 1))
        is_name = word[-1] not in stop_words() and all(len(set(side)) > 1 for side in sides)
        return weight if is_name else weight * _DOUBTFUL_WORD


def _varied(scores: dict[str, float], holders: dict[str, set[int]]) -> Iterator[str]:
    """The best first, but so that one story does not fill the list, nor one name with its parts."""
    while scores:
        yield (best := max(scores, key=scores.__getitem__))
        for word in list(scores):
            shared = len(holders[word] & holders[best])
            if word in best or best in word:
                if shared >= _SAME_POSTS * min(len(holders[word]), len(holders[best])):
                    del scores[word]
            elif shared >= _SAME_POSTS * len(holders[word]):
                scores[word] *= _REPEATED


@collecting_later()
def sample_words(index: Index, now: Matches, before: Matches) -> tuple[Sample, Sample]:
    """A sample of each set of posts. The names that the first shows are whole in both."""
    words, read = user_words(), _read(index, now, SAMPLE)
    texts = words.cut_each([f"{title}\n{text}" for title, text in read + _read(index, before, _EARLIER_SAMPLE)])
    run, pieces = join_names(words, texts, len(read))
    end = np.flatnonzero(run == 0)[len(read)]
    headlines = fold_each([headline_of(title, text) for title, text in read])
    return Sample(run[: end + 1], pieces, headlines), Sample(run[end:], pieces, [])


def _read(index: Index, matches: Matches, size: int) -> list[tuple[str, str]]:
    """Titles and openings. A reply's title is its thread's, and not its own words."""
    query = select(posts.c.kind, posts.c.title, func.substr(posts.c.text, 1, _OPENING))
    rows = select_in(index.connection, query, posts.c.id, matches.sample(size).column("id").tolist())
    return [("" if kind == "reply" else title or "", text) for kind, title, text in rows]
