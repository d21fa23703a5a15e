"""Hot and suddenly rising terms.

Candidates come from cutting a sample of the posts into words; the index then counts each over all the posts,
so a term's count is what a search for it finds.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from math import log, sqrt

import numpy as np
from sqlalchemy import func, select

from webie.errors import InputError
from webie.opinion.index import Index
from webie.opinion.matching import Matches, count_within, match, searching
from webie.opinion.query import literal, parse_query, terms_of
from webie.opinion.subsets import in_both
from webie.opinion.vocabulary import user_words
from webie.store import Store
from webie.store.queries import PostFilter
from webie.store.schema import posts
from webie.text.words import idf

SAMPLE = 1500  # posts
_EARLIER_SAMPLE = 1000  # it names no candidates, and only helps to rank them
_OPENING = 300  # characters of each
_BASELINE_PERIODS = 7
_LEAST_RISING = 3  # posts
_MIN_Z_SCORE = 3.0  # standard deviations


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    posts: int
    expected: float | None = None  # of a rising term: its posts if it had kept its earlier share


def hot_terms(
    store: Store, query: str = "", where: PostFilter | None = None, *, limit: int = 20, threads: bool = False
) -> list[Term]:
    """The words that most mark the matching posts: frequent there, and weighted by their rarity in general."""
    parsed = parse_query(query)
    with searching(store) as index:
        matches = match(index, parsed, where, threads=threads)
        seen = _sampled_words(index, matches)
        asked = {term for term, _ in terms_of(parsed)}
        ranked = _best(seen, lambda word: seen[word] * idf(word), limit + len(asked))
        words = [word for word in ranked if literal(word) not in asked][:limit]
        counts = count_within(index, words, [matches])
    return sorted((Term(word, counts[word][0]) for word in words), key=lambda term: -term.posts)


def rising_terms(
    store: Store, query: str = "", where: PostFilter | None = None, *, limit: int = 20, threads: bool = False
) -> list[Term]:
    """The words with a far larger share of the period's posts than of the seven such periods before it.

    The period is the filter's, by default the last 24 hours. With no earlier posts to compare, nothing is rising.
    """
    where = where or PostFilter()
    until = where.until or max(datetime.now(UTC), where.since or datetime.now(UTC))
    since = where.since or until - timedelta(days=1)
    try:
        earlier = since - _BASELINE_PERIODS * (until - since)
    except OverflowError:
        raise InputError("The period is too long to have a time before it. Give a later start.") from None
    parsed = parse_query(query)
    with searching(store) as index:
        now = match(index, parsed, replace(where, since=since), threads=threads)
        before = match(index, parsed, replace(where, since=earlier, until=since), threads=threads)
        before = in_both(before, now, invert=True)  # a post with only a date may overlap both periods
        if not (len(now) and len(before)):
            return []
        seen_now, seen_before = _sampled_words(index, now), _sampled_words(index, before, _EARLIER_SAMPLE)
        sizes = min(len(now), SAMPLE), min(len(before), _EARLIER_SAMPLE)
        guess = cache(lambda count, earlier: _z_score(count, earlier, *sizes))
        repeated = (word for word, count in seen_now.items() if count > 1)
        ranked = _best(repeated, lambda word: guess(seen_now[word], seen_before[word]), limit + 10)
        if len(before.parts) > len((bulk := _largest_segments(before)).parts) * 2:
            # Most guesses are the luck of the earlier sample. Drop those before reading their lists from every segment.
            usual, scale = count_within(index, ranked, [bulk]), len(now) / sizes[0]
            chances = {word: _z_score(seen_now[word] * scale, usual[word][0], len(now), len(bulk)) for word in ranked}
            ranked = [word for word in ranked if chances[word] >= _MIN_Z_SCORE - 1]
        counts = count_within(index, ranked, [now, before])
    scores = {word: _z_score(a, b, len(now), len(before)) for word, (a, b) in counts.items() if a >= _LEAST_RISING}
    terms = [Term(word, counts[word][0], counts[word][1] * len(now) / len(before)) for word in scores]
    rising = [term for term in terms if scores[term.text] >= _MIN_Z_SCORE and term.posts >= 2 * (term.expected or 0)]
    return sorted(rising, key=lambda term: -scores[term.text])[:limit]


def _best(words: Iterable[str], score: Callable[[str], float], limit: int) -> list[str]:
    ranked = sorted(words, key=lambda word: (-score(word), word))
    return list(islice(filter(user_words().is_keyword, ranked), limit))


def _largest_segments(matches: Matches) -> Matches:
    """The posts of the fewest segments that hold two thirds of them."""
    parts = sorted(matches.parts, key=lambda part: -len(part[1]))
    held = np.cumsum([len(rows) for _, rows in parts])
    return Matches(parts[: held.searchsorted(len(matches) * 2 / 3) + 1])


def _z_score(count: float, earlier: int, size: int, earlier_size: int) -> float:
    """The signed root of the log-likelihood ratio of two rates, which reads like a number of standard deviations."""
    rate = (count + earlier) / (size + earlier_size)
    ratio = sum(seen * log(seen / (rate * among)) for seen, among in ((count, size), (earlier, earlier_size)) if seen)
    return sqrt(2 * max(ratio, 0)) * (1 if count > rate * size else -1)


def _sampled_words(index: Index, matches: Matches, size: int = SAMPLE) -> Counter[str]:
    """For each word, the sampled posts that hold it."""
    ids = matches.column("id")
    if len(ids) > size:
        ids = np.random.default_rng(0).choice(ids, size, replace=False)
    query = select(posts.c.kind, posts.c.title, func.substr(posts.c.text, 1, _OPENING))
    words = user_words()
    seen: Counter[str] = Counter()
    for kind, title, text in index.connection.execute(query.where(posts.c.id.in_(ids.tolist()))).all():
        seen.update(set(words.cut(text if kind == "reply" else f"{title or ''}\n{text}")))
    return seen
