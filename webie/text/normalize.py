"""Text normalisation: the forms in which texts are stored, compared and measured."""

import re

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOKALIKES = dict.fromkeys("\u3000\xa0\t", " ") | dict.fromkeys("•・‧∙･", "·") | {"’": "'", "İ": "i", "ς": "σ"}
_FOLDED = {chr(code): chr(plain) for code, plain in _FULL_WIDTH.items()} | _LOOKALIKES
_TO_FOLD = re.compile(f"[{''.join(_FOLDED)}]")
_NOT_WORDS = re.compile(r"[\W_]+")
_SENTENCE = re.compile(r"[。！？]|，(?:.*，|\D{12})|(?: [a-z]++){5}[.!?](?: [A-Z]|$)")
HAS_HAN = re.compile("[\u3400-\u9fff]+")
# Joiners (U+200C, U+200D) stay: they spell emoji and Persian words.
INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)


def clean_text(text: str) -> str:
    """Text without control and zero-width characters, empty lines or runs of spaces."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    lines = [
        line.strip() if line.isprintable() and "  " not in line else " ".join(INVISIBLE.sub("", line).split())
        for line in text.split("\n")
        if line
    ]
    return "\n".join(filter(None, lines))


def fold(text: str) -> str:
    """The form in which terms are compared: lower case, half width, one kind of dot. Offsets are unchanged."""
    return _TO_FOLD.sub(lambda match: _FOLDED[match[0]], text).lower().replace("ς", "σ")


def squash(text: str) -> str:
    """A text without its spaces."""
    return "".join(text.split())


def squeeze(text: str) -> str:
    """A text without case, spaces and punctuation, for comparing."""
    bare = text.replace(" ", "")
    return (bare if bare.isalnum() else _NOT_WORDS.sub("", bare)).casefold()


def size_of(text: str) -> int:
    """How much a text says, in Latin letters: a Chinese, Japanese or Korean character counts as three."""
    # Those scripts take three bytes in UTF-8. Cyrillic and Arabic take two, and are counted a little high.
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def is_sentence(text: str) -> bool:
    """Whether a text reads as a sentence, and not as a label, a name or a date."""
    return _SENTENCE.search(text) is not None
