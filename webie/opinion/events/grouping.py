"""Single-pass clustering: in order of time, each story joins the group whose words are most like its own."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import nlargest
from math import hypot, log

from webie.opinion.vocabulary import user_words
from webie.text.words import idf

Vector = dict[str, float]

_LIKENESS = 0.09  # the least cosine between a long story and its group
NEVER = 2**62  # the time of a story that has none
SILENCE = 7 * 86400  # seconds after which the same words are a new event
_WORDS = 60  # kept of each story
_TITLE_WEIGHT = 2
_GROUPS_A_WORD = 50  # the latest that are compared, which bounds the cost of a word that all use


@dataclass(frozen=True, slots=True)
class Story:
    """What stands for one thread or article."""

    id: int
    title: str
    text: str
    time: int  # Unix seconds
    original: int  # its own id, unless it is a repost


@dataclass(slots=True, eq=False)
class Group:
    stories: list[Story] = field(default_factory=list)  # the earliest first
    vectors: list[Vector] = field(default_factory=list)
    centre: Vector = field(default_factory=dict)  # the sum of the vectors
    square: float = 0  # of its length
    latest: int = 0

    def add(self, story: Story, vector: Vector) -> None:
        self.stories.append(story)
        self.vectors.append(vector)
        self.latest = story.time
        for word, weight in vector.items():
            before = self.centre.get(word, 0)
            self.centre[word] = before + weight
            self.square += weight * (2 * before + weight)

    def is_open_to(self, story: Story) -> bool:
        return story.time == NEVER or story.time - self.latest <= SILENCE

    def terms(self) -> list[str]:
        return nlargest(5, self.centre, key=self.centre.__getitem__)

    def typical(self, among: Container[int]) -> Story:
        closeness = [sum(weight * self.centre[word] for word, weight in own.items()) for own in self.vectors]
        places = (at for at, story in enumerate(self.stories) if story.id in among)
        best = max(places, key=lambda at: (bool(self.stories[at].title), round(closeness[at], 6)))
        return self.stories[best]


def group_stories(stories: Sequence[Story]) -> list[Group]:
    """Every story is in one group. Copies of one text stay together, whatever their titles and times."""
    stories = sorted(stories, key=lambda story: (story.time, story.id))
    groups: list[Group] = []
    by_word: dict[str, list[Group]] = defaultdict(list)
    by_original: dict[int, Group] = {}
    for story, vector in zip(stories, _vectors(stories), strict=True):
        group = by_original.get(story.original) or _nearest(story, vector, by_word)
        if group is None:
            groups.append(group := Group())
        for word in vector.keys() - group.centre.keys():
            by_word[word].append(group)
        group.add(story, vector)
        by_original[story.original] = group
    return groups


def _nearest(story: Story, vector: Vector, by_word: dict[str, list[Group]]) -> Group | None:
    products: dict[Group, float] = defaultdict(float)
    shared: dict[Group, int] = defaultdict(int)
    for word, weight in vector.items():
        for group in by_word[word][-_GROUPS_A_WORD:]:
            products[group] += weight * group.centre[word]
            shared[group] += 1
    # The fewer its words, the more a story resembles others by chance.
    best, likeness = None, _LIKENESS * (_WORDS / max(len(vector), 1)) ** 0.5
    for group, product in products.items():
        # One word in common is a subject, not an event.
        if shared[group] > 1 and (cosine := product / group.square**0.5) >= likeness and group.is_open_to(story):
            best, likeness = group, cosine
    return best


def _vectors(stories: Sequence[Story]) -> list[Vector]:
    """TF-IDF, of unit length. A word is weighted by its rarity in general and among these stories."""
    words = user_words()
    is_keyword = cache(words.is_keyword)
    counts = [
        Counter(filter(is_keyword, words.cut(story.title) * _TITLE_WEIGHT + words.cut(story.text))) for story in stories
    ]
    spread = Counter(word for own in counts for word in own)
    # The added stories keep a handful that are all about one thing from cancelling the words they share.
    rarity = {word: idf(word) * log((len(stories) + 100) / count) for word, count in spread.items()}
    vectors = []
    for own in counts:
        top = nlargest(_WORDS, (((1 + log(count)) * rarity[word], word) for word, count in own.items()))
        length = hypot(*(weight for weight, _ in top))
        vectors.append({word: weight / length for weight, word in top})
    return vectors
