"""Wrapper induction: learns a parse template from pages that nobody has labelled."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from webie.errors import InputError
from webie.learn.evidence import SampledPage
from webie.learn.selectors.corrections import corrected_pages
from webie.learn.selectors.examples import correct, field_named, missing
from webie.learn.selectors.furniture import FEWEST_ALIKE
from webie.learn.selectors.layouts import LearnedLayout, learn_layouts
from webie.learn.selectors.mending import mended
from webie.learn.selectors.writing import document
from webie.model import SiteKind
from webie.page import Html, declared_url, parse_html
from webie.templates import Template
from webie.text.urls import bare_host

__all__ = ["layouts_xml", "learn_site_layouts", "learn_template"]

_MOST_PAGES = 24  # more teach little, and cost time


def learn_template(
    pages: Iterable[Html | tuple[bytes | str, str | None]],
    *,
    kind: SiteKind | None = None,
    examples: Mapping[str, str] | None = None,
    name: str | None = None,
    module: str | None = None,
) -> Template:
    """A parse template for the site of some pages, each given as (html, url) or already parsed.

    `examples` corrects fields by a value that a page shows, as in {"author": "张三"}. `name` defaults to the
    site's host, and `module` to "NAME_topic NAME_reply".
    """
    if kind not in (None, "news", "forum", "blog"):
        raise InputError(f'kind={kind!r} is not known. Use "news", "forum", "blog" or None.')
    parsed = [_parsed(page) for page in pages]
    layouts = _layouts([SampledPage(html) for html in parsed], kind, examples or {})
    name = name or re.sub(r"\W+", "_", bare_host(parsed[0].url or declared_url(parsed[0])) or "site").strip("_")
    return Template(name, document([layout.xml(module or f"{name}_topic {name}_reply") for layout in layouts]))


def learn_site_layouts(
    pages: list[SampledPage], *, kind: SiteKind, name: str, examples: Mapping[str, str] | None = None
) -> list[str]:
    """The <template> elements of a sampled site, for the modules NAME_topic and NAME_reply."""
    module = f"{name}_topic {name}_reply"
    shown = [page for page in pages if any(value in page.html.root.text for value in (examples or {}).values())]
    spread = [pages[at * len(pages) // _MOST_PAGES] for at in range(_MOST_PAGES) if pages]
    layouts = layouts_xml(list(dict.fromkeys([*shown[:2], *spread])), kind, module, examples)
    # With an empty layout, pages are read with no template until one can be learned.
    return layouts or [f'  <template module="{module}"/>']


def layouts_xml(
    pages: list[SampledPage], kind: SiteKind | None, module: str, examples: Mapping[str, str] | None = None
) -> list[str]:
    """A <template> element for each layout of some pages, checked against their rows. None if none can be learned."""
    try:
        layouts = _layouts(pages, kind, examples or {})
    except InputError:
        if examples:
            raise
        return []
    written = []
    for layout in (layout for layout in layouts if layout.is_trusted or examples):
        xml = layout.xml(module)
        readings = zip(layout.pages, layout.read(layout.pages), strict=True)
        checked = [(SampledPage(page.html, page.row), posts) for page, posts in readings if posts and not examples]
        written.append(mended(Template("draft", document([xml])).layouts[0], checked, datetime.now(UTC)) or xml)
    return written


def _layouts(pages: list[SampledPage], kind: SiteKind | None, examples: Mapping[str, str]) -> list[LearnedLayout]:
    examples = {field_named(field): value for field, value in examples.items()}
    labelled = corrected_pages(pages, kind, datetime.now(UTC))
    unsigned = sum(len(page.posts) == 1 and not page.posts[0].author for page in labelled)
    if kind == "forum" and len(labelled) >= FEWEST_ALIKE and 2 * unsigned > len(labelled):
        return _layouts(pages, "news", examples)  # an archive with a page for each message
    if not labelled:
        raise InputError(
            "No post was found to learn from. Give pages that each show a thread or an article, not a list."
        )
    layouts = learn_layouts(labelled)
    if not layouts:
        raise InputError("The posts that were found have no markup to tell them by. Try other pages of the site.")
    for field, given in examples.items():
        value = " ".join(given.split())
        if not value or not any(correct(field, value, layout.pages, layout.page, layout.blocks) for layout in layouts):
            raise missing(field, given, len(pages))
    for layout in layouts:
        layout.corrected = set(examples)
    return layouts


def _parsed(page: Html | tuple[bytes | str, str | None]) -> Html:
    if isinstance(page, Html):
        return page
    if isinstance(page, str | bytes) or len(page) != 2:
        raise InputError("Give each page to learn from as a pair: [(html, url), ...].")
    return parse_html(*page)
