"""A trained model, and its file: arrays and JSON in a zip, with nothing that can run."""

import json
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from webie.errors import InputError
from webie.ml import Floats, Linear
from webie.ontology.arguments import Candidate
from webie.ontology.mentions import Mention, Sentence
from webie.ontology.model import Ontology
from webie.ontology.schema import Schema, Slot
from webie.ontology.trained import boundaries, pairs, reranker, spans
from webie.ontology.trained.few_shot_filters import trigger_words
from webie.ontology.trained.gazetteer import Gazetteer
from webie.ontology.trained.sample import Sample, Stretch
from webie.sheets import open_target

FORMAT = 1  # raise it whenever a feature changes
THRESHOLD = 0.38
STAGES = ("edges", "spans", "pairs", "rivals")

_MAX_BYTES = 1 << 30


@dataclass(frozen=True)
class Calibration:
    """How the last stage's chances become triples. Each table is by property."""

    ceilings: dict[str, float]  # the chance that a clear case gets; well below 1 where labels are missing
    triggers: dict[str, set[str]]  # for properties with few examples, the words of which a sentence must have one

    def accept(
        self, sample: Sample, claims: list[reranker.ScoredTriple], chances: Floats, ontology: Ontology
    ) -> list[Candidate]:
        """The claims that are likely enough, and that the ontology allows."""
        schema, found = ontology.derived(Schema), []
        for claim, chance in zip(claims, chances.ravel().tolist(), strict=True):
            confidence = min(1.0, chance / self.ceilings[claim.predicate])
            if confidence < THRESHOLD or (known := schema.properties.get(claim.predicate)) is None:
                continue
            subject, value = sample.span(claim.subject.stretch), sample.span(claim.object.stretch)
            triggers = self.triggers.get(claim.predicate)
            if (
                (triggers is None or triggers & trigger_words(sample.sentence, subject, value))
                and _is_allowed(sample, claim.subject.stretch, schema, schema.subjects[known])
                and _is_allowed(sample, claim.object.stretch, schema, schema.objects[known])
            ):
                found.append(Candidate(subject, known, value, confidence))
        return found


def _is_allowed(sample: Sample, stretch: Stretch, schema: Schema, slot: Slot) -> bool:
    span, kind = sample.span(stretch), sample.kinds.get(stretch, "")
    mention = Mention(*span, kind, sample.sentence.entities_at(span))
    if sample.is_few_shot and kind not in ("", "term"):
        return schema.fit(slot, mention, sample.sentence) > 0
    return not schema.forbids(slot, kind, mention.entities)


@dataclass(frozen=True)
class Model:
    """The four stages, and what they keep of the examples."""

    stages: dict[str, Linear]
    types: spans.Types
    gazetteer: Gazetteer
    calibration: Calibration
    replaces_patterns: list[str]  # the properties for which the patterns add nothing to the model

    def candidates(self, sentence: Sentence, ontology: Ontology) -> list[Candidate]:
        sample, stages = Sample(sentence, ontology, self.gazetteer), self.stages
        marks = stages["edges"].predict(boundaries.features(sample))
        stretches = boundaries.propose(sample, marks)
        names = spans.select(sample, stretches, stages["spans"].predict(spans.features(sample, stretches, marks)))
        couples = pairs.propose(names, self.types)
        claims = reranker.propose(couples, stages["pairs"].predict(pairs.features(sample, names, couples)), self.types)
        chances = stages["rivals"].predict(reranker.features(sample, claims, self.types))
        kept = [each for each in sample.patterns if each.property.name not in self.replaces_patterns]
        return kept + self.calibration.accept(sample, claims, chances, ontology)

    def save(self, path: Path) -> None:
        about = {
            "format": FORMAT,
            "types": self.types,
            "ceilings": self.calibration.ceilings,
            "telling": {name: sorted(found) for name, found in self.calibration.triggers.items()},
            "sentences": self.gazetteer.size,
            "replaces_patterns": self.replaces_patterns,
            "facts": [[*fact, count] for fact, count in self.gazetteer.facts.items()],
            "sightings": self.gazetteer.occurrences,
        }
        arrays = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
        for name, stage in self.stages.items():
            arrays |= {f"{name}_keys": stage.keys, f"{name}_weights": stage.weights.astype(np.float16)}
        with open_target(path) as stream:
            np.savez_compressed(stream, allow_pickle=False, **arrays)


def load_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                raise ValueError("it is too large")
        with np.load(path, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].tobytes())
            if about["format"] != FORMAT:
                raise ValueError("another version of webie wrote it")
            stages = {n: Linear(arrays[f"{n}_keys"], arrays[f"{n}_weights"].astype(np.float32)) for n in STAGES}
        types = {str(name): (int(subject), int(value)) for name, (subject, value) in about["types"].items()}
        widths = (3, 1 + max(map(max, types.values())), len(types), 1)
        if any(s.weights.shape != (len(s.keys) + 1, width) for s, width in zip(stages.values(), widths, strict=True)):
            raise ValueError("its parts do not fit together")
        facts = Counter({(subject, predicate, value): count for subject, predicate, value, count in about["facts"]})
        ceilings = {name: float(about["ceilings"][name]) for name in types}
        calibration = Calibration(ceilings, {name: set(found) for name, found in about["telling"].items()})
        gazetteer = Gazetteer(facts, about["sightings"], int(about["sentences"]))
        return Model(stages, types, gazetteer, calibration, about["replaces_patterns"])
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: cannot be used ({error}). Run `webie ontology train` again, or delete it.") from None
