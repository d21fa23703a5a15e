"""Train the four stages on a user's examples, and say how well the result does on sentences that it has not seen."""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from webie.errors import InputError
from webie.ml import FOLDS, Floats, Linear, cross_fit
from webie.ontology.arguments import Candidate
from webie.ontology.load import SHIPPED, OntologyLike, as_ontology
from webie.ontology.mentions import Sentence
from webie.ontology.model import Ontology
from webie.ontology.schema import Schema
from webie.ontology.trained import boundaries, pairs, reranker, spans
from webie.ontology.trained.examples import Examples, read_examples
from webie.ontology.trained.few_shot_filters import FEW_FACTS, trigger_words
from webie.ontology.trained.gazetteer import Gazetteer
from webie.ontology.trained.model import Calibration, Model
from webie.ontology.trained.sample import Sample
from webie.ontology.triples import resolve_conflicts, trained_path

_ENOUGH_TO_JUDGE = 30  # examples of a property, before its patterns may be set aside
_LEAST_GAIN = 0.05  # in F1, for a property to keep its patterns; less may be chance
_LOWEST_CEILING = 0.2


@dataclass(frozen=True)
class Score:
    """The counts of triples from which F1 is worked out."""

    right: int
    found: int
    true: int

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.found + self.true or 1)


@dataclass(frozen=True)
class Report:
    """The scores are by property, each sentence being judged by models that were trained without it."""

    path: Path
    examples: Examples
    before: dict[str, Score]
    after: dict[str, Score]


def train(ontology: OntologyLike, examples: str | PathLike[str], progress: Callable[[str], object] = len) -> Report:
    """Write the trained file beside the ontology, where `extract_triples` finds it."""
    ontology = as_ontology(ontology)
    path = trained_path(ontology)
    if path is None or path.parent == SHIPPED:
        raise InputError(f"Training needs an ontology in a file of your own. Copy {ontology.path or 'it'} to one.")
    read = read_examples(Path(examples), ontology)
    if len(read.sentences) < FOLDS:
        raise InputError(f"{examples}: has {len(read.sentences)} sentences, and training needs {FOLDS} or more.")
    sentences = random.Random(0).sample(read.sentences, len(read.sentences))
    gazetteer = Gazetteer.of(sentences)
    progress(f"Reading {len(sentences):,} sentences")
    samples = [Sample(Sentence(text, ontology), ontology, gazetteer, facts) for text, facts in sentences]
    counts = Counter(fact[1] for sample in samples for fact in sample.own)
    types = _types(ontology, counts)
    stages, claims, chances = _fit_stages(samples, types, progress)
    calibration = Calibration(_ceilings(samples, claims, chances, types), _triggers(samples, counts))
    learned = [calibration.accept(*each, ontology) for each in zip(samples, claims, chances, strict=True)]
    alone = _scores(samples, learned)
    joined = _scores(samples, [found + sample.patterns for sample, found in zip(samples, learned, strict=True)])
    replaced = [n for n in types if counts[n] >= _ENOUGH_TO_JUDGE and joined[n].f1 - alone[n].f1 < _LEAST_GAIN]
    Model(stages, types, gazetteer, calibration, replaced).save(path)
    after = {name: (alone if name in replaced else joined)[name] for name in types}
    return Report(path, read, _scores(samples, [sample.patterns for sample in samples]), after)


def _types(ontology: Ontology, counts: Counter[str]) -> spans.Types:
    """Ends with the same classes share an output, so that all the properties of people learn names together."""
    schema, outputs = ontology.derived(Schema), dict[object, int]()

    def output(key: object) -> int:
        return outputs.setdefault(key, len(outputs) + 1)

    return {
        name: (output(schema.subjects[each].classes or (name, 0)), output(schema.objects[each].classes or (name, 1)))
        for name, each in schema.properties.items()
        if counts[name]
    }


def _fit_stages(
    samples: list[Sample], types: spans.Types, progress: Callable[[str], object]
) -> tuple[dict[str, Linear], list[list[reranker.ScoredTriple]], list[Floats]]:
    stages, each_types = {}, [types] * len(samples)
    progress("Learning where names begin and end")
    stages["edges"], marks = cross_fit(
        list(map(boundaries.features, samples)), list(map(boundaries.truth, samples)), boundaries.SETTINGS
    )
    stretches = list(map(boundaries.propose, samples, marks))

    progress("Learning the types of names")
    rows = list(map(spans.features, samples, stretches, marks))
    stages["spans"], chances = cross_fit(rows, list(map(spans.truth, samples, stretches, each_types)), spans.SETTINGS)
    names = list(map(spans.select, samples, stretches, chances))
    couples = list(map(pairs.propose, names, each_types))

    progress("Learning the properties")
    rows = list(map(pairs.features, samples, names, couples))
    stages["pairs"], chances = cross_fit(rows, list(map(pairs.truth, samples, couples, each_types)), pairs.SETTINGS)
    claims = list(map(reranker.propose, couples, chances, each_types))

    rows = list(map(reranker.features, samples, claims, each_types))
    stages["rivals"], chances = cross_fit(rows, list(map(reranker.truth, samples, claims)), reranker.SETTINGS)
    return stages, claims, chances


def _ceilings(
    samples: list[Sample], claims: list[list[reranker.ScoredTriple]], chances: list[Floats], types: spans.Types
) -> dict[str, float]:
    """Where examples list one in three of a property's facts, even a clear case gets a chance of only a third."""
    of_true: dict[str, list[float]] = {name: [] for name in types}
    for sample, its_claims, its_chances in zip(samples, claims, chances, strict=True):
        for claim, chance in zip(its_claims, its_chances.ravel().tolist(), strict=True):
            if claim.fact in sample.own:
                of_true[claim.predicate].append(chance)
    return {
        name: max(_LOWEST_CEILING, float(np.quantile(found, 0.75))) if len(found) >= _ENOUGH_TO_JUDGE / 3 else 1.0
        for name, found in of_true.items()
    }


def _triggers(samples: list[Sample], counts: Counter[str]) -> dict[str, set[str]]:
    is_few_shot = samples[0].is_few_shot
    triggers: dict[str, set[str]] = {name: set() for name in counts if is_few_shot or counts[name] < FEW_FACTS}
    for sample in samples:
        for subject, predicate, value in sample.own:
            if predicate in triggers:
                places = [(at := sample.sentence.folded.find(name), at + len(name)) for name in (subject, value)]
                triggers[predicate] |= trigger_words(sample.sentence, *places)
    return triggers


def _scores(samples: list[Sample], found: list[list[Candidate]]) -> dict[str, Score]:
    right, given, true = Counter[str](), Counter[str](), Counter[str]()
    for sample, candidates in zip(samples, found, strict=True):
        folded = sample.sentence.folded
        facts = {
            (folded[slice(*each.subject)], each.property.name, folded[slice(*each.object)])
            for each in resolve_conflicts(sample.sentence, candidates)
        }
        for counter, counted in ((right, facts & sample.own), (given, facts), (true, sample.own)):
            counter.update(fact[1] for fact in counted)
    return {name: Score(right[name], given[name], true[name]) for name in true}
