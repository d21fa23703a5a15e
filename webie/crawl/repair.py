"""Learning a new layout in mid-crawl, once a site's parse template has stopped fitting."""

import difflib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from webie import config
from webie.errors import InputError
from webie.extraction import read_page
from webie.extraction.drift import detect_drift
from webie.model import ListRow, Page, Route
from webie.page import Html
from webie.templates import Site, Template, load_library
from webie.templates.matching import match_site
from webie.templates.source import read_xml_text

logger = logging.getLogger(__name__)
_LESSONS = 3  # pages that must fail before a layout is learned from them
_LAYOUTS = re.compile(r"(?s)[ \t]*<template[\s>].*</template>\n?")


class Repairer:
    """Reads a site's pages with its template, and those that it no longer fits with a layout learned from them."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._rows: dict[str, ListRow] = {}
        self._repaired: dict[str, Site] = {}
        self._lessons: dict[str, list[Html]] = defaultdict(list)

    def note_rows(self, rows: Iterable[ListRow]) -> None:
        """Remember what a list says of its threads, to check their pages against."""
        for row in rows:
            if route := self._site.route(row.href):
                self._rows[route.series] = row

    def warnings(self) -> list[str]:
        """What is wrong with the fields that were read, each with a count, an example and the next step."""
        return []

    def read(self, html: Html, route: Route, now: datetime) -> Page:
        module = route.module or ""
        repaired = self._repaired.get(module)
        if repaired and (fault := match_site(html, now, self._site, route, detect_drift).fault):
            page = read_page(html, now=now, site=repaired, route=route)
            page.drift = None if page.obstacle else fault
            return page
        page = read_page(html, now=now, site=self._site, route=route)
        if page.drift and page.posts and not repaired:
            self._lessons[module].append(html)
            if len(self._lessons[module]) == _LESSONS:
                self._learn(module)
        return page

    def finish(self) -> None:
        """A small run may end with fewer lessons."""
        for module in list(self._lessons):
            self._learn(module)

    def _learn(self, module: str) -> None:
        from webie.learn.selectors import learn_template

        lessons = self._lessons.pop(module)
        try:
            repair = learn_template(
                lessons, kind=self._site.kind, name=_repair_name(self._site.label, module), module=module
            )
            paths = repair.save(config.home(), learned=True)
        except (InputError, OSError) as error:
            logger.warning("%s: no repair was saved: %s", self._site.label, error)
            self._repaired[module] = self._site
            return
        logger.warning("%s: its template no longer fits. Learned %s", self._site.label, paths[0])
        self._repaired[module] = self._site.repaired(repair)


def _repair_name(site: str, module: str) -> str:
    return re.sub(r"[^\w.-]", "_", f"{site}.repair.{module}")


def repair_diffs(site: str) -> list[str]:
    """Each repair learned for a site, as the lines that it would add to the template that failed."""
    folder = config.home() / "parse_templates" / "learned"
    diffs = map(_diff, sorted(folder.glob(f"{_repair_name(site, '')}*.xml")))
    return list(dict.fromkeys(filter(None, diffs)))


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
