"""The user's own model: the shipped one, adjusted to their labelled texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from webie.errors import InputError
from webie.opinion.sentiment import sentiments
from webie.opinion.sentiment.examples import Example
from webie.opinion.sentiment.model import SHIPPED, Model, current_model, user_model_path
from webie.opinion.sentiment.training import fit_part, part_of
from webie.sheets import open_target


@dataclass(frozen=True, slots=True)
class Quality:
    """A model's scores on labelled texts."""

    texts: int
    accuracy: float
    macro_f1: float


def retrain(examples: Sequence[Example], files: Sequence[Path] = ()) -> int:
    """Save a model in the user's folder, for `sentiment` to use from now on. Gives how many examples it used.

    The model notes `files`, where the examples came from. Stored posts keep their labels until
    `webie.opinion.indexer.rebuild`.
    """
    by_part: dict[str, list[Example]] = {"zh": [], "en": [], "subject": []}  # the last builds on the others
    for example in examples:
        if part := part_of(example):
            by_part[part].append(example)
    if not any(by_part.values()):
        raise InputError(
            "There are no labelled Chinese or English texts to learn from. "
            "Name a file with the columns text and label, or run `webie sentiment correct` first."
        )
    shipped, own = Model.load(SHIPPED), Model(files=tuple(str(path.resolve()) for path in files))
    for part, usable in by_part.items():
        if usable:
            own.parts[part] = fit_part(part, usable, Model(shipped.parts | own.parts))
    with open_target(user_model_path()) as stream:
        own.save(stream)
    return sum(map(len, by_part.values()))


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
    model = model or current_model()
    found = [sentiments([each.text], model, subject=each.subject)[0].label for each in examples]
    true = [example.label for example in examples]
    right = [label for label, guess in zip(true, found, strict=True) if label == guess]
    scores = [2 * right.count(label) / (true.count(label) + found.count(label)) for label in set(true)]
    return Quality(len(true), len(right) / len(true), fmean(scores))
