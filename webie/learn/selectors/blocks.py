"""One <posts> element: the selector of its boxes and the rules of its fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from webie.learn.selectors import fields
from webie.learn.selectors.paths import best_step, holds, paths_to, steps_for
from webie.learn.selectors.rules import FieldRule, find
from webie.learn.selectors.texts import body_rules, text_fields
from webie.learn.selectors.times import time_rules
from webie.learn.selectors.training_pages import LabelledPost, Role
from webie.page import Element, Node

_MOST_SAMPLES, _MOST_MARKS = 120, 300
_BY_PLACE = re.compile(r":nth-[\w-]+\((?!1\))\d+\)(?: > \w+)*(?::has.*)?$")


@dataclass(slots=True)
class LearnedBlock:
    """The rules of one <posts> element, and the posts that they were learned from."""

    role: Role
    select: str  # empty for an article, whose fields are relative to the page
    fields: dict[str, list[FieldRule]]
    samples: list[LabelledPost]


def learn_block(role: Role, samples: list[LabelledPost]) -> LearnedBlock | None:
    select, samples = _select(samples)
    samples = samples[:: len(samples) // _MOST_SAMPLES + 1]
    if not samples or not (bodies := body_rules(samples)):
        return None
    rules = {
        "post_id": fields.number_rules(samples, "post_id"),
        "parent_id": fields.number_rules(samples, "parent_id"),
        "author": fields.author_rules(samples),
        "published": time_rules(samples),
        "floor": fields.floor_rules(samples),
    }
    return LearnedBlock(role, select, rules | text_fields(samples, bodies), samples)


def _select(samples: list[LabelledPost]) -> tuple[str, list[LabelledPost]]:
    """The best selector for the boxes as found, or for a wrapper within them that has a better name."""
    best: tuple[float, str, list[LabelledPost]] = (0, "", [])
    chains = [list(islice(_wrappers(sample), 8)) for sample in samples]
    for depth in range(min(map(len, chains))):
        rooted = [replace(sample, root=chain[depth]) for sample, chain in zip(samples, chains, strict=True)]
        score, selector = _cover(rooted)
        if score - 0.03 * depth > best[0]:
            best = score - 0.03 * depth, selector, rooted
    hit = {box for page in _pages(samples) for box in find(best[1], page)} if best[1] else set()
    return best[1], [sample for sample in best[2] if sample.root in hit]


def _pages(samples: list[LabelledPost]) -> list[Node]:
    return list(dict.fromkeys(sample.context.html.root for sample in samples))


def _wrappers(sample: LabelledPost) -> Iterator[Node]:
    needed = [sample.body, *sample.nodes.values(), *(element for element, _ in sample.attributes.values())]
    box: Node | None = sample.root
    while box is not None:
        yield box
        box = next(
            (kid for kid in box.children if isinstance(kid, Element) and all(holds(kid, e) for e in needed)), None
        )


def _cover(samples: list[LabelledPost]) -> tuple[float, str]:
    """One selector, or two where the first post's box differs, and how good that is."""
    pages = _pages(samples)
    wanted = {sample.root for sample in samples}
    bodies = body_rules(samples[:8])
    places = [(s.root, s.context.html.root) for s in samples if isinstance(s.root, Element)]
    paths = {path.css: path.cost for box, page in fields.distinct(places) for path in paths_to(box, page, "body")[:40]}
    paths |= {f"{css}:has({mark})": cost + 1 for css, cost in list(paths.items())[:12] for mark in _marks(samples[0])}
    if len(wanted) > len(pages):  # the tenth row is a post only on this page
        paths = {css: cost for css, cost in paths.items() if not _BY_PLACE.search(css)}
    hits = {css: {box for page in pages for box in page.select(css)} for css in paths}
    for css in sorted(paths, key=lambda css: (len(hits[css] ^ wanted), paths[css]))[:3]:
        if 0 < len(strays := hits[css] - wanted) < 3 * len(wanted):
            marked = f"{css}:has({_own_mark(samples, strays)})"
            paths[marked], hits[marked] = paths[css] + 1, {box for page in pages for box in page.select(marked)}
    chosen: list[str] = []
    score, left = 0.0, set(wanted)
    while left and len(chosen) < 2:
        scores = {
            css: len(hits[css] & left)
            - 0.1 * cost
            - _harm(hits[css] - wanted, bodies, wanted)
            - 0.5 * (pages[0].select_one(css) not in wanted)
            for css, cost in paths.items()
            if hits[css] & left
        }
        css = max(scores, key=scores.__getitem__, default="")
        if not css or scores[css] <= 0:
            break
        chosen.append(css)
        score += scores[css] - 0.1
        left -= hits[css]
    return score, f"css:{', '.join(chosen)}" if chosen else ""


def _marks(sample: LabelledPost) -> list[str]:
    """What every post has inside its box, and a table's heading or an advert does not."""
    inside = [e for e in (sample.body, sample.nodes.get("published")) if e is not None and e != sample.root]
    return [step.css for element in inside if holds(sample.root, element) for step in steps_for(element)]


def _own_mark(samples: list[LabelledPost], strays: set[Element]) -> str:
    """What the posts have and the other boxes of a selector lack, where a decoy or an advert copies their markup."""
    inside = islice(samples[0].root.iter_elements(), _MOST_MARKS)
    marks = dict.fromkeys(best_step(each).css for each in inside if each.tag not in ("a", "img"))  # a guest lacks some

    def errors(mark: str) -> int:
        lost = sum(sample.root.select_one(mark) is None for sample in samples)
        return lost + sum(box.select_one(mark) is not None for box in strays)

    return min(marks, key=errors, default="*")


def _harm(strays: set[Element], bodies: list[FieldRule], wanted: set[Node]) -> float:
    """A stray box with a body in it would give a false post; one without gives nothing."""
    if len(strays) > 3 * len(wanted) + 10:
        return len(strays)
    false = sum(any(find(rule.selector, box) for rule in bodies) for box in strays)
    return false + 0.06 * bool(strays)
