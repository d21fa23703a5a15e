"""A template being edited, and where its first version comes from."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from lxml import etree

from webie import config
from webie.errors import InputError
from webie.learn.selectors import learn_template
from webie.learn.selectors.writing import document
from webie.page import bare_host
from webie.templates import Site, Template, load_library
from webie.templates.matching import match_site, match_unbound
from webie.templates.parse_template import ParseTemplate
from webie.templates.source import parse_xml, read_xml_text
from webie.templates.url_template import host_of_page
from webie.web.editor.pages import OpenPage
from webie.web.params import Text

CREDENTIALS = ("header", "cookie", "proxy")
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>\s*")
_BLANK = """  <template module="{}">
    <title>//h1</title>
    <posts select="//article">
      <text>.</text>
    </posts>
  </template>"""


@dataclass(frozen=True)
class Draft:
    """The XML of a site's templates, not yet saved."""

    name: Text  # of its files, without .xml
    parse_xml: Text
    url_xml: Text = ""  # empty where the site's URL template needs no change
    replaces: tuple[str, ...] = ()  # digests of the user's files that it was made from


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def tree_of(xml: str) -> etree._Element:
    """For checked XML. Unlike the templates' own parser, it keeps comments."""
    return etree.fromstring(_DECLARATION.sub("", xml.lstrip("\ufeff")).encode(errors="replace"))


def xml_of(root: etree._Element) -> str:
    text = etree.tostring(root.getroottree(), encoding="unicode").replace("--><templates", "-->\n<templates")
    return re.sub(r"(?<=\s)&gt;", ">", text) + "\n"  # as CSS is written


def site_of(page: OpenPage) -> Site | None:
    return load_library().site_for_page(page.html)


def for_this_site(page: OpenPage, draft: Draft) -> Draft:
    """The draft with its layouts for an engine's modules kept to the page's host, if that is known."""
    shared, host = shared_layouts(draft), host_of_page(page.html)
    if not (shared and host):
        return draft
    root = tree_of(draft.parse_xml)
    for number in shared:
        root.findall("template")[number].set("host", host)
    return replace(draft, parse_xml=xml_of(root))


def shared_layouts(draft: Draft) -> list[int]:
    library, layouts = load_library(), Template(draft.name, draft.parse_xml).layouts
    return [number for number, layout in enumerate(layouts) if library.is_shared(layout)]


def first_draft(page: OpenPage) -> Draft:
    """A parse template for the page, with the user's own URL template for its site unless that holds secrets."""
    draft, site = _parse_draft(page), site_of(page)
    path = site and _own_file(site.template.path, "url_templates")
    if not (site and path) or draft.url_xml or any(site.template.tag.children(*CREDENTIALS)):
        return draft
    text = read_xml_text(path)
    return replace(draft, url_xml=text, replaces=(*draft.replaces, digest(text)))


def _parse_draft(page: OpenPage) -> Draft:
    """The user's own file, or a copy of the layout in force, or else a layout learned from the page."""
    html, site, now = page.html, site_of(page), datetime.now(UTC)
    route = site.route(html.url) if site and html.url else None
    name = re.sub(r"\W+", "_", host_of_page(html) or Path(page.name).stem).strip("_")[:80] or "page"
    if site:
        attempt = match_site(html, now, site, route)
    else:
        attempt = match_unbound(html, now, load_library().unbound_layouts, None, named=False)
    reading = attempt.nearest if route else attempt.result
    if reading and (path := _own_file(reading.layout.tag.file, "parse_templates")):
        text = read_xml_text(path)
        if not shared_layouts(Draft(name, text)):  # other sites depend on such a file, so this one gets a copy
            return Draft(path.stem, text, replaces=(digest(text),))
    if attempt.result and attempt.result.posts:
        return for_this_site(page, Draft(_free_name(name), _copy_of(attempt.result.layout)))
    module = route.module if route and route.role == "content" else None
    draft = Draft(_free_name(name), _learned(page, site, module or f"{name}_topic {name}_reply"))
    if site and route and route.role == "content" and not module and site.template.learned:
        return with_rules(page, draft, read_xml_text(Path(site.template.path)))
    return for_this_site(page, draft)


def _own_file(file: str, folder: str) -> Path | None:
    path = Path(file).resolve()
    return path if path.parent == (config.home() / folder).resolve() else None


def _free_name(name: str) -> str:
    folders = [config.home() / folder for folder in ("parse_templates", "url_templates")]
    taken = {path.stem.lower() for folder in folders for path in folder.glob("*.xml")}
    return next(
        each for n in range(1, len(taken) + 2) if (each := f"{name}_{n}" if n > 1 else name).lower() not in taken
    )


def _copy_of(layout: ParseTemplate) -> str:
    text = etree.tostring(layout.tag.element, encoding="unicode", with_tail=False)
    return _DECLARATION.sub("", document([f"  {text}"]))


def _learned(page: OpenPage, site: Site | None, module: str) -> str:
    try:
        xml = learn_template([page.html], kind=site.kind if site else None, name="draft", module=module).parse_xml
    except InputError:
        xml = None
    return _DECLARATION.sub("", xml or document([_BLANK.format(module)]))


def with_rules(page: OpenPage, draft: Draft, url_xml: str) -> Draft:
    """The draft with a learned URL template, whose content rules now lead to the draft's layout."""
    url = page.html.url or ""
    route = Template("learned", url_xml=url_xml).site(url).route(url)
    layouts = Template(draft.name, draft.parse_xml).layouts
    if not layouts:
        raise InputError("The parse template is empty. Write a <template> in it first.")
    modules, root = layouts[0].modules, parse_xml(url_xml, "learned").element
    # A learned site's posts are stored under its host, and a person's template stores them under its name.
    host = bare_host(url) or ""
    root.set("name", host if re.fullmatch(r"\w[\w.-]*", host) and not load_library().named(host) else draft.name)
    for rule in root.iterchildren("url"):
        module = rule.get("module", "")
        if rule.get("role", "content") != "content":
            continue
        if not module.endswith("_reply"):
            rule.set("module", modules[0])
        else:
            rule.set("module", next((own for own in modules if own.endswith("_reply")), modules[0]))
    if route is None or route.role != "content":
        raise InputError(f"The learned rules do not take {url} for a thread or an article. Open one of those.")
    return replace(draft, url_xml=xml_of(root))
