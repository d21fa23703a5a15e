"""Whether a Chinese or English text is negative, neutral or positive: in itself, or for a subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from webie.opinion.sentiment.features import language_of, normalize
from webie.opinion.sentiment.model import LABELS, Label, Model, chances_of, current_model
from webie.opinion.sentiment.subject import read_stance

__all__ = ["LABELS", "Label", "Sentiment", "sentiment", "sentiments"]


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
    """The same for many texts, a little faster."""
    model = model or current_model()
    names = [name for name in ([subject] if isinstance(subject, str) else subject or ()) if name.strip()]
    return [_label(text, names, model) for text in texts]


def _label(text: str, names: list[str], model: Model) -> Sentiment:
    normalized = normalize(text)
    if not (text.strip() and (language := language_of(normalized))):
        return Sentiment(None, None)
    chances = chances_of(read_stance(text, names, model).scores if names else model.scores(normalized, language))
    return Sentiment(LABELS[chances.index(max(chances))], round(chances[-1] - chances[0], 3))
