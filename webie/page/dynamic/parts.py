"""The parts of a page that are fetched apart from it: its frames, and the document that is its only content."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl

from webie.model import Call
from webie.page.dynamic.calls import is_action
from webie.page.dynamic.scripts import HEADLINE, anchor
from webie.page.dynamic.words import pattern
from webie.page.links import Resolver
from webie.page.render import is_hidden, text_of
from webie.page.roles import ASIDE, COLUMN, LEGAL, roles_of
from webie.page.tree import Element, Html, Node
from webie.text.normalize import is_sentence, size_of
from webie.text.times import looks_like_time
from webie.text.urls import host_of

MOST_PARTS = 5
_OWN_TEXT = 330  # the size of sentences from which a page has a text of its own: 110 Chinese characters
_SMALLEST_FRAME = 200  # pixels
_LONGEST_ROW = 200
_STATIC = re.compile(r"(?i)[^?]*\.(?:pdf|docx?|wps|rtf)")  # a file, whatever its name says
_EMBEDS = "iframe[src], embed[src], object[data]"
_FILE_MARKS = ".pdf .doc .wps .rtf .ofd .xls .et .ppt .zip .rar .7z down attach file".split()
_FILE_LINKS = f"a:is({', '.join(f'[href*={mark!r} i]' for mark in _FILE_MARKS)})"


class Part(NamedTuple):
    """A frame or file that belongs to a page, and the element that names it."""

    element: Element
    url: str
    is_document: bool


def find_parts(html: Html, *, is_list: bool = False) -> list[Part]:
    """What to fetch before a page is read. A page with a text of its own needs nothing."""
    resolve = Resolver(html.base_url)
    if frames := html.root.select("frame[src]"):
        parts = [Part(frame, resolve(frame.attr("src") or ""), False) for frame in frames]
        return [part for part in parts if host_of(part.url) == host_of(html.url)][:MOST_PARTS]
    parts = [part for element in html.root.select(_EMBEDS) if (part := _embedded(element, html, resolve))]
    if not is_list and not parts:
        files = [part for part in _attachments(html) if part.is_document and _is_offered(part.element)]
        parts = [] if len(files) > MOST_PARTS or any(_is_row(part.element) for part in files) else files
    parts = list({part.url: part for part in parts if not _is_boilerplate(part.element)}.values())
    parts = [part for part in parts if _STATIC.fullmatch(part.url) or not is_action(Call(part.url))]
    return parts[:MOST_PARTS] if parts and not has_text(html) else []


def _embedded(element: Element, html: Html, resolve: Resolver) -> Part | None:
    url = resolve(element.attr("src") or element.attr("data") or "")
    # A viewer, such as pdf.js, is told its document in a parameter.
    shown = [Resolver(url)(value) for _, value in parse_qsl(url.partition("?")[2])] if "view" in url.lower() else []
    if document := next(filter(pattern("file", "document").search, (*shown, url)), None):
        return Part(element, document, True)
    if "pdf" in (element.attr("type") or "") and url:
        return Part(element, url, True)
    if element.tag != "iframe" or url in ("", html.url) or host_of(url) != host_of(html.url) or is_hidden(element):
        return None
    sizes = f"height:{element.attr('height')};width:{element.attr('width')};{element.attr('style')}"
    pixels = re.findall(r"(?<!-)(?:height|width):\s*(\d{1,5})(?:px)?\s*(?:;|$)", sizes)
    names = f"{url.rpartition('/')[2].partition('?')[0]} {element.attr('id')} {element.attr('name')}"
    is_small = any(int(size) < _SMALLEST_FRAME for size in pixels) and not element.attr("onload")  # which resizes it
    return None if is_small or pattern("frame", "boilerplate").search(names) else Part(element, url, False)


def _attachments(html: Html) -> Iterator[Part]:
    """The links to files. One to a download script shows its file's name."""
    resolve, is_file = Resolver(html.base_url), pattern("file", "attachment").search
    for link in html.root.select(_FILE_LINKS):
        href = link.attr("href") or ""
        if is_file(named := f"{href} {link.text}") and (url := resolve(href)):
            yield Part(link, url, pattern("file", "document").search(named) is not None)


def attachments(html: Html) -> list[str]:
    """The addresses of a post's files, wherever on its page they are linked or shown."""
    resolve = Resolver(html.base_url)
    shown = (_embedded(element, html, resolve) for element in html.root.select(_EMBEDS))
    parts = [*_attachments(html), *(part for part in shown if part and part.is_document)]
    return [part.url for part in parts if not _is_boilerplate(part.element)]


def file_text(html: Html) -> list[str]:
    """The paragraphs of the documents that have been put into a page."""
    return [line.text for line in html.root.select("p[data-file]")]


def _is_offered(link: Element) -> bool:
    """Whether a link stands by itself or is called an attachment, unlike one that a sentence merely mentions."""
    line = (link.closest("p, li, td, div") or link).text
    return size_of(line.strip()) - size_of(link.text) < HEADLINE or bool(pattern("file", "offer").search(line))


def _is_row(link: Element) -> bool:
    row = link.closest("li, tr, dd")
    return row is not None and len(row.text) < _LONGEST_ROW and looks_like_time(row.text.replace(link.text, ""))


def _is_boilerplate(element: Element) -> bool:
    for box in element.ancestors:
        if not isinstance(box, Element) or box.select_one("h1"):
            break
        if box.tag in ("nav", "aside", "footer") or _roles(box) & (ASIDE | COLUMN | LEGAL):
            return True
    return False


def _roles(box: Element) -> int:
    return roles_of(f"{box.attr('class') or ''} {box.attr('id') or ''}")


def has_text(html: Html) -> bool:
    """Whether the page says more than a line or two, outside its links, sidebars and footer."""
    left_out: set[Node] = set(html.root.select("a, h1, nav, aside, footer"))
    left_out.update(box for box in html.root.select("div[class], div[id]") if _roles(box) & (ASIDE | LEGAL))
    sizes = (size_of(line) for line in text_of(html.root, left_out).split("\n") if is_sentence(line))
    return sum(size for size in sizes if size > HEADLINE) > _OWN_TEXT


def put_in(html: Html, part: Part, markup: str) -> None:
    """Show what a part holds, in its place. A document stays linked."""
    element = part.element
    if element.tag == "frame":
        if frameset := html.root.select_one("frameset"):
            frameset.replace_with(Element("body"))
        (html.root.select_one("body") or element).insert_adjacent_html("beforeend", f"<div>{markup}</div>")
    elif element.tag == "a":
        line = element.closest("p, ul, ol") or element
        line.insert_adjacent_html("afterend", markup)
    else:
        (element.closest("p") or element).insert_adjacent_html(
            "afterend", markup + anchor(part.url, "") * part.is_document
        )
        element.extract()
