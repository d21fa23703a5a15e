"""Mention detection: a sentence's tokens, the things that it mentions, its topic and its clauses."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from webie.ontology.language import kind_named, words
from webie.ontology.lookup import Hit, Lookup
from webie.ontology.model import Concept, Entity, Individual, Ontology, Property
from webie.ontology.names import PARTICIPLE, Name, find_names, without_overlaps
from webie.text.normalize import fold
from webie.text.words import Token, is_content_word, stop_words

Span = tuple[int, int]

_CLAUSE_MARK = re.compile(r"[，；。;]|,(?!\d{3})")
_OPENING = re.compile(
    r"""(?P<opener> (?:Co-)?(?:PARTICIPLE|[A-Za-z]+(?:ing|en)\ (?:by|on|in|at|for|as|with)
                              |In|On|At|After|During|Since|As|Although|Set)
            \ [^"]{2,120}?,\ (?:the\ )?(?=[A-Z0-9])           # Directed by X,
          | In\ \d{4}\ | Like\ | Although\ | [A-Z][a-z]+(?:ly|ever),\ )?
        (?P<topic>[A-Z0-9(](?(opener)[^,]|.){1,80}?)
        (?P<gloss>\ ?\([^()]*\))? (?:,\ [a-z].{3,120}?(?=,))? ,?
        (?: (?P<defined>\ (?:is|was)\ (?:an?|the)\ ) | \ ?'s\ [a-z]
          | \ (?:is|was|ha[sd]|are|were|also|won|[a-z]{3,}(?:ed|s))\b )""".replace("PARTICIPLE", PARTICIPLE),
    re.VERBOSE,
)
_SMALL_WORD = "(?:a|an|the|of|in|on|to|for|at|is|my|&)"
_TITLE_CASE = re.compile(rf",? ([A-Z][\w'’-]*(?: (?:{_SMALL_WORD} ){{0,2}}[A-Z0-9][\w'’-]*){{1,9}})")
_DEFINED = re.compile(r" (?:is|was) (?:an?|the) ")
_DESCRIPTION_END = re.compile(
    r"[.;(](?!\w)| \(|\Z|,? and (?:is|was|the|has|[a-z]+s) |"
    r",? (?:[a-z]+ly |first )?(?:[a-z-]+(?:ed|ten),? |made |built |sung |taken )?(?:and [a-z]+ed )?"
    r"(?:by|of|in|on|at|for|from|to|with|about|as|that|which|who|whose|starring|featuring) "
)
_CHINESE = re.compile("[\u4e00-\u9fff]")
_QUOTED = re.compile(r"(?<=[“「])[^“”「」，。]{1,20}(?=[”」])")


@dataclass(slots=True, eq=False)
class Mention:
    """`kind` is that of a Name; or term, for the ontology's own; or phrase, for words that only their place marks."""

    start: int
    end: int
    kind: str
    entities: tuple[Entity, ...] = ()
    hinted: set[Concept] = field(default_factory=set)  # classes that the words around it suggest
    nouns: set[str] = field(default_factory=set)  # English nouns that say what it is: medal, for the Fields Medal

    @property
    def span(self) -> Span:
        return self.start, self.end


class Sentence:
    """One sentence, analysed against an ontology."""

    def __init__(self, text: str, ontology: Ontology) -> None:
        self.text = text = text.replace("\r", " ").replace("\n", " ")  # where a line was wrapped
        self.folded = fold(text)
        tokens, self.hits = ontology.derived(Lookup).read(text)
        self.tokens = [token for token in tokens if not token.text.isspace()]
        self._token_starts = [token.start for token in self.tokens]
        self.names = find_names(text, tokens)
        self._opening = None if _CHINESE.search(text) else _OPENING.match(text)
        self.mentions = self._mentions()
        start = self._opening.start("topic") if self._opening else 0
        things = (
            m for m in self.mentions if m.end > start and (m.kind not in ("date", "number", "term") or m.start <= start)
        )
        things = (m for m in things if not text.endswith((" by ", " at ", " at the ", " in ", " with "), 0, m.start))
        self.topic = next(things, None)  # what the sentence is about
        defined = _DEFINED.search(text, self.topic.end) if self.topic else None
        self.description = description_at(text, defined.end()) if defined else (0, 0)  # of the topic: 1984 film
        inside = {at for mention in self.mentions for at in range(mention.start, mention.end)}
        self._breaks = [mark.start() for mark in _CLAUSE_MARK.finditer(text) if mark.start() not in inside]

    def between(self, start: int, end: int) -> list[Token]:
        """The tokens that begin in a stretch of the text."""
        return self.tokens[bisect_left(self._token_starts, start) : bisect_left(self._token_starts, end)]

    def clause(self, position: int) -> int:
        return bisect_left(self._breaks, position)

    def clause_span(self, position: int) -> Span:
        number = self.clause(position)
        start = self._breaks[number - 1] + 1 if number else 0
        return start, self._breaks[number] if number < len(self._breaks) else len(self.text)

    def entities_at(self, span: Span) -> tuple[Entity, ...]:
        return next((_things(hit) for hit in self.hits if (hit.start, hit.end) == span), ())

    def _mentions(self) -> list[Mention]:
        """An instance of the ontology beats a guessed name, unless that name is longer and holds it."""
        terms = [Name(hit.start, hit.end, "term") for hit in self.hits if _things(hit)]
        instances = [term for term in terms if any(isinstance(e, Individual) for e in self.entities_at(term[:2]))]
        properties = {(hit.start, hit.end) for hit in self.hits if not _things(hit)}
        names = [name for name in self.names if name[:2] not in properties or name.kind == "title"]
        for end in (end for _, end in properties if self.folded.startswith(" of ", end)):  # the CEO of Tesla
            names = [n._replace(start=end + 4) if n.kind == "name" and n.start < end < n.end - 4 else n for n in names]
        kept = without_overlaps(
            len(self.text),
            (name for name in names if name.kind == "title"),
            self._opening_name(),
            self._names_after_classes(),
            sorted([*instances, *names], key=lambda name: (name.kind == "person", name.start - name.end)),
            terms,
            (Name(*match.span(), "name") for match in _QUOTED.finditer(self.text)),
        )
        ends = {name.end for name in kept}
        return [self._compound(name, ends) or Mention(*name, self.entities_at(name[:2])) for name in kept]

    def _compound(self, name: Name, ends: set[int]) -> Mention | None:
        """红黑树 is not the class 树, but something new of that class."""
        if name.kind != "term" or name.end - name.start > 1:
            return None
        classes = {entity for entity in self.entities_at(name[:2]) if isinstance(entity, Concept)}
        first = name.start
        for word, start, end, tag in reversed(self.between(name.start - 3, name.start)):
            is_modifier = tag[0] in "nabzj" and is_content_word(word) and all(hit.start != start for hit in self.hits)
            if end != first or not is_modifier or (first < name.start and len(word) > 1) or end in ends:
                break
            first = start
        return Mention(first, name.end, "name", hinted=classes) if classes and first < name.start else None

    def _names_after_classes(self) -> Iterator[Name]:
        """After a class's name, title case runs on through small words: the album Close to the Edge."""
        for hit in self.hits:
            follows = _TITLE_CASE.match(self.text, hit.end) if isinstance(hit.entities[0], Concept) else None
            if follows and not any(n.start == follows.start(1) and n.kind not in ("name", "place") for n in self.names):
                is_work = any(kind_named(term) == "title" for term in hit.entities[0].terms)
                yield from [Name(*follows.span(1), "name")] * (is_work and self.text[hit.start].islower())

    def _opening_name(self) -> Iterator[Name]:
        """What an English sentence opens with, when that is all in title case: Return to the Land of Wonders is..."""
        if self._opening is None:
            return
        span, parts = self._opening.span("topic"), self._opening["topic"].split()
        inside = [name for name in self.names if span[0] <= name.start < span[1]]
        is_title_case = all(not part[0].islower() or part in words("people.title_words") for part in parts)
        # Pour la suite du monde is a film; but not `The first part is a film`.
        is_title_case |= bool(self._opening["defined"]) and len(parts) < 8 and not stop_words() & set(map(fold, parts))
        is_list = "and" in parts and not self._opening["defined"] and any(name.kind == "person" for name in inside)
        is_list |= any(n.kind == "person" and self.text.startswith((" of ", " for "), n.end) for n in inside[:1])
        is_known = any(each[:2] == span for each in (*inside, *self.hits))
        is_known |= any(
            self.folded.startswith(" of ", hit.end, span[1]) or self.folded.endswith("'s ", 0, hit.start)
            for hit in self.hits
            if not _things(hit) and hit.end <= span[1]
        )
        if len(parts) > 1 and is_title_case and not (parts[-1] in stop_words() or is_list or is_known):
            yield Name(*span, "name")


def description_at(text: str, start: int) -> Span:
    """The English noun phrase that starts here, up to the first preposition or clause."""
    end = _DESCRIPTION_END.search(text, start)
    return start, end.start() if end else start


def _things(hit: Hit) -> tuple[Entity, ...]:
    return tuple(entity for entity in hit.entities if not isinstance(entity, Property))
