"""The word tables of words.toml, and patterns built from them when first used."""

import re
from functools import cache

from webie.text.wordlists import any_word, load_words

# Letters of the scripts that put spaces between words. More than two ranges would take far longer to compile.
LETTER = "a-zß-ї"
WORD = re.compile(f"[{LETTER}]+")
CJK = re.compile("[\u3040-\u9fff\uac00-\ud7af]")

_DIGITS = str.maketrans("〇○零ＯｏΟο一二两兩三四五六七八九元", "0000000122234567891")
_TENS = {"十": 10, "廿": 20, "卅": 30}
_PIECES = {
    "letter": f"[{LETTER}]",
    "numeral": "[〇○零ｏο一二两兩三四五六七八九十廿卅]",
    "year": r"(?:[1１][9９]|[2２][0０])\d\d",
    "dash": "[-/.－／．‐‑–]",
}


@cache
def meanings(name: str) -> dict[str, str]:
    """Each word of a table or list, with the key that it stands under."""
    tables = load_words("webie.text.times", "words.toml")
    table = tables.get(name) or {name: tables["lists"][name]}
    return {word.replace("_", " "): key for key, words in table.items() for word in words.split()}


def meaning(name: str, word: str) -> str:
    return meanings(name)[" ".join(word.split())]


def cues(*names: str) -> set[str]:
    """For each word, a piece that any text holding it has among its words or characters."""
    return {max(WORD.findall(word) or word[0], key=len) for name in names for word in meanings(name)}


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile a verbose pattern, in which `{month}` stands for any word of that table."""
    return re.compile(re.sub(r"\{([a-z_]+)\}", lambda name: _piece(name[1]), source), re.VERBOSE)


def number(text: str) -> int:
    """A number below 100 or a year, in digits or Chinese numerals: 21, 二十一, 二〇一九."""
    if text.isdecimal():
        return int(text)
    for sign, value in _TENS.items():
        tens, found, ones = text.partition(sign)
        if found:
            return int(tens.translate(_DIGITS) or 1) * value + int(ones.translate(_DIGITS) or 0)
    return int(text.translate(_DIGITS))


@cache
def _piece(name: str) -> str:
    if name in _PIECES:
        return _PIECES[name]
    # Either edge of a word may touch anything but a letter that would make a longer word of it.
    edge = f"(?!(?<=[{LETTER}])[{LETTER}])"
    return f"(?:{edge}{any_word(meanings(name))}{edge})"
