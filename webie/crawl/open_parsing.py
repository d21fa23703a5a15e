"""Reading the pages of a site whose URL rules were learned, and so stay open."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import filterfalse

from scrapy.http import HtmlResponse, Response

from webie.crawl.items import PageItem
from webie.crawl.parsing import PageParser, link_to
from webie.crawl.requests import origin_of
from webie.learn.urls.addresses import address_of
from webie.learn.urls.open_rules import OpenRules, probe_route
from webie.learn.urls.sampled import FetchedPage
from webie.model import ListRow, Route
from webie.page import Html, hrefs, parse_html
from webie.page.links import is_profile_url
from webie.store.crawl.frontier import PageState
from webie.store.crawl.recrawl import Link
from webie.text.times import find_time

# A forum's scripts are skipped, as an engine's are, once they have left so many threads and later pages unchanged.
_PLAIN_PAGES, _PLAIN_LATER_PAGES = 8, 2
_VARYING = re.compile(r"(?<![a-z])[a-z]*+[\d%][\da-z%]*+", re.IGNORECASE)  # the ids, names and tokens in a URL
_MOST_FORMS = 2000
_SCRIPT_OPENING = 60  # characters


class OpenPageParser(PageParser):
    """Also follows what no rule matches, and checks that a page is what its rule takes it for."""

    def __init__(
        self,
        rules: OpenRules,
        scope: set[str] | None,
        starts: list[str],
        sampled: dict[str, FetchedPage],
        hand_in: Callable[[Response], None],
    ) -> None:
        """`sampled` pages need no second parsing. `hand_in` takes an answer that will be asked for again."""
        super().__init__(rules.site, scope)
        self._rules, self._sampled, self._hand_in = rules, sampled, hand_in
        self._stems = tuple(address_of(url).folder_form.path.partition(".")[0] + "/" for url in starts)
        self._plain_pages: list[bool] | None = []  # whether each was a later page; None once scripts have changed one
        self._idle_scripts: set[str] = set()  # the forms of those that have changed nothing
        self._link_forms: set[str] = set()
        self._is_familiar = False  # the list being read
        self._page: FetchedPage  # the one being read

    def route(self, state: PageState) -> Route | None:
        if state.role == "probe":
            return probe_route(state.url)
        route = super().route(state)
        if state.context or state.role == "feed":
            return route
        if state.role == "content":
            return route if route and route.role == "content" else self._rules.post_route(state.url)
        if route and link_to(state.url, route).page_key == state.page_key:
            return route
        return Route("list", state.url, state.url, page=state.number)  # a pager showed it

    def _route_of_target(self, url: str, asked: PageState) -> Route | None:
        """Where a link that no rule matches has led is judged when the page is read."""
        route = self.site.route(url)
        return route if route and (route.role == asked.role or self.site.route(asked.url)) else None

    def _route_of_entry(self, row: ListRow) -> Route | None:
        """A feed's entries are posts, whereas a sitemap lists any page."""
        return self.site.route(row.href) or (self._rules.post_route(row.href) if row.headline else None)

    def read(self, item: PageItem) -> None:
        super().read(item)
        vars(self).pop("_page", None)  # or each site would keep a tree

    def parse(self, item: PageItem) -> Html:
        if item.state.context:
            return super().parse(item)
        if sampled := self._sampled.get(item.url):
            return sampled.html
        if self.site.kind != "forum" or item.route.role != "content" or self._plain_pages is None:
            return super().parse(item)
        plain = parse_html(item.body, item.url, item.headers.get("content-type"), dynamic=False)
        if not self._shows_posts(plain, item.route):
            return super().parse(item)
        forms = _script_forms(plain)
        is_proven = len(self._plain_pages) >= _PLAIN_PAGES and sum(self._plain_pages) >= _PLAIN_LATER_PAGES
        if is_proven and forms <= self._idle_scripts:
            item.needs_no_parts = plain.root.select_one("iframe, embed, object") is None
            return plain
        html = super().parse(item)
        if html.root.equals(plain.root) and not self.with_endpoints.parts(html, item.route):
            if not is_proven:
                self._plain_pages.append((item.route.page or 0) > 1)
            if len(self._idle_scripts) < _MOST_FORMS:
                self._idle_scripts |= forms
        else:
            self._plain_pages = None
        return html

    def _shows_posts(self, html: Html, route: Route) -> bool:
        blocks = (block for layout in self.site.layouts(route.module or "") for block in layout.parts.posts)
        boxes = (block.select.plain_css for block in blocks if block.select)
        return any(html.root.select_one(css) is not None for css in boxes if css)

    def _parse(self, item: PageItem) -> Html:
        sampled = self._sampled.pop(item.url, None)
        html = super()._parse(item)
        self._page = sampled if sampled and sampled.html is html else FetchedPage(html, item.state.url)
        return html

    def _read_content(self, item: PageItem, html: Html) -> None:
        rules, page = self._rules, self._page
        if item.route.role == "probe":
            self.audit.note_probe(item.url, has_failed=False)
        # An endpoint, a file, or a page that has given posts.
        is_known = bool(item.state.context) or html.is_document or item.state.thread_key is not None
        role = "post" if is_known else rules.classifier.before_reading(page, item.route)
        if role == "post" and (read := self._read_posts(item, html)) and not is_known:
            role = rules.classifier.after_reading(page, item.route, read)
        if role != "list" and item.route.role == "content" and (item.route.page or 0) <= 1 and not item.obstacle:
            link = rules.classifier.came_by.get(page.asked)
            self.audit.note_page(item.url, item.posts * (role == "post"), is_listed=bool(link and link.promises_post))
        if role == "post":
            if item.posts:
                rules.add_post(page)
            self.site = rules.site
            self._follow_post(item, html)
            self._follow_pager(item, html)
            return
        item.posts, item.links, item.drift, item.obstacle, item.is_postless = [], [], None, None, True
        if role == "list":
            self._read_again_as_list(item)
        elif self._scope is None:
            item.links = [link_to(url, route) for url, route in rules.probes_of_hub(page).items()]
            if not item.links and (link := rules.classifier.came_by.get(page.asked)) and link.names_section:
                self.audit.note_last_page(html)  # the rows of "News" may be a script's

    def _row_of_file(self, item: PageItem) -> ListRow:
        """A sampled file may be read before its list is."""
        row = super()._row_of_file(item)
        if row.headline or not (link := self._rules.classifier.came_by.get(self._page.asked)):
            return row
        shown = find_time(link.row_text.replace(link.text, ""), now=item.fetched_at, zone=self._zone)
        return ListRow(
            item.url, None, shown.time if shown else None, shown.precision if shown else None, headline=link.text
        )

    def _follow_pager(self, item: PageItem, html: Html) -> None:
        here = item.route
        if item.posts and not item.has_endpoints and (url := self._rules.next_page(html, here)):
            number = max(here.page or 0, 1) + 1
            route = replace(here, identity=f"{here.series} page {number}", page=number)
            context = json.dumps({"route": asdict(route), "origin": origin_of(item.state) or item.url})
            item.links = [link for link in item.links if link.url != url] + [link_to(url, route, context=context)]

    def _read_again_as_list(self, item: PageItem) -> None:
        route = self._rules.add_list(item.url)
        self.site = self._rules.site
        if self._is_in_scope(item.url, route):
            item.links = [link_to(item.url, route)]
            self._page.set_aside({})
            self._sampled[item.url] = self._page
            headers = {"Content-Type": item.headers.get("content-type", "")}
            self._hand_in(HtmlResponse(item.url, headers=headers, body=item.body))

    def _is_in_scope(self, url: str, route: Route) -> bool:
        """A visit that began at a section takes in the lists below it."""
        if self._scope is not None and address_of(url).path.startswith(self._stems):
            self._scope.add(route.series)
        return super()._is_in_scope(url, route)

    def _list_links(self, item: PageItem, html: Html, rows: list[ListRow]) -> list[tuple[str, Route]]:
        if self._is_familiar:
            return self.site.links(html)
        return list(self._rules.links(self._page, is_first=(item.route.page or 0) <= 1).items())

    def _read_list(self, item: PageItem, html: Html) -> None:
        """A forum's later page needs no closer look if the rules have sufficed for links of all the same forms."""
        forms = _link_forms(html) if self.site.kind == "forum" else None
        is_ruled_later_page = (item.route.page or 0) > 1 and self.site.route(item.url) == item.route
        self._is_familiar = is_ruled_later_page and forms is not None and forms <= self._link_forms
        super()._read_list(item, html)
        if self._is_familiar:
            return
        later = self._rules.later_pages(self._page, item.route)
        item.links = [link for link in item.links if link.url not in later]
        item.links += [_later_page(item, url, number) for url, number in later.items()]
        headlines = [link for link in self._page.headlines if link.promises_post]
        own = {link.url for link in headlines if self._rules.post_route(link.url)}  # what is left of them is not wanted
        self.audit.note_headlines(self.site, ((link.url, link.row_text) for link in headlines), own)
        is_ruled = not later and all(self.site.route(link.url) for link in item.links if link.route.role == "content")
        if forms and is_ruled and len(self._link_forms) < _MOST_FORMS:
            self._link_forms |= forms
        is_paged = any(
            link.series_key == item.state.series_key and link.page_key != item.state.page_key for link in item.links
        )
        if (item.route.page or 0) <= 1 and not (is_paged or item.has_endpoints or item.state.context or html.rendered):
            self.audit.note_last_page(html)


def _script_forms(html: Html) -> set[str]:
    openings = {script.text[:_SCRIPT_OPENING] for script in html.root.select("script:not([src])")}
    return set(_VARYING.sub("0", "\0".join(openings)).split("\0"))


def _link_forms(html: Html) -> set[str]:
    forms = _VARYING.sub("0", "\n".join(hrefs(html))).split("\n")
    return set(filterfalse(is_profile_url, set(forms)))


def _later_page(item: PageItem, url: str, number: int) -> Link:
    """Known by its place in the list, since a cursor or a file that counts backwards changes with each new post."""
    key = item.state.series_key
    link = link_to(url, Route("list", f"{key} page {number}", item.route.series, page=number))
    link.series_key = key
    return link
