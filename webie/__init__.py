"""Turn news sites, forums and blogs into a clean, de-duplicated, searchable store of posts."""

from importlib import import_module

__version__ = "0.1.0"

# Imported on first use, so that `import webie` and `webie --help` stay instant. `__init__.pyi` gives their types.
_NAMES = {
    "crawl.launch": "crawl_sites",
    "crawl.options": "Options",
    "crawl.trial": "try_sites",
    "errors": "WebieError",
    "extraction": "explain extract read_document",
    "ingest.importing": "import_posts",
    "learn.selectors": "learn_template",
    "model": "Page Post",
    "notice": "extract_record",
    "ontology": "Annotator extract_triples load_ontology",
    "opinion.alerts": "send_alerts",
    "opinion.events": "find_events get_event",
    "opinion.export": "export_posts export_records",
    "opinion.export.frame": "posts_frame",
    "opinion.matching": "find matching_rows",
    "opinion.report": "daily_brief render_brief render_docx",
    "opinion.reposts.spread": "copies_of most_reposted",
    "opinion.search": "search",
    "opinion.semantic": "catch_up_facts find_facts run_sparql search_concepts store_documents",
    "opinion.sentiment": "sentiment sentiments",
    "opinion.terms": "hot_terms rising_terms",
    "opinion.topics": "Topic add_topic",
    "opinion.trends": "trend",
    "store": "open_store",
    "store.queries": "PostFilter read_posts",
    "table": "extract_tables",
    "templates": "Template",
    "text.counts": "parse_count",
    "text.times": "day_order find_time find_times parse_since parse_time",
    "watch": "watched_sites",
}
_HOMES = {name: f"webie.{module}" for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'webie' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(_HOMES[name]), name)
    return value
