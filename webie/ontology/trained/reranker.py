"""Last stage, reranking: score each triple against those that compete with it or support it."""

from typing import NamedTuple

import numpy as np

from webie.ml import Floats, Rows, Settings, level
from webie.ontology.trained.pairs import Pair
from webie.ontology.trained.sample import Sample
from webie.ontology.trained.spans import TypedName, Types, overlap

SETTINGS = Settings(epochs=4, rate=0.04, batch=16, least_count=5)

_LEAST_CHANCE = 0.015
_MOST_CLAIMS = 80


class ScoredTriple(NamedTuple):
    """A triple, and the chance that it is right."""

    subject: TypedName
    predicate: str
    object: TypedName
    chance: float

    @property
    def fact(self) -> tuple[str, str, str]:
        return self.subject.name, self.predicate, self.object.name


def propose(pairs: list[Pair], chances: Floats, types: Types) -> list[ScoredTriple]:
    """Likeliest first."""
    predicates = list(types)
    claims = [
        ScoredTriple(pairs[row].subject, predicates[column], pairs[row].object, float(chances[row, column]))
        for row, column in np.argwhere(chances > _LEAST_CHANCE).tolist()
    ]
    return sorted(claims, key=lambda claim: -claim.chance)[:_MOST_CLAIMS]


def features(sample: Sample, claims: list[ScoredTriple], types: Types) -> Rows:
    return Rows.of(_row(sample, claim, claims, types) for claim in claims)


def _bond(one: TypedName, other: TypedName) -> str:
    return "=" if one.name == other.name else "~" if overlap(one.stretch, other.stretch) else "."


def _row(sample: Sample, claim: ScoredTriple, claims: list[ScoredTriple], types: Types) -> list[str]:
    subject, predicate, value, chance = claim
    others: dict[str, float] = {}  # the likeliest claim that stands in each relation to this one
    for other in claims:
        if other is claim:
            continue
        bond = _bond(subject, other.subject) + _bond(value, other.object)
        if bond == "==":
            others.setdefault(f"also {other.predicate}", other.chance)
        elif (other.subject.name, other.object.name) == (value.name, subject.name):
            others.setdefault(f"back {other.predicate}", other.chance)
        elif other.object.name == subject.name or other.subject.name == value.name:
            others.setdefault(f"chain {other.object.name == subject.name} {other.predicate}", other.chance)
        elif bond == "=." and other.predicate != predicate:
            others.setdefault(f"with {other.predicate}", other.chance)
        if bond == "=." and other.predicate == predicate and _are_neighbours(value, other.object):
            others.setdefault("neighbour", other.chance)
        others.setdefault(f"{bond}{other.predicate == predicate}", other.chance)
    own = level(chance)
    shared = [
        *(f"p{step}" for step in range(own + 1)),
        f"s{level(subject.chance)}",
        f"o{level(value.chance)}",
        f"S{level(subject.chances[types[predicate][0]])}",
        f"O{level(value.chances[types[predicate][1]])}",
        f"r{min(claims.index(claim), 6)}",
        f"m{predicate in sample.gazetteer.links(subject.name, value.name, sample.own)}",
        *(f"{bond} {level(theirs) // 2}" for bond, theirs in others.items()),
        *(f"{bond}>{level(theirs / (theirs + chance))}" for bond, theirs in others.items() if bond[0] in "=~."),
    ]
    return shared + [f"{predicate} {feature}" for feature in shared]


def _are_neighbours(one: TypedName, other: TypedName) -> bool:
    return max(one.stretch[0] - other.stretch[1], other.stretch[0] - one.stretch[1]) < 3


def truth(sample: Sample, claims: list[ScoredTriple]) -> Floats:
    return np.array([claim.fact in sample.own for claim in claims], np.float32).reshape(-1, 1)
