"""Parts of a set of matching posts, found without reading any."""

from collections.abc import Callable
from math import inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

from webie.opinion.matching import Mask, Matches
from webie.opinion.segments import Segment
from webie.opinion.tokens import Places
from webie.store.queries import PostFilter


def having(matches: Matches, facet: str, name: str | bool | None) -> Matches:
    return _kept(
        matches,
        lambda segment, rows: np.array([each == name for each in segment.names[facet]])[segment.columns[facet][rows]],
    )


def during(matches: Matches, part: PostFilter) -> Matches:
    """Of the posts that a filter found, those in one `part` of it."""
    first = part.since.timestamp() if part.since and part.midnight else -inf
    last = part.until.timestamp() if part.until else inf
    return _kept(matches, lambda segment, rows: ((times := segment.columns["time"][rows]) >= first) & (times < last))


def in_threads(matches: Matches, threads: NDArray[np.int64]) -> Matches:
    return _kept(matches, lambda segment, rows: np.isin(segment.columns["thread"][rows], threads))


def among_ids(matches: Matches, ids: ArrayLike, *, invert: bool = False) -> Matches:
    """The posts with these ids or, with `invert`, the others."""
    sizes = np.cumsum([len(rows) for _, rows in matches.parts])
    masks = iter(np.split(np.isin(matches.column("id"), ids, invert=invert), sizes[:-1]))
    return _kept(matches, lambda _segment, _rows: next(masks))


def in_both(matches: Matches, others: Matches, *, invert: bool = False) -> Matches:
    """With `invert`, those that are not among the others."""
    rows_of = {segment.number: rows for segment, rows in others.parts}
    return _kept(matches, lambda segment, rows: np.isin(rows, rows_of.get(segment.number, ()), invert=invert))


def _kept(matches: Matches, keep: Callable[[Segment, Places], Mask]) -> Matches:
    return Matches([(segment, own) for segment, rows in matches.parts if len(own := rows[keep(segment, rows)])])
