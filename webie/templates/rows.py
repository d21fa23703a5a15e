"""What the rows of a list page say about their threads."""

from webie.model import ListRow
from webie.page import Element, Resolver
from webie.templates.fields import Field, Fields
from webie.templates.parse_template import ParseTemplate
from webie.templates.scope import PageContext, Scope, page_scope


def read_rows(layouts: list[ParseTemplate], context: PageContext) -> list[ListRow]:
    """The rows of the first layout that finds any."""
    resolve = Resolver(context.html.base_url)
    for layout in layouts:
        page = page_scope(layout.parts, context.html) if layout.parts.rows else None
        rows = []
        for block in layout.parts.rows if page else ():
            for scope in page.select(block) if page else ():
                href = _link(scope, block.fields["link"])
                if href and (url := resolve(href).partition("#")[0]):
                    rows.append(_row(url, scope, block.fields, context))
        if rows:
            return rows
    return []


def _row(url: str, scope: Scope, fields: Fields, context: PageContext) -> ListRow:
    published = scope.moment(fields.get("published", ()), context)
    last = scope.moment(fields.get("last_post", ()), context) or published
    return ListRow(
        url,
        reply_count=scope.count(fields.get("reply_count", ())),
        last_post=last.time if last else None,
        precision=last.precision if last else None,
        relative=bool(last and last.relative),
        pinned=any(scope.hits(mark.selector) for mark in fields.get("pinned", ())),
        headline=scope.line(fields.get("title", ())),
        author=scope.line(fields.get("author", ())),
        published=published.time if published else None,
        published_precision=published.precision if published else None,
    )


def _link(scope: Scope, fields: tuple[Field, ...]) -> str | None:
    for field in fields:
        for hit in scope.hits(field.selector):
            if href := field.value(hit.attr("href") or "" if isinstance(hit, Element) else hit):
                return href
    return None
