"""A pre-filter that rejects most of a page's links with one dictionary look-up each, before any rule runs."""

import re
from collections.abc import Callable
from functools import lru_cache

from webie.page import Resolver
from webie.templates.rules import UrlParts, UrlRule

_REMEMBERED_PATHS = 1024
QueryTest = Callable[[str], object] | None  # None: no rule is for this path


class LinkFilter:
    """Remembers for each path what its query would have to hold. It never turns away what a rule would match."""

    def __init__(self, rules: tuple[UrlRule, ...], address: Callable[[str], UrlParts | None]) -> None:
        self._rules, self._address = rules, address
        self._tests: dict[str, QueryTest] = {}

    def candidates(self, hrefs: list[str], resolve: Resolver) -> list[str]:
        """The absolute URLs of the links that a rule might match."""
        if len(self._tests) > _REMEMBERED_PATHS:
            self._tests.clear()
        tests, folder, urls = self._tests, resolve.folder, []
        for href in hrefs:
            path, _, query = href.partition("?")
            if not path or "#" in path:
                urls.append(resolve(href))
                continue
            key = path if "://" in path else f"{folder} {path}"
            try:
                test = tests[key]
            except KeyError:
                test = tests[key] = self._test_for(resolve(path))
            if test is not None and test(query):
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
