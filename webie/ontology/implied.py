"""Facts that no word of a property states, but that only one property can express."""

import re
from collections.abc import Iterator
from itertools import pairwise

from webie.ontology.arguments import Arguments, Candidate, is_modifier
from webie.ontology.language import stem, words
from webie.ontology.reading import Mention
from webie.ontology.schema import HINTED, POSSIBLE, SAME_KIND, UNLIKELY
from webie.text.normalize import fold
from webie.text.words import Token

CONFIDENCE = 0.4

_ROLE = re.compile(r"(?:er|or|ist)s?\Z")  # `the singer X` says who X is, and nothing of the sentence's topic
_BARE_LINKS = ("的", " in ", "'s ")


class Implied:
    def __init__(self, arguments: Arguments) -> None:
        self.sentence, self.schema = arguments.sentence, arguments.schema
        self.fit, self.words = arguments.fit, arguments.words

    def candidates(self) -> Iterator[Candidate]:
        slots = {*self.schema.subjects.values(), *self.schema.objects.values()}
        mentions, topic = self.sentence.mentions, self.sentence.topic
        things = [m for m in mentions if m.kind != "term" or any(self.fit(slot, m) > UNLIKELY for slot in slots)]
        for left, right in pairwise(things):
            yield from self._of_neighbours(left, right)
        if topic:
            yield from (found for thing in things if thing is not topic for found in self._of_topic(topic, thing))
            yield from self._date_of(topic)

    def _of_neighbours(self, left: Mention, right: Mention) -> Iterator[Candidate]:
        """法国作家雨果; 法国的巴黎; Rated R (2009); the 1991 album X."""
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
        if left.kind == "date" and right.hinted and len(gap) == 1 and self._is_class_word(gap[0]):
            yield from self._only_link(right, left, HINTED, HINTED)
        if right.kind == "date" and (left.kind == "title" or left.hinted) and [token.text for token in gap] == ["("]:
            yield from self._only_link(left, right, POSSIBLE, HINTED)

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
        is_typed = is_thing and mention.hinted and not (before and _ROLE.search(before[-1].text))
        if is_typed or (mention.kind == "date" and mention.start == self.sentence.description):
            yield from self._only_link(topic, mention, POSSIBLE, HINTED)

    def _date_of(self, work: Mention) -> Iterator[Candidate]:
        """A person has many dates, but the one date in a sentence about a work is when it came out."""
        dates = [mention for mention in self.sentence.mentions if mention.kind == "date"]
        if len(dates) == 1:
            found = self._only_link(work, dates[0], SAME_KIND, HINTED)
            yield from (each for each in found if self.schema.subjects[each.property].kinds == {"title"})

    def _is_class_word(self, token: Token) -> bool:
        return stem(fold(token.text)) in self.schema.class_words

    def _only_link(
        self, subject: Mention, value: Mention, subject_fit: float, value_fit: float, kind: str = ""
    ) -> Iterator[Candidate]:
        fitting = [
            each
            for each, slot in self.schema.objects.items()
            if (kind in slot.kinds if kind else slot.classes or slot.kinds)
            and self.fit(slot, value) >= value_fit
            and self.fit(self.schema.subjects[each], subject) >= subject_fit
        ]
        if len(fitting) == 1:
            yield Candidate(subject.span, fitting[0], value.span, CONFIDENCE)
