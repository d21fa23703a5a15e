"""The records that annotation gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

NO_FEATURES: Mapping[str, str] = MappingProxyType({})


class Annotation(NamedTuple):
    """`text` is `document[begin:end]`; sentences count from 1."""

    type: str
    text: str
    begin: int
    end: int
    sentence: int
    kind: str = ""
    major_type: str = ""
    minor_type: str = ""
    features: Mapping[str, str] = NO_FEATURES

    def feature(self, name: str) -> str:
        """A value by the name that rules and the XML use; "" if there is none."""
        field = _FIELDS.get(name)
        return getattr(self, field) if field else self.features.get(name, str(len(self.text)) * (name == "length"))


_FIELDS = {"string": "text", "kind": "kind", "majorType": "major_type", "minorType": "minor_type"}


@dataclass(frozen=True, slots=True)
class AnnotatedText:
    """A text with its sentences and annotations."""

    text: str
    sentences: list[tuple[int, int]]
    annotations: list[Annotation]  # in text order; of those that begin together, the longest first
