"""Finds the article, the list rows or the comments in JSON of any shape, by the names and values of its keys."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from webie.page.dynamic.words import bare_name, key_patterns
from webie.text.times import looks_like_time

_MOST_VALUES = 200_000  # looked at in one answer
_SAMPLE = 20  # records from which the keys are chosen
_FEWEST_ALIKE = 3
_DEPTH = 12
_CONTAINERS = (dict, list)
_EPOCH = re.compile(r"1\d{9}(?:\d{3})?")
_JSON_START = re.compile(r"[{\[]")
_DECODER = json.JSONDecoder(strict=False)
_WRAPPERS = ("attributes", "fields", "node", "data", "item", "_source")
_INNER_KEYS = ("name", "nickname", "nick", "username", "uname", "screenname", "displayname", "rendered", "message")

Path = tuple[str | int, ...]  # keys from the outside in; 0 is the first of an array, and "*" all of an object's values


@dataclass(frozen=True, slots=True)
class Records:
    """An array of like objects, and where each field is in one of them."""

    path: Path
    items: list[dict[str, Any]]
    fields: dict[str, Path]


def json_in(text: str, start: int = 0) -> Any:
    """The first JSON object or array from `start` on, so that a JSONP call or an assignment may wrap it."""
    opening = _JSON_START.search(text, start)
    try:
        return _DECODER.raw_decode(text, opening.start())[0] if opening else None
    except (ValueError, RecursionError):
        return None


def value_at(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else value[0] if value and isinstance(value, list) else None
    return value


def containers(data: Any) -> Iterator[tuple[Path, Any]]:
    """Each object and array, the outer ones first."""
    waiting: list[tuple[Path, Any]] = [((), data)] * isinstance(data, _CONTAINERS)
    seen = set()  # Nuxt's state may refer to itself
    for path, value in waiting:
        if id(value) in seen:
            continue
        seen.add(id(value))
        yield path, value
        if len(path) < _DEPTH and len(waiting) < _MOST_VALUES:
            inside = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [((*path, key), each) for key, each in inside if each and isinstance(each, _CONTAINERS)]


def _is_time(value: Any) -> bool:
    return bool(_EPOCH.fullmatch(str(value)) or (isinstance(value, str) and looks_like_time(value[:40])))


def _is_words(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and not value.isdecimal()


_TESTS: dict[str, Callable[[Any], bool]] = {
    "title": _is_words,
    "link": lambda value: isinstance(value, str) and bool(re.fullmatch(r"\S*[/.?]\S*", value)),
    "published": lambda value: isinstance(value, str | int) and _is_time(value),
    "author": _is_words,
    "source": _is_words,
    "text": _is_words,
    "post_id": lambda value: isinstance(value, str | int),
    "parent_id": lambda value: isinstance(value, str | int),
    "like_count": lambda value: str(value).isdecimal(),
    "replies": lambda value: isinstance(value, list) and bool(value) and isinstance(value[0], dict),
}


_VALUE_TESTS: dict[str, Callable[[str], object]] = {
    "link": re.compile(r"(?!.*\.(?:jpe?g|png|gif|webp|svg|mp[34])\b)(?:https?:|\.{0,2}/|\w+\.s?htm)\S*").fullmatch,
    "published": lambda value: len(value) < 30 and _is_time(value),
    "title": re.compile(r"(?=.*(?: |[^\0-\xff]))[^<>\n]{6,120}").fullmatch,
}


@lru_cache(8192)
def rank_of(key: str, field: str) -> int | None:
    """How likely a key is to hold a field, 0 being likeliest; None if it does not."""
    name = bare_name(key)
    return next((rank for rank, words in enumerate(key_patterns(field)) if words.fullmatch(name)), None)


def _path_to(record: dict[str, Any], field: str) -> Path | None:
    ranked = sorted((rank, at, key) for at, key in enumerate(record) if (rank := rank_of(key, field)) is not None)
    for *_, key in ranked:
        value, path = record[key], (key,)
        if _TESTS[field](value):
            return path
        # The author is often an object with a name, or an array of such.
        first = (0,) if isinstance(value, list) else ()
        if isinstance(inner := value_at(value, first), dict) and field in ("author", "source", "title", "text"):
            names = (each for each in inner if bare_name(each) in _INNER_KEYS and _is_words(inner[each]))
            if name := next(names, None):
                return (*path, *first, name)
    return None


def fields_of(records: list[dict[str, Any]]) -> dict[str, Path]:
    """For each field, the place where most of the records have it."""
    fields: dict[str, Path] = {}
    for field in _TESTS:
        if paths := Counter(filter(None, (_path_to(record, field) for record in records[:_SAMPLE]))):
            fields[field] = paths.most_common(1)[0][0]
    for name in _WRAPPERS:
        if not {"title", "text"} & fields.keys() and all(isinstance(record.get(name), dict) for record in records):
            fields |= {key: (name, *path) for key, path in fields_of([each[name] for each in records]).items()}
    return fields


def _arrays(data: Any) -> Iterator[Records]:
    for path, value in containers(data):
        if any(isinstance(key, int) for key in path):
            continue
        is_by_id = isinstance(value, dict) and all(map(str.isdecimal, value))
        items = list(value.values()) if is_by_id else value if isinstance(value, list) else []
        if items := [item for item in items if isinstance(item, dict)]:
            yield Records((*path, "*") if is_by_id else path, items, fields_of(items))


def _by_values(records: Records) -> Records:
    """Where the keys have no known names, the values tell which is the headline, the link and the time."""
    fields, sample = dict(records.fields), records.items[:_SAMPLE]
    for field, test in _VALUE_TESTS.items():
        keys = (
            key for key in sample[0] if (key,) not in fields.values() and all(test(str(x.get(key))) for x in sample)
        )
        if field not in fields and len(sample) >= _FEWEST_ALIKE and (key := next(keys, None)):
            fields[field] = (key,)
    return replace(records, fields=fields) if "link" in fields else records


def find_rows(data: Any) -> Records | None:
    """The longest array of headlines. Those with links come first, and then those with times, which menus lack."""
    found = [each for each in map(_by_values, _arrays(data)) if "title" in each.fields]
    best = max(found, key=lambda x: ("published" in x.fields, "link" in x.fields, len(x.items)), default=None)
    if best and best.fields.get("author") == best.fields["title"]:
        del best.fields["author"]
    return best


def _as_comments(records: Records) -> Records:
    """Where the keys have no known names, the longest words are the text and the shortest the author."""
    fields, sample = dict(records.fields), records.items[:_SAMPLE]
    columns = {key: [each.get(key) for each in sample] for key in sample[0] if (key,) not in fields.values()}
    times = [key for key, values in columns.items() if all(map(_VALUE_TESTS["published"], map(str, values)))]
    sizes = {
        key: len(str(values)) for key, values in columns.items() if key not in times and all(map(_is_words, values))
    }
    words = sorted((key for key in sizes if not _VALUE_TESTS["link"](sample[0][key])), key=sizes.__getitem__)
    for field, keys, at in (("published", times, 0), ("text", words, -1), ("author", words, 0)):
        if field not in fields and keys:
            fields[field] = (keys.pop(at),)
    return replace(records, fields=fields) if "published" in fields and "text" not in records.fields else records


def find_comments(data: Any, *, is_expected: bool = False) -> Records | None:
    """The longest array of texts that are signed or dated, and have no headline."""
    found = [
        each
        for each in (map(_as_comments, _arrays(data)) if is_expected else _arrays(data))
        if "text" in each.fields
        and {"author", "published"} & each.fields.keys()
        and each.fields.get("title") in (None, each.fields.get("author"))
    ]
    return max(found, key=lambda each: len(each.items), default=None)
