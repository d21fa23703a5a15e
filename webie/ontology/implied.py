"""Implicit relations: facts that no cue states, but that only one property can express."""

import re
from collections.abc import Iterator
from itertools import pairwise

from webie.ontology.arguments import Arguments, Candidate, is_epithet, is_modifier
from webie.ontology.language import phrase_pattern, related, stem, words
from webie.ontology.mentions import Mention
from webie.ontology.model import Ontology, Property
from webie.ontology.schema import HINTED, POSSIBLE, SAME_KIND, UNLIKELY, label_words
from webie.text.normalize import fold
from webie.text.words import Token

CONFIDENCE = 0.4

_ROLE = re.compile(r"(?:er|or|ist)s?\Z")  # `the singer X` says who X is, and nothing of the sentence's topic
_BARE_LINKS = ("的", " in ", "'s ")
_PREPOSITION = re.compile(r" (?:in|for|of|as|on|plays|played) (?:[a-z]+ ){0,2}\Z")
_DAY = r"(?:\d\d? )?(?:[A-Z][a-z]+ )?(?:\d\d?, )?\d{4}"
_LIFESPAN = re.compile(rf" ?\((?:[^()]*; )?(?P<birth>{_DAY}) ?[-–—] ?(?P<death>{_DAY})\)")


def _member_patterns(ontology: Ontology) -> list[tuple[Property, re.Pattern[str]]]:
    """For each property whose values are common words (languages, sports), a pattern that finds them."""
    lists = (
        (each, related("members", " ".join([*each.terms, *(c.name for c in each.range)])))
        for each in ontology.properties
    )
    return [(each, phrase_pattern(members)) for each, members in lists if members]


class Implied:
    """Finds the implicit relations of one sentence."""

    def __init__(self, arguments: Arguments, ontology: Ontology) -> None:
        self.members = ontology.derived(_member_patterns)
        self.sentence, self.schema = arguments.sentence, arguments.schema
        self.fit, self.words = arguments.fit, arguments.words

    def candidates(self) -> Iterator[Candidate]:
        mentions, topic, slots = self.sentence.mentions, self.sentence.topic, self.schema.slots
        things = [m for m in mentions if m.kind != "term" or any(self.fit(slot, m) > UNLIKELY for slot in slots)]
        for left, right in pairwise(things):
            yield from self._of_neighbours(left, right)
        if topic:
            yield from (found for thing in things if thing is not topic for found in self._of_topic(topic, thing))
            yield from self._date_of(topic)
            yield from self._common_values(topic)
            yield from self._lifespan(topic)

    def _of_neighbours(self, left: Mention, right: Mention) -> Iterator[Candidate]:
        """法国作家雨果; 法国的巴黎."""
        if not (left.entities and right.entities) and "country" not in (left.kind, right.kind):
            return
        gap = self.words(left.end, right.start)
        is_described = len(gap) < 5 and all(is_modifier(t) or fold(t.text) in words("grammar.copulas") for t in gap)
        is_bare = left.entities and right.entities and self.sentence.text[left.end : right.start] in _BARE_LINKS
        both_ways = [
            found
            for subject, value in ((left, right), (right, left))
            if is_bare or (is_described and value.kind == "country")
            for found in self._only_link(subject, value, SAME_KIND, SAME_KIND)
        ]
        if len(both_ways) == 1:
            yield both_ways[0]

    def _of_topic(self, topic: Mention, mention: Mention) -> Iterator[Candidate]:
        """X is a 1984 novel by Y; X是Y的小说; X lies in the constellation Y."""
        before, after = self.words(mention.start - 30, mention.start), self.words(mention.end, mention.end + 6)
        sides = ((before[::-1], "by"), (after, "的"))
        is_maker = any(len(side) > 1 and side[0].text == link and self._is_class_word(side[1]) for side, link in sides)
        if is_maker and topic.hinted:
            yield from self._only_link(topic, mention, HINTED, POSSIBLE, kind="person")
        # People and organisations are joined in too many ways for a type to tell which: X sued Acme Company.
        is_english = self.sentence.text[mention.start].isascii()
        is_thing = mention.kind == "title" or (is_english and mention.kind in ("name", "place"))
        is_typed = (is_thing and mention.hinted) or (mention.nouns and mention.kind != "person")
        is_typed = is_typed and not (before and _ROLE.search(before[-1].text))
        described = self.sentence.description[1]
        is_where = mention.kind == "place" and self.sentence.text[described : mention.start] == " in "
        is_whence = described or self.sentence.text.endswith(" from ", 0, mention.start)
        if is_where or (mention.kind == "country" and is_english and is_whence):
            yield from self._only_link(topic, mention, POSSIBLE, SAME_KIND, kind=mention.kind)
        if is_typed or (mention.kind == "date" and mention.start == self.sentence.description[0]):
            yield from self._only_link(topic, mention, POSSIBLE, HINTED)

    def _date_of(self, work: Mention) -> Iterator[Candidate]:
        """A person has many dates, but the one date in a sentence about a work is when it came out."""
        dates = [mention for mention in self.sentence.mentions if mention.kind == "date"]
        if len(dates) == 1:
            found = self._only_link(work, dates[0], SAME_KIND, HINTED)
            yield from (each for each in found if self.schema.subjects[each.property].kinds == {"title"})

    def _common_values(self, topic: Mention) -> Iterator[Candidate]:
        """X was a chemist; X is a hymn in Latin."""
        for each, pattern in self.members:
            if self.fit(self.schema.subjects[each], topic) > UNLIKELY:
                found = pattern.finditer(self.sentence.folded, topic.end)
                yield from (Candidate(topic.span, each, m.span(), CONFIDENCE) for m in found if self._is_of_topic(m))

    def _is_of_topic(self, word: re.Match[str]) -> bool:
        """Not so in `by the painter X`, `(French: ...)` or Piano Man; and an Italian opera need not be in Italian."""
        sentence, (start, end) = self.sentence, word.span()
        if word[0] in words("places.nationalities"):
            return sentence.folded.endswith(" in ", 0, start) or sentence.folded.startswith("language", end + 1)
        if any(name.start <= start < name.end and name[:2] != word.span() for name in sentence.names):
            return False
        is_governed = bool(_PREPOSITION.search(sentence.folded, max(0, start - 24), start))
        is_title = is_epithet(sentence, end) or sentence.text[end + 1 : end + 2].isupper()
        return sentence.description[0] <= start < sentence.description[1] or (is_governed and not is_title)

    def _lifespan(self, person: Mention) -> Iterator[Candidate]:
        """Ann Lee (4 May 1871 - 1940)."""
        if years := _LIFESPAN.match(self.sentence.text, person.end):
            for each, slot in self.schema.objects.items():
                for event in (
                    {"birth", "death"} & set(label_words(" ".join(each.terms))) if "date" in slot.kinds else ()
                ):
                    yield Candidate(person.span, each, years.span(event), CONFIDENCE)

    def _is_class_word(self, token: Token) -> bool:
        return stem(fold(token.text)) in self.schema.class_words

    def _only_link(
        self, subject: Mention, value: Mention, subject_fit: float, value_fit: float, kind: str = ""
    ) -> Iterator[Candidate]:
        fitting = [
            each
            for each, slot in self.schema.objects.items()
            if (kind in slot.kinds if kind else slot.classes or slot.kinds or slot.nouns)
            and self.fit(slot, value) >= value_fit
            and self.fit(self.schema.subjects[each], subject) >= subject_fit
        ]
        fitting = [each for each in fitting if self.schema.objects[each].nouns & value.nouns] or fitting
        if len(fitting) == 1:
            yield Candidate(subject.span, fitting[0], value.span, CONFIDENCE)
