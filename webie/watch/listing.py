"""What the user's list says of each site: its name, its group and how often to visit it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from webie.crawl.sitelist import SITE_COLUMN, Entry, read_entries
from webie.crawl.targets import target_of
from webie.errors import InputError
from webie.sheets import Row
from webie.store.crawl.watchlist import Listed
from webie.store.posts.identity import key_of
from webie.templates import Library, load_library
from webie.watch.intervals import WORDS, find_interval, parse_interval

_HOW_OFTEN = ["interval", *WORDS["columns"]["interval"]]
_COLUMNS = {
    **WORDS["columns"],
    "name": [*WORDS["columns"]["name"], *SITE_COLUMN],
    **{
        f"interval {unit}": [f"{heading} {word}" for word in words for heading in _HOW_OFTEN] + words[2:]
        for unit, words in WORDS["units"].items()
    },
}
_AMOUNT = re.compile(r"\d{1,4}(?:\.\d+)? ?[a-z]{0,4}")


class _Details(NamedTuple):
    name: str = ""
    group: str = ""
    interval: str = ""
    unit: str = ""


def read_list(path: Path, library: Library, default_interval: int) -> list[Listed]:
    """A site that is listed twice is watched once, at the shorter interval."""
    sites: dict[int, Listed] = {}
    for entry in read_entries(path, _COLUMNS):
        try:
            site = _listed(entry, library, default_interval)
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None
        if site.site_key not in sites or site.interval_seconds < sites[site.site_key].interval_seconds:
            sites[site.site_key] = site
    return list(sites.values())


def _listed(entry: Entry, library: Library, default_interval: int) -> Listed:
    site = listed_site(entry.address, library=library)
    details = _by_heading(entry.row) if entry.row else _by_position(list(entry.others), site.address)
    interval = parse_interval(details.interval, details.unit) if details.interval else default_interval
    return replace(site, name=details.name or site.name, group_name=details.group, interval_seconds=interval)


def listed_site(
    address: str, name: str = "", group: str = "", interval_seconds: int = 3600, library: Library | None = None
) -> Listed:
    """An entry for a URL or a site's name. Raises InputError if it is neither."""
    library = library or load_library()
    target = target_of(address, library)
    address = target.owner if library.named(address.lower()) or library.named(address) else target.starts[0]
    return Listed(
        site_key=key_of(address),
        address=address,
        claim=target.owner,
        name=name or address.rpartition("://")[2].removesuffix("/"),
        group_name=group,
        interval_seconds=interval_seconds,
    )


def _by_heading(row: Row) -> _Details:
    if not any(name.startswith("interval") for name in row.cells):
        for heading in (heading for heading, cell in row.extra.items() if find_interval(cell)):
            raise InputError(f"'{heading}' seems to hold intervals. If so, name it interval or 间隔.")
    unit = next((unit for unit in WORDS["units"] if row[f"interval {unit}"]), "")
    return _Details(row["name"], row["group"], row[f"interval {unit}".strip()], unit)


def _by_position(cells: list[str], address: str) -> _Details:
    """Name, group and interval. The interval comes last, however many of the others are left out."""
    while cells and not cells[-1]:
        cells.pop()
    interval = ""
    for start in range(max(len(cells) - 3, 0), len(cells)):  # it may be several words
        if all(cells[start:]) and find_interval(" ".join(cells[start:])) is not None:
            cells, interval = cells[:start], " ".join(cells[start:])
            break
    else:
        # A mistyped interval must not pass for a name, though 163 and 36kr are names.
        if len(cells) == 3 or (cells and _AMOUNT.fullmatch(cells[-1]) and cells[-1] not in address):
            interval = cells.pop()
    if len(cells) > 2:
        raise InputError(
            "a URL takes only a name, a group and an interval. If they hold spaces, put commas between them."
        )
    name, group = [*cells, "", ""][:2]
    return _Details(name, group, interval)
