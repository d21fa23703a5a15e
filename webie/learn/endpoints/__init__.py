"""Endpoint induction: judges what a request of a page's script brought, and keeps the rules that repeat it."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from webie.learn.endpoints import writing
from webie.model import Call, Page, Route
from webie.page import Html, Resolver, hrefs, parse_html
from webie.page.dynamic.calls import only_reads, parameters_for
from webie.page.dynamic.parts import has_text
from webie.page.dynamic.records import Records, find_comments, find_rows, json_in
from webie.page.dynamic.scripts import HEADLINE, anchor
from webie.page.dynamic.state import link_pattern, list_markup, markup_in, rows_markup, show_answer
from webie.page.dynamic.words import pattern
from webie.templates import Site, Template
from webie.templates.endpoints import follow_ups, parts_of
from webie.templates.parse_template import ParseTemplate
from webie.templates.rows import read_rows
from webie.templates.scope import PageContext
from webie.templates.source import read_xml_text
from webie.text.normalize import size_of

_SITE = "SITE-NAME"  # stands in module names until the site has a name
_EMPTY = "<templates>\n</templates>"
_MOST_CANDIDATES = 6
_MOST_SECTIONS = 40


class Answer(NamedTuple):
    """What a request brought. For one that a browser saw: also the page as it showed it, and the next such request."""

    call: Call
    text: str
    seen: Html | None = None
    later: Call | None = None

    @property
    def data(self) -> object:
        return None if self.text.lstrip().startswith("<") else json_in(self.text)


def kind_of(call: Call) -> str:
    """A name for an endpoint, the same whichever list or article it is asked for."""
    return "_".join(re.findall(r"[a-z]{2,}", writing.address_pattern(call).lower())) or "data"


def candidates(before: list[Answer], after: list[Answer]) -> list[Answer]:
    """Of the requests that a browser made before a click and after it, those worth repeating, each with the next."""
    found: dict[str, Answer] = {}
    for answer in (*before, *after):
        holds = not answer.text or markup_in(answer.text) or answer.data
        if holds and only_reads(answer.call) and not parameters_for(answer.call, "signature"):
            kind = kind_of(answer.call).partition("_json")[0]
            first = found.setdefault(kind, answer)
            if first.call != answer.call and answer in after and not first.later:
                found[kind] = first._replace(later=answer.call)
    # Settings and counters are short.
    return sorted(found.values(), key=lambda answer: (bool(answer.text), -len(answer.text)))[:_MOST_CANDIDATES]


class EndpointRules:
    """The <template> elements that have been learned for one site's endpoints."""

    site: Site

    def __init__(self) -> None:
        self._layouts: list[str] = []
        self._saved = 0
        self._site: Site | None = None
        self._template: Template | None = None
        self._lists: set[Call] = set()  # those that have been seen

    def _add(self, module: str, lines: list[str]) -> None:
        if (xml := writing.layout_xml(f"{_SITE}_{module}", lines)) not in self._layouts:
            self._layouts.append(xml)
            self._template = None

    def layouts(self, module: str) -> list[ParseTemplate]:
        """Those of one module, such as `list`: from earlier visits, and from this one."""
        name = self._site.template.name if self._site else _SITE
        if self._layouts and not self._template:
            self._template = Template(name, self._xml(name, _EMPTY))
        own = [x for x in self._template.layouts if f"{name}_{module}" in x.modules] if self._template else []
        return [*(self._site.layouts(f"{name}_{module}") if self._site else ()), *own]

    def _xml(self, name: str, saved: str) -> str:
        head = saved.rpartition("</templates>")[0]
        fresh = (xml for each in self._layouts if (xml := each.replace(_SITE, name)) not in head)
        return head + "".join(f"{xml}\n" for xml in fresh) + "</templates>\n"

    def added_to(self, template: Template) -> Template:
        return Template(template.name, self._xml(template.name, template.parse_xml or _EMPTY), template.url_xml)

    def bind(self, site: Site) -> "EndpointRules":
        """Give the rules their site's name. From then on, `site` is that site with them."""
        self._site, self._template, prefix = site, None, f"{site.template.name}_"
        self.site = Site(site.template, site.base, lambda module: self.layouts(module.removeprefix(prefix)))
        return self

    def save(self, home: Path) -> list[Path]:
        """Add what is new to the site's file of such rules."""
        if not self._site or self._saved == len(self._layouts):
            return []
        self._saved, name = len(self._layouts), self._site.template.name
        path = home / "parse_templates" / "learned" / f"{name}.requests.xml"
        saved = read_xml_text(path) if path.exists() else _EMPTY
        return Template(path.stem, self._xml(name, saved)).save(home, learned=True)

    def learn_scripts(self, urls: list[str], *, is_post: bool) -> None:
        for url in urls:
            self._add("topic" if is_post else "list", writing.follow_script(url))

    def parts(self, html: Html) -> list[Call]:
        return parts_of(self.layouts("topic") + self.layouts("list"), html, Route("content", "", ""), {})

    def lists(self, html: Html) -> list[Call]:
        """The lists that the rules would ask for from this page, and from no page before it."""
        found = follow_ups(self.layouts("list"), html, Page(url=html.url, kind="list"), Route("list", "", ""), {})
        calls = (Call(url, route.body) for url, route in found if not str(route.module).endswith("_list"))
        return [call for call in calls if call not in self._lists]

    def are_new(self, calls: list[Call]) -> bool:
        return self._lists.isdisjoint(calls)

    def knows(self, call: Call) -> bool:
        return bool(self.layouts(f"{kind_of(call)}_rows") or self.layouts(f"{kind_of(call)}_reply"))

    def reads_comments(self, call: Call) -> bool:
        return any(layout.parts.posts for layout in self.layouts(f"{kind_of(call)}_reply"))

    def has_comments(self) -> bool:
        return any("<posts" in layout for layout in self._layouts)

    def rows_in(self, answer: Answer) -> str:
        """The rows of a known endpoint's answer, as markup."""
        context = PageContext(parse_html(answer.text, answer.call.url, dynamic=False), datetime.now(UTC), None)
        rows = read_rows(self.layouts(f"{kind_of(answer.call)}_rows"), context)
        return list_markup(rows) or markup_in(answer.text)

    def learn(self, answer: Answer, html: Html, *, is_post: bool) -> Html | None:
        """The page with the text or rows that the answer adds. None if it taught nothing."""
        names_comments = pattern("request", "comments").search(answer.call.url)
        comments = find_comments(answer.data, is_expected=bool(names_comments))
        if names_comments or (comments and is_post):
            return html if self._learn_comments(answer, html, comments) else None
        if is_post:
            return None
        is_list = answer.data is None and len(hrefs(parse_html(markup_in(answer.text)))) > 1
        follow = self._follow(answer, html, "part", None)
        if not is_list and _varies(follow) and not has_text(html) and show_answer(html, answer.text):
            self._add("topic", follow)
            return replace(html, source=html.root.html)
        return self._learn_rows(answer, html)

    def _follow(self, answer: Answer, html: Html, role: str | None, module: str | None) -> list[str]:
        module = module and f"{_SITE}_{module}"
        if answer.seen:
            return writing.follow_built(answer.call, html, role, module)
        return writing.follow_named(answer.call, role, module)

    def _learn_comments(self, answer: Answer, html: Html, comments: Records | None) -> bool:
        """An answer with an empty array tells that there will be comments, though not yet how they look."""
        if not (comments or re.search(r"\[\s*\]", answer.text)):
            return False
        module = f"{kind_of(answer.call)}_reply"
        if not _varies(follow := self._follow(answer, html, None, module)):
            return False
        self._add("topic", follow)
        if not (self.learn_layout(module, answer) or self.knows(answer.call)):
            self._add(module, [])
        return True

    def learn_layout(self, module: str, answer: Answer) -> bool:
        """Learn how an endpoint's comments look from the first answer that has any. False while that is unknown."""
        module = module.removeprefix(f"{self._site.template.name}_") if self._site else module
        if any(layout.parts.posts for layout in self.layouts(module)):
            return True
        if comments := find_comments(answer.data, is_expected=True):
            paging = writing.next_xml(answer.call, answer.text, comments, answer.later)
            self._add(module, writing.comments_xml(comments) + paging)
        return comments is not None

    def _learn_rows(self, answer: Answer, html: Html) -> Html | None:
        rows = find_rows(answer.data)
        links = link_pattern(rows, answer.seen or html) if rows else None
        rows = rows if rows and (links or "link" in rows.fields) else None
        markup = rows_markup(rows, links) if rows else markup_in(answer.text)
        listed = parse_html(markup).root.select("a[href]")
        paging = writing.next_xml(answer.call, answer.text, rows, answer.later)
        new = {link.attr("href") for link in listed if rows or size_of(link.text) >= HEADLINE}
        if not new or not (paging or new.difference(hrefs(html))):
            return None
        module = f"{kind_of(answer.call)}_rows"
        self._add("list", self._follow(answer, html, "list", module))
        if not self.knows(answer.call):
            self._add(module, (writing.rows_xml(rows, links) if rows else []) + paging)
        self._lists.add(answer.call)
        is_whole_page = "<html" in markup[:2048].lower()  # the list's second page, which has all its menus again
        return html if is_whole_page else with_markup(html, markup + self._sections(html, answer.seen))

    def _sections(self, html: Html, seen: Html | None) -> str:
        """The menu that only a script shows. Its links get rules, so that later visits need no browser for them."""
        if not seen or hrefs(html):
            return ""
        resolve = Resolver(seen.base_url)
        links = {
            resolve(x.attr("href") or ""): x.text for x in seen.root.select("a[href]") if size_of(x.text) < HEADLINE
        }
        menu = [url for url in links if url.startswith(resolve.origin) and "#" not in url and only_reads(Call(url))]
        for url in menu[:_MOST_SECTIONS]:
            self._add("list", writing.follow_page(url.removeprefix(resolve.origin), f"{_SITE}_list"))
        return f"<nav>{''.join(anchor(url, links[url]) for url in menu)}</nav>"


def _varies(follow: list[str]) -> bool:
    """A rule that asks the same on every page would give them all one article's text or comments."""
    return len(follow) > 1 or any(mark in follow[0] for mark in (" script=", ' url="./'))


def with_markup(html: Html, markup: str) -> Html:
    html.body.insert_adjacent_html("beforeend", markup)
    return replace(html, source=html.root.html)
