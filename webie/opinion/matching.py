"""Which posts match a query and a filter. Search, trends, topics and export all start here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from math import ceil

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import RowMapping, select

from webie.errors import InputError
from webie.opinion.index import Entry, Index, read_index
from webie.opinion.indexer import catch_up
from webie.opinion.query import And, Not, Or, Query, Term, literal, parse_query, terms_of
from webie.opinion.segments import BUCKETS, UNDATED, Segment, in_sequence, positions_of
from webie.opinion.tokens import Places
from webie.store import Store
from webie.store.bulk import chunks
from webie.store.queries import PostFilter
from webie.store.schema import posts

Mask = NDArray[np.bool_]
_DAY = 86400
_LISTS_AT_ONCE = 1000  # token lists held in memory


@dataclass(frozen=True, slots=True)
class Matches:
    """A set of posts, with what can be told of them without reading them."""

    parts: list[tuple[Segment, Places]]  # each in order of time

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self.parts)

    def column(self, name: str) -> NDArray[np.int64]:
        """`id`, `time` (Unix seconds, or UNDATED), `thread`, `heat` or `replies` of each post, in one order."""
        return np.concatenate([np.empty(0, np.int64), *(segment.columns[name][rows] for segment, rows in self.parts)])

    def count_by(self, facet: str) -> dict[str | None, int]:
        """Posts by `site`, `board`, `kind`, `sentiment` or `spam`, the largest count first."""
        counts: Counter[str | None] = Counter()
        for segment, rows in self.parts:
            codes = np.bincount(segment.columns[facet][rows])
            for code in np.flatnonzero(codes).tolist():
                counts[segment.names[facet][code]] += int(codes[code])
        return dict(counts.most_common())

    def first_ids(self, count: int, *, oldest: bool = False) -> list[int]:
        """The newest posts or the oldest. Either way, those with no time come last."""
        ends = []
        for segment, rows in self.parts:
            if oldest:
                undated = rows.searchsorted(segment.columns["time"].searchsorted(UNDATED, "right"))
                ends.append((segment, np.concatenate([rows[undated:][:count], rows[:undated][:count]])[:count]))
            else:
                ends.append((segment, rows[::-1][:count]))
        ids, times = Matches(ends).column("id"), Matches(ends).column("time")
        order = np.lexsort((ids, times, times == UNDATED)) if oldest else np.lexsort((ids, times))[::-1]
        first: list[int] = ids[order[:count]].tolist()
        return first


@contextmanager
def searching(store: Store) -> Iterator[Index]:
    """The index, with every post in it that was stored or changed before this call, if the store waits for that."""
    if store.waits_for_index:
        catch_up(store)
    with read_index(store) as index:
        yield index


def find(store: Store, query: str = "", where: PostFilter | None = None, *, threads: bool = False) -> Matches:
    """The matching posts. With `threads`, a reply also matches through its thread's title or opening post."""
    parsed = parse_query(query)
    with searching(store) as index:
        return match(index, parsed, where, threads=threads)


def undated_left_out(store: Store, query: str, where: PostFilter, *, threads: bool = False) -> int:
    """How many posts would match but for the period, which no post without a time is in."""
    with searching(store) as index:
        if not (where.since or where.until) or all(entry.earliest != UNDATED for entry in index.entries):
            return 0
        ever = match(index, parse_query(query), replace(where, since=None, until=None), threads=threads)
    return int((ever.column("time") == UNDATED).sum())


def match(index: Index, query: Query, where: PostFilter | None = None, *, threads: bool = False) -> Matches:
    where = where or PostFilter()
    since, until = _time_range(where)
    reach = since - _DAY + 1 if where.since and not where.midnight else since  # of the posts with only a date
    entries = [entry for entry in index.entries if entry.latest >= reach and entry.earliest < until]
    if threads and any(wanted for _, wanted in terms_of(query)):
        masks = _through_threads(index, query, entries)
    else:
        masks = evaluate(index, query, entries, reply_titles=threads)
    parts = []
    for entry, mask in masks:
        if not mask.any():
            continue
        segment = index.segment(entry)
        for facet, wanted in where.choices.items():
            mask &= segment.among(facet, wanted)
        start, inside, end = segment.columns["time"].searchsorted((reach, since, until))
        mask[start:inside] &= segment.columns["date_only"][start:inside]
        parts.append((segment, np.flatnonzero(mask[start:end]) + start))
    return Matches(parts)


def _time_range(where: PostFilter) -> tuple[int, int]:
    if any(limit and limit.utcoffset() is None for limit in (where.since, where.until)):
        raise InputError("`since` and `until` need a time zone. Give aware datetimes.")
    if where.since and where.until and where.since > where.until:
        raise InputError(f"The period starts ({where.since:%Y-%m-%d %H:%M}) after it ends. Swap since and until.")
    since = ceil(where.since.timestamp()) if where.since else UNDATED + bool(where.until)
    return since, ceil(where.until.timestamp()) if where.until else -UNDATED


def evaluate(index: Index, query: Query, entries: list[Entry], *, reply_titles: bool) -> Iterator[tuple[Entry, Mask]]:
    """For each segment, which of its live posts match."""
    for evaluation in evaluations(index, query, entries, reply_titles=reply_titles):
        yield evaluation.entry, evaluation.mask(query) & evaluation.entry.live


def evaluations(index: Index, query: Query, entries: list[Entry], *, reply_titles: bool) -> Iterator["Evaluation"]:
    keys = {key for term, _ in terms_of(query) for key in term.keys}
    for some in chunks(entries, max(1, _LISTS_AT_ONCE // (len(keys) + 1))):
        buckets = index.buckets(some, keys)
        for entry in some:
            lists = {key: positions_of(key, buckets[entry.id, key % BUCKETS]) for key in keys}
            yield Evaluation(index, entry, lists, reply_titles)


@dataclass(slots=True)
class Evaluation:
    """One segment with the position lists of a query's tokens."""

    index: Index
    entry: Entry
    lists: dict[int, NDArray[np.uint32]]
    reply_titles: bool

    def mask(self, query: Query) -> Mask:
        match query:
            case Not(part):
                return ~self.mask(part)
            case And(parts):
                return reduce(np.logical_and, map(self.mask, parts), self.entry.live)
            case Or(parts):
                return reduce(np.logical_or, map(self.mask, parts))
            case Term(keys):
                mask = np.zeros(len(self.entry.live), bool)
                if len(positions := in_sequence([self.lists[key] for key in keys])):
                    mask[self.index.segment(self.entry).holding(positions, reply_titles=self.reply_titles)] = True
                return mask

    def frequencies(self, term: Term) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The posts that hold the term, and how often each does."""
        positions = in_sequence([self.lists[key] for key in term.keys])
        counts = self.index.segment(self.entry).occurrences(positions, reply_titles=self.reply_titles)
        rows = np.flatnonzero(counts)
        return rows.astype(np.int32), counts[rows].astype(np.float32)

    def count(self, terms: Sequence[Term], groups: Sequence[Places]) -> NDArray[np.int64]:
        """Posts by term and group. Only the stretch of the segment that the groups cover is looked at."""
        segment = self.index.segment(self.entry)
        rows = np.concatenate(groups)
        first, last = rows.min(), rows.max()
        starts = segment.columns["start"]
        stretch = np.array([starts[first], starts[last + 1] if last + 1 < len(starts) else 2**32 - 1], np.uint32)
        lists = {key: own[slice(*own.searchsorted(stretch).tolist())] for key, own in self.lists.items()}
        held = np.zeros((len(terms), last + 1 - first), bool)
        for mask, term in zip(held, terms, strict=True):
            if len(positions := in_sequence([lists[key] for key in term.keys])):
                mask[segment.holding(positions, reply_titles=self.reply_titles) - first] = True
        return np.stack([held[:, own - first].sum(axis=1) for own in groups], axis=1)


def _through_threads(index: Index, query: Query, entries: list[Entry]) -> Iterator[tuple[Entry, Mask]]:
    """Posts that match, and the replies to those that open a thread, unless the query excludes the reply itself."""
    # A thread may have opened long before the period that is asked for.
    direct = dict(evaluate(index, query, index.entries, reply_titles=True))
    openings = [
        (index.segment(entry), np.flatnonzero(mask & ~index.segment(entry).among("kind", ["reply"])))
        for entry, mask in direct.items()
        if mask.any()
    ]
    opened = np.sort(Matches(openings).column("thread"))
    exclusions = And(tuple(part for part in getattr(query, "parts", ()) if isinstance(part, Not)))
    for entry, allowed in evaluate(
        index, exclusions if isinstance(query, And) else And(()), entries, reply_titles=True
    ):
        mask = direct[entry]
        if len(opened):
            segment = index.segment(entry)
            threads = segment.columns["thread"]
            is_inside = opened.take(opened.searchsorted(threads), mode="clip") == threads
            mask = mask | (is_inside & allowed & segment.among("kind", ["reply"]))
        yield entry, mask


def count_within(index: Index, words: Sequence[str], groups: Sequence[Matches]) -> dict[str, list[int]]:
    """For each word, how many posts of each group hold it."""
    rows_of = [{segment.number: rows for segment, rows in group.parts if len(rows)} for group in groups]
    entries = [entry for entry in index.entries if any(entry.id in rows for rows in rows_of)]
    terms = [literal(word) for word in words]
    counts = np.zeros((len(words), len(groups)), np.int64)
    for evaluation in evaluations(index, Or(tuple(terms)), entries, reply_titles=False) if words else ():
        own = [rows.get(evaluation.entry.id, np.empty(0, np.intp)) for rows in rows_of]
        counts += evaluation.count(terms, own)
    return dict(zip(words, counts.tolist(), strict=True))


def matching_rows(
    store: Store, query: str = "", where: PostFilter | None = None, *, threads: bool = False
) -> Iterator[RowMapping]:
    """The whole rows of any number of matching posts, in the order stored."""
    return _read_rows(store, np.sort(find(store, query, where, threads=threads).column("id")).tolist())


def _read_rows(store: Store, ids: Sequence[int]) -> Iterator[RowMapping]:
    for some in chunks(ids):
        with store.reading() as connection:
            rows = connection.execute(select(posts).where(posts.c.id.in_(some)).order_by(posts.c.id)).mappings().all()
        yield from rows
