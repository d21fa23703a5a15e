"""A pre-filter that rejects most of a page's links with one dictionary look-up each, before any rule runs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from webie.templates.rules import UrlParts, UrlRule

_REMEMBERED_PATHS = 1024
_ANYTHING = frozenset([""])
QueryTest = Callable[[str], object] | None  # None: no rule is for this path


class LinkFilter:
    """Remembers for each path what its query would have to hold. It never turns away what a rule would match."""

    def __init__(self, rules: tuple[UrlRule, ...], address: Callable[[str], UrlParts | None]) -> None:
        self._rules, self._address = rules, address
        self._tests: dict[str, dict[str, QueryTest]] = defaultdict(dict)  # by the page's folder, and the path
        self._remembered = 0

    def candidates(self, hrefs: Iterable[str], resolve: Callable[[str], str], folder: str) -> list[str]:
        """The absolute URLs of the links that a rule might match. `folder` is what `resolve` starts from."""
        if self._remembered > _REMEMBERED_PATHS:
            self._tests.clear()
            self._remembered = 0
        relative, absolute, urls = self._tests[folder], self._tests[""], []
        for href in hrefs:
            path, _, query = href.partition("?")
            tests = absolute if "://" in path else relative
            if path not in tests:
                tests[path] = self._test_for(resolve(path)) if path and "#" not in path else _any_of(_ANYTHING)
                self._remembered += 1
            if (test := tests[path]) is not None and test(query):
                urls.append(resolve(href))
        return urls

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
