"""First stage: the chance that a name starts at, ends at or covers each unit."""

from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np

from webie.ml import Floats, Rows, Settings
from webie.ontology.language import words
from webie.ontology.trained.few_shot_filters import looks_like_name
from webie.ontology.trained.sample import Sample, Stretch

SETTINGS = Settings(epochs=2, rate=0.06, batch=256, least_count=2)

_LONGEST = 32
_MOST_STRETCHES = 30
_PAD = 4
_COLUMNS = "-usgwnmf"  # nothing, unit, shape, tag, word, name, known name, family name
# Each feature joins up to three columns, read at offsets from the unit.
_TEMPLATES = """-0 u-3 u-2 u-1 u0 u1 u2 u3 u-3,u-2 u-2,u-1 u-1,u0 u0,u1 u1,u2 u2,u3 u-1,u1 u-3,u-2,u-1 u1,u2,u3
s-1,s0,s1 s-2,s-1,s0 s0,s1,s2 u-1,s0 s0,u1 g0 g-1,g0 g0,g1 g-2,g-1 g1,g2 u-1,g0 g0,u1 w-2 w-1 w0 w1 w2 w-3 w3
n0 n-1,n0,n1 u-1,n0 n0,u1 n0,u1,u2 u-2,u-1,n0 m0 m0,n0 m-1,m0,m1 f0,g0 f-1,g0,g1 f-2,g0,g1 f0,u-1""".split()
_PARTS = [[*template.split(","), "-0", "-0"][:3] for template in _TEMPLATES]
_PART_COLUMNS = np.array([[_COLUMNS.index(part[0]) for part in parts] for parts in _PARTS])
_PART_OFFSETS = np.array([[int(part[1:]) + _PAD for part in parts] for parts in _PARTS])
_SALTS = np.array([[crc32(f"{template} {i}".encode()) | 1 for i in range(3)] for template in _TEMPLATES], np.uint32)


@lru_cache(maxsize=200_000)
def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace")) * 2654435761 >> 7 & 0xFFFFFFFF


def _marked(size: int, stretches: Iterable[tuple[Stretch, str]]) -> list[str]:
    """Each unit's label, with whether the unit begins, ends or is all of its stretch."""
    marks = [""] * size
    for (first, last), label in stretches:
        marks[first : last + 1] = (
            [f"S{label}"] if first == last else [f"B{label}", *[f"I{label}"] * (last - first - 1), f"E{label}"]
        )
    return marks


def features(sample: Sample) -> Rows:
    size = len(sample.units)
    tokens = [(stretch, token) for token in sample.sentence.tokens if (stretch := sample.stretch(token[1:3]))]
    surnames = words("people.surnames")
    columns = [
        sample.units,
        sample.shapes,
        _marked(size, ((stretch, token.tag) for stretch, token in tokens)),
        _marked(size, ((stretch, token.text) for stretch, token in tokens)),
        _marked(size, sample.kinds.items()),
        _marked(size, sample.known_names.items()),
        ["f" if unit in surnames else "" for unit in sample.units],
    ]
    table = np.ones((len(_COLUMNS), size + 2 * _PAD), np.uint32)
    table[1:, _PAD : _PAD + size] = [list(map(_hash, column)) for column in columns]
    parts = table[_PART_COLUMNS, _PART_OFFSETS + np.arange(size)[:, None, None]] * _SALTS
    hashes = parts[..., 0] + parts[..., 1] + parts[..., 2]
    return Rows(hashes.ravel(), np.arange(size + 1) * len(_TEMPLATES))


def truth(sample: Sample) -> Floats:
    marks = np.zeros((len(sample.units), 3), np.float32)
    for first, last in sample.true_stretches():
        marks[first, 0] = marks[last, 1] = marks[first : last + 1, 2] = 1
    return marks


def propose(sample: Sample, edges: Floats) -> list[Stretch]:
    """The likeliest stretches, and those that the rules and the gazetteer found."""
    starts, ends, inside = edges.T.tolist()
    scored = []
    for first in np.flatnonzero(edges[:, 0] > 0.008).tolist():
        weakest = 1.0
        for last in range(first, min(first + _LONGEST, len(ends))):
            weakest = min(weakest, inside[last])
            if weakest < 0.004:
                break
            if (score := starts[first] * ends[last] * weakest**0.5) > 0.0004:
                scored.append((score, first, last))
    if sample.is_few_shot:
        scored = [each for each in scored if looks_like_name(sample.sentence, sample.span(each[1:]))]
    likeliest = [(first, last) for _, first, last in sorted(scored, reverse=True)[:_MOST_STRETCHES]]
    named = [stretch for stretch, kind in sample.kinds.items() if kind != "number"]
    return sorted(
        {*likeliest, *named, *(stretch for stretch, reliability in sample.known_names.items() if reliability != "a")}
    )
