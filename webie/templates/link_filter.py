"""A pre-filter that rejects most of a page's links with one dictionary look-up each, before any rule runs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from webie.page import Html, Resolver
from webie.templates.rules import UrlParts, UrlRule

_REMEMBERED_PATHS = 1024
_MOST_SKIPPED = 6
_LINKS = "a[href]"
_SCRIPT = re.compile(r"[\w./-]+", re.ASCII)
_ANYTHING = frozenset([""])
QueryTest = Callable[[str], object] | None  # None: no rule is for this path


class LinkFilter:
    """Remembers for each path what its query would have to hold. It never turns away what a rule would match."""

    def __init__(self, rules: tuple[UrlRule, ...], address: Callable[[str], UrlParts | None]) -> None:
        self._rules, self._address = rules, address
        self._tests: dict[str, dict[str, QueryTest]] = defaultdict(dict)  # by the page's folder, and the path
        self._selectors: dict[str, str] = {}  # by folder: for the links, but for those to scripts that have no rule
        self._remembered = 0

    def links(self, html: Html) -> list[str]:
        """The candidates among a page's links. Most of a forum's lead to a few scripts, and the parser skips those."""
        resolve = Resolver(html.base_url)
        anchors = html.root.select(self._selectors.get(resolve.folder, _LINKS))
        return self.candidates(dict.fromkeys([link.attr("href") or "" for link in anchors]), resolve, resolve.folder)

    def candidates(self, hrefs: Iterable[str], resolve: Callable[[str], str], folder: str) -> list[str]:
        """The absolute URLs of the links that a rule might match. `folder` is what `resolve` starts from."""
        if self._remembered > _REMEMBERED_PATHS:
            self._tests.clear()
            self._selectors.clear()
            self._remembered = 0
        relative, absolute, urls = self._tests[folder], self._tests[""], []
        for href in hrefs:
            path, _, query = href.partition("?")
            tests = absolute if "://" in path else relative
            if path not in tests:
                tests[path] = self._test_for(resolve(path)) if path and "#" not in path else _any_of(_ANYTHING)
                self._remembered += 1
                if query and tests[path] is None and _SCRIPT.fullmatch(path):
                    self._skip(path, folder)
            if (test := tests[path]) is not None and test(query):
                urls.append(resolve(href))
        return urls

    def _skip(self, script: str, folder: str) -> None:
        selector = self._selectors.get(folder, _LINKS)
        if selector.count(":not") < _MOST_SKIPPED:
            self._selectors[folder] = f'{selector}:not([href^="{script}?"])'

    def _test_for(self, url: str) -> QueryTest:
        address = self._address(url)
        if address is None:
            return None
        demands = set()
        for rule in self._rules:
            if rule.query_demand not in demands and rule.may_match(address):
                demands.add(rule.query_demand)
        return _any_of(frozenset(demands)) if demands else None


@lru_cache(256)
def _any_of(demands: frozenset[str]) -> QueryTest:
    return re.compile("" if "" in demands else "|".join(sorted(demands)), re.DOTALL).match
