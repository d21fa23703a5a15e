"""The inverted index from key terms to stories, read and written for a whole batch of threads at once."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat

import numpy as np
import orjson
from sqlalchemy import Connection, select

from webie.opinion.events.vectors import Vector
from webie.opinion.ragged import ranks, run_starts, spans, split
from webie.store.bulk import insert_columns, select_in
from webie.store.schema.events import story_terms

KEY_TERMS = 12  # of a vector, by which it finds its story and is found
_LATEST, _STRONGEST = 6, 6  # stories kept for a term, which bounds the cost of a term that all use
_RECENT = 12  # earlier threads of the batch that are met through one term
_CANDIDATES = 6  # stories and threads that a thread is led to
_RIVAL = 0.4  # the least share that one of them has of the best one's score
_HEAVY = 0.6  # a term's weight in a story, which it takes several threads to reach


class StoryLookup:
    """For some vectors, in the order in which they join stories."""

    def __init__(self, connection: Connection, vectors: Sequence[Vector]) -> None:
        self._connection, self._vectors = connection, vectors
        keys = [key for vector in vectors for key in islice(vector, KEY_TERMS)]
        self._terms = sorted(set(keys))
        number_of = {term: number for number, term in enumerate(self._terms)}.__getitem__
        self._keys = np.fromiter(map(number_of, keys), np.intp, len(keys))
        self._owners = np.arange(len(vectors)).repeat(np.minimum(list(map(len, vectors)), KEY_TERMS))
        self._joined: list[int] = []
        self._weights: list[float] = []

        # A term's row lists its stories, the latest last, with its weight in each.
        lists: list[Sequence[list[float]]] = [()] * len(self._terms)
        for term, stories in select_in(connection, select(story_terms), story_terms.c.term, self._terms):
            lists[number_of(term)] = orjson.loads(stories)
        self._sizes = np.fromiter(map(len, lists), np.intp, len(lists))
        pairs = np.fromiter(chain.from_iterable(chain.from_iterable(lists)), float)
        self._stories, self._strengths = pairs[0::2].astype(np.intp), pairs[1::2]

    def candidates(self) -> list[list[int]]:
        """For each vector, what shares most of its key terms: a stored story's id, or `~n` for the nth vector."""
        own = chain.from_iterable(islice(vector.values(), KEY_TERMS) for vector in self._vectors)
        # One sort groups the meetings, each packed as the vector, what it meets, its weight and a bit for a heavy term.
        meeting = self._owners << 47 | (np.fromiter(own, float) * 1000).astype(np.intp) << 1
        met = self._sizes[self._keys]
        stored = (self._stories << 12 | (self._strengths >= _HEAVY))[
            spans((self._sizes.cumsum() - self._sizes)[self._keys], met)
        ]
        order = self._keys.argsort(kind="stable")
        recent = np.minimum(ranks(self._keys[order]), _RECENT)
        earlier = (self._owners[order] << 12 | 1 << 11)[spans(np.arange(len(order)) - recent, recent)]
        meetings = np.concatenate([meeting.repeat(met) | stored, meeting[order].repeat(recent) | earlier])
        meetings.sort()

        firsts = np.flatnonzero(run_starts(meetings >> 11))
        scores = np.add.reduceat(meetings >> 1 & 1023, firsts)
        # One light term in common is chance, and not worth reading the story.
        is_likely = (np.diff(firsts, append=len(meetings)) > 1) | (meetings[firsts] & 1 > 0)
        pairs, scores = meetings[firsts[is_likely]] >> 11, scores[is_likely]
        order = (pairs >> 36 << 16 | 2**16 - 1 - scores).argsort(kind="stable")
        pairs, scores = pairs[order], scores[order]
        rank = ranks(pairs >> 36)
        pairs = pairs[(rank < _CANDIDATES) & (scores >= _RIVAL * scores[np.arange(len(rank)) - rank])]
        numbers = pairs >> 1 & 2**35 - 1
        return split(np.where(pairs & 1, ~numbers, numbers).tolist(), pairs >> 36, len(self._vectors))

    def post(self, story: int, centroid: Vector) -> None:
        """Let the next vector's key terms lead to this story."""
        self._weights += map(centroid.get, islice(self._vectors[len(self._joined)], KEY_TERMS), repeat(0))
        self._joined.append(story)

    def save(self) -> None:
        """Once every vector has been posted."""
        terms = np.append(np.arange(len(self._terms)).repeat(self._sizes), self._keys)[::-1]
        stories = np.append(self._stories, np.array(self._joined)[self._owners])[::-1]
        weights = (np.append(self._strengths, self._weights)[::-1] * 100).astype(np.intp)
        latest = np.unique(terms << 35 | stories, return_index=True)[1]
        latest = np.sort(terms[latest] << 32 | latest) & 2**32 - 1  # by term, the latest first
        terms, stories, weights = terms[latest], stories[latest], weights[latest]
        is_kept = ranks(terms) < _LATEST
        older = np.flatnonzero(~is_kept)
        older = older[np.lexsort((-weights[older], terms[older]))]
        is_kept[older[ranks(terms[older]) < _STRONGEST]] = True
        pairs = list(zip(stories[is_kept].tolist(), (weights[is_kept] / 100).tolist(), strict=True))
        lists = to_json(own[::-1] for own in split(pairs, terms[is_kept], len(self._terms)))
        insert_columns(self._connection, story_terms, {"term": self._terms, "stories": lists}, update=("stories",))


def to_json(values: Iterable[object]) -> list[str]:
    return list(map(bytes.decode, map(orjson.dumps, values)))
