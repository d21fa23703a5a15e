"""Hot and suddenly rising terms.

Candidates come from cutting a sample of the posts into words; the index then counts each over all the posts,
so a term's count is what a search for it finds.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from math import log, sqrt

from webie.errors import InputError
from webie.opinion.index import Index
from webie.opinion.matching import Matches, count_within, match, searching
from webie.opinion.query import Query, literal, parse_query, terms_of
from webie.opinion.subsets import in_both
from webie.opinion.term_samples import sample_words
from webie.opinion.vocabulary import rarity
from webie.store import Store
from webie.store.queries import PostFilter

_BASELINE_PERIODS = 7
_SHORTEST_PAST = 28 * 86400  # seconds
_SHORT_PAST = 20  # posts added to the past, so that a handful do not make a word look old
_LEAST_RISING = 3  # posts
_MIN_Z_SCORE = 3.0
_STANDING = 0.02  # the weight left to a term that is no more frequent than it was


@dataclass(frozen=True, slots=True)
class Term:
    """A word or a name, and the number of posts that hold it."""

    text: str
    posts: int
    expected: float | None = None  # of a rising term: its posts if it had kept its earlier share


def hot_terms(
    store: Store, query: str = "", where: PostFilter | None = None, *, limit: int = 20, threads: bool = False
) -> list[Term]:
    """The words and names that mark the matching posts: frequent there, rare in general, and new. Spam is left out."""
    parsed = parse_query(query)
    with searching(store) as index:
        matches = match(index, parsed, replace(where or PostFilter(), spam=False), threads=threads)
        return hot_terms_among(index, matches, parsed, limit)


def hot_terms_among(index: Index, matches: Matches, query: Query, limit: int = 20) -> list[Term]:
    """The same, for posts already found."""
    words = hot_words(index, matches, query, limit)
    counts = count_within(index, words, [matches])
    return sorted((Term(word, counts[word][0]) for word in words if counts[word][0]), key=lambda term: -term.posts)


def hot_words(index: Index, matches: Matches, query: Query, limit: int) -> list[str]:
    """The terms uncounted, the most telling first. The posts are compared with the query's earlier ones."""
    now, before = sample_words(index, matches, _past(index, matches, query))

    def score(word: str) -> float:
        count = now.counts[word]
        new = max(count - before.counts[word] * now.size / (before.size + _SHORT_PAST), 0)
        return (new * new / count + _STANDING * count) * rarity(word) ** 2

    asked = [term.keys for term, _ in terms_of(query)]
    words = now.best(score, limit + len(asked))
    return [word for word in words if not any({*literal(word).keys} <= {*keys} for keys in asked)][:limit]


def _past(index: Index, matches: Matches, query: Query) -> Matches:
    if not (times := matches.span()) or times[1] <= 0:
        return Matches([])
    start = max(times[0], 0)
    span = max(_BASELINE_PERIODS * (times[1] - start), _SHORTEST_PAST)
    since, until = (datetime.fromtimestamp(second, UTC) for second in (max(start - span, 0), start))
    return match(index, query, PostFilter(since=since, until=until, spam=False))


def rising_terms(
    store: Store, query: str = "", where: PostFilter | None = None, *, limit: int = 20, threads: bool = False
) -> list[Term]:
    """The words with a far larger share of the period's posts than of the seven such periods before it.

    The period is the filter's, by default the last 24 hours. With no earlier posts to compare, nothing is rising.
    """
    periods = rising_periods(replace(where or PostFilter(), spam=False))
    parsed = parse_query(query)
    with searching(store) as index:
        now, before = (match(index, parsed, period, threads=threads) for period in periods)
        return rising_terms_among(index, now, before, limit)


def rising_periods(where: PostFilter) -> tuple[PostFilter, PostFilter]:
    """The period in which terms may be rising, and the time that it is compared with."""
    until = where.until or max(datetime.now(UTC), where.since or datetime.now(UTC))
    since = where.since or until - timedelta(days=1)
    try:
        earlier = since - _BASELINE_PERIODS * (until - since)
    except OverflowError:
        raise InputError("The period is too long to have a time before it. Give a later start.") from None
    return replace(where, since=since), replace(where, since=earlier, until=since)


def rising_terms_among(index: Index, now: Matches, before: Matches, limit: int = 20) -> list[Term]:
    """The same, for posts already found."""
    before = in_both(before, now, invert=True)  # a post with only a date may overlap both periods
    if not (len(now) and len(before)):
        return []
    seen, earlier = sample_words(index, now, before)
    guess = cache(lambda count, before: _z_score(count, before, seen.size, earlier.size))
    ranked = seen.best(lambda word: guess(seen.counts[word], earlier.counts[word]), limit + 10)
    counts = count_within(index, ranked, [now, before])
    scores = {word: _z_score(a, b, len(now), len(before)) for word, (a, b) in counts.items() if a >= _LEAST_RISING}
    terms = [Term(word, counts[word][0], counts[word][1] * len(now) / len(before)) for word in scores]
    rising = [term for term in terms if scores[term.text] >= _MIN_Z_SCORE and term.posts >= 2 * (term.expected or 0)]
    return sorted(rising[:limit], key=lambda term: -scores[term.text])


def _z_score(count: float, earlier: int, size: int, earlier_size: int) -> float:
    """The signed root of the log-likelihood ratio of two rates, which reads like a number of standard deviations."""
    rate = (count + earlier) / (size + earlier_size)
    ratio = sum(seen * log(seen / (rate * among)) for seen, among in ((count, size), (earlier, earlier_size)) if seen)
    return sqrt(2 * max(ratio, 0)) * (1 if count > rate * size else -1)
