"""One <posts> element: the selector of its boxes and the rules of its fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from webie.learn.selectors import fields
from webie.learn.selectors.paths import holds, steps_for, ways_to
from webie.learn.selectors.rules import Rule, find
from webie.learn.selectors.texts import body_rules, text_fields
from webie.learn.selectors.training_pages import Role, Sample
from webie.page import Element, Node

_MOST_SAMPLES = 120
_BY_PLACE = re.compile(r":nth-[\w-]+\((?!1\))\d+\)(?: > \w+)*(?::has.*)?$")


@dataclass(slots=True)
class Block:
    role: Role
    select: str  # empty for an article, whose fields are relative to the page
    fields: dict[str, list[Rule]]
    samples: list[Sample]


def learn_block(role: Role, samples: list[Sample]) -> Block | None:
    select = ""
    if role != "article":
        select, samples = _select(samples)
    samples = samples[:: len(samples) // _MOST_SAMPLES + 1]
    if not samples or not (bodies := body_rules(samples)):
        return None
    rules = {
        "post_id": fields.number_rules(samples, "post_id"),
        "parent_id": fields.number_rules(samples, "parent_id"),
        "author": fields.author_rules(samples),
        "source": fields.credit_rules(samples, "source"),
        "published": fields.time_rules(samples),
        "floor": fields.floor_rules(samples),
    }
    return Block(role, select, rules | text_fields(samples, bodies), samples)


def _select(samples: list[Sample]) -> tuple[str, list[Sample]]:
    """The best selector for the boxes as found, or for a wrapper within them that has a better name."""
    best: tuple[float, str, list[Sample]] = (0, "", [])
    chains = [list(islice(_wrappers(sample), 8)) for sample in samples]
    for depth in range(min(map(len, chains))):
        rooted = [replace(sample, root=chain[depth]) for sample, chain in zip(samples, chains, strict=True)]
        merit, selector = _cover(rooted)
        if merit - 0.03 * depth > best[0]:
            best = merit - 0.03 * depth, selector, rooted
    hit = {box for page in _pages(samples) for box in find(best[1], page)} if best[1] else set()
    return best[1], [sample for sample in best[2] if sample.root in hit]


def _pages(samples: list[Sample]) -> list[Node]:
    return list(dict.fromkeys(sample.clock.html.root for sample in samples))


def _wrappers(sample: Sample) -> Iterator[Node]:
    needed = [sample.body, *sample.places.values(), *(element for element, _ in sample.attributes.values())]
    box: Node | None = sample.root
    while box is not None:
        yield box
        box = next(
            (kid for kid in box.children if isinstance(kid, Element) and all(holds(kid, e) for e in needed)), None
        )


def _cover(samples: list[Sample]) -> tuple[float, str]:
    """One selector, or two where the first post's box differs, and how good that is."""
    pages = _pages(samples)
    wanted = {sample.root for sample in samples}
    bodies = body_rules(samples[:8])
    places = [(s.root, s.clock.html.root) for s in samples if isinstance(s.root, Element)]
    ways = {way.css: way.cost for box, page in fields.distinct(places) for way in ways_to(box, page, "body")[:40]}
    ways |= {f"{css}:has({mark})": cost + 1 for css, cost in list(ways.items())[:12] for mark in _marks(samples[0])}
    if len(wanted) > len(pages):  # the tenth row is a post only on this page
        ways = {css: cost for css, cost in ways.items() if not _BY_PLACE.search(css)}
    hits = {css: {box for page in pages for box in page.select(css)} for css in ways}
    chosen: list[str] = []
    merit, left = 0.0, set(wanted)
    while left and len(chosen) < 2:
        merits = {
            css: len(hits[css] & left)
            - 0.1 * cost
            - _harm(hits[css] - wanted, bodies, wanted)
            - 0.5 * (pages[0].select_one(css) not in wanted)
            for css, cost in ways.items()
            if hits[css] & left
        }
        css = max(merits, key=merits.__getitem__, default="")
        if not css or merits[css] <= 0:
            break
        chosen.append(css)
        merit += merits[css] - 0.1
        left -= hits[css]
    return merit, f"css:{', '.join(chosen)}" if chosen else ""


def _marks(sample: Sample) -> list[str]:
    """What every post has inside its box, and a table's heading or an advert does not."""
    inside = [e for e in (sample.body, sample.places.get("published")) if e is not None and e != sample.root]
    return [step.css for element in inside if holds(sample.root, element) for step in steps_for(element)]


def _harm(strays: set[Element], bodies: list[Rule], wanted: set[Node]) -> float:
    """A stray box with a body in it would give a false post; one without gives nothing."""
    if len(strays) > 3 * len(wanted) + 10:
        return len(strays)
    false = sum(any(find(rule.selector, box) for rule in bodies) for box in strays)
    return false + 0.06 * bool(strays)
