"""Ontologies, lexicons, annotation and triples. Each name is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webie.ontology.annotator import Annotator as Annotator
    from webie.ontology.load import load_ontology as load_ontology
    from webie.ontology.model import Ontology as Ontology
    from webie.ontology.suggest import suggest_terms as suggest_terms
    from webie.ontology.training import train as train
    from webie.ontology.triples import Triple as Triple
    from webie.ontology.triples import extract_triples as extract_triples

_HOMES = {
    "Annotator": "annotator",
    "Ontology": "model",
    "Triple": "triples",
    "extract_triples": "triples",
    "load_ontology": "load",
    "suggest_terms": "suggest",
    "train": "training",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
