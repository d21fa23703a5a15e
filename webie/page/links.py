"""The links of a page, and their absolute forms."""

import re
from functools import lru_cache
from urllib.parse import urljoin

from webie.page.tree import Html

_ORIGIN = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#@]*@)?([^/?#]*)", re.IGNORECASE)
_PROFILE = re.compile(
    r"(?<![a-z])(?:(?:users?|members?|memberlist|profiles?|profil|people|u|usr|authors?|autor(?:en)?|space|userinfo"
    r"|mitglied(?:er)?|membres?|benutzer|uid|home/main)(?:[/?.]|-(?![a-z]+-[a-z]))|(?:u|uid|un|user(?:_?id|name)?"
    r"|member_?id|showuser|auth(?:or)?)[=-](?![a-z]+-[a-z])|(?:mod|action|do)=(?:space|profile))"
    r"|/[@~]\w|//(?:space|user|my|i)\.|/(?:staff|by)/[^/?#.]+/?$"
)
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|/)(?:index\.\w+)?|\S*(?:index|forum)\.php(?:\?sid=\w+)?")
_ACTION = re.compile(r"log-?(?:in|out|ging)|sign-?(?:in|up)|regist|password|reset|remind|favou?rite|bookmark|subscri")
_LONGEST_PROFILE = 300
# Anything but a plain relative or absolute path needs the full rules of URL resolution.
_PLAIN_PATH = re.compile(r"/?(?:[\w%~+,=&;@!*'()-][\w%~+,=&;@!*'().-]*+/?)*+(?<=.)(?=[?#]|$)")


def hrefs(html: Html) -> list[str]:
    """Each link's `href` as written, once, in page order."""
    return list(dict.fromkeys([link.attr("href") or "" for link in html.root.select("a[href]")]))


@lru_cache(maxsize=4096)
def is_profile_url(href: str) -> bool:
    """Whether a link leads to a person's page."""
    address = href[:_LONGEST_PROFILE].lower()
    return _PROFILE.search(address) is not None and not _ACTION.search(address)


def leads_home(href: str, html: Html) -> bool:
    """Whether a link leads to the site's front page, or to that of a forum in a folder."""
    return bool(href) and _HOME.fullmatch(href if ".php" in href else Resolver(html.base_url)(href) or href) is not None


def declared_url(html: Html) -> str | None:
    """The address that a saved page gives for itself."""
    for element in html.root.select('link[rel~="canonical" i], meta[property="og:url"]'):
        url = (element.attr("href") or element.attr("content") or "").strip()
        if url.startswith(("http://", "https://")):
            return url
    return None


class Resolver:
    """Makes the links of one page absolute, many times faster than `urljoin`. A link that is not HTTP gives ""."""

    __slots__ = ("base", "folder", "origin")

    def __init__(self, base: str) -> None:
        self.base = base
        found = _ORIGIN.match(base)
        self.origin = found[0] if found else ""
        path = base[len(self.origin) :].partition("#")[0].partition("?")[0]
        self.folder = self.origin + (path[: path.rfind("/") + 1] or "/") if found else ""

    def __call__(self, href: str) -> str:
        if href.startswith(("http://", "https://")):
            return _join("", href) if "/." in href or not href.isprintable() else href.rstrip()
        plain = href[2:] if href.startswith("./") and href[2:3] != "/" else href
        if not (self.origin and _PLAIN_PATH.match(plain) and plain.isprintable() and plain[-1] != " "):
            return _join(self.base if href.lstrip()[:1] in "?#" else self.folder, href)
        return (self.origin if plain[0] == "/" else self.folder) + plain


@lru_cache(4096)
def _join(base: str, href: str) -> str:
    href = re.sub(r"[\t\r\n]", "", href.strip())
    path, mark, rest = href.partition("?")
    href = path.replace("\\", "/") + mark + rest
    try:
        if absolute := _ORIGIN.match(href):  # urljoin resolves dot segments only in a relative reference
            base, href = urljoin(base or "http:", absolute[0]) + "/", href[absolute.end() :]
        url = urljoin(base, href)
    except ValueError:
        return ""
    scheme, colon, rest = url.partition(":")
    if not base and not colon:
        return url  # a saved page with no address keeps its relative links
    return f"{scheme.lower()}:{rest}" if scheme.lower() in ("http", "https") else ""
