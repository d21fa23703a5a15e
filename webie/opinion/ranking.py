"""Ranking posts: by relevance to a query, which forgives missing words, and by heat."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from webie.opinion.folding import fold
from webie.opinion.index import Index
from webie.opinion.matching import Matches, evaluations, match
from webie.opinion.query import And, Not, Or, Query, Term, literal, terms_of
from webie.opinion.segments import Segment
from webie.opinion.subsets import in_both
from webie.text.words import cut, stop_words

Scores = NDArray[np.float32]
Frequencies = dict[Term, tuple[NDArray[np.int32], Scores]]  # the rows that hold each term, and how often

_K1, _B = 0.9, 0.4  # of BM25
_WHOLE_WORD = 0.5  # the weight of a word, on top of that of each of its characters
_NEAR = 0.1  # the least score of a near match, as a share of the best one
_MAX_WORDS = 64  # of a query that count toward its ranking


@dataclass(frozen=True, slots=True)
class Ranking:
    """Posts with a score each."""

    matches: Matches
    scores: Scores  # in the order of `matches.column`

    def best_ids(self, count: int) -> list[int]:
        """The highest scores first, and of equal ones the newest post."""
        if not (count := min(count, len(self.scores))):
            return []
        top = np.flatnonzero(self.scores >= np.partition(self.scores, -count)[-count])
        ids, times = self.matches.column("id")[top], self.matches.column("time")[top]
        best: list[int] = ids[np.lexsort((ids, times, self.scores[top]))[::-1][:count]].tolist()
        return best


def by_heat(index: Index, matches: Matches) -> Ranking:
    """A thread's stored replies count for its opening post, where the site shows fewer or gives no number."""
    heat, threads = matches.column("heat").astype(np.float32), matches.column("thread")
    opens = ~np.concatenate([np.empty(0, bool), *(s.among("kind", ["reply"])[rows] for s, rows in matches.parts)])
    wanted, places = np.unique(threads[opens], return_inverse=True)
    stored = np.zeros(len(wanted), np.int64)
    for entry in index.entries if len(wanted) else ():
        segment = index.segment(entry)
        own, counts = np.unique(
            segment.columns["thread"][segment.among("kind", ["reply"]) & entry.live], return_counts=True
        )
        at = wanted.searchsorted(own).clip(max=len(wanted) - 1)
        found = wanted[at] == own
        stored[at[found]] += counts[found]
    heat[opens] += np.maximum(stored[places] - matches.column("replies")[opens], 0)
    return Ranking(matches, heat)


def by_relevance(index: Index, query: Query, within: Matches, *, threads: bool = False) -> Ranking:
    """Of the posts `within`, those that match the query and those that nearly do.

    The score is BM25 over the query's words and their characters, times the share of the words that the post holds.
    What the query quotes or excludes is not forgiven.
    """
    words = query_words(query)
    if not words:
        exact = in_both(within, match(index, query, threads=threads))
        return Ranking(exact, np.zeros(len(exact), np.float32))
    if (strict := _strict_part(query)).parts:
        within = in_both(within, match(index, strict, threads=threads))
    rows_of = {segment.number: rows for segment, rows in within.parts if len(rows)}
    entries = [entry for entry in index.entries if entry.id in rows_of]
    terms = Or(tuple({term for word in words for term in (word, *_characters(word))}))
    found = [
        (index.segment(each.entry), {term: each.frequencies(term) for term, _ in terms_of(terms)})
        for each in evaluations(index, terms, entries, reply_titles=threads)
    ]
    scorer = _Scorer(words, found)
    scores = [scorer.score(segment, frequencies)[rows_of[segment.number]] for segment, frequencies in found]
    least = max(_NEAR * max((float(own.max()) for own in scores), default=0), float(np.finfo(np.float32).tiny))
    exact_rows = {segment.number: rows for segment, rows in match(index, query, threads=threads).parts}
    parts, kept = [], [np.empty(0, np.float32)]
    for (segment, _), own in zip(found, scores, strict=True):
        rows = rows_of[segment.number]
        keep = (own >= least) | np.isin(rows, exact_rows.get(segment.number, ()))
        parts.append((segment, rows[keep]))
        kept.append(own[keep])
    return Ranking(Matches(parts), np.concatenate(kept))


def query_words(query: Query) -> list[Term]:
    """The words that the query wants, with Chinese phrases split. Stop words count only where there are no others."""
    texts = [term.text for term, wanted in terms_of(query) if wanted]
    words = [word for text in texts for word in cut(fold(text)) if word.strip()]
    telling = [word for word in words if word not in stop_words() and any(map(str.isalnum, word))]
    return [term for term in dict.fromkeys(map(literal, telling or words)) if term.keys][:_MAX_WORDS]


def _characters(word: Term) -> list[Term]:
    return [Term((key,)) for key in word.keys]


def _strict_part(query: Query) -> And:
    parts = query.parts if isinstance(query, And) else (query,)
    return And(tuple(part for part in parts if isinstance(part, Not) or (isinstance(part, Term) and part.is_quoted)))


class _Scorer:
    """BM25, with the statistics of the segments that are searched."""

    def __init__(self, words: list[Term], found: list[tuple[Segment, Frequencies]]) -> None:
        self._words = words
        posts = sum(len(segment.columns["length"]) for segment, _ in found)
        self._usual_length = sum(int(segment.columns["length"].sum()) for segment, _ in found) / max(posts, 1)
        holders = {term: sum(len(own[term][0]) for _, own in found) for term in found[0][1]} if found else {}
        self._idf = {term: log(1 + (posts - count + 0.5) / (count + 0.5)) for term, count in holders.items()}

    def score(self, segment: Segment, frequencies: Frequencies) -> Scores:
        lengths = segment.columns["length"]
        total, held = np.zeros((2, len(lengths)), np.float32)
        for word in self._words:
            each = [(character, 1.0, 0.5 / len(word.keys)) for character in _characters(word)]
            for term, weight, share in [(word, _WHOLE_WORD, 0.5), *each]:
                rows, counts = frequencies[term]
                damping = _K1 * (1 - _B + _B * lengths[rows] / self._usual_length)
                total[rows] += weight * self._idf[term] * counts / (counts + damping)
                held[rows] += share
        scores: Scores = total * held
        return scores
