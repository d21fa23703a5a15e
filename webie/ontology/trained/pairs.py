"""Third stage: which properties join two names."""

from bisect import bisect, bisect_left
from itertools import permutations
from typing import NamedTuple

import numpy as np

from webie.ml import Floats, Rows, Settings, hash_row, level
from webie.ontology.language import words
from webie.ontology.trained.sample import Sample, Stretch
from webie.ontology.trained.spans import TypedName, Types, describe, overlap

SETTINGS = Settings(epochs=3, rate=0.04, batch=32, least_count=3)

_LEAST_CHANCE = 0.002
_DISTANCES = (0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8, 8, 9)


class Pair(NamedTuple):
    """Two names that a property may join."""

    subject: TypedName
    object: TypedName


def propose(names: list[TypedName], types: Types) -> list[Pair]:
    """One pair for each two names that some property could join; where a name recurs, the nearest."""
    links = set(types.values())
    nearest: dict[tuple[str, str], tuple[float, Pair]] = {}
    for one, other in permutations(names, 2):
        if one.name == other.name or overlap(one.stretch, other.stretch):
            continue
        if (chance := max(one.chances[a] * other.chances[b] for a, b in links)) > _LEAST_CHANCE:
            cost = (10 + abs(one.stretch[0] - other.stretch[0])) / chance
            if cost < nearest.get((one.name, other.name), (np.inf,))[0]:
                nearest[one.name, other.name] = cost, Pair(one, other)
    return [pair for _, pair in nearest.values()]


class _Context(NamedTuple):
    """The words around a name: next to it, and to the left and right of the list that it is in."""

    before: str
    after: str
    left: str
    right: str
    right_two: str
    rank: str  # among the names of its type
    features: list[str]


class _MaskedSentence:
    """The sentence as words, with each likely name as one symbol, so that a list of names is no obstacle."""

    def __init__(self, sample: Sample, names: list[TypedName]) -> None:
        self.sample = sample
        self.names: list[TypedName] = []
        for found in sorted(names, key=lambda each: -each.chance):
            is_name = found.chance > 0.2 or found.stretch in sample.kinds
            if is_name and not any(overlap(found.stretch, other.stretch) for other in self.names):
                self.names.append(found)
        self.symbols = [(*sample.span(found.stretch), f"#{found.type}") for found in self.names]
        for mention in sample.sentence.mentions:
            if mention.kind != "term" and not any(s < mention.end and mention.start < e for s, e, _ in self.symbols):
                self.symbols.append((mention.start, mention.end, f"#{mention.kind}"))
        covered = {at for start, end, _ in self.symbols for at in range(start, end)}
        folded = sample.sentence.folded
        for _, start, end, _ in sample.sentence.tokens:
            if free := [at for at in range(start, end) if at not in covered]:
                self.symbols.append((free[0], free[-1] + 1, folded[free[0] : free[-1] + 1]))
        self.symbols = sorted(symbol for symbol in self.symbols if symbol[2] not in '《》"')
        self._starts = [start for start, _, _ in self.symbols]
        self._ends = [end for _, end, _ in self.symbols]
        self._words = [word for _, _, word in self.symbols]

    def words(self, start: int, end: int) -> list[str]:
        return self._words[bisect_left(self._starts, start) : bisect(self._ends, end)]

    def context(self, found: TypedName) -> _Context:
        sample, (start, end) = self.sample, self.sample.span(found.stretch)
        before, after = self.words(0, start)[::-1], self.words(end, len(sample.sentence.text))
        (l1, l2, l3), (r1, r2, r3) = ([*side, "$", "$", "$"][:3] for side in (before, after))
        left, right = _past_list(before), _past_list(after)
        (k1, k2), (q1, q2, q3) = [*left, "$", "$"][:2], [*right, "$", "$", "$"][:3]
        earlier = sum(other.type == found.type and other.stretch < found.stretch for other in self.names)
        alike = sum(other.type == found.type and other.name != found.name for other in self.names)
        first, last = found.stretch
        rank = f"p{found.type} {min(earlier, 3)} {min(alike, 3)}"
        keys = (f"a{l1}", f"d{r1}", f"g{k1}", f"i{q1}", f"j{q1} {q2}", rank)
        features = [
            *keys,
            f"b{l2} {l1}",
            f"c{l3} {l2} {l1}",
            f"e{r1} {r2}",
            f"f{r1} {r2} {r3}",
            f"h{k2} {k1}",
            f"J{q1} {q2} {q3}",
            f"n{k1} {q1}",
            f"A{' '.join(sample.units[max(0, first - 2) : first])}",
            f"B{' '.join(sample.units[last + 1 : last + 3])}",
            *(f"U{letter}" for word in left[:2] if not word.isascii() for letter in word),
            *(f"V{letter}" for word in right[:3] if not word.isascii() for letter in word),
            *(f"W{letter}" for letter in sample.units[first + 1 : last + 1][:3]),
            *(f"u{word}" for word in _in_clause(left[:6])),
            *(f"v{word}" for word in _in_clause(right[:7])),
        ]
        return _Context(*keys, features)


def _past_list(side: list[str]) -> list[str]:
    joints = words("grammar.conjunctions")
    for at, word in enumerate(side):
        is_joint = word in joints or word == "等" or (word == "," and side[at + 1 : at + 2] and side[at + 1][0] == "#")
        if not (is_joint or word[0] == "#" or side[at - 1 : at + 2 : 2] == ["、", "、"]):
            return side[at:]
    return []


def _in_clause(side: list[str]) -> list[str]:
    return side[: side.index(",", 1)] if "," in side[1:] else side


def features(sample: Sample, names: list[TypedName], pairs: list[Pair]) -> Rows:
    if not pairs:
        return Rows.of([])
    masked = _MaskedSentence(sample, names)
    contexts = {found.stretch: masked.context(found) for found in names}
    own = {}
    for found in names:
        twins = [other for other in names if other.name == found.name and other is not found]
        repeats = [feature for other in twins for feature in contexts[other.stretch].features]
        own[found.stretch] = [
            *describe(sample, found.stretch),
            *dict.fromkeys(contexts[found.stretch].features + repeats),
            f"C{level(found.chance)}",
            *(f"T{output} {level(chance)}" for output, chance in enumerate(found.chances) if output and chance > 0.01),
        ]
    topics = [word for word in dict.fromkeys(symbol[2] for symbol in masked.symbols) if len(word) > 1][:30]
    of_sentence = hash_row(topics, "w") if topics else []
    as_subject = {stretch: hash_row(["", *row], "<") + of_sentence for stretch, row in own.items()}
    as_object = {stretch: hash_row(["", *row], ">") for stretch, row in own.items()}
    return Rows.joined(
        as_subject[one.stretch] + as_object[other.stretch] + hash_row(_joint(masked, one, other, contexts))
        for one, other in pairs
    )


def _joint(
    masked: _MaskedSentence, subject: TypedName, value: TypedName, contexts: dict[Stretch, _Context]
) -> list[str]:
    sample = masked.sample
    first, last = sorted((subject, value))
    start, end = sample.span(first.stretch)[1], sample.span(last.stretch)[0]
    between = masked.words(start, end)
    way = "+" if first is subject else "-"
    kinds = f"{way}{subject.type} {value.type}"
    like_subject, like_object = between.count(f"#{subject.type}"), between.count(f"#{value.type}")
    clauses = min(between.count(","), 4)
    skeleton = [word for word in _past_list(_past_list(between)[::-1])[::-1] if word[0] != "#" and word != "、"]
    ours, theirs = contexts[subject.stretch], contexts[value.stretch]
    said = {(c.subject, c.object, c.property.name): c.confidence for c in sample.patterns}
    folded = sample.sentence.folded
    clause = masked.words(*sample.sentence.clause_span(sample.span(value.stretch)[0]))
    return [
        f"/{kinds} {min(folded.count(subject.name), 3)} {min(folded.count(value.name), 3)}",
        *(f"|{clauses > 0}{word}" for word in dict.fromkeys(clause[:20]) if word[0] != "#"),
        f"1{kinds}",
        f"2{kinds} {_DISTANCES[min(len(between), len(_DISTANCES) - 1)]}",
        f"3{kinds} {min(like_subject, 2)} {min(like_object, 2)}",
        f"4{way}{clauses} {min(like_subject, 2)} {subject.stretch[0] < 2}",
        f"5{way}{' '.join(between[:7])}",
        f"6{way}{' '.join(skeleton[:5])}",
        f"7{way}{' '.join(skeleton[-2:])} {clauses > 0}",
        f"8{way}{' '.join(skeleton[:2])} {clauses > 0}",
        f"9{way}{ours.left} {theirs.right}",
        f"0{way}{ours.right} {theirs.left}",
        f"!{way}{ours.right} {theirs.right}",
        f"@{way}{ours.rank}",
        *(f"%{way}{clauses > 0}{like_subject > 0}{word}" for word in (theirs.left, theirs.right, theirs.right_two)),
        *(f"^{way}{clauses > 0}{like_subject > 0}{word}" for word in (ours.before, ours.after, ours.left, ours.right)),
        *(f"&{way}{word}" for word in dict.fromkeys(between if len(between) < 16 else between[:8] + between[-8:])),
        *(f"*{word}" for word in dict.fromkeys(skeleton if len(skeleton) < 7 else ())),
        *(f"~{name}" for name in sample.gazetteer.links(subject.name, value.name, sample.own)),
        *(
            f"?{name} {confidence > 0.6}"
            for (one, other, name), confidence in said.items()
            if (folded[slice(*one)], folded[slice(*other)]) == (subject.name, value.name)
        ),
    ]


def truth(sample: Sample, pairs: list[Pair], types: Types) -> Floats:
    marks = [[(one.name, predicate, other.name) in sample.own for predicate in types] for one, other in pairs]
    return np.array(marks, np.float32).reshape(len(pairs), len(types))
