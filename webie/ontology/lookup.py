"""Find an ontology's terms in a text, as written or nearly."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter, itemgetter
from typing import NamedTuple

from webie.ontology.model import Entity, Ontology, Property
from webie.text.normalize import fold
from webie.text.words import TermIndex, Token, is_known_word, stop_words, tokenize_around

TERM_TAG = "nz"

_SHORTEST_CHINESE = 4  # shorter terms that differ by a character are other words
_LONGEST_CHINESE = 16
_SHORTEST_MISSPELT = 7
_REACH = 4  # tokens on each side of a suspect one


class Hit(NamedTuple):
    """A term of the ontology, found in a text."""

    start: int
    end: int
    entities: tuple[Entity, ...]
    exact: bool = True


class Lookup:
    """An index of an ontology's terms. Make one with `ontology.derived(Lookup)`."""

    def __init__(self, ontology: Ontology) -> None:
        self._terms: dict[str, tuple[Entity, ...]] = {}
        for entity in ontology.entities():
            terms = {fold(term) for term in entity.terms}
            if isinstance(entity, Property):
                terms |= {term.removeprefix("has ") for term in terms}
            for term in terms:
                if not (term.isascii() and term in stop_words()):
                    self._terms[term] = (*self._terms.get(term, ()), entity)
        self.index = TermIndex(self._terms)
        chinese = [term for term in self._terms if _SHORTEST_CHINESE <= len(term) <= _LONGEST_CHINESE and _is_han(term)]
        self._heads = {term[:size] for term in chinese for size in range(1, len(term))}
        self._tails = {term[size:] for term in chinese for size in range(1, len(term))}
        self._shortened = _by_deletion(chinese)
        self._words = {word for term in self._terms for word in term.split() if word.isascii() and word.isalpha()}
        self._shortened_words = _by_deletion([word for word in self._words if len(word) >= _SHORTEST_MISSPELT])
        self._respelt = lru_cache(maxsize=100_000)(self._respell)
        self._is_doubtful = lru_cache(maxsize=200_000)(self._doubt)

    def read(
        self, text: str, *, fuzzy: bool = True, lexicon: TermIndex[str] | None = None
    ) -> tuple[list[Token], list[Hit]]:
        """The text's tokens, among which each term is one, and the terms."""
        hits = [Hit(*found) for found in self.index.find(text)]
        whole = [(hit.start, hit.end, TERM_TAG) for hit in hits]
        if lexicon:
            for start, end in zip([0, *(hit.end for hit in hits)], [*(hit.start for hit in hits), None], strict=True):
                whole += [(start + left, start + right, tag) for left, right, tag in lexicon.find(text[start:end])]
        tokens = tokenize_around(text, sorted(whole))
        near = list(self._near_misses(text, tokens, {hit.start for hit in hits})) if fuzzy else []
        return _merged(text, tokens, hits, near) if near else (tokens, hits)

    def _near_misses(self, text: str, tokens: list[Token], exact: set[int]) -> Iterator[Hit]:
        folded, done = fold(text), 0
        for index in compress(count(), map(self._is_doubtful, map(itemgetter(0), tokens))):
            written, start, _, tag = tokens[index]
            if tag == "eng":
                word = self._respelt(written)
                hit = self._with_word(folded, tokens, index, word) if word else None
            else:
                hit = self._with_typo(folded, tokens, index) if start not in exact and _is_han(written) else None
            if hit and hit.start >= done:
                done = hit.end
                yield hit

    def _doubt(self, word: str) -> bool:
        if _is_han(word):
            return bool(self._heads) and word not in stop_words() and (len(word) == 1 or not is_known_word(word))
        return bool(self._words and self._respelt(word))

    def _respell(self, word: str) -> str | None:
        """The word of a term that this is a plural or a misspelling of."""
        word = word.lower()
        if word in self._words or word in stop_words() or not word.isalpha():
            return None
        for ending, singular in (("s", ""), ("es", ""), ("ies", "y")):
            if word.endswith(ending) and len(word) > 3 and (base := word[: -len(ending)] + singular) in self._words:
                return base
        if not _SHORTEST_MISSPELT - 1 <= len(word) <= 40:
            return None
        keys = [word, *_deletions(word)]
        found = {other for key in keys for other in (key, *self._shortened_words.get(key, ())) if other in self._words}
        found = {other for other in found if len(other) >= _SHORTEST_MISSPELT and _is_one_edit(word, other)}
        # Another first or last letter makes another word: producer, produced.
        found = {other for other in found if other[0] == word[0] and other[-1] == word[-1]}
        return found.pop() if len(found) == 1 else None

    def _with_word(self, folded: str, tokens: list[Token], index: int, word: str) -> Hit | None:
        token = tokens[index]
        for left in tokens[max(0, index - 2 * _REACH) : index + 1]:
            for right in reversed(tokens[index : index + _REACH + 1]):
                term = folded[left.start : token.start] + word + folded[token.end : right.end]
                if term in self._terms:
                    return Hit(left.start, right.end, self._terms[term], exact=False)
        return None

    def _with_typo(self, folded: str, tokens: list[Token], index: int) -> Hit | None:
        """A typo leaves a stray character or a non-word behind. 南京大学 has none, so it is never 北京大学."""
        _, left, right, _ = tokens[index]
        # One edit leaves the term's beginning and end intact, except where the suspect stands.
        starts, ends = [left], [right]
        for _, start, _, _ in reversed(tokens[max(0, index - _REACH) : index]):
            if not (head := folded[start:left]).isalnum():
                break
            if head in self._heads:
                starts.insert(0, start)
        for _, _, end, _ in tokens[index + 1 : index + _REACH + 1]:
            if not (tail := folded[right:end]).isalnum():
                break
            if tail in self._tails:
                ends.insert(0, end)
        if ends[0] - starts[0] < _SHORTEST_CHINESE:
            return None
        for start in starts:
            for end in ends:
                if not _SHORTEST_CHINESE <= end - start <= _LONGEST_CHINESE:
                    continue
                written = folded[start:end]
                for at in range(left - start, right - start):
                    key = written[:at] + written[at + 1 :]
                    is_close = key in self._shortened or written in self._shortened
                    is_close = is_close or (0 < at < len(key) and key in self._terms)
                    if is_close and (entities := self._meant(written, key)):
                        return Hit(start, end, entities, exact=False)
        return None

    def _meant(self, written: str, key: str) -> tuple[Entity, ...] | None:
        if written[0] in stop_words() or written[-1] in stop_words() or not written.isalnum():
            return None
        terms = [term for term in self._shortened.get(key, ()) if _is_one_edit(written, term)]
        terms += [term for term in self._shortened.get(written, ()) if written not in term]
        if key in self._terms and len(key) >= _SHORTEST_CHINESE and key not in written:
            terms.append(key)
        meanings = {self._terms[term] for term in terms if _numerals(term) == _numerals(written)}
        return meanings.pop() if len(meanings) == 1 else None


def _is_han(text: str) -> bool:
    return "\u3400" <= text[0] <= "\u9fff" and "\u3400" <= text[-1] <= "\u9fff"


def _numerals(text: str) -> list[str]:
    return [character for character in text if character.isnumeric()]


def _deletions(term: str) -> set[str]:
    return {term[:at] + term[at + 1 :] for at in range(len(term))}


def _by_deletion(terms: list[str]) -> dict[str, tuple[str, ...]]:
    """Terms by what is left without one character. Three for a key already make it too ambiguous to use."""
    index: dict[str, tuple[str, ...]] = {}
    for term in terms:
        for key in _deletions(term):
            index[key] = (*index.get(key, ())[:2], term)
    return index


def _is_one_edit(one: str, other: str) -> bool:
    """One character changed, added or dropped, or two neighbours swapped."""
    if len(one) != len(other):
        return min(one, other, key=len) in _deletions(max(one, other, key=len))
    differing = [at for at in range(len(one)) if one[at] != other[at]]
    if len(differing) == 2:
        at = differing[0]
        return one[at : at + 2] == other[at : at + 2][::-1] and differing[1] == at + 1
    return len(differing) == 1


def _merged(text: str, tokens: list[Token], hits: list[Hit], near: list[Hit]) -> tuple[list[Token], list[Hit]]:
    """Near misses, which begin and end at tokens' edges, replace the tokens and shorter terms inside them."""
    covered = {position for hit in near for position in range(hit.start, hit.end)}
    merged: list[Token] = []
    done, by_start = 0, attrgetter("start")
    for start, end, _, _ in near:
        merged += tokens[done : bisect_left(tokens, start, key=by_start)]
        merged.append(Token(text[start:end], start, end, TERM_TAG))
        done = bisect_left(tokens, end, key=by_start)
    return merged + tokens[done:], sorted([hit for hit in hits if hit.start not in covered] + near, key=by_start)
