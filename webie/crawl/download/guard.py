"""Keeps a public site from sending the crawler to this machine or its network."""

import ipaddress
import socket
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import urlsplit

from scrapy.exceptions import IgnoreRequest

from webie.text.urls import before_path

_LOCAL_ENDINGS = (
    ".localhost",
    ".local",
    ".localdomain",
    ".internal",
    ".intranet",
    ".lan",
    ".home",
    ".home.arpa",
    ".corp",
)
_TRANSLATED = ipaddress.ip_network("64:ff9b::/96")
# Some VPN and proxy clients answer every look-up of a public name from this range.
_STAND_INS = ipaddress.ip_network("198.18.0.0/15")


class PrivateAddressError(IgnoreRequest):
    """A request would have gone to a private address that the user did not name."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is a private address that you did not name")


def place_of(url: str) -> str:
    """The host and port that a URL reaches. The two standard ports count as one."""
    return _place_of_origin(before_path(url))


@lru_cache(4096)
def _place_of_origin(origin: str) -> str:
    return urlsplit(origin).netloc.rpartition("@")[2].lower().removesuffix(":80").removesuffix(":443")


def is_named(url: str, named: Collection[str]) -> bool:
    return place_of(url) in named


def is_private_address(text: str) -> bool:
    address = ipaddress.ip_address(text.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(address.packed[-4:]) if address in _TRANSLATED else None
        address = address.ipv4_mapped or address.sixtofour or inner or address
    return address.is_multicast or not (address.is_global or address in _STAND_INS)


def is_private_name(host: str) -> bool:
    """Judged by its spelling alone, as it must be behind a proxy, which does the resolving."""
    host = host.rstrip(".").lower()
    if ":" in host:
        return is_private_address(host)
    try:
        return is_private_address(socket.inet_ntoa(socket.inet_aton(host)))  # also reads 0x7f.1 and 2130706433
    except OSError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)
