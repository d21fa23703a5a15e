"""Argument finding: the values that stand beside a property's word, in Chinese and English."""

import re
from itertools import pairwise
from typing import NamedTuple

from webie.ontology.cues import PARAPHRASE, WHOLE, Cue, agent_start
from webie.ontology.language import words
from webie.ontology.mentions import Mention, Sentence, Span
from webie.ontology.model import Property
from webie.ontology.names import VALUE_KINDS
from webie.ontology.schema import HINTED, UNLIKELY, Schema, Slot
from webie.text.normalize import fold
from webie.text.words import Token, stop_words

_MARKS = "《》“”\"「」' "
_PHRASE = re.compile(r"""\s*((?:[^\s,;:。、!?()《》“”"]|(?<=\w) (?=[a-z0-9])|(?<=[a-z0-9])\([^()]{1,20}\))+)""")
_EPITHET = re.compile(r"'s(?= )|(?: [a-z-]+){1,5}(?= [A-Z])")
_WHERE = (" in ", " at ", " at the ")
_AGENTS = {"person", "organization", "company", "school"}
_LONGEST_PHRASE = 24
_LONGEST_ITEM = 8  # characters of a name that is known only by its place in a list


class Candidate(NamedTuple):
    """A possible triple, as offsets into its sentence."""

    subject: Span
    property: Property
    object: Span
    confidence: float
    is_guess: bool = False  # only a word of the property ties it to the ontology


class Values(NamedTuple):
    """A list of values, nearest first, and how surely it belongs to its cue."""

    mentions: list[Mention]
    closeness: float


NO_VALUES = Values([], 0)


class Arguments:
    """Finds the values and the owner of each cue in one sentence."""

    def __init__(self, sentence: Sentence, schema: Schema, cues: list[Cue]) -> None:
        self.sentence = sentence
        self.schema = schema
        self._cue_starts = {cue.start for cue in cues}
        self._fits: dict[Mention, dict[Slot, float]] = {}

    def fit(self, slot: Slot, mention: Mention) -> float:
        if (fits := self._fits.get(mention)) is None:
            fits = self._fits[mention] = self.schema.known_fits(mention, self.sentence)
        if slot not in fits:
            fits[slot] = self.schema.fit(slot, mention, self.sentence)
        return fits[slot]

    def words(self, start: int, end: int) -> list[Token]:
        return [token for token in self.sentence.between(start, end) if token.text not in _MARKS]

    def owner(self, cue: Cue) -> Mention | None:
        """X in X的妻子, X's wife and the wife of X."""
        sentence = self.sentence
        for mention in reversed(sentence.mentions):
            if mention.start >= cue.end:
                link = sentence.folded[cue.end : mention.start].strip(_MARKS)
                is_owner = link in ("of", "of the") and not sentence.folded.endswith("ed", cue.start, cue.end)
            else:
                link = sentence.folded[mention.end : cue.start].strip('《》“”" ')
                is_owner = mention.end <= cue.start and (
                    link in words("grammar.possessives") or (link[:1] == "的" and len(link) < 6 and link.isalpha())
                )
            if is_owner and self.fit(cue.slots(self.schema)[0], mention) > UNLIKELY:
                return mention
        return None

    def after(self, cue: Cue, owner: Mention | None) -> Values:
        """导演是张三; 毕业于北京大学; directed and produced by the Czech artist X."""
        sentence, slot = self.sentence, cue.slots(self.schema)[1]
        position = owner.end if owner and owner.start >= cue.end else cue.end
        if cue.needs_agent and not (position := agent_start(sentence, position)):
            return NO_VALUES
        tokens = self.words(position, position + 100)
        if not tokens or tokens[0].text in words("grammar.possessives"):
            return NO_VALUES
        link = self._link_length(tokens)
        said = {fold(token.text) for token in tokens[:link]}
        is_equated = bool(said & words("grammar.copulas"))
        is_stated = is_equated or bool(said & words("grammar.value_markers")) or cue.strength == PARAPHRASE
        is_english = sentence.text[cue.start].isascii()
        # In `discovered by X`, X is an agent, which an observatory or a label cannot be assumed to be.
        names_agent = "by" in said and cue.strength < WHOLE and not slot.kinds & _AGENTS
        limit = sentence.clause_span(tokens[link].end if is_english else position)[1]
        for mention in sentence.mentions:
            if mention.start < position or self.fit(slot, mention) <= UNLIKELY:
                continue
            if mention.kind not in VALUE_KINDS and is_epithet(sentence, mention.end):
                continue
            gap = [token for token in tokens[link:] if token.start < mention.start]
            is_sure = self.fit(slot, mention) >= HINTED
            is_sure |= "place" in slot.kinds and sentence.text.endswith(_WHERE, 0, mention.start)
            if mention.start > limit and not (is_sure and is_english and (mention.hinted or "place" in slot.kinds)):
                break
            has_rival = any(token.start in self._cue_starts for token in gap)
            if has_rival and not is_english:
                break
            items = self.phrases(tokens[link].start) if not is_english and not slot.kinds - {""} else []
            if mention in items and (gap or len(items) > len(self.listed(mention, slot, 1))):
                return Values(items, 0.9)
            is_described = len(gap) < 10 and (is_stated or is_sure) and all(map(is_modifier, gap))
            if (not gap or is_described) and (is_sure or not names_agent):
                return Values(self.listed(mention, slot, 1), 1.0 if is_stated else 0.85)
            if is_sure and not has_rival:
                return Values(self.listed(mention, slot, 1), 0.7)
        takes_anything = not slot.kinds - {""} and not is_english
        is_equated &= cue.strength != PARAPHRASE
        if is_equated or (takes_anything and (is_stated or cue.is_action or tokens[link].tag[0] == "n")):
            return Values(self.phrases(tokens[link].start), 0.9 if is_stated else 0.7 if cue.strength == 1 else 0.5)
        if is_stated and not is_english:
            return Values([item for item in self.phrases(tokens[link].start) if item.end - item.start < 6], 0.7)
        return NO_VALUES

    def _link_length(self, tokens: list[Token]) -> int:
        """How many tokens only lead from the cue to its value: 是; 于; , written and produced by."""
        length = 0
        while length < len(tokens) - 1:
            token, word = tokens[length], fold(tokens[length].text)
            is_verb_list = token.tag == "eng" and word.endswith(("ed", "ten")) and token.text.islower()
            is_verb_list |= word == "," and tokens[length + 1].text.endswith(("ed", "ten", "and")) and length < 6
            is_link = word in words("grammar.copulas") or word in words("grammar.links")
            if not (is_verb_list or is_link or token.start in self._cue_starts):
                break
            if token.text[0].isupper() or any(
                m.start == token.start and m.kind != "term" for m in self.sentence.mentions
            ):
                break
            length += 1
        return length

    def before(self, cue: Cue, owner: Mention | None) -> Values:
        """由张三、李四等联合主演; 于2007年在西安成立; 李四是张三的妻子; X is the wife of Y."""
        sentence, slot = self.sentence, cue.slots(self.schema)[1]
        position = min(cue.start, owner.start) if owner else cue.start
        start = sentence.clause_span(position)[0]
        for nearest in reversed(sentence.mentions):
            mention = self._member_of(nearest) or nearest
            if not start <= mention.start < nearest.end <= position or self.fit(slot, mention) <= UNLIKELY:
                continue
            gap = [token for token in self.words(nearest.end, position) if token.start not in self._cue_starts]
            said, listed = {fold(token.text) for token in gap}, self.listed(mention, slot, -1)
            if owner:
                return Values(listed, 0.95 if said & words("grammar.copulas") and len(gap) < 6 else 0)
            if sentence.text[cue.start].isascii():
                is_active = not gap and sentence.folded.endswith(("ed", "s", "wrote"), cue.start, cue.end)
                is_active &= not cue.is_action
                is_agent = cue.needs_agent or slot.kinds & _AGENTS or (cue.strength == WHOLE and not cue.is_action)
                is_active &= bool(is_agent or cue.is_passive)
                if cue.strength == PARAPHRASE and not (is_active and cue.needs_agent):
                    break
                if not gap and not is_active and sentence.folded.endswith("the ", 0, listed[-1].start):
                    return Values(listed, 0.8)  # the Apollo 14 mission
                return Values(listed, 0.9 if is_active and not sentence.folded.startswith(" by", cue.end) else 0)
            opener = sentence.text[max(start, listed[-1].start - 12) : listed[-1].start]
            if cue.is_action and not any(token.tag == "p" for token in sentence.between(start, listed[-1].start)):
                return Values(listed, 0.5)  # 阿里收购了优酷: what stands before an action does it
            if len(self._undated(gap)) < 3 and not said & words("grammar.separators"):
                return Values(listed, 1.0 if words("grammar.agent_markers").intersection(opener) else 0.9)
            if mention.kind == "date":
                return Values(listed, 0.8)
            break
        markers = (
            token
            for token in reversed(sentence.between(start, position))
            if token.text in words("grammar.agent_markers")
        )
        marker = next(markers, None)
        return Values(self.phrases(marker.end, position), 0.8) if marker and not owner else NO_VALUES

    def _member_of(self, firm: Mention) -> Mention | None:
        """In `Ann Lee of Acme wrote`, the writer is not Acme."""
        people = (mention for mention in self.sentence.mentions if mention.kind == "person")
        return next(
            (each for each in people if self.sentence.text[each.end : firm.start] in (" of ", " of the ")), None
        )

    def _undated(self, gap: list[Token]) -> list[Token]:
        """A date does not part a doer from its verb: 弗莱明于1928年发现了青霉素."""
        dates = [mention for mention in self.sentence.mentions if mention.kind == "date"]
        return [token for token in gap if not any(date.start <= token.start < date.end for date in dates)]

    def listed(self, mention: Mention, slot: Slot, step: int) -> list[Mention]:
        """The mention and those joined to it by 、, and, or commas, going right (1) or left (-1)."""
        mentions = self.sentence.mentions[::step]
        listed, closed = [mention], 1
        for near, far in pairwise(mentions[mentions.index(mention) :]):
            left, right = (near, far)[::step]
            link = self.sentence.folded[left.end : right.start].strip(_MARKS)
            items = self.phrases(left.end + 1, right.start - 1) if len(link) > 3 and link[0] == link[-1] == "、" else []
            is_joined = link.removeprefix(", ").removesuffix(" the") in words("grammar.conjunctions") or (
                link in (",", "") and near.kind in (far.kind, "name") and far.kind not in ("place", "term")
            )
            is_joined |= step == 1 and link in words("grammar.corrections")
            is_joined |= bool(items) and all(item.end - item.start <= _LONGEST_ITEM for item in items)
            is_taken = step == 1 and far.end in self._cue_starts  # 张三作词、李四作曲
            if (
                not is_joined
                or is_taken
                or self.fit(slot, far) < UNLIKELY
                or any(i.end in self._cue_starts for i in items)
            ):
                break
            if any(item.start <= start < item.end for item in items for start in self._cue_starts):
                break
            listed += [*items, far]
            if link != "," or step == -1 or not self.sentence.text[far.start].isascii():
                closed = len(listed)  # `Lick Observatory, California` is no list, for no `and` closes it
        return listed[:closed]

    def phrases(self, start: int, end: int | None = None) -> list[Mention]:
        """Values that are no known kind of name: 症状包括发热、咳嗽和头痛."""
        sentence, found = self.sentence, []
        end = end or sentence.clause_span(start)[1]
        while match := _PHRASE.match(sentence.folded, start, end):
            start, stop = match.span(1)
            stop = next(
                (token.start for token in sentence.between(start + 1, stop) if self._ends_phrase(token, stop)), stop
            )
            size = len(sentence.text[start:stop].rstrip(" .的"))
            if not 0 < size <= _LONGEST_PHRASE or sentence.folded[start : start + size] in stop_words():
                break
            known = next((m for m in sentence.mentions if m.span == (start, start + size)), None)
            found.append(known or Mention(start, start + size, "phrase"))
            joint = sentence.between(stop, min(end, stop + 2))
            if not joint or fold(joint[0].text) not in words("grammar.conjunctions"):
                break
            start = joint[0].end
        return found

    def _ends_phrase(self, token: Token, stop: int) -> bool:
        word = fold(token.text)
        if word.isascii():
            return word in stop_words() and len(word) > 1
        return (
            word in words("grammar.conjunctions")
            or word in words("grammar.closers")
            or (token.start in self._cue_starts and token.end == stop)
        )


def is_epithet(sentence: Sentence, end: int) -> bool:
    """Whether what ends here only describes the next name: Homer's Odyssey; the Chicago blues artist Muddy Waters."""
    found = _EPITHET.match(sentence.text, end)
    return found is not None and not any(
        word in stop_words() or (word.endswith(("ed", "ing")) and word != "recording")
        for word in found[0].strip().replace(" and ", " ").split()
    )


def is_modifier(token: Token) -> bool:
    if token.tag == "eng":
        return not (token.text.endswith("ed") or token.text in words("grammar.separators"))
    return token.tag[0] in "nabjmqt" or token.text in ("的", "-", "'")
