"""Turn news sites, forums and blogs into a clean, de-duplicated, searchable store of posts."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webie.errors import WebieError as WebieError
    from webie.extraction import extract as extract
    from webie.extraction import read_document as read_document
    from webie.learn.selectors import learn_template as learn_template
    from webie.model import Page as Page
    from webie.model import Post as Post
    from webie.notice import extract_record as extract_record
    from webie.ontology.load import load_ontology as load_ontology
    from webie.ontology.triples import extract_triples as extract_triples
    from webie.opinion.events import find_events as find_events
    from webie.opinion.search import search as search
    from webie.opinion.sentiment import sentiment as sentiment
    from webie.opinion.trends import trend as trend
    from webie.store import open_store as open_store
    from webie.store.queries import PostFilter as PostFilter
    from webie.table import extract_tables as extract_tables
    from webie.templates import Template as Template
    from webie.text.times import parse_time as parse_time

__version__ = "0.1.0"

# Imported on first use, so that `import webie` and `webie --help` stay instant.
_HOMES = {
    "Page": "webie.model",
    "Post": "webie.model",
    "PostFilter": "webie.store.queries",
    "Template": "webie.templates",
    "WebieError": "webie.errors",
    "extract": "webie.extraction",
    "extract_record": "webie.notice",
    "extract_tables": "webie.table",
    "extract_triples": "webie.ontology.triples",
    "find_events": "webie.opinion.events",
    "learn_template": "webie.learn.selectors",
    "load_ontology": "webie.ontology.load",
    "open_store": "webie.store",
    "parse_time": "webie.text.times",
    "read_document": "webie.extraction",
    "search": "webie.opinion.search",
    "sentiment": "webie.opinion.sentiment",
    "trend": "webie.opinion.trends",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'webie' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value
