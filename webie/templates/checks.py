"""Runs the example URLs of URL templates, and looks for likely slips in parse templates."""

from collections.abc import Iterator

from webie.page import Resolver
from webie.templates.library import Library
from webie.templates.parse_template import ParseTemplate
from webie.templates.site import Site
from webie.templates.source import Tag
from webie.templates.url_template import UrlTemplate
from webie.templates.validation import MUST_VARY, SEARCHES_THE_PAGE

EXAMPLE_INSTALL = "http://example.com/bbs/"  # where the examples of an engine take it to be installed


def failures(library: Library, template: UrlTemplate) -> list[str]:
    """What is wrong with a template that loads, each as "file:line: cause"."""
    template.check()
    library.check_modules(template.tag.children("url"))
    causes = []
    for tag in template.examples:
        by_fingerprint = template.is_engine and not template.hosts
        site = library.site(template.name, EXAMPLE_INSTALL if by_fingerprint else f"{Resolver(tag.text).origin}/")
        if site and (cause := _example_failure(site, tag)):
            causes.append(f"{tag.place}: {tag.text} {cause}")
    return causes


def _example_failure(site: Site, example: Tag) -> str | None:
    match = site.match(example.text)
    if not example.flag("fetched", True):
        return f"should not be fetched, but the rule at {match.rule.place} lets it through." if match else None
    if match is None:
        return "is not let through: check the <host>, <skip> and <url> elements."
    for name in ("role", "module", "thread", "page"):
        if (expected := example.get(name)) and str(got := getattr(match.route, name)) != expected:
            return f"has {name} {got}, not {expected}, by the rule at {match.rule.place}."
    if other := example.get("same-as"):
        route = site.route(other)
        if route is None or route.identity != match.route.identity:
            return f"is {match.route.identity}, but {other} is {route.identity if route else 'not let through'}."
    return None


def warnings(layout: ParseTemplate) -> Iterator[str]:
    for block in layout.parts.posts:
        for name in MUST_VARY:
            for field in block.fields.get(name, ()) if block.select and block.kind in ("", "reply") else ():
                if field.selector.is_absolute:
                    yield f"{field.place}: <{name}> would be the same for every post. {SEARCHES_THE_PAGE}."
