"""A sentence as the models see it: a row of units, each a Chinese character, a word or a mark."""

import re
from functools import lru_cache

from webie.ontology.mentions import Sentence, Span
from webie.ontology.model import Ontology
from webie.ontology.patterns import match_patterns
from webie.ontology.trained.few_shot_filters import FEW_SENTENCES
from webie.ontology.trained.gazetteer import Fact, Gazetteer

_UNIT = re.compile(r"\d+|[^\W\d_\u2e80-\u9fff]+|\S")
_SHAPE_RUN = re.compile(r"(.)\1+")

Stretch = tuple[int, int]  # first and last unit


class Sample:
    """A sentence's input to the models. `own` is the sentence's true facts in training, and None in use."""

    def __init__(
        self, sentence: Sentence, ontology: Ontology, gazetteer: Gazetteer, own: set[Fact] | None = None
    ) -> None:
        self.sentence = sentence
        self.gazetteer = gazetteer
        self.own = own or set()
        self.is_example = own is not None
        self.is_few_shot = gazetteer.size < FEW_SENTENCES
        self.patterns = match_patterns(sentence, ontology)
        self.spans = [unit.span() for unit in _UNIT.finditer(sentence.text)]
        self.units = [sentence.folded[start:end] for start, end in self.spans]
        self.shapes = [shape(sentence.text[start:end]) for start, end in self.spans]
        self.firsts = {start: number for number, (start, _) in enumerate(self.spans)}
        self.lasts = {end: number for number, (_, end) in enumerate(self.spans)}
        self.kinds = {stretch: m.kind for m in sentence.mentions if (stretch := self.stretch(m.span))}
        for candidate in self.patterns:
            if stretch := self.stretch(candidate.object):
                self.kinds.setdefault(stretch, "phrase")
        self.known_names = {
            stretch: reliability
            for start, end, name in gazetteer.index.find(sentence.text)
            if (stretch := self.stretch((start, end))) and (reliability := self.reliability(name))
        }

    def reliability(self, name: str) -> str:
        return self.gazetteer.reliability(name, self.own if self.is_example else None)

    def stretch(self, span: Span) -> Stretch | None:
        first, last = self.firsts.get(span[0]), self.lasts.get(span[1])
        return None if first is None or last is None else (first, last)

    def span(self, stretch: Stretch) -> Span:
        return self.spans[stretch[0]][0], self.spans[stretch[1]][1]

    def name(self, stretch: Stretch) -> str:
        return self.sentence.folded[self.spans[stretch[0]][0] : self.spans[stretch[1]][1]]

    def true_stretches(self) -> dict[Stretch, str]:
        """Where the names of the true facts stand, leaving out repeats that lie inside a longer name."""
        found = {
            stretch: name
            for name in sorted({name for subject, _, value in self.own for name in (subject, value)})
            for match in re.finditer(re.escape(name), self.sentence.folded)
            if (stretch := self.stretch(match.span()))
        }
        free = {
            s: name for s, name in found.items() if not any(o != s and o[0] <= s[0] and s[1] <= o[1] for o in found)
        }
        return free | {stretch: name for stretch, name in found.items() if name not in free.values()}


@lru_cache(maxsize=100_000)
def shape(text: str) -> str:
    """Xx for Paris, 0000 for 1984, 汉 for any Chinese."""
    if text.isdigit():
        return "0" * min(len(text), 5)
    letters = (
        "X" if c.isupper() else "x" if c.islower() else "0" if c.isdigit() else "汉" if c.isalpha() else c for c in text
    )
    return _SHAPE_RUN.sub(r"\1", "".join(letters))
