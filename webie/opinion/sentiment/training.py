"""Fitting a model to labelled texts, by Adagrad on small batches with features dropped at random."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from webie.opinion.sentiment.examples import Example
from webie.opinion.sentiment.features import CUE, Keys, features_of, normalize
from webie.opinion.sentiment.model import LABELS, Floats, Model, softmax

_BATCH = 64
_HIDDEN_RATE, _OUTPUT_RATE = 0.08, 0.1
_MOST_FEATURES = 400_000
_MOST_DOMAINS = 12
_FEW = 2000  # texts
_DIRECT = slice(len(LABELS))
_HIDDEN = slice(len(LABELS), None)


@dataclass(frozen=True, slots=True)
class Settings:
    hidden: int
    epochs: int
    dropout: float
    rate: float  # of the direct votes
    cue_scale: float = 0.07  # cues are in every text, so they would soon drown the words


@dataclass(frozen=True, slots=True)
class _Data:
    keys: Keys  # of the features to learn, sorted
    columns: list[NDArray[np.intp]]  # each text's features, as places in `keys`
    values: list[Floats]
    offsets: Floats  # each text's votes from the base model
    labels: NDArray[np.intp]
    domains: NDArray[np.intp]


def fit(examples: Sequence[Example], settings: Settings, base: Model | None = None, trust: float = 1) -> Model:
    """A model of the examples. With a `base` that has no hidden layer, it learns what to add to `trust` times that."""
    model = _fit(_prepare(examples, base), settings, trust)
    return _added(model, base, trust) if base else model


def _prepare(examples: Sequence[Example], base: Model | None) -> _Data:
    features = [features_of(normalize(example.text)) for example in examples]
    keys, counts = np.unique(np.concatenate([own.keys for own in features]), return_counts=True)
    # A feature of one text alone teaches little, unless there are only a few texts.
    wanted = min(_MOST_FEATURES, (counts > (len(examples) > _FEW)).sum())
    keys = np.sort(keys[np.argsort(-counts, kind="stable")[:wanted]])
    columns, values = [], []
    for own in features:
        places = keys.searchsorted(own.keys)
        known = keys.take(places, mode="clip") == own.keys
        columns.append(places[known])
        values.append(own.values[known])
    offsets = np.array([base.votes(own) if base else [0] * len(LABELS) for own in features], np.float32)

    largest = Counter(example.domain for example in examples).most_common(_MOST_DOMAINS)
    domain_numbers = {name: number for number, (name, _) in enumerate(largest)}
    domains = np.array([domain_numbers.get(example.domain, len(largest) - 1) for example in examples])
    labels = np.array([LABELS.index(example.label) for example in examples])
    return _Data(keys, columns, values, offsets, labels, domains)


def _fit(data: _Data, settings: Settings, trust: float) -> Model:
    random = np.random.default_rng(0)
    scales = np.where(data.keys >= CUE, settings.cue_scale, _informativeness(data)).astype(np.float32)
    network = _Network(len(data.keys), int(data.domains.max()) + 1, settings, random)
    importance = (_balancing(data.labels) * _balancing(data.domains)).astype(np.float32)
    targets = data.domains * len(LABELS) + data.labels

    size = len(targets) // _BATCH + 1
    batches = [
        batch for _ in range(settings.epochs) for batch in np.array_split(random.permutation(len(targets)), size)
    ]
    for done, batch in enumerate(batches):
        own = [data.columns[at] for at in batch]
        texts = np.arange(len(batch)).repeat([len(columns) for columns in own])
        columns = np.concatenate(own)
        values = np.concatenate([data.values[at] for at in batch])
        kept = random.random(len(columns)) >= settings.dropout
        used, places = np.unique(columns[kept], return_inverse=True)
        inputs = np.zeros((len(batch), len(used)), np.float32)
        inputs[texts[kept], places] = (values * scales[columns])[kept] / (1 - settings.dropout)
        network.pace = min(1, 2 - 2 * done / len(batches))  # so that the last batches do not tilt the model
        network.step(inputs, used, data.offsets[batch] * trust, targets[batch], importance[batch])

    return Model(data.keys, network.weights * scales[:, None], network.output)


def _informativeness(data: _Data) -> NDArray[np.float64]:
    """Rare features, and those that lean to one label, are let learn faster."""
    columns, labels = np.concatenate(data.columns), data.labels.repeat([len(own) for own in data.columns])
    counts = np.bincount(columns * len(LABELS) + labels, minlength=len(data.keys) * len(LABELS))
    counts = counts.reshape(-1, len(LABELS))
    rarity = np.log((len(data.labels) + 1000) / (counts.sum(axis=1) + 1)) / 7 + 0.2
    lean = np.ptp(np.log((counts + 2) / (counts + 2).sum(axis=0)), axis=1)
    return (rarity + np.sqrt(lean)) / 2  # type: ignore[no-any-return]


def _balancing(groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """Halfway between counting each text alike and each group alike."""
    sizes = np.bincount(groups)
    return np.minimum(3, np.sqrt(len(groups) / np.count_nonzero(sizes) / sizes[groups]))


class _Network:
    def __init__(self, features: int, domains: int, settings: Settings, random: np.random.Generator) -> None:
        self.weights = np.zeros((features, len(LABELS) + settings.hidden), np.float32)
        self.weights[:, _HIDDEN] = random.standard_normal((features, settings.hidden), np.float32) * 0.02
        self.output = random.standard_normal((settings.hidden, domains * len(LABELS)), np.float32) * np.float32(0.3)
        self.pace = 1.0
        self._domains = domains
        self._rate = settings.rate
        self._travel = np.ones((features, 2), np.float32)  # Adagrad's sums of squares: direct, hidden
        self._output_travel = np.ones_like(self.output)

    def step(
        self, inputs: Floats, used: NDArray[np.intp], offsets: Floats, targets: NDArray[np.intp], importance: Floats
    ) -> None:
        weights = self.weights[used]
        votes = inputs @ weights
        hidden = np.maximum(votes[:, _HIDDEN], 0)
        errors = softmax(hidden @ self.output + np.tile(votes[:, _DIRECT] + offsets, self._domains))
        errors[np.arange(len(targets)), targets] -= 1
        errors *= importance[:, None]

        direct_errors = errors.reshape(len(targets), -1, len(LABELS)).sum(axis=1)
        slopes = inputs.T @ np.hstack([direct_errors, errors @ self.output.T * (hidden > 0)])
        for kind, (part, rate) in enumerate([(_DIRECT, self._rate), (_HIDDEN, _HIDDEN_RATE)]):
            self._travel[used, kind] += np.square(slopes[:, part]).sum(axis=1) / max(1, slopes[:, part].shape[1])
            weights[:, part] -= slopes[:, part] * (self.pace * rate / np.sqrt(self._travel[used, kind]))[:, None]
        self.weights[used] = weights
        output_slopes = hidden.T @ errors
        self._output_travel += np.square(output_slopes)
        self.output -= self.pace * _OUTPUT_RATE * output_slopes / np.sqrt(self._output_travel)


def _added(model: Model, base: Model, trust: float) -> Model:
    keys = np.union1d(model.keys, base.keys)
    weights = np.zeros((len(keys), model.weights.shape[1]), np.float32)
    weights[keys.searchsorted(model.keys)] = model.weights
    weights[keys.searchsorted(base.keys), _DIRECT] += base.weights * trust
    return Model(keys, weights, model.output)
