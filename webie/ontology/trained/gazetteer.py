"""A gazetteer of the names and facts in the training examples."""

from collections import Counter
from collections.abc import Iterable

from webie.text.words import TermIndex

Fact = tuple[str, str, str]  # folded subject, property's name, folded object


class Gazetteer:
    """Each look-up leaves out `own`, the facts of the example in hand, or the models would learn to copy them."""

    def __init__(self, facts: Counter[Fact], occurrences: dict[str, int], size: int) -> None:
        self.size = size  # sentences
        self.facts = facts
        self.occurrences = occurrences  # in how many examples each name occurs, in a triple or not
        self._roles: dict[str, Counter[str]] = {}
        self._links: dict[tuple[str, str], list[str]] = {}
        for (subject, predicate, value), count in facts.items():
            self._roles.setdefault(subject, Counter())[f"{predicate}<"] += count
            self._roles.setdefault(value, Counter())[f"{predicate}>"] += count
            self._links.setdefault((subject, value), []).append(predicate)
        self.index = TermIndex({name: name for name in self._roles})

    @classmethod
    def of(cls, examples: Iterable[tuple[str, set[Fact]]]) -> "Gazetteer":
        examples = list(examples)
        made = cls(Counter(fact for _, facts in examples for fact in sorted(facts)), {}, len(examples))
        made.occurrences = Counter(n for text, _ in examples for n in {found[2] for found in made.index.find(text)})
        return made

    def roles(self, name: str, own: set[Fact]) -> Counter[str]:
        roles = self._roles.get(name)
        if roles is None:
            return _NONE
        mine = [f"{fact[1]}<" for fact in own if fact[0] == name] + [f"{fact[1]}>" for fact in own if fact[2] == name]
        return roles - Counter(mine) if mine else roles

    def reliability(self, name: str, own: set[Fact] | None) -> str:
        """How often the name is in a triple where it occurs: "" for never, then "a" (seldom) to "c"."""
        uses = self.roles(name, own or set()).total()
        if not uses:
            return ""
        share = uses / max(1, self.occurrences.get(name, 0) - (own is not None))
        return "a" if share < 0.15 else "b" if share < 0.6 else "c"

    def links(self, subject: str, value: str, own: set[Fact]) -> list[str]:
        facts = ((subject, predicate, value) for predicate in self._links.get((subject, value), ()))
        return [fact[1] for fact in facts if self.facts[fact] > (fact in own)]


_NONE: Counter[str] = Counter()
