"""Negation and hedge detection: whether a sentence denies, supposes or only asks a fact."""

import re
from functools import cache

from webie.ontology.language import words
from webie.ontology.mentions import Sentence, Span
from webie.text.words import tokenize

_NEGATOR, _HARMLESS, _RESET, _VERDICT, _EXCEPTION = "negators", "harmless", "resets", "verdicts", "exceptions"
_IN_A_NAME = re.compile(r"(?<=.)[A-Z][a-z]|(?i:no)(?:\.| ?\d|-)")  # the band No Doubt; no. 1


@cache
def _roles() -> dict[str, str]:
    lists = (_NEGATOR, _HARMLESS, _RESET, _VERDICT, _EXCEPTION)
    roles = {word: role for role in lists for word in words(f"negation.{role}")}
    return roles | dict.fromkeys(words("negation.hedges"), _NEGATOR)


@cache
def _markers(is_ascii: bool) -> re.Pattern[str]:
    longest_first = sorted(_roles(), key=len, reverse=True)
    spaced = "|".join(word for word in longest_first if word.isascii() and word != "n't")
    chinese = [] if is_ascii else [word for word in longest_first if not word.isascii()]
    return re.compile("|".join([rf"\b(?:{spaced})\b|n't\b", *chinese]))


class Negations:
    """The negations and hedges of one sentence, and their scope."""

    def __init__(self, sentence: Sentence, names: list[Span]) -> None:
        """`names` are stretches whose words deny nothing, like the title 《不能说的秘密》."""
        self._sentence = sentence
        text = sentence.folded
        names = [*names, *((name.start, name.end) for name in sentence.names if name.kind == "title")]
        names += [(hit.start, hit.end) for hit in sentence.hits]
        starts, ends = {token.start for token in sentence.tokens}, {token.end for token in sentence.tokens}
        self._markers = [
            (start, end, _roles()[text[start:end]])
            for start, end in map(re.Match.span, _markers(text.isascii()).finditer(text))
            if not any(left <= start < right for left, right in names)
            and (end - start > 1 or (start in starts and (end in ends or _is_verb_at(sentence, start))))
            and not _IN_A_NAME.match(sentence.text, start)
            and (text[start:end] not in words("negation.future") or _opens_with_verb(text[end : end + 6]))
        ]
        is_asked = text.endswith(tuple(words("negation.question_marks")))
        self._is_question = is_asked and not any(right == len(text) for _, right in names)

    def deny(self, one: Span, other: Span) -> bool:
        first, last = sorted((one, other))
        if self._is_question or self._is_excepted(first) or self._is_excepted(last):
            return True
        return any(
            self._takes_back(start, last) if role == _VERDICT else self._reaches(start, end, first, last)
            for start, end, role in self._markers
            if role in (_NEGATOR, _VERDICT)
        )

    def _is_excepted(self, span: Span) -> bool:
        """能治疗除流感以外的疾病."""
        sentence, ends = self._sentence, tuple(words("negation.exception_ends"))
        is_set_apart = sentence.folded[span[1] :].lstrip('》" ').startswith(ends) or any(
            role == _EXCEPTION
            and end <= span[0]
            and "外" not in sentence.text[end : span[0]]
            and self._holds(end, span[0])
            for _, end, role in self._markers
        )
        rest = sentence.between(span[1], len(sentence.text)) if is_set_apart else []
        return is_set_apart and not any({token.text, token.text[0]} & words("negation.additions") for token in rest)

    def _takes_back(self, start: int, last: Span) -> bool:
        """青霉素治疗流感无效; 青霉素能治疗流感，这是谣言. Before the fact's end, a verdict is a plain denial."""
        sentence = self._sentence
        if start < last[1]:
            return self._holds(start, last[0])
        crossed = sentence.clause(start) - sentence.clause(last[1])
        lead = sentence.between(sentence.clause_span(start)[0] if crossed else last[1], start)
        is_pointer = all(token.text in words("negation.pointers") for token in lead)
        return is_pointer and crossed == 1 if crossed else is_pointer or len(lead) < 3

    def _reaches(self, start: int, end: int, first: Span, last: Span) -> bool:
        sentence = self._sentence
        if start >= last[1]:
            # 张三和李四不是夫妻 denies the pair; 《英雄》的导演张三不吸烟 denies something else.
            link = sentence.folded[first[1] : last[0]].strip('《》" ')
            stands_bare = link in words("grammar.conjunctions") or not link.strip(",")
            return stands_bare and len(sentence.between(last[1], start)) < 3 and self._holds(last[1], start)
        if start >= first[1]:
            return self._holds(end, last[0])  # 张三不是《英雄》的导演
        # 不是张三导演的《英雄》
        return self._holds(end, first[0]) and (self._holds(first[1], last[0]) or first[0] - end < 3)

    def _holds(self, start: int, end: int) -> bool:
        """Whether a denial at `start` is still in force at `end`: in its clause, or along a list."""
        sentence = self._sentence
        if any(role == _RESET and start <= at < end for at, _, role in self._markers):
            return False
        clause_end = sentence.clause_span(start)[1]
        if end <= clause_end:
            return True
        if sentence.folded.endswith(tuple(words("negation.reports")), start, clause_end):
            return self._holds(clause_end + 1, end)
        listed = [mention for mention in sentence.mentions if mention.end >= clause_end and mention.start < end]
        inside = {at for mention in listed for at in range(mention.start, mention.end)}
        rest = [token.text for token in sentence.between(clause_end, end) if token.start not in inside]
        is_list = bool(listed) and listed[0].end == clause_end
        return is_list and all(word == "," or word in words("grammar.conjunctions") for word in rest)


def _is_verb_at(sentence: Sentence, start: int) -> bool:
    """jieba makes one word of 未参演 and 不属; 未来 and 不锈钢 are no verbs."""
    return any(token.tag == "v" for token in sentence.between(start, start + 1))


def _opens_with_verb(text: str) -> bool:
    """Or with an adverb or a preposition. Tagged anew, since all the ontology's terms have one tag."""
    return any(token.tag[0] in "vpd" for token in tokenize(text)[:1])
