"""Parts of a set of matching posts, found without reading any."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from webie.opinion.keysets import KeySet
from webie.opinion.matching import Matches
from webie.opinion.segments import Mask, Segment
from webie.opinion.tokens import Places
from webie.store.queries import PostFilter


def having(matches: Matches, facet: str, *names: str | bool | None) -> Matches:
    return kept(matches, lambda segment, rows: segment.among(facet, names, rows))


def during(matches: Matches, part: PostFilter) -> Matches:
    """Of the posts that a filter found, those in one `part` of it."""
    first = part.since.timestamp() if part.since and part.midnight else -inf
    last = part.until.timestamp() if part.until else inf
    return kept(matches, lambda segment, rows: ((times := segment.take("time", rows)) >= first) & (times < last))


def in_threads(matches: Matches, threads: ArrayLike) -> Matches:
    wanted = KeySet(threads)
    return kept(matches, lambda segment, rows: segment.in_threads(wanted, rows))


def among_ids(matches: Matches, ids: ArrayLike, *, invert: bool = False) -> Matches:
    """The posts with these ids or, with `invert`, the others."""
    if not np.size(ids):
        return matches if invert else Matches([])
    wanted = KeySet(ids)
    return kept(matches, lambda segment, rows: wanted.holds(segment.take("id", rows)) != invert)


def in_both(matches: Matches, others: Matches, *, invert: bool = False) -> Matches:
    """With `invert`, those that are not among the others."""
    rows_of = {segment.number: rows for segment, rows in others.parts}

    def keep(segment: Segment, rows: Places) -> Mask:
        if segment.number not in rows_of:
            return np.full(len(rows), invert)
        mask = np.full(len(segment.live), invert)
        mask[rows_of[segment.number]] = not invert
        return mask.take(rows)

    return kept(matches, keep)


def kept(matches: Matches, keep: Callable[[Segment, Places], Mask]) -> Matches:
    parts = ((segment, rows, keep(segment, rows)) for segment, rows in matches.parts)
    return Matches([(each, rows if mask.all() else rows.compress(mask)) for each, rows, mask in parts if mask.any()])
