"""A draft tried on the open page: its posts, and what each of its selectors finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lxml import etree

from webie.errors import TemplateError
from webie.extraction import explain
from webie.model import Post
from webie.page import Element, Node
from webie.templates import Template
from webie.templates.explanation import Explanation
from webie.templates.parse_template import FIELD_NAMES, ParseTemplate
from webie.templates.selectors import compile_selector
from webie.templates.source import Tag
from webie.web.editor.drafts import Draft, site_of
from webie.web.editor.pages import OpenPage

BOXES = "posts"  # the field that stands for a block's select=
_SHOWN = 200  # posts, and marked elements for each field
_SHOWN_TEXT = 2000  # characters of each post
_OF_PAGE = ("title", "board")
_OF_POST = ("author", "published", "text", "floor")
_OF_ARTICLE = ("author", "published", "source", "text")


@dataclass(frozen=True, kw_only=True)
class Row:
    """One selector, or a field that could have one."""

    block: int | None  # which <posts> of the layout; None for the page
    field: str
    nth: int = 0  # among the field's alternatives
    selector: str = ""
    regex: str = ""
    drop: str = ""
    note: str = ""  # its other attributes
    filled: int | None = None
    of: int | None = None
    cause: str | None = None
    elements: Sequence[int] = ()  # what it finds, by the numbers in the preview


@dataclass(frozen=True, kw_only=True)
class OtherPage:
    """How the draft reads another page of the site."""

    url: str | None
    total: int
    first: Post | None
    empty_fields: list[str]  # that find something on the open page, and nothing on this


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A draft and what it reads."""

    draft: Draft
    layout: int  # which <template> the rows are of
    rows: list[Row]
    fits: bool
    faults: list[str]
    routed: bool  # a URL rule leads from the page's address to the draft
    total: int
    posts: list[Post]
    others: list[OtherPage]


def checked(draft: Draft) -> Template:
    template = Template(
        draft.name, draft.parse_xml.strip() and draft.parse_xml, draft.url_xml.strip() and draft.url_xml
    )
    if not template.layouts:
        raise TemplateError("The parse template is empty. It needs a <template> inside <templates>.")
    return template


def try_draft(page: OpenPage, draft: Draft) -> Trial:
    own = checked(draft)
    routed = _routed(page, draft, own)
    template = routed or Template(draft.name, draft.parse_xml)
    explained = explain(page.html.source, page.html.url, templates=[template])
    fits = _fits(own, explained)
    # Where the draft does not fit, the posts are those read with no template, and would hide the fault.
    posts = explained.page.posts if fits else []
    chosen = _nearest(own.layouts, explained)
    return Trial(
        draft=draft,
        layout=chosen,
        rows=list(_rows(page, own.layouts[chosen].tag, explained)),
        fits=fits,
        faults=[] if fits else explained.rejected,
        routed=routed is not None,
        total=len(posts),
        posts=[_shortened(post) for post in posts[:_SHOWN]],
        others=[_try_other(other, template, own, explained) for other in page.others],
    )


def _try_other(other: OpenPage, template: Template, own: Template, here: Explanation) -> OtherPage:
    there = explain(other.html.source, other.html.url, templates=[template])
    posts = there.page.posts if _fits(own, there) else []
    working = {(report.name, report.place) for report in here.fields if report.filled}
    empty = [each.name for each in there.fields if not each.filled and (each.name, each.place) in working]
    first = _shortened(posts[0]) if posts else None
    return OtherPage(url=other.html.url, total=len(posts), first=first, empty_fields=list(dict.fromkeys(empty)))


def _fits(template: Template, explained: Explanation) -> bool:
    return any(layout.tag.place == explained.layout for layout in template.layouts)


def _shortened(post: Post) -> Post:
    return replace(post, text=post.text[:_SHOWN_TEXT], links=[])


def _routed(page: OpenPage, draft: Draft, own: Template) -> Template | None:
    """The draft with the URL template that a crawl would use, if that leads from this page to the draft."""
    url = page.html.url or ""
    site = (own.site(url) if own.url_template else site_of(page)) if url else None
    route = site.route(url) if site else None
    if not (site and route and any(route.module in layout.modules for layout in own.layouts)):
        return None
    return Template(draft.name, draft.parse_xml, etree.tostring(site.template.tag.element, encoding="unicode"))


def _nearest(layouts: list[ParseTemplate], explained: Explanation) -> int:
    places = [explained.layout, *(report.place for report in explained.fields[:1])]
    for number, layout in enumerate(layouts):
        if any(Tag(element, layout.tag.file).place in places for element in layout.tag.element.iter()):
            return number
    return next((number for number, layout in enumerate(layouts) if layout.parts.posts), 0)


def found(selector: str, tag: Tag, root: Node) -> list[Element]:
    compiled = compile_selector(selector, tag)
    return [] if compiled.is_json else [hit for hit in compiled.find(root) if isinstance(hit, Element)]


def boxes_of(page: OpenPage, block: Tag) -> Sequence[Node]:
    return found(block.get("select"), block, page.html.root) if block.get("select") else [page.html.root]


def _rows(page: OpenPage, layout: Tag, explained: Explanation) -> Iterator[Row]:
    blocks = list(layout.children("posts"))
    offered = _OF_PAGE + _OF_ARTICLE * any(layout.children("text"))
    yield from _field_rows(page, layout, None, [page.html.root], offered, explained)
    for number, block in enumerate(blocks):
        boxes = boxes_of(page, block)
        numbers = [page.numbers[box] for box in boxes[:_SHOWN] if isinstance(box, Element)]
        row = Row(block=number, field=BOXES, selector=block.get("select"), note=block.get("kind"), elements=numbers)
        yield _reported(row, block, explained)
        offered = _OF_ARTICLE if block.get("kind") == "article" else _OF_POST
        yield from _field_rows(page, block, number, boxes[:_SHOWN], offered, explained)


def _field_rows(
    page: OpenPage,
    holder: Tag,
    block: int | None,
    boxes: Sequence[Node],
    offered: Sequence[str],
    explained: Explanation,
) -> Iterator[Row]:
    for name in dict.fromkeys([*offered, *(tag.name for tag in holder.children(*FIELD_NAMES))]):
        tags = list(holder.children(name))
        if not tags:
            yield Row(block=block, field=name)
        for nth, tag in enumerate(tags):
            attributes = {str(key): str(value) for key, value in tag.element.attrib.items()}
            regex, drop = attributes.pop("regex", ""), attributes.pop("drop", "")
            note = " ".join(f'{key}="{value}"' for key, value in attributes.items())
            elements = [page.numbers[hit] for box in boxes for hit in found(tag.text, tag, box)[:1]]
            row = Row(
                block=block,
                field=name,
                nth=nth,
                selector=tag.text,
                regex=regex,
                drop=drop,
                note=note,
                elements=elements,
            )
            yield row if nth else _reported(row, tag, explained)


def _reported(row: Row, tag: Tag, explained: Explanation) -> Row:
    report = next((each for each in explained.fields if (each.name, each.place) == (row.field, tag.place)), None)
    return replace(row, filled=report.filled, of=report.of, cause=report.cause) if report else row
