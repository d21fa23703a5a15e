"""Corrects a learned field by a value that the user has seen on the page."""

from collections.abc import Iterator
from difflib import get_close_matches

from webie.errors import InputError
from webie.learn.selectors.blocks import LearnedBlock
from webie.learn.selectors.fields import breadcrumb_rules, elements_showing, text_rules
from webie.learn.selectors.paths import MARKUP, ancestors, selectors_to
from webie.learn.selectors.rules import Expectation, FieldRule, find, outcome, regex_for, with_attribute
from webie.learn.selectors.times import time_reader
from webie.learn.selectors.training_pages import LabelledPost, TrainingPage
from webie.page import Element, Node, text_of
from webie.templates.parse_template import FIELD_NAMES

PAGE_FIELDS = ("title", "board", "thread")
_PIECES = frozenset("p span b i em strong a font li ul ol pre code".split())


def correct(
    name: str,
    value: str,
    pages: list[TrainingPage],
    page_fields: dict[str, list[FieldRule]],
    blocks: list[LearnedBlock],
) -> bool:
    """Put the example's rule in place of what was learned. False if these pages do not show the value."""
    if name == "published" and pages and not pages[0].context.read(value):
        raise InputError(f'The example published="{value}" is not a time. Copy the time as the page shows it.')
    if name not in PAGE_FIELDS:
        found = [(rule, block) for block in blocks if (rule := _in_block(name, value, block))]
        if found:
            rule, block = min(found, key=lambda pair: pair[0].cost)
            drop = block.fields["text"][0].drop if name == "text" else rule.drop
            block.fields[name] = [FieldRule(rule.selector, rule.regex, drop)]
            if name == "text":
                block.fields.pop("quoted", None)
            return True
    for page in pages:
        root = page.html.root
        rules = [rule for rule in _rules(name, value, root) if _gives(rule, root, name, value)]
        if rules:
            page_fields[name] = [min(rules, key=lambda rule: rule.cost)]
            if name not in PAGE_FIELDS and name != "text" and blocks[0].role in ("article", "topic"):
                blocks[0].fields.pop(name, None)
            return True
    return False


def field_named(name: str) -> str:
    """Any other name makes a field of the user's own, unless it looks like a slip."""
    name = MARKUP["field_names"].get(name, name)
    if name not in FIELD_NAMES and (near := get_close_matches(name, FIELD_NAMES, 1, 0.82)):
        raise InputError(f'There is no field "{name}". Did you mean "{near[0]}"?')
    return str(name)


def missing(name: str, value: str, pages: int) -> InputError:
    where = "the page" if pages == 1 else f"any of the {pages} pages"
    return InputError(f'The example {name}="{value}" is not on {where}. Copy the value as the page shows it.')


def _in_block(name: str, value: str, block: LearnedBlock) -> FieldRule | None:
    """Of the rules that give the value in some post, the one that gives something in most of the others."""
    rules = []
    for sample in [sample for sample in block.samples if _mentions(sample, value)][:4]:
        rules += [rule for rule in _rules(name, value, sample.root) if _gives(rule, sample.root, name, value)]
    cases = [
        Expectation(s.root, None, time_reader(s.context) if name == "published" else str) for s in block.samples[:30]
    ]
    priced = [
        FieldRule(rule.selector, rule.regex, rule.drop, cost=rule.cost + 6 * _empty_share(rule, cases))
        for rule in dict.fromkeys(rules)
    ]
    return min(priced, key=lambda rule: rule.cost, default=None)


def _empty_share(rule: FieldRule, cases: list[Expectation]) -> float:
    return sum(outcome(rule, case) is None for case in cases) / len(cases)


def _mentions(sample: LabelledPost, value: str) -> bool:
    return max(value.split(), key=len) in sample.root.html or value in sample.root.text


def _gives(rule: FieldRule, root: Node, name: str, value: str) -> bool:
    first = next(iter(rule.values(root)), "")
    return (
        value in " ".join(first.split()) and len(find(rule.selector, root)) == 1 if name == "text" else first == value
    )


def _rules(name: str, value: str, root: Node) -> Iterator[FieldRule]:
    for element in elements_showing(root, value)[:6]:
        if name == "text":
            yield from (FieldRule(path, cost=cost) for path, cost in selectors_to(box_of(element, root), root, "body"))
            continue
        yield from text_rules(element, root, value, name)
        if name == "board" and text_of(element) == value:
            yield from breadcrumb_rules(element, root)
    if name != "text":
        yield from _attribute_rules(value, root)


def box_of(element: Element, root: Node) -> Element:
    """An example of a text is a piece of it."""
    return next((e for e in (element, *ancestors(element, root)) if e.tag not in _PIECES or e.attr("class")), element)


def _attribute_rules(value: str, root: Node) -> Iterator[FieldRule]:
    found = 0
    for element in root.iter_elements(include_self=True):
        for name in element.attrs:
            text = element.attr(name) or ""
            if value in text and len(text) < len(value) + 30 and name.replace("-", "").isalnum() and found < 6:
                found += 1
                key = element.attr("name") or element.attr("property") or ""
                if element.tag == "meta" and "'" not in key and "\\" not in key:
                    paths = [(f"css:meta[{'name' if element.attr('name') else 'property'}='{key}']", 1.0)]
                else:
                    paths = selectors_to(element, root)
                yield from (
                    FieldRule(with_attribute(path, name), regex_for(text, value), cost=cost + 1.5)
                    for path, cost in paths
                )
