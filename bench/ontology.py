"""Triples before and after training, and the speed of annotation with few terms and with many.

python -m bench.ontology --corpus FOLDER
"""

import argparse
import json
import lzma
import random
import runpy
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from webie.ontology import Annotator, extract_triples, language, load_ontology, train
from webie.ontology.model import Concept, Individual, Ontology
from webie.text.words import cut, is_content_word

BASELINES = {"triples-zh": 0.587, "triples-en": 0.325}  # a linear pair classifier, as each set's README reports
THESAURUS = ("paraphrases", "hyponyms", "members")


def cases_in(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "cases.jsonl").read_text(encoding="utf-8").splitlines()]


def answer(text: str, ontology: Ontology | Path) -> dict[str, Any]:
    return {"triples": [[t.subject, t.predicate, t.object] for t in extract_triples(text, ontology=ontology)]}


def left_out_in_turn(folder: Path, score: Any) -> str:
    """Each ontology is scored without the thesaurus entries that its own labels use, shared with the others or not."""
    cases, tables = cases_in(folder), language._tables()
    scored, each = [], []
    for name in sorted({case["ontology"] for case in cases}):
        ontology = load_ontology(folder / name)
        labels = [f" {term.lower()} " for thing in (*ontology.properties, *ontology.concepts) for term in thing.terms]

        def is_foreign(keys: str, labels: list[str] = labels) -> bool:
            return not any(f" {key.replace('_', ' ')} " in label for key in keys.split() for label in labels)

        rest = {table: {k: v for k, v in tables[table].items() if is_foreign(k)} for table in THESAURUS}
        with patch.dict(tables, rest):
            pairs = [(answer(case["text"], ontology), case["gold"]) for case in cases if case["ontology"] == name]
        scored += pairs
        each.append(f"{name} {score(pairs)[0]['triple_f1']:.3f}")
    return f"F1 {score(scored)[0]['triple_f1']:.3f} ({', '.join(each)})"


def judge(folder: Path, score: Any) -> str:
    cases = cases_in(folder)
    for name in {case["ontology"] for case in cases}:
        extract_triples(cases[0]["text"], ontology=folder / name)
    start = time.process_time()
    answers = [answer(case["text"], folder / case["ontology"]) for case in cases]
    milliseconds = (time.process_time() - start) * 1000 / len(cases)
    figures, _ = score([(found, case["gold"]) for found, case in zip(answers, cases, strict=True)])
    f1, precision, recall = (figures[f"triple_{name}"] for name in ("f1", "p", "r"))
    return f"F1 {f1:.3f} (precision {precision:.3f}, recall {recall:.3f}), {milliseconds:.1f} ms a sentence"


def triples(corpus: Path, name: str) -> None:
    score = runpy.run_path(str(corpus.parent / "tools" / "score.py"))["score_tuples"]("triples", "triple")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file in (corpus / name).iterdir():
            shutil.copyfile(file, folder / file.name)
        print(f"{name}, ontology alone: {judge(folder, score)}")
        if name.endswith("en"):
            print(f"{name}, each ontology left out in turn: {left_out_in_turn(folder, score)}")
        start = time.process_time()
        for ontology in (*folder.glob("*.owl"), *folder.glob("*.ttl")):
            train(ontology, folder / "train.jsonl.xz")
        seconds = time.process_time() - start
        print(f"{name}, trained in {seconds:.0f} s: {judge(folder, score)}; baseline F1 {BASELINES[name]}")


def annotation(corpus: Path, name: str) -> None:
    with lzma.open(corpus / name / "train.jsonl.xz", "rt", encoding="utf-8") as lines:
        sentences = [json.loads(line)["text"] for line in lines]
    documents = ["\n".join(sentences[at : at + 50]) for at in range(0, len(sentences), 50)]
    # Terms are made of the text's own words, so that the many are near misses all the time.
    vocabulary = sorted({word for text in documents for word in cut(text) if len(word) > 1 and is_content_word(word)})
    joint, choose = " " * name.endswith("en"), random.Random(0)
    for size in (100, 100_000):
        thing = Concept("thing")
        terms = choose.sample(vocabulary, size // 50) + [
            joint.join(choose.sample(vocabulary, 2)) for _ in range(size - size // 50)
        ]
        start = time.process_time()
        annotator = Annotator(Ontology("terms", [thing], [Individual(term, concepts=[thing]) for term in terms]))
        annotator.annotate(documents.pop())  # compiles the patterns that are made on first use
        ready = time.process_time()
        for text in documents:
            annotator.annotate(text)
        speed = sum(map(len, documents)) / (time.process_time() - ready)
        print(f"annotation of {name}, {size:,} terms: {speed:,.0f} characters a second, ready in {ready - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the folder that holds corpus/ and tools/")
    parser.add_argument("--only", choices=["annotation", "triples"])
    arguments = parser.parse_args()
    for part in (annotation, triples):
        for name in BASELINES if arguments.only in (None, part.__name__) else ():
            part(arguments.corpus / "corpus", name)


if __name__ == "__main__":
    main()
