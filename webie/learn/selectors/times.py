"""Rules for the time of a post."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice, product

from webie.learn.evidence import text_nodes
from webie.learn.selectors.corrections import LONGEST_BYLINE
from webie.learn.selectors.fields import MOST_MODELS, distinct, meta_rules
from webie.learn.selectors.paths import ancestors, holds, paths_to, selectors_to
from webie.learn.selectors.rules import Expectation, FieldRule, choose, harmless, outcome, support, with_attribute
from webie.learn.selectors.training_pages import LabelledPost
from webie.page import Element, Node, text_of
from webie.templates.scope import PageContext
from webie.text.times import find_times

_WITH_YEAR = r"(?s)^(.*\d{4}.*)"
_UTC = re.compile(r"(?:\dZ|\+00:?00|UTC|^\d{10,13})$")
_LABEL = re.compile(r"([A-Za-z]{4,12}|[^\W\dA-Za-z]{2,4})\s*[:：]\s*$")
_CLOCK = re.compile(r"(?:[上下]午)?\d\d?:\d\d(?: ?[AaPp][Mm]| ?[上下]午)?")
_LONGEST_CARD = 1000  # a table of a document's particulars
_LEVELS_ABOVE, _PATHS_TRIED = 4, 12


def time_reader(context: PageContext) -> Callable[[str], object]:
    return lambda text: moment.time if (moment := context.read(text)) else None


def time_rules(samples: list[LabelledPost]) -> list[FieldRule]:
    """An attribute with the exact time first, then the text."""
    cases = [Expectation(s.root, s.post.published, time_reader(s.context)) for s in samples]
    exact = choose(_time_attribute_rules(samples), cases)
    # Only recent posts may have a tooltip, so the text is kept too, and judged by what it says itself.
    shown = [(s, s.nodes["published"]) for s in samples if "published" in s.nodes]
    roots = {s.root: time_reader(s.context)(text) for s, element in shown if (text := text_of(element))}
    cases_shown = [replace(case, wanted=roots.get(case.root) if exact else case.wanted) for case in cases]
    lines = [(_line_around(element, s.root), s.root) for s, element in shown]
    candidates = [
        FieldRule(path, cost=cost) for element, root in distinct(lines) for path, cost in selectors_to(element, root)
    ]
    candidates += [
        FieldRule(path, cost=cost + 1)
        for element, root in distinct([(element, s.root) for s, element in shown])
        for path, cost in selectors_to(element, root)
    ]
    # Old and recent times often differ in their tag.
    candidates += [
        replace(rule, selector=bare, cost=rule.cost - 0.01)
        for rule in candidates
        if (bare := re.sub(r"\b(?:span|abbr|time)(\.[\w-]+)$", r"\1", rule.selector)) != rule.selector
    ]
    texts = choose(candidates, cases_shown) or choose(_without_names(candidates), cases_shown)
    texts = texts or choose(_spaced([(element, s.root) for s, element in shown]), cases_shown)
    if texts and not exact and texts[0].selector.startswith("css:") and isinstance(samples[0].root, Element):
        tooltip = FieldRule(f"{texts[0].selector} [title]::attr(title)")
        exact = [tooltip] if harmless(tooltip, cases) else []
    is_utc = any(_UTC.search(value) for rule in exact[:2] for s in samples[:5] for value in rule.values(s.root))
    agrees = any("published" in s.attributes and re.search(_WITH_YEAR, element.text) for s, element in shown)
    # The reader prefers the site's own clock to UTC, where an older post shows it in full.
    dated = [replace(rule, regex=_WITH_YEAR) for rule in texts[:1] if is_utc and not agrees]
    return [*(rule for rule in dated if harmless(rule, cases)), *exact[:2], *texts[:2]]


def article_time_rules(samples: list[LabelledPost]) -> list[FieldRule]:
    """The time that the page shows, unless that for machines is more exact, or all that a recent article has."""
    cases = [Expectation(s.root, s.post.published, time_reader(s.context)) for s in samples]
    exact = choose(_time_attribute_rules(samples), cases)[:1]
    owners = {s.root: s for s in samples}
    places = distinct([(s.nodes["published"], s.root) for s in samples if "published" in s.nodes])
    candidates = [rule for element, root in places for rule in _shown_time_rules(element, owners[root])]
    shown = choose(candidates, cases)[:2] or choose(_spaced(places), cases)[:1]
    if not (shown or exact):  # the labels may differ in how exact they are
        return choose(candidates, [replace(case, wanted=_day(case.wanted)) for case in cases], _day_given)[:1]
    if shown and exact and support(shown[0], cases) >= support(exact[0], cases):
        return [replace(shown[0], regex=shown[0].regex or _WITH_YEAR), *exact, *shown[: not shown[0].regex]]
    return [*exact, *shown]


def _day_given(rule: FieldRule, case: Expectation) -> object:
    return _day(outcome(rule, case))


def _day(time: object) -> object:
    return time.date() if isinstance(time, datetime) else None


def _shown_time_rules(element: Element, sample: LabelledPost) -> Iterator[FieldRule]:
    """By the element or a short line around it; by its label in a larger box; or joined to a clock time elsewhere."""
    root, context = sample.root, sample.context
    for level, box in enumerate((element, *islice(ancestors(element, root), _LEVELS_ABOVE))):
        text = text_of(box)[:_LONGEST_CARD]
        moments = find_times(text, now=context.now, zone=context.zone, day_first=context.day_first)
        start = next((moment.start for moment in moments if moment.time == sample.post.published), 0)
        label = _LABEL.search(text[:start])
        for selector, cost in selectors_to(box, root)[:_PATHS_TRIED]:
            if len(text) < LONGEST_BYLINE and (not level or "\n" not in text):
                yield FieldRule(selector, cost=cost + 0.2 * level + (len(moments) > 1))
            if label and len(text) < _LONGEST_CARD:
                yield FieldRule(selector, rf"{label[1]}\s*[:：]\s*(.+)", cost=cost + 0.2 * level + 0.3)
    # A diary gives the day above an entry, and the hour below it: "posted by Ann at 4:03 PM".
    for clock in islice((node.parent for node in text_nodes(root) if _CLOCK.fullmatch(node.data.strip())), 1):
        assert isinstance(clock, Element)
        for day, hour in product(paths_to(element, root)[:2], paths_to(clock, root)[:2]):
            yield FieldRule(f"concat(//{day.xpath}, ' ', normalize-space(//{hour.xpath}))", cost=day.cost + hour.cost)


def _spaced(places: list[tuple[Element, Node]]) -> Iterator[FieldRule]:
    """A day and a clock time may be parted by markup alone, so that their digits run together."""
    for element, root in distinct(places):
        for path in paths_to(element, root)[:8] if element != root and holds(root, element) else ():
            pieces = (f"(.//{path.xpath}//text()[normalize-space()])[{place}]" for place in (1, 2, 3))
            joined = ", ' ', ".join(pieces)
            yield FieldRule(f"concat({joined})", cost=path.cost)


def _without_names(rules: list[FieldRule]) -> list[FieldRule]:
    return [replace(rule, drop="css:a") for rule in rules]


def _line_around(element: Element, root: Node) -> Element:
    """The element with a tooltip around a time may be there only while the time is recent, or old."""
    parent = element.parent
    if element.attr("title") and element != root and isinstance(parent, Element) and len(parent.text.strip()) < 60:
        return parent
    return element


def _tells_time(sample: LabelledPost, text: str) -> bool:
    return 0 < len(text) < 40 and time_reader(sample.context)(text) == sample.post.published


def _time_attribute_rules(samples: list[LabelledPost]) -> Iterator[FieldRule]:
    named = {s.attributes["published"][0]: s.attributes["published"][1] for s in samples if "published" in s.attributes}
    places = [(s.attributes["published"][0], s.root) for s in samples if "published" in s.attributes]
    for sample in samples[:MOST_MODELS]:
        if not isinstance(sample.root, Element):
            yield from meta_rules(sample.root, "published", partial(_tells_time, sample))
            if (element := sample.nodes.get("published")) is not None:
                for each in (element, *element.select("[datetime], [title]")):
                    named[each] = "datetime" if each.attr("datetime") else "title"
                    places.append((each, sample.root))
    for element, root in distinct(places):
        for selector, cost in selectors_to(element, root):
            yield FieldRule(with_attribute(selector, named[element]), cost=cost)
