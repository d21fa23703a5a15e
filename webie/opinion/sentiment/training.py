"""Fitting the parts of a sentiment model to labelled texts."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from webie.ml import Floats, Linear, Rows, Settings, fit
from webie.opinion.sentiment.examples import Example
from webie.opinion.sentiment.features import CUE_VALUE, features_of, language_of, normalize, normalize_each
from webie.opinion.sentiment.model import LABELS, Model
from webie.opinion.sentiment.subject import read_stance, stance_features

SETTINGS = Settings(epochs=10, rate=0.4, batch=32, exclusive=True, dropout=0.4, damping=1)
_SUBJECT_SETTINGS = SETTINGS._replace(epochs=8, rate=0.2, dropout=0.7)
_FEW = 2000  # texts; with no more, a feature of one text alone is learned too
_LEANING, _SMALL_DOMAIN = 0.5, 300  # the share that is allowed for; texts, below which a domain hardly leans


def part_of(example: Example) -> str | None:
    """The part of a model that learns from this example. None for a text in another language."""
    language = language_of(normalize(example.text))
    return "subject" if language and example.subject else language


def fit_part(part: str, examples: Sequence[Example], base: Model, settings: Settings = SETTINGS) -> Linear:
    """The part of `base`, if it has one, adjusted to these examples."""
    examples = Random(0).sample(examples, len(examples))
    known = base.parts.get(part)
    if part == "subject":
        stances = [(read_stance(each.text, [each.subject], base), [each.subject]) for each in examples]
        rows = Rows.weighted([stance_features(stance, names) for stance, names in stances])
        prior = np.array([stance.scores for stance, _ in stances])
        settings = _SUBJECT_SETTINGS
    else:
        rows = features_of(normalize_each(each.text for each in examples), part)
        prior = known.scores(rows) if known else np.zeros((rows.size, len(LABELS)), np.float32)
        if known and len(examples) <= _FEW and rows.values is not None:
            rows.values[rows.values == np.float32(CUE_VALUE)] = 0  # or a few corrections would tilt every text
    labels = np.array([LABELS.index(each.label) for each in examples])
    domains = np.unique([each.domain for each in examples], return_inverse=True)[1]
    importance = (_balancing(labels) * _balancing(domains)).astype(np.float32)
    if part != "subject":
        prior = prior + _leanings(labels, domains)
    settings = settings._replace(least_count=settings.least_count if len(examples) > _FEW else 1)
    learned = fit(rows, np.eye(len(LABELS), dtype=np.float32)[labels], settings, prior, importance)
    return learned + known if known else learned


def _leanings(labels: NDArray[np.intp], domains: NDArray[np.intp]) -> Floats:
    """How each text's domain leans, in log odds. Else the words of reviews would learn that none is neutral."""
    counts = np.zeros((domains.max() + 1, len(LABELS)))
    np.add.at(counts, (domains, labels), 1)
    usual = (counts.sum(axis=0) + 1) / (len(labels) + len(LABELS))
    shares = (counts + _SMALL_DOMAIN * usual) / (counts.sum(axis=1, keepdims=True) + _SMALL_DOMAIN)
    return (_LEANING * np.log(shares / usual) * (len(counts) > 1)).astype(np.float32)[domains]  # type: ignore[no-any-return]


def _balancing(groups: NDArray[np.intp]) -> NDArray[np.float64]:
    """Halfway between counting each text alike and each group alike."""
    sizes = np.bincount(groups)
    return np.minimum(3, np.sqrt(len(groups) / np.count_nonzero(sizes) / sizes[groups]))
