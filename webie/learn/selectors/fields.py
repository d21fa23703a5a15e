"""Rules for a post's short fields, and for the page's title and board."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from webie.auto.words import any_of, word_list
from webie.learn.selectors.paths import MARKUP, ancestors, best_step, holds, selectors_to, steps_for
from webie.learn.selectors.rules import Expectation, FieldRule, choose, regex_for, support, with_attribute
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage
from webie.page import Element, Node, Text, text_of
from webie.text.counts import parse_count

MOST_MODELS = 5
_LONGEST_LINE = 300
Known = Sequence[tuple[Node, str | None, Element | None]]  # for each root, a value and the element that shows it


def distinct(places: Sequence[tuple[Element, Node]]) -> list[tuple[Element, Node]]:
    """One of each look, since like elements lead to like selectors."""
    signatures = {
        tuple(best_step(part).css for part in (element, *islice(ancestors(element, root), 2))): (element, root)
        for element, root in reversed(places)
    }
    return list(signatures.values())[-MOST_MODELS:]


def elements_showing(root: Node, value: str) -> list[Element]:
    """The smallest elements that show a value, those that show nothing else first."""
    probe = max(value.split(), key=len, default="")
    found = [node.parent for node in root.descendants if type(node) is Text and probe in node.data]
    shown = []
    for element in dict.fromkeys(found[:60]):
        for part in (element, *islice(element.ancestors, 2)) if element is not None else ():
            if isinstance(part, Element) and part.tag not in ("script", "style", "title") and value in text_of(part):
                shown.append(part)
                break
    return sorted(dict.fromkeys(shown), key=lambda element: text_of(element) != value)


def text_rules(element: Element, root: Node, value: str, hint: str = "") -> Iterator[FieldRule]:
    text = text_of(element)
    if value not in text or len(text) > len(value) + _LONGEST_LINE:
        return
    regex = regex_for(text, value)
    others = [
        kid for kid in element.children if isinstance(kid, Element) and kid.text.strip() and value not in kid.text
    ]
    drop = "css:" + ", ".join(dict.fromkeys(best_step(kid).css for kid in others)) if regex and others else ""
    rest = regex_for(text_of(element, set(others)), value) if drop else ""
    for selector, cost in selectors_to(element, root, hint):
        yield FieldRule(selector, regex, cost=cost + 0.7 * bool(regex))
        if drop:
            yield FieldRule(selector, rest, drop, cost=cost + 0.5 + 0.1 * bool(rest))


def meta_rules(root: Node, field: str, gives: Callable[[str], bool]) -> Iterator[FieldRule]:
    for meta in root.select("meta[content]"):
        if (content := meta.attr("content")) and gives(content.strip()):
            for name in MARKUP["meta_attributes"]:
                key = meta.attr(name) or ""
                if re.fullmatch(r"[\w:.-]+", key) and re.search(MARKUP["meta_names"][field], key, re.IGNORECASE):
                    yield FieldRule(f"css:meta[{name}='{key}']::attr(content)", cost=2.2)


def line_rules(known: Known, name: str, others: Sequence[FieldRule] = ()) -> list[FieldRule]:
    """For a field that is a line of text. `others` are further candidates."""
    values = {root: value for root, value, _ in known if value}
    places = [(element, root) for root, value, element in known if value and element is not None]
    candidates = list(others)
    for root, value, element in known[:MOST_MODELS]:
        if value and not isinstance(root, Element):
            candidates += meta_rules(root, name, value.__eq__)
            if element is None or text_of(element) != value:
                places += [(holder, root) for holder in elements_showing(root, value) if not is_in_comment(holder)][:2]
    for element, root in distinct(places):
        candidates += text_rules(element, root, values[root], name)
    return choose(candidates, [Expectation(root, value) for root, value, _ in known])


def is_in_comment(element: Element) -> bool:
    """An article's writer may also have written one of its comments."""
    return element.closest("[id*=comment i], [class*=comment-list i]") is not None


def author_rules(samples: list[LabelledPost]) -> list[FieldRule]:
    rules = line_rules([(s.root, s.post.author, s.nodes.get("author")) for s in samples], "author")
    if not rules:
        return rules
    # A guest's name has no link, but it stands in the same box.
    boxes = [(box, s.root) for s in samples if (box := _only_around(s.nodes.get("author"), s.root)) is not None]
    candidates = [
        FieldRule(path, cost=cost) for box, root in distinct(boxes) for path, cost in selectors_to(box, root, "author")
    ]
    guests = choose(candidates, [Expectation(s.root, s.post.author) for s in samples])
    return list(dict.fromkeys([*rules, *guests[:1]]))


def _only_around(element: Element | None, root: Node) -> Element | None:
    """The largest element around another that shows nothing more."""
    if element is None or element == root:
        return None
    text, found = text_of(element), None
    for above in islice(ancestors(element, root), 4):
        if text_of(above) != text:
            break
        found = above
    return found


def number_rules(samples: list[LabelledPost], name: str) -> list[FieldRule]:
    """For a post's own id or its parent's, which are numbers in an attribute."""
    named = {s.attributes[name][0]: s.attributes[name][1] for s in samples if name in s.attributes}
    candidates = []
    for element, root in distinct([(s.attributes[name][0], s.root) for s in samples if name in s.attributes]):
        attribute = named[element]
        number = "" if (element.attr(attribute) or "").isdigit() else r"(\d+)"
        regex = any_of("quoted_post") if attribute == "href" else number
        for selector, cost in selectors_to(element, root):
            if name == "post_id" or " " in selector:
                candidates.append(FieldRule(with_attribute(selector, attribute), regex, cost=cost))
    cases = [Expectation(s.root, getattr(s.post, name) if name in s.attributes else None) for s in samples]
    return choose(candidates, cases)[:1]


def floor_rules(samples: list[LabelledPost]) -> list[FieldRule]:
    places = [(s.nodes["floor"], s.root) for s in samples if "floor" in s.nodes]
    if len(places) * 2 < len(samples):
        return []
    first = {floor: word for word, floor in reversed(word_list("floors").items())}
    worded = any(not element.text.isascii() or element.text.strip().endswith("#") for element, _ in places)
    words = " ".join(first[floor] for floor in sorted(first)) if worded else ""
    candidates = [
        FieldRule(path, words=words, cost=cost) for e, root in distinct(places) for path, cost in selectors_to(e, root)
    ]
    return choose(
        candidates,
        [
            Expectation(s.root, s.post.floor, lambda text: word_list("floors").get(text) or parse_count(text))
            for s in samples
        ],
    )[:1]


def title_rules(known: Known) -> list[FieldRule]:
    """A title with no name of its own in the markup is safer at the end of a breadcrumb trail, or in <title>."""
    known = [(root, title, _innermost(title, element)) for root, title, element in known]
    others = []
    for root, title, element in known[:MOST_MODELS]:
        trails = breadcrumb_rules(element, root) if element is not None else ()
        others += [replace(rule, cost=rule.cost + 1.5) for rule in trails if rule.selector.endswith("[last()]")]
        if title and (window := root.select_one("title")) is not None and title in (text := text_of(window)):
            others.append(FieldRule("css:title", regex_for(text, title), cost=3.5))
    rules, cases = line_rules(known, "title", others)[:2], [Expectation(root, title) for root, title, _ in known]
    # Of the subjects of a thread's posts, the first is "Re: ..." on a later page.
    if rules and any(len(set(rules[0].values(case.root))) > 1 for case in cases):
        safer = [rule for rule in choose(others, cases)[:1] if support(rule, cases) >= support(rules[0], cases)]
        return [*safer, *rules][:2]
    return rules


def _innermost(title: str | None, heading: Element | None) -> Element | None:
    """On other pages, the heading may also hold a label such as [Solved]."""
    if heading is None:
        return None
    return next((inner for inner in heading.select("[id], span[class]") if text_of(inner) == title), heading)


def board_rules(pages: list[TrainingPage]) -> list[FieldRule]:
    known = [(page.html.root, *page.board) for page in pages]
    candidates = [
        rule for root, _, element in known[:3] if element is not None for rule in breadcrumb_rules(element, root)
    ]
    rules = choose(candidates, [Expectation(root, value) for root, value, _ in known])
    return (rules or line_rules(known, "board"))[:1]


def breadcrumb_rules(element: Element, root: Node) -> Iterator[FieldRule]:
    """A trail is as long as its board is deep, so it is counted from its end; a byline may end in many tags."""
    for distance, trail in enumerate(islice(ancestors(element, root), 6)):
        inner = trail.select("a")
        # A trail may also hold the board's pager, in a box of its own.
        for axis, links in (("//", inner), ("/", [link for link in inner if link.parent == trail])):
            place = next((place for place, link in enumerate(reversed(links)) if holds(link, element)), None)
            if place is not None and place < 4 and 1 < len(links) < 12:
                for step in steps_for(trail, "crumbs"):
                    first = f"id('{trail.attr('id')}')" if "#" in step.css else f"(//{step.xpath})[1]"  # is quicker
                    position = f"last() - {place}" if place else "last()"
                    cost = step.cost + 0.2 * distance + 0.05 * place
                    yield FieldRule(f"({first}{axis}a)[{position}]", cost=cost)
                    ends_trail = place < 2 and len(links) - place > 1
                    yield FieldRule(f"({first}{axis}a)[{len(links) - place}]", cost=cost + ends_trail - 0.1)
