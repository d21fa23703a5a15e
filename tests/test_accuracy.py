"""Floors for each extractor on the labelled third-party pages, a little under what it scores."""

import json
import subprocess
import sys

import pytest

FLOORS = [
    ("articles", "articles-zh", {"text_f1": 0.99, "title": 0.98, "author": 0.95, "published": 0.97}),
    ("articles", "articles-en", {"text_f1": 0.985, "title": 0.99, "author": 0.98, "published": 0.98}),
    ("learn", "forums-zh", {"full_f1": 0.98}),
    ("learn", "forums-en", {"full_f1": 0.98}),
    ("tables", "tables", {"exact": 0.995}),
    ("notices", "notices", {"field_f1": 0.995, "domain": 0.995}),
    ("triples", "triples-zh", {"triple_f1": 0.504}),
    ("triples", "triples-en", {"triple_f1": 0.479}),
]


@pytest.mark.parametrize(("task", "name", "floors"), FLOORS, ids=[f"{task}:{name}" for task, name, _ in FLOORS])
def test_accuracy_holds(shared, task, name, floors):
    command = [sys.executable, shared / "tools/score.py", task, shared / "corpus" / name]
    figures = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    assert figures["unanswered"] == 0
    assert {figure: figures[figure] for figure, floor in floors.items() if figures[figure] < floor} == {}
