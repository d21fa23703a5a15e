"""Which posts match a query and a filter. Search, trends, topics and export all start here."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, reduce
from math import ceil
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import RowMapping

from webie.errors import InputError
from webie.opinion.index import Entry, Index, read_index
from webie.opinion.indexer import catch_up
from webie.opinion.keysets import KeySet
from webie.opinion.postings import Items, counted_posts, lists_for, slots_holding
from webie.opinion.query import And, Not, Or, Query, Term, literal, parse_query, terms_of
from webie.opinion.segments import NAMES, ROWS, UNDATED, Mask, Segment
from webie.opinion.tokens import Places
from webie.store import Store
from webie.store.queries import PostFilter, rows_by_id

EVERYTHING = And(())
_DAY = 86400
_KEPT_QUERIES = 128  # whose opening posts are remembered: more than a store has topics


@dataclass(frozen=True, slots=True)
class Matches:
    """A set of posts, with what can be told of them without reading them."""

    parts: list[tuple[Segment, Places]]  # each in order of time, and none empty

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self.parts)

    def column(self, name: str) -> NDArray[np.int64]:
        """`id`, `time` (Unix seconds, or UNDATED), `thread`, `heat`, `replies` or a facet's codes, in one order."""
        return np.concatenate([np.empty(0, np.int64), *(segment.values(name, rows) for segment, rows in self.parts)])

    def ids_in_order(self) -> Sequence[int]:
        """As stored. A list of millions would take five times the memory."""
        return array("q", np.sort(self.column("id")).tobytes())

    def count_by(self, facet: str, limit: int | None = None) -> dict[Any, int]:
        """Posts by `site`, `board`, `kind`, `sentiment` or `spam`: the largest count first, and equal ones by name."""
        names = NAMES[facet]
        counts = np.zeros(len(names), np.int64)
        for segment, rows in self.parts:
            segment.add_counts(counts, facet, rows)
        codes = np.flatnonzero(counts >= max(np.sort(counts)[-limit], 1) if limit and limit < len(counts) else counts)
        found = sorted(zip([names[code] for code in codes.tolist()], counts[codes].tolist(), strict=True), key=str)
        return dict(sorted(found, key=lambda pair: -pair[1])[:limit])

    def dated(self) -> "Matches":
        """Without the posts that have no time."""
        parts = ((each, rows[rows.searchsorted(each.undated) :]) for each, rows in self.parts)
        return Matches([(segment, rows) for segment, rows in parts if len(rows)])

    def span(self) -> list[int]:
        """The earliest and the latest time, if any post has one."""
        ends = [segment.columns["time"].item(rows[at]) for segment, rows in self.dated().parts for at in (0, -1)]
        return [min(ends), max(ends)] if ends else []

    def sample(self, size: int) -> "Matches":
        """At most this many posts, taken at random, but always the same ones."""
        if len(self) <= size:
            return self
        chosen = np.sort(np.random.default_rng(0).choice(len(self), size, replace=False))
        starts = np.cumsum([0, *(len(rows) for _, rows in self.parts)])
        shares = zip(self.parts, starts, np.split(chosen, chosen.searchsorted(starts[1:])), strict=False)
        return Matches([(segment, rows[own - start]) for (segment, rows), start, own in shares if len(own)])

    def first_ids(self, count: int, *, oldest: bool = False) -> list[int]:
        """The newest posts or the oldest. Either way, those with no time come last."""
        if not oldest:
            ends = Matches([(segment, rows[max(len(rows) - count, 0) :]) for segment, rows in self.parts])
            return highest(count, ends.column("time"), ends.column("id"))
        dated = self.dated()
        ends = self if len(dated) < count else Matches([(segment, rows[:count]) for segment, rows in dated.parts])
        times = ends.column("time")
        return [-post for post in highest(count, np.where(times == UNDATED, times, -times), -ends.column("id"))]


def highest(count: int, *keys: NDArray[Any]) -> list[int]:
    """The last key's values in the rows that are highest by the first key, then by the second, and so on."""
    if not (count := min(count, len(keys[0]))):
        return []
    top = np.flatnonzero(keys[0] >= np.partition(keys[0], -count)[-count])
    best: list[int] = keys[-1][top[np.lexsort([key[top] for key in reversed(keys)])[::-1][:count]]].tolist()
    return best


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
    return len(find(store, query, where.left_out(), threads=threads)) if where.since or where.until else 0


def match(
    index: Index, query: Query, where: PostFilter | None = None, *, threads: bool = False, after: int = 0
) -> Matches:
    """The same as `find`, on one state of the index. Only posts with an id above `after` are taken."""
    where = where or PostFilter()
    since, until = _time_range(where)
    reach = since - _DAY + 1 if where.since and not where.midnight else since  # of the posts with only a date
    entries = [e for e in index.entries if e.latest >= reach and e.earliest < until and e.last_post > after]
    opened = _opened(index, query) if threads and any(wanted for _, wanted in terms_of(query)) else None
    exclusions = And(tuple(part for part in query.parts if isinstance(part, Not)) if isinstance(query, And) else ())
    parts, choices = [], where.choices
    for each in evaluations(index, query, entries, reply_titles=threads):
        if not ((mask := each.mask(query)).any() or opened):
            continue
        segment = index.segment(each.entry)
        start, inside, end = segment.columns["time"].searchsorted((reach, since, until)).tolist()
        rows, mask = ROWS[start:end], mask[start:end]
        if opened:  # the replies in those threads, unless the query excludes the reply itself
            replies = segment.among("kind", ["reply"], rows) & each.mask(exclusions)[start:end]
            mask = mask | (replies & segment.in_threads(opened, rows, _openings(query).get(each.entry)))
        mask = mask & segment.live[start:end]
        for facet, wanted in choices.items():
            mask &= segment.among(facet, wanted, rows)
        if after:
            mask &= segment.take("id", rows) > after
        if start < inside:
            mask[: inside - start] &= segment.columns["date_only"][start:inside]
        if not mask.all():
            rows = mask.nonzero()[0]
            rows += start
        if len(rows):
            parts.append((segment, rows))
    return Matches(parts)


def _time_range(where: PostFilter) -> tuple[int, int]:
    if any(limit and limit.utcoffset() is None for limit in (where.since, where.until)):
        raise InputError("`since` and `until` need a time zone. Give aware datetimes.")
    if where.since and where.until and where.since > where.until:
        raise InputError(f"The period starts ({where.since:%Y-%m-%d %H:%M}) after it ends. Swap since and until.")
    if where.undated:
        return UNDATED, UNDATED + 1
    since = ceil(where.since.timestamp()) if where.since else UNDATED + bool(where.until)
    return since, ceil(where.until.timestamp()) if where.until else -UNDATED


def evaluations(index: Index, query: Query, entries: list[Entry], *, reply_titles: bool) -> Iterator["Evaluation"]:
    keys = {key for term, _ in terms_of(query) for key in lists_for(term.keys).values()}
    for entry, lists in zip(entries, index.lists(entries, keys), strict=True):
        yield Evaluation(index, entry, lists, reply_titles)


@dataclass(slots=True)
class Evaluation:
    """One segment with the lists of a query's terms."""

    index: Index
    entry: Entry
    lists: dict[int, Items]
    reply_titles: bool

    def mask(self, query: Query) -> Mask:
        """The posts that match, and perhaps some that are not live."""
        match query:
            case Not(part):
                return ~self.mask(part)
            case And(parts):
                return reduce(np.logical_and, map(self.mask, parts)) if parts else self.entry.live
            case Or(parts):
                return reduce(np.logical_or, map(self.mask, parts))
            case Term():
                mask = np.zeros(self.entry.size, bool)
                rows, counts = self.occurrences(query)
                mask[rows] = True if counts is None else counts.astype(bool)
                return mask

    def occurrences(self, term: Term) -> tuple[Places, NDArray[np.uint8] | None]:
        """A single token's posts with their counts; or else a post for each occurrence."""
        lists = [(offset, self.lists[key]) for offset, key in lists_for(term.keys).items()]
        if len(term.keys) == 1:
            return counted_posts(lists[0][1], reply_titles=self.reply_titles)
        slots = slots_holding(lists, reply_titles=self.reply_titles)
        rows = self.index.segment(self.entry).rows_of_slots if len(slots) else None
        return slots if rows is None else rows[slots], None


@lru_cache(maxsize=_KEPT_QUERIES)
def _openings(_query: Query) -> WeakKeyDictionary[Entry, NDArray[np.uint16]]:
    return WeakKeyDictionary()


def _opened(index: Index, query: Query) -> KeySet | None:
    """The threads whose opening post matches. That may lie long before any period, so each segment is searched once."""
    known = _openings(query)
    for each in evaluations(index, query, [entry for entry in index.entries if entry not in known], reply_titles=True):
        if (mask := each.mask(query) & each.entry.live).any():
            segment = index.segment(each.entry)
            known[each.entry] = np.sort(segment.columns["thread"][mask & ~segment.among("kind", ["reply"])])
        else:
            known[each.entry] = np.empty(0, np.uint16)
    threads = [index.segment(entry).columns["threads"].take(own) for entry in index.entries if len(own := known[entry])]
    return KeySet(np.concatenate(threads)) if threads else None


def count_within(index: Index, words: Sequence[str], groups: Sequence[Matches]) -> dict[str, list[int]]:
    """For each word, how many posts of each group hold it."""
    rows_of = [{segment.number: rows for segment, rows in group.parts} for group in groups]
    entries = [entry for entry in index.entries if any(entry.id in rows for rows in rows_of)]
    terms = [literal(word) for word in words]
    counts = np.zeros((len(words), len(groups)), np.int64)
    for each in evaluations(index, Or(tuple(terms)), entries, reply_titles=False) if words else ():
        within = np.zeros((len(groups), each.entry.size), bool)
        for mask, rows in zip(within, rows_of, strict=True):
            mask[rows.get(each.entry.id, [])] = True
        counts += [[np.count_nonzero(mask) for mask in within & each.mask(term)] for term in terms]
    return dict(zip(words, counts.tolist(), strict=True))


def matching_rows(
    store: Store, query: str = "", where: PostFilter | None = None, *, threads: bool = False
) -> Iterator[RowMapping]:
    """The whole rows of any number of matching posts, in the order stored."""
    return rows_by_id(store, find(store, query, where, threads=threads).ids_in_order())
