"""Metadata: what a page says about itself to machines. What the page shows comes first."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from webie.auto.weights import tables
from webie.auto.words import word_list
from webie.page import Html

W, L = tables("metadata")
# Between the parts of a <title>.
SEPARATOR = re.compile(
    r"\s+[-–—·•»›/:]+\s+|\s*(?:[|｜]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|::|--+|——)\s*|(?<=[^\x00-\x7f])[-－]|-(?=[^\x00-\x7f])"
)
_META_FIELDS = {key: (rank, name) for name, keys in word_list("meta").items() for rank, key in enumerate(keys.split())}
_TELLING_KEYS = ("headline", "datePublished")


@dataclass(slots=True)
class Metadata:
    """Each field's values, the most trusted first."""

    title: list[str] = field(default_factory=list)
    author: list[str] = field(default_factory=list)
    published: list[str] = field(default_factory=list)
    source: list[str] = field(default_factory=list)
    board: list[str] = field(default_factory=list)
    site: list[str] = field(default_factory=list)
    description: list[str] = field(default_factory=list)
    generator: list[str] = field(default_factory=list)
    tab: str = ""  # the <title>

    def add(self, name: str, value: object) -> None:
        values = getattr(self, name)
        if isinstance(value, str) and len(values) < L.most_values:
            text = " ".join(unescape(value[: L.longest_value]).split())
            if text and text not in values:
                values.append(text)


def read_metadata(html: Html) -> Metadata:
    found = Metadata(tab=html.title)
    tags = []
    for element in html.root.select("meta"):
        key = element.attr("property") or element.attr("name") or element.attr("itemprop") or ""
        if known := _META_FIELDS.get(key.lower()):
            tags.append((known, element.attr("content") or ""))
    for element in html.root.select("script[type='application/ld+json']"):
        _read_linked_data(element.text, found)
    for (_, name), value in sorted(tags, key=lambda tag: tag[0]):
        found.add(name, value)
    return found


def _read_linked_data(script: str, found: Metadata) -> None:
    if not any(key in script for key in _TELLING_KEYS):
        return
    try:
        data = json.loads(script.strip().removeprefix("//<![CDATA[").removesuffix("//]]>").rstrip("; "), strict=False)
    except (ValueError, RecursionError):
        return
    things = [thing for top in _objects(data) for thing in (top, *_objects(top.get("@graph")))]
    names = {str(thing["@id"]): thing["name"] for thing in things if "@id" in thing and "name" in thing}
    for thing in things:
        if "headline" not in thing and "datePublished" not in thing:
            continue
        found.add("title", thing.get("headline"))
        found.add("published", thing.get("datePublished") or thing.get("dateCreated"))
        for key, name in (("author", "author"), ("publisher", "site"), ("articleSection", "board")):
            for value in _listed(thing.get(key)):
                found.add(
                    name, value.get("name") or names.get(str(value.get("@id"))) if isinstance(value, dict) else value
                )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    return (item for item in _listed(value) if isinstance(item, dict))
