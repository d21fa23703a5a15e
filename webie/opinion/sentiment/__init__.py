"""Whether a Chinese or English text is negative, neutral or positive: in itself, or for a subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from webie.ml import softmax
from webie.opinion.sentiment.features import language_of, normalize_each
from webie.opinion.sentiment.model import LABELS, Label, Model, current_model
from webie.opinion.sentiment.subject import read_stance

__all__ = ["LABELS", "Label", "Sentiment", "sentiment", "sentiments"]

_BATCH = 800  # texts scored at once


@dataclass(frozen=True, slots=True)
class Sentiment:
    """A text's label and score. Both are None for a blank text, or one in another language."""

    label: Label | None
    score: float | None  # from -1 to 1: the chance of positive less that of negative


def sentiment(text: str, subject: str | Sequence[str] | None = None) -> Sentiment:
    """The emotion that a text shows or, given a `subject` (a name, or all its names), how it bears on that.

    The model is the user's retrained one if their folder has one, else the shipped one.
    """
    return sentiments([text], subject=subject)[0]


def sentiments(
    texts: Iterable[str], model: Model | None = None, *, subject: str | Sequence[str] | None = None
) -> list[Sentiment]:
    """The same for many texts, in a third of the time."""
    model = model or current_model()
    names = [name for name in ([subject] if isinstance(subject, str) else subject or ()) if name.strip()]
    texts = list(texts)
    return list(starmap(Sentiment, score_texts(texts, normalize_each(texts), model, names)))


def score_texts(
    texts: Sequence[str], normalized: Sequence[str], model: Model, names: Sequence[str] = ()
) -> list[tuple[Label | None, float | None]]:
    """The label and the score of each text."""
    languages = [language_of(own) if text.strip() else None for text, own in zip(texts, normalized, strict=True)]
    found: list[tuple[Label | None, float | None]] = [(None, None)] * len(texts)
    for language in filter(None, set(languages)):
        written = [at for at, own in enumerate(languages) if own == language]
        for places in (written[start : start + _BATCH] for start in range(0, len(written), _BATCH)):
            if names:
                scores = np.array([read_stance(texts[at], names, model).scores for at in places])
            else:
                scores = model.scores([normalized[at] for at in places], language)
            for at, chances in zip(places, softmax(scores).tolist(), strict=True):
                found[at] = LABELS[chances.index(max(chances))], round(chances[-1] - chances[0], 3)
    return found
