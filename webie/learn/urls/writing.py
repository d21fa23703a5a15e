"""URL rules as the XML that a person would write."""

import re
from dataclasses import dataclass, field
from xml.sax.saxutils import escape as xml_text
from xml.sax.saxutils import quoteattr

from webie.learn.urls.addresses import address_of, without_session
from webie.learn.urls.patterns import Placeholder, UrlPattern, escape
from webie.learn.urls.rules import DraftRule
from webie.model import SiteKind
from webie.templates import Site, Template

_PAIR = re.compile(r"([\w\[\]%.-]+)=(.*)")
_ENDS_IN_TITLE = re.compile(r"\]\+(?:\)\?)?\}?$")
_AND = "\0"  # stands for a literal "&" until the query is split; slots have them too


@dataclass(frozen=True)
class RuleText:
    """A rule's pattern, and its query where that is made of keys and values, which may come in any order."""

    path: str
    query: tuple[str, ...] = ()

    @property
    def keys(self) -> set[str]:
        return {item.partition("=")[0] for item in self.query}


def written(rule: DraftRule) -> RuleText:
    tokens = _tokens(rule)
    path, mark, query = "".join(tokens).partition("\\?")
    pairs = [_PAIR.fullmatch(pair) for pair in query.split(_AND)]
    if mark and not all(pairs):
        return RuleText((path + mark + query).replace(_AND, "&"))
    items = [item for pair in pairs if pair and (item := _parameter(pair[1], pair[2]))]
    if rule.page_key and not any(item.startswith("page=") for item in items):
        items.append("page={page}?")
    return RuleText(path.replace(_AND, "&"), tuple(items))


def _tokens(rule: DraftRule) -> list[str]:
    parts = rule.pattern.parts
    places = [index for index, part in enumerate(parts) if isinstance(part, Placeholder)]
    tokens = [escape(part).replace("&", _AND) if isinstance(part, str) else part.regex for part in parts]
    for name in dict.fromkeys(rule.names.values()):
        named = [places[slot] for slot, other in rule.names.items() if other == name]
        first, last = min(named), max(named)
        if name == "page":
            # Page 1 of the comments is the article's own page, which a rule for replies must not claim.
            guard = rf"(?!{rule.first_page}\b)" if rule.replies_only and rule.first_page is not None else ""
            tokens[first] = guard + "{page}"
            continue
        if name == "thread" and rule.whole_path and "\\?" not in "".join(tokens[:last]):
            tokens[0] = f"/{{{name}:{tokens[0][1:]}"
        else:
            tokens[first] = f"{{{name}:{tokens[first]}"
        tokens[last] += "}"
    return tokens


def _parameter(key: str, value: str) -> str | None:
    """None for a parameter that varies but names nothing."""
    if not value or ("{" not in value and re.search(r"\\d|\[\^", value)):
        return None
    value = value.replace("[^/&;]", "[^/;]").replace(" ", r"\s")
    return f"{key}={value}$" if value.endswith(")?") else f"{key}={value}"


def merged(rules: list[DraftRule]) -> list[tuple[DraftRule, RuleText]]:
    """One rule for the first and the later pages where one can say both; in an order in which none hides another."""
    kept: list[tuple[DraftRule, RuleText]] = []
    for rule in rules:
        text = written(rule)
        if any(text == known for _, known in kept):
            continue
        for index, (other, other_text) in enumerate(kept):
            alike = (rule.role, rule.series, rule.replies_only) == (other.role, other.series, other.replies_only)
            if alike and (both := _join(text, other_text) or _join(other_text, text)):
                kept[index] = other, both
                break
        else:
            kept.append((rule, text))
    return sorted(kept, key=lambda pair: _breadth(pair[0].pattern, pair[1]))


def _join(first: RuleText, later: RuleText) -> RuleText | None:
    extra = [item for item in later.query if item not in first.query]
    if first.path == later.path and set(first.query) <= set(later.query) and len(extra) == 1:
        is_page = extra[0].endswith("={page}")
        return RuleText(first.path, (*first.query, f"{extra[0]}?")) if is_page else None
    if first.query != later.query or "{page" in first.path:
        return None
    for tail in ("", "/", r"\.html", r"\.htm", r"\.shtml"):
        head = first.path.removesuffix(tail)
        if head + tail == first.path and later.path.startswith(head) and later.path.endswith(tail):
            middle = later.path[len(head) : len(later.path) - len(tail)]
            # After a title, only a slash shows where the page's number begins.
            is_clear = not _ENDS_IN_TITLE.search(head) or middle.startswith("/")
            if "{page}" in middle and "\\?" not in middle and is_clear:
                return RuleText(f"{head}(?:{middle})?{tail}", first.query)
    return None


def _breadth(pattern: UrlPattern, text: RuleText) -> tuple[int, ...]:
    """Rules that ask more of a URL come first."""
    required = sum(not item.endswith("?") for item in text.query) + ("\\?" in text.path)
    return -required, pattern.free_slots, -len(pattern.fixed_text)


@dataclass(frozen=True)
class Draft:
    """A URL template in the making."""

    name: str
    kind: SiteKind
    starts: list[str]
    hosts: list[str]
    rules: list[tuple[DraftRule, RuleText]]
    skips: list[str] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)  # further lines of XML
    rendered: list[str] = field(default_factory=list)  # the URLs of the sampled pages that needed a browser
    cut_at: int | None = None  # the limit of pages that ended the sampling early
    theme: str = ""

    def site(self) -> Site:
        return Template(self.name, url_xml=self.xml).site(self.starts[0])

    @property
    def xml(self) -> str:
        about = {"name": self.name, "kind": self.kind, "sample-cut-at": str(self.cut_at or ""), "theme": self.theme}
        lines = [f"<site{attributes(about)}>"]
        for tag, texts in (("start", self.starts), ("host", self.hosts), ("skip", self.skips)):
            lines += [f"  <{tag}>{xml_text(text)}</{tag}>" for text in dict.fromkeys(texts)]
        lines += [f"  {line}" for line in self.extras]
        for rule, text in self.rules:
            lines += ["", *self._rule_lines(rule, text)]
        return "\n".join([*lines, "</site>\n"])

    def _rule_lines(self, rule: DraftRule, text: RuleText) -> list[str]:
        role = {"role": "list"} if rule.role == "list" else {}
        module = "reply" if rule.replies_only else "topic" if not role else None
        about = {
            **role,
            "module": f"{section_name(self.name, rule.kind)}_{module}" if module else "",
            "kind": rule.kind or "",
            "series": rule.series or "",
            "query": " ".join([*text.query, *(f"!{key}" for key in sorted(rule.forbidden))]),
            "first-page": "" if rule.first_page is None else str(rule.first_page),
            "render": "true" * any(rule.pattern.matches(address_of(url).path) for url in self.rendered),
        }
        return rule_lines(about, text.path, rule.example)


def section_name(site: str, kind: SiteKind | None) -> str:
    """What the parse modules of a site, or of its section of another kind, are named after."""
    return f"{site}-{kind}" if kind else site


def rule_lines(about: dict[str, str], pattern: str, example: str) -> list[str]:
    """A <url> with these attributes, and its <example>."""
    return [
        f"  <url{attributes(about)}>{xml_text(pattern)}</url>",
        f"  <example{attributes({'role': about.get('role', '')})}>{xml_text(without_session(example))}</example>",
    ]


def attributes(values: dict[str, str]) -> str:
    return "".join(f" {key}={quoteattr(value)}" for key, value in values.items() if value)
