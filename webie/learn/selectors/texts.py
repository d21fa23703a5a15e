"""Rules for a post's text: where it is, what is quoted in it, and what to drop from it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, takewhile
from typing import Literal

from webie.learn.selectors.fields import distinct
from webie.learn.selectors.paths import MARKUP, ancestors, paths_to, selectors_to
from webie.learn.selectors.rules import Expectation, FieldRule, choose, find
from webie.learn.selectors.training_pages import LabelledPost
from webie.page import Element, Node, Text, text_of

_MOST_DROPS = 10
_TAG_AND_CLASS = re.compile(r"(\w+)(?:\.([\w-]+))?")
Purpose = Literal["drop", "quote"]


def body_rules(samples: list[LabelledPost]) -> list[FieldRule]:
    candidates = [
        FieldRule(selector, cost=cost)
        for body, root in distinct([(sample.body, sample.root) for sample in samples])
        for selector, cost in selectors_to(body, root, "body")
    ]
    cases = [Expectation(sample.root, sample.body) for sample in samples]
    narrowed = [
        rule for plain in sorted(candidates, key=lambda rule: rule.cost)[:4] for rule in _narrowed(plain, samples)
    ]
    return choose([*candidates, *narrowed], cases, _own_hit)


def _narrowed(rule: FieldRule, samples: list[LabelledPost]) -> Iterator[FieldRule]:
    """A signature may have the text's class, and one more of its own."""
    hits = [(hit, s) for s in samples[:30] for hit in find(rule.selector, s.root)[:3] if isinstance(hit, Element)]
    names = {name for hit, s in hits if hit != s.body for name in (hit.attr("class") or "").split()}
    names -= {name for s in samples for name in (s.body.attr("class") or "").split()}
    for name in sorted(names)[:4] if rule.selector.startswith("css:") else ():
        if re.fullmatch(r"[A-Za-z_][\w-]*", name):
            yield FieldRule(f"{rule.selector}:not(.{name})", cost=rule.cost + 0.5)


def _own_hit(rule: FieldRule, case: Expectation) -> object:
    """The texts of all hits are joined, so one too many is as bad as a wrong one. Nested posts have their own."""
    hits = [hit for hit in find(rule.selector, case.root)[:50] if isinstance(hit, Element)]
    if len(hits) > 1 and hits[0] == case.wanted:
        hits[1:] = [
            hit
            for hit in hits[1:]
            if not _is_inside(hit, hits[0], case.root) and (hit.text.strip() or hit.select_one("img"))
        ]
    return hits[0] if len(hits) == 1 else hits or None


def _is_inside(hit: Element, body: Element, root: Node) -> bool:
    """Whether a hit lies in the body, or in a post of its own that is nested in `root`."""
    return any(above == body or _is_like(above, root) for above in ancestors(hit, root))


def _is_like(element: Element, root: Node) -> bool:
    if not isinstance(root, Element) or element.tag != root.tag:
        return False
    names, others = ((each.attr("class") or "").split() for each in (element, root))
    return not set(names).isdisjoint(others) or (element.tag == "li" and not names and not others)


def text_fields(samples: list[LabelledPost], bodies: list[FieldRule]) -> dict[str, list[FieldRule]]:
    """The <quoted> and <text> lines, with the common patterns added that the training pages may lack."""
    kept = {sample: _kept(sample) for sample in samples}
    dropped = _covering("drop", [(node, s) for s in samples for node in (*s.beside, *s.boilerplate)], kept)
    quotes = _covering("quote", [(node, s) for s in samples for node in s.quotes], kept)
    body = bodies[0].selector
    if body.startswith("following-sibling"):  # CSS cannot leave the post's first row
        drop = " | ".join(f"descendant::{step}" for step in _xpath_steps(dropped))
        quoted = " | ".join(f"{body}//{step}" for step in _xpath_steps(quotes))
    else:
        drop = f"css:{', '.join(dropped)}" if dropped else ""
        within = "css:" if body == "." else f"{body} "
        quoted = within + _any_of(quotes) if quotes else ""
    # In "name: words", the colon may be inside the box of the words.
    colon = r"[:：\s]*" if any(map(_opens_with_colon, samples[:5])) else ""
    if _has_ruled_signatures(samples):
        regex = rf"(?s)^{colon}(.*?)(?:_{{8,}}(?:\n.{{0,600}})?)?$"
    else:
        regex = f"(?s)^{colon}(.*)" if colon else ""
    return {
        "quoted": [FieldRule(quoted, drop=f"css:{MARKUP['quote_head']}")] if quoted else [],
        "text": [FieldRule(rule.selector, regex, drop) for rule in bodies],
    }


def _has_ruled_signatures(samples: list[LabelledPost]) -> bool:
    """Those that only a line of underscores sets apart, which no selector can drop."""
    if samples[0].body.select_one(MARKUP["ruled_signatures"]) is not None:
        return True
    return any(type(node) is Text and node.data.strip().startswith("_" * 8) for s in samples for node in s.boilerplate)


def _opens_with_colon(sample: LabelledPost) -> bool:
    elements = {node for node in sample.beside if isinstance(node, Element)}
    return text_of(sample.body, elements).startswith((":", "：")) and not sample.post.text.startswith((":", "："))


def _xpath_steps(selectors: list[str]) -> list[str]:
    """Those that are only a tag, or a tag and a class."""
    simple = filter(None, map(_TAG_AND_CLASS.fullmatch, selectors))
    return [f"{match[1]}[has-class('{match[2]}')]" if match[2] else match[1] for match in simple]


def _any_of(selectors: list[str]) -> str:
    return selectors[0] if len(selectors) == 1 else f":is({', '.join(selectors)})"


def _kept(sample: LabelledPost) -> set[Node]:
    """The elements that hold some of the post's text, and those around them."""
    left_out = {*sample.beside, *sample.boilerplate, *sample.quotes}
    words = set(sample.post.text.split())
    kept: set[Node] = {sample.body, *sample.body.ancestors}
    stack: list[Node] = [sample.body]
    while stack:
        node = stack.pop()
        children = [child for child in node.children if child not in left_out]
        stack += [child for child in children if isinstance(child, Element) and child.tag not in ("script", "style")]
        openings = [child.data.split()[0] for child in children if isinstance(child, Text) and child.data.strip()]
        if any(opening in words or opening in sample.post.text for opening in openings):
            kept.update(list(takewhile(lambda above: above not in kept, chain([node], node.ancestors))))
    return kept


def _cuts(css: str, purpose: Purpose, kept: dict[LabelledPost, set[Node]]) -> bool:
    """Quotes are looked for in the body, and what is dropped in the whole post."""
    return any(
        not nodes.isdisjoint((s.body if purpose == "quote" else s.root).select(css)) for s, nodes in kept.items()
    )


def _common(purpose: Purpose, kept: dict[LabelledPost, set[Node]]) -> list[str]:
    """The patterns that suit these pages."""
    sample = next(iter(kept))
    suited = [css for css, sign in MARKUP[purpose].items() if sample.context.html.root.select_one(sign) is not None]
    return [css for css in suited if not _cuts(css, purpose, kept)]


def _covering(
    purpose: Purpose, unwanted: list[tuple[Node, LabelledPost]], kept: dict[LabelledPost, set[Node]]
) -> list[str]:
    """Few selectors that hit the unwanted elements and none of the text."""
    chosen = _common(purpose, kept)
    most = len(chosen) + _MOST_DROPS
    is_safe = cache(lambda css: not _cuts(css, purpose, kept))
    for node, sample in unwanted[:300]:
        if not isinstance(node, Element) or not (node.text.strip() or node.select_one("img")) or len(chosen) == most:
            continue
        if not any(node.matches(css) for css in chosen if ":scope" not in css):
            chosen += islice(filter(is_safe, islice(_paths_in(node, sample), 30)), 1)
    return list(dict.fromkeys(chosen))


def _paths_in(element: Element, sample: LabelledPost) -> Iterator[str]:
    """A bare tag or a position would also hit what writers put there, except in a post's own heading."""
    if element in sample.beside:
        yield from (path.css for path in paths_to(element, sample.root))
        return
    for path in paths_to(element, sample.body):
        if path.css in MARKUP["not_prose"] or (path.cost < 3 and not path.css.rpartition(" ")[2].isalnum()):
            yield path.css
