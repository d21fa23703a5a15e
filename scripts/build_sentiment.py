"""Build the shipped sentiment model. Run: python -m scripts.build_sentiment CORPUS_FOLDER

It reads train.jsonl.xz of three sets, and takes only the rows whose licence lets a model of them be shipped:
BRIGHTER's Chinese comments (CC BY 4.0), DiaASQ (MIT), CPED and GoEmotions (both Apache-2.0).
NOTICE has the credits. To these it adds the model-written texts of build_sentiment_examples.txt.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from webie.ml import Linear
from webie.opinion.sentiment.examples import Example, parse_label, read_examples
from webie.opinion.sentiment.model import SHIPPED, Model
from webie.opinion.sentiment.training import SETTINGS, fit_part

OWN_WEIGHT = 3  # our few sentences stand for all the kinds of text that are not comments
# A model that fits its few texts less closely carries over better to other kinds of text.
CHINESE = SETTINGS._replace(rate=0.15, dropout=0.65)
DIALOGUE_SHARE = 0.3  # the mean of a model that saw reviews and one that saw dialogue beats either
NEGLIGIBLE = 0.02  # a feature with no larger weight is left out of the file


def own_examples() -> Iterator[Example]:
    text = Path(__file__).with_name("build_sentiment_examples.txt").read_text(encoding="utf-8")
    for section in text.split("\n[")[1:]:
        heading, *texts = section.split("\n")
        yield from (Example(text, parse_label(heading.rstrip("]"))) for text in texts if text)


def scaled(part: Linear, share: float) -> Linear:
    return Linear(part.keys, part.weights * share)


def pruned(part: Linear) -> Linear:
    kept = np.abs(part.weights[:-1]).max(axis=1) > NEGLIGIBLE
    return Linear(part.keys[kept], part.weights[np.append(kept, True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus

    def licensed(name: str, domain: str) -> list[Example]:
        examples = read_examples(corpus / name / "train.jsonl.xz")
        return [Example(each.text, each.label) for each in examples if each.domain == domain]

    core = licensed("sentiment", "comments") + list(own_examples()) * OWN_WEIGHT
    reviews = [each for each in licensed("subject", "diaasq") if each.label != "neutral"]
    chinese = scaled(fit_part("zh", core + reviews, Model(), CHINESE), 1 - DIALOGUE_SHARE)
    chinese += scaled(fit_part("zh", core + licensed("sentiment", "dialogue"), Model(), CHINESE), DIALOGUE_SHARE)
    parts = {"zh": chinese, "en": fit_part("en", licensed("sentiment-en", "reddit"), Model())}
    with SHIPPED.open("wb") as stream:
        Model({name: pruned(part) for name, part in parts.items()}).save(stream)
    print(f"{SHIPPED.name}: {SHIPPED.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
