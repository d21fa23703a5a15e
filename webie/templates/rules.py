"""One <url> rule: which URLs it matches, and the identity that it gives them."""

import re
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

from webie.model import Route, SiteKind
from webie.templates.patterns import Pattern
from webie.templates.source import Tag

_GROUP = re.compile(r"\\[pPN]\{[^}]*\}|\\.|\{([A-Za-z_]\w*)(?::((?:\\.|[^{}\\]|\{[^{}]*\})+))?\}")
_OPTIONAL_PAGE = re.compile(r"(?<!\\)\((?:\?:)?(?!\?)([^()]*\{page\b[^()]*)\)\?")
_SEPARATOR = re.compile(r"\{thread\}(?:\((?:\?:)?)?\\?([-_])\{page\b")
_SCHEME = re.compile(r"https?\??:(?:\\?/){2}")
_ANY_START = r"(?:.*/|https?://[^/]*)?"
# Parameters that name a visit, not a page.
_NOISE = re.compile(r"(?:(?:php|j|asp)?sess(?:ion)?_?id\w*|utm_\w+|spm|scm|[fg]b?clid)=|s(?:id)?=[0-9a-f]{16,}$", re.I)


class UrlParts(NamedTuple):
    """A URL in the pieces that rules look at."""

    origin: str  # scheme and host
    host: str  # part of the identity where one template serves several hosts, else ""
    path: str  # for an engine, from where it is installed
    query: str
    whole_path: str


class Parameter(NamedTuple):
    """What a URL rule asks of one query parameter."""

    name: str
    value: Pattern | None  # None: the parameter must be absent
    optional: bool


class UrlRule:
    """A <url> rule, compiled."""

    def __init__(self, tag: Tag, word: str) -> None:
        self.place, self.written = tag.place, tag.text
        self.module = tag.get("module") or None
        self.role = tag.get("role", "content")
        self.kind = cast(SiteKind | None, tag.get("kind") or None)
        self.follow = tag.get("follow", "always")
        self.series = tag.get("series")
        self.first_page = int(tag.get("first-page")) if tag.get("first-page") else None
        self.options: dict[str, Any] = {
            "module": self.module,
            "extractor": tag.get("extractor", "posts"),
            "keywords": tag.get("keywords") or None,
            "scope": tag.get("scope") or None,
            "render": tag.flag("render"),
        }
        if self.options["extractor"] == "tables" and not self.options["keywords"]:
            raise tag.error('extractor="tables" needs keywords="...".')
        written = tag.text.removeprefix("^")
        if not written:
            raise tag.error("<url> is empty. Write a regular expression for the path, such as /thread/{thread}.")
        self.on_path = written.startswith(("/", "\\/"))
        expression = _expand(_OPTIONAL_PAGE.sub(r"(?P<_paging>\1)?", written), word)
        if scheme := _SCHEME.match(expression):
            expression = "https?://" + expression[scheme.end() :]
        elif not self.on_path:
            expression = f"{_ANY_START}(?:{expression})"
        self.pattern = Pattern(expression, tag, tag.text)
        self.sees_query = "\\?" in written or "[?" in written
        self.parameters = [_parameter(item, tag, word) for item in tag.get("query").split()]
        self.query_demand = "".join(map(_demand, tag.get("query").split()))
        self._needed = next((f"{p.name}=" for p in self.parameters if not p.optional), "")

    def may_match(self, address: UrlParts) -> bool:
        """Whether some query could make the rule match this path."""
        return self.sees_query or self.pattern.fullmatch(self._subject(address)) is not None

    def _subject(self, address: UrlParts) -> str:
        return address.path if self.on_path else address.origin + address.whole_path

    def match(self, address: UrlParts) -> tuple[Route, dict[str, str]] | None:
        if self._needed and self._needed not in address.query:
            return None
        text = self._subject(address)
        found = self.pattern.fullmatch(f"{text}?{address.query}") if address.query and self.sees_query else None
        found = found or self.pattern.fullmatch(text)
        if found is None:
            return None
        groups = {name: value for name, value in found.groupdict().items() if value}
        if self.parameters and not self._match_query(address.query, groups):
            return None
        if "page" in groups and not (groups["page"].isdecimal() and len(groups["page"]) < 10):
            return None
        names = naming_groups(groups)
        if names or self.series:
            key = "&".join([self.series] * bool(self.series) + [f"{name}={_plain(groups[name])}" for name in names])
            host = address.host if self.on_path or not names else ""
        else:
            key, host = self._url_key(found, address), address.host
        return self._route(f"{self.role}:{host}{' ' if host else ''}{key}", groups), groups

    def _match_query(self, query: str, groups: dict[str, str]) -> bool:
        given = dict(pair.partition("=")[::2] for pair in query.replace("&amp;", "&").split("&")) if query else {}
        for name, pattern, optional in self.parameters:
            value = given.get(name)
            if pattern is None:
                if value is not None:
                    return False
            elif not value:
                if not optional:
                    return False
            elif found := pattern.fullmatch(value):
                groups.update((key, text) for key, text in found.groupdict().items() if text)
            else:
                return False
        return True

    def _url_key(self, found: Any, address: UrlParts) -> str:
        """With no group to name a page, its URL does: without the page number and session, in one order."""
        text = found.string
        paging = next((name for name in ("_paging", "page") if name in self.pattern.names and found[name]), None)
        if paging:
            text = text[: found.start(paging)] + text[found.end(paging) :]
        path, mark, query = (text if self.on_path else text.removeprefix(address.origin)).partition("?")
        if self.parameters:
            named = {name for name, value, _ in self.parameters if value and not value.names}
            query = "&".join(pair for pair in address.query.split("&") if pair.partition("=")[0] in named)
        elif not mark and "?" not in found.string:
            query = address.query
        pairs = sorted(pair for pair in query.split("&") if pair and not _NOISE.match(pair))
        return _plain(path) + ("?" + _plain("&".join(pairs)) if pairs else "")

    def _route(self, series: str, groups: dict[str, str]) -> Route:
        page = int(groups["page"]) if "page" in groups else self.first_page
        if page is not None and self.first_page is not None:
            page = max(page, self.first_page)
        identity = series if page is None else f"{series}#{page}"
        thread = _plain(groups["thread"]) if "thread" in groups else None
        return Route(cast(Any, self.role), identity, series, thread, page, **self.options)


def naming_groups(groups: dict[str, str]) -> list[str]:
    """The groups of a match that say which list or thread it is."""
    return sorted(name for name in groups if name != "page" and name[0] != "_")


def compile_rules(tags: list[Tag]) -> tuple[UrlRule, ...]:
    # Where "-" parts a thread from its page, /12-2.html must not pass for a thread named "12-2".
    separators = {mark for tag in tags for mark in _SEPARATOR.findall(tag.text)}
    letter = r"[^\W_]" if "_" in separators else r"\w"
    word = f"(?:{letter}|[%{'' if '-' in separators else '-'}])+" if separators else r"[\w%-]+"
    return tuple(UrlRule(tag, word) for tag in tags)


def _expand(expression: str, word: str) -> str:
    def group(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        default = r"\d+" if found[1] == "page" else word
        return f"(?P<{found[1]}>{_expand(found[2], word) if found[2] else default})"

    return _GROUP.sub(group, expression)


def _parameter(item: str, tag: Tag, word: str) -> Parameter:
    if item.startswith("!"):
        return Parameter(item[1:], None, True)
    name, equals, value = item.removesuffix("?").partition("=")
    if not equals or "&" in item.partition("{")[0] or "}&" in item:
        raise tag.error(f'query="{tag.get("query")}" should be like "id={{thread}} page={{page}}? !print".')
    return Parameter(name, Pattern(_expand(value, word), tag, item), item.endswith("?"))


def _demand(item: str) -> str:
    """A look-ahead that every query which meets this part of `query=` passes."""
    if item.startswith("!"):
        return f"(?!(?:[^#]*&)?{re.escape(item[1:])}=)"
    if item.endswith("?"):
        return ""
    name, _, value = item.partition("=")
    return f"(?=.*{re.escape(name)}={value if value.isalnum() else ''})"


def _plain(text: str) -> str:
    """One spelling for %e4%b8%ad, %E4%B8%AD and 中. Escapes that are not UTF-8 stay, in capitals."""
    if "%" not in text:
        return text
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:
        return re.sub(r"%\w\w", lambda escape: escape[0].upper(), text)
