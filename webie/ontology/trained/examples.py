"""Example sentences, as a user's file gives them."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from webie.errors import InputError
from webie.ontology.model import Ontology, Property
from webie.ontology.sentences import split_sentences
from webie.ontology.trained.gazetteer import Fact
from webie.sheets import Row
from webie.sheets.packed import read_packed_rows
from webie.text.normalize import fold

MAX_EXAMPLE_BYTES = 100 * 1024 * 1024

_COLUMNS = {"text": ["sentence", "句子", "文本"], "triples": ["三元组"], "ontology": ["本体"]}
_SHAPE = 'Each line is {"text": "...", "triples": [["subject", "predicate", "object"], ...]}.'


@dataclass
class Examples:
    """The usable examples, and counts of those left out."""

    sentences: list[tuple[str, set[Fact]]] = field(default_factory=list)
    other_ontologies: int = 0  # lines that name another ontology
    unknown_predicates: Counter[str] = field(default_factory=Counter)
    misplaced: int = 0  # triples whose subject and object do not stand in one sentence

    def notes(self) -> Iterator[str]:
        """What was left out, and why."""
        if self.other_ontologies:
            yield f"Left out {self.other_ontologies:,} lines that name another ontology."
        for predicate, count in self.unknown_predicates.most_common():
            yield f"Left out {count:,} triples with {predicate!r}, which is no property of the ontology."
        if self.misplaced:
            yield f"Left out {self.misplaced:,} triples whose subject and object are not both in one sentence."


def read_examples(path: Path, ontology: Ontology) -> Examples:
    rows = list(read_packed_rows(path, _COLUMNS, ["text", "triples"], MAX_EXAMPLE_BYTES))
    name = ontology.path.stem.lower() if ontology.path else ""
    named = [PureWindowsPath(row["ontology"]).stem.lower() for row in rows]
    ours = [row for row, its in zip(rows, named, strict=True) if its in (name, "")] if name in named else rows
    examples = Examples(other_ontologies=len(rows) - len(ours))
    for row in ours:
        facts, text = set(), row["text"]
        for subject, predicate, value in _triples(row):
            known = next((each for each in ontology.find(predicate) if isinstance(each, Property)), None)
            if known is None:
                examples.unknown_predicates[predicate] += 1
            else:
                facts.add((_as_written(subject, text), known.name, _as_written(value, text)))
        placed: set[Fact] = set()
        for start, end in split_sentences(text):
            folded = fold(text[start:end])
            own = {fact for fact in facts if fact[0] and fact[2] and fact[0] in folded and fact[2] in folded}
            examples.sentences.append((text[start:end], own))
            placed |= own
        examples.misplaced += len(facts - placed)
    if not any(facts for _, facts in examples.sentences):
        cause = "Subject and object must be written as the text has them."
        if examples.unknown_predicates:
            cause = f"{min(examples.unknown_predicates)!r} is not a property of {ontology.name}."
        raise InputError(f"{path}: has no triple to learn from. {cause} {_SHAPE}")
    return examples


def _as_written(name: str, text: str) -> str:
    """The name folded, without 《》, and spaced as the text has it."""
    name, folded = fold(name).strip(), fold(text)
    if name[:1] + name[-1:] == "《》" and name.count("《") == 1:
        name = name[1:-1]
    found = None if name in folded else re.search(" *".join(map(re.escape, name.replace(" ", ""))), folded)
    return found[0] if found else name


def _triples(row: Row) -> Iterator[tuple[str, str, str]]:
    try:
        triples = json.loads(row["triples"] or "[]")
    except (ValueError, RecursionError):
        triples = None
    for triple in triples if isinstance(triples, list) else [None]:
        match triple:
            case [subject, str(predicate), value] | {"subject": subject, "predicate": str(predicate), "object": value}:
                yield str(subject), predicate, str(value)
            case _:
                raise InputError(f"{row.place}: `triples` is not a list of triples. {_SHAPE}")
