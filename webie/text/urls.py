"""The host of a URL. Stored keys are made from `host_of`, so its results must never change."""

import re

_HOST = re.compile(r"\w+://(?:[^/?#]*@)?(?:www\.|m\.(?=[^/?#]*\.))?([^/?#]*?)(?::80|:443)?(?:[/?#]|$)", re.IGNORECASE)
_PORT = re.compile(r":\d*$")


def host_of(url: str | None) -> str:
    """The host with its port, without `www.` or `m.`; empty for a page that has no web address."""
    found = _HOST.match(url or "")
    return found[1].lower()[:255] if found else ""


def bare_host(url: str | None) -> str | None:
    """`host_of` without the port: the name under which a site's posts are filed."""
    return _PORT.sub("", host_of(url)) or None
