"""The candidates for hot and rising terms: the words and names of a sample of posts."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from sqlalchemy import func, select

from webie.opinion.folding import fold
from webie.opinion.headlines import headline_of
from webie.opinion.index import Index
from webie.opinion.matching import Matches
from webie.opinion.names import join_names
from webie.opinion.vocabulary import user_words
from webie.store.schema import posts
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
    """Cut texts, and for each word the numbers of those that hold it."""

    def __init__(self, texts: list[list[str]], headlines: list[str]) -> None:
        self.size, self._texts, self._headlines = len(texts), texts, headlines
        self.holders: dict[str, set[int]] = defaultdict(set)
        for number, text in enumerate(texts):
            for word in text:
                self.holders[word].add(number)

    def best(self, score: Callable[[str], float], limit: int) -> list[str]:
        """The keywords that score highest, with names and the words of headlines preferred."""
        repeated = (word for word, own in self.holders.items() if len(own) > 1 or self.size < _FEW)
        ranked = sorted(repeated, key=lambda word: (-score(word), word))
        shortlist = islice(filter(user_words().is_keyword, ranked), min(_SHORTLIST * limit, _LONGEST_SHORTLIST))
        return list(islice(self._varied({word: score(word) * self._weight(word) for word in shortlist}), limit))

    def _weight(self, word: str) -> float:
        holders = self.holders[word]
        weight = 1 + _IN_HEADLINES * sum(word in self._headlines[number] for number in holders) / len(holders)
        if word.isascii():
            return weight
        if is_known_word(word):
            return weight if tokenize(word)[0].tag[0] in "nj" else weight * _PLAIN_WORD
        # What the dictionary lacks is a name if it stands between different words, and else a piece of one sentence.
        texts = (["", *self._texts[number], ""] for number in holders)
        sides = zip(*((text[(at := text.index(word)) - 1], text[at + 1]) for text in texts), strict=True)
        is_name = word[-1] not in stop_words() and all(len(set(side)) > 1 for side in sides)
        return weight if is_name else weight * _DOUBTFUL_WORD

    def _varied(self, scores: dict[str, float]) -> Iterator[str]:
        """The best first, but so that one story does not fill the list, nor one name with its parts."""
        while scores:
            yield (best := max(scores, key=scores.__getitem__))
            for word in list(scores):
                shared = len(self.holders[word] & self.holders[best])
                if word in best or best in word:
                    if shared >= _SAME_POSTS * min(len(self.holders[word]), len(self.holders[best])):
                        del scores[word]
                elif shared >= _SAME_POSTS * len(self.holders[word]):
                    scores[word] *= _REPEATED


def sample_words(index: Index, now: Matches, before: Matches) -> tuple[Sample, Sample]:
    """A sample of each set of posts. The names that the first shows are whole in both."""
    words = user_words()
    read = _read(index, now, SAMPLE)
    texts, earlier = (
        [words.cut(f"{title}\n{text}") for title, text in own] for own in (read, _read(index, before, _EARLIER_SAMPLE))
    )
    joined = join_names(words, texts, earlier)
    headlines = [fold(headline_of(title, text)) for title, text in read]
    return Sample(joined[: len(texts)], headlines), Sample(joined[len(texts) :], [])


def _read(index: Index, matches: Matches, size: int) -> list[tuple[str, str]]:
    """Titles and openings. A reply's title is its thread's, and not its own words."""
    ids = matches.column("id")
    if len(ids) > size:
        ids = np.random.default_rng(0).choice(np.sort(ids), size, replace=False)
    query = select(posts.c.kind, posts.c.title, func.substr(posts.c.text, 1, _OPENING))
    rows = index.connection.execute(query.where(posts.c.id.in_(ids.tolist())))
    return [("" if kind == "reply" else title or "", text) for kind, title, text in rows]
