"""A domain made ready for reading: its attributes by every name that a page may give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from webie.notice.language import expanded, pattern
from webie.ontology.domain import Attribute, Domain
from webie.ontology.lexicon import load_lexicon
from webie.ontology.model import Concept, Ontology, Property
from webie.templates.patterns import Pattern
from webie.text.normalize import fold

LONGEST_LABEL = 40
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_EITHER = re.compile(r"(\w\w)/(\w\w)")  # 中标/成交金额
_MARKS = re.compile(r"[^\w/、,()\[\]]+")


@dataclass(frozen=True, slots=True)
class Rule:
    """One of an attribute's regular expressions."""

    pattern: Pattern
    weak: bool


@dataclass(eq=False, slots=True)
class Slot:
    """A field of the record: an attribute, or a sub-attribute as 采购人.电话."""

    name: str
    type: str
    roles: frozenset[str]
    segmented: bool
    inherited: bool
    keys: dict[str, bool]  # its names, and whether each is weak
    rules: dict[str, list[Rule]]
    parts: dict[str, "Slot"] = field(default_factory=dict)  # by their names; the slot itself for role="own"
    owner: "Slot | None" = None

    @property
    def adds_up(self) -> bool:
        """Whether its value is the total of the lots, as a budget is and a winner's price is not."""
        return self.type == "money" and "winners" not in self.roles


Meaning = tuple[Slot, bool]  # and whether the name is a weak one


class Vocabulary:
    """A domain's attributes, looked up by name."""

    def __init__(self, name: str, terms: list[str], properties: list[Property], domain: Domain | None = None) -> None:
        self.name, self.terms = name, terms
        self.inherits = domain.inherits if domain else []
        self._lexicons = domain.lexicons if domain else []
        self.attributes = [_slot(each, None) for each in properties]
        self.slots = list(dict.fromkeys(each for slot in self.attributes for each in (slot, *slot.parts.values())))
        self._by_key: dict[str, Meaning] = {}
        for slot in self.attributes:
            for key, weak in slot.keys.items():
                self._by_key.setdefault(key, (slot, weak))
        for slot in self.attributes:
            for key, weak in slot.keys.items():
                for part_key, part in slot.parts.items():
                    self._by_key.setdefault(key + part_key, (part, weak))
        self.keys = {*self._by_key, *(key for slot in self.attributes for key in slot.parts)}
        self.meanings = lru_cache(maxsize=20_000)(self._meanings)

    @cached_property
    def lexicon(self) -> dict[str, str]:
        words = dict.fromkeys(self.terms, "nz")
        for path in self._lexicons:
            words |= load_lexicon(path)
        return words

    def _meanings(self, label: str) -> tuple[Meaning, ...]:
        """What a label names: one attribute, several (开标时间及地点) or none."""
        whole, parts = spellings(label)
        for key in whole:
            if key in self._by_key:
                return (self._by_key[key],)
        joined = tuple(dict.fromkeys(self._by_key[key] for key in parts if key in self._by_key))
        return joined or tuple((self._by_key[key][0], True) for key in endings(label) if key in self._by_key)[:1]


def key_of(label: str) -> str:
    return _MARKS.sub("", fold(label))


@lru_cache(maxsize=50_000)
def spellings(label: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys to look a label up by, most exact first; and those of the names that it joins."""
    exact = key_of(pattern(r"^\W*?{numbering}").sub("", label).replace("【", "").replace("】", ""))
    plain = _BRACKETED.sub("", exact).strip("()[],、/") or exact.strip("()[]")
    keys = [exact]
    for key in (plain, _EITHER.sub(r"\1", plain), _EITHER.sub(r"\2", plain)):
        bare = pattern("^{label_start}").sub("", key)
        keys += key, bare, pattern("{label_end}$").sub("", key), pattern("{label_end}$").sub("", bare)
    return tuple(filter(None, dict.fromkeys(keys))), tuple(_joined_names(keys[6]))


def endings(label: str) -> list[str]:
    """The names that a longer one may end in, longest first: 项目开标时间."""
    key = min(spellings(label)[0][:2], key=len, default="")
    if len(key) > 14 or pattern("{label_other}").search(key):
        return []
    return [key[start:] for start in range(1, len(key) - 3)]


def _joined_names(key: str) -> Iterator[str]:
    first, *others = pattern("{label_joint}").split(key)
    is_sentence = "," in key and len(key) > 16
    if others and first and not is_sentence:
        yield first
        yield first + others[-1][-2:]  # 投标截止及开标时间
        for other in others:
            yield first[:-2] + other if len(other) <= 3 else other  # 开标时间及地点


def _slot(source: Property, owner: Slot | None) -> Slot:
    written = source if isinstance(source, Attribute) else Attribute(source.name)
    rules: dict[str, list[Rule]] = {}
    for tag in written.rules:
        rules.setdefault(tag.name, []).append(Rule(Pattern(expanded(tag.text), tag, tag.text), tag.flag("weak")))
    slot = Slot(
        f"{owner.name}.{source.name}" if owner else source.name,
        source.value_type or "text",
        written.roles | (owner.roles & {"repeats"} if owner else frozenset()),
        source.segmented,
        owner.inherited if owner else written.inherited,
        {key_of(term): False for term in source.terms} | {key_of(term): True for term in written.weak_synonyms},
        rules,
        owner=owner,
    )
    for part in (_slot(each, slot) for each in source.parts):
        slot.parts |= dict.fromkeys(part.keys, slot if "own" in part.roles else part)
    return slot


def vocabularies_of(ontology: Ontology) -> list[Vocabulary]:
    """One for each domain of a domain file. An OWL ontology is one domain, with its properties as attributes."""
    domains = [concept for concept in ontology.concepts if isinstance(concept, Domain)]
    if not domains:
        terms = [term for concept in ontology.concepts for term in concept.terms]
        return [Vocabulary(ontology.name, terms, ontology.properties)]
    return [_of_domain(ontology, domain) for domain in domains]


def _of_domain(ontology: Ontology, domain: Domain) -> Vocabulary:
    concepts: list[Concept] = [concept for concept in ontology.concepts if domain in concept.parents]
    members = {domain, *concepts}
    properties = [each for each in ontology.properties if members.intersection(each.domain)]
    terms = [*domain.synonyms, *(term for concept in concepts for term in concept.terms)]
    return Vocabulary(domain.name, terms, properties, domain)
