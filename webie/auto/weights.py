"""The named weights and thresholds of weights.toml."""

from typing import TYPE_CHECKING, Generic, TypeVar

from webie.text.wordlists import load_words

Number = TypeVar("Number", int, float)


class Table(Generic[Number]):
    """Numbers by name, as attributes."""

    def __init__(self, module: str, kind: str) -> None:
        self.__dict__.update(load_words("webie.auto", "weights.toml")[module].get(kind, {}))

    def score(self, **features: float) -> float:
        """The sum of each feature's value times its weight."""
        weights: dict[str, float] = self.__dict__
        total = 0.0
        for name, value in features.items():
            if value:
                total += weights[name] * value
        return total

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Number: ...


def tables(module: str) -> tuple[Table[float], Table[int]]:
    """A module's weights and limits, which it calls W and L."""
    return Table(module, "weights"), Table(module, "limits")
