"""Which leading rows title a table or name its columns, whether written with th or td."""

import re
from functools import cache
from pathlib import Path

from webie.table.grid import BLANK, Cell, Grid, distinct

_MOST_ROWS = 8
_SAMPLE = 6  # rows that a first row is compared with
_LONGEST_NAME = 30  # bytes
_LONGEST_TITLE = 200  # bytes
_NUMBER = re.compile(r"[-+−~<>$¥￥€£(]?\s*[0-9][0-9.,:/\s+%)-]*(?:[万亿]?元|[万亿]|[A-Za-z]{1,3})?")
_PERIOD = re.compile(r"(?:19|20)[0-9]{2}(?:[-/.][0-9]{1,4}|[QH][1-4]|[AEF])?")
_PRICE = re.compile(r"(?:[$¥￥€£]|[A-Z]{3} )[0-9]")
_DIGITS = re.compile(r"[0-9]+")
_BRACKETED = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]")
_NAME_AND_VALUE = re.compile(r"[^\W\d][^\d:：(（]{0,15}(?:：|: )\s*\S")
_COUNTING = {("一", "二"), ("I", "II"), ("A", "B"), ("①", "②")}
_LOOKS = ("class", "bgcolor", "background")


def header_size(grid: Grid) -> int:
    if len(grid) < 2:
        return int(bool(grid) and _is_marked(grid[0], []))
    last = min(len(grid) - (not _in_head(_filled(grid[-1])[0])), _MOST_ROWS)
    titles = 0
    while titles < last and _is_title(grid[titles]):
        titles += 1
    size = titles
    if size + 1 < last and _is_lone_title(grid[size], grid[size + 1]) and _names_columns(grid, size + 1):
        size += 1
    if size < last and _names_columns(grid, size):
        size += 1
        while size < last and _continues(grid[size - 1], grid[size], grid[-1]):
            size += 1
        return size
    # With no column names to close the header, the plain full-width rows after the first are content.
    plain = (at for at in range(titles) if not _is_marked(grid[at], []) and (at or _is_prose(grid[at][0])))
    return next(plain, titles)


def may_be_data(grid: Grid) -> bool:
    """Whether nothing but its place sets the first row apart, as in a list of words."""
    row, below = grid[0], grid[1 : 1 + _SAMPLE]
    if _is_title(row) or _is_marked(row, []) or _stands_out(row, below) or any(map(_is_name, row)):
        return False
    return not any(_likeness(cell, [other[at] for other in below]) for at, cell in enumerate(row))


def _names_columns(grid: Grid, at: int) -> bool:
    below = [row for row in grid[at + 1 : at + 1 + _SAMPLE] if not _is_title(row)]
    return _is_marked(grid[at], grid[-1] if at + 1 < len(grid) else []) or _reads_as_names(grid[at], below)


def _filled(row: list[Cell]) -> list[Cell]:
    return [cell for cell in distinct(row) if cell.text]


def _is_title(row: list[Cell]) -> bool:
    cells = [cell for cell in distinct(row) if cell is not BLANK]
    return len(row) > 1 and len(cells) == 1


def _is_lone_title(row: list[Cell], under: list[Cell]) -> bool:
    """A title with empty cells beside it, as spreadsheets save one."""
    return len(_filled(row)) == 1 and len(_filled(under)) > 2 and all(_is_name(cell) for cell in _filled(under)[:2])


def _is_prose(cell: Cell) -> bool:
    return len(cell.text.encode()) > _LONGEST_TITLE


def _is_th(cell: Cell) -> bool:
    return cell.element is not None and cell.element.tag == "th"


def _in_head(cell: Cell) -> bool:
    return cell.element is not None and cell.element.matches("thead > tr > *")


def _is_marked(row: list[Cell], last: list[Cell]) -> bool:
    """A th that only heads its row, as one does in the last row too, marks nothing."""
    cells = _filled(row)
    heads = list(map(_is_th, row))
    as_the_body = not all(heads) and heads == list(map(_is_th, last))
    return _in_head(cells[0]) or (all(map(_is_th, cells[1:] or cells)) and not as_the_body)


def _holds(row: list[Cell], selector: str) -> bool:
    return all(cell.element is not None and cell.element.select_one(selector) is not None for cell in _filled(row))


def _is_bold(row: list[Cell]) -> bool:
    return _holds(row, "b, strong, h1, h2, h3, h4")


def _looks(cell: Cell) -> list[str | None]:
    row = cell.element.closest("tr") if cell.element is not None else None
    return [each.attr(name) for each in (cell.element, row) if each is not None for name in _LOOKS]


def _stands_out(row: list[Cell], below: Grid) -> bool:
    if _is_bold(row) and not all(map(_is_bold, below)):
        return True
    return len(below) > 1 and all(_looks(row[at]) != _looks(other[at]) for other in below for at in (0, -1))


@cache
def _name_ending() -> re.Pattern[str]:
    lines = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()
    words = [word for line in lines if not line.startswith("#") for word in line.split()]
    latin, others = ("|".join(word for word in words if word.isascii() == wanted) for wanted in (True, False))
    return re.compile(rf"(?:\b(?:{latin})s?|{others})$")


def _is_name(cell: Cell) -> bool:
    text = _BRACKETED.sub("", cell.text[:60]).lower().strip(" .:：*")
    text = text if text.isascii() else text.replace(" ", "")
    return len(text.encode()) <= _LONGEST_NAME and not _DIGITS.search(text) and bool(_name_ending().search(text))


def _has_figures(row: list[Cell]) -> bool:
    """Years and a run such as 1, 2, 3 can name columns; other numbers are data."""
    numbers = [cell.text for cell in _filled(row) if _NUMBER.fullmatch(cell.text)]
    counted = len(numbers) > 2 and numbers == [str(n + (numbers[0] != "0")) for n in range(len(numbers))]
    periods = len(numbers) > 1 and all(map(_PERIOD.fullmatch, numbers))
    return bool(numbers) and not counted and not periods


def _reads_as_names(row: list[Cell], below: Grid) -> bool:
    cells = _filled(row)
    if _is_th(cells[0]) and any(_is_th(other[0]) for other in below):
        return not _has_figures(row) and all(_has_figures(other) for other in below) and len(cells) > 2
    if len(cells) > 1 and _is_bold(row) and not all(map(_is_bold, below)):
        return True
    if _is_form(row, below):
        return False
    if len(row) == 1:
        return _is_name(cells[0]) or _stands_out(row, below)
    if all(map(_is_name, cells)):
        return True
    likeness = sum(_likeness(cell, [other[at] for other in below]) for at, cell in enumerate(row) if cell.text)
    if _has_figures(row):
        return likeness < 0 and sum(map(_is_name, cells)) + _stands_out(row, below) > 0
    return likeness <= 0 or _stands_out(row, below)


def _likeness(cell: Cell, column: list[Cell]) -> int:
    """1 if a cell is of a kind with those under it, -1 if it is a word or a year over figures, else 0."""
    under = [other for other in column if other.text and other is not cell]
    if not under:
        return 0
    if 2 * sum(bool(_NUMBER.fullmatch(other.text)) for other in under) > len(under):
        if _PERIOD.fullmatch(cell.text):
            return 1 if _PERIOD.fullmatch(under[0].text) else -1
        return 0 if _NUMBER.fullmatch(cell.text) else -any(map(str.isalpha, cell.text))
    if _is_name(cell):
        return -1
    shapes = {_DIGITS.sub("0", other.text) for other in under}
    alike = _DIGITS.sub("0", cell.text) in shapes or (cell.text, under[0].text) in _COUNTING
    return int(alike or _holds([cell, under[0]], "a[href]"))


def _is_form(row: list[Cell], below: Grid) -> bool:
    """Names down the side, each with its value to the right or in the same cell."""
    cells = distinct(row)
    if all(_NAME_AND_VALUE.match(cell.text) for cell in _filled(row)):
        return True
    filled = _filled(row)
    if len(filled) == 2 and filled[0] is row[0] and _PRICE.match(filled[1].text):
        return True
    if len(cells) % 2 or len(cells) > 6:
        return False
    name, value = cells[:2]
    if name.text.endswith((":", "：")) and not value.text.endswith((":", "：")):
        return True
    if name.text and _is_bold([name]) and value.text and not _is_bold([value]):
        return True
    side = [other[0] for other in below]
    styled_as_the_rest = all(_looks(other[0]) == _looks(name) != _looks(other[-1]) == _looks(value) for other in below)
    if len(cells) == 2 and below and styled_as_the_rest and not _is_name(value):
        return _likeness(value, [other[-1] for other in below]) >= 0
    if not _is_name(value) and all(map(_is_name, cells[2::2])) and 2 * sum(map(_is_name, side)) >= max(len(side), 1):
        return bool(name.text) and not _PERIOD.fullmatch(value.text.removesuffix("年"))
    short_names = all(len(cell.text.encode()) <= _LONGEST_NAME for cell in [name, *side])
    long_value = len(value.text.encode()) > max(_LONGEST_NAME, 2 * len(name.text.encode()))
    return short_names and len(cells) <= 4 and long_value and not _is_name(value)


def _continues(above: list[Cell], row: list[Cell], last: list[Cell]) -> bool:
    """Whether a row carries on the header above it."""
    own = [cell for cell in _filled(row) if cell not in above]
    if not own or _in_head(own[-1]):
        return True
    if _is_title(row):  # it heads a part of the body
        return False
    if all(map(_is_th, _filled(row))) and _is_marked(row, last) and not all(map(_is_th, _filled(last))):
        return True
    if all(_BRACKETED.fullmatch(cell.text) and not _DIGITS.search(cell.text) for cell in own):  # units
        return True
    divides = any(
        above[at] is above[at + 1] and above[at].text and row[at] is not row[at + 1] for at in range(len(row) - 1)
    )
    joined = any(cell is over and cell is not BLANK for cell, over in zip(row, above, strict=True))
    named = all(map(_is_name, own))
    return divides and (joined or named or not (_has_figures(row) or (row[0].text and not _has_figures(last))))
