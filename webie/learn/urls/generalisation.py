"""Generalisation: one URL pattern for several that differ only in their folders, such as sections or months."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import takewhile

from webie.learn.urls.patterns import Part, Placeholder, UrlPattern, slug

_FOLDERS = Placeholder("[^?]+")
Step = tuple[Part, ...]  # a folder, or the file's name with the query


def generalise(patterns: Collection[UrlPattern], fewest: int, others: Collection[str]) -> Iterator[UrlPattern]:
    """The wider patterns that cover at least `fewest` of `patterns`, and none of the paths in `others`."""
    groups: dict[object, list[list[Step]]] = defaultdict(list)
    for steps in map(_steps, patterns):
        name = next(filter(None, reversed(steps)), ())
        for key in (name, (name, len(steps)), (name, len(steps), steps[0])):  # the widest first
            groups[key, bool(steps[-1])].append(steps)
    covered: list[list[Step]] = []
    for group in sorted(groups.values(), key=len, reverse=True):
        if len(group) >= fewest and not any(steps in covered for steps in group):
            wider = _common(group)
            if _is_telling(wider) and not any(map(wider.matches, others)):
                covered += group
                yield wider


def _steps(pattern: UrlPattern) -> list[Step]:
    steps: list[list[Part]] = []
    in_query = False
    for part in pattern.parts:
        if isinstance(part, Placeholder) or in_query:
            steps[-1].append(part)
            continue
        path, mark, query = part.partition("?")
        first, *folders = path.split("/")
        if first:
            steps[-1].append(first)
        steps += [[folder] if folder else [] for folder in folders]
        if in_query := bool(mark):
            steps[-1].append(mark + query)
    return list(map(tuple, steps))


def _common(group: list[list[Step]]) -> UrlPattern:
    if len(set(map(len, group))) == 1:
        steps = [column[0] if _agree(column) else (slug(in_query=False),) for column in zip(*group, strict=True)]
    else:
        shortest = min(map(len, group))
        tail = [column[0] for column in takewhile(_agree, zip(*map(reversed, group), strict=False))][: shortest - 1]
        head = [column[0] for column in takewhile(_agree, zip(*group, strict=False))][: shortest - len(tail) - 1]
        steps = [*head, (_FOLDERS,), *reversed(tail)]
    return UrlPattern.of(part for step in steps for part in ("/", *step))


def _agree(column: tuple[Step, ...]) -> bool:
    return len(set(column)) == 1


def _is_telling(pattern: UrlPattern) -> bool:
    """Whether more is left of it than "any folder"."""
    return bool(pattern.fixed_text.strip("/")) or any("\\d" in slot.regex for slot in pattern.slots)
