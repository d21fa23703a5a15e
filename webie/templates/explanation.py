"""Why a page was read as it was, for someone who is writing a template."""

from dataclasses import dataclass, field

from webie.model import Page
from webie.templates.fields import Field, Fields
from webie.templates.matching import TemplateMatch
from webie.templates.post_fields import COUNTS
from webie.templates.posts import ParseResult
from webie.templates.scope import Scope, page_scope


@dataclass(frozen=True, slots=True)
class FieldReport:
    """How often one field of a template was filled."""

    name: str
    place: str
    filled: int
    of: int
    cause: str | None  # why it is empty where it is


@dataclass(slots=True)
class Explanation:
    """A page's posts, with the rule and the template that read them."""

    page: Page
    site: str
    rule: str
    layout: str
    rejected: list[str] = field(default_factory=list)
    fields: list[FieldReport] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Site:     {self.site}", f"Rule:     {self.rule}", f"Template: {self.layout}"]
        lines += [f"Not used: {cause}" for cause in self.rejected]
        lines += [
            f"  {f.name:<12} {f.filled}/{f.of}" + (f"  {f.place}: {f.cause}" if f.cause else "") for f in self.fields
        ]
        return "\n".join(lines)


def explain_match(matched: TemplateMatch, page: Page) -> Explanation:
    nearest = matched.nearest
    if matched.result:
        layout = matched.result.layout.tag.place
    elif page.obstacle:
        layout = f"none; the page holds no posts ({page.obstacle})"
    elif matched.route and matched.route.role != "content":
        layout = f"none; a {matched.route.role} page gives links, not posts"
    else:
        layout = "none fits, so the page was read without one"
    rejected = [result.fault for result in matched.rejected if result.fault and result.layout.parts.posts]
    return Explanation(
        page, _site(matched), _rule(matched), layout, rejected, _fields(nearest, matched) if nearest else []
    )


def _site(matched: TemplateMatch) -> str:
    if matched.site is None:
        return "no URL template has this host or this page's fingerprint"
    template = matched.site.template
    how = f"by fingerprint, installed at {matched.site.base or 'an unknown URL'}" if template.is_engine else "by host"
    return f"{template.name} ({template.path}), {how}"


def _rule(matched: TemplateMatch) -> str:
    url = matched.context.html.url
    if not url:
        return "none; the page has no URL"
    match = matched.site.match(url) if matched.site else None
    if match is None:
        return "none lets this URL through, so a crawl would not fetch it" if matched.site else "none"
    route = match.route
    return f"{match.rule.place} {match.rule.written} gives {route.module or route.role}, identity {route.identity}"


def _fields(result: ParseResult, matched: TemplateMatch) -> list[FieldReport]:
    parts = result.layout.parts
    page = page_scope(parts, matched.context.html)
    if page is None:
        return []
    reports = _reports(parts.fields | parts.extra, [page], matched)
    for block in parts.posts:
        scopes = page.select(block)
        if block.select:
            cause = None if scopes else f'"{block.select.written}" finds nothing'
            reports.append(FieldReport("posts", block.place, len(scopes), len(scopes), cause))
        reports += _reports(block.fields | block.extra, scopes, matched) if scopes else []
    return reports


def _reports(fields: Fields, scopes: list[Scope], matched: TemplateMatch) -> list[FieldReport]:
    reports = []
    for name, alternatives in fields.items():
        empty = [scope for scope in scopes if not _has_value(name, scope, alternatives, matched)]
        cause = _cause(name, empty[0], alternatives) if empty else None
        reports.append(FieldReport(name, alternatives[0].place, len(scopes) - len(empty), len(scopes), cause))
    return reports


def _has_value(name: str, scope: Scope, fields: tuple[Field, ...], matched: TemplateMatch) -> bool:
    if name == "published":
        return scope.moment(fields, matched.context) is not None
    if name == "images":
        return any(scope.hits(way.selector) for way in fields)
    if name in COUNTS:
        return scope.count(fields) is not None
    return scope.text(fields) is not None


def _cause(name: str, scope: Scope, fields: tuple[Field, ...]) -> str:
    for way in fields:
        if not (hits := scope.hits(way.selector)):
            continue
        if value := way.value(hits[0]):
            return f"{value[:60]!r} is not a {'time' if name == 'published' else 'number'}"
        if way.pattern:
            return f'"{way.selector.written}" finds a node, but regex="{way.pattern.written}" does not match its text'
        return f'"{way.selector.written}" finds a node with no visible text'
    others = (
        f", and nor do the {len(fields) - 1} after it"
        if len(fields) > 2
        else ", and nor does the next" * (len(fields) - 1)
    )
    return f'"{fields[0].selector.written}" finds nothing{others}'
