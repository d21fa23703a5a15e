"""Reflows printed or hard-wrapped lines into paragraphs."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from webie.documents.model import tidy

# Fonts give these for ordinary characters: Kangxi radicals, compatibility ideographs and Latin ligatures.
_LOOKALIKES = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (*range(0x2E80, 0x2FD6), *range(0xF900, 0xFB07))
}
# Unicode gives no decomposition for the supplementary radicals.
_RADICALS = (
    "⺁厂 ⺇几 ⺌小 ⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺛旡 ⺜日 ⺝月 ⺞歺 ⺠民 ⺧牛 ⺩王 ⺫目 ⺬示 ⺮竹 ⺶羊 "
    "⺼月 ⺽臼 ⻁虎 ⻄西 ⻅见 ⻆角 ⻉贝 ⻊足 ⻋车 ⻑長 ⻓长 ⻔门 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 "
    "⻡首 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻱龜 ⻲亀 ⻳龟 "
)
_LOOKALIKES |= {ord(radical): plain for radical, plain in map(tuple, _RADICALS.split())}
_LOOKALIKES |= {0x2F3E: "户", 0xFFFE: "", 0x02: ""}  # the last two mark a word that was hyphenated at a line's end
_WIDE = "\u2e80-\u9fff\uff00-\uffef"
_NARROW = re.compile(f"[^{_WIDE}]+")
_IS_WIDE = re.compile(f"[{_WIDE}]")
_ENDS = tuple("。！？!?：:；.")
_OPENS = re.compile(
    r"[•●■◆▪]|\d{1,2}(?:\.\d{1,2})*[.、]\s*[^\d\s]|[（(][一二三四五六七八九十\d]{1,2}[）)]|[一二三四五六七八九十]+、"
)
_PAGE_NUMBER = re.compile(r"[-—–\s]*(?:第|page)?\s*\d{1,4}\s*(?:页|(?:/|of)\s*\d+)?[-—–\s]*", re.IGNORECASE)
_LETTERSPACED = re.compile("(?<![\u4e00-\u9fff])[\u4e00-\u9fff](?: [\u4e00-\u9fff](?![\u4e00-\u9fff])){3,}")
_RUNS_ON = re.compile("[\u4e00-\u9fff，、]$")
_COLUMNS = range(56, 161)  # at which text is wrapped
_LATIN_COLUMNS = range(40, 101)
_LATIN_OPEN_END = re.compile(r"[A-Za-z0-9À-ɏ,)]\Z")
_LATIN_OPENING = re.compile(r'["“(]?[A-Za-z0-9À-ɏ]\S*+(?<!:)')
_LEADS_ON = re.compile(r"(?:,| (?:an?|the|and|or|of|by|to|in|on|at|for|from|with|that|not|is|are|was|were))\Z")
_FULL_STOP = re.compile(r"[\w)][.!?](?!\S)")
_MARGIN = 2  # lines at each end of a page
_FULL = 0.8  # of the usual width


def reflow(pages: list[str]) -> str:
    """Join the lines that were wrapped, and keep a running head only where it first appears."""
    lined = _without_margins([_unspaced(tidy(page.translate(_LOOKALIKES))).split("\n") for page in pages])
    pieces: list[str] = []
    previous = ""  # the line before, if it may go on
    for lines in lined:
        widths, usual = _widths(lines)
        for line, width in zip(lines, widths, strict=True):
            pieces += _joint(previous, line), line
            previous = line if width >= max(usual * _FULL, 24) and not line.endswith(_ENDS) else ""
    return "".join(pieces).strip()


def unwrap(text: str) -> str:
    """Tidy a text, and join the prose that a mail program or an editor broke at a fixed column."""
    lines = text.splitlines()  # before tidying, which drops the empty lines between paragraphs
    broken = wrapped_latin(lines)
    return _unwrap_chinese(tidy("".join(line + (" " if at in broken else "\n") for at, line in enumerate(lines))))


def wrapped_latin(lines: list[str]) -> set[int]:
    """The numbers of the lines whose sentence goes on in the next. Lists and logs are told by having no full stop."""
    runs: list[list[int]] = []
    for at, (line, following) in enumerate(pairwise(map(str.strip, lines))):
        if _goes_on(line, following):
            if not runs or runs[-1][-1] != at - 1:
                runs.append([])
            runs[-1].append(at)
    return {at for run in runs if any(map(_FULL_STOP.search, lines[run[0] : run[-1] + 2])) for at in run}


def _goes_on(line: str, following: str) -> bool:
    if len(line) not in _LATIN_COLUMNS or len(following) >= _LATIN_COLUMNS.stop or line[0] in "#|":
        return False
    if not (_LATIN_OPEN_END.search(line) and (word := _LATIN_OPENING.match(following))) or _OPENS.match(following):
        return False
    if following[0].islower() or _LEADS_ON.search(line):
        return True
    words = line.split()
    is_heading = 2 * sum(map(str.islower, words)) <= len(words)
    return not is_heading and len(line) + len(word[0]) >= max(len(following) - 3, _COLUMNS.start)


def _unwrap_chinese(text: str) -> str:
    lines = text.split("\n")
    widths, usual = _widths(lines)
    if usual not in _COLUMNS:
        return text
    broken = {
        at
        for at, (line, following) in enumerate(pairwise(lines))
        if abs(widths[at] - usual) <= 3 and _RUNS_ON.search(line) and _joint(line, following) == ""
    }
    # Verses and lists have lines of one length too, but no sentence ends inside them.
    if len(broken) < 2 or not any("。" in lines[at] for at in broken):
        return text
    return "".join(line + "\n" * (at not in broken) for at, line in enumerate(lines)).removesuffix("\n")


def _widths(lines: list[str]) -> tuple[list[int], int]:
    """Each line's width in columns, and that of a full line."""
    widths = [2 * len(line) - sum(map(len, _NARROW.findall(line))) for line in lines]
    return widths, sorted(widths)[len(widths) * 4 // 5] if widths else 0


def _unspaced(text: str) -> str:
    """A heading set wide comes as 招 标 公 告."""
    return _LETTERSPACED.sub(lambda found: found[0].replace(" ", ""), text)


def _joint(previous: str, line: str) -> str:
    if not previous or _OPENS.match(line):
        return "\n"
    return "" if _IS_WIDE.search(previous[-1] + line[0]) or previous.endswith("-") else " "


def _without_margins(pages: list[list[str]]) -> list[list[str]]:
    repeats = Counter(line for lines in pages for line in {*lines[:_MARGIN], *lines[-_MARGIN:]})
    running = {line for line, count in repeats.items() if count >= max(3, len(pages) * 0.4)}
    seen: set[str] = set()
    kept: list[list[str]] = []
    for number, lines in enumerate(pages, 1):
        kept.append([])
        for at, line in enumerate(lines):
            is_edge = at < _MARGIN or at >= len(lines) - _MARGIN
            if line and not (is_edge and (line in seen or (str(number) in line and _PAGE_NUMBER.fullmatch(line)))):
                kept[-1].append(line)
        seen |= running.intersection(lines)
    return kept
