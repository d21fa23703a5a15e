"""The host of a URL. Stored keys are made from `host_of`, so its results must never change."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

_HOST = re.compile(r"\w+://(?:[^/?#]*@)?(?:www\.|m\.(?=[^/?#]*\.))?([^/?#]*?)(?::80|:443)?(?:[/?#]|$)", re.IGNORECASE)
_DOMAIN = re.compile(r"^[\d.]+$|[^.]+(?:\.(?:com?|gov|edu|org|net|ac)(?=\.\w\w$))?\.[^.]+$|^[^.]+$")
_PORT = re.compile(r":\d*$")


def host_of(url: str | None) -> str:
    """The host with its port, without `www.` or `m.`; empty for a page that has no web address."""
    return _host_in(before_path(url)) if url else ""


def before_path(url: str) -> str:
    end = url.find("/", url.find("/") + 2)
    return url if end < 0 else url[:end]


@lru_cache(maxsize=4096)
def _host_in(origin: str) -> str:
    found = _HOST.match(origin)
    return found[1].lower()[:255] if found else ""


def host_and_folder(url: str) -> str:
    """The host and folder of a URL, as in example.com/blog/."""
    return f"{host_of(url)}{urlsplit(url).path.rpartition('/')[0]}/"


def is_same_site(url: str, other: str | None) -> bool:
    """Whether two URLs are under one domain, as api.example.com.cn and www.example.com.cn are."""
    return _DOMAIN.findall(bare_host(url) or "") == _DOMAIN.findall(bare_host(other) or "")


def bare_host(url: str | None) -> str | None:
    """`host_of` without the port: the name under which a site's posts are filed."""
    return _PORT.sub("", host_of(url)) or None
