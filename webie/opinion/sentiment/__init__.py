"""Whether a Chinese text is negative, neutral or positive."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from webie import config
from webie.opinion.sentiment.features import features_of, is_chinese, normalize
from webie.opinion.sentiment.model import LABELS, Label, Model

__all__ = ["LABELS", "Label", "Sentiment", "sentiment", "sentiments"]

SHIPPED = Path(__file__).parent.parent / "data" / "sentiment.npz"


@dataclass(frozen=True, slots=True)
class Sentiment:
    """Both are None for a text that is not Chinese."""

    label: Label | None
    score: float | None  # from -1 to 1: the chance of positive less that of negative


def sentiment(text: str) -> Sentiment:
    """By the user's retrained model if their folder has one, else by the shipped one."""
    return sentiments([text])[0]


def sentiments(texts: Iterable[str], model: Model | None = None) -> list[Sentiment]:
    """The same for many texts, a little faster."""
    model = model or current_model()
    votes = [model.votes(features_of(text)) if is_chinese(text) else None for text in map(normalize, texts)]
    known = [own for own in votes if own is not None]
    chances = iter(model.probabilities(np.array(known)).tolist() if known else ())
    return [Sentiment(None, None) if own is None else _verdict(next(chances)) for own in votes]


def _verdict(chances: list[float]) -> Sentiment:
    return Sentiment(LABELS[chances.index(max(chances))], round(chances[-1] - chances[0], 3))


def user_model_path() -> Path:
    return config.home() / "sentiment.npz"


def current_model() -> Model:
    path = user_model_path()
    try:
        return _load(path, path.stat().st_mtime_ns)
    except FileNotFoundError:
        return _load(SHIPPED, 0)


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> Model:
    return Model.load(path)
