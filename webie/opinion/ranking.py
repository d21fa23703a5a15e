"""Ranking posts: by relevance to a query, which forgives missing words, and by heat."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import log

import numpy as np
from numpy.typing import NDArray

from webie.opinion.folding import fold
from webie.opinion.index import Entry, Index
from webie.opinion.keysets import KeySet
from webie.opinion.matching import Evaluation, Matches, evaluations, highest, match
from webie.opinion.query import And, Not, Or, Query, Term, literal, terms_of
from webie.opinion.ragged import run_starts
from webie.opinion.subsets import having, in_both, kept
from webie.opinion.tokens import Places
from webie.text.words import cut, stop_words

Scores = NDArray[np.float32]
Weights = dict[Term, Scores]  # what each term adds to a post's score, and to the share of the words that it holds

_K1, _B = 0.9, 0.4  # of BM25
_WHOLE_WORD = 0.5  # the weight of a word, on top of that of each of its characters
_NEAR = 0.1  # the least score of a near match, as a share of the best one
_MAX_WORDS = 64  # of a query that count toward its ranking
_CLOSELY_READ = 1_000_000  # the newest posts; in older ones a character counts only as part of a whole word
_WEIGHING_SEGMENTS = 16  # the largest ones, which tell how rare a term is


@dataclass(frozen=True, slots=True)
class Ranking:
    """Posts with a score each."""

    matches: Matches
    scores: list[Scores]  # for each of `matches.parts`
    coarse: bool = False  # the older posts were scored by whole words alone

    def best_ids(self, count: int) -> list[int]:
        """The highest scores first, and of equal ones the newest post."""
        if not (count and self.scores):
            return []
        # The best of so many parts are enough posts, so no lower score can be among the first.
        least = np.sort([own.max() for own in self.scores])[-count] if count <= len(self.scores) else -np.inf
        tops = [(own >= least).nonzero()[0] for own in self.scores]
        top = Matches([(segment, rows[at]) for (segment, rows), at in zip(self.matches.parts, tops, strict=True)])
        scores = np.concatenate([own[at] for own, at in zip(self.scores, tops, strict=True)])
        return highest(count, scores, top.column("time"), top.column("id"))


def hottest_ids(index: Index, matches: Matches, count: int) -> list[int]:
    """A thread's stored replies count for its opening post, where the site shows fewer or gives no number."""
    openings = having(matches, "kind", "article", "topic")
    if not (count and openings.parts):
        return highest(count, *map(matches.column, ("heat", "time", "id")))
    # No reply is both stored and dated before the post that it answers.
    first, earliest = int(openings.column("id").min()), int(openings.column("time").min())
    later = [index.segment(entry) for entry in index.entries if entry.last_post >= first or entry.latest >= earliest]
    threads = np.concatenate([segment.columns["threads"] for segment in later])
    replies = np.concatenate([segment.stored_replies for segment in later])
    own, shown, heat = map(openings.column, ("thread", "replies", "heat"))
    # Replies in the same segment are too few, and those of all threads with the same low bits too many.
    beside = np.concatenate([each.stored_replies.take(each.take("thread", rows)) for each, rows in openings.parts])
    least = np.sort(heat + np.maximum(beside - shown, 0))[-count] if count <= len(heat) else 0
    low_bits = (1 << len(threads).bit_length()) - 1
    most = np.bincount(threads & low_bits, replies, low_bits + 1).take(own & low_bits)
    likely = np.flatnonzero(heat + np.maximum(most - shown, 0) >= least)
    wanted, places = np.unique(own[likely], return_inverse=True)
    found = KeySet(wanted).holds(threads)
    stored = np.bincount(wanted.searchsorted(threads[found]), replies[found], len(wanted))[places]
    heats = heat[likely] + np.maximum(stored - shown[likely], 0)
    others = kept(matches, lambda each, rows: (each.take("heat", rows) >= least) & each.among("kind", ["reply"], rows))
    rest = (np.append(openings.column(name)[likely], others.column(name)) for name in ("time", "id"))
    return highest(count, np.append(heats, others.column("heat")), *rest)


def by_relevance(index: Index, query: Query, within: Matches, *, threads: bool = False) -> Ranking:
    """Of the posts `within`, those that match the query and those that nearly do.

    The score is BM25 over the query's words and their characters, times the share of the words that the post holds.
    What the query quotes or excludes is not forgiven. Past the newest million posts, only whole words count.
    """
    if not (words := query_words(query)):
        within = in_both(within, match(index, query, threads=threads))
        return Ranking(within, [np.zeros(len(rows), np.float32) for _, rows in within.parts])
    if (strict := _strict_part(query)).parts:
        within = in_both(within, match(index, strict, threads=threads))
    rows_of = {segment.number: rows for segment, rows in within.parts}
    in_threads = {part.number: rows for part, rows in match(index, query, threads=True).parts} if threads else {}
    entries = sorted((entry for entry in index.entries if entry.id in rows_of), key=lambda entry: -entry.latest)
    recent = int(np.cumsum([entry.size for entry in entries]).searchsorted(_CLOSELY_READ)) + 1
    scorer, found, least = _Scorer(index, words, entries, threads), [], float(np.finfo(np.float32).tiny)
    readings = (scorer.terms, entries[:recent]), (scorer.whole_words, entries[recent:])
    for each, scores in chain.from_iterable(scorer.scored(query, terms, some) for terms, some in readings):
        rows, is_exact = rows_of[each.entry.id], each.mask(query).copy()
        is_exact[in_threads.get(each.entry.id, [])] = True
        if len(rows) < len(scores):
            scores, is_exact = scores.take(rows), is_exact.take(rows)
        least = max(least, _NEAR * float(scores.max()))
        near = ((scores >= least) | is_exact).nonzero()[0]
        found.append((index.segment(each.entry), rows.take(near), scores.take(near), is_exact.take(near)))
    parts, ranks = [], []
    for segment, rows, scores, is_exact in found:
        if len(near := ((scores >= least) | is_exact).nonzero()[0]):
            parts.append((segment, rows.take(near)))
            ranks.append(scores.take(near))
    return Ranking(Matches(parts), ranks, recent < len(entries))


def query_words(query: Query) -> list[Term]:
    """The words that the query wants, with Chinese phrases split. Stop words count only where there are no others."""
    texts = [term.text for term, wanted in terms_of(query) if wanted]
    words = [word for text in texts for word in cut(fold(text)) if word.strip()]
    telling = [word for word in words if word not in stop_words() and any(map(str.isalnum, word))]
    return [term for term in dict.fromkeys(map(literal, telling or words)) if term.keys][:_MAX_WORDS]


def _strict_part(query: Query) -> And:
    parts = query.parts if isinstance(query, And) else (query,)
    return And(tuple(part for part in parts if isinstance(part, Not) or (isinstance(part, Term) and part.is_quoted)))


def _frequencies(each: Evaluation, term: Term) -> tuple[Places, NDArray[np.integer]]:
    """The posts that may hold the term, and how often each does."""
    rows, counts = each.occurrences(term)
    if counts is not None:
        return rows, counts
    firsts = run_starts(rows).nonzero()[0]
    return rows.take(firsts), np.concatenate([firsts[1:], [len(rows)]])[: len(firsts)] - firsts


class _Scorer:
    """BM25, with the statistics of the segments that are searched."""

    def __init__(self, index: Index, words: list[Term], entries: list[Entry], reply_titles: bool) -> None:
        self._evaluations = partial(evaluations, index, reply_titles=reply_titles)
        characters = {word: [Term((key,)) for key in word.keys] for word in words}
        holders = dict.fromkeys([*words, *chain(*characters.values())], 0)
        weighing = sorted(entries, key=lambda entry: -entry.weight)[:_WEIGHING_SEGMENTS]
        posts = sum(entry.size for entry in weighing)
        self._usual_length = sum(int(index.segment(entry).columns["length"].sum()) for entry in weighing) / (posts or 1)
        for each in self._evaluations(Or(tuple(holders)), weighing):
            for term in holders:
                holders[term] += int(np.count_nonzero(_frequencies(each, term)[1]))
        idf = {term: log(1 + (posts - count + 0.5) / (count + 0.5)) for term, count in holders.items()}
        self.terms: Weights = {term: np.zeros(2, np.float32) for term in holders}
        self.whole_words: Weights = {word: np.zeros(2, np.float32) for word in words}
        for word, own in characters.items():
            for term, weight, share in [(word, _WHOLE_WORD, 0.5), *((each, 1, 0.5 / len(own)) for each in own)]:
                self.terms[term] += weight * idf[term], share
                self.whole_words[word] += weight * idf[term], share

    def scored(self, query: Query, terms: Weights, entries: list[Entry]) -> Iterator[tuple[Evaluation, Scores]]:
        """The score of every post in these segments, with what else the query needs to know of them."""
        return ((each, self._score(each, terms)) for each in self._evaluations(Or((query, *terms)), entries))

    def _score(self, each: Evaluation, terms: Weights) -> Scores:
        lengths = each.index.segment(each.entry).columns["length"]
        damping = lengths * np.float32(_K1 * _B / self._usual_length) + np.float32(_K1 * (1 - _B))
        total, held = np.zeros((2, len(lengths)), np.float32)
        for term, (weight, share) in terms.items():
            rows, whole = _frequencies(each, term)
            counts = whole.astype(np.float32)
            np.add.at(total, rows, weight * counts / (counts + damping.take(rows)))
            np.add.at(held, rows, np.sign(counts) * share)
        scores: Scores = total * held
        return scores
