"""The shipped and the retrained Chinese sentiment model, against snownlp if it is installed.

python -m bench.sentiment --corpus FOLDER
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import webie
from webie.opinion.sentiment.examples import Example, read_examples
from webie.opinion.sentiment.retraining import measure, retrain


def cpu_ms(label: Callable[[str], object], texts: list[str]) -> float:
    label(texts[0])
    start = time.process_time()
    for text in texts:
        label(text)
    return (time.process_time() - start) / len(texts) * 1000


def report(name: str, cases: list[Example], peer_ms: float | None) -> None:
    domains = sorted({case.domain for case in cases})
    parts = {domain: measure([case for case in cases if case.domain == domain]).macro_f1 for domain in domains}
    print(f"{name}: macro F1 {measure(cases).macro_f1:.3f}", *(f"{domain} {f1:.3f}" for domain, f1 in parts.items()))
    ours = cpu_ms(webie.sentiment, [case.text for case in cases])
    print(f"  {ours:.3f} ms a text" + (f", {peer_ms / ours:.0f}x snownlp's {peer_ms:.1f} ms" if peer_ms else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True)
    folder = parser.parse_args().corpus / "sentiment"
    rows = map(json.loads, (folder / "cases.jsonl").read_bytes().splitlines())
    cases = [Example(row["text"], row["gold"]["label"], row["domain"]) for row in rows]
    peer_ms = None
    if find_spec("snownlp"):
        from snownlp import SnowNLP

        peer_ms = cpu_ms(lambda text: SnowNLP(text).sentiments, [case.text for case in cases[::3]])
    with TemporaryDirectory() as home:
        os.environ["WEBIE_HOME"] = home
        report("shipped", cases, peer_ms)
        start = time.process_time()
        retrain(read_examples(folder / "train.jsonl.xz"))
        report(f"retrained in {time.process_time() - start:.0f} s", cases, peer_ms)


if __name__ == "__main__":
    main()
