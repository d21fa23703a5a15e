"""Cue detection: where a sentence uses a property's label, a synonym or a paraphrase."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from webie.ontology.language import kind_named, phrase_pattern, related, stem, words
from webie.ontology.mentions import Mention, Sentence
from webie.ontology.model import Ontology, Property
from webie.ontology.schema import Schema, Slot, label_words
from webie.text.words import Token, tokenize

WHOLE, WORD, PARAPHRASE, SIMILAR = 1.0, 0.9, 0.85, 0.7

# From a verb or noun to its agent, with no other verb between: released in 2006 by; an opera in two acts by.
_TO_AGENT = re.compile(
    r"(?:(?:,| and|, and) (?:co-)?[a-z]+(?:ed|en))*"
    r"(?:(?!\b(?:[a-z]+ed|written|sung|made|built|is|was|with)\b)[^;]){0,60}? (?:by|through) "
)


class Cue(NamedTuple):
    """Words of a sentence that stand for a property."""

    start: int
    end: int
    property: Property
    strength: float
    is_action: bool = False  # the property is a verb, done by its subject: 收购, treats
    is_passive: bool = False  # so the value beside the cue is the subject: 被X收购, acquired by X
    needs_agent: bool = False  # the value is who does it: built by X, X built

    def slots(self, schema: Schema) -> tuple[Slot, Slot]:
        """What the sentence's subject must be, and what the value beside the cue must be."""
        ends = schema.subjects[self.property], schema.objects[self.property]
        return (ends[1], ends[0]) if self.is_passive else ends


class Cues:
    """An index of the words for each property. Make one with `ontology.derived(Cues)`."""

    def __init__(self, ontology: Ontology) -> None:
        self._stems: dict[str, dict[Property, float]] = {}
        self._similar: dict[str, list[Property]] = {}
        self._paraphrases: dict[str, list[tuple[Property, bool]]] = {}  # and whether an agent must follow
        schema = ontology.derived(Schema)
        for each in ontology.properties:
            own_classes = {above for concept in each.domain for above in schema.lineage(concept)}
            for term in each.terms:
                parts = label_words(term)
                for word in parts:
                    # In `date of birth` and `film director`, one word tells the relation and the other a type.
                    is_type = kind_named(word) in ("date", "place", "number", "country", "company", "school")
                    is_type = is_type or bool(schema.class_words.get(stem(word), set()) & own_classes)
                    if len(parts) == 1 or (len(word) > 1 and not is_type):
                        self._add(word, each, WHOLE if len(parts) == 1 else WORD)
            for phrase in sorted({phrase for term in each.terms for phrase in related("paraphrases", term)}):
                self._paraphrases.setdefault(phrase.removesuffix(" by"), []).append((each, phrase.endswith(" by")))
        self._english = phrase_pattern(self._paraphrases)
        self._actions = {each for each in ontology.properties if _is_action(each, schema)}
        chinese = sorted((word for word in self._stems if len(word) > 1 and not word.isascii()), key=len, reverse=True)
        self._chinese = re.compile("|".join(map(re.escape, chinese)) or "(?!)")
        letters = Counter(letter for each in ontology.properties for letter in set(each.name))
        for each in ontology.properties:
            if len(each.name) == 2 and not each.name.isascii():
                for letter in each.name:
                    if letters[letter] == 1:
                        self._similar.setdefault(letter, []).append(each)

    def _add(self, word: str, of: Property, strength: float) -> None:
        known = self._stems.setdefault(stem(word), {})
        known[of] = max(strength, known.get(of, 0))
        if not word.isascii() and (kind := kind_named(word)):  # 出生地 and 出生日期 are both told by 出生
            root = word[: -2 if word[-2:] in words(f"classes.{kind}") else -1]
            if len(root) > 1:
                self._stems.setdefault(root, {}).setdefault(of, WORD)
        elif len(word) > 2 and word[-1] in words("grammar.agent_endings"):
            self._stems.setdefault(word[:-1], {}).setdefault(of, WORD)

    def find(self, sentence: Sentence) -> list[Cue]:
        """In text order. Inside a name a word says nothing, except that Capitol Records is a `record label`."""
        cues = [
            Cue(hit.start, hit.end, entity, WHOLE)
            for hit in sentence.hits
            for entity in hit.entities
            if isinstance(entity, Property)
        ]
        taken = {at for cue in cues for at in range(cue.start, cue.end)}
        cues += [cue for cue in self._in_chinese(sentence.folded) if taken.isdisjoint(range(cue.start, cue.end))]
        taken.update(at for cue in cues for at in range(cue.start, cue.end))
        cues += [cue for token in sentence.tokens if token.start not in taken for cue in self._in_token(token)]
        cues += self._paraphrased(sentence)
        holders = {at: m for m in sentence.mentions if m.kind != "person" for at in range(m.start, m.end)}
        kept = [cue for cue in cues if cue.start not in holders or _may_stand_in(cue, holders[cue.start], sentence)]
        return sorted((voiced for cue in kept for voiced in self._voices(cue, sentence)), key=lambda cue: cue.start)

    def _voices(self, cue: Cue, sentence: Sentence) -> list[Cue]:
        if cue.property not in self._actions or cue.strength == PARAPHRASE:
            return [cue]
        clause = sentence.text[sentence.clause_span(cue.start)[0] : cue.start]
        if sentence.folded.startswith(" by ", cue.end) or words("grammar.agent_markers").intersection(clause):
            return [cue._replace(is_passive=True), cue._replace(strength=cue.strength * SIMILAR)]
        return [cue._replace(is_action=True)]

    def _paraphrased(self, sentence: Sentence) -> Iterator[Cue]:
        for found in self._english.finditer(sentence.folded):
            for each, needs_agent in self._paraphrases[found[0]]:
                if not needs_agent or found[0].endswith("ed") or agent_start(sentence, found.end()):
                    yield Cue(*found.span(), each, PARAPHRASE, needs_agent=needs_agent)

    def _in_chinese(self, text: str) -> Iterator[Cue]:
        """By characters, since jieba cuts 25日出生于 as 日出 and 生于."""
        for found in self._chinese.finditer(text):
            yield from (Cue(*found.span(), each, strength) for each, strength in self._stems[found[0]].items())

    def _in_token(self, token: Token) -> list[Cue]:
        word, start, end, tag = token
        if word.isascii():
            return [Cue(start, end, *found) for found in self._stems.get(stem(word.lower()), {}).items()]
        is_verb = len(word) == 2 and tag[0] == "v" and word not in words("grammar.copulas")
        alike = dict.fromkeys(each for letter in word for each in self._similar.get(letter, ())) if is_verb else {}
        return [Cue(start, end, each, SIMILAR) for each in alike]


def agent_start(sentence: Sentence, position: int) -> int:
    """Where the agent of the English word that ends at `position` begins, or 0."""
    found = _TO_AGENT.match(sentence.text, position)
    return found.end() if found else 0


def _is_action(of: Property, schema: Schema) -> bool:
    if schema.objects[of].kinds == {"person"} != schema.subjects[of].kinds:  # 导演: the range says who acts
        return False
    if of.name.isascii():
        return any(term.isalpha() and term.islower() and term.endswith(("ed", "s")) for term in of.terms[:1])
    return all(token.tag in ("v", "vn", "p") for token in tokenize(of.name))


def _may_stand_in(cue: Cue, mention: Mention, sentence: Sentence) -> bool:
    if mention.kind == "term":  # `composer` may be both a class and a property
        return mention.span == (cue.start, cue.end) or cue.start == mention.start
    is_last_word = cue.end == mention.end and cue.start > mention.start and sentence.text[cue.start - 1] == " "
    is_event = bool(cue.property.range) and sentence.folded[cue.end - 1] == "s"  # the Academy Awards are no award
    return is_last_word and cue.strength == WORD and not is_event and mention is not sentence.topic
