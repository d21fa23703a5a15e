"""URL patterns: the few forms that many URLs have. A URL is given here as its path and query."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

USUAL = 3  # URLs that must share a form before it counts as the site's, not as one title's
MANY = 8  # different plain words in one place that show it to be a name, not a section


class Placeholder(NamedTuple):
    """A part that varies. An optional one is the title beside an id."""

    regex: str
    optional: bool = False


class Segment(NamedTuple):
    """A folder, a file name or a query parameter."""

    lead: str  # the separator, and a parameter's key
    value: str
    extension: str
    in_query: bool


NUMBER = Placeholder(r"\d+")
WORD = Placeholder("[A-Za-z]+")
Part = str | Placeholder

_SEGMENT = re.compile(r"([/?&;])((?<!/)[\w\[\]%.-]+=)?([^/?&;]*)")
_EXTENSION = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|jhtml|do|action|cgi|cfm|pl)$", re.IGNORECASE)
_RUN = re.compile(r"(?:%[0-9A-Fa-f]{2}|[^\d])+|\d+")
_ENCODED = re.compile(r"%[89A-Fa-f]|[^\x00-\x7f]")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_WORD = re.compile(r"[A-Za-z]+")
_MONTH = re.compile(
    r"((?:\d{4}[-_]?)?)(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)((?:[-_]?\d{4})?)",
    re.IGNORECASE,
)
_PREFIX = re.compile(r"[A-Za-z]+[-_]")
_INNER_WORD = re.compile(r"([a-z]+[-_,])[A-Za-z]+([-_,])")
_ID_FIRST = re.compile(r"([a-z]?)\d+(?:([-_.]).*)?")
_ID_LAST = re.compile(r"(?:.*([-_.]))?([a-z]?)\d+")


@dataclass(frozen=True)
class UrlPattern:
    """A URL's path and query as fixed text and placeholders, which are its slots."""

    parts: tuple[Part, ...]

    @classmethod
    def of(cls, parts: Iterable[Part]) -> "UrlPattern":
        joined: list[Part] = []
        for part in parts:
            if joined and isinstance(part, str) and isinstance(last := joined[-1], str):
                joined[-1] = last + part
            elif part:
                joined.append(part)
        return cls(tuple(joined))

    @cached_property
    def slots(self) -> list[Placeholder]:
        return [part for part in self.parts if isinstance(part, Placeholder)]

    @property
    def free_slots(self) -> int:
        """How many of its parts may be any name."""
        return sum("[^" in slot.regex and not slot.optional for slot in self.slots)

    @cached_property
    def fixed_text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))

    @property
    def regex(self) -> str:
        return "".join(escape(part) if isinstance(part, str) else part.regex for part in self.parts)

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile("".join(escape(part) if isinstance(part, str) else f"({part.regex})" for part in self.parts))

    def values(self, url: str) -> tuple[str, ...] | None:
        """What fills each slot, or None for a URL of another pattern."""
        match = self._compiled.fullmatch(url)
        return match.groups() if match else None

    def matches(self, url: str) -> bool:
        return self._compiled.fullmatch(url) is not None


def escape(text: str) -> str:
    """As re.escape, but leaving alone what needs no escape, for the sake of the person who reads the rule."""
    return re.sub(r"[.?*+^$|()\[\]{}\\]", r"\\\g<0>", text)


@lru_cache(maxsize=50_000)
def segments_of(url: str) -> tuple[Segment, ...]:
    segments = []
    in_query = False
    for separator, key, value in _SEGMENT.findall(url):
        in_query = in_query or separator in "?;"
        extension = match[0] if (match := _EXTENSION.search(value)) else ""
        segments.append(Segment(separator + key, value.removesuffix(extension), extension, in_query))
    return tuple(segments)


@lru_cache(maxsize=10_000)
def numbered(text: str) -> tuple[Part, ...]:
    """The text with a slot for each number in it, and for a month's name that stands alone or beside a year."""
    if dated := _MONTH.fullmatch(text):
        return (*numbered(dated[1]), WORD, *numbered(dated[2]))
    return tuple(NUMBER if run.isdecimal() else run for run in _RUN.findall(text))


def slug(*, in_query: bool) -> Placeholder:
    return Placeholder("[^/&;]+" if in_query else "[^/?]+")


def patterns_of(urls: Iterable[str]) -> dict[UrlPattern, list[str]]:
    """Share the URLs out among patterns, keeping a word wherever enough of them agree on it."""
    skeletons: dict[object, list[str]] = defaultdict(list)
    for url in dict.fromkeys(urls):
        skeletons[tuple((segment.lead, segment.extension, not segment.value) for segment in segments_of(url))].append(
            url
        )
    patterns: dict[UrlPattern, list[str]] = defaultdict(list)
    pending: list[tuple[tuple[Part, ...], int, list[str]]] = [((), 0, group) for group in reversed(skeletons.values())]
    while pending:
        parts, place, group = pending.pop()
        segments = segments_of(group[0])
        if place == len(segments):
            patterns[UrlPattern.of(parts)] += group
            continue
        lead, _, extension, _ = segments[place]
        for form, members in _forms(group, place).items():
            pending.append(((*parts, lead, *form, extension), place + 1, members))
    return patterns


def _forms(urls: list[str], place: int) -> Mapping[tuple[Part, ...], list[str]]:
    forms: dict[tuple[Part, ...], list[str]] = defaultdict(list)
    for url in urls:
        forms[numbered(segments_of(url)[place].value)].append(url)
    _open_inner_word(forms)
    rare = [
        form for form, members in forms.items() if len(members) < USUAL or _ENCODED.search(_value(members[0], place))
    ]
    values = {url: _value(url, place) for form in rare for url in forms[form]}
    if not _are_names(set(values.values()), len(rare), segments_of(urls[0]), place):
        return forms
    for form in rare:
        del forms[form]
    for form, members in _slug_forms(values, segments_of(urls[0])[place].in_query):
        forms[form] += members
    return forms


def _open_inner_word(forms: dict[tuple[Part, ...], list[str]]) -> None:
    """Make one form of post-cars-12, post-pets-3 and post-news-7. A first word tells the kind of page, and stays."""
    alike = defaultdict(list)
    for form in forms:
        if len(form) > 1 and isinstance(form[0], str) and (word := _INNER_WORD.fullmatch(form[0])):
            alike[word[1], WORD, word[2], *form[1:]].append(form)
    for opened, members in alike.items():
        if len(members) >= USUAL and len(members) * 2 > sum(
            form[:1] != () and str(form[0]).startswith(str(opened[0])) for form in forms
        ):
            forms[opened] = [url for form in members for url in forms.pop(form)]


def _value(url: str, place: int) -> str:
    return segments_of(url)[place].value


def _are_names(values: set[str], forms: int, segments: tuple[Segment, ...], place: int) -> bool:
    """Whether these are titles or names, of which there will be more, rather than the site's fixed words."""
    if not values or (segments[place].extension and place + 1 < len(segments)):  # a script's name
        return False
    is_last = not any(segment.value for segment in segments[place + 1 :]) and not segments[place].lead.endswith("=")
    return sum(map(_is_title, values)) * 2 >= len(values) or forms >= (USUAL if is_last else MANY)


def _is_title(value: str) -> bool:
    words = _WORD.findall(value)
    return bool(_ENCODED.search(value)) or len(words) > 3 or (len(words) == 3 and not re.search(r"[-_]\d", value))


def _slug_forms(values: dict[str, str], in_query: bool) -> Iterator[tuple[tuple[Part, ...], list[str]]]:
    """Split titles by a leading word that many share, as in "Thread-…" and "Forum-…"."""
    prefixes = {url: match[0] if (match := _PREFIX.match(value)) else "" for url, value in values.items()}
    counts = Counter(prefixes.values())
    groups: dict[str, list[str]] = defaultdict(list)
    for url, prefix in prefixes.items():
        shared = counts[prefix] >= (2 if prefix.istitle() else max(5, len(values) / 2))
        groups[prefix if shared and prefix != values[url] else ""].append(url)
    for prefix, urls in groups.items():
        yield (prefix, *_slug_form([values[url].removeprefix(prefix) for url in urls], in_query)), urls


def _slug_form(values: list[str], in_query: bool) -> tuple[Part, ...]:
    """An id with a title after or before it, if all have one; else just a title."""
    title = slug(in_query=in_query).regex
    if len({tuple(re.findall(r"\d+", _ESCAPE.sub("", value))) for value in values}) < 0.8 * len(set(values)):
        return (Placeholder(title),)  # numbers that repeat are no ids
    if affixes := _shared_affixes(_ID_LAST, values):
        joint, letter = affixes
        return Placeholder(f"(?:{title}{escape(joint)})?", optional=True), letter, NUMBER
    if affixes := _shared_affixes(_ID_FIRST, values):
        letter, joint = affixes
        return letter, NUMBER, Placeholder(f"(?:{escape(joint)}{title})?", optional=True)
    return (Placeholder(title),)


def _shared_affixes(form: re.Pattern[str], values: list[str]) -> tuple[str, str] | None:
    matches = [form.fullmatch(value) for value in values]
    if not all(matches):
        return None
    first, second = ({match[group] for match in matches if match} - {None} for group in (1, 2))
    return (first.pop(), second.pop()) if len(first) == len(second) == 1 else None
