"""How much a text is about an ontology's subject."""

from collections import defaultdict
from math import exp, log1p, sqrt

from webie.ontology.language import general_classes
from webie.ontology.load import OntologyLike, as_ontology
from webie.ontology.lookup import Lookup
from webie.ontology.model import Concept, Entity, Property
from webie.text.normalize import fold

RELEVANT = 0.5  # a text on the subject scores above this

_AMPLE = 120  # classes and instances
_EVERYDAY = 0.3


def relevance(text: str, ontology: OntologyLike) -> float:
    """From 0 to 1, for a link's few words as for a page. Many different, long terms in little text score highest."""
    ontology = as_ontology(ontology)
    own: defaultdict[Entity, float] = defaultdict(float)
    everyday: defaultdict[Entity, float] = defaultdict(float)
    for start, end, (entity, *_) in ontology.derived(Lookup).index.find(text):
        letters = (end - start) / (3 if text[start:end].isascii() else 1)
        (everyday if _is_everyday(entity) else own)[entity] += min(letters / 3, 1.3) ** 2
    # Each term of a small ontology stands for several that it lacks, so its repeats count almost as other terms would.
    share = max(1, _AMPLE / (len(ontology.concepts) + len(ontology.individuals) or 1))
    evidence = share**1.1 * sum(log1p(weight / share) for weight in own.values())
    evidence += min(evidence + _EVERYDAY, sum(log1p(_EVERYDAY * weight) for weight in everyday.values()))
    return 1 - exp(-evidence / (0.5 + sqrt(len(text)) / 16))


def _is_everyday(entity: Entity) -> bool:
    """A property's words (使用, 表示) and a class like 人物 or Company are in texts on any subject."""
    return isinstance(entity, Property) or (isinstance(entity, Concept) and fold(entity.name) in general_classes())
