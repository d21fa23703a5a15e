"""A template as a value: made from XML text, given to `extract`, saved as files."""

import hashlib
import os
import re
from pathlib import Path

from webie.errors import TemplateError
from webie.page import Resolver
from webie.templates.parse_template import layouts_of
from webie.templates.site import Site
from webie.templates.source import parse_xml as parse
from webie.templates.source import read_xml_text
from webie.templates.url_template import UrlTemplate

_STAMP = "<!-- Saved by webie ({}). Once you edit this file, webie never writes over it. -->\n"
_STAMPED = re.compile(r"(?s)(.*)<!-- Saved by webie \((\w+)\)[^\n]*\n?")


class Template:
    """A parse template, a URL template, or both. Raises TemplateError if either is broken."""

    def __init__(
        self, name: str, parse_xml: str | None = None, url_xml: str | None = None, files: dict[str, str] | None = None
    ) -> None:
        """`files` says, for error messages, where "parse_xml" and "url_xml" were read from."""
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise TemplateError(f'"{name}" cannot name a template. Use letters, digits, ".", "-" and "_".')
        self.name, self.parse_xml, self.url_xml = name, parse_xml, url_xml
        files = {"parse_xml": f"parse_templates/{name}.xml", "url_xml": f"url_templates/{name}.xml", **(files or {})}
        self.layouts = layouts_of(parse(parse_xml, files["parse_xml"], "parse_template")) if parse_xml else []
        self.url_template = UrlTemplate(parse(url_xml, files["url_xml"], "url_template")) if url_xml else None
        for layout in self.layouts:
            _ = layout.parts
        if self.url_template:
            self.url_template.check()

    def __repr__(self) -> str:
        return f"Template({self.name!r})"

    def __reduce__(self) -> tuple[type["Template"], tuple[str, str | None, str | None]]:
        return Template, (self.name, self.parse_xml, self.url_xml)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> "Template":
        """From a parse template's file, a URL template's, or both, in any order."""
        texts, files = {}, {}
        for file in map(Path, (path, *more)):
            text = read_xml_text(file)
            part = "url_xml" if parse(text, str(file)).name == "site" else "parse_xml"
            texts[part], files[part] = text, str(file)
        name = re.sub(r"^\W|[^\w.-]", "_", Path(path).stem)
        return cls(name, texts.get("parse_xml"), texts.get("url_xml"), files)

    @property
    def xml(self) -> str:
        return "\n".join(filter(None, (self.url_xml, self.parse_xml)))

    def site(self, url: str) -> Site:
        """The template bound to the site of a URL; for an engine, give the URL of its folder."""
        if self.url_template is None:
            raise TemplateError(f"{self.name} has no URL template, so it cannot say which pages to fetch.")
        here = Resolver(url)
        base = here.folder if self.url_template.is_engine else f"{here.origin}/"
        return Site(self.url_template, base, lambda module: [x for x in self.layouts if module in x.modules])

    def save(self, folder: str | os.PathLike[str], *, learned: bool = False) -> list[Path]:
        """Write the files under `folder`. Beside a file that a person wrote or edited, NAME.xml.new is written."""
        paths = []
        for subfolder, text in (("url_templates", self.url_xml), ("parse_templates", self.parse_xml)):
            if text:
                path = Path(folder, subfolder, "learned" if learned else "", f"{self.name}.xml")
                paths.append(_write(path, text))
        return paths


def _digest(text: str) -> str:
    return hashlib.sha256(text.replace("\r\n", "\n").encode()).hexdigest()[:12]


def is_unedited(path: Path) -> bool:
    stamped = _STAMPED.fullmatch(read_xml_text(path))
    return stamped is not None and stamped[2] == _digest(stamped[1])


def _write(path: Path, text: str) -> Path:
    while path.exists() and not is_unedited(path):
        path = path.with_name(f"{path.name}.new")
    stamped = _STAMPED.fullmatch(text)
    text = re.sub(r"^\s*<\?xml[^>]*>", "", stamped[1] if stamped else text).strip() + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")  # another process may be loading the folder
    draft.write_text(text + _STAMP.format(_digest(text)), encoding="utf-8")
    return draft.replace(path)
