"""Labelled texts, as users keep them."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from webie.errors import InputError
from webie.opinion.folding import fold
from webie.opinion.sentiment.model import Label
from webie.sheets import read_rows
from webie.sheets.packed import read_packed_rows

_COLUMNS = {
    "text": ["content", "review", "comment", "sentence", "文本", "内容", "正文", "评论"],
    "label": ["sentiment", "polarity", "标签", "情感", "情感倾向", "倾向"],
    "domain": ["site", "source", "领域", "站点"],
    "subject": ["target", "entity", "主体", "对象"],
}
MAX_BYTES = 200 * 2**20  # of text to label or learn from: some 700,000 comments
_SPELLINGS: dict[Label, str] = {
    "negative": "negative neg -1 -1.0 负面 负向 消极 负 差评",
    "neutral": "neutral neu 0 0.0 中性 中立 中 中评 not_negative 非负面",
    "positive": "positive pos 1 +1 1.0 正面 正向 积极 正 好评",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Example(NamedTuple):
    """A labelled text."""

    text: str
    label: Label
    domain: str = ""  # the kind of text, where the examples are of several
    subject: str = ""  # what the label is for, if not the text itself


def parse_label(text: str) -> Label:
    if label := _LABELS.get(_plain(text)):
        return label
    raise InputError(f"'{text[:40]}' is not a sentiment. Use negative, neutral or positive (负面, 中性, 正面).")


def _plain(label: str) -> str:
    return fold(label).strip().replace("\u2212", "-")


def read_examples(path: str | PathLike[str]) -> list[Example]:
    """A sheet with the columns text and label, and perhaps domain and subject. Incomplete rows are skipped."""
    examples, spellings = [], set()
    is_packed = Path(path).suffix.lower() in (".gz", ".xz")
    read = partial(read_packed_rows, most_bytes=MAX_BYTES) if is_packed else read_rows
    for row in read(Path(path), _COLUMNS, required=["text", "label"]):
        if row["text"] and row["label"]:
            spellings.add(_plain(row["label"]).removesuffix(".0"))
            try:
                examples.append(Example(row["text"], parse_label(row["label"]), row["domain"], row["subject"]))
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from None
    if not spellings:
        raise InputError(f"{path}: no row has both a text and a label. Fill in those two columns.")
    if "0" in spellings and "-1" not in spellings:
        raise InputError(f"{path}: with no -1 among the labels, 0 could be negative or neutral. Write the words.")
    return examples
