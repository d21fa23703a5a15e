"""What the rows of a list page say about their threads."""

from webie.model import ListRow
from webie.page import Element, Resolver
from webie.templates.fields import Field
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
                if not href or not (url := resolve(href).partition("#")[0]):
                    continue
                last = scope.moment(block.fields.get("last_post", ()), context)
                rows.append(
                    ListRow(
                        url,
                        reply_count=scope.count(block.fields.get("reply_count", ())),
                        last_post=last.time if last else None,
                        precision=last.precision if last else None,
                        relative=bool(last and last.relative),
                        pinned=any(scope.hits(mark.selector) for mark in block.fields.get("pinned", ())),
                    )
                )
        if rows:
            return rows
    return []


def _link(scope: Scope, fields: tuple[Field, ...]) -> str | None:
    for field in fields:
        for hit in scope.hits(field.selector):
            if href := field.value(hit.attr("href") or "" if isinstance(hit, Element) else hit):
                return href
    return None
