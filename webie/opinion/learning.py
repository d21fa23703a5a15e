"""Learning from the user's marks: a post that resembles a marked one leans the same way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain
from math import sqrt
from operator import truediv

from sqlalchemy import Connection, select

from webie.opinion.sentiment.features import normalize, own_text
from webie.store.schema import posts
from webie.store.schema.topics import marks
from webie.text.words import cut, is_content_word

_MAX_EXAMPLES = 500  # of one mark, the latest
_MAX_TERMS = 60
_SHORT_TEXT = 3  # terms added to each side's count, so that two very short texts do not seem alike
_UNRELATED, _ALIKE = 0.2, 0.55  # similarities


def terms_of_text(text: str) -> list[str]:
    """The first different content words of a text, by which it is compared with others."""
    words = dict.fromkeys(cut(normalize(text)))
    return [word for word in words if is_content_word(word)][:_MAX_TERMS]


class Neighbours:
    """Marked texts, for finding the nearest by the cosine of their sets of terms."""

    def __init__(self, examples: Iterable[Collection[str]]) -> None:
        self._norms: list[float] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, terms in enumerate(examples):
            self._norms.append(sqrt(len(terms) + _SHORT_TEXT))
            for term in terms:
                self._holders[term].append(number)

    def __bool__(self) -> bool:
        return bool(self._norms)

    def likeness(self, terms: Collection[str]) -> float:
        """From 0, if no marked text is related to one with these terms, to 1 if one is much the same."""
        shared = Counter(chain.from_iterable(filter(None, map(self._holders.get, terms))))
        nearest: float = max(map(truediv, shared.values(), map(self._norms.__getitem__, shared)), default=0)
        similarity = nearest / sqrt(len(terms) + _SHORT_TEXT)
        return min(1, max(0, (similarity - _UNRELATED) / (_ALIKE - _UNRELATED)))


def marked_texts(connection: Connection, mark: str, *, topic: str = "", value: bool = True) -> Neighbours:
    """The posts that were last given this mark."""
    query = select(posts.c.kind, posts.c.title, posts.c.text).join_from(marks, posts, marks.c.post == posts.c.id)
    query = query.where(marks.c.mark == mark, marks.c.topic == topic, marks.c.value == value)
    rows = connection.execute(query.order_by(marks.c.marked_at.desc()).limit(_MAX_EXAMPLES)).mappings()
    return Neighbours(_cached_terms(normalize(own_text(row))) for row in rows)


_cached_terms = lru_cache(maxsize=8 * _MAX_EXAMPLES)(terms_of_text)
