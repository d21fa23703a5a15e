"""A set of whole numbers that arrays are tested against."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


class KeySet:
    """Ids or threads, to be looked for among millions. A table of their low bits turns most others away."""

    def __init__(self, keys: ArrayLike) -> None:
        self._keys = np.sort(np.asarray(keys, np.int64))
        self._table = np.zeros(min(64 << len(self._keys).bit_length(), 2**24), bool)
        self._table[self._keys & len(self._table) - 1] = True

    def holds(self, values: NDArray[Any], certain: NDArray[Any] | None = None) -> NDArray[np.bool_]:
        """`certain` is the places of values that are known to be held, and need no search."""
        held: NDArray[np.bool_] = self._table.take(values & np.int64(len(self._table) - 1))
        doubtful = held if certain is None else held & (np.bincount(certain, minlength=len(held)) == 0)
        if len(likely := doubtful.nonzero()[0]):
            values = values.take(likely)
            held[likely] = self._keys.take(self._keys.searchsorted(values), mode="clip") == values
        return held
