"""Selector generation: the CSS and XPath paths to an element. A path that is likelier to break has a higher cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

from webie.page import Element, Node
from webie.page.roles import CRUMBS, TEXT, WRITER, roles_of
from webie.text.wordlists import load_words

MARKUP = load_words("webie.learn.selectors", "markup.toml")
_VOLATILE = re.compile(MARKUP["volatile_class"], re.IGNORECASE)
_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_NUMBERED = re.compile(r"([A-Za-z_-]+)\d+[\w-]*", re.ASCII)
_SCRAMBLED = re.compile(r"(?=.{14})[a-z]*(?:[A-Z]+[a-z]{0,5}){6,}+")  # made anew for each page, to foil scrapers
_TELLING_TAGS = frozenset("h1 h2 h3 h4 time abbr cite article blockquote header aside main body".split())


@dataclass(frozen=True, slots=True)
class SelectorPath:
    """One selector in both spellings."""

    css: str
    xpath: str
    cost: float

    def then(self, step: "SelectorPath", *, child: bool) -> "SelectorPath":
        """An anchored step costs less than a bare one, but never less than a good class does."""
        cost = 0.35 + 0.75 * max(self.cost, step.cost) if step.cost < 2 else 0.5 + self.cost + 0.3 * (not child)
        return SelectorPath(
            f"{self.css}{' > ' if child else ' '}{step.css}",
            f"{self.xpath}{'/' if child else '//'}{step.xpath}",
            cost + 0.1 * (self.cost + step.cost),
        )


def _suits(name: str, hint: str) -> bool:
    return bool(roles_of(name) & {"author": WRITER, "body": TEXT, "crumbs": CRUMBS}.get(hint, 0))


def steps_for(element: Element, hint: str = "") -> list[SelectorPath]:
    """`hint` names the vocabulary that suits the field, such as "author"."""
    tag = element.tag if _IDENTIFIER.fullmatch(element.tag) else "*"
    steps = [SelectorPath(tag, tag, 1.3 if tag in _TELLING_TAGS else 2.5)]
    identity = element.attr("id") or ""
    if numbered := _NUMBERED.fullmatch(identity):
        steps.append(
            SelectorPath(
                f"{tag}[id^={numbered[1]}]",
                f"{tag}[starts-with(@id, '{numbered[1]}')]",
                0.8 + 0.3 * (len(numbered[1]) < 3),
            )
        )
    elif _IDENTIFIER.fullmatch(identity):
        steps.append(SelectorPath(f"{tag}#{identity}", f"{tag}[@id='{identity}']", 0.7))
    if _IDENTIFIER.fullmatch(role := element.attr("itemprop") or ""):
        steps.append(SelectorPath(f"{tag}[itemprop={role}]", f"{tag}[@itemprop='{role}']", 1.0))
    if tag in ("td", "table") and re.fullmatch(r"\d+%?", width := element.attr("width") or ""):
        steps.append(SelectorPath(f"{tag}[width='{width}']", f"{tag}[@width='{width}']", 1.9))
    for place, name in enumerate((element.attr("class") or "").split()[:6]):
        if _IDENTIFIER.fullmatch(name):
            cost = 1 + 0.05 * place + 1.6 * bool(_VOLATILE.search(name)) + 0.8 * bool(re.search(r"\d{3}|-\d+$", name))
            cost += 1.8 * bool(_SCRAMBLED.fullmatch(name))
            steps.append(SelectorPath(f"{tag}.{name}", f"{tag}[has-class('{name}')]", cost - 0.25 * _suits(name, hint)))
    return steps


def best_step(element: Element) -> SelectorPath:
    return min(steps_for(element), key=lambda step: step.cost)


def ancestors(element: Element, root: Node) -> Iterator[Element]:
    """Those below `root`, nearest first."""
    for above in element.ancestors:
        if above == root or not isinstance(above, Element) or above.tag == "html":
            return
        yield above


def paths_to(element: Element, root: Node, hint: str = "") -> list[SelectorPath]:
    """From `root` down to an element: by itself, below one or two anchors, and as a last resort by position."""
    own = steps_for(element, hint)
    above = [steps_for(each, hint) for each in islice(ancestors(element, root), 7)]
    paths = list(own)
    for distance, steps in enumerate(above):
        anchors = [step for step in steps if step.cost < 2 or not distance]
        paths += [_farther(a.then(step, child=not distance), distance) for a, step in product(anchors, own)]
        if distance:
            near = [p.then(step, child=True) for p, step in product(_best(above[0]), _best(own))]
            paths += [
                _farther(a.then(path, child=distance == 1), distance + 4) for a, path in product(_best(anchors), near)
            ]
    return sorted([*paths, *_by_position(element, root, hint)], key=lambda path: path.cost)


def _best(steps: list[SelectorPath]) -> list[SelectorPath]:
    return sorted(steps, key=lambda step: step.cost)[:2]


def _farther(path: SelectorPath, distance: int) -> SelectorPath:
    return SelectorPath(path.css, path.xpath, path.cost + 0.04 * distance)


def _by_position(element: Element, root: Node, hint: str) -> Iterator[SelectorPath]:
    css: list[str] = []
    xpath: list[str] = []
    for depth, part in enumerate(islice((element, *ancestors(element, root)), 30)):
        if depth:
            for anchor in _best(steps_for(part, hint)):
                if anchor.cost < 2:
                    yield SelectorPath(
                        " > ".join([anchor.css, *css]),
                        "/".join([anchor.xpath, *xpath]),
                        2.5 + anchor.cost + 0.2 * depth,
                    )
        tag = steps_for(part)[0].css
        twins = [kid for kid in (part.parent or root).children if isinstance(kid, Element) and tag in ("*", kid.tag)]
        if len(twins) > 200:
            return
        place = twins.index(part) + 1
        css.insert(0, f"{tag}:nth-{'child' if tag == '*' else 'of-type'}({place})" if len(twins) > 1 else tag)
        xpath.insert(0, f"{tag}[{place}]" if len(twins) > 1 else tag)
        if part.parent == root:
            yield SelectorPath(" > ".join([":scope", *css]), "/".join(xpath), 3.6 + 0.2 * depth)


def holds(outer: Node, inner: Node) -> bool:
    return outer == inner or any(above == outer for above in inner.ancestors)


def selectors_to(element: Element, root: Node, hint: str = "") -> list[tuple[str, float]]:
    """As a template writes them. The element is `root`, lies in it, or lies in one of the rows after it."""
    if element == root:
        return [(".", 0.5)]
    if holds(root, element):
        return [(f"css:{path.css}", path.cost) for path in paths_to(element, root, hint)]
    rows = [row for row in islice(root.next_siblings, 40) if isinstance(row, Element)]
    for place, row in enumerate(rows, 1):
        if holds(row, element):
            count = sum(other.tag == row.tag for other in rows[:place])
            axis = f"following-sibling::{steps_for(row)[0].xpath}[{count}]"
            if row == element:
                return [(axis, 1)]
            return [(f"{axis}//{path.xpath}", path.cost) for path in paths_to(element, row, hint)]
    return []
