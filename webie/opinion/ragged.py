"""Lists of different lengths, laid end to end in one array, so that a whole batch is worked on at once."""

from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from webie.opinion.tokens import Places

T = TypeVar("T")


def run_starts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """True for each value that differs from the one before it."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def ranks(ordered: NDArray[Any]) -> Places:
    """Each value's place in its run of equal values."""
    places = np.arange(len(ordered))
    return places - np.maximum.accumulate(places * run_starts(ordered))


def spans(starts: Places, sizes: Places) -> Places:
    """The numbers of several ranges, one range after another."""
    places: Places = np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)
    return places


def split(items: list[T], owners: Places, count: int) -> list[list[T]]:
    """The items of each of `count` owners, which are numbered in order."""
    return [items[start:end] for start, end in pairwise(owners.searchsorted(np.arange(count + 1)).tolist())]
