"""Template matching: picks the first parse template that fits a page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from webie.model import Route, SiteKind
from webie.page import Html
from webie.templates.parse_template import ParseTemplate
from webie.templates.posts import PagePosition, ParseResult, read_layout
from webie.templates.scope import PageContext
from webie.templates.site import Site

DriftCheck = Callable[[ParseResult, PageContext, PagePosition], str | None]  # gives the fault, if it finds one


@dataclass(slots=True)
class TemplateMatch:
    """The parse templates that were tried on one page, and the result of the one that fits."""

    context: PageContext
    site: Site | None = None
    route: Route | None = None
    position: PagePosition = field(default_factory=PagePosition)
    result: ParseResult | None = None  # by the layout that fits
    rejected: list[ParseResult] = field(default_factory=list)
    expected: bool = False  # a layout should have fitted, so it is drift if none does

    @property
    def name(self) -> str | None:
        if self.site:
            return self.site.template.name
        return Path(self.result.layout.tag.file).stem if self.result else None

    @property
    def nearest(self) -> ParseResult | None:
        """The layout that fits, or else the one that came nearest."""
        ranked = (result for result in self.rejected if result.layout.parts.posts)
        return self.result or max(ranked, key=lambda result: (bool(result.posts), result.found), default=None)

    @property
    def fault(self) -> str | None:
        return self.nearest.fault if self.expected and self.nearest else None

    def try_layouts(self, layouts: Iterable[ParseTemplate], drift_check: DriftCheck | None = None) -> "TemplateMatch":
        for layout in layouts:
            if not layout.is_for(self.context.html):
                continue
            if not layout.parts.posts and not (self.site and layout.parts.when and not layout.parts.rows):
                continue
            result = read_layout(layout, self.context, self.position)
            if drift_check and result.fault is None:
                result.fault = drift_check(result, self.context, self.position)
            if result.fault is None and (self.expected or result.posts or not layout.parts.posts):
                self.result = result
                break
            self.rejected.append(result)
        return self


def match_site(
    html: Html,
    now: datetime,
    site: Site,
    route: Route | None,
    drift_check: DriftCheck | None = None,
    day_first: bool | None = None,
) -> TemplateMatch:
    """With no route, as for a saved page or a view that crawls skip, all of the site's layouts are tried."""
    matched = TemplateMatch(
        PageContext(html, now, site.zone, day_first), site, route, site.position(html.url, route), expected=bool(route)
    )
    if route is None:
        return matched.try_layouts(dict.fromkeys(x for module in site.template.modules for x in site.layouts(module)))
    return matched.try_layouts(
        site.layouts(route.module) if route.module and route.role == "content" else (), drift_check
    )


def match_unbound(
    html: Html, now: datetime, layouts: list[ParseTemplate], kind: SiteKind | None, *, named: bool
) -> TemplateMatch:
    """Parse templates on their own, with no rule to say which is for this page."""
    matched = TemplateMatch(PageContext(html, now, None), position=PagePosition(kind=kind), expected=named)
    return matched.try_layouts(layout for layout in layouts if named or _is_specific(layout))


def _is_specific(layout: ParseTemplate) -> bool:
    """Whether a fit is evidence: a template that only asks for a heading and paragraphs fits any page."""
    parts = layout.parts
    return bool(parts.when) or any("published" in fields for fields in (parts.fields, *(b.fields for b in parts.posts)))
