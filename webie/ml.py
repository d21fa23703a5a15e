"""Logistic regression with several outputs over sparse hashed features: the one linear model and its trainer."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Hashes = NDArray[np.uint32]
Offsets = NDArray[np.int64]

FOLDS = 4

_LEVELS = (0.003, 0.01, 0.03, 0.07, 0.15, 0.25, 0.4, 0.55, 0.7, 0.82, 0.92, 0.97)

_AMPLE_GROUPS = 5000  # fewer sentences get more and longer steps
_MOST_EPOCHS = 20
_NEGLIGIBLE = 0.004  # most rows are easy negatives, and skipping their updates makes training several times faster


class Rows(NamedTuple):
    """Row i has the features `hashes[offsets[i]:offsets[i + 1]]`, at least one."""

    hashes: Hashes
    offsets: Offsets
    values: Floats | None = None  # one for each hash; without them, all are 1

    @classmethod
    def of(cls, rows: Iterable[list[str]]) -> "Rows":
        return cls.joined(map(hash_row, rows))

    @classmethod
    def joined(cls, rows: Iterable[list[int]]) -> "Rows":
        hashes, offsets = array("I"), [0]
        for row in rows:
            hashes.fromlist(row)
            offsets.append(len(hashes))
        return cls(np.array(hashes, np.uint32), np.array(offsets, np.int64))

    @classmethod
    def weighted(cls, rows: Sequence[tuple[Hashes, Floats]]) -> "Rows":
        """From the hashes and the values of each row."""
        hashes, values = zip(*rows, strict=True)
        return cls(np.concatenate(hashes), np.cumsum([0, *map(len, hashes)]), np.concatenate(values))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1


def hash_row(features: list[str], prefix: str = "") -> list[int]:
    return list(map(crc32, (prefix + f"\0{prefix}".join(features)).encode(errors="replace").split(b"\0")))


class Settings(NamedTuple):
    """How to train."""

    epochs: int
    rate: float
    batch: int
    least_count: int = 2  # a rarer feature is not learned
    exclusive: bool = False  # a row has exactly one of the outputs (softmax), not any number of them
    dropout: float = 0  # the share of a row's features that each step hides
    damping: float = 0.1  # AdaGrad's first sum of squares


class _Index:
    """Where hashes stand among sorted keys. Their first bits mostly tell, which spares a binary search."""

    def __init__(self, keys: Hashes) -> None:
        self._keys = np.append(keys, np.uint32(0xFFFFFFFF))
        self._shift = 30 - len(keys).bit_length()
        counts = np.bincount(keys >> self._shift, minlength=1 << 32 - self._shift)
        self._firsts = (counts.cumsum() - counts).astype(np.int32)

    def places(self, hashes: Hashes) -> NDArray[np.int32]:
        """One past the last key, for a hash that is no key."""
        found: NDArray[np.int32] = self._firsts.take(hashes >> self._shift)
        found += self._keys.take(found) < hashes
        further = np.flatnonzero(self._keys.take(found) < hashes)
        found[further] = self._keys.searchsorted(hashes[further])
        return np.where(self._keys.take(found) == hashes, found, len(self._keys) - 1)


@dataclass(frozen=True)
class Linear:
    """A trained model."""

    keys: Hashes  # sorted
    weights: Floats  # a row a key, then one of zeros for unknown features

    @cached_property
    def _index(self) -> _Index:
        return _Index(self.keys)

    def scores(self, rows: Rows) -> Floats:
        """(rows, outputs), as log odds."""
        if not rows.size:
            return np.zeros((0, self.weights.shape[1]), np.float32)
        return _scores(self.weights, self._index.places(rows.hashes), rows.offsets, rows.values)

    def predict(self, rows: Rows) -> Floats:
        return sigmoid(self.scores(rows))

    def __add__(self, other: "Linear") -> "Linear":
        keys = np.union1d(self.keys, other.keys)
        weights = np.zeros((len(keys) + 1, self.weights.shape[1]), np.float32)
        for model in (self, other):
            weights[keys.searchsorted(model.keys)] += model.weights[:-1]
        return Linear(keys, weights)


def sigmoid(scores: Floats) -> Floats:
    result: Floats = 1 / (1 + np.exp(-scores.clip(-30, 30)))
    return result


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    result: Floats = powers / powers.sum(axis=1, keepdims=True)
    return result


class _Trainer:
    """AdaGrad on small batches of rows."""

    def __init__(self, rows: Rows, truth: Floats, settings: Settings) -> None:
        self.rows, self.truth, self.settings = rows, truth, settings
        self.keys, self.features = _vocabulary(rows.hashes, settings.least_count)
        self.prior = np.zeros(truth.shape, np.float32)
        self.importance = np.ones((len(truth), 1), np.float32)
        self.random = np.random.default_rng(0)

    def train(self, batches: Iterable[tuple[int, int, float]]) -> Floats:
        """New weights, after a step for each batch: its first row, the row after its last, and the learning rate."""
        weights = np.zeros((len(self.keys) + 1, self.truth.shape[1]), np.float32)
        squares = np.full_like(weights, self.settings.damping)
        link = softmax if self.settings.exclusive else sigmoid
        for start, end, rate in batches:
            features, offsets, values = self.batch(start, end)
            if values is not None and (dropout := self.settings.dropout):
                values = values * (self.random.random(len(values), np.float32) >= dropout) / (1 - dropout)
            chances = link(_scores(weights, features, offsets, values) + self.prior[start:end])
            errors = (chances - self.truth[start:end]) * self.importance[start:end]
            rows, outputs = np.nonzero(np.abs(errors) > _NEGLIGIBLE)
            sizes = np.diff(offsets)[rows]
            places = np.arange(sizes.sum()) + (offsets[rows] - sizes.cumsum() + sizes).repeat(sizes)
            cells = features[places].astype(np.int64) * weights.shape[1] + outputs.repeat(sizes)
            gradients = errors[rows, outputs].repeat(sizes)
            if values is not None:
                gradients *= values[places]
            np.add.at(squares.ravel(), cells, gradients * gradients)
            np.subtract.at(weights.ravel(), cells, rate * gradients / np.sqrt(squares.take(cells)))
            weights[-1] = 0
        return weights

    def batch(self, start: int, end: int) -> tuple[NDArray[np.int32], Offsets, Floats | None]:
        offsets, values = self.rows.offsets[start : end + 1], self.rows.values
        span = slice(offsets[0], offsets[-1])
        return self.features[span], offsets - offsets[0], None if values is None else values[span]


def fit(rows: Rows, truth: Floats, settings: Settings, prior: Floats, importance: Floats) -> Linear:
    """A model of what to add to each row's `prior` scores. The rows must be in random order.

    A feature that leans to one output learns faster, as in naive Bayes weighting.
    """
    trainer = _Trainer(rows, truth, settings)
    trainer.prior, trainer.importance = prior, importance[:, None]
    owners = np.arange(rows.size).repeat(np.diff(rows.offsets))
    counts = np.stack([np.bincount(trainer.features, own[owners], len(trainer.keys) + 1) for own in truth.T], axis=1)
    rarity = np.log((rows.size + 1000) / (counts.sum(axis=1) + 1)) / 7 + 0.2
    lean = np.ptp(np.log((counts + 2) / (counts[:-1] + 2).sum(axis=0).clip(1)), axis=1)
    scales = ((rarity.clip(0) + np.sqrt(lean)) / 2).astype(np.float32)
    trainer.rows = rows._replace(values=scales[trainer.features] * (1 if rows.values is None else rows.values))
    epochs = [trainer.random.permutation(range(0, rows.size, settings.batch)) for _ in range(settings.epochs)]
    starts = np.concatenate(epochs).tolist()
    # The rate falls through the second half, so that the last batches do not tilt the model.
    rates = (settings.rate * np.linspace(2, 0, len(starts), endpoint=False).clip(max=1)).tolist()
    weights = trainer.train((start, start + settings.batch, rate) for start, rate in zip(starts, rates, strict=True))
    return Linear(trainer.keys, weights * scales[:, None])


def cross_fit(groups: list[Rows], truths: list[Floats], settings: Settings) -> tuple[Linear, list[Floats]]:
    """A model, and for each group (a sentence) the predictions of a model that has not seen it.

    The next stage learns from those predictions, so it meets the same mistakes as it will in use.
    """
    hashes = np.concatenate([group.hashes for group in groups])
    offsets = np.concatenate([[0], *(np.diff(group.offsets) for group in groups)]).cumsum()
    truth = np.concatenate(truths)
    trainer = _Trainer(Rows(hashes, offsets), truth, settings)
    keys = trainer.keys
    group_ends = np.cumsum([0, *(group.size for group in groups)])
    size = max(4, min(settings.batch, len(truth) // 200))
    folds = [
        [(start, min(start + size, last)) for start in range(first, last, size)]
        for first, last in pairwise(group_ends[np.linspace(0, len(groups), FOLDS + 1).astype(int)].tolist())
    ]
    epochs = min(_MOST_EPOCHS, max(settings.epochs, round(settings.epochs * (_AMPLE_GROUPS / len(groups)) ** 0.5)))
    rate = settings.rate * min(2.0, max(1.0, _AMPLE_GROUPS / len(groups)) ** 0.25)
    total = np.zeros((len(keys) + 1, truth.shape[1]), np.float32)
    held_out = np.zeros(truth.shape, np.float32)
    for fold in folds:
        batches = [batch for other in folds if other is not fold for batch in other]
        order = np.concatenate([trainer.random.permutation(len(batches)) for _ in range(epochs)]).astype(int)
        weights = trainer.train((start, end, rate) for start, end in map(batches.__getitem__, order))
        for start, end in fold:
            held_out[start:end] = sigmoid(_scores(weights, *trainer.batch(start, end)))
        total += weights
    used = np.abs(total[:-1]).max(axis=1) > 0.02 * FOLDS
    model = Linear(keys[used], total[np.append(used, True)] / FOLDS)
    return model, np.split(held_out, group_ends[1:-1])


def _vocabulary(hashes: Hashes, least_count: int) -> tuple[Hashes, NDArray[np.int32]]:
    """The features that are seen often enough, and each hash's place among them."""
    tagged = hashes.astype(np.uint64) << np.uint64(32) | np.arange(len(hashes), dtype=np.uint64)
    tagged.sort()  # several times faster than argsort
    ordered = (tagged >> np.uint64(32)).astype(np.uint32)
    firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(hashes)])
    counts = np.diff(firsts, append=len(hashes))
    kept = counts >= least_count
    places = np.empty(len(hashes), np.int32)
    places[tagged.astype(np.uint32)] = np.where(kept, kept.cumsum() - 1, kept.sum()).astype(np.int32).repeat(counts)
    return ordered[firsts[kept]], places


def _scores(weights: Floats, features: NDArray[np.int32], offsets: Offsets, values: Floats | None) -> Floats:
    terms = weights.take(features, axis=0)
    return np.add.reduceat(terms if values is None else terms * values[:, None], offsets[:-1])


def level(probability: float) -> int:
    """A probability as one of a few steps, finer toward both ends, for use in a feature."""
    return bisect(_LEVELS, probability)
