"""Keeps a site's parse template right in mid-crawl: checks each page against its list row, mends and adds layouts."""

import copy
import difflib
import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from webie import config
from webie.config import default_zone
from webie.extraction import find_rows, page_from
from webie.extraction.drift import detect_drift
from webie.extraction.field_checks import FieldChecks
from webie.extraction.rows import contradicted_fields, correct_date, correct_title, refuse_notice
from webie.learn.evidence import SampledPage, is_headline
from webie.learn.spool import Spooled, spooled_text
from webie.model import ListRow, Page, Post, Route
from webie.page import Html, parse_html
from webie.templates import Site, Template, load_library
from webie.templates.library import SHIPPED
from webie.templates.matching import TemplateMatch, match_site
from webie.templates.parse_template import ParseTemplate
from webie.templates.source import read_xml_text
from webie.templates.template import is_unedited
from webie.text.times import day_order
from webie.text.urls import host_of

logger = logging.getLogger(__name__)
_LEARN_AT = (3, 6, 12, 18, 24)  # pages that no layout of the site's fits; all of them teach each time
_SETTLED = 12  # after so many, only the pages that still fit no layout teach more
_MEND_AT = (2, 4, 8, 16)  # pages that their rows contradict
_RECENT = 8
_LISTS_STUDIED, _ROWS_STUDIED = 4, 30
_REMEMBERED_ROWS = 20_000
_LAYOUTS = re.compile(r"(?s)[ \t]*<template[\s>].*</template>\n?")


@dataclass(frozen=True, slots=True)
class _KeptPage:
    """A page to learn from, without its tree, which is several times as large."""

    source: Spooled[str]
    url: str | None
    row: ListRow | None
    posts: list[Post]
    layout: ParseTemplate | None

    def parsed(self) -> SampledPage:
        return SampledPage(parse_html(self.source.get(), self.url), self.row)


@dataclass(eq=False)
class _Module:
    """The layouts for a module, and what this visit has shown of them."""

    name: str  # with the modules that share its layouts, as in "town_topic town_reply"
    own: list[ParseTemplate]
    repairs: list[ParseTemplate]  # from earlier visits
    is_users: bool  # a person wrote or edited one of `own`
    added: list[ParseTemplate] = field(default_factory=list)
    unfit: list[_KeptPage] = field(default_factory=list)
    recent: list[_KeptPage] = field(default_factory=list)
    contradicted: int = 0
    has_fitted: bool = False
    has_failed: bool = False


class Repairer:
    """Reads a site's pages with its template, and learns from those that it misreads or does not fit.

    A learned template simply grows, and so does a shipped one on the first visit, as a copy for the site. A layout
    that stands in for any other is a repair, which `webie status` shows until the template fits again.
    """

    def __init__(self, site: Site) -> None:
        self.checks = FieldChecks()
        self.is_first_visit = self.has_saved = False
        self._layouts_of = site.layouts
        self._site = copy.copy(site)
        self._site.layouts = lambda name: [*(module := self._modules[name]).own, *module.repairs, *module.added]
        self._modules: dict[str, _Module] = {}
        self._rows: dict[str, ListRow] = {}
        self._lists = 0
        self.day_first: bool | None = None

    def note_list(self, html: Html, rows: list[ListRow], links: list[tuple[str, Route]], now: datetime) -> None:
        """Remember what a list says of its threads, and how it writes its dates."""
        self._lists += 1
        if self._lists <= _LISTS_STUDIED:
            self.day_first = day_order([html.root.text]) if self.day_first is None else self.day_first
            # A template's rows often give only the latest reply.
            if rows and len(self._rows) < _ROWS_STUDIED and not any(row.headline for row in rows):
                rows = find_rows(html, links, now=now, zone=self._site.zone or default_zone(), day_first=self.day_first)
        if len(self._rows) > _REMEMBERED_ROWS:
            self._rows.clear()
        routes = dict(links)
        for row in rows:
            route = routes.get(row.href) if row.headline else None
            if route and not ((known := self._rows.get(route.series)) and (known.published or not row.published)):
                self._rows[route.series] = row

    def read(self, html: Html, route: Route, now: datetime) -> Page:
        module, row = self._module(route.module or "", html), self._rows.get(route.series)
        match = match_site(html, now, self._site, route, detect_drift, self.day_first)
        page = page_from(match, None)
        if not self._reports_drift(module):
            page.drift = None
        if not page.posts or refuse_notice(page, row):
            return page
        is_own = match.result is not None and match.result.layout in module.own
        module.has_fitted |= is_own
        contradicted = self._study(module, match, page, row, is_own) if row or not is_own else {}
        self.checks.add(html, page, route.series, row, contradicted)
        return page

    def _study(
        self, module: _Module, match: TemplateMatch, page: Page, row: ListRow | None, is_own: bool
    ) -> dict[str, bool]:
        """Correct a page by its row, and keep it to learn from. Tells which fields the row still contradicts."""
        html, now, layout = match.context.html, match.context.now, match.result.layout if match.result else None
        contradicted = contradicted_fields(html, page.posts, row) if row else {}
        is_shown = sum(each.layout is layout for each in module.recent) == _RECENT
        if is_own and is_shown and not (module.contradicted or any(contradicted.values())):
            return contradicted  # while all agree, those that are kept stand for the rest
        kept = _KeptPage(spooled_text(html.source), html.url, row, [copy.copy(page.posts[0]), page.posts[-1]], layout)
        if row and not (is_own and module.is_users):
            if not layout:
                correct_date(page.posts[0], html, row, now)
            if not layout or (contradicted.get("title") and not _is_vouched_for(kept, module.recent)):
                correct_title(page, html, row)
            if layout:
                self._check(module, kept, any(contradicted.values()), now)
            if any(contradicted.values()):
                contradicted = contradicted_fields(html, page.posts, row)
        if match.route and match.route.module and not is_own:
            self._note_unfit(module, match, page, kept)
        return contradicted

    def forget(self, url: str, text: str) -> None:
        """The page has proved to be a notice in a post's place, which says nothing about the template."""
        self.checks.forget(url)
        for module in self._modules.values():
            module.unfit = [page for page in module.unfit if page.posts[0].text != text]

    def finish(self) -> None:
        """Learn from the last few pages of a small visit, and withdraw the repairs that are needed no more."""
        for module in set(self._modules.values()):
            if 0 < len(module.unfit) < _LEARN_AT[0] and not module.has_fitted:
                self._learn(module)
            if module.repairs and module.has_fitted and not module.has_failed:
                for path in {Path(layout.tag.file) for layout in module.repairs}:
                    if path.exists() and is_unedited(path):
                        path.unlink(missing_ok=True)

    def _module(self, name: str, html: Html) -> _Module:
        if name not in self._modules:
            layouts = [layout for layout in self._layouts_of(name) if layout.is_for(html)]
            own = [layout for layout in layouts if ".repair." not in layout.tag.file]
            names = " ".join(own[-1].modules) if own else name
            module = _Module(names, own, [x for x in layouts if x not in own], not all(map(self._is_ours, own)))
            self._modules[name] = next((each for each in self._modules.values() if each.own == own != []), module)
        return self._modules[name]

    def _is_ours(self, layout: ParseTemplate) -> bool:
        path = Path(layout.tag.file).absolute()
        if path.parent.name == "learned":
            return not path.exists() or is_unedited(path)
        return path.is_relative_to(SHIPPED / "parse_templates") or (self._site.template.learned and not path.exists())

    def _check(self, module: _Module, page: _KeptPage, is_wrong: bool, now: datetime) -> None:
        module.recent = [*module.recent[1 - _RECENT :], page]
        module.contradicted += is_wrong
        if is_wrong and module.contradicted in _MEND_AT and page.layout and page.layout in module.own:
            from webie.learn.selectors.mending import mended

            readings = [(each.parsed(), each.posts) for each in module.recent if each.layout is page.layout]
            if xml := mended(page.layout, readings, now):
                module.own[module.own.index(page.layout)] = _template("mended", [xml]).layouts[0]
                self._save(module)

    def _note_unfit(self, module: _Module, match: TemplateMatch, page: Page, kept: _KeptPage) -> None:
        module.has_failed = True
        if kept.layout in module.repairs:
            return
        if kept.layout and self._reports_drift(module):
            page.drift = next((result.fault for result in match.rejected if result.layout.parts.posts), None)
        is_new = all(page.posts[0].text != earlier.posts[0].text for earlier in module.unfit)
        is_wanted = match.rejected or self._site.template.learned  # a person may leave a layout empty on purpose
        if is_new and is_wanted and len(module.unfit) < (_SETTLED if kept.layout else _LEARN_AT[-1]):
            module.unfit.append(kept)
            if len(module.unfit) in _LEARN_AT:
                self._learn(module)

    def _grows(self, module: _Module) -> bool:
        return not module.is_users and (self._site.template.learned or self.is_first_visit)

    def _reports_drift(self, module: _Module) -> bool:
        """A page that a growing template does not fit has merely another layout, unless no page fits any more."""
        return not (self._grows(module) and (self.is_first_visit or module.has_fitted))

    def _learn(self, module: _Module) -> None:
        from webie.learn.selectors import layouts_xml

        kind = self._site.kind_of(module.unfit[0].url)
        if layouts := layouts_xml([page.parsed() for page in module.unfit], kind, module.name):
            is_news = not module.added and not self._grows(module)
            module.added = _template("added", layouts).layouts
            if (path := self._save(module)) and is_news:
                logger.warning("%s: its template no longer fits. Learned %s", self._site.label, path)

    def _other_layouts(self, module: _Module) -> list[ParseTemplate]:
        """Those that share a learned file with the module's, as a portal's forum does with its news."""
        layouts: list[ParseTemplate] = []
        for name in self._site.template.modules:
            if (
                name.startswith(self._site.template.name)
                and name.endswith("_topic")
                and name not in module.name.split()
            ):
                other = self._modules.get(name)
                layouts += [*other.own, *other.added] if other else self._layouts_of(name)
        return layouts

    def _save(self, module: _Module) -> Path | None:
        site, first = self._site, module.name.split()[0]
        own = [x for x in module.own if x.hosts] or module.own
        files = {_repair_name(site.label, first): [*module.repairs, *module.added]} if module.added else {}
        if self._grows(module):
            own, files = [*own, *module.added], {}
        if not module.is_users and (self._grows(module) or not module.added):
            if site.template.learned:
                files[site.template.name] = [*own, *self._other_layouts(module)]
            else:
                files[_file_name(f"{site.label}.{first}")] = own
        hosts = "" if site.template.learned else " ".join(site.template.hosts) or host_of(site.base)
        paths = []
        try:
            for name, layouts in files.items():
                paths += _template(name, [_xml(layout, hosts) for layout in layouts]).save(
                    config.learning_home(), learned=True
                )
        except OSError as error:
            logger.warning("%s: what was learned could not be saved: %s", site.label, error)
        self.has_saved |= bool(paths)
        return paths[0] if paths else None


def _is_vouched_for(page: _KeptPage, recent: list[_KeptPage]) -> bool:
    """Whether its layout has given other pages their rows' headlines, and none of them this page's title."""
    titles = [(each.posts[0].title, each.row.headline) for each in recent if each.row and each.layout is page.layout]
    is_repeated = any(title == page.posts[0].title for title, _ in titles)
    return not is_repeated and any(headline and is_headline(title, headline) for title, headline in titles)


def _template(name: str, layouts: list[str]) -> Template:
    return Template(name, "\n".join(["<templates>", *layouts, "</templates>"]))


def _xml(layout: ParseTemplate, hosts: str) -> str:
    from webie.learn.selectors.writing import element_xml

    element = copy.deepcopy(layout.tag.element)
    if hosts:
        element.set("host", hosts)
    return element_xml(element)


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def _repair_name(site: str, module: str) -> str:
    return _file_name(f"{site}.repair.{module}")


def repair_diffs(sites: Iterable[str]) -> dict[str, list[str]]:
    """Each repair learned for these sites, as the lines that it would add to the template that failed."""
    paths = sorted((config.home() / "parse_templates" / "learned").glob("*.repair*.xml"))
    own = {site: [path for path in paths if path.name.startswith(_repair_name(site, ""))] for site in sites}
    return {site: list(dict.fromkeys(filter(None, map(_diff, files)))) for site, files in own.items()}


def _diff(path: Path) -> str:
    repair = Template.load(path)
    layouts = load_library().layouts(next(iter(repair.layouts[0].modules)))
    files = (Path(layout.tag.file) for layout in layouts)
    failed = next((file for file in files if ".repair." not in file.name), None)
    added = _LAYOUTS.search(repair.parse_xml or "")
    if failed is None or added is None or added[0].strip() in (old := read_xml_text(failed)):
        return ""
    # The old layout stays, so that pages saved before the redesign still read.
    head, end, tail = old.rpartition("</templates>")
    lines = old.splitlines(True), (head + added[0] + end + tail).splitlines(True)
    diff = difflib.unified_diff(*lines, str(failed), str(failed))
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in diff)
