"""Second stage: which stretches are names, and which ends of which properties they could fill."""

from typing import NamedTuple

import numpy as np

from webie.ml import Floats, Rows, Settings, level
from webie.ontology.language import words
from webie.ontology.trained.sample import Sample, Stretch, shape
from webie.text.words import is_known_word

SETTINGS = Settings(epochs=3, rate=0.08, batch=32)

_MOST_NAMES = 14
_LEAST_CHANCE = 0.03

Types = dict[str, tuple[int, int]]  # by property, the output for its subjects and for its objects; 0 is any name


class TypedName(NamedTuple):
    """A stretch that may be a name, with its likeliest type."""

    stretch: Stretch
    name: str
    chance: float
    type: int
    chances: list[float]


def features(sample: Sample, stretches: list[Stretch], edges: Floats) -> Rows:
    starts, ends, inside = edges.T.tolist()
    scores = {s: (starts[s[0]] * ends[s[1]] * min(inside[s[0] : s[1] + 1])) ** 0.4 for s in stretches}
    topics = list(dict.fromkeys(f"t{token.text}" for token in sample.sentence.tokens if _is_topic(token.text)))[:30]
    rows = []
    for stretch, score in scores.items():
        first, last = stretch
        rival = max((s for other, s in scores.items() if other != stretch and overlap(other, stretch)), default=0)
        start, end = level(starts[first]), level(ends[last])
        row = [
            f"a{level(score)}",
            f"b{start}",
            f"c{end}",
            f"d{level(min(inside[first : last + 1]))}",
            f"e{level(score) // 2} {level(rival) // 2} {score > rival}",
            f"f{level(max(starts[first + 1 : last + 1], default=0))}",
            f"g{level(max(ends[first:last], default=0))}",
            f"h{level(inside[first - 1]) if first else ''}",
            f"i{level(inside[last + 1]) if last + 1 < len(inside) else ''}",
            *describe(sample, stretch),
            *_surroundings(sample, stretch),
        ]
        rows.append(row + topics if sample.kinds.get(stretch) == "title" or not first else row)
    return Rows.of(rows)


def _is_topic(word: str) -> bool:
    return len(word) > 1 and word.isalpha() and not word[0].isupper()


def overlap(one: Stretch, other: Stretch) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def describe(sample: Sample, stretch: Stretch) -> list[str]:
    """What the name itself looks like."""
    first, last = stretch
    start, end = sample.span(stretch)
    name, units, kind = sample.name(stretch), sample.units[first : last + 1], sample.kinds.get(stretch, "")
    size = min(len(units), 12)
    entities = sample.sentence.entities_at((start, end))
    return [
        f"={name}",
        f"k{kind}",
        f"l{size} {units[0] in words('people.surnames')} {is_known_word(name)}",
        f"[{units[0]}",
        f"]{units[-1]}",
        f"}}{''.join(units[-2:])}",
        f"m{sample.reliability(name)}",
        *(f"r{role}" for role in sample.gazetteer.roles(name, sample.own)),
        *(f"o{concept.name}" for entity in entities for concept in getattr(entity, "concepts", [entity])),
    ]


def _surroundings(sample: Sample, stretch: Stretch) -> list[str]:
    first, last = stretch
    sentence, (start, end) = sample.sentence, sample.span(stretch)
    units, kind, name = sample.units[first : last + 1], sample.kinds.get(stretch, ""), sample.name(stretch)
    l3, l2, l1 = ["^", "^", "^", *sample.units[max(0, first - 3) : first]][-3:]
    r1, r2, r3 = [*sample.units[last + 1 : last + 4], "$", "$", "$"][:3]
    before, inside, after = (
        sentence.between(start - 30, start),
        sentence.between(start, end),
        sentence.between(end, end + 30),
    )
    cut = f"{bool(inside) and inside[0].start == start} {bool(inside) and inside[-1].end == end}"
    form = shape(sentence.text[start:end])[:14]
    balance = (name.count("(") - name.count(")"), name.count("《") - name.count("》"), name.count('"') % 2)
    return [
        f"A{l1}",
        f"B{l2} {l1}",
        f"C{l3} {l2} {l1}",
        f"D{r1}",
        f"E{r1} {r2}",
        f"F{r1} {r2} {r3}",
        f"G{l1} {r1}",
        f"H{l1} {r1} {r2}",
        f"I{l2} {l1} {r1}",
        f"J{kind} {l1}",
        f"K{kind} {r1}",
        f"L{form}",
        f"M{form} {l1} {r1}",
        f"N{cut} {' '.join(f'{token.tag}{min(len(token.text), 4)}' for token in inside[:4])}",
        f"O{cut} {kind}",
        f"P{balance}",
        f"Q{min(len(units), 6)} {min(sentence.folded.count(name), 3)} {first == 0}",
        f"R{min(len(units), 5)} {units[0]}",
        f"S{min(len(units), 5)} {units[-1]}",
        f"T{shape(sentence.text[max(0, start - 4) : start])} {sample.shapes[first]}",
        f"U{sample.shapes[last]} {shape(sentence.text[end : end + 4])}",
        f"V{units[-1]} {r1}",
        f"W{l1} {units[0]}",
        *(f"X{unit}" for unit in dict.fromkeys(units[1:-1][:8])),
        *(f"Y{token.text}" for token in before[-4:]),
        *(f"Z{token.text}" for token in after[:5]),
        *(f"y{token.tag} {kind}" for token in before[-1:]),
        *(f"z{token.tag} {kind}" for token in after[:1]),
        *(f"p{c.property.name}" for c in sample.patterns if c.object == (start, end)),
        *(f"q{c.property.name}" for c in sample.patterns if c.subject == (start, end)),
        "",
    ]


def truth(sample: Sample, stretches: list[Stretch], types: Types) -> Floats:
    marks = np.zeros((len(stretches), 1 + max(map(max, types.values()))), np.float32)
    true = sample.true_stretches()
    for row, stretch in enumerate(stretches):
        for subject, predicate, value in sample.own if stretch in true else ():
            for name, output in zip((subject, value), types[predicate], strict=True):
                if name == true[stretch]:
                    marks[row, [0, output]] = 1
    return marks


def select(sample: Sample, stretches: list[Stretch], chances: Floats) -> list[TypedName]:
    """The likeliest names, in text order."""
    found = [
        TypedName(stretch, sample.name(stretch), row[0], 1 + row[1:].index(max(row[1:])), row)
        for stretch, row in zip(stretches, chances.tolist(), strict=True)
        if row[0] > _LEAST_CHANCE or sample.kinds.get(stretch) in ("title", "term")
    ]
    return sorted(sorted(found, key=lambda each: -each.chance)[:_MOST_NAMES])
