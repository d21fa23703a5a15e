"""What to crawl: URLs, names of sites, and files that list them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from webie.crawl.sitelist import read_entries
from webie.errors import InputError
from webie.templates import Library
from webie.text.urls import host_of

_BARE_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]\S*)?")
_LIST_ENDINGS = (".txt", ".csv", ".tsv", ".xlsx", ".xls", ".jsonl", ".json", ".list")


@dataclass(frozen=True)
class Target:
    """One start, or all the starts of a named site."""

    starts: tuple[str, ...]
    owner: str  # what a run claims: the site's template, or else its host


Given = str | Path | Collection[str | Path]  # URLs, names of sites, or files that list them


def find_targets(given: Given, library: Library) -> list[Target]:
    each = [given] if isinstance(given, str | Path) else given
    return list(dict.fromkeys(target for text in each for target in _expand(str(text).strip(), library)))


def _expand(text: str, library: Library) -> Iterator[Target]:
    if "://" in text or library.named(text) or not (text.lower().endswith(_LIST_ENDINGS) or Path(text).is_file()):
        yield target_of(text, library)
        return
    for entry in read_entries(Path(text)):
        try:
            yield target_of(entry.address, library)
        except InputError as error:
            raise InputError(f"{entry.place}: {error}") from None


def target_of(text: str, library: Library) -> Target:
    """From a URL or a site's name."""
    if template := library.named(text) or library.named(text.lower()):
        if not template.starts:
            kind = "an engine that many sites run" if template.is_engine else "a site whose template has no <start>"
            raise InputError(f"{text} is {kind}. Give the URL to start from.")
        return Target(tuple(map(web_address, template.starts)), template.name)
    if "://" not in text and not _BARE_HOST.fullmatch(text):
        close = get_close_matches(text, [template.name for template in library.url_templates], 1)
        advice = f"Did you mean {close[0]}?" if close else "`webie check` lists the sites."
        raise InputError(f"{text!r} is not a URL, a file or the name of a site. {advice}")
    url = web_address(text if "://" in text else f"http://{text}")
    site = library.site_for_url(url)
    return Target((url,), site.template.name if site and not site.template.learned else host_of(url))


def web_address(text: str) -> str:
    try:
        url = safe_url_string(text).partition("#")[0]
        parts = urlsplit(url)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if "@" in text.partition("://")[2].partition("/")[0]:
        raise InputError("A URL may not hold a user name or password: webie reads public pages.")
    if not is_web:
        raise InputError(f"{text} is not a web address. It must start with http:// or https:// and name a host.")
    return url if parts.path else parts._replace(path="/").geturl()
