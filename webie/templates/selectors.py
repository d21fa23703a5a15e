"""XPath, CSS and JMESPath behind one call: a node in, a list of hits out."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import methodcaller
from typing import Any

from webie.errors import TemplateError
from webie.page import Element, Node, Text
from webie.templates.source import Tag
from webie.templates.xpath import compile_xpath, empty_page

Find = Callable[[Any], list[Any]]
FindOwned = Callable[[Any], list[tuple[Any, Any]]]
_PSEUDO = re.compile(r"(.*[^,\s])::(?:(text)|attr\(\s*([\w:-]+)\s*\))", re.DOTALL)
_ATTRIBUTE = re.compile(r"@([a-z][a-z-]*)")
_BRACKETED = re.compile(r"\[[^\]]*\]|\((?:[^()]|\([^()]*\))*\)")


@dataclass(frozen=True, slots=True)
class Selector:
    """A compiled XPath, CSS or JMESPath expression."""

    written: str
    find: Find  # gives elements and strings, or JSON values
    is_json: bool
    is_css: bool
    is_absolute: bool  # an XPath that leaves its post and searches the whole page
    plain_css: str | None  # set where the first hit can be had without finding the rest
    needs: str | None  # CSS for an element that the page must have, if there is to be a hit below any node
    owners: FindOwned | None  # gives (element, hit) pairs, to tell which post a string came from


def compile_selector(written: str, tag: Tag) -> Selector:
    written = written.strip()
    try:
        find = _compile(written)
    except (ValueError, RecursionError) as error:
        looks_like_css = not written.startswith(("css:", "json:")) and re.match(r"\w*[#.][a-zA-Z]", written)
        hint = f' For CSS, write "css:{written}".' if looks_like_css else ""
        cause = str(error).splitlines()[0].removeprefix("xpath: ").rstrip(":.")
        raise tag.error(f'<{tag.name}> cannot use "{written}": {cause}.{hint}') from None
    is_css = written.startswith("css:")
    css = written[4:].strip()
    plain_css = css if isinstance(find, methodcaller) else None
    pseudo = _native_pseudo(css) if is_css else None
    return Selector(
        written,
        find if is_css or _ATTRIBUTE.fullmatch(written) else _guarded(find, written, tag.place),
        is_json=written.startswith("json:"),
        is_css=is_css,
        is_absolute=written.lstrip("( ").startswith("/"),
        plain_css=plain_css,
        needs=None if ":scope" in css.lower() else pseudo[1] if pseudo else plain_css,
        owners=None if plain_css or written.startswith("json:") else partial(_owned, written),
    )


def compile_url(pattern: str, tag: Tag) -> Selector:
    """A selector that builds a URL from a JSON record: /a/{id}_{author.id}.html. A missing key gives no URL."""
    pieces = re.split(r"\{([^{}]+)\}", pattern)
    values = [compile_selector(f"json:{path}", tag) for path in pieces[1::2]]
    if not values:
        raise tag.error(f'<{tag.name}> needs a selector, or a url with the row\'s keys in it: url="/a/{{id}}".')

    def find(record: Any) -> list[Any]:
        hits = [value.find(record) for value in values]
        if not all(hits):
            return []
        return [pieces[0] + "".join(f"{hit[0]}{text}" for hit, text in zip(hits, pieces[2::2], strict=True))]

    return Selector(
        pattern, find, is_json=True, is_css=False, is_absolute=False, plain_css=None, needs=None, owners=None
    )


def optional_selector(tag: Tag, attribute: str) -> Selector | None:
    return compile_selector(tag.get(attribute), tag) if tag.get(attribute) else None


def _guarded(find: Find, written: str, place: str) -> Find:
    def run(context: Any) -> list[Any]:
        try:
            return find(context)
        except (ValueError, TypeError) as error:
            raise TemplateError(f'{place}: "{written}" failed on this page: {error}.') from None

    return run


@lru_cache(4096)
def _compile(written: str) -> Find:
    if not written:
        raise ValueError("it is empty")
    if written.startswith("css:"):
        return _css(written[4:].strip())
    if written.startswith("json:"):
        return _json(written[5:].strip())
    if re.fullmatch(r"\w+(\.[\w-]+)+", written):  # a legal element name, but surely meant as CSS
        raise ValueError("it is not an XPath")
    return _xpath(written)


def _owned(written: str, node: Node) -> list[tuple[Any, Any]]:
    """Only a post with others nested in it pays for this."""
    if written.startswith("css:") and (pseudo := _native_pseudo(written[4:].strip())):
        return [(hit, value) for hit in node.select(pseudo[1]) for value in _pseudo_values(hit, pseudo)]
    expression = _translated(written[4:].strip()) if written.startswith("css:") else written
    hits = _as_hits(compile_xpath(expression, with_owners=True)(node))
    return [(hit.getparent() if hasattr(hit, "getparent") else hit, hit) for hit in hits]


def _xpath(expression: str) -> Find:
    if attribute := _ATTRIBUTE.fullmatch(expression):
        name = attribute[1]
        return lambda node: [value] if type(node) is Element and (value := node.attr(name)) is not None else []
    xpath = compile_xpath(expression)
    if isinstance(xpath(empty_page()), list):
        return xpath  # type: ignore[return-value]
    return lambda node: _as_hits(xpath(node))


def _as_hits(value: object) -> list[Any]:
    if isinstance(value, list):
        return [item for item in value if item is not None]
    if value is None or value is False or value == "" or value != value:
        return []
    return [int(value) if isinstance(value, float) and value.is_integer() else value]


def _css(selector: str) -> Find:
    """The parser's own CSS engine is ten times as fast as XPath, so parsel translates only what it lacks."""
    if pseudo := _native_pseudo(selector):
        plain, attribute = pseudo[1], (pseudo[3] or "").lower()
        empty_page().select(plain)
        if attribute:
            return partial(_attributes, plain, attribute)
        return lambda node: [value for hit in node.select(plain) for value in _pseudo_values(hit, pseudo)]
    if "::" in selector or ":contains(" in selector:
        return _xpath(_translated(selector))
    empty_page().select(selector)
    return methodcaller("select", selector)


def _attributes(selector: str, name: str, node: Node) -> list[Any]:
    hits = node.select(selector)
    return hits and [value for hit in hits if (value := hit.attr(name)) is not None]


@lru_cache(1024)
def _native_pseudo(selector: str) -> re.Match[str] | None:
    """The parts of a single selector that ends in ::text or ::attr()."""
    pseudo = _PSEUDO.fullmatch(selector)
    if pseudo is None or "::" in pseudo[1] or ":contains(" in pseudo[1] or "," in _BRACKETED.sub("", pseudo[1]):
        return None
    return pseudo


def _pseudo_values(element: Element, pseudo: re.Match[str]) -> list[Any]:
    if pseudo[2]:
        return [child.data for child in element.children if isinstance(child, Text)]
    return _as_hits(element.attr(pseudo[3].lower()))


@lru_cache(1024)
def _translated(selector: str) -> str:
    from cssselect import SelectorError
    from parsel import css2xpath

    try:
        return css2xpath(selector)
    except SelectorError as error:
        raise ValueError(error) from None


def _json(expression: str) -> Find:
    import jmespath
    from jmespath.exceptions import JMESPathTypeError, UnknownFunctionError

    compiled = jmespath.compile(expression)

    def find(data: Any) -> list[Any]:
        try:
            return _as_hits(compiled.search(data))
        except JMESPathTypeError:  # such as values() of a key that this answer lacks
            return []

    try:
        find({})
    except UnknownFunctionError as error:
        raise ValueError(error) from None
    return find
