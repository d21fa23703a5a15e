"""Template files as XML trees, and errors that name their file and line."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from lxml import etree

from webie.errors import TemplateError
from webie.text.files import decode_xml

MAX_TEMPLATE_BYTES = 1024 * 1024
Schema = Literal["url_template", "parse_template"]
_ROOTS = {"url_template": "site", "parse_template": "templates"}
_DECLARATION = re.compile(r"<\?xml[^>]*>")
_ESCAPING = "In XML, write & as &amp; and < as &lt;. For a named group, write {name} or {name:REGEX}."


@dataclass(frozen=True, slots=True)
class Tag:
    """One element of a template file."""

    element: etree._Element
    file: str

    @property
    def name(self) -> str:
        return str(self.element.tag)

    @property
    def text(self) -> str:
        return (self.element.text or "").strip()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.element.sourceline}"

    def get(self, attribute: str, default: str = "") -> str:
        return self.element.get(attribute, default)

    def flag(self, attribute: str, default: bool = False) -> bool:
        return self.get(attribute, str(default)).strip().lower() in ("true", "1")

    def children(self, *names: str) -> Iterator["Tag"]:
        return (Tag(child, self.file) for child in self.element.iterchildren(*names))

    def error(self, cause: str) -> TemplateError:
        return TemplateError(f"{self.place}: {cause}")


def read_xml_text(path: Path) -> str:
    """A file's text, whatever encoding it was saved in and whichever it declares."""
    if path.stat().st_size > MAX_TEMPLATE_BYTES:
        raise TemplateError(f"{path}: larger than the limit of {MAX_TEMPLATE_BYTES >> 20} MB for a template.")
    return decode_xml(path.read_bytes())


def parse_xml(text: str, file: str, schema: Schema | None = None) -> Tag:
    """The root of a template; checked against its schema, if one is named."""
    body = _DECLARATION.sub("", text.lstrip("\ufeff"), count=1).encode(errors="replace")
    try:
        root = Tag(etree.fromstring(body, etree.XMLParser(remove_comments=True, remove_pis=True)), file)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg)
        hint = f" {_ESCAPING}" if re.search("Entity|StartTag|attribute|'<'|mismatch: [a-z_]+ .*url", cause) else ""
        raise TemplateError(f"{file}:{error.lineno or 1}: this is not well-formed XML ({cause}).{hint}") from None
    if schema and root.name != _ROOTS[schema]:
        raise root.error(
            f"the file starts with <{root.name}>. A file in url_templates/ starts with <site>, "
            "and one in parse_templates/ with <templates>."
        )
    if schema:
        validate(root, Path(__file__).with_name(f"{schema}.xsd"))
    return root


@cache
def _schema(xsd: Path) -> etree.XMLSchema:
    return etree.XMLSchema(etree.fromstring(xsd.read_bytes()))


def validate(root: Tag, xsd: Path) -> None:
    try:
        _schema(xsd).assertValid(root.element)
    except etree.DocumentInvalid as error:
        fault = error.error_log[0]  # type: ignore[index]
        raise TemplateError(f"{root.file}:{fault.line}: {_reworded(fault.message, xsd)}") from None


def _reworded(message: str, xsd: Path) -> str:
    message = re.sub(r"\[facet '\w+'\] ", "", message)
    unknown = re.match(
        r"Element '(\w+)': This element is not expected|.*The attribute '([\w-]+)' is not allowed", message
    )
    if not unknown:
        return message
    kind, word = ("element", unknown[1]) if unknown[1] else ("attribute", unknown[2])
    known = re.findall(rf'<xs:{kind} name="([\w-]+)"', xsd.read_text("utf-8"))
    if word not in known and (close := difflib.get_close_matches(word.lower(), known, 1, 0.7)):
        return f'there is no {kind} "{word}". Did you mean "{close[0]}"?'
    if kind == "element" and word not in known and xsd.stem == "parse_template":
        return f'there is no element <{word}>. For a field of your own, write <field name="{word}">.'
    return message
