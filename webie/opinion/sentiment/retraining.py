"""The user's own model: the shipped one, adjusted to their labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from webie.errors import InputError
from webie.opinion.sentiment import SHIPPED, current_model, sentiments, user_model_path
from webie.opinion.sentiment.examples import Example
from webie.opinion.sentiment.features import is_chinese, normalize
from webie.opinion.sentiment.model import Model
from webie.opinion.sentiment.training import Settings, fit
from webie.sheets import open_target

_MANY = 10_000  # examples; a hidden layer does not pay with fewer


@dataclass(frozen=True, slots=True)
class Quality:
    texts: int
    accuracy: float
    macro_f1: float


def retrain(examples: Sequence[Example], files: Sequence[Path] = ()) -> int:
    """Save a model in the user's folder, for `sentiment` to use from now on. Gives how many examples were Chinese.

    The model notes `files`, where the examples came from. Stored posts keep their labels until
    `webie.opinion.indexer.rebuild`.
    """
    usable = [example for example in examples if is_chinese(normalize(example.text))]
    if not usable:
        raise InputError(
            "There are no labelled Chinese texts to learn from. "
            "Name a file with the columns text and label, or run `webie sentiment correct` first."
        )
    if len(usable) >= _MANY:
        settings, trust = Settings(hidden=32, epochs=12, dropout=0.85, rate=0.4), 0.6
    else:
        settings, trust = Settings(hidden=0, epochs=12, dropout=0.3, rate=0.5, cue_scale=0.03), 1.0
    model = fit(usable, settings, Model.load(SHIPPED), trust)
    with open_target(user_model_path()) as stream:
        replace(model, files=tuple(str(path.resolve()) for path in files)).save(stream)
    return len(usable)


def earlier_files() -> list[Path]:
    """The files that the model in use was trained on, which training on new corrections must not forget."""
    files = [Path(name) for name in current_model().files]
    if missing := [path for path in files if not path.is_file()]:
        raise InputError(
            f"Your model was trained on {missing[0]}, which is no longer there. "
            f"Name the files to train on, or delete {user_model_path()} to start from your corrections alone."
        )
    return files


def measure(examples: Sequence[Example], model: Model | None = None) -> Quality:
    """How well a model, by default the one in use, labels these texts."""
    if not examples:
        raise InputError("There are no labelled texts to test on. Name a file with the columns text and label.")
    found = [own.label for own in sentiments((example.text for example in examples), model)]
    true = [example.label for example in examples]
    right = [label for label, guess in zip(true, found, strict=True) if label == guess]
    scores = [2 * right.count(label) / (true.count(label) + found.count(label)) for label in set(true)]
    return Quality(len(true), len(right) / len(true), fmean(scores))
