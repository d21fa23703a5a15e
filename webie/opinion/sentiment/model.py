"""Sentiment models and their file: a linear model for Chinese, one for English, and one for a subject."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Literal, Self
from zipfile import BadZipFile

import numpy as np

from webie import config
from webie.errors import InputError
from webie.ml import Floats, Linear
from webie.opinion.sentiment.features import CUE, CUE_VALUE, features_of, narrow
from webie.text.files import file_version

Label = Literal["negative", "neutral", "positive"]

LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
SHIPPED = Path(__file__).parent.parent / "data" / "sentiment.npz"
_PARTS = ("zh", "en", "subject")
_FORMAT = 2  # raise it when features or layout change


@dataclass(frozen=True, slots=True)
class Model:
    """The contents of a model file. A user's file has only the parts that they trained."""

    parts: dict[str, Linear] = field(default_factory=dict)
    files: tuple[str, ...] = ()  # the user's files that it was trained on
    # Only in files of format 1: the Chinese part's further outputs are a hidden layer, which votes through this.
    output: Floats | None = None  # (hidden, kinds of text * labels)

    def scores(self, texts: Sequence[str], language: str) -> Floats:
        """Log odds of each label, for each of some normalized texts."""
        votes = self.parts[language].scores(features_of(texts, language))
        direct, hidden = votes[:, : len(LABELS)], np.maximum(votes[:, len(LABELS) :], 0)
        if self.output is None or not hidden.size:
            return direct
        by_kind = (hidden @ self.output).reshape(len(votes), -1, len(LABELS)) + direct[:, None]
        summed: Floats = np.logaddexp.reduce(by_kind, axis=1)
        return summed

    def save(self, stream: IO[bytes]) -> None:
        """Arrays only, so that loading a model can run no code."""
        arrays: dict[str, Any] = {"format": _FORMAT, "files": np.array(self.files, str)}
        for name, part in self.parts.items():
            arrays |= {f"{name}_keys": part.keys, f"{name}_weights": part.weights.astype(np.float16)}
        np.savez_compressed(stream, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                files = tuple(arrays["files"].tolist())
                if arrays["format"] == 1:
                    model = cls({"zh": _first_format(arrays["keys"], arrays["weights"])}, files, arrays["output"])
                else:
                    found = [(name, f"{name}_keys", f"{name}_weights") for name in _PARTS if f"{name}_keys" in arrays]
                    model = cls({name: Linear(arrays[k], arrays[w].astype(np.float32)) for name, k, w in found}, files)
                width = len(LABELS) + (0 if model.output is None else len(model.output))
                shapes_fit = (part.weights.shape == (len(part.keys) + 1, width) for part in model.parts.values())
                if arrays["format"] <= _FORMAT and all(shapes_fit):
                    return model
        except (ValueError, KeyError, TypeError, IndexError, EOFError, BadZipFile, zlib.error):
            pass
        raise InputError(
            f"{path} is not a sentiment model of this version of webie. "
            "Delete it to use the shipped model, or run `webie sentiment train FILE` again."
        )


def _first_format(keys: Any, weights: Any) -> Linear:
    """Format 1 has 64-bit keys, and weights for cues whose value is 1."""
    weights = weights.astype(np.float32) / np.where(keys >= CUE, CUE_VALUE, 1)[:, None]
    narrowed, rows = np.unique(narrow(keys), return_index=True)
    return Linear(narrowed, np.pad(weights[rows], ((0, 1), (0, 0))).astype(np.float32))


def user_model_path() -> Path:
    return config.home() / "sentiment.npz"


def user_model_time() -> int | None:
    """When the user's model was saved, if they have one."""
    version = file_version(user_model_path())
    return version[0] if version else None


def current_model() -> Model:
    """The shipped parts, overlaid by those that the user trained."""
    modified = user_model_time()
    return _load(None if modified is None else user_model_path(), modified)


@lru_cache(maxsize=1)
def _load(path: Path | None, _modified: int | None) -> Model:
    own = Model.load(path) if path else Model()
    return Model(Model.load(SHIPPED).parts | own.parts, own.files, own.output)
