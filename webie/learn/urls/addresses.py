"""URL normalisation for learning, and what the words of a URL say."""

import re
from functools import lru_cache
from sys import intern
from typing import NamedTuple
from urllib.parse import urlsplit

from webie.learn.urls.patterns import segments_of
from webie.learn.urls.vocabulary import vocabulary
from webie.text.urls import host_of

INDEX_FILE = r"(?:index|default)\.\w+"
_FOLDER_END = re.compile(rf"/(?:{INDEX_FILE})?$")
_ID = re.compile(r"\d\d|^\d|=\d|%|-\w+-")
_SESSION = re.compile(r"[0-9a-f]{26,40}")
_PARAMETER = re.compile(r"([?&;])([\w.-]+)=([^?&;]*)")
_ESCAPE = re.compile(r"%[0-9a-f]{2}", re.IGNORECASE)


class Address(NamedTuple):
    """A URL without its scheme, fragment and session id."""

    host: str
    path: str  # with the query

    @property
    def has_id(self) -> bool:
        """Whether it ends in a number or a title, as that of a post does."""
        return _ID.search(self.folder_form.path.rpartition("/")[2]) is not None

    @property
    def folder_form(self) -> "Address":
        """One address for /news, /news/ and /news/index.html."""
        return Address(self.host, _FOLDER_END.sub("", self.path))


@lru_cache(maxsize=50_000)
def address_of(url: str) -> Address:
    parts = urlsplit(url)
    path = without_session((parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
    path = _ESCAPE.sub(lambda code: code[0].upper(), path) if "%" in path else path
    return Address(intern(host_of(f"http://{parts.netloc}")), path)


def without_session(url: str) -> str:
    while noise := next(filter(_is_noise, _PARAMETER.finditer(url)), None):
        rest = url[noise.end() :]
        url = url[: noise.start()] + (f"?{rest[1:]}" if noise[1] == "?" and rest else rest)
    return url


def _is_noise(parameter: re.Match[str]) -> bool:
    key = parameter[2].lower()
    return bool(vocabulary("url", "noise").fullmatch(key) or (key in ("s", "sid") and _SESSION.fullmatch(parameter[3])))


@lru_cache(maxsize=50_000)
def says(path: str, meaning: str) -> bool:
    """Whether a word of the URL has this meaning in the vocabulary. The words of a title do not count."""
    words = []
    for segment in segments_of(path):
        value = segment.value.lower()
        words += [segment.lead[1:].lower(), segment.lead[1:-1].lower(), value]
        if re.fullmatch(r"[a-z]+(?:[-_](?:[a-z]*id|[a-z]*name))?[-_.](?:[\d_-]+|%.*)|[a-z]+-[a-z]*name-.*", value):
            words.append(re.split(r"[-_.]", value)[0])
    return any(map(vocabulary("url", meaning).fullmatch, words))


def is_index(path: str, folder: str = "/") -> bool:
    """Whether a path is that of the folder's front page."""
    return bool(vocabulary("url", "index").fullmatch(path[len(folder) - 1 :] or "/"))
