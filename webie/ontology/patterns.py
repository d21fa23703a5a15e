"""Pattern-based relation extraction: a cue, the value beside it, and a subject that the domain allows."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from webie.ontology.arguments import Arguments, Candidate, Values, is_modifier
from webie.ontology.cues import Cue, Cues
from webie.ontology.implied import Implied
from webie.ontology.language import head_noun, stem, words
from webie.ontology.mentions import Mention, Sentence, description_at
from webie.ontology.model import Ontology
from webie.ontology.names import VALUE_KINDS
from webie.ontology.negation import Negations
from webie.ontology.schema import UNLIKELY, Schema
from webie.text.normalize import fold
from webie.text.words import Token, is_known_word

LEAST_CONFIDENCE = 0.3

_LONGEST_GAP = 7  # words between two partners and their verb
_DESCRIPTION = re.compile(r"(?: ?\([^()]*\))?[》\",]* ?(?:是|为|(?:is|was) (?:an?|the) )")


def match_patterns(sentence: Sentence, ontology: Ontology) -> list[Candidate]:
    return _Matcher(sentence, ontology).candidates()


class _Matcher:
    def __init__(self, sentence: Sentence, ontology: Ontology) -> None:
        self.sentence, self.ontology = sentence, ontology
        self.schema = ontology.derived(Schema)
        self.cues = ontology.derived(Cues).find(sentence)
        self.arguments = Arguments(sentence, self.schema, self.cues)
        self.fit = self.arguments.fit
        for mention in sentence.mentions:
            if not mention.entities and mention.kind not in VALUE_KINDS:
                self._hint_classes(mention)

    def candidates(self) -> list[Candidate]:
        found: list[Candidate] = []
        inside_names = [cue for cue in self.cues if self._holder(cue)]
        for _, rivals in groupby((cue for cue in self.cues if cue not in inside_names), key=lambda cue: cue.start):
            # One word may stand for two properties: 由霍尔在1960年提出 gives both who and when.
            readings = sorted(filter(None, (list(self._read(cue)) for cue in rivals)), key=lambda r: -r[0].confidence)
            taken: dict[object, float] = {}
            for reading in readings:
                first = reading[0]
                # A tie stands: who wrote a song is both its composer and its lyricist.
                is_tie = taken.get(first.object) == first.confidence and self.sentence.text[first.object[0]].isascii()
                if first.property not in taken and (first.object not in taken or is_tie):
                    taken |= dict.fromkeys((first.property, first.object), first.confidence)
                    found += [candidate for candidate in reading if candidate.confidence >= LEAST_CONFIDENCE]
        weaker = [each for cue in inside_names for each in self._read(cue) if each.confidence >= LEAST_CONFIDENCE]
        for each in (*weaker, *Implied(self.arguments, self.ontology).candidates()):
            if not any(each.object == other.object or (other.object, other.subject) == each[:3:2] for other in found):
                found.append(each)
        return [self._trimmed(each)._replace(is_guess=self._is_guess(each)) for each in found]

    def _trimmed(self, candidate: Candidate) -> Candidate:
        """The article that opens a sentence is part of a work's title, but seldom of any other name."""
        start, end = candidate.subject
        is_article = not start and self.sentence.text.startswith("The ") and not self.sentence.entities_at((0, end))
        is_work = "title" in self.schema.subjects[candidate.property].kinds
        return candidate._replace(subject=(len("The "), end)) if is_article and not is_work else candidate

    def _is_guess(self, candidate: Candidate) -> bool:
        """The ontology lists the things that have this property, but knows neither end: 司法部 借助 开发商."""
        if candidate.property not in self.schema.with_listed_subjects:
            return False
        ends = (m for m in self.sentence.mentions if m.span in (candidate.subject, candidate.object))
        return not any(mention.entities or mention.hinted for mention in ends)

    def _holder(self, cue: Cue) -> Mention | None:
        """The name that ends in the cue, and so is the value: Capitol Records."""
        return next((m for m in self.sentence.mentions if m.start < cue.start and m.end == cue.end), None)

    def _hint_classes(self, mention: Mention) -> None:
        """专辑《X》, the constellation X, the X mission, Kitami Observatory and `X is a film` each say what X is."""
        sentence, class_words, tokens = self.sentence, self.schema.class_words, self.arguments.words
        near = [token for token in tokens(mention.start - 24, mention.start) if token.text not in (",", "of")][-1:]
        near += tokens(mention.end, mention.end + 2)[:1] if mention.kind == "title" else tokens(*mention.span)[1:][-1:]
        if sentence.folded.endswith("the ", 0, mention.start):
            near += [token for token in tokens(mention.end, mention.end + 2)[:1] if token.text.islower()]
        described = _DESCRIPTION.match(sentence.text, mention.end)
        if start := described.end() if described else sentence.description[0] * (mention is sentence.topic):
            is_english = sentence.text[start - 1] == " "
            end = description_at(sentence.text, start)[1] if is_english else sentence.clause_span(start)[1]
            near += sentence.between(start, end)[-1:]
        if sentence.text[mention.start].isascii():
            mention.nouns = {token.text.rpartition(" ")[2] for token in near if token.text.islower()}
            if mention.kind != "title" and " " in (name := sentence.folded[mention.start : mention.end]):
                mention.nouns.add(head_noun(name))
        mention.hinted |= {concept for token in near for concept in class_words.get(stem(fold(token.text)), ())}

    def _read(self, cue: Cue) -> Iterator[Candidate]:
        (subject_slot, slot), arguments = cue.slots(self.schema), self.arguments
        holder = self._holder(cue)
        owner = None if holder else arguments.owner(cue)
        options = [Values([holder], 0.8)] if holder else [arguments.after(cue, owner), arguments.before(cue, owner)]
        has_value = options[0].mentions or (owner and options[1].closeness)
        if cue.property.symmetric and not has_value and (pairs := self._partners(cue)):
            yield from pairs
            return
        values = max(options, key=lambda v: v.closeness * self.fit(slot, v.mentions[0]) if v.mentions else 0)
        if not values.mentions:
            return
        subjects, weight = self._subjects(cue, values.mentions, owner)
        for subject in subjects:
            for value in values.mentions:
                fits = self.fit(subject_slot, subject), self.fit(slot, value)
                confidence = _confidence(cue, values.closeness * weight, *fits)
                one, other = (value, subject) if cue.is_passive else (subject, value)
                yield Candidate(one.span, cue.property, other.span, confidence)

    def _partners(self, cue: Cue) -> list[Candidate]:
        """Both ends of a symmetric property may stand before its word: 甲与乙进行合作, A and B are married."""
        sentence, slot = self.sentence, self.schema.objects[cue.property]
        start = sentence.clause_span(cue.start)[0]
        fitting = [m for m in sentence.mentions if start < m.end <= cue.start and self.fit(slot, m) > UNLIKELY]
        if not fitting or len(self.arguments.words(fitting[-1].end, cue.start)) > _LONGEST_GAP:
            return []
        *others, first = self.arguments.listed(fitting[-1], slot, -1)
        if Negations(sentence, []).deny(fitting[-1].span, (cue.start, cue.end)):
            return []
        confidences = (_confidence(cue, 0.9, self.fit(slot, first), self.fit(slot, other)) for other in others)
        return [Candidate(first.span, cue.property, m.span, c) for m, c in zip(others, confidences, strict=True)]

    def _subjects(self, cue: Cue, values: list[Mention], owner: Mention | None) -> tuple[list[Mention], float]:
        sentence, slot = self.sentence, cue.slots(self.schema)[0]
        if owner and owner not in values:
            return self.arguments.listed(owner, slot, -1) if owner.start < cue.start else [owner], 1.0
        said = {sentence.folded[value.start : value.end] for value in values}
        taken = [(cue.start, cue.end), *(value.span for value in values)]
        fitting = [
            mention
            for mention in (*self._opening(cue), *sentence.mentions)
            if self.fit(slot, mention)
            and sentence.folded[mention.start : mention.end] not in said
            and not any(mention.start < right and left < mention.end for left, right in taken)
        ]
        if not fitting:
            return [], 0
        end = max(cue.end, *(value.end for value in values))

        def weight(mention: Mention) -> float:
            if mention is sentence.topic and sentence.text[cue.start].isascii():
                return 0.95
            if mention.start >= end:  # 张三导演的电影《英雄》
                is_governed = values[0].start < cue.start and sentence.clause(mention.start) == sentence.clause(end)
                is_first = not any(end <= other.start < mention.start for other in fitting)
                return (1.0 if is_governed else 0.6) * (1 if is_first else 0.5)
            if sentence.text[cue.start].isascii():
                gap = self.arguments.words(mention.end, cue.start)
                is_near = len(gap) < 4 and all(token.text in words("grammar.auxiliaries") for token in gap)
                return 0.8 if is_near else 0.6 if mention.hinted else 0.35
            if any(token.tag == "p" for token in sentence.between(mention.start - 1, mention.start)):
                return 0.6
            is_near = sentence.clause(mention.start) == sentence.clause(cue.start)
            between = sum(mention.start < other.start < cue.start and other not in values for other in fitting)
            return 0.96 if is_near and not between else 0.95 if mention.start < 3 else 0.9 * 0.8**between

        best = max(fitting, key=lambda mention: weight(mention) * self.fit(slot, mention))
        subjects = [best]
        if best in sentence.mentions and (best.start >= end or best.entities):
            subjects = self.arguments.listed(best, slot, 1 if best.start >= end else -1)
            subjects += self.arguments.listed(best, slot, 1)[1:] * (best.start < end)
        return [subject for subject in subjects if subject not in values], weight(best)

    def _opening(self, cue: Cue) -> list[Mention]:
        """A Chinese sentence's first few characters, as a subject that no other rule knows: 海尔成立于1984年."""
        tokens = self.sentence.between(0, min(cue.start + 1, 12))
        parts = list(takewhile(lambda token: token.start != cue.start and _is_part_of_name(token), tokens))
        while parts and len(parts[-1].text) == 1 and parts[-1].tag[0] in "vrf":
            parts.pop()
        stop = parts[-1].end if 0 < len(parts) < len(tokens) else 0
        is_cut_short = self.sentence.text[stop] in "的、" and stop + 1 < cue.start
        if stop < 2 or is_cut_short or tokens[0].text.isascii() or tokens[0].tag[0] in "mqtr":
            return []
        is_known = any(m.span == (0, stop) or (m.start < stop and m.kind != "place") for m in self.sentence.mentions)
        return [] if is_known else [Mention(0, stop, "phrase")]


def _confidence(cue: Cue, closeness: float, subject_fit: float, value_fit: float) -> float:
    return float(cue.strength * closeness * (subject_fit * value_fit) ** 0.7)


def _is_part_of_name(token: Token) -> bool:
    """jieba cuts a name that it lacks into scraps, which it tags as verbs or pronouns: 阿托 伐 他 汀."""
    word = token.text
    if word == "的" or word in words("grammar.copulas") or word in words("grammar.links"):
        return False
    return is_modifier(token) or (token.tag[0] in "vrfg" and (len(word) == 1 or not is_known_word(word)))
