"""All the templates in force, in their order of rank, and the one for a URL or a page."""

import difflib
import os
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple
from weakref import WeakValueDictionary

from webie import config
from webie.page import Html, Resolver, declared_url
from webie.templates.parse_template import ParseTemplate, layouts_of
from webie.templates.site import Site
from webie.templates.source import Schema, Tag, parse_xml, read_xml_text
from webie.templates.template import Template
from webie.templates.url_template import UrlTemplate
from webie.text.urls import host_of

Origin = Literal["user", "shipped", "learned"]
_PACKAGED = Path(__file__).with_name("shipped")
SHIPPED = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).resolve().parents[2]
_REMEMBERED_SITES = 64


class Library:
    """The loaded templates, indexed by name, host and module."""

    def __init__(self) -> None:
        self.files: list[LoadedFile] = []
        self.url_templates: list[UrlTemplate] = []
        self.all_layouts: list[ParseTemplate] = []
        self.own_layouts: list[ParseTemplate] = []  # all but the shipped ones
        self._names: dict[str, UrlTemplate] = {}
        self._modules: dict[str, list[ParseTemplate]] = defaultdict(list)
        self._domains: dict[str, list[tuple[int, UrlTemplate]]] = defaultdict(list)
        self._engines: list[UrlTemplate] = []

    @classmethod
    def of(cls, templates: Iterable[Template]) -> "Library":
        library = cls()
        for template in templates:
            library.add_layouts(template.layouts, own=True)
            if template.url_template:
                library.add(template.url_template)
        return library

    def add(self, template: UrlTemplate) -> None:
        """Add a template below those already here; one whose name is taken is left out."""
        if self._names.setdefault(template.name, template) is not template:
            return
        self.url_templates.append(template)
        if template.is_engine:
            self._engines.append(template)
        for host in template.hosts:
            domain = host.rpartition("*")[2].partition(".")[2] if "*" in host else host
            self._domains[domain].append((len(self.url_templates), template))

    def add_layouts(self, layouts: list[ParseTemplate], *, own: bool) -> None:
        self.all_layouts += layouts
        self.own_layouts += layouts if own else []
        for layout in layouts:
            for module in layout.modules:
                insort(self._modules[module], layout, key=lambda each: not each.hosts)  # a host's own come first

    def named(self, name: str) -> UrlTemplate | None:
        return self._names.get(name)

    def layouts(self, module: str) -> list[ParseTemplate]:
        return self._modules.get(module, [])

    def is_shared(self, layout: ParseTemplate) -> bool:
        """Whether it would be tried on every site that runs some engine."""
        modules = {rule.get("module") for engine in self._engines for rule in engine.tag.children("url")}
        return not layout.hosts and not modules.isdisjoint(layout.modules)

    @cached_property
    def unbound_layouts(self) -> list[ParseTemplate]:
        """The user's layouts that no rule leads to."""
        bound = {module for template in self.url_templates for module in template.modules}
        return [layout for layout in self.own_layouts if bound.isdisjoint(layout.modules)]

    def site(self, name: str, base: str) -> Site | None:
        template = self.named(name)
        return _site(self, template, base) if template else None

    def site_for_url(self, url: str) -> Site | None:
        """By host alone. Of several templates for one host, the first that has a rule for the URL."""
        origin = Resolver(url).origin.lower()
        host = host_of(origin)
        labels = host.split(".")
        domains = {".".join(labels[start:]) for start in range(len(labels) + 1)}
        domains |= {domain.rpartition(":")[0] for domain in domains if ":" in domain}
        ranked = sorted({rank: t for d in domains for rank, t in self._domains.get(d, ()) if t.serves(host)}.items())
        sites = [site for _, template in ranked if (site := self.site(template.name, f"{origin}/"))]
        return next((site for site in sites if len(sites) == 1 or site.route(url)), sites[0] if sites else None)

    def site_for_page(self, html: Html) -> Site | None:
        """By host, or else by an engine's fingerprint, which also comes before a learned template."""
        url = html.url or declared_url(html) or ""
        site = self.site_for_url(url) if url else None
        if site and not site.template.learned and (site.route(url) or not site.template.is_engine):
            return site
        engine = next((template for template in self._engines if template.recognises(html)), None)
        return self.site(engine.name, engine.install_of(html, url) if url else "") if engine else site

    def check_modules(self, tags: Iterable[Tag]) -> None:
        """Refuse a rule or a <follow> that names a module which no parse template has."""
        for tag in tags:
            if (
                (module := tag.get("module"))
                and module not in self._modules
                and tag.get("extractor", "posts") == "posts"
            ):
                close = difflib.get_close_matches(module, list(self._modules), 1, 0.8)
                advice = f'Did you mean "{close[0]}"?' if close else "Add one, or leave module= out to read with none."
                raise tag.error(f'no file in parse_templates/ has a <template module="{module}">. {advice}')


@lru_cache(_REMEMBERED_SITES)  # for all libraries together: a site remembers its links, and a watcher has many of both
def _site(library: Library, template: UrlTemplate, base: str) -> Site:
    return Site(template, base, library.layouts)


def is_the_users(template: UrlTemplate) -> bool:
    """Whether a person wrote it for one site."""
    is_shipped = Path(template.path).absolute().is_relative_to(SHIPPED / "url_templates")
    return not (template.learned or template.is_engine or is_shipped)


class TemplateFile(NamedTuple):
    """A template's file, and where it comes from."""

    path: str
    schema: Schema
    origin: Origin
    version: tuple[int, int]  # changes when the file does


class LoadedFile:
    """What one file holds. Libraries share it, so that a change to one file of thousands reads only that one."""

    def __init__(self, file: TemplateFile, is_checked: bool) -> None:
        shown = file.path.removeprefix(f"{Path.cwd()}{os.sep}")
        root = parse_xml(read_xml_text(Path(file.path)), shown, file.schema if is_checked else None)
        self.is_checked, is_urls = is_checked, file.schema == "url_template"
        self.layouts = [] if is_urls else layouts_of(root)
        self.url_template = UrlTemplate(root, learned=file.origin == "learned") if is_urls else None


_loaded: WeakValueDictionary[tuple[TemplateFile, bool], LoadedFile] = WeakValueDictionary()


def template_files(shipped: bool = True) -> tuple[TemplateFile, ...]:
    """In order of rank. In a checkout, the user's folder is the shipped one."""
    home = config.home().resolve()
    places: list[tuple[Path, str, Origin]] = [(home, "", "user")] if home != SHIPPED else []
    if shipped:
        places.append((SHIPPED, "", "shipped"))
    places.append((home, "learned", "learned"))
    schemas: tuple[Schema, ...] = ("url_template", "parse_template")
    return tuple(
        file
        for root, subfolder, origin in places
        for schema in schemas
        for file in _files_in(root / f"{schema}s" / subfolder, schema, origin)
    )


def _files_in(folder: Path, schema: Schema, origin: Origin) -> list[TemplateFile]:
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        found = {e.path: e.stat() for e in entries if e.name.lower().endswith(".xml") and e.name[0] not in ".~"}
    return [TemplateFile(n, schema, origin, (s.st_mtime_ns, s.st_size)) for n, s in sorted(found.items())]


def load_library(shipped: bool = True) -> Library:
    """The user's templates, the shipped ones and the learned ones. Raises TemplateError for a broken file."""
    return _checked(build_library(template_files(shipped)), shipped)


@lru_cache(2)
def _checked(library: Library, shipped: bool) -> Library:
    for file in library.files:
        for layout in file.layouts if file.is_checked else ():
            library.check_modules(layout.tag.children("follow"))
            _ = layout.parts
        if file.is_checked and (template := file.url_template) and library.named(template.name) is template:
            template.check()
            if shipped:  # without the shipped modules, a rule that borrows one reads with no template
                library.check_modules(template.tag.children("url"))
    return library


@lru_cache(2)
def build_library(files: tuple[TemplateFile, ...]) -> Library:
    """Read and index the files. Their selectors and rules are compiled when a page needs them."""
    library, is_checkout = Library(), config.home().resolve() == SHIPPED
    names: dict[tuple[Origin, str], UrlTemplate] = {}
    for file in files:
        key = file, file.origin != "shipped" or is_checkout  # there a person's files lie among the shipped ones
        library.files.append(loaded := _loaded.get(key) or _loaded.setdefault(key, LoadedFile(*key)))
        library.add_layouts(loaded.layouts, own=file.origin != "shipped")
        if template := loaded.url_template:
            if (first := names.setdefault((file.origin, template.name), template)) is not template:
                cause = f'name="{template.name}" is already the name of {first.path}. Give each its own.'
                raise template.tag.error(cause)
            library.add(template)
    return library
