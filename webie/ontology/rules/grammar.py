"""What a rules file is compiled to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from webie.ontology.annotation import Annotation

CONTROLS = ("appelt", "brill", "first", "once", "all")


class Demand(NamedTuple):
    """An annotation of this type that passes every test must, or must not, begin here."""

    type: str
    tests: tuple[Callable[[Annotation], bool], ...]
    negated: bool


class Step(NamedTuple):
    """One instruction of a pattern. Jumps are relative, so that a stretch of steps can be copied."""

    demands: tuple[Demand, ...] = ()  # consume an annotation that meets these
    jumps: tuple[int, ...] = (1,)  # where to go on, the preferred way first
    opens: str = ""
    closes: str = ""


class Reference(NamedTuple):
    """`:label.Type.feature`; with no type, the text that the label covers."""

    label: str
    type: str = ""
    feature: str = ""


class Action(NamedTuple):
    """The annotation that a rule makes over one of its labels."""

    label: str
    type: str
    features: dict[str, str | Reference]


class Rule(NamedTuple):
    """A pattern, and the actions for a match."""

    name: str
    priority: int
    steps: list[Step]
    actions: list[Action]


@dataclass
class Phase:
    """Rules that run together, over the same types."""

    name: str
    inputs: set[str] = field(default_factory=set)  # empty for every type
    control: str = "brill"
    rules: list[Rule] = field(default_factory=list)
